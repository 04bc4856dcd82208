"""Copies the ground truth of a set's held-out documents to a new folder, for `vlmocr eval`.

usage: heldout.py SET_DIR NEW_DIR

The folder is not created if no document is held out.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path, PurePath


def is_held_out(file: str) -> bool:
    """Chooses a fifth of all documents by name, so that adding some never moves the others."""
    digest = hashlib.sha1(PurePath(file).stem.encode(), usedforsecurity=False).digest()
    return int.from_bytes(digest, "big") % 5 == 0


def json_lines(path: Path) -> list[str]:
    # splitlines would also split at characters that a JSON string may contain.
    return [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def copy_held_out(source: Path, target: Path) -> None:
    for truth in [*source.glob("truth/**/*.md"), *source.glob("tables/**/*.html")]:
        if is_held_out(truth.name):
            copy = target / truth.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(truth, copy)
    for facts in source.glob("facts.jsonl"):
        if lines := [line for line in json_lines(facts) if is_held_out(json.loads(line)["pdf"])]:
            target.mkdir(parents=True, exist_ok=True)
            (target / facts.name).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    copy_held_out(Path(sys.argv[1]), Path(sys.argv[2]))
