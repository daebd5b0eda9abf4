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
  constexpr int kBytes = 64 << 10;  // lists that go together use about a quarter of the positions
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

// out = (kAdd ? out : 0) + the sum of term(0) ... term(count - 1), each a WeightedRow.
template <bool kAdd, int kWidth = kColumns, class R, class Term>
RM_INLINE void sum_rows(R* out, int count, Term term) {
  constexpr int kVectors = std::min(kWidth, kStrip<R>) / kLanes<R>;
  for (int strip = 0; strip < kWidth; strip += kVectors * kLanes<R>) {
    typename R::Vector sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v)
      sums[v] = kAdd ? load(out + strip + v * kLanes<R>) : broadcast(R::zero());
    for (int index = 0; index < count; ++index) {
      const WeightedRow<R> next = term(index);
      const typename R::Vector weight = broadcast(next.weight);
      const R* row = next.row + strip;
      asm("" : "+r"(row));  // or GCC gives each vector an index register, and runs out of them
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v)
        sums[v] = R::add_product(sums[v], weight, load(row + v * kLanes<R>));
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) store(out + strip + v * kLanes<R>, sums[v]);
  }
}

// The same for a few terms that are known at compile time.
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
