// Multiloops whose closing pair stacks on the last branch. For each closing column of a panel, a
// list says what may come last, and where the branches before it must then end.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction), lists_(kColumns * kKinds, [&](size_t list) {
          return (list % kKinds == kAcrossClosing ? 1 : 2) * most_rows;
        }) {}

  void start_panel(int first_closing) {
    first_closing_ = first_closing;
    lists_.clear();
  }

  // Rows must come in descending order.
  RM_INLINE void add(int q, const Branch<R>& last) {
    if (q == 0) return;  // nothing comes before it
    const auto& letters = junction_.loops.letters;
    if (const unsigned lane = last.end + 1 - first_closing_; lane < Pairing::kMaskBits) {
      for (const bool wobble : {false, true})
        if (kPartner[letters[last.end + 1]][wobble] != kN)
          lists_.push(lane * kKinds + wobble, {q - 1, junction_.flush_on_last(q, last, wobble)});
    }
    if (const unsigned lane = last.end + 2 - first_closing_; lane < Pairing::kMaskBits) {
      for (const bool wobble : {false, true})
        if (kPartner[letters[last.end + 2]][wobble] != kN)
          lists_.push(lane * kKinds + wobble, {q - 2, junction_.across_last(q, last, wobble)});
      lists_.push(lane * kKinds + kAcrossClosing, {q - 1, last.bare});
    }
  }

  // The sum over last branches for the closing pair (i,j), with the branches before from `chart`.
  RM_INLINE R close(int i, int j, const Chart<R>& chart) const {
    const size_t lists = (j - first_closing_) * kKinds;
    R sum = dot(lists_[lists + is_wobble(junction_.loops.type(i, j))], chart, i + 1);
    sum += dot(lists_[lists + kAcrossClosing], chart, i + 2) * junction_.across_closing(i, j);
    return sum;
  }

 private:
  static constexpr int kAcrossClosing = 2, kKinds = 3;  // kinds 0 and 1: is the closing pair GU

  struct Entry {
    int32_t before;
    R weight;
  };

  RM_INLINE static R dot(Span<Entry> entries, const Chart<R>& chart, int start) {
    // Entries descend, give or take one column. Those out of the chart's reach would add zero.
    const int reach = chart.columns(start).first - 1;
    if (entries.size() > 0 && entries.last[-1].before < reach)
      entries.last = std::partition_point(entries.first, entries.last,
                                          [&](const Entry& e) { return e.before >= reach; });
    R sums[4] = {R::zero(), R::zero(), R::zero(), R::zero()};
    const Entry* entry = entries.first;
    for (; entries.last - entry >= 4; entry += 4)
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) sums[k] += entry[k].weight * chart.some(start, entry[k].before);
    for (; entry != entries.last; ++entry)
      sums[0] += entry->weight * chart.some(start, entry->before);
    sums[0] += sums[1], sums[2] += sums[3], sums[0] += sums[2];
    return sums[0];
  }

  const Junction<R>& junction_;
  Lists<Entry> lists_;
  int first_closing_ = 0;
};

}  // namespace rm
