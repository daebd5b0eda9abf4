// Minimum free energy, overall and for each pair.
#include "kernel.hpp"
#include "trace/traceback.hpp"

namespace rm {

Minimum minimise(const Problem& problem, double steps_per_kcal, int threads, Monitor& monitor) {
  Solution<StepEnergy> solution(problem, steps_per_kcal);
  solution.fill_inside(kInside, threads, monitor);
  Minimum minimum;
  for (int start = 0; start <= problem.length; ++start)
    minimum.suffix_energies.push_back(solution.suffix_energy(start));
  if (!solution.exterior.total().is_zero()) {
    minimum.partners.resize(problem.length);
    Traceback<StepEnergy>(solution).trace(minimum.partners.data());
  }
  return minimum;
}

struct BestByPair::State {
  State(const Problem& problem, double steps_per_kcal)
      : solution(problem, steps_per_kcal), traceback(solution) {}
  Solution<StepEnergy> solution;
  Traceback<StepEnergy> traceback;
};

BestByPair::BestByPair(const Problem& problem, double steps_per_kcal, int threads, Monitor& monitor)
    : state_(std::make_unique<State>(problem, steps_per_kcal)) {
  monitor.stage(0, 0.3);
  state_->solution.fill_inside(kOutside, threads, monitor);
  monitor.stage(0.3, 1);
  if (minimum() < kInfinity) state_->solution.fill_outside(threads, monitor);
}

BestByPair::~BestByPair() = default;

double BestByPair::minimum() const { return state_->solution.suffix_energy(0); }

PairValues BestByPair::pairs_within(double kcal) const {
  PairValues pairs;
  const Solution<StepEnergy>& solution = state_->solution;
  if (!solution.outside) return pairs;
  solution.for_each_pair([&](int i, int j, StepEnergy value) {
    const double excess = value.total().energy(solution.loops.per_kcal);
    RM_ASSERT(excess >= 0);
    if (excess <= kcal) pairs.add(i, j, excess);
  });
  return pairs;
}

std::vector<int32_t> BestByPair::best() {
  std::vector<int32_t> partners(state_->solution.problem.length);
  state_->traceback.trace(partners.data());
  return partners;
}

std::vector<int32_t> BestByPair::best_with(int i, int j) {
  std::vector<int32_t> partners(state_->solution.problem.length);
  state_->traceback.trace_through(i, j, partners.data());
  return partners;
}

}  // namespace rm
