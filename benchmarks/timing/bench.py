"""One run of the benchmark: its inputs, and each measurement, taken once in a fresh process."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import rnastructure_markov as rm
from rnastructure_markov.compat.install import install
from rnastructure_markov.folding import native
from timing.rnas import RnaSet, real_rnas, simulated_rnas

# Past this length a whole genome is folded as labs do it, with a limit on pair distance.
LONGEST_UNLIMITED = {"fold": 10_000, "partition": 3_000}
GENOME_DISTANCE = 600
QUICK_LONGEST = 1_000


@dataclass(frozen=True)
class Cost:
    """The median over rounds, for one RNA; and the peak memory of the whole process."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    rounds: int
    remarks: dict[str, float]
    seconds: float  # whichever of the two this run compares by


@dataclass
class Bench:
    data: Path
    folder: Path
    seed: int
    quick: bool
    by_cpu_time: bool
    _rnas: dict[tuple[str, int], RnaSet] = field(default_factory=dict)
    _costs: dict[str, Cost] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Compiling modules would add to the first measurement's peak memory.
        imports = "import RNA; from rnastructure_markov import fold, fold_genome, suboptimal"
        subprocess.run([sys.executable, "-c", imports], env=self._environment(), check=True)

    def lengths(self, *lengths: int) -> list[int]:
        return [length for length in lengths if not self.quick or length <= QUICK_LONGEST]

    def rnas(self, length: int, kind: str = "real") -> RnaSet:
        if (kind, length) not in self._rnas:
            self._rnas[kind, length] = (
                real_rnas(self.data, self.folder, length)
                if kind == "real"
                else simulated_rnas(kind, self.folder, length, self.seed)
            )
        return self._rnas[kind, length]

    def cost(
        self,
        contender: str,
        *,
        budget: float = 0.3,
        instruction_set: str | None = None,
        **arguments: Any,
    ) -> Cost:
        """Time a function of contenders.py, unless this run already has."""
        instruction_set = instruction_set or native.instruction_set()
        key = json.dumps(
            {"contender": contender, "instruction_set": instruction_set, **arguments},
            sort_keys=True,
        )
        if key not in self._costs:
            request = json.dumps([contender, arguments, budget / 2 if self.quick else budget])
            child = subprocess.run(
                [sys.executable, "-m", "timing.stopwatch", request],
                cwd=Path(__file__).parents[1],
                env=self._environment() | {native.OVERRIDE: instruction_set},
                capture_output=True,
                text=True,
            )
            if child.returncode:
                raise RuntimeError(f"{request} failed:\n{child.stderr}")
            fields = json.loads(child.stdout.splitlines()[-1])
            clock = "cpu_seconds" if self.by_cpu_time else "wall_seconds"
            self._costs[key] = Cost(**fields, seconds=fields[clock])
        return self._costs[key]

    def ours(self, function: str, rnas: RnaSet, threads: int = 1, **options: Any) -> Cost:
        """A function of the package; the Markov model unless the options name another."""
        if rnas.length > LONGEST_UNLIMITED.get(function, float("inf")):
            options["max_distance"] = GENOME_DISTANCE
        options.setdefault("model", "markov")
        # Long enough for a few rounds, where that is affordable.
        budget = 0.3 if rnas.length < 1_000 else 1.0
        return self.cost(
            "ours", budget=budget, rnas=rnas.json, function=function, threads=threads, **options
        )

    def vienna(self, function: str, rnas: RnaSet) -> Cost:
        if function == "fold":
            return self._peer("vienna_fold", rnas)
        energies = [
            rm.fold(*rna, model="deigan").energy
            for rna in zip(rnas.sequences, rnas.reactivities, strict=True)
        ]
        return self._peer("vienna_partition", rnas, energies=energies)

    def linear(self, function: str, rnas: RnaSet) -> Cost:
        return self._peer(f"linear_{function}", rnas)

    def _peer(self, contender: str, rnas: RnaSet, **arguments: Any) -> Cost:
        budget = 0.3 if rnas.length < 1_000 else 0
        return self.cost(contender, budget=budget, rnas=rnas.json, **arguments)

    def process(self, *command: object, budget: float = 0.3) -> Cost:
        return self.cost("process", budget=budget, command=[*map(str, command)])

    def rnamarkov(self, *arguments: object, budget: float = 0.3) -> Cost:
        return self.process(Path(sys.executable).with_name("rnamarkov"), *arguments, budget=budget)

    def program(self, name: str, *arguments: object, budget: float = 0.3) -> Cost:
        """One of the programs that stand in for RNAstructure's."""
        if not (programs := self.folder / "programs").exists():
            install(programs)
        return self.process(programs / name, *arguments, budget=budget)

    def dataset_rnas(self, dataset: Path) -> RnaSet:
        rnas = rm.load_dataset(dataset)
        values = [np.nan_to_num(rna.reactivities, nan=-999).tolist() for rna in rnas]
        return RnaSet("real", self.folder / dataset.name, [rna.sequence for rna in rnas], values)

    def measurements(self) -> list[dict[str, Any]]:
        """Everything that was timed, with paths made relative."""
        prefixes = (self.folder, self.data, Path(sys.executable).parent)
        rows = []
        for key, cost in self._costs.items():
            for prefix in prefixes:
                key = key.replace(f"{prefix}{os.sep}", "")
            rows.append(json.loads(key) | asdict(cost))
        return rows

    def _environment(self) -> dict[str, str]:
        # Programs run from compiled bytecode, as after `pip install`.
        cache = self.folder / "bytecode"
        return os.environ | {"PYTHONPYCACHEPREFIX": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
