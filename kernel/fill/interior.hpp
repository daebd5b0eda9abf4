// Stacks, bulges and internal loops for the pairs of one row of a panel.
//
// The smallest loops are looked up one by one. Every larger one is a product of a factor for the
// outer pair, one for each arm, one for the two sizes, and one for the inner pair. A window of
// recent rows holds each inner pair times its factor, so the rest is vector dot products: along a
// row of the window, or down a column where the arm before j has a fixed length.
#pragma once

#include "fill/chart.hpp"
#include "support/products.hpp"

namespace rm {

template <class R>
class Interior {
 public:
  explicit Interior(const Loops<R>& loops)
      : loops_(loops),
        max_loop_(loops.problem.max_loop),
        reach_(reach_for(max_loop_)),
        sizes_(reach_ * reach_, R::zero()),
        bulge_sizes_(reach_, R::zero()),
        sizes_nx1_(reach_, R::zero()),
        column_weights_(kColumnLayers * 2 * reach_),
        arms_(kColumns * kArmLayers * reach_),
        window_(window_size()),
        columns_(kColumns * kColumnLayers * reach_),
        in_columns_(reach_) {
    for (int p = 0; p < 2 * reach_; ++p) general_rows_.push_back(row(kGeneral, p, reach_));
    for (int a = 2; a <= max_loop_; ++a) {
      bulge_sizes_[a] = loops.bulge_size(a);
      if (a >= 3 && a < max_loop_) sizes_nx1_[a] = loops.internal_size(a, 1);
    }
    const auto size = [&](int a, int b) -> R& {
      const int vector = (b - kShortest) / kLanes<R>;
      return sizes_[(vector * reach_ + a) * kLanes<R> + lane_of(b) % kLanes<R>];
    };
    for (int b = kShortest; b <= max_loop_; ++b)
      for (int a = std::max(2, kSmallestGeneral - b); a <= std::min(b, max_loop_ - b); ++a)
        size(a, b) = size(b, a) = loops.internal_size(a, b);
  }

  // The panel's closing pairs end at first_column + 2 and later.
  void start_panel(int first_column) {
    first_column_ = first_column;
    std::fill_n(present_, kSmallRows, 0);
    std::fill(in_columns_.begin(), in_columns_.end(), 0);
    clear(window_.data(), {0, window_size()});
    clear(columns_.data(), {0, kColumns * kColumnLayers * reach_});
    for (int lane = 0; lane < Pairing::kMaskBits; ++lane) {
      const int j = first_column + 2 + lane;
      if (j >= loops_.problem.length) break;
      R* arms = &arms_[lane * kArmLayers * reach_];
      clear(arms, {0, kArmLayers * reach_});
      for (int b = kShortest, longest = std::min(max_loop_, j); b <= longest; ++b) {
        const R arm = loops_.arms_from(kInternalArm, j - b)[b];
        arms[lane_of(b)] = arm;
        arms[reach_ + lane_of(b)] = bulge_sizes_[b] * loops_.arms_from(kBulgeArm, j - b)[b];
        arms[2 * reach_ + lane_of(b)] = sizes_nx1_[b] * arm;
      }
    }
  }

  // Makes the finished row p available as inner pairs.
  void add_row(int p, Span<Pair<R>> pairs) {
    with_reach([&](auto reach) RM_INLINE_LAMBDA { add_row(p, pairs, reach); });
  }

  // For each bit `lane` of `closing`, sets values[lane] to the sum over all loops between the pair
  // (i, first_column + 2 + lane) and one inner pair.
  void close(int i, uint64_t closing, R* values) {
    with_reach([&](auto reach) RM_INLINE_LAMBDA { close_large(i, closing, values, reach); });
    const int first_closing = first_column_ + 2;
    const auto add_small = [&](int a, int b) RM_INLINE_LAMBDA {
      if (a + b > max_loop_) return;
      const R* inner = row(kPlain, i + 1 + a, reach_) + 1 - b;
      const Mask present = present_[(i + 1u + a) % kSmallRows] >> (kMaskOrigin + 1 - b);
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
  // The general layer has `reach` rows, and lies after the others, which have kSmallRows each.
  enum Layer { kPlain, kBulge, k1xn, kSmallLayers, kGeneral = kSmallLayers };
  static constexpr int kMaskOrigin = 2, kSmallRows = 4, kArmLayers = 3, kColumnLayers = 2;
  static constexpr int kUsualReach = 32, kLargestGroup = 8;
  static constexpr int kShortest = 2;         // the shortest arm before j that lies along a row
  static constexpr int kSmallestGeneral = 6;  // smaller internal loops have tables of their own

  // The window cycles through `reach` rows, and starts as many columns before the panel.
  static int reach_for(int max_loop) {
    int reach = kUsualReach;
    while (reach < max_loop + 2) reach *= 2;
    return reach;
  }
  int window_size() const { return (kSmallLayers * kSmallRows + reach_) * (reach_ + kColumns); }

  // The compiler does better when it knows the reach.
  template <class Visit>
  RM_INLINE void with_reach(Visit visit) {
    reach_ == kUsualReach ? visit(Constant<kUsualReach>{}) : visit(reach_);
  }

  // Vectors run along a row of the window, so in them the arm before j gets shorter.
  int lane_of(int b) const { return reach_ - 1 - (b - kShortest); }

  RM_INLINE R* row(int layer, int p, ptrdiff_t reach) const {
    const ptrdiff_t rows = layer == kGeneral ? reach : kSmallRows;
    return &window_[(layer * kSmallRows + (p & (rows - 1))) * (reach + kColumns) + reach];
  }
  // The cycle of rows for bulges, then that for n×1 loops.
  RM_INLINE R* down_column(int column, ptrdiff_t reach) const {
    RM_ASSERT(within(column, 0, kColumns));
    return &columns_[column * kColumnLayers * reach];
  }

  RM_INLINE void add_row(int p, Span<Pair<R>> pairs, int reach) {
    R *plain = row(kPlain, p, reach), *bulge = row(kBulge, p, reach),
      *one_by_n = row(k1xn, p, reach), *general = row(kGeneral, p, reach);
    for (R* layer : {bulge, one_by_n, general}) clear(layer, {-reach, kColumns});
    const int slot = p & (reach - 1);
    for (uint64_t bits = in_columns_[slot]; bits; bits &= bits - 1) {
      R* down = down_column(__builtin_ctzll(bits), reach) + slot;
      down[0] = down[reach] = R::zero();
    }
    Mask present = 0;
    for (const Pair<R>* pair = pairs.last; pair-- != pairs.first;) {
      const int q = pair->end, column = q - first_column_;
      if (column >= kColumns) continue;
      if (column < -reach) break;
      const R value = pair->value, in_bulge = value * loops_.helix_end(q, p);
      const R in_1xn = value * loops_.mismatch(loops_.tables.internal_1xn_mismatch, q, p);
      general[column] = value * loops_.mismatch(loops_.tables.internal_mismatch, q, p);
      plain[column] = value, bulge[column] = in_bulge, one_by_n[column] = in_1xn;
      if (column < -kMaskOrigin) continue;
      present |= Mask{1} << (column + kMaskOrigin);
      if (column < 0) continue;
      R* down = down_column(column, reach) + slot;
      down[0] = in_bulge, down[reach] = in_1xn;
    }
    in_columns_[slot] = static_cast<uint64_t>(present >> kMaskOrigin);
    present_[p % kSmallRows] = present;
  }

  RM_INLINE void close_large(int i, uint64_t closing, R* values, ptrdiff_t reach) {
    RM_ASSERT(closing != 0 && closing >> Pairing::kMaskBits == 0);
    int lanes[kColumns + kLargestGroup], count = 0;
    for (uint64_t bits = closing; bits; bits &= bits - 1) lanes[count++] = __builtin_ctzll(bits);
    std::fill_n(lanes + count, kLargestGroup - 1, lanes[count - 1]);
    weigh_columns(i, reach);

    Vector sums[kColumns + kLargestGroup];
    int done = 0;
    while (done < count) {
      const auto sum = [&](auto pairs) RM_INLINE_LAMBDA {
        sum_general<pairs>(i, lanes + done, sums + done, reach);
        done += pairs;
      };
      // Fewer than four pairs would take as long as four.
      if (const int left = count - done; left <= 4)
        sum(Constant<4>{});
      else if (left <= 6 || (left > kLargestGroup && left <= 10))
        sum(Constant<6>{});
      else
        sum(Constant<kLargestGroup>{});
    }
    // In loops of their own, these keep their weights in registers.
    Vector bulges[kColumns], loops_nx1[kColumns];
    const R* weights = &column_weights_[reach - ((i + 1) & (reach - 1))];
    for (int k = 0; k < count; ++k)
      bulges[k] = dot<kUsualReach>(down_column(lanes[k] + 1, reach), weights, reach);
    for (int k = 0; k < count; ++k)
      loops_nx1[k] =
          dot<kUsualReach>(down_column(lanes[k], reach) + reach, weights + 2 * reach, reach);
    for (int k = 0; k < count; ++k)
      values[lanes[k]] = sum_large(i, lanes[k], sums[k], bulges[k], loops_nx1[k], reach);
  }

  // The longest arm after i in a loop that ends at `lane` or before, with an arm of b or more
  // there.
  RM_INLINE int longest_with(int b, int i, int lane) const {
    const int j = first_column_ + 2 + lane;
    if (i < j) return std::min(max_loop_, j - i - kSmallestHairpin - 3) - b;
    return b < j ? std::min(max_loop_ - b, loops_.problem.length - i - 2) : 0;
  }

  // Multiplies the sizes by the arms after i.
  RM_INLINE void weigh_columns(int i, ptrdiff_t reach) {
    // Twice round the cycle, so that they can be read from any row on.
    const auto weigh = [&](R* out, const R* sizes, const R* factors) RM_INLINE_LAMBDA {
      for_each_vector<R>({0, static_cast<int>(reach)}, [&](ptrdiff_t a) RM_INLINE_LAMBDA {
        const Vector weights = R::times(load(sizes + a), load(factors + a));
        store(out + a, weights), store(out + reach + a, weights);
      });
    };
    weigh(&column_weights_[0], bulge_sizes_.data(), loops_.arms_from(kBulgeArm, i + 1));
    weigh(&column_weights_[2 * reach], sizes_nx1_.data(), loops_.arms_from(kInternalArm, i + 1));
  }

  // The shortest arm before j in the vector that starts this far back in a row.
  static int shortest_at(int back) { return kShortest + back - kLanes<R>; }

  // Loops with two arms of 2 or more. A group of pairs shares each load of the weights.
  template <int kPairs>
  RM_INLINE void sum_general(int i, const int* lanes, Vector* sums, ptrdiff_t reach) const {
    const R* after_i = loops_.arms_from(kInternalArm, i + 1);
    const R* const* general_rows = &general_rows_[(i + 1) & (reach - 1)];
    unrolled<kPairs>([&](int k) RM_INLINE_LAMBDA { sums[k] = broadcast(R::zero()); });
    for (int back = kLanes<R>, stop;
         (stop = longest_with(shortest_at(back), i, lanes[kPairs - 1])) >= 2; back += kLanes<R>) {
      Vector inner[kPairs];
      unrolled<kPairs>([&](int k) RM_INLINE_LAMBDA { inner[k] = broadcast(R::zero()); });
      const R* sizes = &sizes_[(back - kLanes<R>)*reach];
      for (ptrdiff_t a = 2; a <= stop; ++a) {
        const Vector weight = R::times(load(sizes + a * kLanes<R>), broadcast(after_i[a]));
        const R* window = general_rows[a] - back;
        asm("" : "+r"(window));  // so that the lanes stay in the same registers throughout
        unrolled<kPairs>([&](int k) RM_INLINE_LAMBDA {
          inner[k] = R::add_product(inner[k], weight, load(window + lanes[k]));
        });
      }
      const R* arms = &arms_[reach - back];
      unrolled<kPairs>([&](int k) RM_INLINE_LAMBDA {
        sums[k] = R::add_product(sums[k], inner[k], load(arms + lanes[k] * kArmLayers * reach));
      });
    }
  }

  // Adds the long bulges and the 1×n loops to the general ones, each with the outer pair's factor.
  RM_INLINE R sum_large(int i, int lane, Vector general, Vector bulges, Vector loops_nx1,
                        ptrdiff_t reach) const {
    const int j = first_column_ + 2 + lane;
    const R* arms = &arms_[(lane * kArmLayers + 1) * reach];
    bulges =
        R::plus(bulges, dot<kUsualReach>(row(kBulge, i + 1, reach) + lane - reach, arms, reach));
    const Vector loops_1xn =
        dot<kUsualReach>(row(k1xn, i + 2, reach) + lane - reach, arms + reach, reach);

    const R mismatch_1xn = loops_.mismatch(loops_.tables.internal_1xn_mismatch, i, j);
    const auto single = [&](int at) {
      return broadcast(loops_.arms_from(kInternalArm, at)[1] * mismatch_1xn);
    };
    Vector sum =
        R::times(general, broadcast(loops_.mismatch(loops_.tables.internal_mismatch, i, j)));
    sum = R::add_product(sum, bulges, broadcast(loops_.helix_end(i, j)));
    sum = R::add_product(sum, loops_1xn, single(i + 1));
    return reduce<R>(R::add_product(sum, loops_nx1, single(j - 1)));
  }

  const Loops<R>& loops_;
  const int max_loop_, reach_;
  Buffer<R> sizes_;                    // [vector of b][a][lane]
  Buffer<R> bulge_sizes_, sizes_nx1_;  // by the one long arm
  Buffer<R> column_weights_;           // those two, times the arm after this row's i
  Buffer<R> arms_;     // [column][general, bulge or 1×n][lane_of(b)]: the arm before j
  Buffer<R> window_;   // [layer][row of the cycle][column]
  Buffer<R> columns_;  // [column][bulge or n×1][row of the cycle]
  std::vector<uint64_t> in_columns_;    // the columns that each row of the cycle has a pair in
  std::vector<const R*> general_rows_;  // twice round the cycle
  Mask present_[kSmallRows];            // the pairs of the latest rows
  int first_column_ = 0;
};

}  // namespace rm
