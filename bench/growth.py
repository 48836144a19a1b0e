"""Times routing without a simulator, on fabrics of growing size."""
from statistics import median

from lab.build import Build
from lab.table import markdown

SHAPES = ["fattree3:24 hosts=12 cut=0.5", "fattree3:36 hosts=18 cut=0.5",
          "fattree3:56 hosts=28 cut=0.5", "random:250x8 hosts=2", "random:2500x8 hosts=2"]
COLUMNS = ["Fabric", "Million entries", "Seconds", "ns per entry", "One thread",
           "One thread, no vector code"]
VARIANTS = [("2", "vector"), ("1", "vector"), ("1", "scalar")]


def _measure(shape: str, threads: str, code: str, build: Build) -> tuple[int, float]:
    entries, seconds = build.tool_output("osmlash-time-routing", shape, threads, code).split()
    return int(entries), float(seconds)


def growth_table(shapes: list[str], repeat: int, build: Build) -> str:
    rows = []
    for shape in shapes or SHAPES:
        runs = [[_measure(shape, *variant, build) for _ in range(repeat)] for variant in VARIANTS]
        entries = runs[0][0][0]
        both, *slower = (median(seconds for _, seconds in same) for same in runs)
        rows.append([shape, f"{entries / 1e6:.2f}", f"{both:.3f}", f"{1e9 * both / entries:.0f}",
                     *(f"{seconds:.3f}" for seconds in slower)])
    return markdown(COLUMNS, rows, labels=1)
