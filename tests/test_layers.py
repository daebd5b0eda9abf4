"""The package's folders depend on each other as docs/architecture.md says."""

import re
from pathlib import Path

import rnastructure_markov as rm

PACKAGE = Path(rm.__file__).parent
LAYERS = [
    ["core"],
    ["formats"],
    ["probing"],
    ["folding"],
    ["quality"],
    ["inputs"],
    ["datasets", "execution"],
    ["interpret"],
    ["analysis"],
    ["pipelines"],
    ["batch"],
    ["plots"],
    ["report"],
    ["cli", "compat"],
]
LEVELS = {folder: level for level, folders in enumerate(LAYERS) for folder in folders}


def test_each_folder_imports_only_from_those_above_it():
    upward = []
    for path in PACKAGE.glob("*/**/*.py"):
        own = LEVELS[path.relative_to(PACKAGE).parts[0]]
        source = path.read_text(encoding="utf-8")
        for folder, rest in re.findall(r"(?:from|import) rnastructure_markov\.(\w+)(\S*)", source):
            if LEVELS[folder] > own and folder + rest != "plots.notebook":
                upward.append(f"{path.name} imports {folder}{rest}")
    assert upward == []
