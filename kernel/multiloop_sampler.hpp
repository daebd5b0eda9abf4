// Draws the branches of a multiloop. The charts don't keep the junction automaton's states, so they
// are recomputed for the loop's end, and kept for later samples.
#pragma once

#include <map>

#include "picker.hpp"
#include "solution.hpp"

namespace rm {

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
