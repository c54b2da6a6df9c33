"""Adding graphs to a user's own trees, in the manner of a model, a treebank or the guidelines."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from robertnlp_allennlp.corpus.parsed import (
    open_parsed,
    parsed_sentences,
    read_parsed,
)
from robertnlp_allennlp.corpus.treebanks import resolve
from robertnlp_allennlp.enhancing.fitting import usable
from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.enhancing.rewriting import enhance_lines
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import StrPath, display_name
from robertnlp_allennlp.files.reading import split_lines
from robertnlp_allennlp.graphs.json_format import json_line
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.relexicalizer import Relexicalizer
from robertnlp_allennlp.model.ensembles import Models, find_members
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.model.style import style_error

Treebank = StrPath | Iterable[Sentence]


def enhance(
    sentences: Iterable[Sentence],
    *,
    model: Models | None = None,
    style: str | None = None,
    train: Treebank | None = None,
) -> Iterator[Sentence]:
    """Copies of sentences that have basic trees, with enhanced graphs, lazily and in order.

    With neither `model` nor `train`, the graphs follow the UD guidelines. A sentence without a
    valid tree raises `UserError`.

    Args:
        sentences: Their words need a head and a relation. Lemmas, tags and features help.
        model: A model whose enhancer to use. Its network is not loaded.
        style: One of that model's styles, if it has several.
        train: A treebank with graphs to learn from: its sentences, a file, a folder, a glob or a
            name such as `ud:Tamil-TTB/train`.
    """
    return choose_graph_maker(model=model, style=style, train=train)(sentences)


def choose_graph_maker(
    *, model: Models | None, style: str | None, train: Treebank | None
) -> GraphMaker:
    if model is not None and train is not None:
        raise UserError("name a model or a treebank to learn from, but not both")
    if model is not None:
        return _of_model(model, style)
    if style is not None:
        raise UserError("a style belongs to a model, and none is named")
    if train is None:
        return GraphMaker.universal()
    name = "the treebank"
    if isinstance(train, str | os.PathLike):
        name = os.fspath(train)
        train = chain.from_iterable(map(read_parsed, resolve(name)))
    if not (graphs := usable(train)):
        raise UserError(
            f"{name}: no sentence has both a basic tree and DEPS to learn from; "
            "leave out --train to follow the UD guidelines"
        )
    return GraphMaker.fit(graphs)


def enhance_file(path: StrPath, make_graphs: GraphMaker, output_format: str) -> Iterator[str]:
    """The text of each sentence of a parsed file, with a new graph."""
    (is_json, chunks), name = open_parsed(path), display_name(path)
    if not is_json and output_format == "conllu":
        return enhance_lines(split_lines(chunks, name), name, make_graphs)
    sentences = make_graphs.in_place(parsed_sentences(is_json, chunks, name, "tree"))
    if output_format == "conllu":
        return map(Sentence.to_conllu, sentences)
    return (json_line(each.to_json() | {"language": each.language}) for each in sentences)


def _of_model(model: Models, name: str | None) -> GraphMaker:
    """An ensemble's enhancer is its first member's."""
    members = find_members(model)
    stored = StoredModel(members.paths[0])
    names = stored.description.inventory.styles
    if name not in names and (name is not None or len(names) > 1):
        raise style_error(stored.description.card.name, name, names)
    style = stored.style(0 if name is None else names.index(name))
    if members.transducer:
        style.relexicalizer = Relexicalizer.load(members.transducer)
    return style.graph_maker(style.settings)
