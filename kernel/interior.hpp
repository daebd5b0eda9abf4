// Stacks, bulges and internal loops for the pairs of one row of a panel.
//
// The smallest loops are looked up one by one. Every larger one is a product of a factor for the
// outer pair, one for each arm, one for the two sizes, and one for the inner pair. A window of
// recent rows holds each inner pair times its factor, so the rest is vector dot products.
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
        reach_(chunks_ * kLanes<R>),
        width_(reach_ + kColumns),
        sizes_((max_loop_ + 1) * reach_, R::zero()),
        row_weights_((max_loop_ + 1) * reach_),
        arms_(kColumns * kArmLayers * reach_),
        bulge_sizes_(max_loop_ + 1),
        sizes_nx1_(max_loop_ + 1) {
    while (rows_ < std::max(max_loop_, 3) + 2) rows_ *= 2;
    window_ = Buffer<R>(kLayers * (rows_ + 1) * width_);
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
    std::fill_n(window_.data(), kLayers * (rows_ + 1) * width_, R::zero());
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
      present |= Mask{column >= -kMaskOrigin} << (column + kMaskOrigin) % 128u;
    }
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

    // With an arm of 0 or 1 before j, the inner pairs lie down a column.
    PanelRow<R> bulges, nx1;
    const R* bulge_arms = loops_.arms_from(kBulgeArm, i + 1);
    const R* internal_arms = loops_.arms_from(kInternalArm, i + 1);
    sum_rows<false>(bulges.values, longest - 1, [&](int index) {
      const int a = index + 2;
      return WeightedRow<R>{bulge_sizes_[a] * bulge_arms[a], row(kBulge, i + 1 + a)};
    });
    sum_rows<false>(nx1.values, longest - 2, [&](int index) {
      const int a = index + 3;
      return WeightedRow<R>{sizes_nx1_[a] * internal_arms[a], row(k1xn, i + 1 + a)};
    });

    weigh_row(i, longest);
    std::fill_n(lanes + count, kGroup - 1, lanes[count - 1]);
    for (int k = 0; k < count; k += kGroup) close_group(i, longest, lanes + k, bulges, nx1, values);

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
  static constexpr int kMaskOrigin = 2, kSmallRows = 4, kArmLayers = 3, kGroup = 4;
  enum Layer { kPlain, kBulge, k1xn, kGeneral, kLayers };
  static constexpr int kShortest = 2;         // the shortest arm before j that lies along a row
  static constexpr int kSmallestGeneral = 6;  // smaller internal loops have tables of their own

  // Vectors run along a row of the window, so in them the arm before j gets shorter.
  int lane_of(int b) const { return reach_ - 1 - (b - kShortest); }

  RM_INLINE R* row(int layer, int p) const {
    return &window_[(layer * (rows_ + 1) + (p & (rows_ - 1))) * width_ + reach_];
  }

  // The longest arm after i that fits with any arm of a chunk.
  int longest_with(int chunk) const { return max_loop_ - kShortest - chunk * kLanes<R>; }

  void weigh_row(int i, int longest) {
    const R* arms = loops_.arms_from(kInternalArm, i + 1);
    const ptrdiff_t stride = reach_;
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int stop = std::min(longest, longest_with(chunk));
      const R* sizes = &sizes_[stride - (chunk + 1) * kLanes<R>];
      R* weights = &row_weights_[stride - (chunk + 1) * kLanes<R>];
      for (int a = 2; a <= stop; ++a)
        store(weights + a * stride, R::times(broadcast(arms[a]), load(sizes + a * stride)));
    }
  }

  // A group of pairs shares each load of the weights.
  RM_INLINE void close_group(int i, int longest, const int* lanes, const PanelRow<R>& bulges,
                             const PanelRow<R>& nx1, R* values) const {
    const ptrdiff_t stride = reach_;
    const R *bulge_row = row(kBulge, i + 1), *row_1xn = row(k1xn, i + 2);
    const R* const* general_rows = &general_rows_[(i + 1) & (rows_ - 1)];
    Vector sums[kGroup];
    for (Vector& sum : sums) sum = broadcast(R::zero());
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int back = (chunk + 1) * kLanes<R>, stop = std::min(longest, longest_with(chunk));
      if (stop < 2) break;
      Vector inner[kGroup];
      ptrdiff_t columns[kGroup];
      for (int k = 0; k < kGroup; ++k)
        inner[k] = broadcast(R::zero()), columns[k] = lanes[k] - back;
      const R* weights = &row_weights_[3 * stride - back];
      for (int a = 2; a <= stop; ++a, weights += stride) {
        const Vector weight = load(weights);
#pragma GCC unroll 4
        for (int k = 0; k < kGroup; ++k)
          inner[k] = R::add_product(inner[k], weight, load(general_rows[a] + columns[k]));
      }
#pragma GCC unroll 4
      for (int k = 0; k < kGroup; ++k)
        sums[k] = R::add_product(sums[k], inner[k],
                                 load(&arms_[(lanes[k] * kArmLayers + 1) * stride - back]));
    }

    const R one_after_i = loops_.arm(kInternalArm, i + 1, 1);
    for (int k = 0; k < kGroup; ++k) {
      const int lane = lanes[k], j = first_column_ + 2 + lane;
      const R* arms = &arms_[(lane * kArmLayers + 2) * stride];
      Vector long_bulges = broadcast(R::zero()), loops_1xn = long_bulges;
      for (int back = kLanes<R>; back <= stride; back += kLanes<R>) {
        long_bulges = R::add_product(long_bulges, load(bulge_row + lane - back), load(arms - back));
        loops_1xn =
            R::add_product(loops_1xn, load(row_1xn + lane - back), load(arms + stride - back));
      }
      const R end = loops_.helix_end(i, j);
      const R mismatch = loops_.mismatch(loops_.tables.internal_mismatch, i, j);
      const R mismatch_1xn = loops_.mismatch(loops_.tables.internal_1xn_mismatch, i, j);
      Vector sum = R::times(sums[k], broadcast(mismatch));
      sum = R::add_product(sum, long_bulges, broadcast(end));
      sum = R::add_product(sum, loops_1xn, broadcast(one_after_i * mismatch_1xn));
      R value = reduce<R>(sum);
      value.add_product(bulges.values[lane + 1], end);
      value.add_product(nx1.values[lane] * loops_.arm(kInternalArm, j - 1, 1), mismatch_1xn);
      values[lane] = value;
    }
  }

  const Loops<R>& loops_;
  const int max_loop_, chunks_, reach_, width_;
  int rows_ = 1, first_column_ = 0;
  Buffer<R> sizes_;        // [a][lane_of(b)]
  Buffer<R> row_weights_;  // the same, times the arm after this row's i
  Buffer<R> arms_;         // [column][general, bulge or 1×n][lane_of(b)]: the arm before j
  Buffer<R> window_;       // [layer][ring of rows][column]
  std::vector<R> bulge_sizes_, sizes_nx1_;
  std::vector<const R*> general_rows_;  // twice round the ring
  Mask present_[kSmallRows];            // the pairs of the latest rows
};

}  // namespace rm
