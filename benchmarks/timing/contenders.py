"""What is timed. Each function does its imports and reading, and returns the work itself.

They run in a process of their own, so this module imports nothing heavy.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Work = Callable[[], object]
SLOPE, INTERCEPT = 1.8, -0.6

# What some work measures besides time and memory.
remarks: dict[str, float] = {}


def _rnas(path: str) -> list[tuple[str, list[float]]]:
    return json.loads(Path(path).read_text())


def ours(rnas: str, function: str, **options: Any) -> list[Work]:
    """A function of the package that takes a sequence and reactivities."""
    import numpy as np

    import rnastructure_markov as rm

    call = getattr(rm, function)
    arrays = [(sequence, np.array(values)) for sequence, values in _rnas(rnas)]
    return [lambda rna=rna: call(*rna, **options) for rna in arrays]


def sample(rnas: str, count: int, **options: Any) -> list[Work]:
    return [lambda work=work: work().sample(count) for work in ours(rnas, "partition", **options)]


def vienna_compound(sequence: str, values: list[float]) -> Any:
    """ViennaRNA's default model with Deigan's terms."""
    import RNA

    compound = RNA.fold_compound(sequence)
    # It counts from 1, and takes any negative value as missing.
    shape = [value if value <= -500 else max(value, 0.0) for value in [-999.0, *values]]
    compound.sc_add_SHAPE_deigan(shape, SLOPE, INTERCEPT)
    return compound


def vienna_fold(rnas: str) -> list[Work]:
    import RNA  # noqa: F401

    return [lambda rna=rna: vienna_compound(*rna).mfe() for rna in _rnas(rnas)]


def vienna_partition(rnas: str, energies: list[float]) -> list[Work]:
    """`pf()` alone, with probabilities. `energies` scale it, in place of its own MFE run."""

    def prepared(rna: tuple[str, list[float]], energy: float) -> Work:
        compound = vienna_compound(*rna)
        compound.exp_params_rescale(energy)

        def work() -> None:
            if not abs(compound.pf()[1]) < 90_000:  # its sign of overflow is 100,000
                raise OverflowError("ViennaRNA's partition function left the range of a double")

        return work

    return [prepared(rna, energy) for rna, energy in zip(_rnas(rnas), energies, strict=True)]


def linear_fold(rnas: str) -> list[Work]:
    """The binding takes no reactivities. Its beam is 100."""
    import linearfold

    return [lambda rna=rna: linearfold.fold(rna[0]) for rna in _rnas(rnas)]


def linear_partition(rnas: str) -> list[Work]:
    """The binding takes no reactivities, and always adds an MEA structure. Its beam is 100."""
    import linearpartition

    return [lambda rna=rna: linearpartition.partition(rna[0], mode="vienna") for rna in _rnas(rnas)]


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def process(command: list[str]) -> list[Work]:
    def work() -> None:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        remarks["peak_megabytes"] = megabytes(usage)

    return [work]


def read(sequences: str, reactivities: str | None) -> list[Work]:
    from rnastructure_markov import load_profiles

    return [lambda: sum(1 for _ in load_profiles(sequences, reactivities))]


def train(dataset: str) -> list[Work]:
    from rnastructure_markov import load_dataset, train

    return [lambda: train(load_dataset(dataset))]


def command_with_kernel_time(arguments: list[str]) -> list[Work]:
    """A command, and the CPU time that it spends inside the compiled kernel."""
    from rnastructure_markov.cli.main import main
    from rnastructure_markov.folding import native

    remarks["kernel_seconds"] = 0.0

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*values: Any) -> Any:
            began = time.thread_time()
            result = function(*values)
            spent = time.thread_time() - began
            remarks["kernel_seconds"] += spent
            return result

        return call

    kernel = native.kernel()
    for name in dir(kernel):
        if name == "Problem" or (name[0].islower() and callable(getattr(kernel, name))):
            setattr(kernel, name, timed(getattr(kernel, name)))

    def work() -> None:
        try:
            main(arguments)
        except SystemExit as stop:
            if stop.code:
                raise
        remarks["kernel_share"] = remarks["kernel_seconds"] / time.process_time()

    return [work]
