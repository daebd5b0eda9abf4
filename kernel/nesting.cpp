// The heaviest nested subset of some pairs: maximum expected accuracy, and pseudoknot removal.
#include <numeric>

#include "kernel.hpp"

namespace rm {

std::vector<int32_t> heaviest_nested(int length, const PairValues& pairs, Monitor& monitor) {
  const size_t count = pairs.values.size();
  std::vector<size_t> row_starts(length + 1);
  std::vector<int> lowest_start(length + 1, length);  // of the pairs that end at each position
  for (size_t k = 0; k < count; ++k) {
    RM_ASSERT(within(pairs.starts[k], 0, pairs.ends[k]) && pairs.ends[k] < length);
    RM_ASSERT(k == 0 || std::pair(pairs.starts[k - 1], pairs.ends[k - 1]) <=
                            std::pair(pairs.starts[k], pairs.ends[k]));
    ++row_starts[pairs.starts[k] + 1];
    lowest_start[pairs.ends[k]] = std::min(lowest_start[pairs.ends[k]], pairs.starts[k]);
  }
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());

  // closed[k] is pair k with the best that it can enclose; best[p] covers p up to `stop`.
  std::vector<double> closed(count), best(length + 1);
  std::vector<size_t> choice(length);  // the pair that best[p] starts with, or `count`
  const auto fill = [&](int start, int stop) {
    best[stop] = 0;
    for (int p = stop - 1; p >= start; --p) {
      best[p] = best[p + 1], choice[p] = count;
      for (size_t k = row_starts[p]; k < row_starts[p + 1] && pairs.ends[k] <= stop; ++k) {
        if (pairs.ends[k] == stop)
          closed[k] = pairs.values[k] + best[p + 1];
        else if (const double taken = closed[k] + best[pairs.ends[k] + 1]; taken > best[p])
          best[p] = taken, choice[p] = k;
      }
    }
  };
  for (int stop = 0; stop < length; ++stop) {
    fill(lowest_start[stop], stop);
    monitor.update(static_cast<double>(stop) / length);
  }

  std::vector<int32_t> partners(length, kUnpaired);
  for (std::vector<std::pair<int, int>> pending = {{0, length}}; !pending.empty();) {
    const auto [start, stop] = pending.back();
    pending.pop_back();
    fill(start, stop);
    for (int p = start; p < stop; ++p) {
      if (choice[p] == count) continue;
      const int end = pairs.ends[choice[p]];
      partners[p] = end, partners[end] = p;
      pending.push_back({p + 1, end});
      p = end;
    }
  }
  return partners;
}

}  // namespace rm
