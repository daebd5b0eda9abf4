// Multiloops whose closing pair stacks on the last branch. For each closing column of a panel, a
// list says what may come last, and where the branches before it must then end.
//
// The sum of a list against a row of the paper's W is taken for a whole block of rows at once, as
// far as W is known when the block starts. The few other entries are added row by row.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction), block_sums_(kLists * kBlockRows) {
    const auto capacity = [&](size_t list) {
      return (list % kKinds == kAcrossClosing ? 1 : 2) * most_rows;
    };
    recent_ = {kLists, capacity}, settled_ = {kLists, capacity};
  }

  void start_panel(int first_closing) {
    first_closing_ = first_closing;
    recent_.clear(), settled_.clear();
    stacked_.clear(), across_[0].clear(), across_[1].clear();
  }

  // Rows must come in descending order.
  RM_INLINE void add(int q, const Branch<R>& last) {
    if (q == 0) return;  // nothing comes before it
    const auto& letters = junction_.loops.letters;
    if (const unsigned lane = last.end + 1 - first_closing_; lane < Pairing::kMaskBits) {
      for (const bool wobble : {false, true})
        recent_.push_if(kPartner[letters[last.end + 1]][wobble] != kN, lane * kKinds + wobble,
                        {q - 1, junction_.flush_on_last(q, last, wobble)});
    }
    if (const unsigned lane = last.end + 2 - first_closing_; lane < Pairing::kMaskBits) {
      for (const bool wobble : {false, true})
        recent_.push_if(kPartner[letters[last.end + 2]][wobble] != kN, lane * kKinds + wobble,
                        {q - 2, junction_.across_last(q, last, wobble)});
      recent_.push(lane * kKinds + kAcrossClosing, {q - 1, last.bare});
    }
  }

  // `chart` holds the branches before the last, and is complete up to the column `known`.
  void start_block(int row, const Chart<R>& chart, int known) {
    const int first = chart.columns(row).first;
    Span<Entry> lists[kLists];
    int longest = 0;
    for (int list = 0; list < kLists; ++list) {
      // Entries descend, give or take one column.
      const Span<Entry> recent = recent_[list];
      const Entry* entry = recent.last;
      while (entry != recent.first && entry[-1].before <= known) --entry;
      recent_.truncate(list, entry - recent.first);
      for (; entry != recent.last; ++entry) settled_.push(list, *entry);
      // Those out of the chart's reach would add nothing.
      Span<Entry>& all = lists[list] = settled_[list];
      if (all.size() > 0 && all.last[-1].before <= first)
        all.last = std::partition_point(all.first, all.last,
                                        [&](const Entry& each) { return each.before > first; });
      longest = std::max(longest, all.size());
    }
    std::fill_n(block_sums_.data(), kLists * kBlockRows, R::zero());
    // Equal shares of the lists cover about the same columns. The longest holds about one in two.
    const int chunks = (2 * longest * kBlockRows * sizeof(R) + kChunkBytes - 1) / kChunkBytes;
    const R* origin = &chart.some(row - row % kBlockRows, first);
    for (int chunk = 0; chunk < chunks; ++chunk)
      for (int list = 0; list < kLists; ++list) {
        const int count = (lists[list].size() + chunks - chunk - 1) / (chunks - chunk);
        if (count == 0) continue;
        const Entry* entries = lists[list].first;
        lists[list].first += count;
        sum_rows<true, kBlockRows>(&block_sums_[list * kBlockRows], count, [&](int index) {
          return WeightedRow<R>{entries[index].weight,
                                origin + (entries[index].before - first) * kBlockRows};
        });
      }
  }

  // Row `start` of the chart is complete. The masks hold the closing pairs of the next two rows.
  void finish_row(int start, const Chart<R>& chart, uint64_t next, uint64_t after_next) {
    const int first = chart.columns(start).first;
    const R *some = &chart.some(start, first), *block_sums = &block_sums_[start % kBlockRows];
    const auto sum = [&](int list) __attribute__((always_inline)) {
      R even = block_sums[list * kBlockRows], odd = R::zero();
      const Span<Entry> entries = recent_[list];
      for (const Entry& entry : entries) {
        even += entry.weight * some[std::max(entry.before - first, 0) * kBlockRows];
        std::swap(even, odd);
      }
      even += odd;
      return even;
    };
    for (; next; next &= next - 1) {
      const int lane = __builtin_ctzll(next);
      const bool wobble = is_wobble(junction_.loops.type(start - 1, first_closing_ + lane));
      stacked_.values[lane] = sum(lane * kKinds + wobble);
    }
    for (; after_next; after_next &= after_next - 1) {
      const int lane = __builtin_ctzll(after_next);
      across_[start % 2].values[lane] = sum(lane * kKinds + kAcrossClosing);
    }
  }

  // The sum over last branches for the closing pair (i,j), once row i+1 is finished.
  RM_INLINE R close(int i, int j) const {
    R sum = stacked_.values[j - first_closing_];
    sum += across_[i % 2].values[j - first_closing_] * junction_.across_closing(i, j);
    return sum;
  }

 private:
  static constexpr int kAcrossClosing = 2, kKinds = 3;  // kinds 0 and 1: is the closing pair GU
  static constexpr int kLists = Pairing::kMaskBits * kKinds;

  struct Entry {
    int32_t before;
    R weight;
  };

  const Junction<R>& junction_;
  Lists<Entry> recent_, settled_;
  Buffer<R> block_sums_;  // [list][row of the block]
  PanelRow<R> stacked_, across_[2];
  int first_closing_ = 0;
};

}  // namespace rm
