// Stacks, bulges and internal loops for the pairs of one row of a panel.
//
// The smallest loops are looked up one by one. Every larger one is a product of a factor for the
// outer pair, one for each arm, one for the two sizes, and one for the inner pair. A window of
// recent rows holds each inner pair times its factor, so the rest is vector dot products: along a
// row of the window, or down a column where the arm before j has a fixed length.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class Interior {
 public:
  explicit Interior(const Loops<R>& loops)
      : loops_(loops),
        max_loop_(loops.problem.max_loop),
        chunks_((std::max(max_loop_, 4) - kShortest) / kLanes<R> + 1),
        reach_((chunks_ * kLanes<R> + kStep - 1) / kStep * kStep),
        width_(reach_ + kColumns),
        sizes_((max_loop_ + 1) * reach_, R::zero()),
        row_weights_((max_loop_ + 1) * reach_),
        arms_(kColumns * kArmLayers * reach_),
        bulge_sizes_(max_loop_ + 1),
        sizes_nx1_(max_loop_ + 1) {
    while (rows_ < std::max(max_loop_, 3) + 2) rows_ *= 2;
    window_ = Buffer<R>((kGeneral * kSmallRows + rows_) * width_);
    columns_ = Buffer<R>((kColumns + 1) * kColumnLayers * rows_);
    in_columns_.resize(rows_);
    for (int p = 0; p < 2 * rows_; ++p) general_rows_.push_back(row(kGeneral, p));
    for (int a = 0; a <= max_loop_; ++a) {
      bulge_sizes_[a] = a >= 2 ? loops.bulge_size(a) : R::zero();
      sizes_nx1_[a] = a >= 3 && a < max_loop_ ? loops.internal_size(a, 1) : R::zero();
    }
    for (int b = kShortest; b <= max_loop_; ++b) {
      for (int a = std::max(2, kSmallestGeneral - b); a <= std::min(b, max_loop_ - b); ++a)
        sizes_[a * reach_ + lane_of(b)] = sizes_[b * reach_ + lane_of(a)] =
            loops.internal_size(a, b);
    }
  }

  // The panel's closing pairs end at first_column + 2 and later.
  void start_panel(int first_column) {
    first_column_ = first_column;
    std::fill_n(present_, kSmallRows, 0);
    std::fill_n(window_.data(), (kGeneral * kSmallRows + rows_) * width_, R::zero());
    std::fill_n(columns_.data(), (kColumns + 1) * kColumnLayers * rows_, R::zero());
    std::fill(in_columns_.begin(), in_columns_.end(), 0);
    for (int lane = 0; lane < Pairing::kMaskBits; ++lane) {
      const int j = first_column + 2 + lane;
      if (j >= loops_.problem.length) break;
      R* arms = &arms_[lane * kArmLayers * reach_];
      std::fill_n(arms, kArmLayers * reach_, R::zero());
      for (int b = kShortest; b <= std::min(max_loop_, j); ++b) {
        const R arm = loops_.arm(kInternalArm, j - b, b);
        arms[lane_of(b)] = arm;
        arms[reach_ + lane_of(b)] = bulge_sizes_[b] * loops_.arm(kBulgeArm, j - b, b);
        arms[2 * reach_ + lane_of(b)] = sizes_nx1_[b] * arm;
      }
    }
  }

  // Makes the finished row p available as inner pairs.
  void add_row(int p, Span<Pair<R>> pairs) {
    R *plain = row(kPlain, p), *bulge = row(kBulge, p), *one_by_n = row(k1xn, p),
      *general = row(kGeneral, p);
    for (int column = -reach_; column < kColumns; column += kLanes<R>)
      for (R* layer : {bulge, one_by_n, general}) store(layer + column, broadcast(R::zero()));
    const int slot = p & (rows_ - 1);
    for (uint64_t bits = in_columns_[slot]; bits; bits &= bits - 1) {
      R* down = down_column(__builtin_ctzll(bits)) + slot;
      down[0] = down[rows_] = R::zero();
    }
    Mask present = 0;
    for (const Pair<R>* pair = pairs.last; pair-- != pairs.first;) {
      const int q = pair->end, column = q - first_column_;
      if (column >= kColumns) continue;
      if (column < -reach_) break;
      const R value = pair->value, end = loops_.helix_end(q, p);
      const R mismatch_1xn = loops_.mismatch(loops_.tables.internal_1xn_mismatch, q, p);
      const R mismatch = loops_.mismatch(loops_.tables.internal_mismatch, q, p);
      plain[column] = value, bulge[column] = value * end;
      one_by_n[column] = value * mismatch_1xn, general[column] = value * mismatch;
      if (column < -kMaskOrigin) continue;
      present |= Mask{1} << (column + kMaskOrigin);
      if (column < 0) continue;
      R* down = down_column(column) + slot;
      down[0] = value * end, down[rows_] = value * mismatch_1xn;
    }
    in_columns_[slot] = static_cast<uint64_t>(present >> kMaskOrigin);
    present_[p % kSmallRows] = present;
  }

  // For each bit `lane` of `closing`, sets values[lane] to the sum over all loops between the pair
  // (i, first_column + 2 + lane) and one inner pair.
  void close(int i, uint64_t closing, R* values) {
    int lanes[kColumns + kGroup], count = 0;
    for (uint64_t bits = closing; bits; bits &= bits - 1) lanes[count++] = __builtin_ctzll(bits);
    const int first_closing = first_column_ + 2, last_closing = first_closing + lanes[count - 1];
    // No pair starts further in than this.
    const int last_start =
        last_closing > i ? last_closing - kSmallestHairpin - 2 : loops_.problem.length - 1;
    const int longest = std::min(max_loop_, last_start - i - 1);
    if (longest < 0) return void(std::fill_n(values, kColumns, R::zero()));

    weigh_row(i, last_closing, longest);
    std::fill_n(lanes + count, kGroup - 1, lanes[count - 1]);
    Vector sums[kColumns + kGroup];
    int done = 0;
    for (; count - done > kGroup / 2; done += kGroup)
      sum_general<kGroup>(i, longest, lanes + done, sums + done);
    if (done < count) sum_general<kGroup / 2>(i, longest, lanes + done, sums + done);
    for (int k = 0; k < count; ++k) values[lanes[k]] = sum_large(i, lanes[k], sums[k]);

    const auto add_small = [&](int a, int b) __attribute__((always_inline)) {
      if (a + b > max_loop_) return;
      const R* inner = row(kPlain, i + 1 + a) + 1 - b;
      const Mask present = present_[(i + 1 + a) % kSmallRows] >> (kMaskOrigin + 1 - b);
      for (uint64_t bits = closing & static_cast<uint64_t>(present); bits; bits &= bits - 1) {
        const int lane = __builtin_ctzll(bits);
        values[lane].add_product(inner[lane], loops_.two_pair_loop(i, first_closing + lane, a, b));
      }
    };
    add_small(0, 0), add_small(0, 1), add_small(1, 0), add_small(1, 1), add_small(1, 2);
    add_small(2, 1), add_small(2, 2), add_small(2, 3), add_small(3, 2);
  }

 private:
  using Vector = typename R::Vector;
  using Mask = unsigned __int128;  // a bit for each column of the window from -kMaskOrigin on
  static constexpr int kMaskOrigin = 2, kSmallRows = 4, kArmLayers = 3, kColumnLayers = 2,
                       kGroup = 8;
  enum Layer { kPlain, kBulge, k1xn, kGeneral };
  static constexpr int kStep = 32;            // the window's sides are multiples of this
  static constexpr int kShortest = 2;         // the shortest arm before j that lies along a row
  static constexpr int kSmallestGeneral = 6;  // smaller internal loops have tables of their own

  // Vectors run along a row of the window, so in them the arm before j gets shorter.
  int lane_of(int b) const { return reach_ - 1 - (b - kShortest); }

  RM_INLINE R* row(int layer, int p) const {
    const int rows = layer == kGeneral ? rows_ : kSmallRows;
    return &window_[(layer * kSmallRows + (p & (rows - 1))) * width_ + reach_];
  }
  // The ring of rows for bulges, then that for n×1 loops. After the last column come their weights.
  RM_INLINE R* down_column(int column) const { return &columns_[column * kColumnLayers * rows_]; }

  // The longest arm after i that fits with any arm of a chunk, in a loop that ends at j or before.
  RM_INLINE int longest_with(int chunk, int i, int j) const {
    const int b = kShortest + chunk * kLanes<R>;
    if (b >= j) return 0;
    return (i < j ? std::min(max_loop_, j - i - kSmallestHairpin - 3) : max_loop_) - b;
  }

  void weigh_row(int i, int last_closing, int longest) {
    const R* arms = loops_.arms_from(kInternalArm, i + 1);
    const R* bulge_arms = loops_.arms_from(kBulgeArm, i + 1);
    const int rows = rows_;
    R* down = down_column(kColumns);
    for (int slot = 0; slot < kColumnLayers * rows; slot += kLanes<R>)
      store(down + slot, broadcast(R::zero()));
    const R *bulge_sizes = bulge_sizes_.data(), *sizes_nx1 = sizes_nx1_.data();
    for (int a = 2; a <= longest; ++a) {
      const int slot = (i + 1 + a) & (rows - 1);
      down[slot] = bulge_sizes[a] * bulge_arms[a], down[rows + slot] = sizes_nx1[a] * arms[a];
    }
    const ptrdiff_t stride = reach_;
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int stop = std::min(longest, longest_with(chunk, i, last_closing));
      const R* sizes = &sizes_[stride - (chunk + 1) * kLanes<R>];
      R* weights = &row_weights_[stride - (chunk + 1) * kLanes<R>];
#pragma GCC unroll 4
      for (int a = 2; a <= stop; ++a)
        store(weights + a * stride, R::times(broadcast(arms[a]), load(sizes + a * stride)));
    }
  }

  // Loops with two arms of 2 or more. A group of pairs shares each load of the weights.
  template <int kPairs>
  RM_INLINE void sum_general(int i, int longest, const int* lanes, Vector* sums) const {
    const ptrdiff_t stride = reach_;
    const R* const* general_rows = &general_rows_[(i + 1) & (rows_ - 1)];
    std::fill_n(sums, kPairs, broadcast(R::zero()));
    const int last_closing = first_column_ + 2 + lanes[kPairs - 1];
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int back = (chunk + 1) * kLanes<R>,
                stop = std::min(longest, longest_with(chunk, i, last_closing));
      if (stop < 2) break;
      Vector inner[kPairs];
#pragma GCC unroll 8
      for (Vector& sum : inner) sum = broadcast(R::zero());
      const R* weights = &row_weights_[3 * stride - back];
      for (int a = 2; a <= stop; ++a, weights += stride) {
        const Vector weight = load(weights);
        const R* window = general_rows[a] - back;
        asm("" : "+r"(window));  // so that the lanes stay in the same registers for every chunk
#pragma GCC unroll 8
        for (int k = 0; k < kPairs; ++k)
          inner[k] = R::add_product(inner[k], weight, load(window + lanes[k]));
      }
      const R* arms = &arms_[stride - back];
#pragma GCC unroll 8
      for (int k = 0; k < kPairs; ++k)
        sums[k] = R::add_product(sums[k], inner[k], load(arms + lanes[k] * kArmLayers * stride));
    }
  }

  // Adds the long bulges and the 1×n loops to the general ones, each with the outer pair's factor.
  RM_INLINE R sum_large(int i, int lane, Vector general) const {
    const int j = first_column_ + 2 + lane;
    const ptrdiff_t reach = reach_, rows = rows_;
    const R* arms = &arms_[(lane * kArmLayers + 1) * reach];
    const R *bulge_row = row(kBulge, i + 1) + lane - reach,
            *row_1xn = row(k1xn, i + 2) + lane - reach;
    const Vector before_j = dot(bulge_row, arms, reach),
                 loops_1xn = dot(row_1xn, arms + reach, reach);
    const R* weights = down_column(kColumns);
    const Vector after_i = dot(down_column(lane + 1), weights, rows);
    const Vector loops_nx1 = dot(down_column(lane) + rows, weights + rows, rows);

    const R mismatch = loops_.mismatch(loops_.tables.internal_mismatch, i, j);
    const R mismatch_1xn = loops_.mismatch(loops_.tables.internal_1xn_mismatch, i, j);
    const auto single = [&](int at) {
      return loops_.arms_from(kInternalArm, at)[1] * mismatch_1xn;
    };
    Vector sum = R::times(general, broadcast(mismatch));
    sum = R::add_product(sum, R::plus(before_j, after_i), broadcast(loops_.helix_end(i, j)));
    sum = R::add_product(sum, loops_1xn, broadcast(single(i + 1)));
    sum = R::add_product(sum, loops_nx1, broadcast(single(j - 1)));
    return reduce<R>(sum);
  }

  // `count` is a multiple of kStep.
  RM_INLINE static Vector dot(const R* a, const R* b, ptrdiff_t count) {
    Vector sum = broadcast(R::zero());
    for (const R* stop = a + count; a != stop; a += kStep, b += kStep)
#pragma GCC unroll 16
      for (int k = 0; k < kStep; k += kLanes<R>)
        sum = R::add_product(sum, load(a + k), load(b + k));
    return sum;
  }

  const Loops<R>& loops_;
  const int max_loop_, chunks_, reach_, width_;
  int rows_ = kStep, first_column_ = 0;
  Buffer<R> sizes_;        // [a][lane_of(b)]
  Buffer<R> row_weights_;  // the same, times the arm after this row's i
  Buffer<R> arms_;         // [column][general, bulge or 1×n][lane_of(b)]: the arm before j
  Buffer<R> window_;       // [layer][ring of rows][column]
  Buffer<R> columns_;      // [column][bulge or n×1][ring of rows]
  std::vector<uint64_t> in_columns_;  // the columns that each row of the ring has a pair in
  std::vector<R> bulge_sizes_, sizes_nx1_;
  std::vector<const R*> general_rows_;  // twice round the ring
  Mask present_[kSmallRows];            // the pairs of the latest rows
};

}  // namespace rm
