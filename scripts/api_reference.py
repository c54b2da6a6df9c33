"""Writes docs/api.md from the docstrings of the public classes and functions."""

import dataclasses
import inspect
import pkgutil
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
PACKAGE = "robertnlp_allennlp"
SECTIONS = {
    "Parsing": ["Parser", "read_documents", "enhance"],
    "Results": ["Document", "Sentence", "Word", "MultiwordToken", "Edge", "EmptyNodeId"],
    "Search and tables": [
        "Pattern",
        "Match",
        "Phrase",
        "words_frame",
        "edges_frame",
        "matches_frame",
    ],
    "Errors": ["UserError", "LanguageError", "UnparsedWarning"],
    "Files, scores and pictures": [
        "read_parsed",
        "graphs.conllu_format.read_conllu",
        "graphs.conllu_format.parse_conllu",
        "graphs.conllu_format.format_sentence",
        "graphs.spacing.rebuild_text",
        "graphs.scoring.score",
        "graphs.scoring.Counts",
        "graphs.error_analysis.break_down",
        "drawing.svg.draw_svg",
    ],
    "Other interfaces": [
        "EnhancedUDPredictor",
        "server.app.create_app",
        "segmentation.trankit.TrankitSegmenter",
    ],
}
# These methods serve the package's own interfaces, and may change.
INTERNAL = {"opening_comments", "origin_of", "predict_records", "report", "stream"}
INTRODUCTION = f"""\
# API reference

This page lists what a Python program can rely on. [Parsing from Python](python.md) shows it in use.
Import a name from `{PACKAGE}`, unless its entry gives another module.

The page is written from the docstrings by `scripts/api_reference.py`."""


def signature(name: str, function: Any) -> str:
    """The parameters with their defaults, and the type of the result."""
    found = inspect.signature(function)
    parameters = [
        each.replace(annotation=each.empty)
        for each in found.parameters.values()
        if each.name not in ("self", "cls")
    ]
    text = str(found.replace(parameters=parameters))
    text = re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])|(?<=-> )'|'$", "", text)  # modules, and quoted types
    return f"`{name}{text.removesuffix(' -> None')}`"


def prose(thing: Any) -> str:
    """A docstring, with the entries of its `Args:` or `Attributes:` as a list."""
    text = re.sub(r"\n {8}", " ", inspect.cleandoc(thing.__doc__))
    return re.sub(r"(?m)^ {4}(\w+):", r"- `\1`:", re.sub(r"(?m)^(Args|Attributes):\n", "", text))


def entry(path: str) -> Iterator[str]:
    thing, (module, _, name) = pkgutil.resolve_name(f"{PACKAGE}.{path}"), path.rpartition(".")
    yield f"### {name}"
    home = f", in `{PACKAGE}.{module}`" if module else ""
    if not inspect.isclass(thing):
        yield from (signature(name, thing) + home, prose(thing))
        return
    if dataclasses.is_dataclass(thing):
        public = (each.name for each in dataclasses.fields(thing) if each.name[0] != "_")
        yield f"`{name}({', '.join(public)})`{home}"
    elif home:
        yield signature(name, thing) + home
    yield prose(thing)
    for key, member in vars(thing).items():
        is_property = isinstance(member, property | cached_property)
        member = member if is_property else getattr(thing, key)
        is_public = key == "__call__" or not (key.startswith("_") or key in INTERNAL)
        if is_public and (is_property or inspect.isroutine(member)) and member.__doc__:
            title = f"`{name}.{key}`" if is_property else signature(f"{name}.{key}", member)
            yield from (f"#### {title}", prose(member))


def page() -> str:
    parts = [INTRODUCTION]
    for title, paths in SECTIONS.items():
        parts += [f"## {title}", *(part for path in paths for part in entry(path))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
