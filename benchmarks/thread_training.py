"""Learns the fix finder's weights by logistic regression, and prints its figures under cross-validation.

The labels are model labels. The phrases were written with these threads in sight, so unread ones score lower.
"""

from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.thread_data import argument_parser, labelled_threads
from benchmarks.thread_fixes import print_figures
from kb.embedding import query_encoder
from kb.store.fix_finder.replies import read_post
from kb.store.fix_finder.scoring import WEIGHTS_FILE, WORDING_FILE
from kb.store.fix_finder.signs import AROUND, signs_of
from kb.store.fix_finder.wording import wording_of

_DATA = Path(__file__).resolve().parents[1] / "tests" / "data"
MORE_LABELS = [_DATA / "thread-fixes-2.jsonl", _DATA / "thread-fixes-3.jsonl"]
FOLDS, STEPS = 5, 200
# On the squares of the weights, by the kind of feature. The signs of other comments say less than its own.
PENALTIES = {"bias": 0.0, "sign": 5.0, "around": 45.0, "wording": 0.55, "embedding": 0.55}
FEWEST_THREADS = 10  # that a wording must occur in
SMALLEST_WEIGHT = 0.1  # of a wording that is shipped
# Of the threads that have a fix, the share in which to show a comment. Unread ones get about 4 points less.
COVERAGE = 0.81
HEAD = """\
# The log-odds that a comment holds a fix are `bias`, plus the weights of its signs (`cues.py`, `signs.py`),
# plus those of its wording (`wording.py`, `wording.tsv`).
# Written by `python -m benchmarks.thread_training`, from {} model-labelled threads.
"""

Feature = tuple[str, str]  # its kind and its name
Row = dict[Feature, float]  # of one comment
Place = tuple[int, int]  # the number of a comment's thread, and its position there


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--embeddings", action="store_true", help="compare with the comments' embeddings")
    arguments = parser.parse_args()
    labelled = labelled_threads(arguments.data, [arguments.data / "thread-fixes.jsonl", *MORE_LABELS])
    fixes = [positions for _, positions in labelled]
    rows: dict[Place, Row] = {}
    texts = []
    for number, (thread, _) in enumerate(labelled):
        posts = [read_post(comment) for comment in thread.comments]
        for position, signs in signs_of(thread, posts).items():
            row = {("around" if sign.startswith(AROUND) else "sign", sign): 1.0 for sign in signs}
            row |= {("wording", words): share for words, share in wording_of(posts[position].text).items()}
            rows[number, position] = row | {("bias", ""): 1.0}
            texts.append(posts[position].text.text[:400])

    enough = cross_validate("signs and wording", rows, fixes)
    if arguments.embeddings:
        vectors = query_encoder().encode(texts)
        axes = [("embedding", str(axis)) for axis in range(vectors.shape[1])]
        embedded = {
            place: dict(zip(axes, vector, strict=True)) | {("bias", ""): 1.0}
            for place, vector in zip(rows, vectors.tolist(), strict=True)
        }
        cross_validate("embeddings", embedded, fixes)
        cross_validate("all three", {place: rows[place] | embedded[place] for place in rows}, fixes)
    if arguments.write:
        write(fit(rows, fixes), enough, len(labelled))


def fit(rows: dict[Place, Row], fixes: list[list[int]]) -> dict[Feature, float]:
    """The weight of each feature, by gradient descent with Adam's steps."""
    features = worth_learning(rows)
    columns = {feature: column for column, feature in enumerate(features)}
    line = np.repeat(np.arange(len(rows)), [len(row.keys() & columns.keys()) for row in rows.values()])
    column = np.array([columns[feature] for row in rows.values() for feature in row if feature in columns])
    value = np.array([row[feature] for row in rows.values() for feature in row if feature in columns])
    is_fix = np.array([position in fixes[number] for number, position in rows])
    penalty = np.array([PENALTIES[kind] for kind, _ in features])
    weights, momentum, spread = np.zeros((3, len(features)))
    for step in range(STEPS):
        chance = 1 / (1 + np.exp(-np.bincount(line, value * weights[column])))
        slope = np.bincount(column, value * (chance - is_fix)[line]) + penalty * weights
        momentum += 0.1 * (slope - momentum)
        spread += 0.05 * (slope**2 - spread)
        weights -= 0.1 * (1 - step / STEPS) * momentum / (np.sqrt(spread) + 1e-8)
    return dict(zip(features, weights.tolist(), strict=True))


def worth_learning(rows: dict[Place, Row]) -> list[Feature]:
    """The features in order, but for wording that few threads have."""
    by_thread: dict[int, set[Feature]] = {}
    for (number, _), row in rows.items():
        by_thread.setdefault(number, set()).update(row)
    threads = Counter(feature for features in by_thread.values() for feature in features)
    return sorted(one for one, count in threads.items() if one[0] != "wording" or count >= FEWEST_THREADS)


def cross_validate(name: str, rows: dict[Place, Row], fixes: list[list[int]]) -> float:
    """Prints the figures with each thread scored by weights from others. Returns the score that is enough."""
    best = [(-100.0, 0)] * len(fixes)
    for fold in range(FOLDS):
        weights = fit({place: row for place, row in rows.items() if place[0] % FOLDS != fold}, fixes)
        for (number, position), row in rows.items():
            if number % FOLDS == fold:
                score = sum(weights.get(feature, 0.0) * value for feature, value in row.items())
                best[number] = max(best[number], (score, position))
    solved = [score for (score, _), positions in zip(best, fixes, strict=True) if positions]
    enough = float(np.quantile(solved, 1 - COVERAGE))
    print_figures(name, [position if score >= enough else None for score, position in best], fixes)
    return enough


def write(weights: dict[Feature, float], enough: float, threads: int) -> None:
    """Replaces the shipped files."""
    signs = [
        HEAD.format(threads),
        f"enough = {enough:.2f}",
        f"bias = {weights['bias', '']:.2f}",
        "\n[weights]",
    ]
    wording = []
    for (kind, name), weight in weights.items():
        if kind in ("sign", "around"):
            signs.append(f"{name} = {weight:.2f}")
        elif kind == "wording" and abs(weight) >= SMALLEST_WEIGHT:
            wording.append(f"{name}\t{weight:.1f}")
    WEIGHTS_FILE.write_text("\n".join(signs) + "\n", encoding="utf-8")
    WORDING_FILE.write_text("\n".join(wording) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
