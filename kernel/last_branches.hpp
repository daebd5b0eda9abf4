// Multiloops whose closing pair stacks on the last branch: a sum, over the branches that end just
// before the pair, of each one times the paper's W for the branches before it.
//
// Where W was known before this panel, last_branch_sums.hpp has the sum. The rest is a dot product
// with the panel's own row of W.
#pragma once

#include "last_branch_sums.hpp"

namespace rm {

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
    if (q == 0 || column > lanes_) return;
    // Nothing stacks on a mismatch that holds an N.
    const R lent =
        last.after_mismatch >= kMismatchedMore ? junction_.lent_last(q, last) : R::zero();
    const bool could_pair = last.after_mismatch > kMismatchedMore;
    if (q - 1 <= known_)
      return sums_.add(column, wobble, could_pair, {q - 1, {last.bare, lent}}, chart);
    const int before = q - 1 - first_column_;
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
      const R *stacked = in_panel(lane, wobble), *across = in_panel(lane, kAcrossClosing);
      const int start =
          i < j ? std::max(0, i + kShortestBranch - first_column_) / kStep * kStep : 0;
      typename R::Vector on_branch = broadcast(R::zero()), on_mismatch = on_branch;
      for (int step = start; step < in_panel_stop(lane); step += kStep)
        for (int column = step; column < step + kStep; column += kLanes<R>) {
          on_branch = R::add_product(on_branch, load(stacked + column), load(next + column));
          on_mismatch =
              R::add_product(on_mismatch, load(across + column), load(after_next + column));
        }
      sum = reduce<R>(R::add_product(on_branch, on_mismatch, broadcast(across_closing)));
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
