"""`robertnlp info`: what a model is, or which are installed."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from robertnlp_allennlp.files.downloads import public_url
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.model.ensembles import find_members
from robertnlp_allennlp.model.locating import installed_models
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.parsing.language import language_name
from robertnlp_allennlp.segmentation.cleaning import clean

_UNKNOWN = "not recorded"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help="(default: the installed models)")
    parser.add_argument("--json", action="store_true", help="print a list of JSON objects")


def run(options: argparse.Namespace) -> None:
    if options.model:
        found = [(options.model, path) for path in find_members(options.model).paths]
    else:
        found = list(installed_models().items())
    records = [_record(name, StoredModel(path)) for name, path in found]
    with open_output(None) as output:
        if options.json:
            print(json.dumps(records, indent=2, ensure_ascii=False), file=output)
        else:
            tables = (_table(_rows(record, files=bool(options.model))) for record in records)
            print("\n\n".join(tables), file=output)


def _record(name: str, stored: StoredModel) -> dict[str, Any]:
    return {
        "model": public_url(name) if "://" in name else name,
        **asdict(stored.description.card),
        "styles": stored.description.styles,
        "kind": "exported" if stored.is_exported else "training archive",
        "format_version": stored.format_version,
        "path": str(stored.path),
        "checksums": stored.checksums,
    }


def _rows(record: Mapping[str, Any], *, files: bool) -> dict[str, list[str]]:
    languages = [
        f"{language_name(code)} ({code}), in the style {style}"
        if code
        else f"{_UNKNOWN} for {style}"
        for style, code in record["styles"].items()
    ]
    scores = [
        f"{style}: " + ", ".join(f"{metric} {value:.2f}" for metric, value in own.items())
        for style, own in record["dev_scores"].items()
    ]
    rows = {key: [record[key] or _UNKNOWN] for key in ("model", "name", "version", "licence")} | {
        "languages": languages,
        "sources": [", ".join(filter(None, source.values())) for source in record["sources"]],
        "dev scores": scores,
        "kind": [f"{record['kind']}, format {record['format_version']}"],
        "path": [record["path"]],
    }
    checksums = [f"{value}  {name}" for name, value in record["checksums"].items()]
    return rows | ({"checksums": checksums} if files else {})


def _table(rows: Mapping[str, Sequence[str]]) -> str:
    """A model's own words are printed without their control characters."""
    return "\n".join(
        f"{'' if number else key:<12}{clean(str(line)).text}"
        for key, lines in rows.items()
        for number, line in enumerate(lines or [_UNKNOWN])
    )
