// Multiloops whose closing pair stacks on the last branch: a sum, over the branches that end just
// before the pair, of each one times the paper's W for the branches before it.
//
// Where W was known before this panel, the sum is taken for a whole block of rows at once. The rest
// is a dot product with the panel's own row of W.
#pragma once

#include <utility>

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction),
        lists_(size_t{2} * kColumns * most_rows),
        sums_(2 * kLists * kBlockRows),
        in_panel_(kColumns * kClosingKinds) {}

  // Branches will come from row `top` down. The chart with the branches before the last is complete
  // up to the column `known`.
  void start_panel(int first_column, int bottom, int top, int known) {
    first_column_ = first_column, top_ = top, known_ = known;
    lanes_ = std::min(Pairing::kMaskBits, junction_.loops.problem.length - first_column - 2);
    lay_out_lists(bottom);
    chunks_ = 0, summed_[0] = summed_[1] = false;
    // Lists of one kind whose branches end in the same letter need the same rows of W.
    order_.clear();
    int ends[kColumns];
    const auto by_letter =
        junction_.loops.sort_by_letters(first_column, first_column + lanes_ + 1, 1, ends);
    for (int letter = kA; letter <= kU; ++letter)
      for (int kind = 0; kind < kBranchKinds && kPartner[letter][kind / 2] != kN; ++kind)
        for (const int end : by_letter[letter])
          order_.push_back((end - first_column) * kBranchKinds + kind);
    for (int lane = 0; lane < lanes_; ++lane) {
      const int j = first_column + 2 + lane;
      for (const bool closing : {false, true})
        for (const int kind : {0, 1}) {
          stacks_[lane][closing][kind] = junction_.flush_after(j - 1, kind, closing);
          stacks_[lane][closing][kLentKind + kind] = junction_.across_after(j - 2, kind, closing);
        }
      if (known == first_column)
        for (int kind = 0; kind < kClosingKinds; ++kind)
          clear(in_panel(lane, kind), {0, in_panel_stop(lane)});
    }
  }

  // Rows must come in descending order. Pass the chart if q's block is under way.
  RM_INLINE void add(int q, bool wobble, const Branch<R>& last, const Chart<R>* chart) {
    const int column = last.end - first_column_;
    if (q == 0 || column > lanes_) return;
    // Nothing stacks on a mismatch that holds an N.
    const bool stacks = last.after_mismatch >= kMismatchedMore;
    const bool could_pair = last.after_mismatch > kMismatchedMore;
    const Entry entry = {q - 1, {last.bare, stacks ? junction_.lent_last(q, last) : R::zero()}};
    if (entry.before > known_) {
      const int before = entry.before - first_column_;
      add_in_panel(column - 1, wobble, before, entry.weights[0]);
      add_in_panel(column, kLentKind + could_pair, before - 1, entry.weights[1]);
      if (column < lanes_) in_panel(column, kAcrossClosing)[before] = entry.weights[0];
      return;
    }
    const int chunk = static_cast<unsigned>(top_ - q) / kChunk;
    const int list = column * kBranchKinds + 2 * wobble + could_pair;
    chunks_ = chunk + 1;
    lists_.push(chunk * kLists + list, entry);
    if (chart) add_to_block(q, list, entry, *chart);
  }

  void start_block(int row, const Chart<R>& chart) {
    summed_[block_parity(row)] = false;
    const int first = chart.columns(row).first;
    const R* origin = &chart.some(row - row % kBlockRows, first);
    for (int chunk = 0; chunk < chunks_ && top_ - chunk * kChunk > first; ++chunk) {
      R* sums = block_sums(row);
      const bool reaches_past = top_ - (chunk + 1) * kChunk - 1 <= first;
      struct List {
        int number;
        Span<Entry> now;
      } lists[kLists], *end = lists;
      for (const int number : order_) {
        Span<Entry> now = lists_[chunk * kLists + number];
        while (reaches_past && now.size() > 0 && now.last[-1].before <= first) --now.last;
        *end = {number, now};
        end += now.size() > 0;
      }
      // The columns of W for the next chunk, or for the first of the next block.
      const bool is_last = chunk + 1 == chunks_ || reaches_past;
      Span<R> coming = R::kMinimises ? Span<R>{}
                       : is_last     ? some_of_chunk(chart, row - kBlockRows, 0)
                                     : some_of_chunk(chart, row, chunk + 1);
      const int share = coming.size() / (end - lists + 1) + 1;
      for (const List* list = lists; list != end;) {
        const int count = count_alike<R>(
            list, end, [](const Entry& a, const Entry& b) { return a.before == b.before; });
        with_constant_count<R>(count, [&](auto alike) RM_INLINE_LAMBDA {
          if constexpr (!R::kMinimises) {
            prefetch(coming, alike * share);
            coming.first += std::min(alike * share, coming.size());
            for (const List* next = list + 3; next < std::min<const List*>(end, list + 3 + alike);
                 ++next)
              prefetch(next->now);
          }
          for (const int lent : {0, 1}) {
            R* outs[alike];
            const Entry* entries[alike];
            for (int k = 0; k < alike; ++k)
              outs[k] = sums + sum_of(list[k].number, lent) * kBlockRows,
              entries[k] = list[k].now.first;
            const ptrdiff_t skipped = first + lent;
            sum_rows<alike>(outs, {0, kBlockRows}, list->now.size(),
                            [&](ptrdiff_t index, int k) RM_INLINE_LAMBDA {
                              const Entry& entry = entries[k][index];
                              return WeightedRow<R>{entry.weights[lent],
                                                    origin + (entry.before - skipped) * kBlockRows};
                            });
          }
        });
        list += count;
      }
    }
  }

  // The sum over last branches for the closing pair (i,j), given the panel's W from i+1 and i+2.
  RM_INLINE R close(int i, int j, const R* next, const R* after_next) const {
    const int lane = j - first_column_ - 2;
    const bool wobble = is_wobble(junction_.loops.type(i, j));
    const R across_closing = junction_.across_closing(i, j);
    R sum = R::zero();
    if (known_ == first_column_) {
      const R *stacked = in_panel(lane, wobble), *across = in_panel(lane, kAcrossClosing);
      const int start =
          i < j ? std::max(0, i + kShortestBefore - first_column_) / kStep * kStep : 0;
      typename R::Vector on_branch = broadcast(R::zero()), on_mismatch = on_branch;
      for (int step = start; step < in_panel_stop(lane); step += kStep)
        for (int column = step; column < step + kStep; column += kLanes<R>) {
          on_branch = R::add_product(on_branch, load(stacked + column), load(next + column));
          on_mismatch =
              R::add_product(on_mismatch, load(across + column), load(after_next + column));
        }
      sum = reduce<R>(R::add_product(on_branch, on_mismatch, broadcast(across_closing)));
    }
    if (summed_[block_parity(i + 1)]) {
      const R *sums = row_sums(i + 1, lane), *stacks = stacks_[lane][wobble];
      for (const int kind : {0, 1}) {
        sum.add_product(stacks[kind], sums[(kBranchKinds + kind) * kBlockRows]);
        sum.add_product(stacks[kLentKind + kind], sums[(kLentKind + kind) * kBlockRows]);
      }
    }
    if (summed_[block_parity(i + 2)]) {
      const R* sums = row_sums(i + 2, lane);
      R bare = sums[0];
      bare += sums[kBlockRows];
      sum.add_product(across_closing, bare);
    }
    return sum;
  }

 private:
  // By the branch's end: bare (is it GU), then lent (could its mismatch pair).
  static constexpr int kLentKind = 2, kBranchKinds = 4, kLists = kColumns * kBranchKinds;
  // By the closing pair's end: on the branch (is the pair GU), then across its own mismatch.
  static constexpr int kAcrossClosing = 2, kClosingKinds = 3;
  static constexpr int kShortestBefore = kSmallestHairpin + 2;  // W covers a hairpin at least
  static constexpr int kChunk = chunk_positions<R>(kBlockRows) / 4 * 3;
  static constexpr int kStep = std::max(8, kLanes<R>);

  struct Entry {
    int32_t before;  // where W ends if the branch is bare; a mismatch takes one more
    R weights[2];    // bare, and holding a mismatch
  };

  static int sum_of(int list, bool lent) {
    return (list & ~3) + (lent ? kLentKind + (list & 1) : list >> 1 & 1);
  }

  // Lists with little room to spare lie close together, which the caches reward.
  void lay_out_lists(int bottom) {
    const Padded<Letter>& letters = junction_.loops.letters;
    std::vector<std::array<int, kLetters>> counts(std::max(0, top_ - bottom) / kChunk + 1);
    for (int q = bottom; q <= top_; ++q)
      if (letters[q] != kN) ++counts[(top_ - q) / kChunk][letters[q]];
    lists_.lay_out(counts.size() * kLists, [&](size_t list) {
      const int column = list % kLists / kBranchKinds;
      return column > lanes_
                 ? 0
                 : counts[list / kLists][kPartner[letters[first_column_ + column]][list / 2 % 2]];
    });
  }

  Span<R> some_of_chunk(const Chart<R>& chart, int row, int chunk) const {
    if (row < 0) return {};
    const auto [first, last] = chart.columns(row);
    const int low = std::max(first, top_ - (chunk + 1) * kChunk),
              high = std::min({last, known_, top_ - chunk * kChunk});
    if (low > high) return {};
    const R* start = &chart.some(row - row % kBlockRows, low);
    return {start, start + (high - low + 1) * kBlockRows};
  }

  RM_INLINE R* in_panel(int lane, int kind) const {
    return in_panel_[lane * kClosingKinds + kind].values;
  }
  // The last branch is a hairpin at least, so W ends before this column.
  static int in_panel_stop(int lane) {
    return (lane + 2 - kShortestBefore + kStep - 1) / kStep * kStep;
  }

  RM_INLINE void add_in_panel(int lane, int kind, int before, R weight) {
    if (lane >= lanes_) return;
    for (const int closing : {0, 1})
      in_panel(lane, closing)[before].add_product(weight, stacks_[lane][closing][kind]);
  }

  // A closing pair in a block's first rows reads the sums of the block before, so two are kept.
  static int block_parity(unsigned row) { return row / kBlockRows % 2; }
  RM_INLINE const R* row_sums(unsigned row, int column) const {
    return &sums_[(block_parity(row) * kLists + column * kBranchKinds) * kBlockRows +
                  row % kBlockRows];
  }
  RM_INLINE R* block_sums(int row) {
    R* sums = &sums_[block_parity(row) * kLists * kBlockRows];
    if (!std::exchange(summed_[block_parity(row)], true))
      clear(sums, {0, (lanes_ + 1) * kBranchKinds * kBlockRows});
    return sums;
  }

  RM_INLINE void add_to_block(unsigned q, int list, Entry entry, const Chart<R>& chart) {
    const int rows = static_cast<int>(q % kBlockRows) - kShortestBefore + 1;
    if (rows <= 0) return;
    R* all_sums = block_sums(q);
    for (const int lent : {0, 1}) {
      R* sums = all_sums + sum_of(list, lent) * kBlockRows;
      const R* some = &chart.some(q - q % kBlockRows, entry.before - lent);
      const typename R::Vector weight = broadcast(entry.weights[lent]);
      for (int row = 0; row < rows; row += kLanes<R>)
        store(sums + row, R::add_product(load(sums + row), weight, load(some + row)));
    }
  }

  const Junction<R>& junction_;
  Lists<Entry> lists_;                   // [chunk of rows][the branch's last column][kind]
  Buffer<R> sums_;                       // [block parity][list][row of the block]
  Buffer<PanelRow<R>> in_panel_;         // [lane][kind], by the column where W ends
  R stacks_[kColumns][2][kBranchKinds];  // [lane][is the pair GU]: stacking on each kind of branch
  int first_column_ = 0, top_ = 0, known_ = 0, lanes_ = 0, chunks_ = 0;
  std::vector<int> order_;  // in which the lists are summed
  bool summed_[2] = {};     // whether sums_ holds anything, by block parity
};

}  // namespace rm
