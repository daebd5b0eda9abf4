// Multiloops whose closing pair stacks on the last branch: a sum, over the branches that end just
// before the pair, of each one times the paper's W for the branches before it.
//
// Where W was known before this panel, LastBranchSums has the sum. The rest is a dot product
// with the panel's own row of W.
#pragma once

#include <utility>

#include "fill/chart.hpp"
#include "support/products.hpp"

namespace rm {

// A column has four sums: of bare branches (is it GU), then of lent ones (could its mismatch pair).
inline constexpr int kLentKind = 2, kBranchKinds = 4;

template <class R>
struct LastBranch {
  int32_t before;  // where W ends if the branch is bare; a mismatch takes one more
  R weights[2];    // bare, and lent
};

// For each column of a panel, the sum over the branches that end there of each one times the
// paper's W for the branches before it, as far as W was known before this panel. The sums are taken
// for a whole block of rows at once.
template <class R>
class LastBranchSums {
 public:
  LastBranchSums(const Loops<R>& loops, int most_rows)
      : loops_(loops), lists_(size_t{2} * kColumns * most_rows), sums_(2 * kLists * kBlockRows) {}

  // Branches will end in the first `columns` columns, and come from row `top` down to `bottom`.
  void start_panel(int first_column, int columns, int bottom, int top) {
    columns_ = columns, top_ = top;
    chunks_ = 0, summed_[0] = summed_[1] = false;
    lay_out_lists(first_column, bottom);
    // Lists of one kind whose branches end in the same letter need the same columns of W.
    order_.clear();
    int ends[kColumns];
    const auto by_letter = loops_.sort_by_letters(first_column, first_column + columns, 1, ends);
    for (int letter = 0; letter < kKnownLetters; ++letter)
      for (const bool wobble : {false, true})
        for (const bool could_pair : {false, true})
          if (kPartner[letter][wobble] != kN)
            for (const int end : by_letter[letter])
              order_.push_back(list_of(end - first_column, wobble, could_pair));
  }

  // Pass the chart with W if the block of the branch's row is under way.
  RM_INLINE void add(int column, bool wobble, bool could_pair, const LastBranch<R>& branch,
                     const Chart<R>* chart) {
    const unsigned start = branch.before + 1;
    RM_ASSERT(within(column, 0, columns_) && within(start, 0, top_ + 1));
    const int chunk = (top_ - start) / kChunk, list = list_of(column, wobble, could_pair);
    chunks_ = chunk + 1;
    lists_.push(chunk * kLists + list, branch);

    const int rows = static_cast<int>(start % kBlockRows) - kShortestBranch + 1;
    if (!chart || rows <= 0) return;
    R* all_sums = block_sums(start);
    for (const int lent : {0, 1}) {
      R* sums = all_sums + sum_of(list, lent) * kBlockRows;
      const R* some = &chart->some(start - start % kBlockRows, branch.before - lent);
      const typename R::Vector weight = broadcast(branch.weights[lent]);
      for (int row = 0; row < rows; row += kLanes<R>)
        store(sums + row, R::add_product(load(sums + row), weight, load(some + row)));
    }
  }

  // Sums the branches that were added before the block of this row.
  void start_block(int row, const Chart<R>& chart) {
    summed_[block_parity(row)] = false;
    const int first = chart.columns(row).first;
    for (int chunk = 0; chunk < chunks_ && top_ - chunk * kChunk > first; ++chunk) {
      const bool reaches_past = top_ - (chunk + 1) * kChunk - 1 <= first;
      List lists[kLists], *end = lists;
      for (const int number : order_) {
        Span<LastBranch<R>> items = lists_[chunk * kLists + number];
        while (reaches_past && items.size() > 0 && items.last[-1].before <= first) --items.last;
        *end = {number, items};
        end += items.size() > 0;
      }
      const bool is_last = chunk + 1 == chunks_ || reaches_past;
      sum_lists({lists, end}, row, chart,
                is_last ? some_of_chunk(chart, row - kBlockRows, 0)
                        : some_of_chunk(chart, row, chunk + 1));
    }
  }

  // For a row of this block or the one before: whether it has sums, and one of them.
  RM_INLINE bool has(int row) const { return summed_[block_parity(row)]; }
  RM_INLINE R at(unsigned row, int column, int kind) const {
    RM_ASSERT(has(row) && within(column, 0, columns_));
    return sums_[(ptrdiff_t{block_parity(row)} * kLists + column * kBranchKinds) * kBlockRows +
                 row % kBlockRows + kind * kBlockRows];
  }

 private:
  static constexpr int kLists = kColumns * kBranchKinds;
  static constexpr int kChunk = chunk_positions<R>(kBlockRows) / 4 * 3;

  struct List {
    int number;
    Span<LastBranch<R>> items;
  };

  // Each list enters two sums.
  static int list_of(int column, bool wobble, bool could_pair) {
    return column * kBranchKinds + 2 * wobble + could_pair;
  }
  static bool holds_wobbles(size_t list) { return list & 2; }
  static int sum_of(int list, bool lent) {
    return (list & ~3) + (lent ? kLentKind + (list & 1) : holds_wobbles(list));
  }

  // Lists with little room to spare lie close together, which the caches reward.
  void lay_out_lists(int first_column, int bottom) {
    std::vector<std::array<int, kLetters>> counts(std::max(0, top_ - bottom) / kChunk + 1);
    for (int start = bottom; start <= top_; ++start)
      if (loops_.letters[start] != kN) ++counts[(top_ - start) / kChunk][loops_.letters[start]];
    lists_.lay_out(counts.size() * kLists, [&](size_t list) {
      const int column = list % kLists / kBranchKinds;
      if (column >= columns_) return 0;
      return counts[list / kLists]
                   [kPartner[loops_.letters[first_column + column]][holds_wobbles(list)]];
    });
  }

  // On the way, asks for the part of W that is `coming` next.
  RM_INLINE void sum_lists(Span<List> lists, int row, const Chart<R>& chart, Span<R> coming) {
    const int first = chart.columns(row).first, share = coming.size() / (lists.size() + 1) + 1;
    const R* some = &chart.some(row - row % kBlockRows, first);
    R* all_sums = block_sums(row);
    const auto same_start = [](const auto& a, const auto& b) { return a.before == b.before; };
    for (const List* list = lists.first; list != lists.last;)
      with_constant_count<R>(
          count_alike<R>(list, lists.last, same_start), [&](auto alike) RM_INLINE_LAMBDA {
            if constexpr (!R::kMinimises) {
              prefetch(coming, alike * share);
              coming.first += std::min(alike * share, coming.size());
              for (int k = kMostAlike; k < kMostAlike + alike && k < lists.last - list; ++k)
                prefetch(list[k].items);
            }
            for (const int lent : {0, 1}) {
              R* sums[alike];
              const LastBranch<R>* branches[alike];
              for (int k = 0; k < alike; ++k)
                sums[k] = all_sums + sum_of(list[k].number, lent) * kBlockRows,
                branches[k] = list[k].items.first;
              const ptrdiff_t skipped = first + lent;
              const auto term = [&](ptrdiff_t index, int k) RM_INLINE_LAMBDA {
                const LastBranch<R>& branch = branches[k][index];
                return WeightedRow<R>{branch.weights[lent],
                                      some + (branch.before - skipped) * kBlockRows};
              };
              sum_rows<alike>(sums, {0, kBlockRows}, list->items.size(), term);
            }
            list += alike;
          });
  }

  Span<R> some_of_chunk(const Chart<R>& chart, int row, int chunk) const {
    if (R::kMinimises || row < 0) return {};
    const auto [first, last] = chart.columns(row);
    const int low = std::max(first, top_ - (chunk + 1) * kChunk);
    const int high = std::min(last, top_ - chunk * kChunk);
    if (low > high) return {};
    const R* start = &chart.some(row - row % kBlockRows, low);
    return {start, start + (high - low + 1) * kBlockRows};
  }

  // A closing pair in a block's first rows reads the sums of the block before, so two are kept.
  static int block_parity(unsigned row) { return row / kBlockRows % 2; }
  RM_INLINE R* block_sums(int row) {
    R* sums = &sums_[block_parity(row) * kLists * kBlockRows];
    if (!std::exchange(summed_[block_parity(row)], true))
      clear(sums, {0, columns_ * kBranchKinds * kBlockRows});
    return sums;
  }

  const Loops<R>& loops_;
  Lists<LastBranch<R>> lists_;  // [chunk of rows][list]
  Buffer<R> sums_;              // [block parity][column][kind][row of the block]
  std::vector<int> order_;      // in which the lists are summed
  int columns_ = 0, top_ = 0, chunks_ = 0;
  bool summed_[2] = {};  // by block parity
};

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction),
        sums_(junction.loops, most_rows),
        in_panel_(kColumns * kClosingKinds) {}

  // Branches will come from row `top` down to `bottom`. The chart with the branches before the last
  // is complete up to the column `known`.
  void start_panel(int first_column, int bottom, int top, int known) {
    first_column_ = first_column, known_ = known;
    lanes_ = std::min(Pairing::kMaskBits, junction_.loops.problem.length - first_column - 2);
    sums_.start_panel(first_column, lanes_ + 1, bottom, std::max(bottom, std::min(top, known + 1)));
    for (int lane = 0; lane < lanes_; ++lane) {
      const int j = first_column + 2 + lane;
      for (const bool closing : {false, true})
        for (const int kind : {0, 1}) {
          stacks_[lane][closing][kind] = junction_.flush_after(j - 1, kind, closing);
          stacks_[lane][closing][kLentKind + kind] = junction_.across_after(j - 2, kind, closing);
        }
      if (known == first_column)
        for (int kind = 0; kind < kClosingKinds; ++kind)
          clear(in_panel(lane, kind), {0, in_panel_stop(lane)});
    }
  }

  // Rows must come in descending order. Pass the chart if q's block is under way.
  RM_INLINE void add(int q, bool wobble, const Branch<R>& last, const Chart<R>* chart) {
    const int column = last.end - first_column_;
    RM_ASSERT(column >= 0 && last.after_mismatch != kPairableGuMore);
    if (q == 0 || column > lanes_) return;
    // Nothing stacks on a mismatch that holds an N.
    const R lent = last.after_mismatch != kSkipMore ? junction_.lent_last(q, last) : R::zero();
    const bool could_pair = last.after_mismatch == kPairableMore;
    if (q - 1 <= known_)
      return sums_.add(column, wobble, could_pair, {q - 1, {last.bare, lent}}, chart);
    const int before = q - 1 - first_column_;
    RM_ASSERT(within(before, 1, column));
    add_in_panel(column - 1, wobble, before, last.bare);
    add_in_panel(column, kLentKind + could_pair, before - 1, lent);
    if (column < lanes_) in_panel(column, kAcrossClosing)[before] = last.bare;
  }

  void start_block(int row, const Chart<R>& chart) { sums_.start_block(row, chart); }

  // The sum over last branches for the closing pair (i,j), given the panel's W from i+1 and i+2.
  RM_INLINE R close(int i, int j, const R* next, const R* after_next) const {
    const int lane = j - first_column_ - 2;
    const bool wobble = is_wobble(junction_.loops.type(i, j));
    const R across_closing = junction_.across_closing(i, j);
    R sum = R::zero();
    if (known_ == first_column_) {
      const int start =
          i < j ? std::max(0, i + kShortestBranch - first_column_) / kStep * kStep : 0;
      const RowPair<R> on_branch = {in_panel(lane, wobble), next},
                       on_mismatch = {in_panel(lane, kAcrossClosing), after_next};
      typename R::Vector sums[2];
      dots<kStep>({on_branch, on_mismatch}, start, in_panel_stop(lane), sums);
      sum = reduce<R>(R::add_product(sums[0], sums[1], broadcast(across_closing)));
    }
    if (sums_.has(i + 1))
      for (const int kind : {0, 1}) {
        const R* stacks = stacks_[lane][wobble];
        sum.add_product(stacks[kind], sums_.at(i + 1, lane + 1, kind));
        sum.add_product(stacks[kLentKind + kind], sums_.at(i + 1, lane, kLentKind + kind));
      }
    if (sums_.has(i + 2)) {
      R bare = sums_.at(i + 2, lane, 0);
      bare += sums_.at(i + 2, lane, 1);
      sum.add_product(across_closing, bare);
    }
    return sum;
  }

 private:
  // By the closing pair's end: on the branch (is the pair GU), then across its own mismatch.
  static constexpr int kAcrossClosing = 2, kClosingKinds = 3;
  static constexpr int kStep = std::max(8, kLanes<R>);  // columns of a dot product

  RM_INLINE R* in_panel(int lane, int kind) const {
    RM_ASSERT(within(lane, 0, lanes_));
    return in_panel_[lane * kClosingKinds + kind].values;
  }
  // W ends before this column, or the last branch would not fit.
  static int in_panel_stop(int lane) {
    return (lane + 2 - kShortestBranch + kStep - 1) / kStep * kStep;
  }

  RM_INLINE void add_in_panel(int lane, int kind, int before, R weight) {
    if (lane >= lanes_) return;
    for (const int closing : {0, 1})
      in_panel(lane, closing)[before].add_product(weight, stacks_[lane][closing][kind]);
  }

  const Junction<R>& junction_;
  LastBranchSums<R> sums_;
  Buffer<PanelRow<R>> in_panel_;         // [lane][kind], by the column where W ends
  R stacks_[kColumns][2][kBranchKinds];  // [lane][is the pair GU]: stacking on each kind of branch
  int first_column_ = 0, known_ = 0, lanes_ = 0;
};

}  // namespace rm
