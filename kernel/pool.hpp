// Memory for tables. Getting fresh pages from the system takes as long as folding a short RNA, so
// each thread keeps a little of what it frees for its next call.
#pragma once

#include <cstddef>

namespace rm {

inline constexpr size_t kCacheLine = 64;

struct Block {
  void* memory;  // aligned to a cache line
  size_t bytes;
};

Block take_block(size_t bytes);
void release_block(Block block) noexcept;
// Lets the system have the pages between two offsets of a large block.
void discard_part(Block block, size_t first, size_t stop);

}  // namespace rm
