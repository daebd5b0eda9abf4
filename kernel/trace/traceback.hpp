// Recovers structures from a Solution: the best one in a minimising ring, and otherwise one drawn
// with its Boltzmann probability.
#pragma once

#include <unordered_map>

#include "trace/multiloops.hpp"

namespace rm {

template <class R>
class Traceback {
 public:
  explicit Traceback(const Solution<R>& solution, uint64_t seed = 0)
      : solution_(solution),
        loops_(solution.loops),
        exterior_(solution.exterior),
        length_(solution.problem.length),
        random_(seed),
        multiloops_(solution, random_) {}

  // Each writes every position's partner, or kUnpaired.
  void trace(int32_t* partners) {
    start(partners);
    follow_exterior(kSome, 0);
    follow_pairs();
  }

  void trace_through(int i, int j, int32_t* partners) {
    start(partners);
    through_pair_ = true;
    pending_ = {{i, j}, {j, i}};
    follow_pairs();
  }

 private:
  using Total = typename R::Total;

  void start(int32_t* partners) {
    partners_ = partners;
    std::fill_n(partners, length_, kUnpaired);
  }

  static Side side_of(int i, int j) { return i < j ? kInside : kOutside; }

  void follow_pairs() {
    while (!pending_.empty()) {
      const auto [i, j] = pending_.back();
      pending_.pop_back();
      RM_ASSERT(within(i, 0, length_) && within(j, 0, length_));
      RM_ASSERT(partners_[i] == kUnpaired ? partners_[j] == kUnpaired
                                          : through_pair_ && partners_[i] == j);
      partners_[i] = j, partners_[j] = i;
      const size_t waiting = pending_.size();
      const int64_t key = int64_t{i} * length_ + j;
      if (const auto known = best_loops_.find(key); known != best_loops_.end()) {
        pending_.insert(pending_.end(), known->second.begin(), known->second.end());
        continue;
      }
      const R value = solution_.chart(side_of(i, j)).pair(i, j) / loops_.pair(i, j);
      choose<R>(value.total(), random_, [&, i = i, j = j](Picker<R>& picker) {
        offer_two_pair_loops(picker, i, j, true);
        if (!picker.done) offer_last_loop(picker, i, j);
        if (!picker.done) offer_two_pair_loops(picker, i, j, false);
        if (!picker.done) offer_multiloops(picker, i, j);
      });
      if (through_pair_) best_loops_[key].assign(pending_.begin() + waiting, pending_.end());
    }
  }

  // A hairpin inside, the exterior loop outside.
  void offer_last_loop(Picker<R>& picker, int i, int j) {
    if (i < j) {
      picker.takes(loops_.hairpin(i, j).total());
    } else if (picker.takes(exterior_.surroundings(j, i).total())) {
      Total total = Total::zero();
      exterior_.for_each_surrounding(j, i, [&](int, Total weight, int) { total += weight; });
      choose<R>(total, random_, [&](Picker<R>& inner) {
        exterior_.for_each_surrounding(j, i, [&](int from, Total weight, int to) {
          if (inner.takes(weight)) follow_exterior_back(from, j), follow_exterior(to, i + 1);
        });
      });
    }
  }

  // The stack is offered on its own, since it is the usual answer.
  void offer_two_pair_loops(Picker<R>& picker, int i, int j, bool stack) {
    const int most = stack ? 0 : solution_.problem.max_loop;
    const Chart<R>& chart = solution_.chart(side_of(i, j));
    for (int a = 0; a <= most && i + 1 + a < length_ && !picker.done; ++a) {
      const int p = i + 1 + a, last = j - 1 - (a == 0 && !stack);
      for (const auto& [q, value] : ending_between(chart.pairs(p), j - 1 - (most - a), last))
        if (picker.takes((value * loops_.two_pair_loop(i, j, a, j - 1 - q)).total()))
          return pending_.push_back({p, q});
    }
  }

  void offer_multiloops(Picker<R>& picker, int i, int j) {
    const Junction<R>& multiloop = solution_.multiloop;
    const R closure = multiloop.closure(i, j);
    const Side side = side_of(i, j);
    const auto offer = [&](R weight, Side segment, int state, int start, int end) {
      weight = weight * closure;
      return !picker.done && !weight.is_zero() && solution_.chart(segment).stores(start, end) &&
             multiloops_.offer(picker, weight, segment, state, start, end, pending_);
    };
    if (i + 1 == length_) return;
    multiloop.for_each_opening(i, j, [&](R weight, int state, int start, int end) {
      offer(weight, side, state, start, end);
    });

    // The last branch is inside, or it is the pair around the loop.
    const int span = solution_.problem.span;
    for (const Side last_side : sides_read(side)) {
      const Side before = last_side == side ? kInside : kOutside;
      const int first = before == kInside ? i + 1 : std::max(0, j - span);
      const int stop = last_side == kInside ? j : std::min(length_, j + span);
      for (int q = first; q < stop && !picker.done; ++q)
        for (const bool wobble : {false, true})
          for (const Branch<R>& last :
               ending_between(solution_.chart(last_side).branches(q, wobble), j - 2, j - 1))
            multiloop.for_each_stack_on_last(i, j, q, last, [&](R weight, int start, int end) {
              if (offer(weight, before, kSome, start, end)) pending_.push_back({q, last.end});
            });
    }
  }

  void follow_exterior(int state, int p) {
    const auto branches = [&](int start, auto visit) {
      exterior_.for_each_branch(start, true, visit);
    };
    follow_chain(exterior_.suffixes, state, p, branches, random_, pending_);
  }

  // From a state of the exterior loop back to the sequence's start.
  void follow_exterior_back(int state, int p) {
    const StateRows<R>& prefixes = exterior_.prefixes;
    while (state != kSome || p != 0) {
      const int to = state, here = p;
      choose<R>(prefixes.at(to, here), random_, [&](Picker<R>& picker) {
        for (int start = here; start >= std::max(0, here - 1); --start)
          exterior_.suffixes.for_each_move(start, [&](int from, Move<R> move) {
            if (move.to == to && start + move.reads == here &&
                picker.takes(prefixes.at(from, start) * move.weight.total()))
              state = from, p = start;
          });
        const int first = std::max(0, here - solution_.problem.span), j = here - 1;
        for (int i = j; i >= first && !picker.done; --i) {
          const R value = solution_.inside.pair(i, j);
          if (value.is_zero()) continue;
          exterior_.suffixes.for_each_jump(
              exterior_.junction.branch(i, j, value), is_wobble(loops_.type(i, j)),
              [&](int from, R weight, int target) {
                if (target != to || !picker.takes(prefixes.at(from, i) * weight.total())) return;
                pending_.push_back({i, j});
                state = from, p = i;
              });
        }
      });
    }
  }

  const Solution<R>& solution_;
  const Loops<R>& loops_;
  const Exterior<R>& exterior_;
  const int length_;
  std::mt19937_64 random_;
  std::conditional_t<R::kMinimises, MultiloopSearch<R>, MultiloopSampler<R>> multiloops_;
  int32_t* partners_ = nullptr;
  PairList pending_;  // pairs whose loop is still to be chosen
  // The other pairs of each pair's best loop, kept since suboptimal structures share most loops.
  std::unordered_map<int64_t, PairList> best_loops_;
  bool through_pair_ = false;
};

}  // namespace rm
