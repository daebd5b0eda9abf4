"""Results as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from timing.bench import Cost

NOT_RUN = "–"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        body = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        return f"## {self.title}\n\n{self.note}\n\n{body}\n"


@dataclass(frozen=True)
class Target:
    """A figure that the project aims for."""

    what: str
    value: float
    limit: float
    at_most: bool = False
    unit: str = "×"

    def row(self) -> list[str]:
        met = self.value <= self.limit if self.at_most else self.value >= self.limit
        return [
            self.what,
            f"{significant(self.value)}{self.unit}",
            f"{'≤' if self.at_most else '≥'} {self.limit:,g}{self.unit}",
            "met" if met else "**missed**",
        ]


Results = Iterator[Table | Target]


def significant(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{significant(seconds * scale)} {unit}"


def shown(cost: Cost | None) -> str:
    return f"{duration(cost.seconds)}, {cost.peak_megabytes:,.0f} MB" if cost else NOT_RUN


def ratio(slower: Cost | None, faster: Cost) -> str:
    return f"{significant(slower.seconds / faster.seconds)}×" if slower else NOT_RUN
