// The junction automaton for the 64 loop ends of a panel at once: each state at each position is a
// row of 64 values. A jump over a branch adds one weighted row, so the cubic part of folding is a
// product of sparse branch lists with these rows.
#pragma once

#include "chart.hpp"
#include "kept_states.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class Segments {
 public:
  Segments(const Junction<R>& junction, int most_rows) : junction_(junction) {
    size_t total = 0, offsets[kNone];
    for (int state = 0; state < kNone; ++state) {
      // Only the targets of jumps are read from afar; the other states live in small rings.
      const bool far = state >= kSome && state < kMismatchedMore + kCouldWobble;
      const bool by_band = state >= kOpenMore && state < kBorrowingAny;
      const int needed = far ? most_rows : by_band ? kBandRows<R> + 2 : 3;
      int rows = 1;
      while (rows < needed) rows *= 2;
      masks_[state] = rows - 1;
      offsets[state] = total;
      total += rows + 1;  // the spare row keeps the tables from sharing cache sets
    }
    storage_ = Buffer<PanelRow<R>>(total);
    for (int state = 0; state < kNone; ++state) tables_[state] = &storage_[offsets[state]];
  }

  RM_INLINE R* row(int state, int p) const { return table_row(state, p).values; }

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

  // Rows will be filled from `top` down.
  void start_panel(int first_column, int top) {
    first_column_ = first_column;
    columns_ = std::min(kColumns, junction_.loops.problem.length - first_column);
    for (int state = 0; state < kNone; ++state) clear(state, top + 1), clear(state, top + 2);
  }

  void start_band(int low, int high) {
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
      List lists[kBandRows<R>], *end = lists;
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
            jump<use, kColumns>(list->p, list->wobble, 0, list->now, rest);
        });
      }
    }
  }

  // Adds branches to one row. With `from_inside`, a segment is empty before the column it starts
  // at.
  RM_INLINE void add_branches(int p, bool wobble, Span<Branch<R>> branches, const Segments& rest,
                              bool from_inside) {
    for (int strip = (columns_ - 1) / kStrip<R> * kStrip<R>; strip >= 0; strip -= kStrip<R>) {
      const int last_end = first_column_ + strip + kStrip<R> - 1;
      if (from_inside) branches.last = tail_from(branches, last_end - kSmallestHairpin - 1).first;
      if (branches.size() == 0) return;
      for_each_use([&](auto use) { jump<use, kStrip<R>>(p, wobble, strip, branches, rest); });
    }
  }

  // All jumps from p are added, and the states of a last branch are written.
  void finish_row(int p) { define_from(kBorrowingAny, p); }

  void keep_row(int p, const KeptStates<R>& kept, int panel) const {
    PanelRow<R>* rows = kept.rows(panel, p);
    for (int k = 0; k < kept.count(p); ++k) rows[k].copy(row(kBorrowingAny + k, p));
  }

  // Fills the targets of jumps at p again, from what the inside pass left.
  void restore_row(int p, const KeptStates<R>& kept, int panel, const Chart<R>& inside) {
    const PanelRow<R>* rows = kept.rows(panel, p);
    clear(kBareAny + 1, p), clear(kSome, p);
    for (int k = 0; k < kept.count(p); ++k) table_row(kBorrowingAny + k, p).copy(rows[k].values);
    const auto [lowest, highest] = inside.columns(p);
    const int first = std::max(lowest, first_column_);
    const int count = std::min(highest + 1, first_column_ + kColumns) - first;
    if (count > 0) {
      const R* from = &inside.some(p, first);
      R* to = row(kSome, p) + (first - first_column_);
      for (int k = 0; k < count; ++k) to[k] = from[k * kBlockRows];
    }
    define_from(kSome + 1, p);
  }

 private:
  template <class Visit>
  RM_INLINE void for_each_use(Visit visit) const {
    visit(std::integral_constant<int, kBorrowing>{}), visit(std::integral_constant<int, kBare>{});
    visit(std::integral_constant<int, kOpen>{}), visit(std::integral_constant<int, kLent>{});
  }

  RM_INLINE void define_from(int first_state, int p) {
    junction_.define_states(p, [&](int state, auto... moves) __attribute__((always_inline)) {
      if (state < first_state) return;
      sum_terms(row(state, p), WeightedRow<R>{moves.weight, row(moves.to, p + moves.reads)}...);
    });
  }

  RM_INLINE PanelRow<R>& table_row(int state, int p) const {
    return tables_[state][p & masks_[state]];
  }
  RM_INLINE void clear(int state, int p) { table_row(state, p).clear(); }

  template <int kUse, int kWidth>
  RM_INLINE void jump(int p, bool wobble, int strip, Span<Branch<R>> branches,
                      const Segments& rest) {
    if (branches.size() == 0) return;
    const int mask = rest.masks_[kSome];
    R* sums = row(origin(kUse, wobble, true), p) + strip;
    sum_rows<true, kWidth>(sums, branches.size(), [&](int index) {
      const Branch<R>& branch = branches.first[index];
      const PanelRow<R>* table = rest.tables_[branch.target(kUse, wobble, true)];
      return WeightedRow<R>{branch.weight(kUse), table[(branch.end + 1) & mask].values + strip};
    });
  }

  const Junction<R>& junction_;
  Buffer<PanelRow<R>> storage_;
  PanelRow<R>* tables_[kNone];
  int masks_[kNone];
  int first_column_ = 0, columns_ = 0;
};

}  // namespace rm
