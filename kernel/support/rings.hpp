// The arithmetic that the recursions run in. In each ring, * joins the parts of one structure and
// + combines alternatives, so one recursion gives a minimum energy or a partition function.
// `Total` is the ring's form with unlimited range, for sums that run along a whole genome.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "support/simd.hpp"

namespace rm {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// e to the power of each lane, which must lie within ±708.
RM_INLINE Doubles exponentials(Doubles x) {
  // exp(x) = 2^k exp(r). Adding kRounder leaves the integer k in the low bits. ln 2 comes in two
  // parts, the first so short that k times it is exact.
  constexpr double kRounder = 0x1.8p52, kLn2High = 0x1.62e42fefp-1, kLn2Low = 0x1.473de6af278edp-34;
  const Doubles rounded = x * (1 / kLn2High) + kRounder, k = rounded - kRounder;
  const Doubles r = x - k * kLn2High - k * kLn2Low;
  constexpr int kTerms = 12;
  double coefficient = 1;
#pragma GCC unroll 16
  for (int term = 2; term <= kTerms; ++term) coefficient /= term;
  Doubles power = Doubles{} + coefficient;
#pragma GCC unroll 16
  for (int term = kTerms; term > 0; --term) power = power * r + (coefficient *= term);
  return power *
         reinterpret_cast<Doubles>(((reinterpret_cast<Longs>(rounded) + 1023) & 2047) << 52);
}

// Minimum energy in floating point.
struct RealEnergy {
  double raw;
  using Total = RealEnergy;
  static constexpr bool kMinimises = true;
  static constexpr RealEnergy zero() { return {kInfinity}; }
  static constexpr RealEnergy one() { return {0}; }
  static RealEnergy from_energy(double kcal, double per_kcal) { return {kcal * per_kcal}; }
  double energy(double per_kcal) const { return raw / per_kcal; }
  bool is_zero() const { return raw == kInfinity; }
  Total total() const { return *this; }
  void tidy() {}
  void operator+=(RealEnergy other) { raw = std::min(raw, other.raw); }
  RealEnergy operator*(RealEnergy other) const { return {raw + other.raw}; }
};

// Minimum energy in whole steps, so that ties fall alike on every machine. The step is chosen to
// keep real energies within half of kImpossible.
struct StepEnergy {
  int32_t raw;
  using Vector = Ints;
  using Total = RealEnergy;
  static constexpr bool kMinimises = true;
  static constexpr int32_t kImpossible = (1 << 30) - 1;
  static constexpr StepEnergy zero() { return {kImpossible}; }
  static constexpr StepEnergy one() { return {0}; }
  static StepEnergy from_steps(double steps) {
    return {static_cast<int32_t>(std::min<double>(steps, kImpossible))};
  }
  static StepEnergy from_energy(double kcal, double per_kcal) {
    return from_steps(std::nearbyint(kcal * per_kcal));
  }
  static StepEnergy ratio(Total part, Total whole) { return from_steps(part.raw - whole.raw); }
  bool is_zero() const { return raw > kImpossible / 2; }
  bool in_range() const { return true; }
  Total total() const { return {is_zero() ? kInfinity : raw}; }
  void operator+=(StepEnergy other) { raw = std::min(raw, other.raw); }
  StepEnergy operator*(StepEnergy other) const { return {std::min(raw + other.raw, kImpossible)}; }
  void add_product(StepEnergy a, StepEnergy b) { raw = std::min(raw, a.raw + b.raw); }
  StepEnergy operator/(StepEnergy other) const { return {raw - other.raw}; }
  static Vector plus(Vector a, Vector b) { return a < b ? a : b; }
  static Vector times(Vector a, Vector b) { return plus(a + b, broadcast(zero())); }
  static Vector add_product(Vector sum, Vector a, Vector b) { return plus(sum, a + b); }
};

// A Boltzmann weight with an exponent of its own. Neighbouring values nearly always share it.
struct WideWeight {
  double mantissa;
  int64_t exponent;
  static constexpr WideWeight zero() { return {0, 0}; }
  static constexpr WideWeight one() { return {1, 0}; }
  double energy(double per_kcal) const {
    return -(std::log(mantissa) + exponent * std::log(2.0)) / per_kcal;
  }
  bool is_zero() const { return mantissa == 0; }
  void tidy() {
    for (; mantissa > 0x1p128 && mantissa < kInfinity; exponent += 128) mantissa *= 0x1p-128;
    for (; mantissa < 0x1p-128 && mantissa > 0; exponent -= 128) mantissa *= 0x1p128;
  }
  double scaled_to(int64_t target) const {
    return exponent == target
               ? mantissa
               : std::ldexp(mantissa, std::clamp<int64_t>(exponent - target, -4096, 4096));
  }
  RM_INLINE void operator+=(WideWeight other) {
    if (__builtin_expect(exponent == other.exponent, true))
      mantissa += other.mantissa;
    else
      *this = sum_of_unlike(*this, other);
  }
  __attribute__((noinline)) static WideWeight sum_of_unlike(WideWeight a, WideWeight b) {
    if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
    const int64_t larger = std::max(a.exponent, b.exponent);
    return {a.scaled_to(larger) + b.scaled_to(larger), larger};
  }
  WideWeight operator*(WideWeight other) const {
    return {mantissa * other.mantissa, exponent + other.exponent};
  }
};

// A Boltzmann weight. If every inside and outside weight is in_range(), whatever underflowed is
// below 1e-308 * 1e120 * 1e120 of the partition function, and the result is right.
struct Weight {
  double raw;
  using Vector = Doubles;
  using Total = WideWeight;
  static constexpr bool kMinimises = false;
  static constexpr Weight zero() { return {0}; }
  static constexpr Weight one() { return {1}; }
  static Weight from_energy(double kcal, double per_kcal) { return {std::exp(-kcal * per_kcal)}; }
  static Weight ratio(Total part, Total whole) {
    return {WideWeight{part.mantissa / whole.mantissa, part.exponent}.scaled_to(whole.exponent)};
  }
  double linear() const { return raw; }
  bool is_zero() const { return raw == 0; }
  bool in_range() const { return raw <= 1e120; }
  Total total() const { return {raw, 0}; }
  void operator+=(Weight other) { raw += other.raw; }
  Weight operator*(Weight other) const { return {raw * other.raw}; }
  void add_product(Weight a, Weight b) { raw += a.raw * b.raw; }
  Weight operator/(Weight other) const { return {raw / other.raw}; }
  static Vector plus(Vector a, Vector b) { return a + b; }
  static Vector times(Vector a, Vector b) { return a * b; }
  static Vector add_product(Vector sum, Vector a, Vector b) { return sum + a * b; }
};

// The logarithm of a Boltzmann weight: slower, for the inputs that no scaling keeps in range.
struct LogWeight {
  double raw;
  using Vector = Doubles;
  using Total = LogWeight;
  static constexpr bool kMinimises = false;
  static constexpr double kNegligible = 40;  // exp(-40) is below a double's precision
  static constexpr LogWeight zero() { return {-1e200}; }
  static constexpr LogWeight one() { return {0}; }
  static LogWeight from_energy(double kcal, double per_kcal) {
    return {std::max(-kcal * per_kcal, zero().raw)};
  }
  static LogWeight ratio(Total part, Total whole) { return part / whole; }
  double energy(double per_kcal) const { return is_zero() ? kInfinity : -raw / per_kcal; }
  double linear() const { return std::exp(raw); }
  bool is_zero() const { return raw < -1e100; }
  bool in_range() const { return true; }
  Total total() const { return *this; }
  void tidy() {}
  void operator+=(LogWeight other) {
    const double gap = std::abs(raw - other.raw);
    raw = std::max(raw, other.raw);
    if (gap < kNegligible && !is_zero()) raw += std::log1p(std::exp(-gap));
  }
  LogWeight operator*(LogWeight other) const { return {raw + other.raw}; }
  void add_product(LogWeight a, LogWeight b) { *this += a * b; }
  LogWeight operator/(LogWeight other) const { return {raw - other.raw}; }

  static Vector plus(Vector a, Vector b) {
    const Vector larger = a > b ? a : b, gap = (a > b ? b : a) - larger;
    const Vector x = gap > -kNegligible ? gap : -kNegligible - Vector{};
    const Vector power = exponentials(x);
    // log(1 + t) = 2 atanh(t / (2 + t))
    const Vector s = power / (2 + power), square = s * s;
    Vector series{};
#pragma GCC unroll 16
    for (int odd = 23; odd > 0; odd -= 2) series = 2.0 / odd + series * square;
    return larger + s * series;
  }
  static Vector times(Vector a, Vector b) { return a + b; }
  static Vector add_product(Vector sum, Vector a, Vector b) { return plus(sum, a + b); }
};

// R::from_energy for many energies at once.
template <class R>
RM_INLINE void from_energies(const double* kcal, int count, double per_kcal, R* out) {
  int done = 0;
  if constexpr (std::is_same_v<R, Weight>) {
    constexpr double kLimit = 700;
    bool moderate = true;
    for (int k = 0; k < count; ++k) moderate &= std::abs(kcal[k] * per_kcal) < kLimit;
    for (; moderate && count >= kLanes<R> && done < count; done += kLanes<R>) {
      const int at = std::min(done, count - kLanes<R>);
      Doubles energies;
      std::memcpy(&energies, kcal + at, sizeof energies);
      store(out + at, exponentials(energies * -per_kcal));
    }
  }
  for (; done < count; ++done) out[done] = R::from_energy(kcal[done], per_kcal);
}

}  // namespace rm
