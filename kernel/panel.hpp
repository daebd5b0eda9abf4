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
  bool only_best;  // leave out the branches that no optimal structure needs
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
    const int most_rows = std::min(length_, span_ + kColumns) + 8;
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
            std::min(length_ - 1, last_column_ + span_ + 1), turn);
  }

 private:
  // Rows of this many positions, for every state that jumps lead to, fit in the second-level cache.
  static constexpr int kChunk = 768 / sizeof(R);

  void sweep(Side side, int bottom, int top, const Pipeline::Turn& turn) {
    Segments<R>& segments = *segments_[side];
    const bool closing = side == pass_.side;
    const int chunk = pass_.only_best ? length_ : kChunk;
    const int64_t first_step = side == kInside ? length_ + 2 : 0;
    segments.start_panel(first_column_, top, side == kInside);
    last_branches_[side]->start_panel(first_closing_);
    // Which inside pairs are known before a row is filled, and lead to a row of this sweep.
    const int last_known = side == kOutside ? top - 1 : closing ? first_closing_ - 1 : last_column_;

    for (int high = top + 1, low; high > bottom; high = low) {
      low = std::max(bottom, high - kBlockRows);
      turn.wait_for(first_step + low);
      segments.start_block(low, high);
      segments.add_distant_branches(*pass_.charts[kInside], low, high, high - 1,
                                    std::min(last_known, high + span_), chunk, segments);
      if (side == kOutside)
        segments.add_distant_branches(*pass_.charts[kOutside], low, high, std::max(0, low - span_),
                                      first_closing_ - 1, chunk, *segments_[kInside]);
      for (int p = high - 1; p >= low; --p) {
        for (const bool wobble : {false, true}) {
          Span<Branch<R>> near = pass_.charts[kInside]->branches(p, wobble);
          const int limit = std::min(high - 2, last_known);
          const Branch<R>* stop = near.first;
          while (stop != near.last && stop->end <= limit) ++stop;
          segments.template add_branches<true>(p, wobble, {near.first, stop}, segments);
        }
        fill_row(side, p, closing);
      }
      turn.reach(first_step + low);
    }
  }

  void fill_row(Side side, int p, bool closing) {
    Segments<R>& segments = *segments_[side];
    Chart<R>& chart = *pass_.charts[side];
    segments.take_over(p, pass_.carries[side][p]);
    if (closing && p < length_) {
      close_pairs(side, p);
      interior_.add_row(p, chart.pairs(p));
    }
    for (const bool wobble : {false, true}) {
      const Span<Branch<R>> row = chart.branches(p, wobble);
      const Span<Branch<R>> ending_here = closing
                                              ? tail_from(row, first_column_)
                                              : ending_between(row, first_column_, last_column_);
      segments.template add_branches<false>(p, wobble, ending_here, *segments_[kInside]);
      if (closing)
        segments.template add_branches<true>(p, wobble, tail_from(ending_here, first_closing_),
                                             *segments_[kInside]);
      for (const Branch<R>& branch : ending_here) last_branches_[side]->add(p, branch);
    }
    segments.finish_row(p);
    segments.hand_over(p, pass_.carries[side][p]);
    if (closing) keep_some(chart, p, segments.row(kSome, p));
  }

  void keep_some(Chart<R>& chart, int p, const R* some) const {
    const int first = std::max(chart.columns(p).first, first_column_ + 1);
    const int last = std::min(chart.columns(p).second, last_column_);
    if (first > last) return;
    std::copy(some + (first - first_column_), some + (last - first_column_) + 1,
              &chart.some(p, first));
    int beyond = 0;
    for (int end = first; end <= last; ++end) beyond += !some[end - first_column_].in_range();
    if (beyond) throw OutOfRange();
  }

  // Eq. 17
  void close_pairs(Side side, int i) {
    int ends[kColumns + Interior<R>::kGroup], count = 0;
    for (uint64_t mask = pass_.pairing.partners(side, i, first_closing_); mask; mask &= mask - 1)
      ends[count++] = first_closing_ + __builtin_ctzll(mask);
    if (count == 0) return;
    R values[kColumns + Interior<R>::kGroup];
    interior_.close(i, ends, count, values);

    const Segments<R>& segments = *segments_[side];
    const Junction<R>& multiloop = pass_.multiloop;
    Chart<R>& chart = *pass_.charts[side];
    for (int k = 0; k < count; ++k) {
      const int j = ends[k];
      R branched = last_branches_[side]->close(i, j, *pass_.charts[kInside]);
      if (side == kOutside) branched += last_branches_[kInside]->close(i, j, chart);
      multiloop.for_each_opening(
          i, j, [&](R weight, int state, int start, int end) __attribute__((always_inline)) {
            branched += weight * segments.at(state, start, end);
          });
      R value = values[k];
      value += branched * multiloop.closure(i, j);
      value += side == kInside ? loops_.hairpin(i, j) : pass_.exterior.surroundings(j, i);
      value = value * loops_.pair(i, j);
      if (!value.in_range()) throw OutOfRange();
      if (value.is_zero()) continue;
      chart.add_pair(i, j, value);
      if (!is_outdone(i, j, multiloop.bare(i, j, value)))
        chart.add_branch(i, is_wobble(loops_.type(i, j)), multiloop.branch(i, j, value));
    }
  }

  // Whether other branches between i and j do as well as this one could with the best stacking.
  // They can then replace it in any multiloop. This leaves few candidates, and stays exact.
  RM_INLINE bool is_outdone(int i, int j, R bare) const {
    if constexpr (R::kMinimises) {
      if (!pass_.only_best) return false;
      const Segments<R>& segments = *segments_[kInside];
      const int end = std::min(j, last_column_);
      R rival = pass_.multiloop.unpaired[i] * segments.at(kSome, i + 1, end);
      rival += segments.at(kOpenMore, i, end);
      rival += segments.at(kOpenLast, i, end);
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
  int first_column_ = 0, last_column_ = 0, first_closing_ = 0;
};

}  // namespace rm
