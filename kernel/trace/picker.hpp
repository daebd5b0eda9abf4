// One decision of a traceback, and one step along a chain.
#pragma once

#include <random>
#include <stdexcept>

#include "fill/chain.hpp"

namespace rm {

using PairList = std::vector<std::pair<int, int>>;

// Offered the alternatives that make up a total one after another, takes one: the first best in a
// minimising ring, and otherwise one at random by its weight.
template <class R>
class Picker {
 public:
  using Total = typename R::Total;

  Picker(Total total, std::mt19937_64& random) : total(total) {
    if constexpr (!R::kMinimises) left_ = (random() >> 11) * 0x1p-53;
  }
  const Total total;
  bool done = false;

  bool takes(Total weight) {
    if (done) return false;
    if constexpr (R::kMinimises)
      done = weight.raw == total.raw;
    else
      done = (left_ -= R::ratio(weight, total).linear()) < 0;
    return done;
  }

 private:
  double left_ = 0;
};

// Rounding can leave a draw just past the last alternative; it is then drawn again.
template <class R, class Offer>
void choose(typename R::Total total, std::mt19937_64& random, Offer offer) {
  for (int attempt = 0; attempt < (R::kMinimises ? 1 : 8); ++attempt) {
    Picker<R> picker(total, random);
    offer(picker);
    if (picker.done) return;
  }
  throw std::logic_error("the traceback found no loop that gives a stored value");
}

// Follows a chain to its final state. branches(p, visit) lists the branches that start at p.
template <class R, LoopKind kKind, class Branches>
void follow_chain(const Chain<R, kKind>& chain, int state, int p, Branches branches,
                  std::mt19937_64& random, PairList& found) {
  while (state != chain.final) {
    const int from = state, start = p;
    choose<R>(chain.at(from, start), random, [&](Picker<R>& picker) {
      if (!is_left_by_jump(from))
        return chain.for_each_move(start, [&](int origin, Move<R> move) RM_INLINE_LAMBDA {
          if (origin == from &&
              picker.takes(move.weight.total() * chain.at(move.to, start + move.reads)))
            state = move.to, p += move.reads;
        });
      branches(start, [&](const Branch<R>& branch, bool wobble, auto...) {
        if (picker.done) return;
        chain.for_each_jump(branch, wobble, [&](int origin, R weight, int to) RM_INLINE_LAMBDA {
          if (origin != from || !picker.takes(weight.total() * chain.at(to, branch.end + 1)))
            return;
          found.push_back({start, branch.end});
          state = to, p = branch.end + 1;
        });
      });
    });
  }
}

}  // namespace rm
