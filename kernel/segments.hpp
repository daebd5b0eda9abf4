// The junction automaton for the 64 loop ends of a panel at once: each state at each position is a
// row of 64 values. A jump over a branch adds one weighted row, so the cubic part of folding is a
// product of sparse branch lists with these rows.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

// What a row takes over from the panel before: the states of a last branch, at the shared column.
template <class R>
using Carry = std::array<R, kOpenMore>;

template <class R>
class Segments {
 public:
  Segments(const Junction<R>& junction, int most_rows) : junction_(junction) {
    size_t total = 0, offsets[kStates];
    for (int state = 0; state < kStates; ++state) {
      // Only the targets of jumps are read from afar; the other states live in small rings.
      const bool far = state >= kSome && state < kMismatchedMore + kCouldWobble;
      const int needed = far ? most_rows : state >= kNone ? kColumns + 4 : kBlockRows + 2;
      int rows = 1;
      while (rows < needed) rows *= 2;
      masks_[state] = rows - 1;
      offsets[state] = total;
      total += rows + 1;  // the spare row keeps the tables from sharing cache sets
    }
    storage_ = Buffer<PanelRow<R>>(total);
    for (int state = 0; state < kStates; ++state) tables_[state] = &storage_[offsets[state]];
  }

  RM_INLINE R* row(int state, int p) const { return tables_[state][p & masks_[state]].values; }

  // The states at one position, with their addresses worked out once.
  struct Position {
    const R* rows[kSome + 1];
    ptrdiff_t first_column;
    RM_INLINE R at(int state, int end) const { return rows[state][end - first_column]; }
  };
  RM_INLINE Position position(int p) const {
    Position position;
#pragma GCC unroll 32
    for (int state = 0; state <= kSome; ++state) position.rows[state] = row(state, p);
    position.first_column = first_column_;
    return position;
  }

  // Rows will be filled from `top` down. A loop can end here only if `has_tails`; otherwise it
  // must first jump over a pair from outside. If a chart already has kSome, pass it as `known`.
  void start_panel(int first_column, int top, bool has_tails, const Chart<R>* known) {
    first_column_ = first_column, has_tails_ = has_tails, known_ = known;
    for (int state = 0; state < kStates; ++state) clear(state, top + 1), clear(state, top + 2);
    tail_.values[0] = R::one();
    for (int lane = 1; lane < kColumns; ++lane) {
      const int end = first_column + lane;
      tail_.values[lane] = end < junction_.loops.problem.length
                               ? tail_.values[lane - 1] * junction_.unpaired[end]
                               : R::zero();
    }
  }

  void start_block(int low, int high) {
    for (int p = low; p < high; ++p)
      for (int state = kOpenMore; state < kBorrowingAny; ++state) clear(state, p);
  }

  // Adds, to rows low..high-1, the branches of `chart` that end at first..last.
  void add_distant_branches(const Chart<R>& chart, int low, int high, int first, int last,
                            const Segments& rest) {
    if (first > last) return;
    // Branches that end in the same letter lead to the same quarter of the rows: they go together.
    struct List {
      int p;
      bool wobble;
      Span<Branch<R>> now, later;
    };
    for (int letter = kA; letter <= kU; ++letter) {
      List lists[kBlockRows], *end = lists;
      for (int p = low; p < high; ++p)
        for (const bool wobble : {false, true})
          if (kPartner[junction_.loops.letters[p]][wobble] == letter)
            *end++ = {p, wobble, {}, chart.branches(p, wobble)};
      for (List* list = lists; list != end; ++list)
        take_while(list->later, [&](const Branch<R>& branch) { return branch.end < first; });
      for (int stop = first; stop <= last;) {
        stop += std::min(chunk_positions<R>(kColumns), last + 1 - stop);
        for (List* list = lists; list != end; ++list)
          list->now =
              take_while(list->later, [&](const Branch<R>& each) { return each.end < stop; });
        for_each_use([&](auto use) {
          for (const List* list = lists; list != end; ++list)
            jump<use, true>(list->p, list->wobble, list->now, rest);
        });
      }
    }
  }

  template <bool kMore>
  RM_INLINE void add_branches(int p, bool wobble, Span<Branch<R>> branches, const Segments& rest) {
    if (branches.size() == 0) return;
    for_each_use([&](auto use) { jump<use, kMore>(p, wobble, branches, rest); });
  }

  // A last branch that ended before this panel is followed by unpaired nucleotides only.
  RM_INLINE void take_over(int p, const Carry<R>& carry) {
    for (int state = kOpenLast; state < kOpenMore; ++state)
      sum_terms(row(state, p), WeightedRow<R>{carry[state], tail_.values});
  }
  RM_INLINE void hand_over(int p, Carry<R>& carry) const {
    for (int state = kOpenLast; state < kOpenMore; ++state)
      carry[state] = row(state, p)[kColumns - 1];
  }

  void finish_row(int p) {
    const auto define = [&](int state, auto... moves) __attribute__((always_inline)) {
      if (known_ && state >= kOne && state <= kSome) {
        if (state == kSome) copy_known(p);
      } else {
        sum_terms(row(state, p), WeightedRow<R>{moves.weight, row(moves.to, p + moves.reads)}...);
      }
    };
    if (has_tails_ && p > first_column_) {
      // Tails that start at the shared column or before are in the carry.
      clear(kNone, p);
      if (const int lane = p - 1 - first_column_; lane > 0) {
        define(kNone, junction_.read(kNone, junction_.unpaired[p]));
        row(kNone, p)[lane] = R::one();
      }
      junction_.define_tails(p, define);
    }
    junction_.define_states(p, define);
  }

 private:
  template <class Visit>
  RM_INLINE void for_each_use(Visit visit) const {
    visit(std::integral_constant<int, kBorrowing>{}), visit(std::integral_constant<int, kBare>{});
    if (known_) return;  // the other two lead only to kSome
    visit(std::integral_constant<int, kOpen>{}), visit(std::integral_constant<int, kLent>{});
  }

  void copy_known(int p) {
    clear(kSome, p);
    const auto [lowest, highest] = known_->columns(p);
    const int first = std::max(lowest, first_column_);
    const int count = std::min(highest + 1, first_column_ + kColumns) - first;
    if (count <= 0) return;
    const R* from = &known_->some(p, first);
    R* to = row(kSome, p) + (first - first_column_);
    for (int k = 0; k < count; ++k) to[k] = from[k * kBlockRows];
  }

  RM_INLINE void clear(int state, int p) { tables_[state][p & masks_[state]].clear(); }

  template <int kUse, bool kMore>
  RM_INLINE void jump(int p, bool wobble, Span<Branch<R>> branches, const Segments& rest) {
    if (branches.size() == 0) return;
    const int mask = rest.masks_[kMore ? kSome : kNone];
    sum_rows<true>(row(origin(kUse, wobble, kMore), p), branches.size(), [&](int index) {
      const Branch<R>& branch = branches.first[index];
      const PanelRow<R>* table = rest.tables_[branch.target(kUse, wobble, kMore)];
      return WeightedRow<R>{branch.weight(kUse), table[(branch.end + 1) & mask].values};
    });
  }

  const Junction<R>& junction_;
  Buffer<PanelRow<R>> storage_;
  PanelRow<R>* tables_[kStates];
  int masks_[kStates];
  PanelRow<R> tail_;  // unpaired from the second column to each column
  const Chart<R>* known_ = nullptr;
  int first_column_ = 0;
  bool has_tails_ = false;
};

}  // namespace rm
