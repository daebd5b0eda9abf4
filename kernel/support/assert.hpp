// Checks of indices and invariants, which scripts/check_sanitizers.sh runs. Many tables share an
// allocation, so AddressSanitizer alone would miss an index that strays from one into the next.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace rm {

#ifdef NDEBUG
inline constexpr bool kAsserts = false;
#define RM_ASSERT(condition) static_cast<void>(sizeof(condition))
#else
inline constexpr bool kAsserts = true;
// Unlike assert(), this doesn't spell out the function, whose name can run to kilobytes here.
#define RM_ASSERT(condition) \
  ((condition) ? void() : assertion_failed(__FILE__, __LINE__, #condition))
#endif

[[noreturn]]
__attribute__((cold, noinline)) inline void assertion_failed(const char* file, int line,
                                                             const char* condition) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

constexpr bool within(long long index, long long first, long long stop) {
  return first <= index && index < stop;
}

}  // namespace rm
