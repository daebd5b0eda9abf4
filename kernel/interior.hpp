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
        sizes_((std::max(max_loop_, 1) + 1) * reach_, R::zero()),
        row_weights_((max_loop_ + 1) * reach_),
        arms_(kColumns * 2 * reach_),
        bulge_sizes_(max_loop_ + 1),
        sizes_nx1_(max_loop_ + 1),
        general_rows_(max_loop_ + 1) {
    while (rows_ < std::max(max_loop_, 3) + 2) rows_ *= 2;
    window_ = Buffer<R>(kLayers * (rows_ + 1) * width_);
    for (int a = 0; a <= max_loop_; ++a) {
      bulge_sizes_[a] = a >= 2 ? loops.bulge_size(a) : R::zero();
      sizes_nx1_[a] = a >= 3 && a < max_loop_ ? loops.internal_size(a, 1) : R::zero();
    }
    for (int b = kShortest; b <= max_loop_; ++b) {
      sizes_[lane_of(b)] = bulge_sizes_[b];
      sizes_[reach_ + lane_of(b)] = sizes_nx1_[b];
      for (int a = std::max(2, kSmallestGeneral - b); a <= std::min(b, max_loop_ - b); ++a)
        sizes_[a * reach_ + lane_of(b)] = sizes_[b * reach_ + lane_of(a)] =
            loops.internal_size(a, b);
    }
  }

  // The panel's closing pairs end at first_column + 2 and later.
  void start_panel(int first_column) {
    first_column_ = first_column;
    std::fill_n(window_.data(), kLayers * (rows_ + 1) * width_, R::zero());
    for (int lane = 0; lane < Pairing::kMaskBits; ++lane) {
      const int j = first_column + 2 + lane;
      if (j >= loops_.problem.length) break;
      R* arms = &arms_[lane * 2 * reach_];
      std::fill_n(arms, 2 * reach_, R::zero());
      for (int b = kShortest; b <= std::min(max_loop_, j); ++b) {
        arms[lane_of(b)] = loops_.arm(kInternalArm, j - b, b);
        arms[reach_ + lane_of(b)] = loops_.arm(kBulgeArm, j - b, b);
      }
    }
  }

  // Makes the finished row p available as inner pairs.
  void add_row(int p, Span<Pair<R>> pairs) {
    for (int layer = 0; layer < kLayers; ++layer)
      for (int column = -reach_; column < kColumns; column += kLanes<R>)
        store(row(layer, p) + column, broadcast(R::zero()));
    for (const auto& [q, value] : tail_from(pairs, first_column_ - reach_)) {
      const int column = q - first_column_;
      if (column >= kColumns) break;
      row(kPlain, p)[column] = value;
      row(kBulge, p)[column] = value * loops_.helix_end(q, p);
      row(k1xn, p)[column] = value * loops_.mismatch(loops_.tables.internal_1xn_mismatch, q, p);
      row(kGeneral, p)[column] = value * loops_.mismatch(loops_.tables.internal_mismatch, q, p);
    }
  }

  // Sets values[k] to the sum over all loops between (i, ends[k]) and one inner pair. Both arrays
  // must have room to round `count` up to a whole group.
  static constexpr int kGroup = 4;
  void close(int i, int* ends, int count, R* values) {
    // No pair starts further in than this.
    const int last_start =
        ends[0] > i ? ends[count - 1] - kSmallestHairpin - 2 : loops_.problem.length - 1;
    const int longest = std::min(max_loop_, last_start - i - 1);
    if (longest < 0) return void(std::fill_n(values, count, R::zero()));
    weigh_row(i, longest);
    std::fill_n(ends + count, kGroup - 1, ends[count - 1]);
    for (int k = 0; k < count; k += kGroup) close_group(i, longest, ends + k, values + k);

    // With an arm of 0 or 1 before j, the inner pairs lie down a column.
    PanelRow<R> bulges, nx1;
    sum_rows<false>(bulges.values, longest - 1, [&](int index) {
      const int a = index + 2;
      return WeightedRow<R>{bulge_sizes_[a] * loops_.arm(kBulgeArm, i + 1, a),
                            row(kBulge, i + 1 + a)};
    });
    sum_rows<false>(nx1.values, longest - 2, [&](int index) {
      const int a = index + 3;
      return WeightedRow<R>{sizes_nx1_[a] * loops_.arm(kInternalArm, i + 1, a),
                            row(k1xn, i + 1 + a)};
    });

    for (int k = 0; k < count; ++k) {
      const int j = ends[k], column = j - 1 - first_column_;
      R sum = values[k];
      sum += bulges.values[column] * loops_.helix_end(i, j);
      sum += nx1.values[column - 1] * loops_.arm(kInternalArm, j - 1, 1) *
             loops_.mismatch(loops_.tables.internal_1xn_mismatch, i, j);
      const auto add_small = [&](int a, int b) __attribute__((always_inline)) {
        if (a + b <= max_loop_)
          sum += row(kPlain, i + 1 + a)[column - b] * loops_.two_pair_loop(i, j, a, b);
      };
      add_small(0, 0), add_small(0, 1), add_small(1, 0), add_small(1, 1), add_small(1, 2);
      add_small(2, 1), add_small(2, 2), add_small(2, 3), add_small(3, 2);
      values[k] = sum;
    }
  }

 private:
  using Vector = typename R::Vector;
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
    for (int a = 2; a <= longest; ++a) {
      general_rows_[a] = row(kGeneral, i + 1 + a);
      const Vector arm = broadcast(loops_.arm(kInternalArm, i + 1, a));
      for (int chunk = 0; a <= longest_with(chunk); ++chunk) {
        const int offset = (a + 1) * reach_ - (chunk + 1) * kLanes<R>;
        store(&row_weights_[offset], R::times(arm, load(&sizes_[offset])));
      }
    }
  }

  // A group of pairs shares each load of the weights.
  RM_INLINE void close_group(int i, int longest, const int* ends, R* values) const {
    ptrdiff_t columns[kGroup];  // where the shortest arm's inner pair would be, plus one
    const R* arms[kGroup];
    Vector sums[kGroup];
    for (int k = 0; k < kGroup; ++k) {
      columns[k] = ends[k] - kShortest - first_column_;
      arms[k] = &arms_[columns[k] * 2 * reach_ + reach_];
      sums[k] = broadcast(R::zero());
    }
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int back = (chunk + 1) * kLanes<R>, stop = std::min(longest, longest_with(chunk));
      if (stop < 2) break;
      Vector inner[kGroup];
      for (Vector& sum : inner) sum = broadcast(R::zero());
      const R* weights = &row_weights_[3 * reach_ - back];
      for (int a = 2; a <= stop; ++a, weights += reach_) {
        const Vector weight = load(weights);
        const R* pairs = general_rows_[a] - back;
#pragma GCC unroll 4
        for (int k = 0; k < kGroup; ++k)
          inner[k] = R::add_product(inner[k], weight, load(pairs + columns[k]));
      }
#pragma GCC unroll 4
      for (int k = 0; k < kGroup; ++k)
        sums[k] = R::add_product(sums[k], inner[k], load(arms[k] - back));
    }

    const R *bulge_row = row(kBulge, i + 1), *row_1xn = row(k1xn, i + 2);
    const R one_after_i = loops_.arm(kInternalArm, i + 1, 1);
    for (int k = 0; k < kGroup; ++k) {
      Vector bulges = broadcast(R::zero()), loops_1xn = bulges;
      for (int back = kLanes<R>; back <= reach_; back += kLanes<R>) {
        bulges =
            R::add_product(bulges, load(bulge_row + columns[k] - back),
                           R::times(load(&sizes_[reach_ - back]), load(arms[k] + reach_ - back)));
        loops_1xn =
            R::add_product(loops_1xn, load(row_1xn + columns[k] - back),
                           R::times(load(&sizes_[2 * reach_ - back]), load(arms[k] - back)));
      }
      const int j = ends[k];
      const Tables<R>& tables = loops_.tables;
      Vector sum = R::times(sums[k], broadcast(loops_.mismatch(tables.internal_mismatch, i, j)));
      sum = R::add_product(sum, bulges, broadcast(loops_.helix_end(i, j)));
      sum = R::add_product(
          sum, loops_1xn,
          broadcast(one_after_i * loops_.mismatch(tables.internal_1xn_mismatch, i, j)));
      values[k] = reduce<R>(sum);
    }
  }

  const Loops<R>& loops_;
  const int max_loop_, chunks_, reach_, width_;
  int rows_ = 1, first_column_ = 0;
  Buffer<R> sizes_;        // [a][lane_of(b)]
  Buffer<R> row_weights_;  // the same, times the arm after this row's i
  Buffer<R> arms_;         // [column][internal or bulge][lane_of(b)]: the arm before j
  Buffer<R> window_;       // [layer][ring of rows][column]
  std::vector<R> bulge_sizes_, sizes_nx1_;
  std::vector<const R*> general_rows_;
};

}  // namespace rm
