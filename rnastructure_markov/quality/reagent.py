"""Telling a reagent by which nucleotides react. docs/quality.md explains the rules."""

import math
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import DMS_REAGENTS
from rnastructure_markov.core.sequence import LETTERS, A, C, G, U, encode
from rnastructure_markov.quality.scale import box_plot_factor, ranks, two_eight_factor

# Letters count as left out if their share with data is under this part of that of the others.
_LEFT_OUT = 0.15
_FEWEST_LEFT_OUT = 3
_FEWEST_TO_COMPARE = 8
_FEWEST_FOR_SHIFT = 20
_FEWEST_OF_A_LETTER = 12
_BY_CHANCE = 0.001
_FEWEST_DISTINCT = 4  # fewer different values are fillers, or single reads

# The mean rank (0 to 1) of A, C, G and U, and how far it varies between experiments. Ranks
# aren't swayed by a few very high values, such as those of a tRNA's modified bases.
_SHAPE_PATTERNS = (
    ((0.58, 0.40, 0.46, 0.56), 0.045),  # 1M7, NMIA and most others
    ((0.50, 0.40, 0.48, 0.60), 0.045),  # 2A3 and NAI in cells
    ((0.50, 0.50, 0.50, 0.50), 0.02),  # no letter is favoured
)
_DMS_PATTERNS = (
    ((0.72, 0.57, 0.32, 0.34), 0.06),
    ((0.72, 0.48, 0.48, 0.30), 0.06),  # at high pH, or with G's background left in
    ((0.61, 0.56, 0.42, 0.40), 0.03),  # with much noise
)
_RANK_VARIANCE = 1 / 12
# G and U follow their neighbours in SHAPE data, and hardly in DMS data. Each unit of correlation
# above the middle of the two takes this much from the log odds.
_FOLLOWING_WEIGHT, _MIDDLE_FOLLOWING = 4.6, 0.2
# Natural logarithms of the odds on DMS; benchmarks/quality.py gives the error rates.
_SUSPECTED, _LIKELY, _CERTAIN = 1.0, 3.0, 5.0


class Likely(StrEnum):
    """What the data say of their reagent."""

    SHAPE = "shape"
    DMS = "dms"
    UNCLEAR = "unclear"  # it leans toward DMS, as SHAPE on a short or designed RNA can
    G_AND_U = "a reagent for G and U"
    G_ALONE = "a reagent for G alone, such as N7-G or kethoxal"


class Letters(NamedTuple):
    """How A, C, G and U react in one profile, or in several together."""

    counts: list[float]  # of values
    leads: list[float]  # the sum of their ranks' distances from the middle
    only: Likely | None = None  # the reagent, if some letters are left out

    @classmethod
    def of(cls, sequence: str, values: FloatArray) -> "Letters":
        """Tally a profile on any scale."""
        (measured,) = (values == values).nonzero()
        if not len(measured):
            return cls([0.0] * 4, [0.0] * 4)
        codes, size = encode(sequence), len(LETTERS)
        # Many tools write negative values as zero.
        letters, signal = codes[measured], np.maximum(values[measured], 0)
        counts = np.bincount(letters, minlength=size).tolist()[:4]
        covered = codes[measured[0] : measured[-1] + 1]
        if len(measured) < len(covered) and (
            only := _only(counts, np.bincount(covered, minlength=size).tolist())
        ):
            return cls(counts, [0.0] * 4, only)
        sums = np.bincount(letters, signal, size).tolist()
        if not all(sums[:4]) and (only := _silent(counts, sums, signal)):
            return cls(counts, [0.0] * 4, only)
        leads = np.bincount(letters, ranks(signal), size) * _RANK_VARIANCE**0.5
        return cls(counts, leads.tolist()[:4])

    @property
    def comparable(self) -> bool:
        a, c, g, u = self.counts
        return not self.only and min(a + c, g + u) >= _FEWEST_TO_COMPARE

    def log_odds(self) -> float:
        """How much better DMS explains the letters' ranks than SHAPE does."""
        if not self.comparable:
            return 0.0
        seen = [
            (0.5 + lead / count, _RANK_VARIANCE / count) if count else (0.5, 1e6)
            for lead, count in zip(self.leads, self.counts, strict=True)
        ]
        return _best_fit(seen, _DMS_PATTERNS) - _best_fit(seen, _SHAPE_PATTERNS)

    def contradicts(self, reagent: str) -> bool:
        """Whether the letters all but rule out "shape" or "dms"."""
        dms, counts, leads = reagent == "dms", self.counts, self.leads
        # C leads U in DMS data and trails it in SHAPE data, which clears most records cheaply.
        if (leads[C] * counts[U] > leads[U] * counts[C]) == dms:
            return False
        return self.log_odds() * (-1 if dms else 1) > _CERTAIN

    def c_reacts(self) -> bool:
        """Whether C leads U, or G and U, by half a standard error. A leads in SHAPE too."""
        counts, leads = self.counts, self.leads
        return any(
            leads[C] / counts[C] - lead / count
            > 0.5 * math.sqrt(_RANK_VARIANCE * (1 / counts[C] + 1 / count))
            for lead, count in ((leads[U], counts[U]), (leads[G] + leads[U], counts[G] + counts[U]))
            if count and counts[C]
        )


def _best_fit(
    seen: list[tuple[float, float]], patterns: Sequence[tuple[Sequence[float], float]]
) -> float:
    """The log likelihood of mean ranks, each with its sampling variance, under the best pattern.

    Only their differences count, since the sequence's make-up moves them all alike.
    """
    (a, a_noise), (c, c_noise), (g, g_noise), (u, u_noise) = seen
    best = -math.inf
    for (usual_a, usual_c, usual_g, usual_u), spread in patterns:
        between = spread * spread
        wa, wc = 1 / (a_noise + between), 1 / (c_noise + between)
        wg, wu = 1 / (g_noise + between), 1 / (u_noise + between)
        da, dc, dg, du = a - usual_a, c - usual_c, g - usual_g, u - usual_u
        weight, common = wa + wc + wg + wu, wa * da + wc * dc + wg * dg + wu * du
        misfit = wa * da * da + wc * dc * dc + wg * dg * dg + wu * du * du - common**2 / weight
        best = max(best, (math.log(wa * wc * wg * wu / weight) - misfit) / 2)
    return best


def _only(counts: list[int], covered: list[int]) -> Likely | None:
    """The reagent that the gaps in the data show, if they follow the letters."""
    ac, gu = counts[A] + counts[C], counts[G] + counts[U]
    all_ac, all_gu = covered[A] + covered[C], covered[G] + covered[U]
    if min(ac, all_gu) >= _FEWEST_LEFT_OUT and gu < ac and gu * all_ac < _LEFT_OUT * ac * all_gu:
        return Likely.DMS
    if min(gu, all_ac) >= _FEWEST_TO_COMPARE and ac * all_gu < _LEFT_OUT * gu * all_ac:
        return Likely.G_ALONE if covered[U] and not counts[U] else Likely.G_AND_U
    return None


def _silent(counts: list[int], sums: list[float], signal: FloatArray) -> Likely | None:
    """The same, for files that write zero for the letters that are left out."""
    ac, gu = counts[A] + counts[C], counts[G] + counts[U]
    if min(ac, gu) < _FEWEST_TO_COMPARE or not (reactive := np.count_nonzero(signal)):
        return None
    if not sums[G] + sums[U]:
        return Likely.DMS if reactive >= _FEWEST_LEFT_OUT else None
    if not sums[A] + sums[C] and reactive >= _FEWEST_TO_COMPARE:
        return Likely.G_AND_U if sums[U] else Likely.G_ALONE
    return None


def likely_reagent(sequence: str, values: FloatArray) -> Likely:
    """Judge one profile, on any scale."""
    return shared_reagent([(sequence, values)])


def shared_reagent(profiles: Sequence[tuple[str, FloatArray]]) -> Likely:
    """Judge sequences and their values that come from one experiment."""
    tallies = [Letters.of(*profile) for profile in profiles]
    full = [k for k, tally in enumerate(tallies) if not tally.only]
    pooled = Letters(
        [sum(tallies[k].counts[letter] for k in full) for letter in range(4)],
        [sum(tallies[k].leads[letter] for k in full) for letter in range(4)],
    )
    partial = [tally.only for tally in tallies if tally.only]
    if len(partial) > sum(tallies[k].comparable for k in full) and not pooled.contradicts("dms"):
        return max(Likely, key=partial.count)
    if not pooled.comparable:
        return Likely.SHAPE
    if -_SUSPECTED < (odds := pooled.log_odds()) < _CERTAIN:  # the letters leave it open
        odds -= _FOLLOWING_WEIGHT * (_following(profiles[k] for k in full) - _MIDDLE_FOLLOWING)
    if odds > _LIKELY and pooled.c_reacts():
        return Likely.DMS
    by_letter = [_normalised_by_letter(*profiles[k]) for k in full]
    for sign in (Likely.DMS, Likely.UNCLEAR):
        if 2 * by_letter.count(sign) > len(by_letter):
            return sign
    if odds > _SUSPECTED or 2 * sum(_peaks_at_a_and_c(*profiles[k]) for k in full) > len(full):
        return Likely.UNCLEAR
    return Likely.SHAPE


def _peaks_at_a_and_c(sequence: str, values: FloatArray) -> bool:
    """Whether more of A and C lie above every G and U than chance explains.

    Scaling each letter by itself can level their mean ranks and still leave this.
    """
    known = values == values
    codes, values = encode(sequence)[known], values[known]
    if not (others := codes > C).any():
        return False
    peaks = codes[values > values[others].max()]
    chance = float(1 - others.mean()) ** len(peaks)
    # SHAPE, too, may peak at A alone.
    return chance < _BY_CHANCE and int(np.count_nonzero(peaks == C)) > 1


def _following(profiles: Iterable[tuple[str, FloatArray]]) -> float:
    """The correlation of each G and U with its neighbours, beyond what their letters explain."""
    total, pairs = 0.0, 5  # a few pairs are no evidence
    for sequence, values in profiles:
        if (known := values == values).any():
            codes, rest = encode(sequence), np.zeros(len(values))
            rest[known] = beyond_letters(codes[known], ranks(np.maximum(values[known], 0)))
            counted = known[1:] & known[:-1] & ((codes[1:] > C) | (codes[:-1] > C))
            total += float((rest[1:] * rest[:-1]) @ counted)
            pairs += int(np.count_nonzero(counted))
    return total / pairs


def beyond_letters(codes: npt.NDArray[np.uint8], values: FloatArray) -> FloatArray:
    """Take each letter's mean from its values, and scale the rest to variance 1."""
    means = np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)
    rest: FloatArray = values - means[codes]
    spread = math.sqrt(rest @ rest / len(rest))
    return rest / spread if spread > 1e-9 else np.zeros(len(rest))


def _normalised_by_letter(sequence: str, values: FloatArray) -> Likely | None:
    """Scaling each letter by itself hides DMS's pattern, but leaves each letter's top at 1."""
    codes = np.where(values == values, encode(sequence), len(LETTERS))
    letters = [np.sort(values[codes == letter]) for letter in (A, C, G, U)]
    if min(map(len, letters)) < _FEWEST_OF_A_LETTER:
        return None
    if max(letter[-1] for letter in letters) <= 1:
        winsorised = all(
            0 <= np.count_nonzero(letter == 1) - (len(letter) - 1) / 20 <= 1 for letter in letters
        )
        return Likely.UNCLEAR if winsorised else None
    # ShapeMapper and RNA Framework keep this rule for DMS. Their G and U may follow another.
    if all(abs(_upper_band(letter) - 1) < 0.002 for letter in letters[:2]):
        return Likely.DMS
    try:
        for factor in (box_plot_factor, two_eight_factor):
            if all(abs(factor(letter) - 1) < 0.03 for letter in letters):
                return Likely.UNCLEAR
    except InputError:  # a letter with no signal
        pass
    return None


def _upper_band(ascending: FloatArray) -> float:
    """The mean of the values from the 90th percentile to just under the 95th."""
    last = len(ascending) - 1
    band = ascending[math.ceil(last * 90 / 100) : math.ceil(last * 95 / 100)].tolist()
    return float(sum(band)) / len(band) if band else math.nan


def dms_offset(sequence: str, values: FloatArray) -> int:
    """Return the small shift, if any, that would put every value on an A or a C."""
    (measured,) = (values == values).nonzero()
    if len(measured) < _FEWEST_FOR_SHIFT or len(measured) > 0.8 * (measured[-1] - measured[0]):
        return 0
    marked = np.pad(encode(sequence) <= C, 2, constant_values=True)
    return next((k for k in (0, 1, -1, 2, -2) if marked[measured + 2 + k].all()), 0)


def has_four_bases(sequence: str, values: FloatArray) -> bool:
    """Whether DMS data have measurements at G and U, as against gaps, zeros or another filler."""
    codes, known = encode(sequence), values == values
    at_a_and_c, at_g_and_u = codes <= C, (codes == G) | (codes == U)
    faint = values[known & at_g_and_u]
    if len(faint) < _FEWEST_TO_COMPARE or len(set(faint.tolist())) < _FEWEST_DISTINCT:
        return False
    # At least half as well covered as A and C are.
    return bool(2 * len(faint) * at_a_and_c.sum() >= known[at_a_and_c].sum() * at_g_and_u.sum())


def informative(sequence: str, values: FloatArray, reagent: str) -> FloatArray:
    """Return the values by which a profile is judged and scaled: for DMS, those of A and C.

    That holds for four-base DMS too, whose G and U are far fainter.
    """
    return np.where(encode(sequence) <= C, values, np.nan) if reagent in DMS_REAGENTS else values
