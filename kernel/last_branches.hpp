// Multiloops whose closing pair stacks on the last branch: a sum, over the branches that end just
// before the pair, of each one times the paper's W for the branches before it.
//
// Where W was known before this panel, the sum is taken for a whole block of rows at once. The rest
// is a dot product with the panel's own row of W.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction),
        lists_((most_rows / kChunk + 1) * kLists,
               [&](size_t) { return std::min(kChunk, most_rows); }),
        sums_(2 * kLists * kBlockRows),
        in_panel_(kColumns * kClosingKinds) {}

  // Branches will come from row `top` down. The chart with the branches before the last is complete
  // up to the column `known`.
  void start_panel(int first_column, int top, int known) {
    first_column_ = first_column, top_ = top, known_ = known;
    lanes_ = std::min(Pairing::kMaskBits, junction_.loops.problem.length - first_column - 2);
    lists_.clear();
    chunks_ = 0, summed_[0] = summed_[1] = false;
    columns_by_letter_.clear();
    for (int letter = kA; letter <= kU; ++letter)
      for (int column = 0; column <= lanes_; ++column)
        if (junction_.loops.letters[first_column + column] == letter)
          columns_by_letter_.push_back(column);
    for (int lane = 0; lane < lanes_; ++lane) {
      const int j = first_column + 2 + lane;
      for (const bool closing : {false, true})
        for (const int kind : {0, 1}) {
          stacks_[lane][closing][kind] = junction_.flush_after(j - 1, kind, closing);
          stacks_[lane][closing][kLentKind + kind] = junction_.across_after(j - 2, kind, closing);
        }
      if (known == first_column)
        for (int kind = 0; kind < kClosingKinds; ++kind)
          for (int column = 0; column < in_panel_stop(lane); column += kLanes<R>)
            store(in_panel(lane, kind) + column, broadcast(R::zero()));
    }
  }

  // Rows must come in descending order. Pass the chart if q's block is under way.
  RM_INLINE void add(int q, bool wobble, const Branch<R>& last, const Chart<R>* chart) {
    const int column = last.end - first_column_, mismatch = last.after_mismatch - kMismatchedMore;
    if (q == 0 || column > lanes_) return;
    const Entry bare = {q - 1, last.bare}, lent = {q - 2, junction_.lent_last(q, last)};
    if (bare.before > known_) {
      add_in_panel(column - 1, wobble, bare);
      if (mismatch >= 0) add_in_panel(column, kLentKind + mismatch, lent);
      if (column < lanes_)
        in_panel(column, kAcrossClosing)[bare.before - first_column_] = bare.weight;
      return;
    }
    const int chunk = static_cast<unsigned>(top_ - q) / kChunk;
    chunks_ = chunk + 1;
    const auto add_known = [&](int kind, Entry entry) __attribute__((always_inline)) {
      const int list = column * kBranchKinds + kind;
      lists_.push(chunk * kLists + list, entry);
      if (chart) add_to_block(q, list, entry, *chart);
    };
    add_known(wobble, bare);
    if (mismatch >= 0) add_known(kLentKind + mismatch, lent);
  }

  void start_block(int row, const Chart<R>& chart) {
    summed_[block_parity(row)] = false;
    const int first = chart.columns(row).first;
    const R* origin = &chart.some(row - row % kBlockRows, first);
    for (int chunk = 0; chunk < chunks_ && top_ - chunk * kChunk > first; ++chunk) {
      R* sums = block_sums(row);
      // Lists of one kind whose branches end in the same letter need the same rows of W.
      for (const int kinds : {0, kLentKind})
        for (const int column : columns_by_letter_)
          for (int list = column * kBranchKinds + kinds, stop = list + 2; list < stop; ++list) {
            Span<Entry> entries = lists_[chunk * kLists + list];
            while (entries.size() > 0 && entries.last[-1].before < first) --entries.last;
            if (entries.size() == 0) continue;
            sum_rows<true, kBlockRows>(sums + list * kBlockRows, entries.size(), [&](int k) {
              const Entry& entry = entries.first[k];
              return WeightedRow<R>{entry.weight, origin + (entry.before - first) * kBlockRows};
            });
          }
    }
  }

  // The sum over last branches for the closing pair (i,j), given the panel's W from i+1 and i+2.
  RM_INLINE R close(int i, int j, const R* next, const R* after_next) const {
    const int lane = j - first_column_ - 2;
    const bool wobble = is_wobble(junction_.loops.type(i, j));
    const R across_closing = junction_.across_closing(i, j);
    R sum = R::zero();
    if (known_ == first_column_) {
      const R *stacked = in_panel(lane, wobble), *across = in_panel(lane, kAcrossClosing);
      const int start =
          i < j ? std::max(0, i + kShortestBefore - first_column_) / kStep * kStep : 0;
      typename R::Vector on_branch = broadcast(R::zero()), on_mismatch = on_branch;
      for (int step = start; step < in_panel_stop(lane); step += kStep)
        for (int column = step; column < step + kStep; column += kLanes<R>) {
          on_branch = R::add_product(on_branch, load(stacked + column), load(next + column));
          on_mismatch =
              R::add_product(on_mismatch, load(across + column), load(after_next + column));
        }
      sum = reduce<R>(R::add_product(on_branch, on_mismatch, broadcast(across_closing)));
    }
    if (summed_[block_parity(i + 1)]) {
      const R *sums = row_sums(i + 1, lane), *stacks = stacks_[lane][wobble];
      for (const int kind : {0, 1}) {
        sum.add_product(stacks[kind], sums[(kBranchKinds + kind) * kBlockRows]);
        sum.add_product(stacks[kLentKind + kind], sums[(kLentKind + kind) * kBlockRows]);
      }
    }
    if (summed_[block_parity(i + 2)]) {
      const R* sums = row_sums(i + 2, lane);
      R bare = sums[0];
      bare += sums[kBlockRows];
      sum.add_product(across_closing, bare);
    }
    return sum;
  }

 private:
  // By the branch's end: bare (is it GU), then lent (could its mismatch pair).
  static constexpr int kLentKind = 2, kBranchKinds = 4, kLists = kColumns * kBranchKinds;
  // By the closing pair's end: on the branch (is the pair GU), then across its own mismatch.
  static constexpr int kAcrossClosing = 2, kClosingKinds = 3;
  static constexpr int kShortestBefore = kSmallestHairpin + 2;  // W covers a hairpin at least
  static constexpr int kChunk = chunk_positions<R>(kBlockRows);
  static constexpr int kStep = std::max(8, kLanes<R>);

  struct Entry {
    int32_t before;
    R weight;
  };

  RM_INLINE R* in_panel(int lane, int kind) const {
    return in_panel_[lane * kClosingKinds + kind].values;
  }
  // The last branch is a hairpin at least, so W ends before this column.
  static int in_panel_stop(int lane) {
    return (lane + 2 - kShortestBefore + kStep - 1) / kStep * kStep;
  }

  RM_INLINE void add_in_panel(int lane, int kind, Entry entry) {
    if (lane >= lanes_) return;
    for (const int closing : {0, 1})
      in_panel(lane, closing)[entry.before - first_column_].add_product(
          entry.weight, stacks_[lane][closing][kind]);
  }

  // A closing pair in a block's first rows reads the sums of the block before, so two are kept.
  static int block_parity(unsigned row) { return row / kBlockRows % 2; }
  RM_INLINE const R* row_sums(unsigned row, int column) const {
    return &sums_[(block_parity(row) * kLists + column * kBranchKinds) * kBlockRows +
                  row % kBlockRows];
  }
  RM_INLINE R* block_sums(int row) {
    R* sums = &sums_[block_parity(row) * kLists * kBlockRows];
    if (!std::exchange(summed_[block_parity(row)], true))
      std::fill_n(sums, (lanes_ + 1) * kBranchKinds * kBlockRows, R::zero());
    return sums;
  }

  RM_INLINE void add_to_block(unsigned q, int list, Entry entry, const Chart<R>& chart) {
    const int rows = static_cast<int>(q % kBlockRows) - kShortestBefore + 1;
    if (rows <= 0) return;
    R* sums = block_sums(q) + list * kBlockRows;
    const R* some = &chart.some(q - q % kBlockRows, entry.before);
    for (int row = 0; row < rows; row += kLanes<R>)
      store(sums + row,
            R::add_product(load(sums + row), broadcast(entry.weight), load(some + row)));
  }

  const Junction<R>& junction_;
  Lists<Entry> lists_;                   // [chunk of rows][the branch's last column][kind]
  Buffer<R> sums_;                       // [block parity][list][row of the block]
  Buffer<PanelRow<R>> in_panel_;         // [lane][kind], by the column where W ends
  R stacks_[kColumns][2][kBranchKinds];  // [lane][is the pair GU]: stacking on each kind of branch
  int first_column_ = 0, top_ = 0, known_ = 0, lanes_ = 0, chunks_ = 0;
  std::vector<int> columns_by_letter_;
  bool summed_[2] = {};  // whether sums_ holds anything, by block parity
};

}  // namespace rm
