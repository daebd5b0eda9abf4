// The junction automaton for a single loop end, in scalar arithmetic.
#pragma once

#include <array>
#include <vector>

#include "energy/junction.hpp"

namespace rm {

// A value for each state at each position. Positions that were never reached read as zero.
template <class R>
class StateRows {
 public:
  using Total = typename R::Total;
  using Row = std::array<Total, kStates>;

  explicit StateRows(int top) : top_(top) { grow_to(top); }
  int lowest() const { return top_ + 1 - static_cast<int>(rows_.size()); }
  void grow_to(int position) {
    Row empty;
    empty.fill(Total::zero());
    if (position < lowest()) rows_.resize(top_ + 1 - position, empty);
  }
  Row& operator[](int position) { return rows_[top_ - position]; }
  const Row& operator[](int position) const { return rows_[top_ - position]; }
  Total at(int state, int position) const {
    return position > top_ ? Total::zero() : rows_[top_ - position][state];
  }

 private:
  int top_;
  std::vector<Row> rows_;
};

template <class R, LoopKind kKind = LoopKind::kMultiloop>
class Chain : public StateRows<R> {
 public:
  using Total = typename R::Total;

  // The loop's last position is top - 1, and a path must arrive at `top` in the `final` state.
  // That is kNone for a multiloop. The exterior loop needs no count of its branches: it ends in
  // kOne and takes every branch as one with more to follow.
  Chain(const Junction<R>& junction, int top)
      : StateRows<R>(top + 1), junction_(junction), top_(top) {}

  static constexpr State final = kKind == LoopKind::kMultiloop ? kNone : kOne;

  // Calls visit(from, move) for each move at p, after those from the state that it leads to.
  template <class Visit>
  RM_INLINE void for_each_move(int p, Visit visit) const {
    const auto define = [&](int from, auto... moves)
                            RM_INLINE_LAMBDA { (visit(from, moves), ...); };
    if constexpr (kKind == LoopKind::kMultiloop) {
      define(kNone, junction_.read(kNone, junction_.unpaired[p]));
      junction_.define_tails(p, define);
    }
    junction_.define_states(p, define);
  }

  // Calls visit(from, weight, to) for each way to jump over a branch.
  template <class Visit>
  RM_INLINE void for_each_jump(const Branch<R>& branch, bool wobble, Visit visit) const {
    for (const bool more : {true, false}) {
#pragma GCC unroll 4
      for (int use = 0; use < kUses; ++use)
        visit(origin(use, wobble, more), branch.weight(use), branch.target(use, wobble, more));
      if (kKind == LoopKind::kExterior) break;
    }
  }

  // To fill position p: add each branch that starts there, then finish.
  RM_INLINE void add_branch(int p, const Branch<R>& branch, bool wobble) {
    auto& row = (*this)[p];
    RM_ASSERT(within(branch.end, p, top_));
    const auto& after = (*this)[branch.end + 1];
    for_each_jump(branch, wobble, [&](int from, R weight, int to) RM_INLINE_LAMBDA {
      row[from] += weight.total() * after[to];
    });
  }

  void finish(int p) {
    RM_ASSERT(within(p, this->lowest(), top_ + 1));
    auto& row = (*this)[p];
    if (p == top_) row[final] = Total::one();
    const auto& next = (*this)[p + 1];
    for_each_move(p, [&](int from, Move<R> move) RM_INLINE_LAMBDA {
      row[from] += move.weight.total() * (move.reads ? next : row)[move.to];
    });
    for (Total& value : row) value.tidy();
  }

 private:
  const Junction<R>& junction_;
  int top_;
};

}  // namespace rm
