"""The figures as Markdown."""

from collections.abc import Mapping, Sequence

from benchmarks.bench import Settings
from benchmarks.figures import Figures, Machine
from benchmarks.row import Comparison, Row

COLUMNS = ("row", "what", "words", "result", "peak memory", "of ceiling", "ratio")
MEGABYTE = 10**6


def report(
    rows: Sequence[Row], results: Mapping[str, Figures], machine: Machine, settings: Settings
) -> str:
    ceilings = (f"{name} {rate / 1e9:,.0f}" for name, rate in machine["ceilings"].items())
    weights = " with random weights" * (settings.device == "cuda")
    lines = [
        f"- Machine: {machine['hardware']}",
        f"- Versions: {machine['versions']}",
        f"- Matrix-product ceiling, in GFLOP/s: {', '.join(ceilings)}",
        f"- Encoder: {settings.encoder}{weights}. Data: English-EWT, at scale {settings.scale:g}",
        "",
        _line(COLUMNS),
        "|---|---|--:|--:|--:|--:|---|",
    ]
    remarks: dict[str, list[str]] = {}
    for row in rows:
        if figures := results.get(row.name):
            lines.append(_line([row.name, row.title, *_cells(row, results, machine)]))
            for remark in _remarks(figures):
                remarks.setdefault(remark, []).append(row.name)
    notes = [f"- {', '.join(names)}: {remark}" for remark, names in remarks.items()]
    if len({figures["run"] for figures in results.values()}) > 1:
        notes.append("- The figures are from several runs. The JSON file has the run of each.")
    return "\n".join([*lines, "", *notes]).rstrip()


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _remarks(figures: Figures) -> list[str]:
    remarks = [figures.get("remark"), figures.get("skipped"), figures.get("failed")]
    if "first_pass_seconds" in figures:
        speed = figures["words"] / figures["first_pass_seconds"]
        remarks.append(f"This is a second pass. The first ran at {speed:,.0f} words/s.")
    return [remark for remark in remarks if remark]


def _cells(row: Row, results: Mapping[str, Figures], machine: Machine) -> list[str]:
    figures = results[row.name]
    if "seconds" not in figures:
        return ["", "skipped" if "skipped" in figures else "failed", "", "", ""]
    seconds, words = figures["seconds"], figures.get("words")
    result = f"{words / seconds:,.0f} words/s" if words else f"{seconds:.3g} s"
    if "elas" in figures:
        result += f", ELAS {figures['elas']:.2f}"
    memory = f"{figures['peak_bytes'] / MEGABYTE:,.0f} MB"
    if "gpu_bytes" in figures:
        memory += f", GPU {figures['gpu_bytes'] / MEGABYTE:,.0f} MB"
    share = ""
    if ceiling := machine["ceilings"].get(figures.get("precision", "")):
        share = f"{figures['flops'] / seconds / ceiling:.0%} of {figures['precision']}"
    ratios = (_compare(each, figures, results.get(each.other, {})) for each in row.comparisons)
    return [f"{words:,}" if words else "", result, memory, share, "; ".join(ratios)]


def _compare(comparison: Comparison, ours: Figures, theirs: Figures) -> str:
    other, measure = comparison
    if "seconds" not in theirs:
        return f"no {other}"
    if measure == "elas":
        return f"{ours['elas'] - theirs['elas']:+.2f} ELAS from {other}"
    value = _quantity(ours, measure) / _quantity(theirs, measure)
    return f"{value:.2f}x {'' if measure == 'speed' else f'the {measure} of '}{other}"


def _quantity(figures: Figures, measure: str) -> float:
    if measure == "memory":
        return figures["peak_bytes"]
    if measure == "time":
        return figures["seconds"]
    speed = figures["words"] / figures["seconds"]
    return speed if measure == "speed" else 1 / speed
