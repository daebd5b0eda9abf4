// The vector loop that most of the kernel's time goes to: a sum of weighted rows.
#pragma once

#include <algorithm>

#include "buffer.hpp"
#include "simd.hpp"

#ifndef RM_CHUNK
#define RM_CHUNK 65536
#endif
namespace rm {

// The tables are filled in panels of this many columns, so that a panel's rows stay in cache.
inline constexpr int kColumns = 64;
// A panel's rows are filled in blocks. What lies beyond a block is added to all its rows at once.
inline constexpr int kBlockRows = 32;

// A sum over many rows goes in chunks whose rows stay in cache, while each of several lists takes
// an equal share of its entries. A minimising ring keeps too few entries for that to pay.
template <class R>
int chunks_for(size_t values) {
  constexpr size_t kChunkBytes = RM_CHUNK;
  return R::kMinimises ? 1 : values * sizeof(R) / kChunkBytes + 1;
}

template <class T>
RM_INLINE Span<T> take_share(Span<T>& list, int chunks_left) {
  const T* first = list.first;
  list.first += (list.size() + chunks_left - 1) / chunks_left;
  return {first, list.first};
}

template <class R>
struct alignas(64) PanelRow {
  R values[kColumns];
  RM_INLINE void clear() {
    for (int column = 0; column < kColumns; column += kLanes<R>)
      store(values + column, broadcast(R::zero()));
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
  constexpr int kVectors = std::min(8, kWidth / kLanes<R>);  // as many as fit in registers
  for (int strip = 0; strip < kWidth; strip += kVectors * kLanes<R>) {
    typename R::Vector sums[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v)
      sums[v] = kAdd ? load(out + strip + v * kLanes<R>) : broadcast(R::zero());
    for (int index = 0; index < count; ++index) {
      const WeightedRow<R> next = term(index);
      const typename R::Vector weight = broadcast(next.weight);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v)
        sums[v] = R::add_product(sums[v], weight, load(next.row + strip + v * kLanes<R>));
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
