"""Write the package's Turner 2004 parameter file.

The tables come from the ViennaRNA package, which holds the numbers of Turner and Mathews's Nearest
Neighbor Database (NNDB). The few terms that only RNAstructure's model has are listed below.

    python scripts/generate_parameters.py [OUTPUT]
"""

import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import RNA

OUTPUT = Path(__file__).parents[1] / "rnastructure_markov/folding/turner2004.txt"
HEADER = """\
# Turner 2004 nearest-neighbour parameters for RNA, written by scripts/generate_parameters.py.
# Turner and Mathews (2010), NNDB: the nearest neighbor parameter database, NAR 38:D280.
# A line is: name, shape, then free energies at 37 C, then enthalpies, in tenths of a kcal/mol.
# Pairs run CG GC GU UG AU UA and letters A C G U; kernel/energy/parameters.hpp names the axes.
"""

# (free energy, enthalpy) in tenths
SCALARS = {
    "multiloop_initiation": (93, 300),
    "multiloop_branch": (-6, -22),
    "helix_end": (5, 37),
    "asymmetry": (6, 32),
    "asymmetry_cap": (30, 0),
    "gg_gu_hairpin": (-22, -148),
    "c_hairpin_of_3": (15, 186),
    "c_hairpin_intercept": (16, 76),
    "c_hairpin_slope": (3, 34),
    "c_bulge": (-9, 0),
    "coaxial_mismatch": (-22, -85),
    "coaxial_watson_crick": (-25, -88),
    "coaxial_wobble": (-23, -86),
    "efn2_asymmetry": (9, 129),
    "efn2_strain": (31, 271),
}
REVERSED = [1, 0, 3, 2, 5, 4]


def read_sections() -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        RNA.params_load_RNA_Turner2004()
        RNA.params_save(f"{folder}/turner.par")
        text = re.sub(r"/\*.*?\*/", "", Path(folder, "turner.par").read_text())
    sections = [section.split() for section in text.split("\n# ")[1:]]
    return {words[0]: words[1:] for words in sections}


def build_tables() -> dict[str, np.ndarray]:
    """Return each table with a leading axis of two: free energy, enthalpy."""
    sections = read_sections()

    def table(name: str, *shape: int) -> np.ndarray:
        # Loops too small to exist are INF, and are never looked up.
        words = sections[name] + sections[f"{name}_enthalpies"]
        values = np.array([int({"DEF": "-50", "INF": "0"}.get(word, word)) for word in words])
        known = {7: slice(6), 5: slice(1, None)}  # drops the unknown pair and the letter N
        index = [known.get(size, slice(None)) for size in shape]
        return values.reshape(2, *shape)[:, *index] // 10

    def from_inside(name: str) -> np.ndarray:
        return table(name, 7, 5, 5)[:, REVERSED].swapaxes(2, 3)

    tables = {
        "stack": table("stack", 7, 7),
        "hairpin_mismatch": table("mismatch_hairpin", 7, 5, 5),
        "internal_mismatch": table("mismatch_internal", 7, 5, 5),
        "internal_1xn_mismatch": table("mismatch_internal_1n", 7, 5, 5),
        "internal_2x3_mismatch": table("mismatch_internal_23", 7, 5, 5),
        "terminal_mismatch": from_inside("mismatch_exterior"),
        "dangle3": table("dangle3", 7, 5)[:, REVERSED],
        "dangle5": table("dangle5", 7, 5)[:, REVERSED],
        "internal_1x1": table("int11", 7, 7, 5, 5),
        "internal_1x2": table("int21", 7, 7, 5, 5, 5),
        "internal_2x2": table("int22", 6, 6, 4, 4, 4, 4),
        "hairpin": table("hairpin", 31),
        "bulge": table("bulge", 31),
        "internal": table("internal", 31),
    }
    # The kernel relies on these: one terminal mismatch table, and loops that score the same from
    # either of their two pairs.
    np.testing.assert_array_equal(tables["terminal_mismatch"], from_inside("mismatch_multi"))
    for name, axes in [
        ("stack", (0, 2, 1)),
        ("internal_1x1", (0, 2, 1, 4, 3)),
        ("internal_2x2", (0, 2, 1, 5, 6, 3, 4)),
    ]:
        np.testing.assert_array_equal(tables[name], tables[name].transpose(axes), name)

    tables |= {name: np.array(values)[:, None] for name, values in SCALARS.items()}
    for section in ("Triloops", "Tetraloops", "Hexaloops"):
        for letters, *values in np.reshape(sections[section], (-1, 3)):
            tables[f"hairpin:{letters}"] = np.array(values, dtype=int)[:, None] // 10
    return tables


def main() -> None:
    lines = [
        f"{name} {'x'.join(map(str, values.shape[1:]))} {' '.join(map(str, values.flat))}\n"
        for name, values in build_tables().items()
    ]
    Path(sys.argv[1] if len(sys.argv) > 1 else OUTPUT).write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    main()
