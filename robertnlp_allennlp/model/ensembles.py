"""The small JSON file that makes several models one."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from robertnlp_allennlp.errors import Origin, UserError, error_at
from robertnlp_allennlp.files.paths import StrPath
from robertnlp_allennlp.files.reading import read_lines
from robertnlp_allennlp.model.layout import check_format
from robertnlp_allennlp.model.locating import locate

Models = StrPath | Sequence[StrPath]


class Members(NamedTuple):
    """The single models that some names stand for, and the first name's own transducer."""

    paths: list[Path]
    transducer: Path | None = None

    def absolute(self) -> "Members":
        transducer = self.transducer and self.transducer.absolute()
        return Members([path.absolute() for path in self.paths], transducer)


def as_list(models: Models) -> list[StrPath]:
    return [models] if isinstance(models, str | os.PathLike) else list(models)


def is_ensemble(path: Path) -> bool:
    return path.suffix == ".json"


def find_members(models: Models, home: Path = Path(), within: tuple[Path, ...] = ()) -> Members:
    """Locate the models, with paths starting from `home`, and open the ensembles among them.

    `within` are the ensembles' files that list them, which none of them may be.
    """
    found = []
    for path in (locate(name, home) for name in as_list(models)):
        if path.resolve() in within:
            raise UserError(f"{path}: the ensemble contains itself")
        found.append(_read(path, within) if is_ensemble(path) else Members([path]))
    if not found:
        raise UserError("no model was given")
    return Members([path for members in found for path in members.paths], found[0].transducer)


def _read(path: Path, within: tuple[Path, ...]) -> Members:
    try:
        listing = json.loads("".join(line for _, line in read_lines(path)))
    except json.JSONDecodeError as error:
        raise error_at(Origin(str(path), error.lineno), f"not JSON ({error.msg})") from None
    listing = listing if isinstance(listing, dict) else {"members": listing}
    check_format({"format_version": 1} | listing, path)  # a user may write one
    names, transducer = listing.get("members"), listing.get("transducer", "")
    if not (names and isinstance(names, list)) or not all(
        isinstance(name, str) for name in [*names, transducer]
    ):
        raise UserError(f'{path}: expected an ensemble, like {{"members": ["a.tar.gz", "b"]}}')
    members = find_members(names, path.parent, (*within, path.resolve()))
    return Members(members.paths, path.parent / transducer if transducer else None)
