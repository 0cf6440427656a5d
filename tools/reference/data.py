"""R's data sets as columns of 50-digit numbers, and design matrices made of them."""

import csv
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from mpmath import mp

from theory.arrays import Array, array

Frame = dict[str, Array]


@cache
def load(name: str, package: str = "datasets") -> Frame:
    """A factor comes as its codes, from 1, and NA as NaN."""
    script = Path(__file__).with_name("export-data.R")
    command = ["Rscript", "--vanilla", "--default-packages=NULL", str(script), package, name]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    names, *rows = csv.reader(printed.splitlines())
    return {
        name: array(float.fromhex(cell.replace("NA", "nan")) for cell in column)
        for name, column in zip(names, zip(*rows))
    }


def where(frame: Frame, keep: Iterable[bool]) -> Frame:
    mask = np.array(list(keep), dtype=bool)
    return {name: column[mask] for name, column in frame.items()}


def complete(frame: Frame, *names: str) -> Frame:
    rows = zip(*(frame[name] for name in names))
    return where(frame, (not any(map(mp.isnan, row)) for row in rows))


def levels(column: Array) -> list:
    return sorted(set(column))


def split(values: Array, by: Array) -> list[Array]:
    return [values[by == level] for level in levels(by)]


def dummies(column: Array) -> list[Array]:
    """Treatment contrasts: a column for each level but the first."""
    return [array(int(value == level) for value in column) for level in levels(column)[1:]]


def design(*columns: Array) -> Array:
    """The columns, after one for the intercept."""
    return np.column_stack([array([1] * len(columns[0])), *columns])
