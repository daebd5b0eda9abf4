#include "support/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace rm {
namespace {

constexpr size_t kHugePage = 2 << 20;
#ifdef __SANITIZE_ADDRESS__
constexpr size_t kMostKept = 0;  // a block with room to spare would hide overruns
#else
constexpr size_t kMostKept = 64 << 20;
#endif

class Pool {
 public:
  ~Pool() {
    while (count_ > 0) std::free(remove(0).memory);
  }

  // The smallest kept block that fits without much waste, if any.
  Block take(size_t bytes) {
    int best = -1;
    for (int k = 0; k < count_; ++k)
      if (blocks_[k].bytes >= bytes && blocks_[k].bytes <= 3 * bytes &&
          (best < 0 || blocks_[k].bytes <= blocks_[best].bytes))
        best = k;
    return best < 0 ? Block{} : remove(best);
  }

  static bool would_keep(Block block) { return block.bytes <= kMostKept / 2; }

  void keep(Block block) {
    if (!would_keep(block)) return std::free(block.memory);
    while (count_ == kMostBlocks || bytes_ + block.bytes > kMostKept) std::free(remove(0).memory);
    blocks_[count_++] = block, bytes_ += block.bytes;
  }

 private:
  Block remove(int index) {
    const Block block = blocks_[index];
    std::copy(blocks_ + index + 1, blocks_ + count_--, blocks_ + index);
    bytes_ -= block.bytes;
    return block;
  }

  static constexpr int kMostBlocks = 96;
  Block blocks_[kMostBlocks];  // oldest first
  int count_ = 0;
  size_t bytes_ = 0;
};

thread_local Pool pool;

}  // namespace

Block take_block(size_t bytes) {
  bytes = std::max(bytes, kCacheLine);
  if (const Block kept = pool.take(bytes); kept.memory) return kept;
  const size_t alignment = bytes >= 2 * kHugePage ? kHugePage : kCacheLine;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting small pages in would take as long as the recursions that fill them.
  if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {memory, bytes};
}

void release_block(Block block) noexcept { pool.keep(block); }

void discard_part(Block block, size_t first, size_t stop) {
  if (Pool::would_keep(block)) return;  // pages and all
  const uintptr_t page = sysconf(_SC_PAGESIZE), base = reinterpret_cast<uintptr_t>(block.memory);
  const uintptr_t from = (base + first + page - 1) / page * page, to = (base + stop) / page * page;
  if (from < to) madvise(reinterpret_cast<void*>(from), to - from, MADV_DONTNEED);
}

}  // namespace rm
