"""The files that a command's arguments stand for."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from robertnlp_allennlp.corpus.formats import BY_SUFFIX, format_of
from robertnlp_allennlp.corpus.readers import ReadOptions, default_id
from robertnlp_allennlp.corpus.tables import has_text_column
from robertnlp_allennlp.corpus.writers import InputFile
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM, uncompressed_name
from robertnlp_allennlp.files.reading import read_chunks, split_lines

logger = logging.getLogger(__name__)

_EXAMPLES = 3


def find_inputs(names: Sequence[str], options: ReadOptions, output: Path | None) -> list[InputFile]:
    """Each file that is named or lies in a named folder. What is passed over there is reported.

    `output`, a file or a folder, is left out of the folders.
    """
    inputs: dict[str, InputFile] = {}
    for name in names or [STANDARD_STREAM]:
        if name != STANDARD_STREAM and Path(name).is_dir():
            if Path(name).resolve() == output:
                raise UserError(f"{name}: the output can't be the input's own folder")
            inputs |= {each.path: each for each in _files_in(Path(name), options, output)}
        elif name == STANDARD_STREAM or Path(name).exists():
            inputs[name] = InputFile(name, default_id(name))
        else:
            raise UserError(f"{name}: no such file")
    return list(inputs.values())


def _files_in(folder: Path, options: ReadOptions, output: Path | None) -> list[InputFile]:
    files: list[Path] = []
    skipped: dict[str, list[Path]] = defaultdict(list)
    pending = [folder]
    while pending:
        for path in pending.pop().iterdir():
            if path.resolve() == output:
                continue
            if reason := _reason_to_skip(path, options):
                skipped[reason].append(path.relative_to(folder))
            else:
                (pending if path.is_dir() else files).append(path)
    for reason, paths in sorted(skipped.items()):
        examples = ", ".join([*map(str, sorted(paths)[:_EXAMPLES]), "..."][: len(paths)])
        logger.warning("%s: skipped %d %s: %s", folder, len(paths), reason, examples)
    if not files:
        raise UserError(f"{folder}: has no files that end in {', '.join(BY_SUFFIX)}")
    return [
        InputFile(str(path), uncompressed_name(path.relative_to(folder)).as_posix())
        for path in sorted(files)
    ]


def _reason_to_skip(path: Path, options: ReadOptions) -> str | None:
    if path.name.startswith("."):
        return "as hidden"
    if path.is_dir():
        if path.is_symlink():
            return "as links to folders (name one to parse it)"
        return None if os.access(path, os.R_OK | os.X_OK) else "as folders that can't be read"
    if not path.is_file():
        return "as broken links, pipes or devices"
    if options.format is None and format_of(path) is None:
        return "for their extension (--input-format takes any)"
    if options.format is None and format_of(path) in ("csv", "tsv"):
        with suppress(UserError):  # a broken file is reported when it is parsed
            lines = split_lines(read_chunks(path, encoding=options.encoding), str(path))
            if not has_text_column(lines, options.fields):
                return "as tables without a column of text (--text-field names one)"
    return None
