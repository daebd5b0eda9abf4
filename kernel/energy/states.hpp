// The states of the automaton that reads a multiloop or the exterior loop. junction.hpp has its
// moves, and docs/algorithms.md explains both.
#pragma once

#include <initializer_list>
#include <stdexcept>

#include "support/simd.hpp"

namespace rm {

// What the two letters of a mismatch could be.
enum MismatchClass : uint8_t {
  kCannotPair,
  kCouldPair,
  kCouldWobble,
  kHoldsUnknown,
  kMismatchClasses
};

// Names that end in Last describe the loop's last branch; those in More, one with others after it;
// those in Any, either. Gu marks a state's twin for a branch that is a GU pair.
enum State : uint8_t {
  // A branch starts at p, and ...
  kOpenLast,       // leaves p-1 alone
  kLentLast,       // holds p-1 in a mismatch
  kBorrowingLast,  // stacks on the branch before, across its own mismatch
  kBareLast,       // has nothing on its 3' side
  kBareGuLast,
  kOpenMore,
  kLentMore,
  kBorrowingMore,
  kBareMore,
  kBareGuMore,
  kBorrowingAny,
  kBareAny,
  kBareGuAny,
  // From p on there is ...
  kOne,   // one branch
  kTwo,   // two or more (the paper's wmb)
  kSome,  // one or more (the paper's W)
  // A branch ended at p-1, and ...
  kSkipMore,   // holds p in a mismatch
  kAfterMore,  // may use p
  kAfterGuMore,
  kMismatchedMore,  // holds p in a mismatch that the next branch may stack on
  kPairableMore,    // the same, where the mismatch's letters could pair
  kPairableGuMore,  // and could be GU, which only efn2 tells apart
  kNone,            // (no branch from p on)
  kSkipLast,
  kAfterLast,
  kAfterGuLast,
  kStates
};

// States that lie side by side, so that a table or a loop can cover just these.
struct StateGroup {
  int first, stop;
  // A constant group whose members are not consecutive does not compile.
  constexpr StateGroup(std::initializer_list<State> members)
      : first(*members.begin()), stop(first) {
    for (const State member : members)
      if (member != stop++) throw std::logic_error("the states of a group must be consecutive");
  }
  constexpr int size() const { return stop - first; }
  constexpr bool has(int state) const { return first <= state && state < stop; }
};

// Left by a jump over the last branch, or over an earlier one. All other states are left by moves.
inline constexpr StateGroup kLastJumps = {kOpenLast, kLentLast, kBorrowingLast, kBareLast,
                                          kBareGuLast};
inline constexpr StateGroup kMoreJumps = {kOpenMore, kLentMore, kBorrowingMore, kBareMore,
                                          kBareGuMore};
inline constexpr StateGroup kEitherJumps = {kBorrowingAny, kBareAny, kBareGuAny};
// Where a jump over an earlier branch lands, under any rules but efn2's.
inline constexpr StateGroup kLandings = {kSome,        kSkipMore,       kAfterMore,
                                         kAfterGuMore, kMismatchedMore, kPairableMore};
// Where a jump over the last branch lands.
inline constexpr StateGroup kTailStates = {kNone, kSkipLast, kAfterLast, kAfterGuLast};

// Tables that are indexed by state hold only the first so many.
inline constexpr int kCarriedStates = kLastJumps.stop;  // from one panel to the next
inline constexpr int kClosingStates = kSome + 1;        // all that a closing pair reads
inline constexpr int kRowStates = kTailStates.first;    // those with a row in a panel
static_assert(kLastJumps.first == 0 && kMoreJumps.first == kLastJumps.stop &&
              kTailStates.stop == kStates);
static_assert(kMoreJumps.stop <= kClosingStates && kTwo < kClosingStates);

constexpr bool is_left_by_jump(int state) { return state < kMoreJumps.stop; }

// The state, or its twin if the branch is a GU pair.
constexpr int twin(State state, bool wobble) { return state + wobble; }
static_assert(twin(kBareLast, true) == kBareGuLast && twin(kBareMore, true) == kBareGuMore &&
              twin(kBareAny, true) == kBareGuAny && twin(kAfterMore, true) == kAfterGuMore &&
              twin(kAfterLast, true) == kAfterGuLast);

// The state after an earlier branch that holds this mismatch. Nothing stacks on one with an N.
constexpr State after_mismatch(MismatchClass mismatch, bool efn2) {
  if (mismatch == kHoldsUnknown) return kSkipMore;
  if (mismatch == kCannotPair) return kMismatchedMore;
  return mismatch == kCouldWobble && efn2 ? kPairableGuMore : kPairableMore;
}

// The four ways to jump over a branch.
enum Use { kOpen, kLent, kBorrowing, kBare, kUses };

// The state that a jump leaves.
constexpr int origin(int use, bool wobble, bool more) {
  return (more ? kMoreJumps.first : kLastJumps.first) + use + (use == kBare && wobble);
}
static_assert(origin(kOpen, false, false) == kOpenLast &&
              origin(kLent, false, false) == kLentLast &&
              origin(kBorrowing, false, false) == kBorrowingLast &&
              origin(kBare, false, false) == kBareLast);

// The reverse: how a state's branch is jumped over.
constexpr int use_of(int state) {
  const int use = state - origin(kOpen, false, kMoreJumps.has(state));
  return use < kUses ? use : kBare;
}
static_assert(use_of(kLentMore) == kLent && use_of(kBareGuLast) == kBare);

template <class R>
struct Branch {
  int32_t end;
  State after_mismatch;  // the one that kLent leads to, if more branches follow
  R bare, lent, borrowing;

  RM_INLINE R weight(int use) const {
    return use == kLent ? lent : use == kBorrowing ? borrowing : bare;
  }
  RM_INLINE int target(int use, bool wobble, bool more) const {
    if (use == kOpen) return twin(more ? kAfterMore : kAfterLast, wobble);
    if (use == kBare) return more ? kSome : kNone;
    return !more ? int{kSkipLast} : use == kLent ? after_mismatch : int{kSkipMore};
  }
};

template <class R>
struct Move {
  int to;
  int reads;  // 1 if the move passes an unpaired nucleotide, else 0
  R weight;
};

enum class LoopKind { kMultiloop, kExterior };

}  // namespace rm
