// Vectors as wide as the instruction set that this copy of the kernel is compiled for.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "support/assert.hpp"

#define RM_INLINE inline __attribute__((always_inline))
#define RM_INLINE_LAMBDA __attribute__((always_inline))

namespace rm {

inline constexpr int kVectorBytes = RM_VECTOR_BYTES;

typedef int32_t Ints __attribute__((vector_size(kVectorBytes)));
typedef int64_t Longs __attribute__((vector_size(kVectorBytes)));
typedef double Doubles __attribute__((vector_size(kVectorBytes)));

template <class R>
inline constexpr int kLanes = kVectorBytes / sizeof(R);

template <class R>
RM_INLINE typename R::Vector load(const R* from) {
  typename R::Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class R>
RM_INLINE void store(R* to, typename R::Vector vector) {
  typedef typename R::Vector __attribute__((aligned(alignof(R)))) Unaligned;
  *reinterpret_cast<Unaligned*>(to) = vector;
}

template <class R>
RM_INLINE typename R::Vector broadcast(R value) {
  return value.raw - typename R::Vector{};
}

// Stops the compiler from loading a vector again for each use.
template <class Vector>
RM_INLINE void keep_in_register([[maybe_unused]] Vector& vector) {
#ifdef __AVX__
  asm("" : "+v"(vector));
#endif
}

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

// Calls visit(0) ... visit(kCount - 1) without a loop, so that arrays of vectors stay in registers.
template <int kCount, class Visit>
RM_INLINE void unrolled(Visit visit) {
  if constexpr (kCount > 0) unrolled<kCount - 1>(visit), visit(kCount - 1);
}

// The ring's sum over all lanes.
template <class R>
RM_INLINE R reduce(typename R::Vector vector) {
  R lanes[kLanes<R>];
  store(lanes, vector);
  for (int half = kLanes<R> / 2; half > 0; half /= 2)
    for (int lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  return lanes[0];
}

}  // namespace rm
