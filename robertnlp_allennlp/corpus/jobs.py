"""A corpus of many files, with one output for each, and a record of what each was made from.

The records lie in a hidden folder among the outputs. They tell a finished output from a stale one,
and one that a job wrote from anybody else's file.
"""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from robertnlp_allennlp.corpus.writers import (
    FileOptions,
    InputFile,
    parse_files,
    parse_together,
    write_documents,
)
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum, fingerprint
from robertnlp_allennlp.files.scratch import ScratchFolders, remove_abandoned
from robertnlp_allennlp.files.writing import create_text_file, refuse_overwriting, replacing
from robertnlp_allennlp.graphs.document import Document
from robertnlp_allennlp.guard import OUT_OF_MEMORY
from robertnlp_allennlp.parsing.parser import Parser

RECORDS = ".robertnlp"
_GROUP_BYTES, _SMALLEST_FILE = 50_000, 50


class FileJob(NamedTuple):
    """`recipe` is a fingerprint of all that decides the output, apart from the input's content."""

    source: InputFile
    output: Path
    record: Path
    recipe: str
    overwrite: bool


class Outcome(NamedTuple):
    """What went wrong with one file, and a remark that is no fault."""

    problems: Sequence[str] = ()
    remark: str | None = None


class _Record(NamedTuple):
    """`written` and `replaced` are the checksums of the output, and of the one before it."""

    made_from: str | None = None
    written: str | None = None
    replaced: str | None = None
    problems: Sequence[str] = ()


def plan_jobs(
    inputs: Sequence[InputFile], folder: Path, extension: str, *, recipe: str, overwrite: bool
) -> list[FileJob]:
    jobs: dict[Path, FileJob] = {}
    resolved = {Path(source.path).resolve(): source.path for source in inputs}
    for source in inputs:
        if source.name is None:
            raise UserError("--output-dir needs files, not standard input")
        name = Path(source.name).with_suffix(f".{extension}")
        output, record = (folder / name).resolve(), (folder / RECORDS / f"{name}.json").resolve()
        refuse_overwriting(output, [source.path, resolved.get(output, source.path)])
        if output in jobs:
            other = jobs[output].source.path
            raise UserError(f"{other} and {source.path} would both be written to {output}")
        jobs[output] = FileJob(source, output, record, recipe, overwrite)
    for parent in {path.parent for job in jobs.values() for path in (job.output, job.record)}:
        remove_abandoned(parent)
    return list(jobs.values())


def in_groups(jobs: Iterable[FileJob]) -> deque[list[FileJob]]:
    """The jobs in order. Small files share a group, since one alone would fill no batch."""
    groups: deque[list[FileJob]] = deque()
    room = 0
    for job in jobs:
        path = Path(job.source.path)
        size = max(path.stat().st_size, _SMALLEST_FILE) if path.is_file() else _GROUP_BYTES
        if size > room:
            groups.append([])
            room = _GROUP_BYTES
        groups[-1].append(job)
        room -= size
    return groups


class Worker:
    """Does jobs with one parser, which it loads when the first of them needs it."""

    def __init__(self, load: Callable[[], Parser], options: FileOptions, home: str) -> None:
        os.chdir(home)  # on another machine, relative paths mean the same as they do here
        self._load = cache(load)
        self._options = replace(options, progress=False)

    def run(self, jobs: Sequence[FileJob]) -> list[Outcome]:
        """Only a model that can't be loaded raises, since no other fault stops the other files."""
        states = dict(enumerate(map(self._state, jobs)))
        due = {number: state for number, state in states.items() if isinstance(state, _Record)}
        together: dict[int, list[Document]] = {}
        if len(due) > 1:
            parser = self._load()
            with suppress(UserError, OSError, MemoryError):  # alone, each file shows its own fault
                sources = [jobs[number].source for number in due]
                together = dict(
                    zip(due, parse_together(parser, sources, self._options), strict=True)
                )
        with ScratchFolders() as folders:
            return [
                self._write(jobs[number], state, together.get(number), folders)
                if isinstance(state, _Record)
                else state
                for number, state in states.items()
            ]

    def _state(self, job: FileJob) -> Outcome | _Record:
        """How a job ends without parsing, or else the start of its new record."""
        try:
            record, made_from = _read_record(job.record), _made_from(job)
            found = checksum(job.output) if job.output.is_file() else None
        except OSError as error:
            return Outcome([f"{error.filename}: {error.strerror}"])
        is_current = made_from is not None and made_from == record.made_from
        if is_current and found == record.written:
            return Outcome(record.problems)
        is_ours = found is not None and found in (record.written, record.replaced)
        if os.path.lexists(job.output) and not (is_ours or job.overwrite):
            if is_current:
                return Outcome(record.problems, f"{job.output}: kept, though it has been edited")
            cause = "has been edited" if record.written else "exists, and this job did not write it"
            return Outcome([f"{job.output}: {cause}; give --overwrite to replace it"])
        return _Record(made_from, replaced=found if is_ours else None)

    def _write(
        self, job: FileJob, record: _Record, parsed: list[Document] | None, folders: ScratchFolders
    ) -> Outcome:
        """The record is written first, so that a kill can leave no output without one."""
        parser, options = self._load(), self._options
        try:
            with replacing(job.output, folders) as scratch:
                with create_text_file(scratch) as stream:
                    found = (
                        parse_files(parser, [job.source], stream, options)
                        if parsed is None
                        else write_documents(parser, parsed, stream, options)
                    )
                    problems = [*map(str, found)]
                record = record._replace(written=checksum(scratch), problems=problems)
                with replacing(job.record, folders) as path:
                    path.write_text(json.dumps(record._asdict()), encoding="utf-8")
        except (UserError, OSError) as error:
            return Outcome([str(error)])
        except MemoryError:
            return Outcome([f"{job.source.path}: {OUT_OF_MEMORY}"])
        return Outcome(problems)


def _read_record(path: Path) -> _Record:
    try:
        return _Record(**json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return _Record()


def _made_from(job: FileJob) -> str | None:
    """A pipe can be read only once, so its output is never taken for finished."""
    path, name = job.source
    return fingerprint([job.recipe, name, checksum(path)]) if os.path.isfile(path) else None
