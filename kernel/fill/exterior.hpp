// The exterior loop: all ways to finish the sequence from each position, and to get there.
#pragma once

#include "fill/chain.hpp"
#include "fill/chart.hpp"

namespace rm {

template <class R>
class Exterior {
 public:
  using Total = typename R::Total;

  Exterior(const Loops<R>& loops, const Chart<R>& inside)
      : junction(loops, LoopKind::kExterior),
        suffixes(junction, loops.problem.length),
        prefixes(loops.problem.length + 1),
        inside_(inside),
        length_(loops.problem.length) {}

  const Junction<R> junction;
  Chain<R, LoopKind::kExterior> suffixes;
  StateRows<R> prefixes;

  Total total() const { return suffixes.at(kSome, 0); }

  // Calls visit(branch, is GU) for the pairs that start at p.
  template <class Visit>
  RM_INLINE void for_each_branch(int p, bool only_best, Visit visit) const {
    const Total skipped = junction.unpaired[p].total() * suffixes.at(kSome, p + 1);
    for (const Pair<R>& pair : inside_.pairs(p)) {
      if constexpr (R::kMinimises) {
        // Even with the best stacking, this pair loses to leaving p unpaired.
        if (only_best && junction.loops.tables.best_bonus.raw + pair.value.raw +
                                 suffixes.at(kSome, pair.end + 1).raw + lowest_end_ >=
                             skipped.raw)
          continue;
      }
      visit(junction.branch(p, pair.end, pair.value), is_wobble(junction.loops.type(p, pair.end)));
    }
  }

  void fill_suffixes() {
    if constexpr (R::kMinimises)
      lowest_end_ = std::min(0, junction.loops.tables.helix_end[kAU].raw);
    suffixes.grow_to(0);
    for (int p = length_; p >= 0; --p) {
      for_each_branch(p, true, [&](const Branch<R>& branch, bool wobble) {
        suffixes.add_branch(p, branch, wobble);
      });
      suffixes.finish(p);
    }
  }

  // The same moves and jumps, followed forwards.
  void fill_prefixes() {
    prefixes.grow_to(0);
    prefixes[0][kSome] = Total::one();
    for (int p = 0; p <= length_; ++p) {
      auto& row = prefixes[p];
      for (Total& value : row) value.tidy();
      struct {
        int from, to, reads;
        R weight;
      } moves[3 * kStates], *move = moves;
      suffixes.for_each_move(p, [&](int from, Move<R> each) RM_INLINE_LAMBDA {
        *move++ = {from, each.to, each.reads, each.weight};
      });
      while (move != moves) {
        --move;
        prefixes[p + move->reads][move->to] += row[move->from] * move->weight.total();
      }
      for_each_branch(p, false, [&](const Branch<R>& branch, bool wobble) {
        auto& after = prefixes[branch.end + 1];
        suffixes.for_each_jump(branch, wobble, [&](int from, R weight, int to) RM_INLINE_LAMBDA {
          after[to] += row[from] * weight.total();
        });
      });
    }
  }

  // Calls visit(from, weight, to) for each way to have i < j as a branch of the exterior loop,
  // without what it encloses.
  template <class Visit>
  RM_INLINE void for_each_surrounding(int i, int j, Visit visit) const {
    const auto &before = prefixes[i], &after = suffixes[j + 1];
    suffixes.for_each_jump(junction.branch(i, j, R::one()), is_wobble(junction.loops.type(i, j)),
                           [&](int from, R weight, int to) RM_INLINE_LAMBDA {
                             visit(from, before[from] * weight.total() * after[to], to);
                           });
  }

  // Their sum, relative to all structures.
  R surroundings(int i, int j) const {
    Total sum = Total::zero();
    for_each_surrounding(i, j, [&](int, Total weight, int) { sum += weight; });
    return R::ratio(sum, total());
  }

 private:
  const Chart<R>& inside_;
  const int length_;
  double lowest_end_ = 0;  // the helix-end penalty turns into a bonus when it is hot enough
};

}  // namespace rm
