// Which pairs may form, as bit masks over a run of positions.
#pragma once

#include <algorithm>
#include <array>

#include "energy/problem.hpp"
#include "support/memory.hpp"

namespace rm {

// A pair (i,j) is seen from inside if i < j. With i > j it stands for all that lies outside it.
enum Side { kInside, kOutside };

// The charts that a side's recursions read.
inline Span<Side> sides_read(Side side) {
  static constexpr Side kBoth[] = {kInside, kOutside};
  return {kBoth, kBoth + (side == kOutside ? 2 : 1)};
}

class Pairing {
 public:
  static constexpr int kMaskBits = 63;

  explicit Pairing(const Problem& problem) : problem_(problem), letters_(problem.length, kN) {
    const size_t words = problem.length / 64 + 4;
    for (int x = 0; x < kLetters; ++x) pairs_with_[x].resize(words), free_for_[x].resize(words);
    for (int k = 0; k < problem.length; ++k) {
      letters_[k] = problem.letters[k];
      for (const bool wobble : {false, true}) {
        const int x = kPartner[letters_[k]][wobble];
        if (x == kN) continue;
        set(pairs_with_[x], k);
        if (problem.partners[k] == kAnyPartner && (wobble || problem.demands[k] != kMustWobble))
          set(free_for_[x], k);
      }
    }
    for (const auto& [i, j] : problem.forbidden)
      forbidden_.emplace_back(i, j), forbidden_.emplace_back(j, i);
    std::sort(forbidden_.begin(), forbidden_.end());
  }

  // The positions that i is near enough to, and far enough from.
  std::pair<int, int> reach(Side side, int i) const {
    constexpr int kGap = kSmallestHairpin + 1;
    if (side == kOutside) return {std::max(0, i - problem_.span + 1), i - kGap};
    return {i + kGap, std::min(problem_.length, i + problem_.span) - 1};
  }

  // Bit t says whether i may pair with first + t.
  uint64_t partners(Side side, int i, int first) const {
    const auto [lowest, highest] = reach(side, i);
    uint64_t mask = between(lowest - first, highest - first);
    const int only = problem_.partners[i];
    if (!mask || only == kNoPartner) return 0;
    if (only == kAnyPartner)
      mask &= bits(free_for_[letters_[i]], first);
    else
      mask &= bits(pairs_with_[letters_[i]], first) & between(only - first, only - first);
    // Only G pairs with C.
    if (problem_.demands[i] == kMustWobble) mask &= bits(pairs_with_[kC], first);
    if (only >= 0 && problem_.demands[only] == kMustWobble && letters_[i] != kG) return 0;

    const bool forced = only >= 0 && problem_.demands[i] != kMayPair;
    if (!problem_.isolated && !forced) {
      uint64_t before = bits(pairs_with_[letters_[i - 1]], first + 1);
      uint64_t after = bits(pairs_with_[letters_[i + 1]], first - 1);
      // The inner neighbour needs room for a hairpin.
      (side == kInside ? after : before) &= ~between(i - 5 - first, i + 5 - first);
      mask &= before | after;
    }
    if (!forbidden_.empty()) {
      auto pair = std::lower_bound(forbidden_.begin(), forbidden_.end(), std::pair{i, first});
      for (; pair != forbidden_.end() && *pair < std::pair{i, first + kMaskBits}; ++pair)
        mask &= ~(uint64_t{1} << (pair->second - first));
    }
    return mask;
  }

  // How many partners i may have: [is the pair GU].
  std::array<int, 2> count(Side side, int i) const {
    std::array<int, 2> counts = {0, 0};
    const auto [lowest, highest] = reach(side, i);
    // The GU partners of G are the partners of A, and those of U are the partners of C.
    const Bits& wobbles = pairs_with_[letters_[i] == kG ? kA : letters_[i] == kU ? kC : kN];
    for (int first = lowest; first <= highest; first += kMaskBits) {
      const uint64_t mask = partners(side, i, first), wobble = bits(wobbles, first);
      counts[0] += __builtin_popcountll(mask & ~wobble);
      counts[1] += __builtin_popcountll(mask & wobble);
    }
    return counts;
  }

 private:
  using Bits = std::vector<uint64_t>;  // with a word of padding in front

  static void set(Bits& bits, int k) { bits[k / 64 + 1] |= uint64_t{1} << (k % 64); }

  static uint64_t bits(const Bits& bits, int first) {
    RM_ASSERT(first >= -64);
    const int word = (first + 64) / 64, shift = (first + 64) % 64;
    return bits[word] >> shift | bits[word + 1] << 1 << (63 - shift);
  }

  static uint64_t between(int low, int high) {
    low = std::max(low, 0), high = std::min(high, kMaskBits - 1);
    return low > high ? 0 : (uint64_t{2} << high) - (uint64_t{1} << low);
  }

  const Problem& problem_;
  Padded<uint8_t> letters_;
  Bits pairs_with_[kLetters];  // by letters alone
  Bits free_for_[kLetters];    // and unconstrained
  std::vector<std::pair<int, int>> forbidden_;
};

}  // namespace rm
