// The cubic part of folding: jumps, from many rows at once, over branches that end beyond them all.
// This file only orders that work, so that it runs from the caches.
#pragma once

#include "segments.hpp"

namespace rm {

// Adds, to rows low..high-1 of `segments`, the branches of `chart` that end at first..last. They
// lead to the rows of `rest`.
template <class R>
void add_distant_branches(Segments<R>& segments, const Loops<R>& loops, const Chart<R>& chart,
                          int low, int high, int first, int last, const Segments<R>& rest) {
  if (first > last) return;
  struct List : BranchList<R> {
    Span<Branch<R>> later;  // for the chunks to come
    int alike;              // how many lists from this one on have the same ends
  };
  // Branches that end in the same letter lead to the same quarter of the rows: they go together.
  List lists[2 * kBandRows<R>], *groups[kN + 1] = {lists};
  int starts[kBandRows<R>];
  const auto by_letter = loops.sort_by_letters(low, high, -1, starts);
  for (int letter = kA; letter <= kU; ++letter) {
    List*& end = groups[letter + 1] = groups[letter];
    for (const bool wobble : {false, true})
      if (const int partner = kPartner[letter][wobble]; partner != kN)
        for (const int p : by_letter[partner])
          *end++ = {{p, wobble, {}}, chart.branches(p, wobble), 1};
  }

  // Long lists come from memory, so each is asked for a group ahead of its turn, a part with each
  // use.
  constexpr int kChunk = chunk_positions<R>(kColumns), kShortestPart = 4;
  const ptrdiff_t count = groups[kN] - lists, ahead = count / 3;
  const int part = R::kMinimises ? 0 : std::min(kChunk, last - first) / (4 * kUses);
  const auto ask_ahead = [&](const List* list, int use) RM_INLINE_LAMBDA {
    Span<Branch<R>> later = list[list - lists + ahead < count ? ahead : ahead - count].later;
    later.first += std::min(later.size(), use * part);
    prefetch(later, part);
  };

  const Columns columns = {0, segments.live(high - 1).stop};
  for (int stop = first; stop <= last;) {
    stop += std::min(kChunk, last + 1 - stop);
    for (int letter = kA; letter <= kU; ++letter) {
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
