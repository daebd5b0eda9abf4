// Vectors as wide as the instruction set that this copy of the kernel is compiled for.
#pragma once

#include <cstdint>
#include <cstring>

#define RM_INLINE inline __attribute__((always_inline))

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
