// The vector loop that most of the kernel's time goes to: a sum of weighted rows.
#pragma once

#include <algorithm>

#include "support/memory.hpp"
#include "support/simd.hpp"

namespace rm {

// The tables are filled in panels of this many columns, so that a panel's rows stay in cache.
inline constexpr int kColumns = 64;
// A panel's rows are filled in blocks. What lies beyond a block is added to all its rows at once.
inline constexpr int kBlockRows = 32;
// And blocks in bands, for lists so dense that the rows they read are worth keeping in cache.
template <class R>
inline constexpr int kBandRows = R::kMinimises ? kBlockRows : 4 * kBlockRows;
// Columns are worked on in strips of two cache lines.
template <class R>
inline constexpr int kStrip = 128 / sizeof(R);

// Whole strips of a panel.
struct Columns {
  int first, stop;
};

// Calls visit(column) for the first column of each vector.
template <class R, class Visit>
RM_INLINE void for_each_vector(Columns columns, Visit visit) {
  for (ptrdiff_t strip = columns.first; strip < columns.stop; strip += kStrip<R>) {
    asm("" : "+r"(strip));  // or GCC calls memset and memcpy, which are slower at this size
    unrolled<kStrip<R> / kLanes<R>>([&](int v) RM_INLINE_LAMBDA { visit(strip + v * kLanes<R>); });
  }
}

template <class R>
RM_INLINE void clear(R* row, Columns columns) {
  for_each_vector<R>(columns, [&](ptrdiff_t column)
                                  RM_INLINE_LAMBDA { store(row + column, broadcast(R::zero())); });
}

template <class R>
RM_INLINE void copy(const R* from, R* to, Columns columns) {
  for_each_vector<R>(
      columns, [&](ptrdiff_t column) RM_INLINE_LAMBDA { store(to + column, load(from + column)); });
}

// A sum over many rows goes in chunks of this many positions, whose rows then stay in
// cache for all the lists that need them. A minimising ring's lists are too sparse.
template <class R>
constexpr int chunk_positions(int row_width) {
  constexpr int kBytes = 224 << 10;  // lists that go together use about a quarter of the positions
  return R::kMinimises ? 1 << 26 : kBytes / (row_width * sizeof(R));
}

// Splits off the items at the front of a list that belong to a chunk.
template <class T, class InChunk>
RM_INLINE Span<T> take_while(Span<T>& list, InChunk in_chunk) {
  const T* first = list.first;
  if (list.size() > 0 && in_chunk(list.last[-1]))
    list.first = list.last;
  else
    while (list.size() > 0 && in_chunk(*list.first)) ++list.first;
  return {first, list.first};
}

template <class R>
struct alignas(64) PanelRow {
  R values[kColumns];
};

template <class R>
struct WeightedRow {
  R weight;
  const R* row;
};

// Adds term(0, k) ... term(count - 1, k), each a WeightedRow, to out[k], for k below kSums. The
// terms of one index differ in their weights alone, so the sums share each load of a row.
template <int kSums, class R, class Term>
RM_INLINE void sum_rows(R* const* out, Columns columns, int count, Term term) {
  RM_ASSERT(columns.first >= 0 && columns.stop <= kColumns && columns.first % kStrip<R> == 0);
  // As many vectors as fit in registers, and then what is left.
  constexpr int kInStrip = kStrip<R> / kLanes<R>,
                kMost = std::min(kSums > 1 ? 4 : 8, kColumns / kLanes<R>);
  const auto sum = [&](int strip, auto vectors) RM_INLINE_LAMBDA {
    constexpr int kVectors = vectors;
    typename R::Vector sums[kSums][kVectors];
    unrolled<kSums>([&](int k) RM_INLINE_LAMBDA {
      const R* row = out[k] + strip;
      unrolled<kVectors>([&](int v) RM_INLINE_LAMBDA { sums[k][v] = load(row + v * kLanes<R>); });
    });
    for (ptrdiff_t index = 0; index < count; ++index) {
      typename R::Vector weights[kSums];
      unrolled<kSums>([&](int k)
                          RM_INLINE_LAMBDA { weights[k] = broadcast(term(index, k).weight); });
      const R* row = term(index, 0).row + strip;
      asm("" : "+r"(row));  // or GCC gives each vector an index register, and runs out of them
      unrolled<kVectors>([&](int v) RM_INLINE_LAMBDA {
        typename R::Vector values = load(row + v * kLanes<R>);
        if constexpr (kSums > 1) keep_in_register(values);
        unrolled<kSums>([&](int k) RM_INLINE_LAMBDA {
          sums[k][v] = R::add_product(sums[k][v], weights[k], values);
        });
      });
    }
    unrolled<kSums>([&](int k) RM_INLINE_LAMBDA {
      R* row = out[k] + strip;
      unrolled<kVectors>([&](int v) RM_INLINE_LAMBDA { store(row + v * kLanes<R>, sums[k][v]); });
    });
  };
  int strip = columns.first;
  for (; strip + kMost * kLanes<R> <= columns.stop; strip += kMost * kLanes<R>)
    sum(strip, Constant<kMost>{});
  if constexpr (kMost > kInStrip)
    for (; strip < columns.stop; strip += kStrip<R>) sum(strip, Constant<kInStrip>{});
}

template <class R>
struct RowPair {
  const R *a, *b;
};

// The dot product of each pair of rows, in whole steps of kStep columns from `first` up to `stop`.
// The lanes of a sum are left for reduce() to add, so that several can share that work.
template <int kStep, int kCount, class R>
RM_INLINE void dots(const RowPair<R> (&rows)[kCount], ptrdiff_t first, ptrdiff_t stop,
                    typename R::Vector* sums) {
  static_assert(kStep % kLanes<R> == 0);
  RM_ASSERT(first % kStep == 0 && stop % kStep == 0);
  unrolled<kCount>([&](int k) RM_INLINE_LAMBDA { sums[k] = broadcast(R::zero()); });
  for (ptrdiff_t step = first; step < stop; step += kStep) {
#pragma GCC unroll 16
    for (ptrdiff_t column = 0; column < kStep; column += kLanes<R>)
      unrolled<kCount>([&](int k) RM_INLINE_LAMBDA {
        sums[k] = R::add_product(sums[k], load(rows[k].a + step + column),
                                 load(rows[k].b + step + column));
      });
  }
}

template <int kStep, class R>
RM_INLINE typename R::Vector dot(const R* a, const R* b, ptrdiff_t count) {
  typename R::Vector sum;
  dots<kStep>({RowPair<R>{a, b}}, 0, count, &sum);
  return sum;
}

// Positions with the same letters around them have the same partners. This many of their lists are
// summed together.
inline constexpr int kMostAlike = 3;

// How many lists from `first` on are alike.
template <class R, class List, class Alike>
RM_INLINE int count_alike(const List* first, const List* last, Alike alike) {
  if (R::kMinimises) return 1;  // its candidates differ
  int count = 1;
  while (count < kMostAlike && first + count != last &&
         std::equal(first->items.first, first->items.last, first[count].items.first,
                    first[count].items.last, alike))
    ++count;
  return count;
}

template <class R, class Visit>
RM_INLINE void with_constant_count(int count, Visit visit) {
  if constexpr (!R::kMinimises) {
    if (count == 3) return visit(Constant<3>{});
    if (count == 2) return visit(Constant<2>{});
  }
  visit(Constant<1>{});
}

// Sets `out` to the sum of a few terms that are known at compile time.
template <class R, class... More>
RM_INLINE void sum_terms(R* out, Columns columns, WeightedRow<R> first, More... more) {
  for_each_vector<R>(columns, [&](ptrdiff_t column) RM_INLINE_LAMBDA {
    typename R::Vector sum = R::times(broadcast(first.weight), load(first.row + column));
    ((sum = R::add_product(sum, broadcast(more.weight), load(more.row + column))), ...);
    store(out + column, sum);
  });
}

}  // namespace rm
