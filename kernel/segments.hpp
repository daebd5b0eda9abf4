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
    size_t total = 0;
    for (int state = 0; state < kNone; ++state) {
      // Only the targets of jumps are read from afar; the other states live in small rings.
      const bool by_band = state >= kOpenMore && state < kBorrowingAny;
      const int rows = is_far(state) ? most_rows : by_band ? 2 * kBandRows<R> : 4;
      masks_[state] = is_far(state) ? -1 : rows - 1;
      starts_[state] = total;
      total += rows | 1;  // an odd number keeps the tables from sharing cache sets
    }
    storage_ = Buffer<PanelRow<R>>(total);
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

  // Rows will be filled from `top` down to `bottom`.
  void start_panel(int first_column, int bottom, int top) {
    for (int state = 0; state < kNone; ++state)
      origins_[state] = starts_[state] - (is_far(state) ? bottom : 0);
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
    List lists[2 * kBandRows<R>], *groups[2 * kN + 1] = {lists};
    int order[kBandRows<R>];
    junction_.loops.sort_by_letters(low, high, -1, order);
    for (int group = 0; group < 2 * kN; ++group) {
      List*& end = groups[group + 1] = groups[group];
      const int letter = group / 2;
      const bool wobble = group % 2;
      if (kPartner[letter][wobble] != kN)
        for (const int p : Span<int>{order, order + (high - low)})
          if (kPartner[junction_.loops.letters[p]][wobble] == letter) {
            *end = {p, wobble, 1, {}, chart.branches(p, wobble)};
            prefetch(end++->later, R::kMinimises ? 1 : 2 * kPerChunk);
          }
    }
    for (List* list = lists; list != groups[2 * kN]; ++list)
      take_while(list->later, [&](const Branch<R>& branch) { return branch.end < first; });
    for (int stop = first; stop <= last;) {
      stop += std::min(kChunk, last + 1 - stop);
      for (List* list = lists; list != groups[2 * kN]; ++list)
        list->now = take_while(list->later, [&](const Branch<R>& each) { return each.end < stop; });
      for (int letter = kA; letter <= kU; ++letter) {
        List *const begin = groups[2 * letter], *const middle = groups[2 * letter + 1],
                    *const end = groups[2 * letter + 2];
        for (List* list = begin; list != end; list += list->alike)
          list->alike = count_alike<R>(
              list, list < middle ? middle : end, [](const Branch<R>& a, const Branch<R>& b) {
                return a.end == b.end && a.after_mismatch == b.after_mismatch;
              });
        for_each_use([&](auto use) {
          for (const List* list = begin; list != end; list += list->alike)
            with_constant_count<R>(list->alike, [&](auto alike) RM_INLINE_LAMBDA {
              if (use == kLent && stop <= last)
                for (int k = 0; k < alike; ++k) prefetch(list[k].later, kPerChunk);
              jump<use, alike, kColumns>(list, 0, rest);
            });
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
      const List list = {p, wobble, 1, branches, {}};
      for_each_use([&](auto use) { jump<use, 1, kStrip<R>>(&list, strip, rest); });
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
  // The branches from p, GU or not.
  struct List {
    int p;
    bool wobble;
    uint8_t alike;  // how many lists from this one on have the same ends `now`
    Span<Branch<R>> now, later;
  };

  static constexpr int kChunk = chunk_positions<R>(kColumns), kPerChunk = kChunk / 5;

  static constexpr bool is_far(int state) {
    return state >= kSome && state < kMismatchedMore + kCouldWobble;
  }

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
    return storage_[origins_[state] + (p & masks_[state])];
  }
  RM_INLINE void clear(int state, int p) { table_row(state, p).clear(); }

  template <int kUse, int kAlike, int kWidth>
  RM_INLINE void jump(const List* lists, int strip, const Segments& rest) {
    if (lists->now.size() == 0) return;
    const bool wobble = lists->wobble;
    const Branch<R>* branches[kAlike];
    R* sums[kAlike];
    for (int k = 0; k < kAlike; ++k)
      branches[k] = lists[k].now.first,
      sums[k] = row(origin(kUse, wobble, true), lists[k].p) + strip;
    const R* rows = rest.storage_[1].values + strip;  // a jump lands after the branch's end
    const ptrdiff_t common = rest.origins_[branches[0]->target(kUse, wobble, true)];
    sum_rows<kAlike, kWidth>(sums, lists->now.size(), [&](ptrdiff_t index, int k) RM_INLINE_LAMBDA {
      const Branch<R>& branch = branches[k][index];
      const ptrdiff_t target = kUse == kLent ? rest.origins_[branch.after_mismatch] : common;
      return WeightedRow<R>{branch.weight(kUse), rows + (target + branch.end) * kColumns};
    });
  }

  const Junction<R>& junction_;
  Buffer<PanelRow<R>> storage_;
  ptrdiff_t starts_[kNone], origins_[kNone];  // of each table, and of its row 0
  int masks_[kNone];
  int first_column_ = 0, columns_ = 0;
};

}  // namespace rm
