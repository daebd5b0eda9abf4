// Memory for tables. Getting fresh pages from the system takes as long as folding a short RNA, so
// each thread keeps a little of what it frees for its next call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "support/simd.hpp"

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

// An aligned array that starts uninitialised, so that parts that are never used cost nothing.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t count) {
    const Block block = take_block(count * sizeof(T));
    data_ = {static_cast<T*>(block.memory), Release{block.bytes}};
  }
  Buffer(size_t count, T value) : Buffer(count) { std::fill_n(data(), count, value); }
  T* data() const { return data_.get(); }
  T& operator[](size_t index) const { return data_.get()[index]; }
  // The items first..stop-1 will not be read again.
  void discard(size_t first, size_t stop) const {
    RM_ASSERT(first <= stop && stop * sizeof(T) <= data_.get_deleter().bytes);
    discard_part({data(), data_.get_deleter().bytes}, first * sizeof(T), stop * sizeof(T));
  }

 private:
  struct Release {
    size_t bytes;
    void operator()(T* memory) const { release_block({memory, bytes}); }
  };
  std::unique_ptr<T, Release> data_;
};

// One value a position, readable a little past either end of the sequence.
template <class T>
class Padded {
 public:
  static constexpr int kPadding = 8;
  Padded(int length, T outside) : values_(length + 2 * kPadding, outside) {}
  T& operator[](int position) { return values_[position + kPadding]; }
  const T& operator[](int position) const { return values_[position + kPadding]; }

 private:
  std::vector<T> values_;
};

template <class T>
struct Span {
  const T* first;
  const T* last;
  const T* begin() const { return first; }
  const T* end() const { return last; }
  int size() const { return static_cast<int>(last - first); }
};

// Asks for items that will soon be needed, where the processor can't guess them.
template <class T>
RM_INLINE void prefetch(const T* items, ptrdiff_t count) {
  const char* bytes = reinterpret_cast<const char*>(items);
  for (ptrdiff_t offset = 0; offset < count * ptrdiff_t{sizeof(T)}; offset += kCacheLine)
    __builtin_prefetch(bytes + offset, 0, 3);
}
template <class T>
RM_INLINE void prefetch(Span<T> items, int most = 1 << 30) {
  prefetch(items.first, std::min(items.size(), most));
}

// Lists in one allocation, each with a fixed capacity, so that threads can fill different ones.
template <class T>
class Lists {
 public:
  Lists() = default;
  template <class Capacity>
  Lists(size_t count, Capacity capacity) : items_(lay_out(count, capacity)) {}
  explicit Lists(size_t most_items) : items_(most_items) {}

  // Makes `count` empty lists, and returns how many items they can hold.
  template <class Capacity>
  size_t lay_out(size_t count, Capacity capacity) {
    ranges_.resize(count);
    size_t total = 0;
    for (size_t list = 0; list < count; ++list) {
      ranges_[list] = {total, total};
      total += capacity(list);
    }
    return total;
  }
  Span<T> operator[](size_t list) const {
    return {items_.data() + ranges_[list].begin, items_.data() + ranges_[list].end};
  }
  void push(size_t list, const T& item) {
    RM_ASSERT(list + 1 == ranges_.size() || ranges_[list].end < ranges_[list + 1].begin);
    items_[ranges_[list].end++] = item;
  }

 private:
  struct Range {
    size_t begin, end;
  };
  std::vector<Range> ranges_;
  Buffer<T> items_;
};

}  // namespace rm
