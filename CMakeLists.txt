cmake_minimum_required(VERSION 3.21)
project(rnastructure_markov LANGUAGES CXX)

option(RM_SANITIZE "Build with asserts, AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Each instruction set gets a shared object of its own, so that the linker can never hand one set's
# copy of an inline function to a processor that lacks it.
function(add_kernel name vector_bytes)
  set(recursions kernel/ensemble.cpp kernel/evaluate.cpp kernel/minimum.cpp kernel/nesting.cpp
    kernel/support/memory.cpp)
  nanobind_add_module(${name} NOMINSIZE kernel/bindings.cpp ${recursions})
  target_include_directories(${name} PRIVATE kernel)
  target_compile_definitions(${name} PRIVATE
    RM_MODULE=${name} RM_VECTOR_BYTES=${vector_bytes} rm=rm_${name} ${RM_PLATFORM})
  target_compile_options(${name} PRIVATE -Wall -Wextra -ffp-contract=fast -fno-math-errno ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  if(RM_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE ${sanitizers} -O1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION rnastructure_markov/folding/native)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  set(RM_PLATFORM RM_HAS_X86_MODULES)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  add_kernel(avx2 32 ${avx2})
  # A sanitized build is slow to compile, and is only ever run on the machine that made it.
  if(RM_SANITIZE)
    file(STRINGS /proc/cpuinfo has_avx512 REGEX avx512f LIMIT_COUNT 1)
  endif()
  if(NOT RM_SANITIZE OR has_avx512)
    add_kernel(avx512 64 ${avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
  endif()
endif()
add_kernel(baseline 16)
