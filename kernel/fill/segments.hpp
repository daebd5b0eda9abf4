// The junction automaton for the 64 loop ends of a panel at once: each state at each position is a
// row of 64 values. A jump over a branch adds one weighted row, so the cubic part of folding is a
// product of sparse branch lists with these rows.
#pragma once

#include "fill/chart.hpp"
#include "support/products.hpp"

namespace rm {

// Some of the branches from p, GU or not.
template <class R>
struct BranchList {
  int p;
  bool wobble;
  Span<Branch<R>> items;
};

template <class Visit>
RM_INLINE void for_each_use(Visit visit) {
  visit(Constant<kOpen>{}), visit(Constant<kLent>{}), visit(Constant<kBorrowing>{}),
      visit(Constant<kBare>{});
}

template <class R>
class Segments {
 public:
  Segments(const Junction<R>& junction, Side side, int most_rows)
      : junction_(junction), side_(side) {
    size_t total = 0;
    for (int state = 0; state < kRowStates; ++state) {
      // Only the targets of jumps are read from afar; the other states need a band or a few rows.
      const int rows = is_far(state)       ? most_rows
                       : is_by_band(state) ? kBandRows<R> + 2
                                           : kRecentRows;
      starts_[state] = total;
      total += rows | 1;  // an odd number keeps the tables from sharing cache sets
    }
    starts_[kRowStates] = total;
    storage_ = Buffer<PanelRow<R>>(total);
  }

  RM_INLINE R* row(int state, int p) const {
    RM_ASSERT(holds(state, p));
    return storage_[index_of(state, p)].values;
  }

  int first_column() const { return first_column_; }
  const PanelRow<R>* some_from(int p) const { return &storage_[origins_[kSome] + p]; }

  // The states at one position, with their addresses worked out once.
  struct Position {
    const R* rows[kClosingStates];
    ptrdiff_t first_column;
    RM_INLINE R at(int state, int end) const {
      RM_ASSERT(within(end - first_column, 0, kColumns));
      return rows[state][end - first_column];
    }
  };
  RM_INLINE Position position(int p) const {
    Position position;
#pragma GCC unroll 32
    for (int state = 0; state < kClosingStates; ++state) position.rows[state] = row(state, p);
    position.first_column = first_column_;
    return position;
  }

  // Rows will be filled from `top` down to `bottom`.
  void start_panel(int first_column, int bottom, int top) {
    for (int state = 0; state < kRowStates; ++state)
      origins_[state] = starts_[state] - (is_far(state) ? bottom : is_by_band(state) ? top + 1 : 0);
    first_column_ = first_column;
    const int in_sequence = junction_.loops.problem.length - first_column;
    stop_ = std::min(kColumns, whole_strips(in_sequence));
    live_ = {stop_, stop_};
  }

  // The columns that are filled in row p. A segment ends no earlier than it starts, and from
  // outside it does not come round to its start.
  RM_INLINE Columns live(int p) const {
    const int lane = p - first_column_;
    if (side_ == kOutside) return {0, std::min(stop_, whole_strips(lane))};
    return {std::max(0, lane - 2) / kStrip<R> * kStrip<R>, stop_};
  }

  // The last two rows of the band before move up, to make room for this one.
  void start_band(int low, int high) {
    RM_ASSERT(within(high - low, 1, kBandRows<R> + 1));
    const int stop = live(high - 1).stop;
    for (int state = kMoreJumps.first; state < kMoreJumps.stop; ++state) {
      const R* before[] = {row(state, high), row(state, high + 1)};
      origins_[state] = starts_[state] + kBandRows<R> - high, has_band_ = true;
      for (const int k : {1, 0}) copy(before[k], row(state, high + k), live_);
    }
    for (int p = low; p < high; ++p)
      for (int state = kMoreJumps.first; state < kMoreJumps.stop; ++state)
        clear(row(state, p), {live(p).first, stop});
  }

  // A row reads the two before it, also where they were empty.
  RM_INLINE void start_row(int p) {
    const Columns added = {live(p).first, live_.first};
    live_ = live(p);
    if (added.first == added.stop) return;
    for (int state = 0; state < kRowStates; ++state)
      if (has_band_ || !is_by_band(state))
        clear(row(state, p + 1), added), clear(row(state, p + 2), added);
  }

  // Adds kAlike lists, whose branches have the same ends, each to its own row.
  template <int kUse, int kAlike, class List>
  RM_INLINE void jump(const List* lists, Columns columns, const Segments& rest) {
    if (lists->items.size() == 0) return;
    RM_ASSERT(rest.holds(kSome, lists->items.first->end + 1) &&
              rest.holds(kSome, lists->items.last[-1].end + 1));
    const bool wobble = lists->wobble;
    const Branch<R>* branches[kAlike];
    R* sums[kAlike];
    for (int k = 0; k < kAlike; ++k)
      branches[k] = lists[k].items.first, sums[k] = row(origin(kUse, wobble, true), lists[k].p);
    const R* rows = rest.storage_[1].values;  // a jump lands after the branch's end
    const ptrdiff_t common = rest.origins_[branches[0]->target(kUse, wobble, true)];
    const auto term = [&](ptrdiff_t index, int k) RM_INLINE_LAMBDA {
      const Branch<R>& branch = branches[k][index];
      const ptrdiff_t target = kUse == kLent ? rest.origins_[branch.after_mismatch] : common;
      return WeightedRow<R>{branch.weight(kUse), rows + (target + branch.end) * kColumns};
    };
    sum_rows<kAlike>(sums, columns, lists->items.size(), term);
  }

  // Adds branches that lead to full rows.
  RM_INLINE void add_near_branches(const BranchList<R>& list) {
    if (list.items.size() == 0) return;
    for_each_use([&](auto use) { jump<use, 1>(&list, live_, *this); });
  }

  // Adds branches that end in this panel, to the strips where another branch fits after them.
  RM_INLINE void add_panel_branches(BranchList<R> list, const Segments& inside) {
    for (int stop = live_.stop; stop > 0; stop -= kStrip<R>) {
      list.items.last = tail_from(list.items, first_column_ + stop - kShortestBranch).first;
      if (list.items.size() == 0) return;
      for_each_use([&](auto use) { jump<use, 1>(&list, {stop - kStrip<R>, stop}, inside); });
    }
  }

  // All jumps from p are added, and the states of a last branch are written.
  void finish_row(int p) {
    follow_moves(p, [](int) { return true; });
    // The chart takes all of W.
    clear(row(kSome, p), {0, live_.first}), clear(row(kSome, p), {live_.stop, stop_});
  }

  // Follows the moves at p, for each state that is wanted(state).
  template <class Wanted>
  RM_INLINE void follow_moves(int p, Wanted wanted) {
    const Columns columns = live_;
    junction_.define_states(p, [&](int state, auto... moves) RM_INLINE_LAMBDA {
      if (!wanted(state)) return;
      sum_terms(row(state, p), columns,
                WeightedRow<R>{moves.weight, row(moves.to, p + moves.reads)}...);
    });
  }

 private:
  static constexpr int kRecentRows = 4;

  static int whole_strips(int columns) { return (columns + kStrip<R> - 1) / kStrip<R> * kStrip<R>; }
  static constexpr bool is_far(int state) { return kLandings.has(state); }
  static constexpr bool is_by_band(int state) { return kMoreJumps.has(state); }

  RM_INLINE ptrdiff_t index_of(int state, int p) const {
    return origins_[state] + (is_far(state) || is_by_band(state) ? p : p & (kRecentRows - 1));
  }
  // Whether a row lies in its state's own table.
  bool holds(int state, int p) const {
    return within(state, 0, kRowStates) &&
           within(index_of(state, p), starts_[state], starts_[state + 1]);
  }

  const Junction<R>& junction_;
  const Side side_;
  Buffer<PanelRow<R>> storage_;
  ptrdiff_t starts_[kRowStates + 1], origins_[kRowStates];  // of each table, and of its row 0
  int first_column_ = 0, stop_ = 0;  // past the sequence's end, columns are left alone
  bool has_band_ = false;            // restored rows have none
  Columns live_{};                   // of the row that is under way
};

// The cubic part of folding: jumps, from many rows at once, over branches that end beyond them all.
// This function only orders that work, so that it runs from the caches.
//
// Adds, to rows low..high-1 of `segments`, the branches of `chart` that end at first..last. They
// lead to the rows of `rest`.
template <class R>
void add_distant_branches(Segments<R>& segments, const Loops<R>& loops, const Chart<R>& chart,
                          int low, int high, int first, int last, const Segments<R>& rest) {
  if (first > last) return;
  RM_ASSERT(high - low <= kBandRows<R>);
  struct List : BranchList<R> {
    Span<Branch<R>> later;  // for the chunks to come
    int alike;              // how many lists from this one on have the same ends
  };
  // Branches that end in the same letter lead to the same quarter of the rows: they go together.
  List lists[2 * kBandRows<R>], *groups[kKnownLetters + 1] = {lists};
  int starts[kBandRows<R>];
  const auto by_letter = loops.sort_by_letters(low, high, -1, starts);
  for (int letter = 0; letter < kKnownLetters; ++letter) {
    List*& end = groups[letter + 1] = groups[letter];
    for (const bool wobble : {false, true})
      if (const int partner = kPartner[letter][wobble]; partner != kN)
        for (const int p : by_letter[partner])
          *end++ = {{p, wobble, {}}, chart.branches(p, wobble), 1};
  }

  // Long lists come from memory, so each is asked for a group ahead of its turn, a part with each
  // use.
  constexpr int kChunk = chunk_positions<R>(kColumns), kShortestPart = 4;
  const ptrdiff_t count = groups[kKnownLetters] - lists, ahead = count / 3;
  const int part = R::kMinimises ? 0 : std::min(kChunk, last - first) / (4 * kUses);
  const auto ask_ahead = [&](const List* list, int use) RM_INLINE_LAMBDA {
    Span<Branch<R>> later = list[list - lists + ahead < count ? ahead : ahead - count].later;
    later.first += std::min(later.size(), use * part);
    prefetch(later, part);
  };

  const Columns columns = {0, segments.live(high - 1).stop};
  for (int stop = first; stop <= last;) {
    stop += std::min(kChunk, last + 1 - stop);
    for (int letter = 0; letter < kKnownLetters; ++letter) {
      List *const begin = groups[letter], *const end = groups[letter + 1];
      for (List* list = begin; list != end; ++list) {
        take_while(list->later, [&](const Branch<R>& each) { return each.end < first; });
        list->items =
            take_while(list->later, [&](const Branch<R>& each) { return each.end < stop; });
      }
      List* const wobbles =
          std::partition_point(begin, end, [](const List& list) { return !list.wobble; });
      for (List* list = begin; list != end; list += list->alike)
        list->alike = count_alike<R>(
            list, list < wobbles ? wobbles : end, [](const Branch<R>& a, const Branch<R>& b) {
              return a.end == b.end && a.after_mismatch == b.after_mismatch;
            });
      for_each_use([&](auto use) {
        for (const List* list = begin; list != end; list += list->alike)
          with_constant_count<R>(list->alike, [&](auto alike) RM_INLINE_LAMBDA {
            if (part >= kShortestPart)
              for (int k = 0; k < alike; ++k) ask_ahead(list + k, use);
            segments.template jump<use, alike>(list, columns, rest);
          });
      });
    }
  }
}

}  // namespace rm
