// The vector loop that most of the kernel's time goes to: a sum of weighted rows.
#pragma once

#include <algorithm>

#include "simd.hpp"

namespace rm {

// The tables are filled in panels of this many columns, so that a panel's rows stay in cache.
inline constexpr int kColumns = 64;
// A panel's rows are filled in blocks. What lies beyond a block is added to all its rows at once.
inline constexpr int kBlockRows = 32;
// Those sums go in chunks whose rows stay in the first-level cache.
inline constexpr int kChunkBytes = 20 << 10;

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

}  // namespace rm
