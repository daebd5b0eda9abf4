// What the kernel offers.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "energy/problem.hpp"
#include "support/pipeline.hpp"

namespace rm {

// One value for each pair i < j, in order of i, then j.
struct PairValues {
  std::vector<int32_t> starts, ends;
  std::vector<double> values;
  void add(int i, int j, double value) {
    starts.push_back(i), ends.push_back(j), values.push_back(value);
  }
};

struct Minimum {
  std::vector<int32_t> partners;        // empty if nothing satisfies the constraints
  std::vector<double> suffix_energies;  // of the sequence from each position on
};

// Energies are rounded to 1 / steps_per_kcal.
Minimum minimise(const Problem& problem, double steps_per_kcal, int threads, Monitor& monitor);

// The best structure that holds any given pair.
class BestByPair {
 public:
  BestByPair(const Problem& problem, double steps_per_kcal, int threads, Monitor& monitor);
  ~BestByPair();
  double minimum() const;
  PairValues pairs_within(double kcal) const;  // with their energies above the minimum
  std::vector<int32_t> best();
  std::vector<int32_t> best_with(int i, int j);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct EnsembleRequest {
  const double* shifts;  // see Loops; without them the sums run in log space
  bool probabilities;
  int samples;
  uint64_t seed;
};

struct Ensemble {
  std::vector<double> suffix_energies;
  PairValues probabilities;
  std::vector<int32_t> samples;  // a row of partners each
};

// Returns nothing if these shifts don't keep the weights in range.
std::optional<Ensemble> sum_ensemble(const Problem& problem, const EnsembleRequest& request,
                                     int threads, Monitor& monitor);

// The energy of the loop that each pair closes, at the pair's first position, and that of the
// exterior loop after the last position. The structure must be nested.
std::vector<double> evaluate(Problem problem, const int32_t* partners);

// The nested set of the given pairs with the largest sum of values, as partners.
std::vector<int32_t> heaviest_nested(int length, const PairValues& pairs, Monitor& monitor);

}  // namespace rm
