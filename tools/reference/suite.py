"""What the suite is made of: topics, their checks, and the reasons that each check gives."""

from dataclasses import dataclass, field
from textwrap import dedent
from typing import Any

from mpmath import mp

from theory.arrays import Number, flat


@dataclass(frozen=True)
class Source:
    """Where an answer came from. `name` is the R variable that holds the text."""

    name: str
    text: str


@dataclass(frozen=True)
class Tolerance:
    """The bounds of a check, and why. `name` is the R variable that holds the text."""

    name: str
    text: str
    rel: float | None = None
    abs: float | None = None


@dataclass(frozen=True)
class Defect:
    """A wrong outcome that a package is known to give: numbers, or the pattern of an error. It gets
    the label `bad`, so it is a gap and not a failure, and a version that mends it passes."""

    why: str
    values: list | None = None
    error: str | None = None


@dataclass(frozen=True)
class Check:
    function: str
    code: str
    expected: list
    what: str
    tolerance: Tolerance
    source: Source
    defect: Defect | None


DEFINITION = Source("definition", "the definition, in 50-digit arithmetic (mpmath)")
COUNTED = Source("counted", "the definition, in exact arithmetic (Python)")
ROOT = Source("solved", "the defining equation, solved to 50 digits (mpmath) and again with SciPy")

EXACT = Tolerance("exact", "none, as a double holds the answer exactly", abs=0)
LAST_BITS = Tolerance("last_bits", "a few roundings, each of 1.1e-16 at most", rel=1e-15)
ROUNDING = Tolerance(
    "rounding",
    "a closed form in doubles, where sums and differences may lose 4 of the 16 digits",
    rel=1e-12,
)
TAIL = Tolerance(
    "tail_area",
    "12 digits for the statistic, less 2 that a tail area or a limit near zero may lose",
    rel=1e-10,
)


def round_up(bound: Number) -> float:
    """The next of 1, 2 and 5 times a power of ten."""
    power = int(mp.floor(mp.log10(bound)))
    return next(b for b in (float(f"{m}e{power}") for m in (1, 2, 5, 10)) if b >= bound)


@dataclass
class Topic:
    """One file. Its parts are checks and pieces of plain R code, in order."""

    package: str
    name: str
    title: str
    parts: list[Check | str] = field(default_factory=list)

    def code(self, text: str) -> None:
        self.parts.append(dedent(text).strip())

    def check(
        self,
        function: str,
        code: str,
        expected: Any,
        what: str,
        tolerance: Tolerance = ROUNDING,
        source: Source = DEFINITION,
        defect: Defect | None = None,
    ) -> None:
        self.parts.append(Check(function, code, flat(expected), what, tolerance, source, defect))

    @property
    def checks(self) -> list[Check]:
        return [part for part in self.parts if isinstance(part, Check)]
