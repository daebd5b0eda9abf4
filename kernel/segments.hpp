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
  RM_INLINE R at(int state, int p, int end) const { return row(state, p)[end - first_column_]; }

  // Rows will be filled from `top` down. A loop can end here only if `has_tails`; otherwise it
  // must first jump over a pair from outside.
  void start_panel(int first_column, int top, bool has_tails) {
    first_column_ = first_column, has_tails_ = has_tails;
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
    // Branches that end in the same letter lead to the same quarter of the rows, so they go
    // together. A minimising ring keeps too few branches to share any.
    const int chunk = R::kMinimises ? last - first + 1 : 4 * kChunkBytes / sizeof(PanelRow<R>);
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
            *end++ = {p, wobble, {}, ending_between(chart.branches(p, wobble), first, last)};
      for (int stop = first + chunk; stop - chunk <= last; stop += chunk) {
        for (List* list = lists; list != end; ++list) {
          list->now = {list->later.first, ending_from(list->later, stop)};
          list->later.first = list->now.last;
        }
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
      sum_rows<false>(row(state, p), 1,
                      [&](int) { return WeightedRow<R>{carry[state], tail_.values}; });
  }
  RM_INLINE void hand_over(int p, Carry<R>& carry) const {
    for (int state = kOpenLast; state < kOpenMore; ++state)
      carry[state] = row(state, p)[kColumns - 1];
  }

  void finish_row(int p) {
    Moves<R> moves;
    if (has_tails_ && p > first_column_) {
      // Tails that start at the shared column or before are in the carry.
      clear(kNone, p);
      if (const int lane = p - 1 - first_column_; lane > 0) {
        sum_rows<false>(row(kNone, p), 1, [&](int) {
          return WeightedRow<R>{junction_.unpaired[p], row(kNone, p + 1)};
        });
        row(kNone, p)[lane] = R::one();
      }
      junction_.add_tail_moves(p, moves);
    }
    junction_.add_moves(p, moves);
    for (const Move<R>*first = moves.begin(), *last = first; first != moves.end(); first = last) {
      while (last != moves.end() && last->from == first->from) ++last;
      sum_rows<false>(row(first->from, p), last - first, [&](int index) {
        return WeightedRow<R>{first[index].weight, row(first[index].to, p + first[index].reads)};
      });
    }
  }

 private:
  template <class Visit>
  RM_INLINE static void for_each_use(Visit visit) {
    visit(std::integral_constant<int, kOpen>{}), visit(std::integral_constant<int, kLent>{});
    visit(std::integral_constant<int, kBorrowing>{}), visit(std::integral_constant<int, kBare>{});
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
  int first_column_ = 0;
  bool has_tails_ = false;
};

}  // namespace rm
