// The vector loop that most of the kernel's time goes to: a sum of weighted rows.
#pragma once

#include <algorithm>

#include "buffer.hpp"
#include "simd.hpp"

namespace rm {

// The tables are filled in panels of this many columns, so that a panel's rows stay in cache.
inline constexpr int kColumns = 64;
// A panel's rows are filled in blocks. What lies beyond a block is added to all its rows at once.
inline constexpr int kBlockRows = 32;
// And blocks in bands, for lists so dense that the rows they read are worth keeping in cache.
template <class R>
inline constexpr int kBandRows = R::kMinimises ? kBlockRows : 4 * kBlockRows;
// The columns whose sums fit in registers.
template <class R>
inline constexpr int kStrip = std::min(kColumns, 8 * kLanes<R>);

// A sum over many rows goes in chunks of this many positions, whose rows then stay in the
// first-level cache for all the lists that need them. A minimising ring's lists are too sparse.
template <class R>
constexpr int chunk_positions(int row_width) {
  constexpr int kBytes = 128 << 10;  // lists that go together use about a quarter of the positions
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
  RM_INLINE void clear() {
    for (int column = 0; column < kColumns; column += kLanes<R>)
      store(values + column, broadcast(R::zero()));
  }
  RM_INLINE void copy(const R* from) {
    for (int column = 0; column < kColumns; column += kLanes<R>)
      store(values + column, load(from + column));
  }
};

template <class R>
struct WeightedRow {
  R weight;
  const R* row;
};

// Adds term(0, k) ... term(count - 1, k), each a WeightedRow, to out[k], for k below kSums. The
// terms of one index differ in their weights alone, so the sums share each load of a row.
template <int kSums, int kWidth, class R, class Term>
RM_INLINE void sum_rows(R* const* out, int count, Term term) {
  constexpr int kVectors = std::min(kWidth, kStrip<R> / (kSums > 1 ? 2 : 1)) / kLanes<R>;
  for (int strip = 0; strip < kWidth; strip += kVectors * kLanes<R>) {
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
  }
}

// Positions with the same letters around them have the same partners. Of such lists, up to three
// are summed together. Returns how many from `first` on are alike.
template <class R, class List, class Alike>
RM_INLINE int count_alike(const List* first, const List* last, Alike alike) {
  if (R::kMinimises) return 1;  // its candidates differ
  int count = 1;
  while (count < 3 && first + count != last &&
         std::equal(first->now.first, first->now.last, first[count].now.first,
                    first[count].now.last, alike))
    ++count;
  return count;
}

template <class R, class Visit>
RM_INLINE void with_constant_count(int count, Visit visit) {
  if constexpr (!R::kMinimises) {
    if (count == 3) return visit(std::integral_constant<int, 3>{});
    if (count == 2) return visit(std::integral_constant<int, 2>{});
  }
  visit(std::integral_constant<int, 1>{});
}

// Sets `out` to the sum of a few terms that are known at compile time.
template <int kWidth = kColumns, class R, class... More>
RM_INLINE void sum_terms(R* out, WeightedRow<R> first, More... more) {
#pragma GCC unroll 4
  for (int column = 0; column < kWidth; column += kLanes<R>) {
    typename R::Vector sum = R::times(broadcast(first.weight), load(first.row + column));
    ((sum = R::add_product(sum, broadcast(more.weight), load(more.row + column))), ...);
    store(out + column, sum);
  }
}

}  // namespace rm
