// Multiloops and the exterior loop, with their dangles, mismatches and coaxial stacks.
//
// A loop is read 5' to 3' by an automaton. The value of a state at position p covers every way to
// read the rest of the loop, from p to the loop's end. A move either stays at p, or reads one
// unpaired nucleotide, or jumps over a branch. Each structure, with each choice of stacking, is
// exactly one path. fill/chain.hpp runs the automaton for one end, fill/segments.hpp for 64 ends at
// once.
#pragma once

#include "energy/loops.hpp"

namespace rm {

template <class R>
class Junction {
 public:
  Junction(const Loops<R>& loops, LoopKind kind)
      : loops(loops),
        unpaired(kind == LoopKind::kMultiloop ? loops.in_multiloop : loops.in_exterior),
        t_(loops.tables),
        letters_(loops.letters),
        per_branch_(kind == LoopKind::kMultiloop ? t_.multiloop_branch : R::one()),
        efn2_(loops.problem.rules == Rules::kEfn2),
        branches_(t_.unit_branches(kind, efn2_)) {}

  const Loops<R>& loops;
  const Padded<R>& unpaired;

  RM_INLINE R bare(int i, int k, R value) const {
    return value * per_branch_ * loops.helix_end(i, k);
  }

  // The pair (i,k) as a branch; `value` covers all that it encloses.
  RM_INLINE Branch<R> branch(int i, int k, R value) const {
    RM_ASSERT(loops.type(i, k) != kNoPair);
    const Branch<R>& unit = branches_[loops.type(k, i)][letters_[k + 1]][letters_[i - 1]];
    return {k, unit.after_mismatch, value * unit.bare, value * unit.lent, value * unit.borrowing};
  }

  // Each of the next two calls define(state, moves...) for some states at p, after the states
  // that those moves lead to. First, the moves into the unpaired tail that ends a multiloop.
  template <class Define>
  RM_INLINE void define_tails(int p, Define define) const {
    define(kSkipLast, read(kNone, unpaired[p]));
    for (const bool wobble : {false, true})
      if (const int before = type_ending_at(p - 1, wobble); before != kNoPair)
        define(twin(kAfterLast, wobble), stay(kNone),
               read(kNone, unpaired[p] * t_.dangle3[before][letters_[p]]));
  }

  // All other moves. Eq. 18 to 20: the nucleotide's link is part of `unpaired`.
  template <class Define>
  RM_INLINE void define_states(int p, Define define) const {
    const R u = unpaired[p];
    const Letter letter = letters_[p];
    define(kBorrowingAny, stay(kBorrowingLast), stay(kBorrowingMore));
    for (const int wobble : {0, 1})
      define(twin(kBareAny, wobble), stay(twin(kBareLast, wobble)), stay(twin(kBareMore, wobble)));

    const R dangle5[2] = {u * t_.dangle5[type_starting_at(p + 1, false)][letter],
                          u * t_.dangle5[type_starting_at(p + 1, true)][letter]};
    for (const bool more : {false, true}) {
      const int state = more ? kTwo : kOne;
      define(state, read(state, u),                             // . ...
             stay(origin(kOpen, false, more)),                  // (   ) ...
             read(origin(kLent, false, more), u),               // .(   ). ...   terminal mismatch
             read(origin(kBare, false, more), dangle5[false]),  // .(   ) ...    5' dangle
             read(origin(kBare, true, more), dangle5[true]));
    }
    define(kSome, stay(kOne), stay(kTwo));

    define(kSkipMore, read(kSome, u));
    for (const bool wobble : {false, true})
      if (const int before = type_ending_at(p - 1, wobble); before != kNoPair)
        define(twin(kAfterMore, wobble),
               stay(kSome),                                        // (   ) ...
               read(kSome, u * t_.dangle3[before][letter]),        // (   ). ...   3' dangle
               read(kBorrowingAny, u),                             // (   ).(   ).
               stay(kBareAny, flush_after(p - 1, wobble, false)),  // (   )(   )
               stay(kBareGuAny, flush_after(p - 1, wobble, true)));
    const auto define_mismatched = [&](State state, MismatchClass mismatch) RM_INLINE_LAMBDA {
      define(state, read(kSome, u),                                 // .(   ). ...
             read(kBareAny, across_after(p - 1, mismatch, false)),  // .(   ).(   )
             read(kBareGuAny, across_after(p - 1, mismatch, true)));
    };
    define_mismatched(kMismatchedMore, kCannotPair);
    define_mismatched(kPairableMore, kCouldPair);
    if (efn2_) define_mismatched(kPairableGuMore, kCouldWobble);
  }

  static Move<R> stay(int to, R weight = R::one()) { return {to, 0, weight}; }
  static Move<R> read(int to, R weight) { return {to, 1, weight}; }

  // What every multiloop closed by (i,j) pays, on top of a weight from the two functions below.
  RM_INLINE R closure(int i, int j) const { return bare(i, j, t_.multiloop_initiation); }

  // Eq. 21. Calls visit(weight, state, start, end) for each way to close a multiloop, except with
  // a stack on its last branch.
  template <class Visit>
  RM_INLINE void for_each_opening(int i, int j, Visit visit) const {
    const int closing = loops.type(i, j), after_i = letters_[i + 1], before_j = letters_[j - 1];
    const R left = unpaired[i + 1], right = unpaired[j - 1];
    const R mismatched = left * right * t_.terminal_mismatch[closing][after_i][before_j];
    visit(R::one(), kTwo, i + 1, j - 1);                               // ( ... )
    visit(left * t_.dangle3[closing][after_i], kTwo, i + 2, j - 1);    // (. ... )
    visit(right * t_.dangle5[closing][before_j], kTwo, i + 1, j - 2);  // ( ... .)
    visit(mismatched, kTwo, i + 2, j - 2);                             // (. ... .)
    visit(left, kBorrowingMore, i + 2, j - 1);                         // (.(   ). ... )
#pragma GCC unroll 2
    for (const int wobble : {0, 1}) {
      // ((   ) ... )
      visit(t_.stack[closing][type_starting_at(i + 1, wobble)], twin(kBareMore, wobble), i + 1,
            j - 1);
      // (.(   ) ... .)
      visit(mismatched * coaxial(mismatch_class(after_i, before_j), wobble),
            twin(kBareMore, wobble), i + 2, j - 2);
    }
  }

  // (   )(   )   A branch that ends at k, GU or not, and the next one, GU or not.
  RM_INLINE R flush_after(int k, bool first, bool second) const {
    return t_.stack[type_ending_at(k, first)][type_starting_at(k + 1, second)];
  }
  // .(   ).(   )   The same across the first's mismatch, which lent_last() adds.
  RM_INLINE R across_after(int k, int mismatch, bool second) const {
    return unpaired[k + 1] * coaxial(mismatch, second);
  }
  RM_INLINE R lent_last(int q, const Branch<R>& last) const { return last.lent * unpaired[q - 1]; }
  // (. ... (   ).)   Times the last branch, bare.
  RM_INLINE R across_closing(int i, int j) const {
    return unpaired[i + 1] * unpaired[j - 1] * loops.mismatch(t_.terminal_mismatch, i, j) *
           t_.coaxial[mismatch_class(letters_[j - 1], letters_[i + 1])];
  }

  // Calls visit(weight, start, end) for each stack of (i,j) on a last branch; start..end must then
  // hold kSome.
  template <class Visit>
  void for_each_stack_on_last(int i, int j, int q, const Branch<R>& last, Visit visit) const {
    const bool wobble = is_wobble(loops.type(i, j));
    const int k = last.end, mismatch = mismatch_class(letters_[k + 1], letters_[q - 1]);
    if (k == j - 1)  // ( ... (   ))
      visit(last.bare * flush_after(k, is_wobble(loops.type(q, k)), wobble), i + 1, q - 1);
    if (k == j - 2) {  // ( ... .(   ).)
      visit(lent_last(q, last) * across_after(k, mismatch, wobble), i + 1, q - 2);
      visit(across_closing(i, j) * last.bare, i + 2, q - 1);
    }
  }

 private:
  // The type, seen from the loop, of a branch that starts or ends at a position.
  RM_INLINE int type_starting_at(int p, bool wobble) const {
    return kPairType[kPartner[letters_[p]][wobble]][letters_[p]];
  }
  RM_INLINE int type_ending_at(int p, bool wobble) const {
    return kPairType[letters_[p]][kPartner[letters_[p]][wobble]];
  }

  // A branch on the mismatch of the branch before it. efn2 looks the two up in the other order.
  RM_INLINE R coaxial(int mismatch, bool wobble) const {
    const bool could_pair = mismatch == kCouldPair || mismatch == kCouldWobble;
    return t_.coaxial[could_pair && !efn2_ ? (wobble ? kCouldWobble : kCouldPair) : mismatch];
  }

  const Tables<R>& t_;
  const Padded<Letter>& letters_;
  const R per_branch_;
  const bool efn2_;
  const typename Tables<R>::Branches& branches_;
};

}  // namespace rm
