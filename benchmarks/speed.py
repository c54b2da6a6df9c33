"""Prints the table of docs/speed.md: UD_ROOT=... python -m benchmarks.speed

Every row runs in a process of its own. The figures are saved after each row, in
WORK/DEVICE/figures.json, and the models that had to be made stay there for the next run.
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path

from benchmarks.bench import BUILT_IN, Bench, Failed, Settings, Skipped
from benchmarks.figures import Figures
from benchmarks.row import Row
from benchmarks.rows import ROWS
from benchmarks.table import report
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.guard import run_guarded

ENCODERS = {"cpu": "FacebookAI/xlm-roberta-base", "cuda": "FacebookAI/xlm-roberta-large"}
# The recipe's own batches are sized for a CPU.
TRAIN_OVERRIDES = {"cpu": {}, "cuda": {"data_loader.batch_wordpieces": 4000}}


def read_options() -> argparse.Namespace:
    names = (f"Rows on {device}: {' '.join(row.name for row in ROWS[device])}." for device in ROWS)
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed", description=__doc__, epilog=" ".join(names)
    )
    add = parser.add_argument
    add("--device", choices=list(ROWS), default="cpu", help="which table (default: cpu)")
    add("--only", nargs="+", metavar="ROW", help="these rows, and those they are compared with")
    add("--resume", action="store_true", help="keep saved figures, except of rows named by --only")
    add("--scale", type=float, default=1.0, help="multiplies the size of every input")
    add("--work", type=Path, default="runs/speed", help="for files (default: %(default)s)")
    add("--encoder", help="a name or a folder (default: XLM-R base, and large on a GPU)")
    add("--archive", help="a trained archive on that encoder (default: one of a few steps)")
    add("--exported", help="that archive's export (default: it is exported here)")
    add("--small", default=BUILT_IN, help="a small exported model (default: %(default)s)")
    add("--peer", metavar="DIR", help="a folder with allennlp-models installed in it")
    add("--released", metavar="DIR", help="a checkout of an earlier release, to compare with")
    add("--spacy", metavar="MODEL", help="the name or the folder of spaCy's small English model")
    add("--arabic", metavar="FILE", help="raw text (default: Arabic-PADT's, from UD_ROOT)")
    add("--train-overrides", type=json.loads, metavar="JSON", help="changes to the `fast` recipe")
    return parser.parse_args()


def settings_from(options: argparse.Namespace) -> Settings:
    options.ud_root = os.environ.get("UD_ROOT", "")
    if not Path(options.ud_root, "UD_English-EWT").is_dir():
        raise UserError("set UD_ROOT to a folder of treebanks that has UD_English-EWT")
    if not options.scale > 0:
        raise UserError("--scale must be above 0")
    if options.exported and not options.archive:
        raise UserError("--exported needs its --archive, to compare their ELAS")
    small = None if options.small == BUILT_IN else options.small
    for path in filter(None, (options.archive, options.exported, small, options.arabic)):
        if not os.path.exists(path):
            raise UserError(f"{path}: no such file")
    options.encoder = options.encoder or ENCODERS[options.device]
    if options.train_overrides is None:
        options.train_overrides = TRAIN_OVERRIDES[options.device]
    return Settings(**{field.name: getattr(options, field.name) for field in fields(Settings)})


def choose(rows: Sequence[Row], names: Sequence[str] | None) -> list[Row]:
    """The named rows and all that they are compared with, which always come before them."""
    known = [row.name for row in rows]
    wanted = set(names or known)
    if unknown := sorted(wanted - set(known)):
        raise UserError(f"there is no row {unknown[0]}; choose from {' '.join(known)}")
    for row in rows:
        if row.name in (names or ()):
            wanted.update(comparison.other for comparison in row.comparisons)
    return [row for row in rows if row.name in wanted]


def saved_figures(path: Path, settings: Settings) -> dict[str, Figures]:
    """The rows that were measured. A row that was skipped or failed gets another try."""
    if not path.exists():
        return {}
    saved = json.loads(path.read_bytes())
    for key in ("scale", "encoder", "ud_root"):
        if (earlier := saved["settings"][key]) != getattr(settings, key):
            raise UserError(f"{path}: was measured with the {key} {earlier}; leave out --resume")
    return {name: figures for name, figures in saved["rows"].items() if "seconds" in figures}


def measure(row: Row, bench: Bench) -> Figures:
    try:
        return row.measure(bench)
    except Skipped as reason:
        return {"skipped": f"Skipped: {reason}."}
    except Failed as error:
        return {"failed": f"Failed with {error}"}


def run(options: argparse.Namespace) -> int:
    settings = settings_from(options)
    rows = choose(ROWS[settings.device], options.only)
    bench = Bench(settings, options.work.resolve() / settings.device)
    path = bench.folder / "figures.json"
    results = saved_figures(path, settings) if options.resume else {}
    try:
        machine = bench.machine
    except Failed as error:
        raise UserError(f"can't measure the {settings.device} ({error})") from None
    started = datetime.now().isoformat(timespec="seconds")
    for row in rows:
        if row.name in results and row.name not in (options.only or ()):
            continue
        print(f"measuring {row.name}", file=sys.stderr, flush=True)
        results[row.name] = measure(row, bench) | {"run": started}
        with open_output(path) as file:
            record = {"settings": asdict(settings), "machine": machine, "rows": results}
            json.dump(record, file, indent=1)
    with open_output(None) as output:
        print(report(ROWS[settings.device], results, machine, settings), file=output)
    return int(any("failed" in figures for figures in results.values()))


if __name__ == "__main__":
    sys.exit(run_guarded("benchmarks.speed", lambda: run(read_options())))
