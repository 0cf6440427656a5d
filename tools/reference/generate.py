"""Writes the reference suite. Run it through generate.sh."""

import argparse
import importlib
import sys
from pathlib import Path

import writer
from suite import Topic

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SUITE = ROOT / "inst" / "reference"
PAGE = ROOT / "docs" / "reference.md"
TABLE_START, TABLE_END = "<!-- coverage: generated -->\n", "<!-- end of coverage -->\n"
PACKAGES = ["base", "stats", "survival", "nlme", "MASS", "lme4", "mmrm", "emmeans"]
MODULES = sorted(path.stem for path in (HERE / "topics").glob("*.py"))


def build(modules: list[str]) -> list[Topic]:
    topics = [importlib.import_module(f"topics.{module}").build() for module in modules]
    return sorted(topics, key=lambda topic: (PACKAGES.index(topic.package), topic.name))


def page_with(table: str) -> str:
    before, rest = PAGE.read_text(encoding="utf-8").split(TABLE_START)
    return before + TABLE_START + table + TABLE_END + rest.split(TABLE_END)[1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only say what would change")
    parser.add_argument("modules", nargs="*", help="only these of topics/, without the index")
    options = parser.parse_args()

    topics = build(options.modules or MODULES)
    files = {SUITE / topic.package / f"{topic.name}.R": writer.r_file(topic) for topic in topics}
    stale = []
    if not options.modules:
        files[SUITE / "index.csv"] = writer.index(topics)
        files[PAGE] = page_with(writer.coverage(topics))
        stale = sorted(set(SUITE.glob("*/*.R")) - set(files))
    changed = [p for p, text in files.items() if not p.exists() or p.read_bytes() != text.encode()]

    if options.check:
        for path in changed + stale:
            print(f"{path.relative_to(ROOT)} is not what the generators write", file=sys.stderr)
        return int(bool(changed or stale))
    for path in stale:
        path.unlink()
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[path].encode())
    return 0


if __name__ == "__main__":
    sys.exit(main())
