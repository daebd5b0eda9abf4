// What the outside pass needs of the inside segments, besides the chart's W: the few states from
// which all targets of a jump follow without jumping again, and the branches that end in each
// panel.
#pragma once

#include "junction.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class KeptStates {
 public:
  // rows(panel) is the first row of a panel, and the one past its last.
  template <class Rows>
  KeptStates(const Loops<R>& loops, int panels, Rows rows)
      : before_(loops.problem.length + 1),
        origins_(panels),
        starts_(panels + 1),
        row_origins_(panels) {
    for (int p = 0; p < loops.problem.length; ++p) {
      const bool can_wobble = kPartner[loops.letters[p]][true] != kN;
      before_[p + 1] = before_[p] + (kBareAny + 1 - kBorrowingAny) + can_wobble;
    }
    ptrdiff_t all_rows = 0;
    for (int panel = 0; panel < panels; ++panel) {
      const auto [bottom, top] = rows(panel);
      origins_[panel] = starts_[panel] - before_[bottom];
      starts_[panel + 1] = origins_[panel] + before_[top];
      row_origins_[panel] = all_rows - bottom, all_rows += top - bottom;
    }
    rows_ = Buffer<PanelRow<R>>(starts_.back());
    branches_ = Buffer<Span<Branch<R>>>(2 * all_rows);
  }

  // The states at p from kBorrowingAny on. The last is left out if p can't start a GU pair.
  PanelRow<R>* rows(int panel, int p) const { return &rows_[origins_[panel] + before_[p]]; }
  int count(int p) const { return before_[p + 1] - before_[p]; }

  Span<Branch<R>>& branches(int panel, int p, bool wobble) const {
    return branches_[2 * (row_origins_[panel] + p) + wobble];
  }

  // Gives a panel's memory back, so that the outside chart can take its place.
  void discard(int panel) const { rows_.discard(starts_[panel], starts_[panel + 1]); }

 private:
  std::vector<ptrdiff_t> before_, origins_, starts_, row_origins_;
  Buffer<PanelRow<R>> rows_;
  Buffer<Span<Branch<R>>> branches_;
};

}  // namespace rm
