"""Scores a folder of Markdown with olmOCR-Bench's own tests, by category.

scripts/eval.sh installs the packages and runs this. docs/eval.md describes the method.
"""

import argparse
import contextlib
import functools
import io
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from statistics import mean
from typing import Any

from heldout import is_held_out, json_lines
from olmocr.bench import tests
from playwright.sync_api import sync_playwright
from rendering import Renderer

COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
BASELINE = "baseline"


@dataclass
class Result:
    category: str
    held_out: bool
    passed: bool


def load_tests(folder: Path) -> list[tuple[str, dict[str, Any]]]:
    """Returns each test with its category, which is the folder of its PDF."""
    listed = [json.loads(line) for file in sorted(folder.glob("*.jsonl")) for line in json_lines(file)]
    categorized = [(str(PurePosixPath(test["pdf"]).parent), test) for test in listed]
    # As on the leaderboard, each PDF that has no baseline test of its own gets the default one.
    has_baseline = {test["pdf"] for test in listed if test["type"] == BASELINE}
    for pdf in dict.fromkeys(test["pdf"] for test in listed):
        if pdf not in has_baseline:
            categorized.append((BASELINE, {"id": pdf + "_baseline", "pdf": pdf, "page": 1, "type": BASELINE}))
    return categorized


@functools.cache
def read_output(path: Path) -> str:
    """Drops comments, because vlmocr's note on a page that it could not read is not the page's text."""
    if not path.exists():
        print(f"{path} is missing, and scores as empty", file=sys.stderr)
        return ""
    return COMMENT.sub("", path.read_text(encoding="utf-8", errors="replace")).strip()


def passes(test: dict[str, Any], markdown: str) -> bool:
    # The package searches for the shorter string in the longer, so an output of one word
    # would pass every test that has the word.
    if test["type"] == "present" and 2 * len(markdown) < len(test["text"]):
        return False
    with contextlib.redirect_stdout(io.StringIO()):  # it prints each formula that KaTeX rejects
        return bool(tests.load_single_test(test).run(markdown)[0])


def percentages(results: list[Result]) -> dict[str, tuple[float, int]]:
    """Returns each category's pass rate and number of tests, and then their unweighted mean."""
    outcomes: dict[str, list[bool]] = {}
    for result in results:
        outcomes.setdefault(result.category, []).append(result.passed)
    rates = {category: (100 * sum(passed) / len(passed), len(passed)) for category, passed in outcomes.items()}
    if rates:
        rates["mean"] = (mean(rate for rate, _ in rates.values()), len(results))
    return rates


def print_table(results: list[Result]) -> None:
    columns = [percentages(results), percentages([result for result in results if result.held_out])]
    print(f"{'category':20}{'all':>6}{'':10}{'held out':>8}")
    for category in columns[0]:
        cells = [f"{c[category][0]:6.1f} {f'(n={c[category][1]})':11}" if category in c else "     -" for c in columns]
        print(f"{category:20}{''.join(cells)}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="the folder that has the tests, in *.jsonl")
    parser.add_argument("output", type=Path, help="the folder that has CATEGORY/NAME.md")
    parser.add_argument("--chromium", required=True, help="the browser that renders formulas")
    args = parser.parse_args()
    categorized = load_tests(args.set)
    if not categorized:
        parser.error(f"{args.set} has no tests in *.jsonl")
    results = []
    with sync_playwright() as playwright:
        tests.render_equation = functools.cache(Renderer(playwright, args.chromium).render_equation)
        for category, test in categorized:
            markdown = read_output((args.output / test["pdf"]).with_suffix(".md"))
            results.append(Result(category, is_held_out(test["pdf"]), passes(test, markdown)))
    print_table(results)


if __name__ == "__main__":
    main()
