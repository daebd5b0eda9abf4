"""Writing RNAstructure's constraint files."""


def write_constraints(handle, constraints):
    """Write all six sections, in RNAstructure's order."""
    sections = {
        "DS": [f"{i + 1}" for i in constraints.paired],
        "SS": [f"{i + 1}" for i in constraints.unpaired],
        "Mod": [],
        "Pairs": [f"{i + 1} {j + 1}" for i, j in constraints.pairs],
        "FMN": [f"{i + 1}" for i in constraints.wobble],
        "Forbids": [f"{i + 1} {j + 1}" for i, j in constraints.forbidden],
    }
    for heading, entries in sections.items():
        end = "-1 -1" if heading in ("Pairs", "Forbids") else "-1"
        handle.write("\n".join([f"{heading}:", *entries, end]) + "\n")
