"""The ensemble or minimum energy of a long sequence, by a plain cubic recursion on energies.

Nothing here is scaled, pruned or tiled, and the decomposition isn't the kernel's: a loop is a row
of units, each one branch or a coaxial stack of two. Arrays run over j for one i at a time.
"""

import numpy as np
from oracle import INF, TYPES, Oracle

from rnastructure_markov.probing import terms as rows

NO_PAIR = len(TYPES)
PAIR_TYPES = np.array([[[*TYPES, a + b].index(a + b) for b in "ACGUN"] for a in "ACGUN"])
MARGIN = 40  # columns of padding, which negative indices reach too


class LongOracle(Oracle):
    def total(self, max_distance=None, max_loop=30):
        n, size = self.n, self.n + MARGIN
        self.codes = np.array(["ACGUN".index(letter) for letter in self.s + "N" * MARGIN])
        self.pair, self.bare, self.mismatched, self.one, self.two, self.some = np.full(
            (6, size, size), INF
        )
        self.starts_pair = np.zeros(n, bool)
        self.multi, exterior = (
            np.append(self.terms[row], np.zeros(MARGIN)) for row in (rows.MULTILOOP, rows.EXTERIOR)
        )
        self.padded = {
            name: np.pad(table, (0, 1), constant_values=self.unknown_energy(name))
            for name, table in self.t.items()
        }
        self.arms = {
            kind.start: self.arm_table(kind, max_loop) for kind in (rows.INTERNAL, rows.BULGE)
        }
        letters = Oracle("ACGUN", None, celsius=self.celsius)
        self.flush_table, self.across_table = np.full((2, 5, 5, 5, 5), INF)
        for four in np.ndindex(4, 4, 4, 4):
            self.across_table[four] = letters.coax(*four)
            if letters.pairable(*four[:2]) and letters.pairable(*four[2:]):
                self.flush_table[four] = letters.stack(*four)
        tails = np.concatenate(([0], self.multi.cumsum()))
        rest, branch = np.zeros(size), self.number("multiloop_branch")
        for i in range(n - 1, -1, -1):
            j = np.arange(i + 4, n)
            ends = j[self.allowed(i, j) & (j - i < (max_distance or n))]
            if len(ends):
                self.add_pairs(i, ends, max_loop)
            alone, stacked = self.units(i, j, exterior)
            units = self.add(alone, stacked)
            rest[i] = self.add(exterior[i] + rest[i + 1], self.fold(units + rest[j + 1]))
            if (exterior != self.multi).any():
                alone, stacked = self.units(i, j, self.multi)
            self.add_segments(i, j, alone + branch, stacked + 2 * branch, tails)
        return rest[0]

    def add_segments(self, i, j, alone, stacked, tails):
        either = self.add(alone, stacked)
        for table, last in ((self.one, alone), (self.two, stacked)):
            ending = self.over(
                j[last < INF],
                j,
                lambda k, j, last=last: np.where(
                    k <= j, last[k - i - 4] + tails[j + 1] - tails[k + 1], INF
                ),
            )
            table[i, j] = self.add(self.multi[i] + table[i + 1, j], ending)
        more = self.over(j[either < INF], j, lambda k, j: either[k - i - 4] + self.some[k + 1, j])
        self.two[i, j] = self.add(self.two[i, j], more)
        self.some[i, j] = self.add(self.one[i, j], self.two[i, j])

    def over(self, k, j, energy):
        """Combine energy(k, j) over all k up to each j, a few columns at a time."""
        blocks = np.array_split(j, len(j) // 32 + 1)
        return np.concatenate(
            [self.fold(energy(k[k <= b.max(initial=0), None], b)) for b in blocks]
        )

    def fold(self, energies):
        """Combine alternatives along the first axis."""
        lowest = energies.min(axis=0, initial=INF)
        if not self.ensemble:
            return lowest
        base = np.where(lowest < INF, lowest, 0.0)
        weights = np.exp(np.maximum((base - energies) / self.rt, -700)).sum(axis=0)
        return np.where(lowest < INF, base - self.rt * np.log(np.maximum(weights, 1)), INF)

    def add(self, *alternatives):
        return self.fold(np.array(np.broadcast_arrays(*alternatives)))

    # Table lookups, for arrays of positions

    @staticmethod
    def unknown_energy(name):
        return 0.0 if name.endswith(("mismatch", "dangle3")) else INF

    def types(self, a, b):
        return PAIR_TYPES[self.codes[a], self.codes[b]]

    def table(self, name, pairs, positions=()):
        index = [self.types(*pair) for pair in pairs] + [self.codes[k] for k in positions]
        return self.padded[name][tuple(index)]

    def mismatches(self, name, a, b):
        return self.table(f"{name}_mismatch", [(a, b)], [a + 1, b - 1])

    def ends(self, a, b):
        return np.where(self.types(a, b) < 2, 0.0, self.number("helix_end"))

    def flush(self, *positions):
        return self.by_letters(self.flush_table, *positions)

    def across(self, *positions):
        return self.by_letters(self.across_table, *positions)

    def by_letters(self, table, a, b, c, d):
        return table.take(
            125 * self.codes[a] + 25 * self.codes[b] + 5 * self.codes[c] + self.codes[d]
        )

    def allowed(self, i, j):
        inner = (self.types(i + 1, j - 1) < NO_PAIR) & (j - i > 5)
        return (self.types(i, j) < NO_PAIR) & (inner | (self.types(i - 1, j + 1) < NO_PAIR))

    def arm_table(self, kind, max_loop):
        table = np.full((self.n + MARGIN, max_loop + 1), INF)
        for start in range(self.n):
            for size in range(min(max_loop, self.n - start) + 1):
                table[start, size] = self.arm(kind, start, start + size - 1)
        return table

    # Recursions

    def partners(self, i):
        return np.flatnonzero(self.pair[i] < INF)

    def units(self, i, j, u):
        """The energies of one branch, and of a coaxial stack of two, that fill i..j."""
        bare, mismatched = self.bare, self.mismatched
        alone = self.add(
            bare[i, j],
            bare[i + 1, j] + u[i] + self.table("dangle5", [(j, i + 1)], [i]),
            bare[i, j - 1] + u[j] + self.table("dangle3", [(j - 1, i)], [j]),
            mismatched[i + 1, j - 1] + u[i] + u[j],
        )

        def flush(k, j):
            return bare[i, k] + self.flush(k, i, k + 1, j) + bare[k + 1, j]

        def across_first(k, j):
            first = mismatched[i + 1, k] + u[i] + u[k + 1]
            return first + self.across(k + 1, i, k + 2, j) + bare[k + 2, j]

        def across_second(k, j):
            return bare[i, k] + u[k + 1] + self.across(k, i, k + 1, j) + mismatched[k + 2, j - 1]

        return alone, self.add(
            self.over(self.partners(i), j, flush),
            self.over(self.partners(i + 1), j, across_first),
            self.over(self.partners(i), j, across_second) + u[j],
        )

    def add_pairs(self, i, j, max_loop):
        options = [[self.hairpin(i, end) for end in j.tolist()], self.multiloops(i, j)]
        for a in range(min(max_loop, self.n - i - 2) + 1):
            for b in range(max_loop - a + 1):
                p, q = i + 1 + a, j - 1 - b
                if (self.pair[p, q] < INF).any():
                    options.append(self.pair[p, q] + self.two_pair_loops(i, j, a, b))
        self.pair[i, j] = (
            self.add(*options) + self.terms[rows.PAIRED, i] + self.terms[rows.PAIRED, j]
        )
        self.starts_pair[i] = True
        self.bare[i, j] = self.pair[i, j] + self.ends(i, j)
        self.mismatched[i, j] = self.bare[i, j] + self.mismatches("terminal", j, i)

    def two_pair_loops(self, i, j, a, b):
        p, q = i + 1 + a, np.maximum(j - 1 - b, 0)
        pairs = [(i, j), (q, p)]
        if a == b == 0:
            stacked, links = self.terms[rows.STACKED], self.terms[rows.STACK_LINK]
            probing = stacked[i] + stacked[p] + stacked[q] + stacked[j] + links[i] + links[q]
            return self.table("stack", pairs) + probing
        arms = self.arms[(rows.INTERNAL if a and b else rows.BULGE).start]
        energy = arms[i + 1, a] + arms[q + 1, b]
        if a + b == 1:
            bulged = (
                self.single_bulge(i + 1) if a else np.array([self.single_bulge(k - 1) for k in j])
            )
            return energy + self.table("stack", pairs) + bulged
        if not (a and b):
            return energy + self.size("bulge", a + b) + self.ends(i, j) + self.ends(p, q)
        if (a, b) == (1, 1):
            return energy + self.table("internal_1x1", pairs, [i + 1, j - 1])
        if (a, b) == (1, 2):
            return energy + self.table("internal_1x2", pairs, [i + 1, q + 1, j - 1])
        if (a, b) == (2, 1):
            return energy + self.table("internal_1x2", pairs[::-1], [q + 1, i + 1, p - 1])
        if (a, b) == (2, 2):
            return energy + self.table("internal_2x2", pairs, [i + 1, p - 1, q + 1, j - 1])
        name = "internal_1xn" if 1 in (a, b) else "internal_2x3" if a + b == 5 else "internal"
        energy += self.size("internal", a + b)
        energy += min(self.number("asymmetry_cap"), self.number("asymmetry") * abs(a - b))
        return energy + self.mismatches(name, i, j) + self.mismatches(name, q, p)

    def multiloops(self, i, j):
        bare, mismatched, two, some, u = self.bare, self.mismatched, self.two, self.some, self.multi
        left, right, branch = u[i + 1], u[j - 1], self.number("multiloop_branch")
        both = left + right + self.mismatches("terminal", i, j)
        starts = np.flatnonzero(self.starts_pair)

        def flush_first(k, j):
            return bare[i + 1, k] + self.flush(i, j, i + 1, k) + some[k + 1, j - 1]

        def closing_to_first(k, j):
            return bare[i + 2, k] + self.across(i + 1, j - 1, i + 2, k) + some[k + 1, j - 2]

        def across_first(k, j):
            first = mismatched[i + 2, k] + u[k + 1]
            return first + self.across(i, j, i + 1, k + 1) + some[k + 2, j - 1]

        def flush_last(q, j):
            return some[i + 1, q - 1] + self.flush(j - 1, q, j, i) + bare[q, j - 1]

        def closing_to_last(q, j):
            return some[i + 2, q - 1] + self.across(j - 2, q, j - 1, i + 1) + bare[q, j - 2]

        def across_last(q, j):
            before = some[i + 1, q - 2] + u[q - 1]
            return before + self.across(j - 1, q - 1, j, i) + mismatched[q, j - 2]

        stacked = self.add(
            self.over(self.partners(i + 1), j, flush_first),
            self.over(self.partners(i + 2), j, closing_to_first) + both,
            self.over(self.partners(i + 2), j, across_first) + left,
            self.over(starts, j, flush_last),
            self.over(starts, j, closing_to_last) + both,
            self.over(starts, j, across_last) + right,
        )
        inside = self.add(
            two[i + 1, j - 1],
            two[i + 2, j - 1] + left + self.table("dangle3", [(i, j)], [i + 1]),
            two[i + 1, j - 2] + right + self.table("dangle5", [(i, j)], [j - 1]),
            two[i + 2, j - 2] + both,
            stacked + branch,
        )
        return inside + self.number("multiloop_initiation") + branch + self.ends(i, j)
