// The branches of a multiloop: those of a best one, or those of one drawn at random.
#pragma once

#include <map>

#include "fill/solution.hpp"
#include "trace/picker.hpp"

namespace rm {

// The charts hold kSome exactly, and it bounds every other state, so a depth-first search through
// the junction automaton goes only a branch or two astray.
template <class R>
class MultiloopSearch {
 public:
  MultiloopSearch(const Solution<R>& solution, std::mt19937_64&)
      : solution_(solution), junction_(solution.multiloop), runs_(solution.problem.length + 1) {
    for (int k = 0; k < solution.problem.length; ++k)
      runs_[k + 1] =
          runs_[k] + (junction_.unpaired[k].is_zero() ? kNever : junction_.unpaired[k].raw);
  }

  // If weight × a reading of start..end from `state` gives the picker's total, adds its branches.
  bool offer(Picker<R>& picker, R weight, Side side, int state, int start, int end,
             PairList& found) {
    end_ = end, found_ = &found;
    const int64_t budget = static_cast<int64_t>(picker.total.raw) - weight.raw;
    if (!(picker.done = reach(side, state, start, budget))) return false;
    while (rest_) {
      const auto [rest_side, p] = *rest_;
      const int64_t best = some(rest_side, p);
      if (!reach(rest_side, kOne, p, best) && !reach(rest_side, kTwo, p, best))
        throw std::logic_error("the traceback found no branches that give a stored value");
    }
    return true;
  }

 private:
  static constexpr int64_t kNever = int64_t{1} << 36;

  int64_t some(Side side, int p) const {
    const Chart<R>& chart = solution_.chart(side);
    if (p >= solution_.problem.length || !chart.stores(p, end_)) return kNever;
    if (side == kOutside ? p >= end_ + solution_.problem.span : p > end_) return kNever;
    return chart.some(p, end_).is_zero() ? kNever : chart.some(p, end_).raw;
  }
  int64_t none(Side side, int p) const {
    return side == kInside && p <= end_ + 1 ? runs_[end_ + 1] - runs_[p] : kNever;
  }

  // Searches as far as kNone, or as far as kSome, which it leaves in `rest_`.
  bool reach(Side side, int state, int p, int64_t budget) {
    if (state == kNone) return rest_.reset(), none(side, p) <= budget;
    if (state == kSome) return rest_.emplace(side, p), some(side, p) <= budget;
    if (is_left_by_jump(state)) return jump(side, state, p, budget);
    if (state != kOne && state != kTwo) return move_on(side, state, p, budget);
    // A run of unpaired nucleotides is a loop here, so that no input can make the search deep.
    // Ties go to the longest run, as they do in the exterior loop.
    const auto left_at = [&](int start) { return budget - (runs_[start] - runs_[p]); };
    int start = p;
    while (some(side, start) <= left_at(start)) ++start;
    while (start-- > p)
      if (move_on(side, state, start, left_at(start))) return true;
    return false;
  }

  // Tries each move that leaves the state.
  bool move_on(Side side, int state, int p, int64_t budget) {
    Move<R> moves[kStates];
    int count = 0;
    const auto define = [&](int from, auto... each) RM_INLINE_LAMBDA {
      if (from == state) ((moves[count++] = each), ...);
    };
    junction_.define_tails(p, define), junction_.define_states(p, define);
    return std::any_of(moves, moves + count, [&](const Move<R>& move) {
      return move.to != state && !move.weight.is_zero() &&
             reach(side, move.to, p + move.reads, budget - move.weight.raw);
    });
  }

  bool jump(Side side, int state, int p, int64_t budget) {
    const bool more = kMoreJumps.has(state);
    const int use = use_of(state);
    const int64_t bonus = solution_.loops.tables.best_bonus.raw;
    bool done = false;
    solution_.for_each_branch(side, p, end_, [&](const Branch<R>& branch, bool wobble, Side rest) {
      if (done || origin(use, wobble, more) != state || branch.weight(use).is_zero()) return;
      const int after = branch.end + 1;
      const int64_t left = budget - branch.weight(use).raw;
      done = bonus + (more ? some(rest, after) : none(rest, after)) <= left &&
             reach(rest, branch.target(use, wobble, more), after, left);
      if (done) found_->push_back({p, branch.end});
    });
    return done;
  }

  const Solution<R>& solution_;
  const Junction<R>& junction_;
  std::vector<int64_t> runs_;  // the energy of leaving all before each position unpaired
  int end_ = 0;
  PairList* found_ = nullptr;
  std::optional<std::pair<Side, int>> rest_;
};

// The charts don't keep the junction automaton's states, so they are recomputed for the loop's end,
// and kept for later samples.
template <class R>
class MultiloopSampler {
 public:
  MultiloopSampler(const Solution<R>& solution, std::mt19937_64& random)
      : solution_(solution), random_(random) {}

  // Offers weight × the readings of start..end from `state`. If taken, adds one's branches.
  bool offer(Picker<R>& picker, R weight, Side, int state, int start, int end, PairList& found) {
    // kSome is in the chart, so it needs no chain unless it is taken.
    const auto value = state == kSome ? solution_.inside.some(start, end).total()
                                      : chain(start, end).at(state, start);
    if (!picker.takes(weight.total() * value)) return false;
    const auto branches = [&](int p, auto visit) {
      solution_.for_each_branch(kInside, p, end, visit);
    };
    follow_chain(chain(start, end), state, start, branches, random_, found);
    return true;
  }

 private:
  static constexpr size_t kMostRows = 1 << 19;  // about 200 MB

  const Chain<R>& chain(int start, int end) {
    if (rows_ > kMostRows) chains_.clear(), rows_ = 0;
    Chain<R>& chain = chains_.try_emplace(end, solution_.multiloop, end + 1).first->second;
    const int filled = chain.lowest();
    chain.grow_to(start);
    for (int p = filled - 1; p >= start; --p, ++rows_) {
      solution_.for_each_branch(kInside, p, end, [&](const Branch<R>& branch, bool wobble, Side) {
        chain.add_branch(p, branch, wobble);
      });
      chain.finish(p);
    }
    return chain;
  }

  const Solution<R>& solution_;
  std::mt19937_64& random_;
  std::map<int, Chain<R>> chains_;  // by end
  size_t rows_ = 0;
};

}  // namespace rm
