"""Trankit as a segmenter. It can't run beside transformers 5, so it gets a process of its own."""

import json
import logging
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unicodedata
import weakref
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.segmentation import trankit_worker
from robertnlp_allennlp.segmentation.spans import SentenceSpans, TokenSpan
from robertnlp_allennlp.segmentation.trankit_pipelines import download_pipeline

logger = logging.getLogger(__name__)

# A call to Trankit has a large fixed cost, and a cost that grows with the square of its paragraphs.
PASSAGES_PER_CALL = 64
SHORT_STRETCH = 200  # characters
_PARAGRAPH_BREAK = "\n\n"
_UNKNOWN_LETTER = "<UNK>"  # what Trankit's expander writes for a letter that it never saw
_NON_SPACE = re.compile(r"\S+")
_TRIMMED = re.compile(r"\S(.*\S)?")


class TrankitSegmenter:
    """Segments with the Trankit that the interpreter `python` has installed.

    `language` is Trankit's name for a pipeline, such as `tamil` or `customized-mwt`, kept in
    `cache_dir/embedding/language`. With `gpu`, Trankit uses a GPU if there is one. The worker
    starts at once, and again when it is needed after `close` or a failure.
    """

    def __init__(
        self,
        *,
        python: str,
        language: str,
        cache_dir: str | None = None,
        embedding: str = "xlm-roberta-large",
        gpu: bool = True,
    ) -> None:
        interpreter = shutil.which(os.path.expanduser(python))
        if interpreter is None:
            raise UserError(f"{python}: no such interpreter; name the `python` that has Trankit")
        if cache_dir is None:
            caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
            cache_dir = os.path.join(caches, "robertnlp", "trankit")
        cache_dir = os.path.abspath(os.path.expanduser(cache_dir))
        self._command = [os.path.abspath(interpreter), "-I", trankit_worker.__file__]
        self._command += [language, embedding, cache_dir, "gpu" if gpu else "cpu"]
        self._lock = threading.Lock()
        self._worker = _Worker(self._command)

    def __getstate__(self) -> list[str]:
        return self._command

    def __setstate__(self, command: list[str]) -> None:
        self._command, self._lock, self._worker = command, threading.Lock(), _Worker(command)

    def segment(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        segmented = []
        for start in range(0, len(passages), PASSAGES_PER_CALL):
            segmented += self._segment_together(passages[start : start + PASSAGES_PER_CALL])
        return segmented

    def close(self) -> None:
        """End the worker. It also ends when this object or this process does."""
        self._worker.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _segment_together(self, passages: Sequence[str]) -> list[list[SentenceSpans]]:
        with self._lock:
            if not self._worker.stop.alive or self._worker.owner != os.getpid():
                self._worker = _Worker(self._command)
            kind, content = self._worker.exchange(_PARAGRAPH_BREAK.join(passages))
        if kind == "sentences":
            return list(map(repair, passages, _split_by_passage(passages, content)))
        if len(passages) > 1:  # find the passages that Trankit can't read, and keep the others
            half = len(passages) // 2
            return self._segment_together(passages[:half]) + self._segment_together(passages[half:])
        return [self._salvage(passages[0], cause=content)]

    def _salvage(self, passage: str, *, cause: str) -> list[SentenceSpans]:
        """Halve an unreadable passage, so that only a short stretch goes without Trankit."""
        if len(passage) <= SHORT_STRETCH or " " not in passage:
            logger.warning("Trankit failed on %r (%s); split at spaces", passage[:40], cause)
            return repair(passage, [])
        starts = (match.end() for match in re.finditer(" ", passage))
        cut = min(starts, key=lambda start: abs(start - len(passage) // 2))
        [left] = self._segment_together([passage[: cut - 1]])
        [right] = self._segment_together([passage[cut:]])
        return left + [[_shift(token, cut) for token in sentence] for sentence in right]


class _Worker:
    """A running `trankit_worker` whose pipeline has loaded."""

    def __init__(self, command: Sequence[str]) -> None:
        resources = ExitStack()
        self.owner = os.getpid()  # a process that is forked from it starts a worker of its own
        self.stop = weakref.finalize(self, resources.close)
        self._log = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
            )
        except OSError as error:
            raise UserError(f"{command[0]}: can't be run ({error.strerror})") from None
        resources.callback(_end, self._process, self.owner)
        self.exchange(None)

    def exchange(self, text: str | None) -> tuple[str, Any]:
        """Send `text`, if any, and wait for the reply's kind and content."""
        assert self._process.stdin is not None
        try:
            if text is not None:
                with suppress(BrokenPipeError):  # a dead worker is reported when reading
                    self._process.stdin.write(json.dumps(text).encode("ascii") + b"\n")
                    self._process.stdin.flush()
            return self._read_reply()
        except BaseException:  # Ctrl-C too: a late reply would be taken for the next text's
            self.stop()
            raise

    def _read_reply(self) -> tuple[str, Any]:
        assert self._process.stdout is not None
        mark = trankit_worker.REPLY_MARK.encode("ascii")
        for line in self._process.stdout:
            if line.startswith(mark) and line.endswith(b"\n"):  # a launcher may print too
                kind, content = json.loads(line.removeprefix(mark))
                if kind == "error":
                    raise UserError(content)
                if kind != "download":
                    return kind, content
                download_pipeline(Path(content))
                return self.exchange("")
        status = self._process.wait()
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        printed = self._log.read().decode(errors="replace").strip().splitlines()
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        last_line = f"; it last printed {printed[-1]!r}" if printed else ""
        raise UserError(f"Trankit's process ended with {cause}{last_line}")


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if owner != os.getpid():
        return
    process.kill()
    with suppress(BrokenPipeError), process:  # closes the pipes, then waits
        pass
    process.wait()


def _shift(token: TokenSpan, distance: int) -> TokenSpan:
    return token._replace(start=token.start + distance, end=token.end + distance)


def _split_by_passage(
    passages: Sequence[str], sentences: Iterable[Iterable[tuple[int, int, list[str]]]]
) -> list[list[SentenceSpans]]:
    """Turn offsets into the joined passages into offsets into each."""
    lengths = (len(passage) + len(_PARAGRAPH_BREAK) for passage in passages[:-1])
    offsets = list(accumulate(lengths, initial=0))
    split: list[dict[int, SentenceSpans]] = [{} for _ in passages]
    for number, sentence in enumerate(sentences):
        for start, end, words in sentence:
            index = max(0, bisect_right(offsets, start) - 1)
            token = _shift(TokenSpan(start, end, tuple(words)), -offsets[index])
            split[index].setdefault(number, []).append(token)
    return [list(numbered.values()) for numbered in split]


def repair(passage: str, sentences: Iterable[SentenceSpans]) -> list[SentenceSpans]:
    """The nearest segmentation that keeps the contract of `Segmenter`.

    Overlaps and outer spaces are cut off. Skipped text is split at its spaces and joins the next
    token's sentence, or else the last sentence.
    """
    repaired: list[SentenceSpans] = []
    position = 0
    for sentence in sentences:
        tokens = []
        for start, end, words, *_ in sentence:
            if match := _TRIMMED.search(passage, max(start, position), end):
                tokens += _split_at_spaces(passage, position, match.start())
                whole = match.span() == (start, end)
                tokens.append(TokenSpan(*match.span(), _usable(match[0], words) if whole else ()))
                position = match.end()
        if tokens:
            repaired.append(tokens)
    repaired = repaired or [[]]
    repaired[-1] += _split_at_spaces(passage, position, len(passage))
    return repaired


def _split_at_spaces(passage: str, start: int, end: int) -> list[TokenSpan]:
    return [TokenSpan(*match.span()) for match in _NON_SPACE.finditer(passage, start, end)]


def _usable(form: str, expansion: Iterable[str]) -> tuple[str, ...]:
    """The words of a multiword token, or none if they or its form would be invalid in CoNLL-U."""
    joined = unicodedata.normalize("NFC", " ".join(expansion))
    words = tuple(joined.split())
    return () if len(words) < 2 or " " in form or _UNKNOWN_LETTER in joined else words
