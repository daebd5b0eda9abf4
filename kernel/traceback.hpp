// Recovers structures from a Solution: the best one in a minimising ring, and otherwise one drawn
// with its Boltzmann probability.
#pragma once

#include <map>
#include <random>
#include <stdexcept>

#include "solution.hpp"

namespace rm {

template <class R>
class Traceback {
 public:
  explicit Traceback(const Solution<R>& solution, uint64_t seed = 0)
      : solution_(solution),
        loops_(solution.loops),
        exterior_(solution.exterior),
        length_(solution.problem.length),
        random_(seed) {}

  // Each writes every position's partner, or kUnpaired.
  void trace(int32_t* partners) {
    start(partners);
    follow_exterior(kSome, 0);
    follow_pairs();
  }

  void trace_through(int i, int j, int32_t* partners) {
    start(partners);
    pending_ = {{i, j}, {j, i}};
    follow_pairs();
  }

 private:
  using Total = typename R::Total;

  // Offered the alternatives that make up a total one after another, takes one.
  class Picker {
   public:
    Picker(Total total, std::mt19937_64& random) : total_(total) {
      if constexpr (!R::kMinimises) left_ = (random() >> 11) * 0x1p-53;
    }
    bool done = false;
    bool takes(Total weight) {
      if (done) return false;
      if constexpr (R::kMinimises)
        done = weight.raw == total_.raw;
      else
        done = (left_ -= R::ratio(weight, total_).linear()) < 0;
      return done;
    }

   private:
    Total total_;
    double left_ = 0;
  };

  // Rounding can leave a draw just past the last alternative; it is then drawn again.
  template <class Offer>
  void choose(Total total, Offer offer) {
    for (int attempt = 0; attempt < (R::kMinimises ? 1 : 8); ++attempt) {
      Picker picker(total, random_);
      offer(picker);
      if (picker.done) return;
    }
    throw std::logic_error("the traceback found no loop that gives a stored value");
  }

  void start(int32_t* partners) {
    partners_ = partners;
    std::fill_n(partners, length_, kUnpaired);
    // Chains are kept for the next structure, as long as they stay small beside the charts.
    if (chain_rows_ > (size_t{1} << 19)) chains_.clear(), chain_rows_ = 0;
  }

  static Side side_of(int i, int j) { return i < j ? kInside : kOutside; }

  void follow_pairs() {
    while (!pending_.empty()) {
      const auto [i, j] = pending_.back();
      pending_.pop_back();
      partners_[i] = j, partners_[j] = i;
      const R value = solution_.chart(side_of(i, j)).pair(i, j) / loops_.pair(i, j);
      choose(value.total(), [&, i = i, j = j](Picker& picker) {
        offer_two_pair_loops(picker, i, j, true);
        if (!picker.done) offer_last_loop(picker, i, j);
        if (!picker.done) offer_two_pair_loops(picker, i, j, false);
        if (!picker.done) offer_multiloops(picker, i, j);
      });
    }
  }

  // A hairpin inside, the exterior loop outside.
  void offer_last_loop(Picker& picker, int i, int j) {
    if (i < j) {
      picker.takes(loops_.hairpin(i, j).total());
    } else if (picker.takes(exterior_.surroundings(j, i).total())) {
      Total total = Total::zero();
      exterior_.for_each_surrounding(j, i, [&](int, Total weight, int) { total += weight; });
      choose(total, [&](Picker& inner) {
        exterior_.for_each_surrounding(j, i, [&](int from, Total weight, int to) {
          if (inner.takes(weight)) follow_exterior_back(from, j), follow_exterior(to, i + 1);
        });
      });
    }
  }

  // The stack is offered on its own, since it is the usual answer.
  void offer_two_pair_loops(Picker& picker, int i, int j, bool stack) {
    const int most = stack ? 0 : solution_.problem.max_loop;
    const Chart<R>& chart = solution_.chart(side_of(i, j));
    for (int a = 0; a <= most && i + 1 + a < length_ && !picker.done; ++a) {
      const int p = i + 1 + a, last = j - 1 - (a == 0 && !stack);
      for (const auto& [q, value] : ending_between(chart.pairs(p), j - 1 - (most - a), last))
        if (picker.takes((value * loops_.two_pair_loop(i, j, a, j - 1 - q)).total()))
          return pending_.push_back({p, q});
    }
  }

  void offer_multiloops(Picker& picker, int i, int j) {
    const Junction<R>& multiloop = solution_.multiloop;
    const R closure = multiloop.closure(i, j);
    const Side side = side_of(i, j);
    multiloop.for_each_opening(i, j, [&](R weight, int state, int start, int end) {
      if (picker.done || weight.is_zero() || end < 0) return;
      if (picker.takes((closure * weight).total() * chain(side, start, end).at(state, start)))
        follow_multiloop(side, state, start, end);
    });

    // The last branch is inside, or it is the pair around the loop.
    for (int last_side = kInside; last_side <= side; ++last_side) {
      const Side before = last_side == side ? kInside : kOutside;
      const Chart<R>& chart = solution_.chart(before);
      const int first = before == kInside ? i + 1 : std::max(0, j - solution_.problem.span);
      const int stop = last_side == kInside ? j : std::min(length_, j + solution_.problem.span);
      for (int q = first; q < stop && !picker.done; ++q)
        for (const auto& [k, value] :
             ending_between(solution_.chart(Side(last_side)).pairs(q), j - 2, j - 1))
          multiloop.for_each_stack_on_last(
              i, j, q, multiloop.branch(q, k, value), [&, k = k](R weight, int start, int end) {
                if (end < chart.columns(start).first || end > chart.columns(start).second) return;
                if (!picker.takes((closure * weight * chart.some(start, end)).total())) return;
                pending_.push_back({q, k});
                follow_multiloop(before, kSome, start, end);
              });
    }
  }

  // Calls visit(branch, is GU, side of the chain after it) for the branches that start at p.
  template <class Visit>
  void for_each_branch(Side side, int p, int end, Visit visit) const {
    for (const bool wobble : {false, true}) {
      const int last = side == kInside ? end : length_;
      for (const Branch<R>& branch : ending_between(solution_.inside.branches(p, wobble), 0, last))
        visit(branch, wobble, side);
      if (side == kOutside)
        for (const Branch<R>& branch :
             ending_between(solution_.outside->branches(p, wobble), 0, end))
          visit(branch, wobble, kInside);
    }
  }

  // The multiloop states for one end, from `start` on.
  Chain<R>& chain(Side side, int start, int end) {
    const int span = solution_.problem.span;
    const int top = side == kInside ? end + 1 : std::min(length_, end + span);
    Chain<R>& found =
        chains_
            .try_emplace({side, end}, solution_.multiloop, top, side == kInside ? kNone : kStates)
            .first->second;
    const int filled = found.lowest();
    if (start >= filled) return found;
    const Chain<R>* rests[2] = {&found, &found};
    if (side == kOutside) rests[kInside] = &chain(kInside, std::max(0, start - span), end);
    found.grow_to(start);
    chain_rows_ += filled - start;
    for (int p = filled - 1; p >= start; --p) {
      for_each_branch(side, p, end, [&](const Branch<R>& branch, bool wobble, Side rest) {
        found.add_branch(p, branch, wobble, *rests[rest]);
      });
      found.finish(p);
    }
    return found;
  }

  // Takes one move or jump from (state, p). Returns the side that a jump led to, if it jumped.
  template <class Branches>
  std::optional<Side> step(const Chain<R>& here, const Chain<R>* const rests[2], int& state, int& p,
                           Branches branches) {
    const int from = state, start = p;
    std::optional<Side> landed;
    choose(here.at(from, start), [&](Picker& picker) {
      if (from >= kBorrowingAny) {
        for (const Move<R>& move : here.moves(start))
          if (move.from == from &&
              picker.takes(move.weight.total() * here.at(move.to, start + move.reads)))
            state = move.to, p += move.reads;
        return;
      }
      branches(start, [&](const Branch<R>& branch, bool wobble, Side rest) {
        if (picker.done) return;
        here.for_each_jump(branch, wobble, [&](int origin, R weight, int to) {
          if (origin != from || !picker.takes(weight.total() * rests[rest]->at(to, branch.end + 1)))
            return;
          pending_.push_back({start, branch.end});
          state = to, p = branch.end + 1, landed = rest;
        });
      });
    });
    return landed;
  }

  void follow_multiloop(Side side, int state, int p, int end) {
    const Chain<R>* rests[2] = {};
    rests[side] = &chain(side, p, end);
    if (side == kOutside) rests[kInside] = &chain(kInside, end + 1, end);
    while (state != kNone)
      side = step(*rests[side], rests, state, p, [&](int start, auto visit) {
               for_each_branch(side, start, end, visit);
             }).value_or(side);
  }

  void follow_exterior(int state, int p) {
    const Chain<R>* rests[2] = {&exterior_.suffixes, nullptr};
    while (state != kOne)
      step(exterior_.suffixes, rests, state, p, [&](int start, auto visit) {
        exterior_.for_each_branch(start, true, [&](const Branch<R>& branch, bool wobble) {
          visit(branch, wobble, kInside);
        });
      });
  }

  // From a state of the exterior loop back to the sequence's start.
  void follow_exterior_back(int state, int p) {
    const StateRows<R>& prefixes = exterior_.prefixes;
    while (state != kSome || p != 0) {
      const int to = state, here = p;
      choose(prefixes.at(to, here), [&](Picker& picker) {
        for (int start = here; start >= std::max(0, here - 1); --start)
          for (const Move<R>& move : exterior_.suffixes.moves(start))
            if (move.to == to && start + move.reads == here &&
                picker.takes(prefixes.at(move.from, start) * move.weight.total()))
              state = move.from, p = start;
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
  int32_t* partners_ = nullptr;
  std::vector<std::pair<int, int>> pending_;  // pairs whose loop is still to be chosen
  std::map<std::pair<Side, int>, Chain<R>> chains_;
  size_t chain_rows_ = 0;
};

}  // namespace rm
