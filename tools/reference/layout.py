"""Breaks R code into lines."""

import textwrap

WIDTH = 100
INDENT = "  "


def _outer_marks(code: str) -> list[tuple[int, str]]:
    """The commas and brackets that are in no string and in no other bracket."""
    marks, depth, in_string = [], 0, False
    for at, char in enumerate(code):
        in_string ^= char == '"'
        if in_string:
            continue
        depth -= char in ")]"
        if depth == 0 and char in "()[],":
            marks.append((at, char))
        depth += char in "(["
    return marks


def _arguments(code: str) -> list[str]:
    commas = [at for at, char in _outer_marks(code) if char == ","]
    return [code[a + 1 : b].strip() for a, b in zip([-1, *commas], [*commas, len(code)])]


def wrap(code: str, indent: str = "") -> list[str]:
    """Opens the longest call until every line fits, with room for a comma."""
    if len(indent + code) < WIDTH:
        return [indent + code]
    brackets = [at for at, char in _outer_marks(code) if char in "()"]
    start, end = max(zip(brackets[::2], brackets[1::2]), key=lambda pair: pair[1] - pair[0])
    lines: list[str] = []
    has_room = False
    for argument in _arguments(code[start + 1 : end]):
        if has_room and len(f"{lines[-1]} {argument},") <= WIDTH:
            lines[-1] += f" {argument},"
            continue
        wrapped = wrap(argument, indent + INDENT)
        lines += [*wrapped[:-1], wrapped[-1] + ","]
        has_room = len(wrapped) == 1
    return [indent + code[: start + 1], *lines[:-1], lines[-1][:-1], indent + code[end:]]


def literals(text: str, width: int) -> list[str]:
    """Strings that paste() joins to the text."""
    assert '"' not in text and "\\" not in text, text
    return [f'"{line}"' for line in textwrap.wrap(text, width, break_on_hyphens=False)]
