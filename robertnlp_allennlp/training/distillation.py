"""A teacher's labels as a student's targets. They are made once, and kept in the user's cache."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from robertnlp_allennlp import __version__
from robertnlp_allennlp.corpus.formats import format_of
from robertnlp_allennlp.corpus.readers import ReadOptions
from robertnlp_allennlp.corpus.writers import FileOptions, InputFile, parse_files
from robertnlp_allennlp.decoding.edge_labels import NO_EDGE
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum, fingerprint, is_sealed, seal
from robertnlp_allennlp.files.paths import StrPath, cache_folder
from robertnlp_allennlp.files.writing import create_text_file, replacing
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import ROOT, Sentence
from robertnlp_allennlp.inference.batching import run_batches
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.model.ensembles import Models, find_members
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.parsing.parser import Parser
from robertnlp_allennlp.training.examples import Example

NEGLIGIBLE = 0.002  # a smaller probability counts towards no edge, which keeps the targets sparse
SHARD = 2000  # sentences in one file of probabilities, so that a kill loses few


class Teacher:
    """A model or an ensemble in one of its styles. It is loaded only to make what is not kept."""

    def __init__(self, models: Models, style: str | None = None) -> None:
        stored = [StoredModel(path) for path in find_members(models).paths]
        self.cards = [model.description.card for model in stored]
        self._parser = cache(partial(Parser.load, models, style=style))
        contents = [__version__, style, *(model.fingerprint for model in stored)]
        self._folder = cache_folder() / "teachers" / fingerprint(contents)

    def parse(self, path: StrPath) -> list[Sentence]:
        """A file's sentences with the teacher's words, tags, trees and graphs."""

        def write(output: Path) -> None:
            inputs = [InputFile(os.fspath(path), None)]
            options = FileOptions(reading=ReadOptions(), output_format="conllu")
            with create_text_file(output) as stream:
                for problem in parse_files(self._parser(), inputs, stream, options):
                    logging.getLogger(__name__).warning("%s", problem)

        if not os.path.isfile(path):
            raise UserError(f"{os.fspath(path)}: no such file")
        kept = self._kept(f"{fingerprint([format_of(path), checksum(path)])}.conllu.gz", write)
        return [sentence for sentence in read_conllu(kept) if sentence.edges]

    def soften(self, examples: Sequence[Example], labels: Sequence[str], *, weight: float) -> None:
        """Replace `weight` of each example's edge targets with the teacher's, matched by name.

        An example without a graph of its own gets the teacher's alone.
        """
        for start in tqdm(range(0, len(examples), SHARD), "teacher", disable=None):
            shard = examples[start : start + SHARD]
            forms = [example.sentence.forms() for example in shard]
            path = self._kept(
                f"{fingerprint(forms)}.safetensors", partial(self._write_edges, forms)
            )
            kept = load_file(path)
            names = json.loads(kept["labels"].tobytes())
            ours = np.array([labels.index(name) if name in labels else NO_EDGE for name in names])
            tables = (
                np.split(kept[name], kept["ends"][:-1]) for name in ("edges", "probabilities")
            )
            for example, edges, probabilities in zip(shard, *tables, strict=True):
                edges = np.column_stack([edges[:, :2], ours[edges[:, 2]]])
                known, share = edges[:, 2] != NO_EDGE, weight if example.has_graph else 1.0
                example.edges = np.vstack([example.edges, edges[known]])
                own, theirs = example.weights * (1 - share), probabilities[known] * share
                example.weights, example.has_graph = np.hstack([own, theirs]), True

    def _write_edges(self, forms: list[list[str]], path: Path) -> None:
        route = self._parser().router.fallback
        scorer, found = route.pipeline.scorer, {}

        def score(items: list[int]) -> None:
            reading = scorer.read([Unscored(forms[index], route.style) for index in items])
            for index, padded in zip(items, reading.edge_table().probabilities, strict=True):
                table = padded[: len(forms[index]) + 1, : len(forms[index]) + 1]
                edges = np.argwhere(table > NEGLIGIBLE).astype(np.int32)
                head, dependent, label = edges.T
                edges = edges[(label != NO_EDGE) & (dependent != head) & (dependent != ROOT)]
                found[index] = edges, table[tuple(edges.T)]

        first = scorer.members[0]
        run_batches(score, first.plan(forms), first.backend.threads)
        edges, probabilities = zip(*(found[index] for index in range(len(forms))), strict=True)
        arrays = {
            "labels": np.frombuffer(json.dumps(scorer.inventory.edges).encode(), np.uint8),
            "ends": np.cumsum([len(each) for each in edges]),
            "edges": np.concatenate(edges),
            "probabilities": np.concatenate(probabilities),
        }
        save_file(arrays, path)

    def _kept(self, name: str, write: Callable[[Path], None]) -> Path:
        """The file of this name, which is written if it is missing or damaged."""
        path = self._folder / name
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self._folder / ".lock"):  # all the processes of one run ask at once
            if not is_sealed(path):
                with replacing(path) as scratch:
                    write(scratch)
                seal(path)
        return path
