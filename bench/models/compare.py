"""Times the models of zoo.py in spirel and in IREE, and prints a table in Markdown.

An inference is what one more repetition adds to a process. Memory is the peak of one with no more.
"""

from __future__ import annotations

import argparse
import math
import os
import statistics
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path

import contenders
import zoo
from contenders import Contender, Cost, Failure
from exporting import export

ROUNDS = 3  # a time is the best of so many


@dataclass
class Figures:
    compile_ms: float
    inference_ms: float
    megabytes: float


@dataclass
class Row:
    model: str
    ours: Figures
    theirs: Figures

    def ratios(self) -> list[float]:
        return [
            ours / theirs
            for ours, theirs in zip(astuple(self.ours), astuple(self.theirs), strict=True)
        ]


@dataclass
class Timer:
    is_wall: bool

    def seconds(self, cost: Cost) -> float:
        return cost.wall_seconds if self.is_wall else cost.seconds

    def repetitions(self, contender: Contender) -> int:
        """How many further inferences outweigh the start of the process, and its noise."""
        start = self.seconds(contender.repeat(1))
        enough = max(start / 2, 0.5)
        extra = 1
        while (added := self.seconds(contender.repeat(1 + extra)) - start) < enough:
            extra = math.ceil(extra * min(8, 1.5 * enough / max(added, 0.01)))
        return extra

    def measure(self, both: list[Contender]) -> list[Figures]:
        """The contenders take turns, so that other load on the machine hits them alike."""
        extras = [self.repetitions(contender) for contender in both]
        once: list[list[Cost]] = [[] for _ in both]
        often: list[list[Cost]] = [[] for _ in both]
        for _ in range(ROUNDS):
            for number, contender in enumerate(both):
                once[number].append(contender.repeat(1))
                often[number].append(contender.repeat(1 + extras[number]))
        figures = []
        for number, contender in enumerate(both):
            single = min(once[number], key=self.seconds)
            added = min(map(self.seconds, often[number])) - self.seconds(single)
            figures.append(
                Figures(
                    self.seconds(contender.compile) * 1e3,
                    added / extras[number] * 1e3,
                    single.megabytes,
                )
            )
        return figures


def print_row(row: Row) -> None:
    cells = [f"`{row.model}`"]
    for ours, theirs, ratio in zip(
        astuple(row.ours), astuple(row.theirs), row.ratios(), strict=True
    ):
        cells.append(f"{ours:.0f} / {theirs:.0f} = {ratio:.3f}")
    print("|", " | ".join(cells), "|", flush=True)


def chart(rows: list[Row]) -> str:
    """An SVG with a bar for each model: its time for an inference as a share of IREE's."""
    line, left, whole = 20, 140, 520
    height = line * (len(rows) + 3)
    scale = whole / max(1.0, *(row.ratios()[1] for row in rows))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="18" y="{line}">The time of an inference in spirel, over that in IREE</text>',
        f'<line x1="{left + scale:.0f}" x2="{left + scale:.0f}" y1="{line * 1.5}" '
        f'y2="{height - 10}" stroke="#e08a1e"/>',
        f'<text x="{left + scale + 6:.0f}" y="{line * 2.5}">IREE</text>',
    ]
    for number, row in enumerate(rows):
        y = line * (number + 2.5)
        ratio = row.ratios()[1]
        parts += [
            f'<text x="18" y="{y}">{row.model}</text>',
            f'<rect x="{left}" y="{y - 12}" width="{ratio * scale:.0f}" '
            'height="14" fill="#2a6fb0"/>',
            f'<text x="{left + ratio * scale + 6:.0f}" y="{y}">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>", ""])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=Path, default=Path("target/release/spirel"))
    parser.add_argument(
        "--exports", type=Path, default=Path("target/models"), help="where exported models are kept"
    )
    parser.add_argument(
        "--only", action="append", metavar="TEXT", help="take the models whose names hold this"
    )
    parser.add_argument(
        "--wall", action="store_true", help="take wall times, as a GPU needs, not processor times"
    )
    parser.add_argument("--chart", type=Path, metavar="SVG")
    options = parser.parse_args()
    # lavapipe's timings are far steadier on one thread.
    os.environ.setdefault("LP_NUM_THREADS", "1")

    timer = Timer(options.wall)
    settings = contenders.iree_settings(options.tool)
    rows = []
    print("| Model | Compile, ms | Inference, ms | Peak memory, MB |\n|---|--:|--:|--:|")
    for name, build in vars(zoo).items():
        if not getattr(build, "is_case", False) or not any(
            text in name for text in options.only or [""]
        ):
            continue
        model = options.exports / name
        export(build, model)
        try:
            with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
                both = [
                    contenders.spirel(options.tool, model, Path(ours)),
                    contenders.iree(settings, model, Path(theirs)),
                ]
                rows.append(Row(name, *timer.measure(both)))
        except Failure as failure:
            print(f"{name} is left out: {failure}", file=sys.stderr)
            continue
        print_row(rows[-1])
    if not rows:
        return 1
    means = [
        statistics.geometric_mean(column)
        for column in zip(*(row.ratios() for row in rows), strict=True)
    ]
    print("| Geometric mean |", " | ".join(f"{mean:.3f}" for mean in means), "|")
    if options.chart:
        options.chart.write_text(chart(rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())
