// Fills the pairs that end in one panel of columns, row by row from the last row to the first.
//
// The outside pass is the same recursion on the circle: a pair (i,j) with i > j closes a loop that
// runs from i to the pair around it, and on from that pair's other end to j. Where a pair inside
// would close a hairpin, one outside is a branch of the exterior loop.
#pragma once

#include <optional>

#include "fill/exterior.hpp"
#include "fill/interior.hpp"
#include "fill/kept_states.hpp"
#include "fill/last_branches.hpp"
#include "fill/segments.hpp"
#include "fill/tails.hpp"
#include "support/pipeline.hpp"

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
  const KeptStates<R>* kept;  // if there is an outside pass
  std::vector<Carry<R>> carries;
};

// Panels overlap by a column, since a closing pair reads the two columns before its end.
inline constexpr int kPanelStep = Pairing::kMaskBits;
static_assert(kPanelStep == kColumns - 1);

// The first row of a panel, and the one past its last.
inline std::pair<int, int> panel_rows(const Problem& problem, Side side, int panel) {
  const int first_closing = panel * kPanelStep, past_columns = first_closing + kColumns - 2;
  if (side == kInside)
    return {std::max(0, first_closing - problem.span + 1), std::min(problem.length, past_columns)};
  return {first_closing + kSmallestHairpin + 1,
          std::min(problem.length, past_columns + problem.span + 1)};
}

template <class R>
class Panel {
 public:
  explicit Panel(Pass<R>& pass)
      : pass_(pass),
        loops_(pass.multiloop.loops),
        length_(loops_.problem.length),
        span_(loops_.problem.span),
        side_(pass.side),
        chart_(*pass.charts[side_]),
        interior_(loops_),
        tails_(pass.multiloop) {
    const int most_rows = std::min(length_, span_ + kColumns + kBlockRows) + 8;
    for (const Side side : sides_read(side_)) {
      segments_[side].emplace(pass.multiloop, side, most_rows);
      last_branches_[side].emplace(pass.multiloop, most_rows);
    }
  }

  void fill(const Pipeline::Turn& turn) {
    panel_ = turn.panel, first_closing_ = panel_ * kPanelStep;
    first_column_ = first_closing_ - 2, last_column_ = first_column_ + kColumns - 1;
    const auto [bottom, top] = panel_rows(loops_.problem, side_, panel_);
    interior_.start_panel(first_column_);
    tails_.start_panel(first_column_);
    if (side_ == kOutside) restore_inside();
    start_side(side_, bottom, top);

    Segments<R>& segments = *segments_[side_];
    const Chart<R>& inside = *pass_.charts[kInside];
    // Which inside pairs are known before a row is filled, and lead to a row of this side.
    const int last_known = side_ == kOutside ? top - 1 : first_closing_ - 1;
    for (int high = top + 1, low; high > bottom; high = low) {
      low = std::max(bottom, (high - 1) / kBandRows<R> * kBandRows<R>);
      turn.wait_for(low);
      segments.start_band(low, high);
      add_distant_branches(segments, loops_, inside, low, high, high - 1,
                           std::min(last_known, high + span_), segments);
      if (side_ == kOutside)
        add_distant_branches(segments, loops_, chart_, low, high, std::max(0, low - span_),
                             first_closing_ - 1, *segments_[kInside]);
      fill_band(low, high, std::min(last_known, high - 2));
      turn.reach(low);
    }
  }

 private:
  static constexpr int kLongestInCache = 256;  // rows of a panel
  using Position = typename Segments<R>::Position;

  void start_side(Side side, int bottom, int top) {
    segments_[side]->start_panel(first_column_, bottom, top);
    // Before a last branch from outside lies the inside chart, which is complete.
    last_branches_[side]->start_panel(first_column_, bottom, top,
                                      side == kInside ? first_column_ : length_);
  }

  // A loop seen from outside ends with a stretch of the inside.
  void restore_inside() {
    const auto [bottom, top] = panel_rows(loops_.problem, kInside, panel_);
    const Chart<R>& inside = *pass_.charts[kInside];
    start_side(kInside, bottom, top - 1);
    for (int p = top - 1; p >= bottom; --p)
      pass_.kept->restore(panel_, p, inside, *segments_[kInside]);
    constexpr int kAhead = 4;  // rows
    for (int p = top - 1; p >= bottom; --p)
      for (const bool wobble : {false, true}) {
        if (p - kAhead >= bottom) prefetch(pass_.kept->branches(panel_, p - kAhead, wobble));
        for (const Branch<R>& branch : pass_.kept->branches(panel_, p, wobble))
          last_branches_[kInside]->add(p, wobble, branch, nullptr);
      }
    pass_.kept->discard(panel_);
  }

  // The inside branches that end at `last_near` or before are not yet added.
  void fill_band(int bottom, int top, int last_near) {
    Segments<R>& segments = *segments_[side_];
    const Chart<R>& inside = *pass_.charts[kInside];
    for (int high = top, low; high > bottom; high = low) {
      low = std::max(bottom, (high - 1) / kBlockRows * kBlockRows);
      add_distant_branches(segments, loops_, inside, low, high, high - 1, last_near, segments);
      start_block(low, high);
      const int limit = std::min(high - 2, last_near);
      for (int p = high - 1; p >= low; --p) {
        if (span_ > kLongestInCache && p - 2 >= bottom) prefetch_row(p - 2);
        segments.start_row(p);
        for (const bool wobble : {false, true}) {
          Span<Branch<R>> near = inside.branches(p, wobble);
          near = take_while(near, [&](const Branch<R>& branch) { return branch.end <= limit; });
          segments.add_near_branches({p, wobble, near});
        }
        fill_row(p);
      }
      keep_some(low, high);
    }
  }

  // This panel's part of what the chart stores for a row's block.
  std::pair<int, int> kept_columns(int p) const {
    const auto [first, last] = chart_.columns(p);
    return {std::max(first, first_column_ + 1), std::min(last, last_column_)};
  }

  void start_block(int low, int high) {
    const auto [first, last] = kept_columns(low);
    if (high - low < kBlockRows && first <= last)
      std::fill_n(&chart_.some(low - low % kBlockRows, first), (last - first + 1) * kBlockRows,
                  R::zero());
    last_branches_[kInside]->start_block(low, chart_);
    if (side_ == kOutside) last_branches_[kOutside]->start_block(low, *pass_.charts[kInside]);
  }

  // In a long RNA, a row's lists have left the caches since the last panel.
  RM_INLINE void prefetch_row(int p) const {
    const auto around_end = [](auto list, int before, int after) {
      prefetch(list.last - std::min(list.size(), before), before + after);
    };
    around_end(chart_.pairs(p), kColumns / 5, kColumns / 4);
    for (const bool wobble : {false, true}) {
      around_end(chart_.branches(p, wobble), 1, R::kMinimises ? 1 : kColumns / 8);
      prefetch(pass_.charts[kInside]->branches(p, wobble), 3);
    }
    prefetch(loops_.arms_from(kInternalArm, p + 1), loops_.problem.max_loop);
    prefetch(&pass_.carries[p], 1);
    if (side_ == kOutside)
      prefetch(&pass_.exterior.suffixes[p + 1][kLandings.first], kRowStates - kLandings.first);
  }

  void fill_row(int p) {
    Segments<R>& segments = *segments_[side_];
    if (p < length_)
      if (const uint64_t closing = pass_.pairing.partners(side_, p, first_closing_))
        close_pairs(p, closing);
    interior_.add_row(p, chart_.pairs(p));
    const bool keep = side_ == kInside && pass_.kept && p <= last_column_ && p < length_;
    for (const bool wobble : {false, true}) {
      const Span<Branch<R>> here = tail_from(chart_.branches(p, wobble), first_column_);
      if (keep) pass_.kept->branches(panel_, p, wobble) = here;
      for (const Branch<R>& branch : here) {
        tails_.add(branch, wobble);
        last_branches_[side_]->add(p, wobble, branch, pass_.charts[kInside]);
      }
      Span<Branch<R>> added = here;
      take_while(added, [&](const Branch<R>& branch) { return branch.end < first_closing_; });
      segments.add_panel_branches({p, wobble, added}, *segments_[kInside]);
    }
    tails_.finish_row(pass_.carries[p], segments.live(p),
                      [&](int state) { return segments.row(state, p); });
    segments.finish_row(p);
    if (keep) pass_.kept->keep(panel_, p, segments);
  }

  // The chart takes a block's rows of W, and so checks that they are in range.
  void keep_some(int low, int high) const {
    const auto [first, last] = kept_columns(low);
    const PanelRow<R>* rows = segments_[side_]->some_from(low);
    for (int column = first; column <= last; ++column) {
      R* kept = &chart_.some(low, column);
      const int lane = column - first_column_;
      for (int k = 0; k < high - low; ++k) kept[k] = rows[k].values[lane];
    }
    int64_t beyond = 0;
    for (int p = low; p < high; ++p) {
      // From outside, a segment that overlaps itself means nothing.
      const int stop = (side_ == kOutside ? std::min(last, p - 1) : last) + 1 - first_column_;
      for (int lane = first - first_column_; lane < stop; ++lane)
        beyond += !rows[p - low].values[lane].in_range();
    }
    if (beyond) throw OutOfRange();
  }

  // Eq. 17
  void close_pairs(int i, uint64_t closing) {
    R values[kColumns];
    interior_.close(i, closing, values);

    const Segments<R>& segments = *segments_[side_];
    const Position here = segments.position(i), next = segments.position(i + 1),
                   after_next = segments.position(i + 2);
    const Junction<R>& multiloop = pass_.multiloop;
    R multiloops[kColumns];
    // With no store to a table in this loop, all that depends on i alone moves out of it.
    for (uint64_t bits = closing; bits; bits &= bits - 1) {
      const int lane = __builtin_ctzll(bits), j = first_closing_ + lane;
      R branched = last_branches_[kInside]->close(i, j, next.rows[kSome], after_next.rows[kSome]);
      if (side_ == kOutside) branched += last_branches_[kOutside]->close(i, j, nullptr, nullptr);
      multiloop.for_each_opening(
          i, j, [&](R weight, int state, int start, int end) RM_INLINE_LAMBDA {
            branched.add_product(weight, (start == i + 1 ? next : after_next).at(state, end));
          });
      multiloops[lane] = branched * multiloop.closure(i, j);
    }

    R hairpins[kColumns], *hairpin = hairpins;
    if (side_ == kInside) {
      double energies[kColumns], *energy = energies;
      for (uint64_t bits = closing; bits; bits &= bits - 1)
        *energy++ = loops_.hairpin_energy(i, first_closing_ + __builtin_ctzll(bits));
      from_energies(energies, energy - energies, loops_.per_kcal, hairpins);
    }

    for (uint64_t bits = closing; bits; bits &= bits - 1) {
      const int lane = __builtin_ctzll(bits), j = first_closing_ + lane;
      R value = values[lane];
      value += multiloops[lane];
      value +=
          side_ == kInside ? loops_.hairpin(i, j, *hairpin++) : pass_.exterior.surroundings(j, i);
      value = value * loops_.pair(i, j);
      if (!value.in_range()) throw OutOfRange();
      if (value.is_zero()) continue;
      chart_.add_pair(i, j, value);
      if (!is_outdone(here, next, i, j, multiloop.bare(i, j, value)))
        chart_.add_branch(i, is_wobble(loops_.type(i, j)), multiloop.branch(i, j, value));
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
      rival += tails_.carried(pass_.carries[i][kOpenLast], end);
      if (end < j) rival = rival * pass_.multiloop.unpaired[j];
      return rival.raw <= (bare * loops_.tables.best_bonus).raw;
    }
    return false;
  }

  Pass<R>& pass_;
  const Loops<R>& loops_;
  const int length_, span_;
  const Side side_;
  Chart<R>& chart_;
  Interior<R> interior_;
  Tails<R> tails_;
  std::optional<Segments<R>> segments_[2];
  std::optional<LastBranches<R>> last_branches_[2];
  int panel_ = 0, first_column_ = 0, last_column_ = 0, first_closing_ = 0;
};

}  // namespace rm
