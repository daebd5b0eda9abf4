// The Python module. There is one for each instruction set, built from the same source.
// rnastructure_markov/folding/native/interface.pyi gives its types.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "energy/magnitudes.hpp"
#include "kernel.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace rm {
namespace {

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> to_vector(const Input<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
nb::object to_array(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::cast(nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner));
}

nb::tuple to_arrays(PairValues&& pairs) {
  return nb::make_tuple(to_array(std::move(pairs.starts)), to_array(std::move(pairs.ends)),
                        to_array(std::move(pairs.values)));
}

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// Runs work(monitor) without the GIL. Ctrl-C, or an exception from `progress`, stops it.
template <class Work>
auto run(const nb::object& progress, Work work) {
  Monitor monitor([&](double fraction) {
    const nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress.is_none()) progress(fraction);
  });
  const nb::gil_scoped_release release;
  return work(monitor);
}

// A Problem with the Python objects that it points into.
struct OwnedProblem {
  OwnedProblem(nb::object parameters, int rules, Input<uint8_t> letters, Input<double> terms,
               int span, int max_loop, bool isolated, Input<int32_t> partners,
               Input<uint8_t> demands, std::vector<std::pair<int, int>> forbidden)
      : parameters(parameters),
        letters(letters),
        terms(terms),
        problem{nb::cast<const Parameters*>(parameters),
                static_cast<Rules>(rules),
                static_cast<int>(letters.size()),
                letters.data(),
                terms.data(),
                span,
                max_loop,
                isolated,
                to_vector(partners),
                to_vector(demands),
                std::move(forbidden)} {
    const size_t n = letters.size();
    require(terms.size() == kTermRows * n && partners.size() == n && demands.size() == n,
            "an array doesn't fit the sequence");
    require(span >= 1 && span <= problem.length && max_loop >= 0, "a limit is out of range");
    magnitudes.emplace(problem);
  }
  nb::object parameters;
  Input<uint8_t> letters;
  Input<double> terms;
  Problem problem;
  std::optional<Magnitudes> magnitudes;

  int steps_per_kcal() const {
    require(magnitudes->steps_per_kcal > 0, "the energies are too large to add up");
    return magnitudes->steps_per_kcal;
  }
};

std::vector<std::string> usable_instruction_sets() {
  std::vector<std::string> names = {"baseline"};
#ifdef RM_HAS_X86_MODULES
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    names.push_back("avx2");
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
      names.push_back("avx512");
  }
#endif
  return names;
}

// The numbers that Python has its own copies of, so that a test can compare them.
std::map<std::string, int> constants() {
#define RM_NAMED(name)            \
  {                               \
    #name, static_cast<int>(name) \
  }
  return {
      // clang-format off
      RM_NAMED(kA), RM_NAMED(kC), RM_NAMED(kG), RM_NAMED(kU), RM_NAMED(kN),
      RM_NAMED(kCG), RM_NAMED(kGC), RM_NAMED(kGU), RM_NAMED(kUG), RM_NAMED(kAU), RM_NAMED(kUA),
      RM_NAMED(kNoPair),
      RM_NAMED(kCannotPair), RM_NAMED(kCouldPair), RM_NAMED(kCouldWobble), RM_NAMED(kHoldsUnknown),
      RM_NAMED(kPaired), RM_NAMED(kStacked), RM_NAMED(kStackLink),
      RM_NAMED(kInMultiloop), RM_NAMED(kInExterior), RM_NAMED(kTermRows),
      RM_NAMED(kShortArm), RM_NAMED(kEach), RM_NAMED(kFirst), RM_NAMED(kLast), RM_NAMED(kArmRows),
      RM_NAMED(arm_row(kHairpinArm, 0)), RM_NAMED(arm_row(kInternalArm, 0)),
      RM_NAMED(arm_row(kBulgeArm, 0)),
      RM_NAMED(kUnpaired), RM_NAMED(kAnyPartner), RM_NAMED(kNoPartner), RM_NAMED(kSmallestHairpin),
      RM_NAMED(kMayPair), RM_NAMED(kMustPair), RM_NAMED(kMustWobble),
      RM_NAMED(Rules::kFolding), RM_NAMED(Rules::kEnsemble), RM_NAMED(Rules::kEfn2),
      // clang-format on
  };
#undef RM_NAMED
}

void define(nb::module_& module) {
  // Parameters stay cached until the process ends, which nanobind would report as a leak.
  nb::set_leak_warnings(false);
  module.attr("has_asserts") = kAsserts;
  module.def("constants", constants);
  module.def("usable_instruction_sets", usable_instruction_sets);

  nb::class_<Parameters>(module, "Parameters")
      .def("__init__", [](Parameters* self, const std::map<std::string, Input<double>>& arrays) {
        std::map<std::string, std::vector<double>> copies;
        for (const auto& [name, array] : arrays) copies[name] = to_vector(array);
        new (self) Parameters(std::move(copies));
      });

  nb::class_<OwnedProblem>(module, "Problem")
      .def(nb::init<nb::object, int, Input<uint8_t>, Input<double>, int, int, bool, Input<int32_t>,
                    Input<uint8_t>, std::vector<std::pair<int, int>>>())
      .def_prop_ro("magnitudes", [](const OwnedProblem& self) {
        const auto& [largest_at, largest, largest_unpaired, steps_per_kcal] = *self.magnitudes;
        return nb::make_tuple(largest_at, largest, largest_unpaired, steps_per_kcal);
      });

  // Scores the structure in the same call, so that threads on short RNAs queue for the GIL once.
  module.def(
      "minimise",
      [](const OwnedProblem& owned, bool with_loops, int threads, nb::object progress) {
        std::vector<double> loops;
        Minimum minimum = run(progress, [&](Monitor& monitor) {
          Minimum found = minimise(owned.problem, owned.steps_per_kcal(), threads, monitor);
          if (with_loops && !found.partners.empty())
            loops = evaluate(owned.problem, found.partners.data());
          return found;
        });
        return nb::make_tuple(to_array(std::move(minimum.partners)),
                              to_array(std::move(with_loops ? loops : minimum.suffix_energies)));
      },
      "problem"_a, "with_loops"_a, "threads"_a, "progress"_a.none());

  nb::class_<BestByPair>(module, "BestByPair")
      .def(
          "__init__",
          [](BestByPair* self, const OwnedProblem& owned, int threads, nb::object progress) {
            run(progress, [&](Monitor& monitor) {
              new (self) BestByPair(owned.problem, owned.steps_per_kcal(), threads, monitor);
            });
          },
          "problem"_a, "threads"_a, "progress"_a.none(), nb::keep_alive<1, 2>())
      .def("minimum", &BestByPair::minimum)
      .def("pairs_within",
           [](const BestByPair& self, double kcal) { return to_arrays(self.pairs_within(kcal)); })
      .def("best", [](BestByPair& self) { return to_array(self.best()); })
      .def("best_with",
           [](BestByPair& self, int i, int j) { return to_array(self.best_with(i, j)); });

  module.def(
      "sum_ensemble",
      [](const OwnedProblem& owned, std::optional<Input<double>> shifts, bool probabilities,
         int samples, uint64_t seed, int threads, nb::object progress) -> nb::object {
        require(!shifts || shifts->size() == owned.letters.size(), "the shifts don't fit");
        const EnsembleRequest request{shifts ? shifts->data() : nullptr, probabilities, samples,
                                      seed};
        std::optional<Ensemble> ensemble = run(progress, [&](Monitor& monitor) {
          return sum_ensemble(owned.problem, request, threads, monitor);
        });
        if (!ensemble) return nb::none();
        return nb::make_tuple(to_array(std::move(ensemble->suffix_energies)),
                              to_arrays(std::move(ensemble->probabilities)),
                              to_array(std::move(ensemble->samples)));
      },
      "problem"_a, "shifts"_a.none(), "probabilities"_a, "samples"_a, "seed"_a, "threads"_a,
      "progress"_a.none());

  module.def("evaluate", [](const OwnedProblem& owned, Input<int32_t> partners) {
    require(partners.size() == owned.letters.size(), "the structure doesn't fit the sequence");
    return to_array(
        run(nb::none(), [&](Monitor&) { return evaluate(owned.problem, partners.data()); }));
  });

  module.def("heaviest_nested", [](int length, Input<int32_t> starts, Input<int32_t> ends,
                                   Input<double> values) {
    const PairValues pairs{to_vector(starts), to_vector(ends), to_vector(values)};
    return to_array(
        run(nb::none(), [&](Monitor& monitor) { return heaviest_nested(length, pairs, monitor); }));
  });
}

}  // namespace
}  // namespace rm

// The extra step expands RM_MODULE before NB_MODULE pastes it into names.
#define RM_DEFINE_MODULE(name) \
  NB_MODULE(name, module) { rm::define(module); }
RM_DEFINE_MODULE(RM_MODULE)
