// Fills the pairs that end in one panel of columns, row by row from the last row to the first.
//
// The outside pass is the same recursion on the circle: a pair (i,j) with i > j closes a loop that
// runs from i to the pair around it, and on from that pair's other end to j. Where a pair inside
// would close a hairpin, one outside is a branch of the exterior loop.
#pragma once

#include <optional>

#include "exterior.hpp"
#include "interior.hpp"
#include "last_branches.hpp"
#include "pipeline.hpp"
#include "segments.hpp"

namespace rm {

// A Boltzmann weight grew too large to trust the result.
struct OutOfRange {};

// What the threads of one pass share.
template <class R>
struct Pass {
  Side side;
  const Junction<R>& multiloop;
  const Pairing& pairing;
  const Exterior<R>& exterior;
  Chart<R>* charts[2];
  std::vector<Carry<R>> carries[2];
};

// Panels overlap by a column, since a closing pair reads the two columns before its end.
inline constexpr int kPanelStep = Pairing::kMaskBits;
static_assert(kPanelStep == kColumns - 1);

template <class R>
class Panel {
 public:
  explicit Panel(Pass<R>& pass)
      : pass_(pass),
        loops_(pass.multiloop.loops),
        length_(loops_.problem.length),
        span_(loops_.problem.span),
        interior_(loops_) {
    const int most_rows = std::min(length_, span_ + kColumns + kBlockRows) + 8;
    for (int side = kInside; side <= pass.side; ++side) {
      segments_[side].emplace(pass.multiloop, most_rows);
      last_branches_[side].emplace(pass.multiloop, most_rows);
    }
  }

  void fill(const Pipeline::Turn& turn) {
    first_closing_ = turn.panel * kPanelStep;
    first_column_ = first_closing_ - 2, last_column_ = first_column_ + kColumns - 1;
    interior_.start_panel(first_column_);
    // The outside pass repeats the inside segments, which is cheaper than keeping them all.
    sweep(kInside, std::max(0, first_closing_ - span_ + 1), std::min(length_, last_column_ + 1),
          turn);
    if (pass_.side == kOutside)
      sweep(kOutside, first_closing_ + kSmallestHairpin + 1,
            std::min(length_, last_column_ + span_ + 2), turn);
  }

 private:
  using Position = typename Segments<R>::Position;

  void sweep(Side side, int bottom, int top, const Pipeline::Turn& turn) {
    Segments<R>& segments = *segments_[side];
    const bool closing = side == pass_.side;
    const int64_t first_step = side == kInside ? length_ + 2 : 0;
    segments.start_panel(first_column_, top, side == kInside,
                         closing ? nullptr : pass_.charts[kInside]);
    // Before a last branch from outside lies the inside chart, which is complete.
    last_branches_[side]->start_panel(first_column_, side == kInside ? first_column_ : length_);
    for (const int p : {top, top - 1}) closing_[p & 3] = closing ? partners(side, p) : 0;
    // Which inside pairs are known before a row is filled, and lead to a row of this sweep.
    const int last_known = side == kOutside ? top - 1 : closing ? first_closing_ - 1 : last_column_;

    for (int high = top + 1, low; high > bottom; high = low) {
      low = std::max(bottom, (high - 1) / kBlockRows * kBlockRows);
      turn.wait_for(first_step + low);
      segments.start_block(low, high);
      segments.add_distant_branches(*pass_.charts[kInside], low, high, high - 1,
                                    std::min(last_known, high + span_), segments);
      if (side == kOutside)
        segments.add_distant_branches(*pass_.charts[kOutside], low, high, std::max(0, low - span_),
                                      first_closing_ - 1, *segments_[kInside]);
      if (closing) start_closing_block(side, low, high);
      for (int p = high - 1; p >= low; --p) {
        for (const bool wobble : {false, true}) {
          Span<Branch<R>> near = pass_.charts[kInside]->branches(p, wobble);
          const int limit = std::min(high - 2, last_known);
          near = take_while(near, [&](const Branch<R>& branch) { return branch.end <= limit; });
          segments.template add_branches<true>(p, wobble, near, segments);
        }
        fill_row(side, p, closing);
      }
      turn.reach(first_step + low);
    }
  }

  uint64_t partners(Side side, int p) const {
    return p >= 0 && p < length_ ? pass_.pairing.partners(side, p, first_closing_) : 0;
  }

  // This panel's part of what the chart stores for a row's block.
  std::pair<int, int> kept_columns(const Chart<R>& chart, int p) const {
    const auto [first, last] = chart.columns(p);
    return {std::max(first, first_column_ + 1), std::min(last, last_column_)};
  }

  void start_closing_block(Side side, int low, int high) {
    const Chart<R>& chart = *pass_.charts[side];
    const auto [first, last] = kept_columns(chart, low);
    if (high - low < kBlockRows && first <= last)
      std::fill_n(&chart.some(low - low % kBlockRows, first), (last - first + 1) * kBlockRows,
                  R::zero());
    last_branches_[kInside]->start_block(low, chart);
    if (side == kOutside) last_branches_[side]->start_block(low, *pass_.charts[kInside]);
  }

  void fill_row(Side side, int p, bool closing) {
    Segments<R>& segments = *segments_[side];
    Chart<R>& chart = *pass_.charts[side];
    segments.take_over(p, pass_.carries[side][p]);
    if (closing) {
      if (closing_[p & 3]) close_pairs(side, p);
      interior_.add_row(p, chart.pairs(p));
    }
    Span<Branch<R>> ending_here[2];
    for (const bool wobble : {false, true}) {
      const Span<Branch<R>> row = chart.branches(p, wobble);
      const Span<Branch<R>> here = ending_here[wobble] =
          closing ? tail_from(row, first_column_)
                  : ending_between(row, first_column_, last_column_);
      segments.template add_branches<false>(p, wobble, here, *segments_[kInside]);
      if (closing)
        segments.template add_branches<true>(p, wobble, tail_from(here, first_closing_),
                                             *segments_[kInside]);
    }
    segments.finish_row(p);
    segments.hand_over(p, pass_.carries[side][p]);
    if (closing) {
      keep_some(side, p, segments.row(kSome, p));
      const uint64_t next = closing_[(p - 1) & 3], after_next = partners(side, p - 2);
      closing_[(p - 2) & 3] = after_next;
      last_branches_[kInside]->finish_row(p, chart, next, after_next);
      if (side == kOutside)
        last_branches_[side]->finish_row(p, *pass_.charts[kInside], next, after_next);
    }
    for (const bool wobble : {false, true})
      for (const Branch<R>& branch : ending_here[wobble])
        last_branches_[side]->add(p, wobble, branch, closing);
  }

  void keep_some(Side side, int p, const R* some) const {
    const Chart<R>& chart = *pass_.charts[side];
    const auto [first, last] = kept_columns(chart, p);
    if (first > last) return;
    R* kept = &chart.some(p, first);
    some += first - first_column_;
    for (int k = 0; k <= last - first; ++k) kept[k * kBlockRows] = some[k];
    // From outside, a segment that overlaps itself means nothing.
    const int count = (side == kOutside ? std::min(last, p - 1) : last) - first + 1;
    int64_t beyond = 0;
    for (int k = 0; k < count; ++k) beyond += !some[k].in_range();
    if (beyond) throw OutOfRange();
  }

  // Eq. 17
  void close_pairs(Side side, int i) {
    R values[kColumns];
    interior_.close(i, closing_[i & 3], values);

    const Position here = segments_[side]->position(i), next = segments_[side]->position(i + 1),
                   after_next = segments_[side]->position(i + 2);
    const Junction<R>& multiloop = pass_.multiloop;
    R multiloops[kColumns];
    // With no store to a table in this loop, all that depends on i alone moves out of it.
    for (uint64_t bits = closing_[i & 3]; bits; bits &= bits - 1) {
      const int lane = __builtin_ctzll(bits), j = first_closing_ + lane;
      R branched = last_branches_[kInside]->close(i, j);
      if (side == kOutside) branched += last_branches_[side]->close(i, j);
      multiloop.for_each_opening(
          i, j, [&](R weight, int state, int start, int end) __attribute__((always_inline)) {
            branched.add_product(weight, (start == i + 1 ? next : after_next).at(state, end));
          });
      multiloops[lane] = branched * multiloop.closure(i, j);
    }

    Chart<R>& chart = *pass_.charts[side];
    for (uint64_t bits = closing_[i & 3]; bits; bits &= bits - 1) {
      const int lane = __builtin_ctzll(bits), j = first_closing_ + lane;
      R value = values[lane];
      value += multiloops[lane];
      value += side == kInside ? loops_.hairpin(i, j) : pass_.exterior.surroundings(j, i);
      value = value * loops_.pair(i, j);
      if (!value.in_range()) throw OutOfRange();
      if (value.is_zero()) continue;
      chart.add_pair(i, j, value);
      if (!is_outdone(here, next, i, j, multiloop.bare(i, j, value)))
        chart.add_branch(i, is_wobble(loops_.type(i, j)), multiloop.branch(i, j, value));
    }
  }

  // Whether other branches between i and j do as well as this one could with the best stacking.
  // They can then replace it in any multiloop. This leaves few candidates, and stays exact.
  RM_INLINE bool is_outdone(const Position& here, const Position& next, int i, int j,
                            R bare) const {
    if constexpr (R::kMinimises) {
      const int end = std::min(j, last_column_);
      R rival = next.at(kSome, end);
      rival += next.at(kLentMore, end);
      rival += next.at(kLentLast, end);
      rival = rival * pass_.multiloop.unpaired[i];
      rival += here.at(kOpenMore, end);
      rival += here.at(kOpenLast, end);
      if (end < j) rival = rival * pass_.multiloop.unpaired[j];
      return rival.raw <= (bare * loops_.tables.best_bonus).raw;
    }
    return false;
  }

  Pass<R>& pass_;
  const Loops<R>& loops_;
  const int length_, span_;
  Interior<R> interior_;
  std::optional<Segments<R>> segments_[2];
  std::optional<LastBranches<R>> last_branches_[2];
  uint64_t closing_[4];  // the pairs that may form in this row and the next two
  int first_column_ = 0, last_column_ = 0, first_closing_ = 0;
};

}  // namespace rm
