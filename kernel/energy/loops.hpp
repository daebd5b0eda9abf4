// The energy of each hairpin, stack, bulge and internal loop of one sequence, the caller's terms
// included. Filling, traceback and evaluation all take their energies from here.
//
// A loop with two pairs scores the same from either, so (i,j) may also be a pair seen from the
// outside, with i > j: the loop then runs 3' from i and 5' from j, as it does inside.
#pragma once

#include <cmath>
#include <cstdlib>
#include <numeric>

#include "energy/problem.hpp"
#include "support/memory.hpp"

namespace rm {

template <class R>
class Loops {
 public:
  // `shifts`, if given, is an energy that each nucleotide pays in every structure. It changes no
  // probability, and keeps Boltzmann weights near 1.
  Loops(const Problem& problem, double per_kcal, const double* shifts = nullptr)
      : problem(problem),
        tables(problem.parameters->tables<R>(per_kcal)),
        per_kcal(per_kcal),
        letters(problem.length, kN),
        in_multiloop(problem.length, R::zero()),
        in_exterior(problem.length, R::zero()),
        paired_(problem.length, R::zero()),
        stack_link_(problem.length, R::zero()),
        single_bulge_(problem.length, R::zero()),
        may_be_unpaired_(problem.length, 0),
        c_run_(problem.length, 0),
        shift_sums_(problem.length + 1),
        arm_stride_(problem.max_loop + 1) {
    const int n = problem.length;
    for (int k = 0; k < n; ++k) {
      const double shift = shifts ? shifts[k] : 0;
      shift_sums_[k + 1] = shift_sums_[k] + shift;
      letters[k] = Letter{problem.letters[k]};
      paired_[k] = weigh(problem.row(kPaired)[k] + shift);
      if (problem.demands[k] == kMayPair) {
        in_multiloop[k] = weigh(problem.row(kInMultiloop)[k] + shift);
        in_exterior[k] = weigh(problem.row(kInExterior)[k] + shift);
      }
      if (k + 1 < n)
        stack_link_[k] = weigh(problem.row(kStacked)[k] + problem.row(kStacked)[k + 1] +
                               problem.row(kStackLink)[k]);
    }
    for (int k = n - 1; k >= 0; --k) {
      may_be_unpaired_[k] = problem.demands[k] == kMayPair ? may_be_unpaired_[k + 1] + 1 : 0;
      c_run_[k] = letters[k] == kC ? c_run_[k + 1] + 1 : 0;
    }
    tabulate_arms();
    tabulate_sizes();
    tabulate_single_bulges();
  }

  const Problem& problem;
  const Tables<R>& tables;
  const double per_kcal;
  Padded<Letter> letters;
  Padded<R> in_multiloop, in_exterior;  // what an unpaired nucleotide pays there

  RM_INLINE R weigh(double kcal) const { return R::from_energy(kcal, per_kcal); }
  RM_INLINE int type(int a, int b) const { return kPairType[letters[a]][letters[b]]; }
  RM_INLINE R pair(int i, int j) const { return paired_[i] * paired_[j]; }
  RM_INLINE R helix_end(int a, int b) const { return tables.helix_end[type(a, b)]; }
  RM_INLINE R mismatch(const typename Tables<R>::Mismatches& table, int a, int b) const {
    return table[type(a, b)][letters[a + 1]][letters[b - 1]];
  }

  // Sorts the positions low..high-1 by their letter, then by the neighbour's at `toward` (1 or -1),
  // then by the other's. Like positions have like partners. Returns those of each letter.
  std::array<Span<int>, kLetters> sort_by_letters(int low, int high, int toward,
                                                  int* sorted) const {
    constexpr int kContexts = kLetters * kLetters;
    const auto key = [&](int p) {
      return letters[p] * kContexts + letters[p + toward] * kLetters + letters[p - toward];
    };
    int starts[kLetters * kContexts + 1] = {};
    for (int p = low; p < high; ++p) ++starts[key(p) + 1];
    std::partial_sum(std::begin(starts), std::end(starts), starts);
    std::array<Span<int>, kLetters> by_letter;
    for (int letter = 0; letter < kLetters; ++letter)
      by_letter[letter] = {sorted + starts[letter * kContexts],
                           sorted + starts[(letter + 1) * kContexts]};
    for (int p = low; p < high; ++p) sorted[starts[key(p)]++] = p;
    return by_letter;
  }

  // (......)   Eq. 16
  R hairpin(int i, int j) const { return hairpin(i, j, weigh(hairpin_energy(i, j))); }
  // The part that no table holds as a weight, so that a row's can be converted together.
  RM_INLINE double hairpin_energy(int i, int j) const {
    return hairpin_sizes_[j - i - 1] + arm_energy(kHairpinArm, i + 1, j - i - 1);
  }
  RM_INLINE R hairpin(int i, int j, R of_energy) const {
    const int size = j - i - 1;
    RM_ASSERT(size >= kSmallestHairpin && type(i, j) != kNoPair);
    if (size <= kLargestSpecialHairpin) {
      int key = 1;
      for (int k = i; k <= j; ++k) key = key * kLetters + letters[k];
      const auto special = tables.special_hairpins.find(key);
      if (special != tables.special_hairpins.end())
        return special->second * weigh(arm_energy(kHairpinArm, i + 1, size));
    }
    R weight = of_energy * (size == kSmallestHairpin ? helix_end(i, j)
                                                     : mismatch(tables.hairpin_mismatch, i, j));
    if ((type(i, j) == kGU) & (letters[i - 1] == kG) & (letters[i - 2] == kG))
      weight = weight * tables.gg_gu_hairpin;
    if (c_run_[i + 1] >= size)
      weight = weight * weigh(size == kSmallestHairpin
                                  ? tables.c_hairpin_of_3
                                  : tables.c_hairpin_intercept + tables.c_hairpin_slope * size);
    return weight;
  }

  // (...(  )..)   `a` unpaired nucleotides after i and `b` before j. Eq. 14 and 15
  RM_INLINE R two_pair_loop(int i, int j, int a, int b) const {
    const int p = i + 1 + a, q = j - 1 - b, outer = type(i, j), inner = type(q, p);
    RM_ASSERT(a >= 0 && b >= 0 && outer != kNoPair && inner != kNoPair);
    RM_ASSERT((i < j) == (p < q));
    if (a + b == 0) return tables.stack[outer][inner] * stack_link_[i] * stack_link_[q];
    if (a + b == 1) return tables.stack[outer][inner] * single_bulge_[a ? i + 1 : j - 1];
    if (a == 0 || b == 0)
      return bulge_size(a + b) * arm(kBulgeArm, a ? i + 1 : q + 1, a + b) * helix_end(i, j) *
             helix_end(q, p);

    const R arms = arm(kInternalArm, i + 1, a) * arm(kInternalArm, q + 1, b);
    const int after_i = letters[i + 1], before_p = letters[p - 1];
    const int after_q = letters[q + 1], before_j = letters[j - 1];
    if (a == 1 && b == 1) return arms * tables.internal_1x1[outer][inner][after_i][before_j];
    if (a == 1 && b == 2)
      return arms * tables.internal_1x2[outer][inner][after_i][after_q][before_j];
    if (a == 2 && b == 1)
      return arms * tables.internal_1x2[inner][outer][after_q][after_i][before_p];
    if (a == 2 && b == 2)
      return arms * tables.internal_2x2[outer][inner][after_i][before_p][after_q][before_j];
    const auto& mismatches = a == 1 || b == 1 ? tables.internal_1xn_mismatch
                             : a + b == 5     ? tables.internal_2x3_mismatch
                                              : tables.internal_mismatch;
    return arms * internal_size(a, b) * mismatch(mismatches, i, j) * mismatch(mismatches, q, p);
  }

  // The factors of the larger loops, which fill/interior.hpp multiplies in bulk.
  R bulge_size(int size) const { return weigh(initiation(tables.bulge, size)); }
  RM_INLINE R internal_size(int a, int b) const {
    if (a == 2 && b == 3) return size_2x3_;
    if (a == 3 && b == 2) return size_2x3_;
    return weigh(internal_energy(a, b));
  }
  RM_INLINE R arm(ArmKind kind, int start, int size) const {
    if (size >= arm_stride_) return weigh(arm_energy(kind, start, size));
    return arms_from(kind, start)[size];
  }
  // By size, up to the problem's largest loop.
  RM_INLINE const R* arms_from(ArmKind kind, int start) const {
    RM_ASSERT(arms_[kind] &&
              within(start, -Padded<R>::kPadding, problem.length + Padded<R>::kPadding));
    return arms_[kind] + static_cast<ptrdiff_t>(start) * arm_stride_;
  }

 private:
  static constexpr int kLargestSpecialHairpin = 6, kLargestTabulated = 30;
  static constexpr int kOverread = 32;  // vectors may run on past the last row of arms

  double cut_to_tenths(double kcal) const {
    return problem.rules == Rules::kEnsemble ? kcal : std::trunc(kcal * 10) / 10;
  }

  double initiation(const std::vector<double>& table, int size) const {
    if (size <= kLargestTabulated) return table[size];
    return table[kLargestTabulated] +
           cut_to_tenths(tables.large_loop * std::log(size / double{kLargestTabulated}));
  }

  double internal_energy(int a, int b) const {
    return initiation(tables.internal, a + b) +
           std::min(tables.asymmetry_cap, tables.asymmetry * std::abs(a - b));
  }

  RM_INLINE double arm_energy(int kind, int start, int size) const {
    if (size > may_be_unpaired_[start]) return kInfinity;
    const int stop = start + size;
    if (size <= kShortArm)
      return problem.row(arm_row(kind, size - 1))[start] + (shift_sums_[stop] - shift_sums_[start]);
    return long_arm_energy(kind, start, size);
  }
  RM_INLINE double long_arm_energy(int kind, int start, int size) const {
    return arm_starts_[kind][start] + arm_stops_[kind][start + size];
  }

  void tabulate_arms() {
    const int n = problem.length;
    for (int kind = 0; kind < kArmKinds; ++kind) {
      arm_starts_[kind].resize(n + 1), arm_stops_[kind].resize(n + 1);
      double sum = 0;
      for (int k = 0; k < n; ++k) {
        arm_starts_[kind][k] = problem.row(arm_row(kind, kFirst))[k] - sum - shift_sums_[k];
        sum += problem.row(arm_row(kind, kEach))[k];
        arm_stops_[kind][k + 1] = problem.row(arm_row(kind, kLast))[k] + sum + shift_sums_[k + 1];
      }
    }
    const double* internal_rows = problem.row(arm_row(kInternalArm, 0));
    const double* bulge_rows = problem.row(arm_row(kBulgeArm, 0));
    const bool alike =
        std::equal(internal_rows, internal_rows + ptrdiff_t{kArmRows} * n, bulge_rows);
    constexpr size_t kPadding = Padded<R>::kPadding;
    for (const int kind : {kInternalArm, kBulgeArm}) {
      if (kind == kBulgeArm && alike) {
        arms_[kind] = arms_[kInternalArm];
        break;
      }
      arm_storage_[kind] = Buffer<R>((n + 2 * kPadding) * arm_stride_ + kOverread, R::zero());
      R* row = arms_[kind] = arm_storage_[kind].data() + kPadding * arm_stride_;
      std::vector<double> energies(arm_stride_ + 1);
      for (int start = 0; start < n; ++start, row += arm_stride_) {
        const int longest = std::min(problem.max_loop, may_be_unpaired_[start]);
        for (int size = 1; size <= std::min(longest, kShortArm); ++size)
          energies[size] = arm_energy(kind, start, size);
        for (int size = kShortArm + 1; size <= longest; ++size)
          energies[size] = long_arm_energy(kind, start, size);
        from_energies(&energies[1], longest, per_kcal, row + 1);
      }
    }
  }

  void tabulate_sizes() {
    hairpin_sizes_.resize(std::min(problem.span, problem.length));
    for (size_t size = kSmallestHairpin; size < hairpin_sizes_.size(); ++size)
      hairpin_sizes_[size] = initiation(tables.hairpin, size);
    size_2x3_ = weigh(internal_energy(2, 3));
  }

  // Any letter of a run could be the bulged one. An ensemble counts those structures one by one.
  void tabulate_single_bulges() {
    for (int start = 0, stop = 0; start < problem.length; start = stop) {
      while (stop < problem.length && letters[stop] == letters[start]) ++stop;
      double energy = tables.bulge[1];
      if (stop - start > 1) {
        if (letters[start] == kC) energy += tables.c_bulge;
        if (problem.rules != Rules::kEnsemble)
          energy -= cut_to_tenths(tables.rt * std::log(stop - start));
      }
      for (int k = start; k < stop; ++k)
        single_bulge_[k] = weigh(energy + arm_energy(kBulgeArm, k, 1));
    }
  }

  Padded<R> paired_, stack_link_, single_bulge_;
  Padded<int> may_be_unpaired_, c_run_;  // lengths of the runs that start at each position
  std::vector<double> shift_sums_, hairpin_sizes_;
  std::vector<double> arm_starts_[kArmKinds], arm_stops_[kArmKinds];  // a long arm is their sum
  int arm_stride_;
  Buffer<R> arm_storage_[kArmKinds];
  R* arms_[kArmKinds] = {};  // [start][size]
  R size_2x3_;
};

}  // namespace rm
