// Rows of the caller's energy array. rnastructure_markov/probing/terms.py says who pays each.
#pragma once

namespace rm {

inline constexpr int kShortArm = 4;
enum ArmRow { kEach = kShortArm, kFirst, kLast, kArmRows };
enum ArmKind { kHairpinArm, kInternalArm, kBulgeArm, kArmKinds };
enum TermRow { kPaired, kStacked, kStackLink, kInMultiloop, kInExterior, kArmBlocks };
inline constexpr int kTermRows = kArmBlocks + int{kArmKinds} * kArmRows;

constexpr int arm_row(int kind, int row) { return kArmBlocks + kind * kArmRows + row; }

}  // namespace rm
