"""The peak memory of `kb import` for one record of 32 MB, indexing and the model included."""

import argparse
import json
from itertools import count

from benchmarks.scale_timing import kb, row, run
from benchmarks.thread_data import Item, scratch_home
from indexer.importing.records import MAX_RECORD_CHARACTERS

GOAL = 400  # MB
ISSUE = {"html_url": "https://github.com/acme/vision/issues/1", "title": "Training stops", "body": ""}
LINE = "2025-01-02 10:11:12 INFO step {} of 9000, loss 0.25, reading /data/shard_{}.tar\n"
ROOM = MAX_RECORD_CHARACTERS - 1000


def log(size: int, line: str = LINE) -> str:
    """Returns lines that take this many bytes in JSON."""
    lines, numbers = [], count()
    while (size := size - len(text := line.format(next(numbers), size % 1000).encode()) - 1) > 0:
        lines.append(text.decode())
    return "".join(lines)


# One character beyond U+FFFF makes Python keep the whole text at four bytes a character.
SHAPES = {
    "log": lambda: {"body": log(ROOM)},
    "emoji": lambda: {"body": log(ROOM) + "🤗"},
    "secret": lambda: {"body": log(ROOM) + "🤗 token=hf_" + "q7Zk2LmW9xTb4RvN8" * 2},
    "comment": lambda: {"comments": [{"id": 1, "body": log(ROOM) + "🤗"}]},
    "long-comments": lambda: {"comments": [{"id": id, "body": log(65_000) + "🤗"} for id in range(1, 515)]},
    "many-comments": lambda: {"comments": [{"id": id, "body": log(640)} for id in range(1, 50_001)]},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES), help="these shapes")
    shapes = parser.parse_args().only
    small, _ = peak({"body": log(1000)})
    print(f"       a record of 1 kB: {small:,.0f} MB")
    for name in shapes:
        megabytes, size = peak(SHAPES[name]())
        measured = f"{megabytes:,.0f} MB, {megabytes / small:.1f} times that"
        row(f"{name}, {size / 1024**2:.1f} MB", measured, megabytes < GOAL, f"under {GOAL} MB")


def peak(fields: Item) -> tuple[float, int]:
    """Returns the megabytes that importing such an issue into a new store took, and the file's size."""
    with scratch_home() as home:
        file = home / "issue.json"
        size = file.write_bytes(json.dumps(ISSUE | fields, ensure_ascii=False).encode())
        return run(kb(home, "import", str(file))).megabytes, size


if __name__ == "__main__":
    main()
