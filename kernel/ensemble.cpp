// The partition function, pair probabilities and samples.
#include "kernel.hpp"
#include "trace/traceback.hpp"

namespace rm {
namespace {

template <class R>
Ensemble sum_in(const Problem& problem, const EnsembleRequest& request, int threads,
                Monitor& monitor) {
  Solution<R> solution(problem, 1 / (*problem.parameters)["rt"].at(0), request.shifts);
  const double inside_share = request.probabilities || request.samples ? 0.3 : 1;
  monitor.stage(0, inside_share);
  solution.fill_inside(request.probabilities ? kOutside : kInside, threads, monitor);
  monitor.stage(inside_share, 1);

  Ensemble ensemble;
  ensemble.suffix_energies.resize(problem.length + 1);
  double shifts = 0;
  for (int start = problem.length - 1; start >= 0; --start) {
    if (request.shifts) shifts += request.shifts[start];
    ensemble.suffix_energies[start] = solution.suffix_energy(start) - shifts;
  }
  if (solution.exterior.total().is_zero()) {
    // Only log space can tell unsatisfiable constraints from underflow.
    if (request.shifts) throw OutOfRange();
    return ensemble;
  }

  if (request.probabilities) {
    solution.fill_outside(threads, monitor);
    size_t count = 0;
    for (int i = 0; i < problem.length; ++i) count += solution.inside.pairs(i).size();
    PairValues& pairs = ensemble.probabilities;
    pairs.starts.reserve(count), pairs.ends.reserve(count), pairs.values.reserve(count);
    solution.for_each_pair([&](int i, int j, R value) RM_INLINE_LAMBDA {
      RM_ASSERT(value.linear() < 1 + 1e-6);
      if (value.linear() > 0) pairs.add(i, j, std::min(1.0, value.linear()));
    });
  }
  if (request.samples == 0) return ensemble;
  ensemble.samples.resize(static_cast<size_t>(request.samples) * problem.length);
  Traceback<R> traceback(solution, request.seed);
  for (size_t sample = 0; sample < static_cast<size_t>(request.samples); ++sample) {
    traceback.trace(&ensemble.samples[sample * problem.length]);
    monitor.update(static_cast<double>(sample) / request.samples);
  }
  return ensemble;
}

}  // namespace

std::optional<Ensemble> sum_ensemble(const Problem& problem, const EnsembleRequest& request,
                                     int threads, Monitor& monitor) {
  if (!request.shifts) return sum_in<LogWeight>(problem, request, threads, monitor);
  try {
    return sum_in<Weight>(problem, request, threads, monitor);
  } catch (const OutOfRange&) {
    return std::nullopt;
  }
}

}  // namespace rm
