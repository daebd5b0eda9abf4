// How large a problem's energies can get, which decides the arithmetic that is safe for it.
#pragma once

#include <cmath>

#include "energy/problem.hpp"

namespace rm {

struct Magnitudes {
  int largest_at = 0;  // the position of the largest term, or of one that is no number
  double largest = 0;  // that term's size
  double largest_unpaired = 0;
  int steps_per_kcal = 0;  // the finest at which no StepEnergy overflows; 0 if there is none

  explicit Magnitudes(const Problem& problem) {
    const int n = problem.length;
    // Sums of sizes, unlike maxima, keep NaN.
    std::vector<double> sizes(n), sums(n);
    const auto add_rows = [&](bool unpaired) {
      for (int term = 0; term < kTermRows; ++term) {
        if (is_paid_unpaired(term) != unpaired) continue;
        const double* row = problem.row(term);
        for (int k = 0; k < n; ++k)
          sizes[k] = std::max(sizes[k], std::abs(row[k])), sums[k] += std::abs(row[k]);
      }
    };
    add_rows(true);
    largest_unpaired = *std::max_element(sizes.begin(), sizes.end());
    add_rows(false);
    double window = 0, largest_window = 0;
    for (int k = 0; k < n; ++k) {
      if (std::isnan(sums[k])) sizes[k] = kInfinity;
      if (sizes[k] > largest) largest = sizes[k], largest_at = k;
      window += sizes[k] - (k >= problem.span ? sizes[k - problem.span] : 0);
      largest_window = std::max(largest_window, window);
    }
    // No nucleotide is worth more than a whole stack, or less than its share of the costliest
    // loops. It pays up to four terms: one for pairing, two for stacks and one for a link.
    const std::vector<double>& stacks = (*problem.parameters)["stack"];
    const double thermodynamic = std::max(3.4, -*std::min_element(stacks.begin(), stacks.end()));
    const double bound = thermodynamic * problem.span + 4 * largest_window;
    for (int steps = 10; steps <= 100000 && bound * steps < StepEnergy::kImpossible / 2;
         steps *= 10)
      steps_per_kcal = steps;
  }
};

}  // namespace rm
