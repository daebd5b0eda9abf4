"""`rnamarkov batch`."""

from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.batch.chunks import BatchJob
from rnastructure_markov.batch.runner import Batch
from rnastructure_markov.batch.store import SUMMARY
from rnastructure_markov.cli.energy_options import Choice, Folding, SchedulerOption
from rnastructure_markov.cli.input_options import Inputs
from rnastructure_markov.cli.messages import note
from rnastructure_markov.cli.output_options import (
    FolderOption,
    LeastProbabilityOption,
    StructureFormat,
)
from rnastructure_markov.cli.progress import progress_bar

SOME_FAILED = 1


def command(
    inputs: Inputs,
    output: FolderOption,
    choice: Choice,
    folding: Folding,
    format: Annotated[
        StructureFormat, typer.Option(case_sensitive=False, help="Of the structures.")
    ] = StructureFormat["dbn"],
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Write probabilities.tsv, a row a pair.")
    ] = False,
    entropy: Annotated[
        bool, typer.Option("--entropy", help="Write entropy.tsv, a row a nucleotide.")
    ] = False,
    min_probability: LeastProbabilityOption = BatchJob.min_probability,
    min_coverage: Annotated[
        float,
        typer.Option(
            min=0, max=1, metavar="SHARE", help="Skip RNAs with data for less of their length."
        ),
    ] = 0.0,
    max_length: Annotated[
        int | None, typer.Option(min=1, metavar="NT", help="Skip longer RNAs.")
    ] = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Fold a whole transcriptome; a rerun resumes.

    INPUT is a file of many records, or a folder with files for each. DIR/summary.tsv accounts for
    every record. The exit status is 1 if any failed, or none was folded.

    \b
    Examples:
      rnamarkov batch transcripts.fa --shape profiles/ -o results
      rnamarkov batch profiles/ --min-coverage 0.5 --probabilities -o results
      rnamarkov batch transcripts.fa --max-distance 600 --threads 8 -o results
    """
    job = BatchJob(
        folding.options(),
        choice.options(),
        format=format.value,
        probabilities=probabilities,
        entropy=entropy,
        min_probability=min_probability,
        min_coverage=min_coverage,
        max_length=max_length,
        model_name=Path(folding.energy.probing.model or "").name,
    )
    batch = Batch(inputs.input, inputs.reading.shape, job, **inputs.reading.options())
    with progress_bar("records", batch.expected_records) as report:
        summary = batch.run(output, threads=folding.threads, scheduler=scheduler, progress=report)
    resumed = f" ({summary.resumed} from an earlier run)" if summary.resumed else ""
    note(
        f"{summary.done} done, {summary.skipped} skipped, {summary.failed} failed{resumed}; "
        f"see {output / SUMMARY}"
    )
    if not summary.done:
        note("error: no record was folded; the summary gives the reasons")
    if summary.failed or not summary.done:
        raise typer.Exit(SOME_FAILED)
