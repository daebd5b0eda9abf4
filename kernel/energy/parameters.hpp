// The nearest-neighbour tables at one temperature, and their form in each ring.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>
#include <vector>

#include "energy/states.hpp"
#include "support/rings.hpp"

namespace rm {

enum Letter : uint8_t { kA, kC, kG, kU, kN, kLetters };
inline constexpr int kKnownLetters = kN;  // all that can pair
static_assert(kN == kLetters - 1);
enum PairType : uint8_t { kCG, kGC, kGU, kUG, kAU, kUA, kNoPair, kPairTypes };

inline constexpr uint8_t kPairType[kLetters][8] = {{kNoPair, kNoPair, kNoPair, kAU, kNoPair},
                                                   {kNoPair, kNoPair, kCG, kNoPair, kNoPair},
                                                   {kNoPair, kGC, kNoPair, kGU, kNoPair},
                                                   {kUA, kNoPair, kUG, kNoPair, kNoPair},
                                                   {kNoPair, kNoPair, kNoPair, kNoPair, kNoPair}};

// A letter has at most two partners: [letter][is the pair GU].
inline constexpr uint8_t kPartner[kLetters][2] = {{kU, kN}, {kG, kN}, {kC, kU}, {kA, kG}, {kN, kN}};

constexpr bool is_wobble(int type) { return type == kGU || type == kUG; }

inline constexpr auto kMismatchClass = [] {
  std::array<std::array<MismatchClass, 8>, kLetters> classes{};
  for (int x = 0; x < kLetters; ++x)
    for (int y = 0; y < kLetters; ++y)
      classes[x][y] = x == kN || y == kN           ? kHoldsUnknown
                      : kPairType[x][y] == kNoPair ? kCannotPair
                      : is_wobble(kPairType[x][y]) ? kCouldWobble
                                                   : kCouldPair;
  return classes;
}();

constexpr MismatchClass mismatch_class(int x, int y) { return kMismatchClass[x][y]; }

template <class R>
struct Tables;

class Parameters {
 public:
  // Flat arrays in kcal/mol, with the axes given in Tables.
  explicit Parameters(std::map<std::string, std::vector<double>> arrays)
      : arrays_(std::move(arrays)) {}
  const std::vector<double>& operator[](const std::string& name) const { return arrays_.at(name); }

  // Converting takes longer than folding a short RNA, so each form is kept.
  template <class R>
  const Tables<R>& tables(double per_kcal) const {
    const std::lock_guard<std::mutex> lock(mutex_);
    auto& converted = converted_[{typeid(R), per_kcal}];
    if (!converted) converted = std::make_shared<Tables<R>>(*this, per_kcal);
    return *static_cast<const Tables<R>*>(converted.get());
  }

 private:
  std::map<std::string, std::vector<double>> arrays_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::type_index, double>, std::shared_ptr<void>> converted_;
};

// A pair a·b is seen from the loop: x is 3' of a and y is 5' of b. Where a loop has two pairs,
// (i,j) and (p,q), the second is therefore (q,p).
template <class R>
struct Tables {
  using Mismatches = R[kPairTypes][kLetters][kLetters];  // [ab][x][y]
  R stack[kPairTypes][kPairTypes];
  Mismatches hairpin_mismatch, internal_mismatch, internal_1xn_mismatch, internal_2x3_mismatch,
      terminal_mismatch;
  R dangle3[kPairTypes][kLetters], dangle5[kPairTypes][kLetters];
  R internal_1x1[kPairTypes][kPairTypes][kLetters][kLetters];            // [i+1][j-1]
  R internal_1x2[kPairTypes][kPairTypes][kLetters][kLetters][kLetters];  // [i+1][q+1][j-1]
  R internal_2x2[kPairTypes][kPairTypes][kLetters][kLetters][kLetters][kLetters];  // 5' to 3'
  R helix_end[kPairTypes];
  R coaxial[kMismatchClasses];  // by the class of its second pair or mismatch
  R multiloop_initiation, multiloop_branch, gg_gu_hairpin;

  std::vector<double> hairpin, bulge, internal;  // by size
  std::map<int, R> special_hairpins;             // by their letters, as base-5 digits after a 1
  double large_loop, asymmetry, asymmetry_cap, c_hairpin_of_3, c_hairpin_intercept, c_hairpin_slope,
      c_bulge, rt;
  // No branch gains more than this from a dangle, a mismatch or a coaxial stack.
  R best_bonus;

  Tables(const Parameters& parameters, double per_kcal) {
    const auto convert = [&](auto& table, const char* name) {
      const std::vector<double>& energies = parameters[name];
      RM_ASSERT(energies.size() * sizeof(R) == sizeof table);
      std::vector<R> values(sizeof table / (sizeof(R)));
      for (size_t k = 0; k < values.size(); ++k)
        values[k] = R::from_energy(energies.at(k), per_kcal);
      std::memcpy(&table, values.data(), sizeof table);
    };
#define RM_TABLE(name) convert(name, #name)
    RM_TABLE(stack), RM_TABLE(hairpin_mismatch), RM_TABLE(internal_mismatch);
    RM_TABLE(internal_1xn_mismatch), RM_TABLE(internal_2x3_mismatch), RM_TABLE(terminal_mismatch);
    RM_TABLE(dangle3), RM_TABLE(dangle5), RM_TABLE(helix_end), RM_TABLE(coaxial);
    RM_TABLE(internal_1x1), RM_TABLE(internal_1x2), RM_TABLE(internal_2x2);
    RM_TABLE(multiloop_initiation), RM_TABLE(multiloop_branch), RM_TABLE(gg_gu_hairpin);
#undef RM_TABLE
#define RM_NUMBER(name) name = parameters[#name].at(0)
    RM_NUMBER(large_loop), RM_NUMBER(asymmetry), RM_NUMBER(asymmetry_cap), RM_NUMBER(rt);
    RM_NUMBER(c_hairpin_of_3), RM_NUMBER(c_hairpin_intercept), RM_NUMBER(c_hairpin_slope);
    RM_NUMBER(c_bulge);
#undef RM_NUMBER
    hairpin = parameters["hairpin"], bulge = parameters["bulge"], internal = parameters["internal"];
    const std::vector<double>& keys = parameters["special_hairpin_keys"];
    for (size_t k = 0; k < keys.size(); ++k)
      special_hairpins[static_cast<int>(keys[k])] =
          R::from_energy(parameters["special_hairpins"].at(k), per_kcal);

    const auto lowest = [&](const char* name) {
      return std::min(0.0, *std::min_element(parameters[name].begin(), parameters[name].end()));
    };
    best_bonus = R::from_energy(std::min({lowest("stack"), lowest("dangle3"), lowest("dangle5"),
                                          lowest("terminal_mismatch") + lowest("coaxial")}),
                                per_kcal);
    for (const bool efn2 : {false, true}) {
      tabulate_branches(multiloop_branch, efn2, multiloop_branches_[efn2]);
      tabulate_branches(R::one(), efn2, exterior_branches_[efn2]);
    }
  }

  // Each pair as a branch, without what it encloses. Indexed like a table of mismatches.
  using Branches = Branch<R>[kPairTypes][kLetters][kLetters];
  const Branches& unit_branches(LoopKind kind, bool efn2) const {
    return (kind == LoopKind::kMultiloop ? multiloop_branches_ : exterior_branches_)[efn2];
  }

 private:
  void tabulate_branches(R per_branch, bool efn2, Branches& branches) const {
    for (int type = 0; type < kPairTypes; ++type)
      for (int x = 0; x < kLetters; ++x)
        for (int y = 0; y < kLetters; ++y) {
          const R bare = per_branch * helix_end[type], lent = bare * terminal_mismatch[type][x][y];
          const MismatchClass mismatch = mismatch_class(x, y);
          branches[type][x][y] = {0, after_mismatch(mismatch, efn2), bare, lent,
                                  lent * coaxial[mismatch]};
        }
  }

  Branches multiloop_branches_[2], exterior_branches_[2];  // [under efn2's rules]
};

}  // namespace rm
