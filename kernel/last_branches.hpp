// Multiloops whose closing pair stacks on the last branch. For each column of a panel, lists say
// which branches end there, and where the branches before each must then end.
//
// The sum of a list against a row of the paper's W is taken for a whole block of rows at once, as
// far as W is known when the block starts. The few other branches are added row by row.
#pragma once

#include "chart.hpp"
#include "products.hpp"

namespace rm {

template <class R>
class LastBranches {
 public:
  LastBranches(const Junction<R>& junction, int most_rows)
      : junction_(junction),
        by_branch_(kBranchLists, [&](size_t) { return most_rows; }),
        by_closing_(kClosingLists, [&](size_t) { return 2 * (kColumns + kBlockRows) + 1; }),
        branch_sums_(kBranchLists * kBlockRows),
        closing_sums_(kClosingLists * kBlockRows) {}

  // The chart with the branches before the last is complete up to the column `known`.
  void start_panel(int first_column, int known) {
    first_column_ = first_column, known_ = known, past_unknown_ = false;
    lanes_ = std::min(Pairing::kMaskBits, junction_.loops.problem.length - first_column - 2);
    by_branch_.clear(), by_closing_.clear();
    columns_by_letter_.clear();
    for (int letter = kA; letter <= kU; ++letter)
      for (int column = 0; column <= lanes_; ++column)
        if (junction_.loops.letters[first_column + column] == letter)
          columns_by_letter_.push_back(column);
    for (int lane = 0; lane < lanes_; ++lane) {
      const int j = first_column + 2 + lane;
      for (const bool closing : {false, true}) {
        Closing& factors = closings_[lane][closing];
        factors.possible = kPartner[junction_.loops.letters[j]][closing] != kN;
        for (const int kind : {0, 1}) {
          factors.on[kind] = junction_.flush_after(j - 1, kind, closing);
          factors.on[kLentKind + kind] = junction_.across_after(j - 2, kind, closing);
        }
      }
    }
    stacked_.clear(), across_[0].clear(), across_[1].clear();
  }

  // Rows must come in descending order. `in_block` says that a block is under way.
  RM_INLINE void add(int q, bool wobble, const Branch<R>& last, bool in_block) {
    if (q == 0) return;  // nothing comes before it
    const int column = last.end - first_column_, mismatch = last.after_mismatch - kMismatchedMore;
    if (column >= kColumns) return;
    const Entry bare = {q - 1, last.bare}, lent = {q - 2, junction_.lent_last(q, last)};
    if (bare.before <= known_) {
      if (!past_unknown_) {
        for (int list = 0; list < kClosingLists; ++list) unknown_[list] = by_closing_[list].size();
        past_unknown_ = true;
      }
      by_branch_.push(column * kBranchKinds + wobble, bare);
      if (mismatch >= 0) by_branch_.push(column * kBranchKinds + kLentKind + mismatch, lent);
      if (!in_block) return;
    }

    const auto pair_up = [&](unsigned lane, int kind, Entry entry) __attribute__((always_inline)) {
      if (lane >= static_cast<unsigned>(lanes_)) return;
      for (const int closing : {0, 1}) {
        const Closing& factors = closings_[lane][closing];
        by_closing_.push_if(factors.possible, lane * kClosingKinds + closing,
                            {entry.before, entry.weight * factors.on[kind]});
      }
    };
    pair_up(column - 1, wobble, bare);
    if (mismatch >= 0) pair_up(column, kLentKind + mismatch, lent);
    if (column < lanes_) by_closing_.push(column * kClosingKinds + kAcrossClosing, bare);
  }

  void start_block(int row, const Chart<R>& chart) {
    // The branches of the last block are now summed in bulk.
    if (past_unknown_)
      for (int list = 0; list < kClosingLists; ++list) by_closing_.truncate(list, unknown_[list]);
    if (!(in_bulk_ = sum_branches(row, chart))) return;
    const auto term = [&](R weight, int column, int kind) {
      return WeightedRow<R>{weight, &branch_sums_[(column * kBranchKinds + kind) * kBlockRows]};
    };
    for (int lane = 0; lane < lanes_; ++lane) {
      R* out = &closing_sums_[lane * kClosingKinds * kBlockRows];
      for (const int closing : {0, 1})
        if (const auto& [on, possible] = closings_[lane][closing]; possible)
          sum_terms<kBlockRows>(out + closing * kBlockRows, term(on[0], lane + 1, 0),
                                term(on[1], lane + 1, 1), term(on[2], lane, 2),
                                term(on[3], lane, 3));
      sum_terms<kBlockRows>(out + kAcrossClosing * kBlockRows, term(R::one(), lane, 0),
                            term(R::one(), lane, 1));
    }
  }

  // Row `start` of the chart is complete, and its branches are not yet added. The masks hold the
  // closing pairs of the next two rows.
  void finish_row(int start, const Chart<R>& chart, uint64_t next, uint64_t after_next) {
    if (!(next | after_next)) return;
    const int first = chart.columns(start).first;
    const R *some = &chart.some(start, first), *in_bulk = &closing_sums_[start % kBlockRows];
    const ptrdiff_t origin = -ptrdiff_t{first} * kBlockRows;
    const auto sum = [&](int list) __attribute__((always_inline)) {
      R even = in_bulk_ ? in_bulk[list * kBlockRows] : R::zero(), odd = R::zero();
      for (const Entry& entry : by_closing_[list]) {
        even.add_product(entry.weight,
                         some[std::max<ptrdiff_t>(entry.before, first) * kBlockRows + origin]);
        // Two sums hide the latency of floating-point addition.
        if constexpr (!R::kMinimises) std::swap(even, odd);
      }
      even += odd;
      return even;
    };
    for (; next; next &= next - 1) {
      const int lane = __builtin_ctzll(next);
      const bool wobble = is_wobble(junction_.loops.type(start - 1, first_column_ + 2 + lane));
      stacked_.values[lane] = sum(lane * kClosingKinds + wobble);
    }
    for (; after_next; after_next &= after_next - 1) {
      const int lane = __builtin_ctzll(after_next);
      across_[start & 1].values[lane] = sum(lane * kClosingKinds + kAcrossClosing);
    }
  }

  // The sum over last branches for the closing pair (i,j), once row i+1 is finished.
  RM_INLINE R close(int i, int j) const {
    const int lane = j - first_column_ - 2;
    R sum = stacked_.values[lane];
    sum.add_product(across_[i & 1].values[lane], junction_.across_closing(i, j));
    return sum;
  }

 private:
  // By the branch's end: bare (is it GU), then lent (could its mismatch pair).
  static constexpr int kLentKind = 2, kBranchKinds = 4, kBranchLists = kColumns * kBranchKinds;
  // By the closing pair's end: on the branch (is the pair GU), then across its own mismatch.
  static constexpr int kAcrossClosing = 2, kClosingKinds = 3;
  static constexpr int kClosingLists = Pairing::kMaskBits * kClosingKinds;

  struct Entry {
    int32_t before;
    R weight;
  };

  struct Closing {
    R on[kBranchKinds];  // what stacking on each kind of branch adds
    bool possible;
  };

  // Returns whether there was anything to sum.
  bool sum_branches(int row, const Chart<R>& chart) {
    const int first = chart.columns(row).first;
    // Lists of one kind whose branches end in the same letter need the same rows: they go together.
    struct List {
      R* sums;
      Span<Entry> entries;
    } lists[kBranchLists], *end = lists;
    int highest = first;
    for (const int kinds : {0, kLentKind})
      for (const int column : columns_by_letter_)
        for (int list = column * kBranchKinds + kinds, stop = list + 2; list < stop; ++list) {
          if (by_branch_[list].size() == 0) continue;
          *end++ = {&branch_sums_[list * kBlockRows], by_branch_[list]};
          highest = std::max(highest, by_branch_[list].first->before);
        }
    if (highest == first) return false;
    std::fill_n(branch_sums_.data(), kBranchLists * kBlockRows, R::zero());
    const R* origin = &chart.some(row - row % kBlockRows, first);
    // Entries at the first column or before would add nothing.
    for (int stop = highest; stop > first;) {
      stop -= std::min(chunk_positions<R>(kBlockRows) / 4 * 3, stop - first);
      for (List* list = lists; list != end; ++list) {
        const Span<Entry> now =
            take_while(list->entries, [&](const Entry& each) { return each.before > stop; });
        if (now.size() == 0) continue;
        sum_rows<true, kBlockRows>(list->sums, now.size(), [&](int k) {
          return WeightedRow<R>{now.first[k].weight,
                                origin + (now.first[k].before - first) * kBlockRows};
        });
      }
    }
    return true;
  }

  const Junction<R>& junction_;
  Lists<Entry> by_branch_, by_closing_;   // for the sums in bulk, and for those row by row
  Buffer<R> branch_sums_, closing_sums_;  // [list][row of the block]
  PanelRow<R> stacked_, across_[2];
  Closing closings_[kColumns][2];  // [lane][is the pair GU]
  int first_column_ = 0, known_ = 0, lanes_ = 0;
  // Each closing list starts with the entries that lie past `known`, which never go in bulk.
  int unknown_[kClosingLists];
  std::vector<int> columns_by_letter_;
  bool past_unknown_ = false, in_bulk_ = false;
};

}  // namespace rm
