"""Slow, plain statements of the energy model, to check the kernel against.

`Oracle.structures` enumerates every structure of a short sequence. It shares only the parameter
tables and the layout of the energy arrays with the package.
"""

import itertools
import math
from functools import cache

from rnastructure_markov.folding.parameters import (
    free_energies,
    large_loop_coefficient,
    thermal_energy,
)
from rnastructure_markov.probing import terms as rows

TYPES = ["CG", "GC", "GU", "UG", "AU", "UA"]
INF = math.inf


class Oracle:
    def __init__(self, sequence, terms, *, ensemble=False, celsius=37.0):
        self.s, self.n, self.terms, self.ensemble = sequence, len(sequence), terms, ensemble
        self.celsius, self.t = celsius, free_energies(celsius)
        self.rt, self.large_loop = thermal_energy(celsius), large_loop_coefficient(celsius)
        self.loop, self.single_bulge = cache(self.loop), cache(self.single_bulge)

    # Table lookups

    def letter(self, k):
        return self.s[k] if 0 <= k < self.n else "N"

    def pairable(self, a, b):
        return self.letter(a) + self.letter(b) in TYPES

    def lookup(self, name, pairs, positions, unknown=INF):
        letters = [self.letter(k) for k in positions]
        if "N" in letters:
            return unknown
        types = [TYPES.index(self.s[a] + self.s[b]) for a, b in pairs]
        return float(self.t[name][(*types, *map("ACGU".index, letters))])

    def number(self, name):
        return float(self.t[name][0])

    def mismatch(self, name, a, b, unknown=0.0):
        return self.lookup(f"{name}_mismatch", [(a, b)], [a + 1, b - 1], unknown)

    def end(self, a, b):
        return 0.0 if {self.s[a], self.s[b]} == {"C", "G"} else self.number("helix_end")

    def stack(self, i, j, p, q):
        return self.lookup("stack", [(i, j), (q, p)], [])

    def coax(self, a, b, c, d):
        if not (self.pairable(a, b) and self.pairable(c, d)):
            return self.number("coaxial_mismatch")
        wobble = {self.s[c], self.s[d]} == {"G", "U"}
        return self.number("coaxial_wobble" if wobble else "coaxial_watson_crick")

    def cut(self, kcal):
        return kcal if self.ensemble else math.trunc(kcal * 10) / 10

    def size(self, name, size):
        extra = self.cut(self.large_loop * math.log(size / 30)) if size > 30 else 0
        return self.t[name][min(size, 30)] + extra

    def arm(self, kind, first, last):
        block = self.terms[kind]
        if last < first:
            return 0.0
        if last - first < rows.SHORT_ARM:
            return block[last - first, first]
        each = block[rows.EACH, first : last + 1].sum()
        return block[rows.FIRST, first] + each + block[rows.LAST, last]

    # Loops

    def hairpin(self, i, j):
        size, energy = j - i - 1, self.arm(rows.HAIRPIN, i + 1, j - 1)
        if (special := f"hairpin:{self.s[i : j + 1]}") in self.t:
            return energy + self.number(special)
        energy += self.size("hairpin", size)
        energy += self.end(i, j) if size == 3 else self.mismatch("hairpin", i, j)
        if i >= 2 and self.s[i - 2 : i + 1] + self.s[j] == "GGGU":
            energy += self.number("gg_gu_hairpin")
        if self.s[i + 1 : j] == "CCC":
            energy += self.number("c_hairpin_of_3")
        elif self.s[i + 1 : j] == "C" * size:
            energy += self.number("c_hairpin_intercept") + size * self.number("c_hairpin_slope")
        return energy

    def single_bulge(self, k):
        first = last = k
        while first > 0 and self.s[first - 1] == self.s[k]:
            first -= 1
        while last + 1 < self.n and self.s[last + 1] == self.s[k]:
            last += 1
        energy = self.t["bulge"][1] + self.number("c_bulge") * (self.s[k] == "C" and last > first)
        return energy if self.ensemble else energy - self.cut(self.rt * math.log(last - first + 1))

    def two_pairs(self, i, j, p, q):
        a, b = p - i - 1, j - q - 1
        if a == b == 0:
            links = self.terms[rows.STACK_LINK, [i, q]].sum()
            return self.stack(i, j, p, q) + self.terms[rows.STACKED, [i, p, q, j]].sum() + links
        kind = rows.INTERNAL if a and b else rows.BULGE
        energy = self.arm(kind, i + 1, p - 1) + self.arm(kind, q + 1, j - 1)
        pairs = [(i, j), (q, p)]
        if a + b == 1:
            return energy + self.stack(i, j, p, q) + self.single_bulge(i + 1 if a else j - 1)
        if not (a and b):
            return energy + self.size("bulge", a + b) + self.end(i, j) + self.end(p, q)
        if (a, b) == (1, 1):
            return energy + self.lookup("internal_1x1", pairs, [i + 1, j - 1])
        if (a, b) == (1, 2):
            return energy + self.lookup("internal_1x2", pairs, [i + 1, q + 1, j - 1])
        if (a, b) == (2, 1):
            return energy + self.lookup("internal_1x2", pairs[::-1], [q + 1, i + 1, p - 1])
        if (a, b) == (2, 2):
            return energy + self.lookup("internal_2x2", pairs, [i + 1, p - 1, q + 1, j - 1])
        table = "internal_1xn" if 1 in (a, b) else "internal_2x3" if a + b == 5 else "internal"
        energy += self.size("internal", a + b)
        energy += min(self.number("asymmetry_cap"), self.number("asymmetry") * abs(a - b))
        return energy + self.mismatch(table, i, j) + self.mismatch(table, q, p)

    def alone(self, i, j):
        """(energy, nucleotides used) of each option of a branch that isn't coaxial."""
        yield 0.0, ()
        yield self.lookup("dangle5", [(j, i)], [i - 1]), (i - 1,)
        yield self.lookup("dangle3", [(j, i)], [j + 1], 0.0), (j + 1,)
        yield self.mismatch("terminal", j, i), (i - 1, j + 1)

    def stacked(self, i, j, p, q):
        """The same for a branch (i, j) on the next one."""
        if p == j + 1:
            yield self.stack(j, i, p, q), ()
        if p == j + 2:
            first, second = (
                self.mismatch("terminal", j, i, INF),
                self.mismatch("terminal", q, p, INF),
            )
            yield first + self.coax(j + 1, i - 1, p, q), (i - 1, j + 1)
            yield second + self.coax(j, i, j + 1, q + 1), (p - 1, q + 1)

    def readings(self, branches, free):
        """The energy of each choice of dangles and stacks along a row of branches."""
        if not branches:
            yield 0.0
            return
        options = [(self.alone(*branches[0]), 1)]
        if len(branches) > 1:
            options.append((self.stacked(*branches[0], *branches[1]), 2))
        for choices, taken in options:
            for energy, used in choices:
                if free.issuperset(used):
                    rest = self.readings(branches[taken:], free.difference(used))
                    yield from (energy + others for others in rest)

    def combine(self, energies):
        lowest = min(energies := list(energies), default=INF)
        if not self.ensemble or lowest == INF:
            return lowest
        return lowest - self.rt * math.log(sum(math.exp((lowest - e) / self.rt) for e in energies))

    def loop(self, closing, branches):
        """The energy of the loop that a pair closes, or of the exterior loop for None."""
        i, j = closing or (-1, self.n)
        if closing and len(branches) < 2:
            return self.two_pairs(i, j, *branches[0]) if branches else self.hairpin(i, j)
        free = set(range(i + 1, j)).difference(*(range(p, q + 1) for p, q in branches))
        energy = self.terms[rows.MULTILOOP if closing else rows.EXTERIOR, list(free)].sum()
        around = [(j, i), *branches] if closing else list(branches)
        energy += sum(self.end(*branch) for branch in around)
        readings = list(self.readings(around, free))
        if closing:
            energy += self.number("multiloop_initiation")
            energy += self.number("multiloop_branch") * len(around)
            for stack, used in self.stacked(*branches[-1], j, i):
                if free.issuperset(used):
                    rest = self.readings(list(branches[:-1]), free.difference(used))
                    readings += [stack + others for others in rest]
        return energy + self.combine(readings)

    def energy(self, pairs):
        inside = {None: []}
        enclosing = [None]
        for pair in sorted(pairs):
            while enclosing[-1] and enclosing[-1][1] < pair[0]:
                enclosing.pop()
            inside[enclosing[-1]].append(pair)
            inside[pair] = []
            enclosing.append(pair)
        paired = self.terms[rows.PAIRED, list(itertools.chain(*pairs))].sum()
        return paired + sum(self.loop(pair, tuple(within)) for pair, within in inside.items())

    # Enumeration

    def allowed_pairs(self, constraints, max_distance=None, isolated=False):
        forced = set(constraints.pairs)
        allowed = set()
        for i, j in itertools.combinations(range(self.n), 2):
            supported = self.pairable(i - 1, j + 1) or (j - i > 5 and self.pairable(i + 1, j - 1))
            if (
                self.pairable(i, j)
                and 4 <= j - i < (max_distance or self.n)
                and (supported or isolated or (i, j) in forced)
                and not {i, j} & set(constraints.unpaired)
                and (i, j) not in constraints.forbidden
                and ({self.s[i], self.s[j]} == {"G", "U"} or not {i, j} & set(constraints.wobble))
            ):
                allowed.add((i, j))
        return allowed

    def structures(self, constraints, max_distance=None, isolated=False, max_loop=30):
        """Return {pairs: energy} for every structure."""
        allowed = self.allowed_pairs(constraints, max_distance, isolated)

        @cache
        def within(first, last):
            if first > last:
                return [()]
            found = list(within(first + 1, last))
            for k in range(first, last + 1):
                if (first, k) in allowed:
                    inner = [s for s in within(first + 1, k - 1) if fits(first, k, s)]
                    found += [((first, k), *a, *b) for a in inner for b in within(k + 1, last)]
            return found

        def fits(i, j, inner):
            if not inner or inner[-1][0] > inner[0][1]:
                return True
            return (inner[0][0] - i - 1) + (j - inner[0][1] - 1) <= max_loop

        required = {*constraints.paired, *constraints.wobble}
        energies = {
            pairs: self.energy(pairs)
            for pairs in within(0, self.n - 1)
            if set(constraints.pairs) <= set(pairs) and required <= set(itertools.chain(*pairs))
        }
        return {pairs: energy for pairs, energy in energies.items() if energy < INF}
