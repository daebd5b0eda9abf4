// What the recursions store, for one side of the pairs. Only about a quarter of all (i,j) can
// pair, so pairs are kept in a list for each row i, in order of j.
#pragma once

#include "energy/junction.hpp"
#include "energy/pairing.hpp"
#include "support/products.hpp"

namespace rm {

// The paper's V(i,j).
template <class R>
struct Pair {
  int32_t end;
  R value;
};

// The first item of a row that ends at `position` or later.
template <class T>
RM_INLINE const T* ending_from(Span<T> row, int position) {
  if (row.size() == 0 || row.last[-1].end < position) return row.last;
  if (row.first->end >= position) return row.first;
  const T* low = row.first;
  for (int count = row.size(); count > 1; count -= count / 2)
    low = low[count / 2].end < position ? low + count / 2 : low;
  return low + 1;
}

template <class T>
RM_INLINE Span<T> ending_between(Span<T> row, int first, int last) {
  row.last = ending_from(row, last + 1);
  return {ending_from(row, first), row.last};
}

// The same for a position near the row's end.
template <class T>
RM_INLINE Span<T> tail_from(Span<T> row, int position) {
  const T* first = row.last;
  while (first != row.first && first[-1].end >= position) --first;
  return {first, row.last};
}

template <class R>
class Chart {
 public:
  Chart(const Problem& problem, const Pairing& pairing, Side side)
      : side_(side),
        length_(problem.length),
        span_(problem.span),
        block_origins_(length_ / kBlockRows + 1) {
    std::vector<std::array<int, 2>> counts(length_ + 1);
    for (int i = 0; i < length_; ++i) counts[i] = pairing.count(side, i);
    pairs_ = {counts.size(), [&](size_t i) { return counts[i][0] + counts[i][1]; }};
    branches_ = {2 * counts.size(), [&](size_t list) { return counts[list / 2][list % 2]; }};

    ptrdiff_t stored = 0;
    for (size_t block = 0; block < block_origins_.size(); ++block) {
      const auto [first, last] = columns(block * kBlockRows);
      block_origins_[block] = stored - first;
      stored += last - first + 1;
    }
    some_ = Buffer<R>(stored * kBlockRows);
  }

  Span<Pair<R>> pairs(int i) const { return pairs_[i]; }
  void add_pair(int i, int j, R value) {
    RM_ASSERT((i < j) == (side_ == kInside) && std::abs(j - i) < span_);
    RM_ASSERT(pairs(i).size() == 0 || pairs(i).last[-1].end < j);
    pairs_.push(i, {j, value});
  }
  R pair(int i, int j) const {
    const Pair<R>* found = ending_from(pairs(i), j);
    return found != pairs(i).last && found->end == j ? found->value : R::zero();
  }

  // The pairs that may be a multiloop's branch, GU or not.
  Span<Branch<R>> branches(int i, bool wobble) const { return branches_[2 * i + wobble]; }
  void add_branch(int i, bool wobble, const Branch<R>& branch) {
    RM_ASSERT(pairs(i).size() > 0 && pairs(i).last[-1].end == branch.end);
    branches_.push(2 * i + wobble, branch);
  }

  // kSome from i to `end`: the paper's W. The rows of a block lie side by side in each column.
  R& some(unsigned i, int end) const {
    RM_ASSERT(stores(i, end));
    return some_[(block_origins_[i / kBlockRows] + end) * kBlockRows + i % kBlockRows];
  }
  // The first and last column that are stored for the block of row i.
  std::pair<int, int> columns(int i) const {
    const int low = i / kBlockRows * kBlockRows, high = low + kBlockRows;
    if (side_ == kOutside) return {std::max(-1, low - span_ - 1), std::min(high, length_) - 1};
    return {low - 1, std::min(length_, high + span_) - 1};
  }
  bool stores(int i, int end) const { return columns(i).first <= end && end <= columns(i).second; }

 private:
  Side side_;
  int length_, span_;
  Lists<Pair<R>> pairs_;
  Lists<Branch<R>> branches_;
  std::vector<ptrdiff_t> block_origins_;
  Buffer<R> some_;
};

}  // namespace rm
