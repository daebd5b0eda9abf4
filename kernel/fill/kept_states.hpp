// What the outside pass needs of the inside segments, besides the chart's W: the few states from
// which all targets of a jump follow without jumping again, and the branches that end in each
// panel.
#pragma once

#include "fill/segments.hpp"

namespace rm {

template <class R>
class KeptStates {
 public:
  // rows(panel) is the first row of a panel, and the one past its last.
  template <class Rows>
  KeptStates(const Loops<R>& loops, int panels, Rows rows)
      : before_(loops.problem.length + 1),
        starts_(panels + 1),
        origins_(panels),
        row_origins_(panels) {
    // A position that can't start a GU pair does without the last of the states.
    static_assert(kBareGuAny == kEitherJumps.stop - 1);
    for (int p = 0; p < loops.problem.length; ++p)
      before_[p + 1] = before_[p] + kEitherJumps.size() - (kPartner[loops.letters[p]][true] == kN);
    ptrdiff_t all_rows = 0;
    for (int panel = 0; panel < panels; ++panel) {
      const auto [bottom, top] = rows(panel);
      origins_[panel] = starts_[panel] - before_[bottom];
      starts_[panel + 1] = origins_[panel] + before_[top];
      row_origins_[panel] = all_rows - bottom, all_rows += top - bottom;
    }
    states_ = Buffer<PanelRow<R>>(starts_.back());
    branches_ = Buffer<Span<Branch<R>>>(2 * all_rows);
  }

  void keep(int panel, int p, const Segments<R>& segments) const {
    PanelRow<R>* kept = states(panel, p);
    for (int k = 0; k < count(p); ++k)
      copy(segments.row(kEitherJumps.first + k, p), kept[k].values, segments.live(p));
  }

  // Fills the targets of jumps at p again.
  void restore(int panel, int p, const Chart<R>& inside, Segments<R>& segments) const {
    const PanelRow<R>* kept = states(panel, p);
    const Columns live = segments.live(p);
    segments.start_row(p);
    for (int k = 0; k < count(p); ++k)
      copy(kept[k].values, segments.row(kEitherJumps.first + k, p), live);
    if (count(p) < kEitherJumps.size()) clear(segments.row(kBareGuAny, p), live);
    R* some = segments.row(kSome, p);
    clear(some, live);
    const int first_column = segments.first_column(),
              first = std::max(p, first_column + live.first);
    const int stop = std::min(inside.columns(p).second + 1, first_column + live.stop);
    if (first < stop) {
      const R* from = &inside.some(p, first);
      for (int k = 0; k < stop - first; ++k) some[first - first_column + k] = from[k * kBlockRows];
    }
    segments.follow_moves(p, [](int state) { return state != kSome && kLandings.has(state); });
  }

  Span<Branch<R>>& branches(int panel, int p, bool wobble) const {
    return branches_[2 * (row_origins_[panel] + p) + wobble];
  }

  // Gives a panel's memory back, so that the outside chart can take its place.
  void discard(int panel) const { states_.discard(starts_[panel], starts_[panel + 1]); }

 private:
  PanelRow<R>* states(int panel, int p) const {
    RM_ASSERT(within(origins_[panel] + before_[p], starts_[panel], starts_[panel + 1]));
    return &states_[origins_[panel] + before_[p]];
  }
  int count(int p) const { return before_[p + 1] - before_[p]; }

  std::vector<ptrdiff_t> before_;  // how many states the positions before each one keep
  std::vector<ptrdiff_t> starts_, origins_, row_origins_;  // by panel; an origin is that of row 0
  Buffer<PanelRow<R>> states_;
  Buffer<Span<Branch<R>>> branches_;
};

}  // namespace rm
