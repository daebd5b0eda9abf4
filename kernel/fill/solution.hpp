// The filled tables of one problem in one ring.
#pragma once

#include <optional>

#include "fill/panel.hpp"

namespace rm {

template <class R>
class Solution {
 public:
  Solution(const Problem& problem, double per_kcal, const double* shifts = nullptr)
      : problem(problem),
        loops(problem, per_kcal, shifts),
        multiloop(loops, LoopKind::kMultiloop),
        pairing(problem),
        inside(problem, pairing, kInside),
        exterior(loops, inside) {}

  const Problem& problem;
  const Loops<R> loops;
  const Junction<R> multiloop;
  const Pairing pairing;
  Chart<R> inside;
  std::optional<Chart<R>> outside;
  Exterior<R> exterior;

  const Chart<R>& chart(Side side) const { return side == kInside ? inside : *outside; }

  // Pass the last side that will be filled.
  void fill_inside(Side last_side, int threads, Monitor& monitor) {
    if (last_side == kOutside)
      kept_.emplace(loops, panels(),
                    [&](int panel) { return panel_rows(problem, kInside, panel); });
    fill(kInside, threads, monitor);
    exterior.fill_suffixes();
  }

  void fill_outside(int threads, Monitor& monitor) {
    RM_ASSERT(kept_.has_value() && !exterior.total().is_zero());
    exterior.fill_prefixes();
    outside.emplace(problem, pairing, kOutside);
    fill(kOutside, threads, monitor);
    kept_.reset();
  }

  // The energy of the best structure, or the ensemble, of the sequence from `start` on. The shifts
  // of its nucleotides are still in it.
  double suffix_energy(int start) const {
    return exterior.suffixes.at(kSome, start).energy(loops.per_kcal);
  }

  // Calls visit(branch, is GU, the side that follows it) for each branch from p in a multiloop
  // segment that ends at `end`. From outside, a segment holds one jump over the pair around it.
  template <class Visit>
  RM_INLINE void for_each_branch(Side side, int p, int end, Visit visit) const {
    for (const Side from : sides_read(side))
      for (const bool wobble : {false, true})
        for (const Branch<R>& branch : ending_between(chart(from).branches(p, wobble), 0,
                                                      from == side ? end : problem.length))
          visit(branch, wobble, from == side ? kInside : kOutside);
  }

  // Calls visit(i, j, value) in order of i, then j. The value covers the structures that hold the
  // pair, relative to all structures.
  template <class Visit>
  void for_each_pair(Visit visit) const {
    std::vector<Span<Pair<R>>> unread(problem.length);
    for (int j = 0; j < problem.length; ++j) unread[j] = outside->pairs(j);
    for (int i = 0; i < problem.length; ++i)
      for (const auto& [j, value] : inside.pairs(i)) {
        Span<Pair<R>>& row = unread[j];
        while (row.size() > 0 && row.first->end < i) ++row.first;
        if (row.size() > 0 && row.first->end == i)
          visit(i, j, value * row.first->value / loops.pair(i, j));
      }
  }

 private:
  int panels() const { return (problem.length + kPanelStep - 1) / kPanelStep; }

  void fill(Side side, int threads, Monitor& monitor) {
    Pass<R> pass{side, multiloop, pairing, exterior, {&inside, nullptr}, kept_ ? &*kept_ : nullptr,
                 {}};
    if (side == kOutside) pass.charts[kOutside] = &*outside;
    Carry<R> nothing;
    nothing.fill(R::zero());
    pass.carries.assign(problem.length + 1, nothing);

    Pipeline pipeline(panels(), [&](int panel) {
      const double rows =
          side == kOutside ? problem.span : std::min(problem.span, (panel + 1) * kPanelStep);
      return rows * (R::kMinimises ? 1 : 1000 + rows);
    });
    // A thread needs a few blocks of rows to itself to be worth starting.
    constexpr int kRowsEach = std::max(3 * kBlockRows, kBandRows<R>);
    const int useful = problem.length < 4 * kColumns ? 1 : problem.span / kRowsEach + 1;
    pipeline.run(std::min(threads, useful), monitor, [&] { return Panel<R>(pass); });
  }

  std::optional<KeptStates<R>> kept_;
};

}  // namespace rm
