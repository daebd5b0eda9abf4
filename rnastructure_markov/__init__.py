"""RNA secondary structure from SHAPE data."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each public name, and the module that is imported when it is first used.
_EXPORTS = {
    "Batch": "pipelines.batch",
    "BatchJob": "pipelines.batch_chunks",
    "ConstraintError": "core.errors",
    "Constraints": "core.constraints",
    "Dataset": "datasets.records",
    "Engine": "analysis.engine",
    "Ensemble": "folding.ensemble",
    "ExternalFold": "folding.external",
    "Grid": "analysis.cross_validation",
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "KnotPenalty": "folding.pseudoknots.penalty",
    "MarkovModel": "probing.markov",
    "Prediction": "core.prediction",
    "Profile": "core.profile",
    "ReferenceRna": "datasets.records",
    "RegionCriteria": "analysis.regions",
    "RnaMarkovError": "core.errors",
    "Structure": "core.structure",
    "TetraloopTerm": "probing.tetraloop",
    "TooLargeError": "core.errors",
    "benchmark": "analysis.benchmarking",
    "classify": "analysis.classification",
    "draw_structure": "report.drawing",
    "efn2": "folding.evaluation",
    "energy_by_loop": "folding.evaluation",
    "evaluate": "folding.evaluation",
    "fetch_weeks": "datasets.weeks",
    "fold": "folding.predict",
    "fold_genome": "pipelines.genome",
    "helix_support": "analysis.resampling",
    "load_dataset": "datasets.loading",
    "load_profile": "pipelines.inputs",
    "load_profiles": "pipelines.inputs",
    "partition": "folding.ensemble",
    "plot_arcs": "report.arcs",
    "plot_comparison": "report.arcs",
    "plot_genome": "report.genome_plot",
    "plot_profile": "report.profile_plot",
    "reproduce": "analysis.reproduction",
    "resolve_model": "probing.models",
    "save_model": "probing.models",
    "score": "analysis.scoring",
    "suboptimal": "folding.suboptimal",
    "train": "analysis.training",
}

# The same names for type checkers and editors; a test keeps the two in step.
if TYPE_CHECKING:
    from .analysis.benchmarking import benchmark as benchmark
    from .analysis.classification import classify as classify
    from .analysis.cross_validation import Grid as Grid
    from .analysis.engine import Engine as Engine
    from .analysis.regions import RegionCriteria as RegionCriteria
    from .analysis.reproduction import reproduce as reproduce
    from .analysis.resampling import helix_support as helix_support
    from .analysis.scoring import score as score
    from .analysis.training import train as train
    from .core.constraints import Constraints as Constraints
    from .core.errors import ConstraintError as ConstraintError
    from .core.errors import InputError as InputError
    from .core.errors import InputWarning as InputWarning
    from .core.errors import RnaMarkovError as RnaMarkovError
    from .core.errors import TooLargeError as TooLargeError
    from .core.prediction import Prediction as Prediction
    from .core.profile import Profile as Profile
    from .core.structure import Structure as Structure
    from .datasets.loading import load_dataset as load_dataset
    from .datasets.records import Dataset as Dataset
    from .datasets.records import ReferenceRna as ReferenceRna
    from .datasets.weeks import fetch_weeks as fetch_weeks
    from .folding.ensemble import Ensemble as Ensemble
    from .folding.ensemble import partition as partition
    from .folding.evaluation import efn2 as efn2
    from .folding.evaluation import energy_by_loop as energy_by_loop
    from .folding.evaluation import evaluate as evaluate
    from .folding.external import ExternalFold as ExternalFold
    from .folding.predict import fold as fold
    from .folding.pseudoknots.penalty import KnotPenalty as KnotPenalty
    from .folding.suboptimal import suboptimal as suboptimal
    from .pipelines.batch import Batch as Batch
    from .pipelines.batch_chunks import BatchJob as BatchJob
    from .pipelines.genome import fold_genome as fold_genome
    from .pipelines.inputs import load_profile as load_profile
    from .pipelines.inputs import load_profiles as load_profiles
    from .probing.markov import MarkovModel as MarkovModel
    from .probing.models import resolve_model as resolve_model
    from .probing.models import save_model as save_model
    from .probing.tetraloop import TetraloopTerm as TetraloopTerm
    from .report.arcs import plot_arcs as plot_arcs
    from .report.arcs import plot_comparison as plot_comparison
    from .report.drawing import draw_structure as draw_structure
    from .report.genome_plot import plot_genome as plot_genome
    from .report.profile_plot import plot_profile as plot_profile
else:
    __all__ = sorted(_EXPORTS)

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_EXPORTS[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return __all__
