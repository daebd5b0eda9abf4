// The energy of a given structure, with the best choice of dangles and coaxial stacks.
#include "fill/chain.hpp"
#include "kernel.hpp"

namespace rm {
namespace {

using R = RealEnergy;

// The best reading of the loop from `start` to `end`; `partners` gives its branches.
template <LoopKind kKind>
Chain<R, kKind> read_loop(const Junction<R>& junction, const int32_t* partners, int start,
                          int end) {
  Chain<R, kKind> chain(junction, end + 1);
  chain.grow_to(start);
  std::vector<int> positions;
  for (int p = start; p <= end + 1; p = p <= end && partners[p] > p ? partners[p] + 1 : p + 1)
    positions.push_back(p);
  for (auto p = positions.rbegin(); p != positions.rend(); ++p) {
    if (*p <= end && partners[*p] > *p)
      chain.add_branch(*p, junction.branch(*p, partners[*p], R::one()),
                       is_wobble(junction.loops.type(*p, partners[*p])));
    chain.finish(*p);
  }
  return chain;
}

R multiloop_energy(const Junction<R>& junction, const int32_t* partners, int i, int j, int last) {
  std::map<int, Chain<R>> chains;
  const auto at = [&](int state, int start, int end) {
    if (!chains.count(end))
      chains.emplace(end, read_loop<LoopKind::kMultiloop>(junction, partners, i + 1, end));
    return chains.at(end).at(state, start);
  };
  R best = R::zero();
  junction.for_each_opening(i, j, [&](R weight, int state, int start, int end) {
    if (!weight.is_zero()) best += weight * at(state, start, end);
  });
  junction.for_each_stack_on_last(i, j, last, junction.branch(last, partners[last], R::one()),
                                  [&](R weight, int start, int end) {
                                    if (!weight.is_zero()) best += weight * at(kSome, start, end);
                                  });
  return best * junction.closure(i, j);
}

}  // namespace

std::vector<double> evaluate(Problem problem, const int32_t* partners) {
  const int n = problem.length;
  problem.span = n, problem.max_loop = 0;  // loops of any size, and no tables for them
  for (int k = 0; k < n; ++k) problem.demands[k] = partners[k] == kUnpaired ? kMayPair : kMustPair;
  const Loops<R> loops(problem, 1);
  const Junction<R> multiloop(loops, LoopKind::kMultiloop), exterior(loops, LoopKind::kExterior);

  std::vector<double> energies(n + 1);
  for (int i = 0; i < n; ++i) {
    const int j = partners[i];
    RM_ASSERT(j == kUnpaired || (within(j, 0, n) && partners[j] == i));
    if (j < i) continue;
    int branches = 0, last = 0;
    for (int p = i + 1; p < j; ++p)
      if (partners[p] > p) ++branches, last = p, p = partners[p];
    const R loop = branches == 0   ? loops.hairpin(i, j)
                   : branches == 1 ? loops.two_pair_loop(i, j, last - i - 1, j - partners[last] - 1)
                                   : multiloop_energy(multiloop, partners, i, j, last);
    energies[i] = (loop * loops.pair(i, j)).raw;
  }
  energies[n] = read_loop<LoopKind::kExterior>(exterior, partners, 0, n - 1).at(kSome, 0).raw;
  return energies;
}

}  // namespace rm
