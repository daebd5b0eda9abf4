// What the caller gives the kernel: plain arrays, with positions from 0 and energies in kcal/mol.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "energy/parameters.hpp"

namespace rm {

// Rows of the caller's energy array. rnastructure_markov/probing/terms.py says who pays each.
inline constexpr int kShortArm = 4;
enum ArmRow { kEach = kShortArm, kFirst, kLast, kArmRows };
enum ArmKind { kHairpinArm, kInternalArm, kBulgeArm, kArmKinds };
enum TermRow { kPaired, kStacked, kStackLink, kInMultiloop, kInExterior, kArmBlocks };
inline constexpr int kTermRows = kArmBlocks + int{kArmKinds} * kArmRows;

constexpr bool is_paid_unpaired(int term) {
  return term != kPaired && term != kStacked && term != kStackLink;
}
constexpr int arm_row(int kind, int row) { return kArmBlocks + kind * kArmRows + row; }

inline constexpr int kSmallestHairpin = 3, kShortestBranch = kSmallestHairpin + 2;
inline constexpr int kUnpaired = -1;

enum Partner : int32_t { kAnyPartner = -1, kNoPartner = -2 };  // or the only one allowed
enum Demand : uint8_t { kMayPair, kMustPair, kMustWobble };

// RNAstructure's three ways to score a structure differ in small things.
enum class Rules { kFolding, kEnsemble, kEfn2 };

struct Problem {
  const Parameters* parameters;
  Rules rules;
  int length;
  const uint8_t* letters;
  const double* terms;  // kTermRows rows of `length`

  int span;      // pairs have j - i < span
  int max_loop;  // most unpaired nucleotides in a bulge or an internal loop
  bool isolated;
  std::vector<int32_t> partners;  // a Partner or a position, for each nucleotide
  std::vector<uint8_t> demands;
  std::vector<std::pair<int, int>> forbidden;

  const double* row(int term) const {
    RM_ASSERT(within(term, 0, kTermRows));
    return terms + static_cast<size_t>(term) * length;
  }
};

}  // namespace rm
