// The states of a multiloop's last branch, for the 64 loop ends of a panel.
//
// Only unpaired nucleotides follow that branch, so along a row each state is a running sum. A
// branch is added to the one vector where its tail starts, and a single pass then carries the sums
// on.
#pragma once

#include <utility>

#include "energy/junction.hpp"
#include "support/products.hpp"

namespace rm {

// What a row takes over from the panel before: the states of a last branch, at the shared column.
template <class R>
using Carry = std::array<R, kCarriedStates>;

template <class R>
class Tails {
 public:
  explicit Tails(const Junction<R>& junction) : junction_(junction) {
    for (PanelRow<R>& row : started_) clear(row.values, {0, kColumns});
  }

  void start_panel(int first_column) {
    first_column_ = first_column;
    const int length = junction_.loops.problem.length;
    for (int column = 0; column <= kColumns; ++column)
      std::fill_n(from_[column], kLanes<R>, R::zero());
    // Tails that start at the shared column or before are in the carry.
    whole_.values[0] = in_vector_.values[0] = R::one();
    for (int column = 1; column < kColumns; ++column) {
      const int end = first_column + column, lane = column % kLanes<R>;
      const R unpaired = end < length ? junction_.unpaired[end] : R::zero();
      whole_.values[column] = whole_.values[column - 1] * unpaired;
      in_vector_.values[column] = lane ? in_vector_.values[column - 1] * unpaired : unpaired;
      from_[column][lane] = R::one();
      for (int start = column - lane; start < column; ++start)
        from_[start][lane] = from_[start][lane - 1] * unpaired;
    }
    for (int column = 0; column < kColumns && first_column + column < length; ++column) {
      const auto define = [&](int state, auto... moves) {
        ((first_moves_[column][state - kTailStates.first][moves.reads] = moves.weight), ...);
      };
      define(kNone, junction_.stay(kNone));
      junction_.define_tails(first_column + column + 1, define);
    }
  }

  // A state of the carry, with all from the shared column to `end` unpaired.
  RM_INLINE R carried(R state, int end) const {
    RM_ASSERT(within(end - first_column_, 0, kColumns));
    return state * whole_.values[end - first_column_];
  }

  // Adds a branch that ends in this panel to the row that is under way.
  RM_INLINE void add(const Branch<R>& branch, bool wobble) {
    const unsigned column = branch.end - first_column_;
    RM_ASSERT(column <= kColumns);
    if (column >= kColumns) return;
#pragma GCC unroll 4
    for (int use = 0; use < kUses; ++use) {
      // A mismatch always takes the next nucleotide, and a bare branch never does.
#pragma GCC unroll 2
      for (int reads = use == kLent || use == kBorrowing; reads <= (use != kBare); ++reads) {
        const unsigned start = column + reads;
        const R weight =
            branch.weight(use) *
            first_moves_[column][branch.target(use, wobble, false) - kTailStates.first][reads];
        R* sums = started_[origin(use, wobble, false)].values +
                  std::min(start, kColumns - 1u) / kLanes<R> * kLanes<R>;
        store(sums, R::add_product(load(sums), broadcast(weight), load(from_[start])));
      }
    }
  }

  // Writes each state to row(state), and leaves in the carry what the next panel takes over.
  template <class Row>
  RM_INLINE void finish_row(Carry<R>& carry, Columns live, Row row) {
    Carry<R> running = carry;
    R* rows[kCarriedStates];
    for (int state = 0; state < kCarriedStates; ++state) rows[state] = row(state);
    for (int column = live.first; column < live.stop; column += kLanes<R>) {
      const int last = column + kLanes<R> - 1;
      const typename R::Vector unpaired = load(in_vector_.values + column);
      const R all_unpaired = in_vector_.values[last];
#pragma GCC unroll 8
      for (int state = 0; state < kCarriedStates; ++state) {
        R* started = started_[state].values;
        const typename R::Vector sums =
            R::add_product(load(started + column), broadcast(running[state]), unpaired);
        const R before = std::exchange(running[state], started[last]);
        running[state].add_product(before, all_unpaired);
        store(rows[state] + column, sums);
        store(started + column, broadcast(R::zero()));
      }
    }
    carry = running;
  }

 private:
  const Junction<R>& junction_;
  PanelRow<R> started_[kCarriedStates];  // each tail up to the end of the vector that it starts in
  // All unpaired up to each column: after the shared one, and after the vector before.
  PanelRow<R> whole_, in_vector_;
  alignas(64) R from_[kColumns + 1][kLanes<R>];     // and after each column, within its vector
  R first_moves_[kColumns][kTailStates.size()][2];  // [the branch's end][state][nucleotides read]
  int first_column_ = 0;
};

}  // namespace rm
