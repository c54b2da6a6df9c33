"""The work of several requests, in as few calls of the parser as their options allow."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.conllu_format import Layer
from robertnlp_allennlp.graphs.metadata import with_metadata
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, Sentence
from robertnlp_allennlp.server.formats import read_sentences
from robertnlp_allennlp.server.protocol import Job

if TYPE_CHECKING:
    from robertnlp_allennlp.parsing.parser import Parser


def process(parser: "Parser", jobs: Sequence[Job]) -> list[list[Sentence]]:
    """One CoNLL-U document for each job."""
    documents = _read(parser, jobs)
    analyzed = [number for number, job in enumerate(jobs) if job.tag or job.parse]
    for number in analyzed:
        _check(parser, documents[number])
    for keep_tree in {jobs[number].keep_tree for number in analyzed}:
        group = [number for number in analyzed if jobs[number].keep_tree == keep_tree]
        given = [sentence for number in group for sentence in documents[number]]
        parsed = iter(parser.parse_sentences(given, keep_tags=keep_tree))
        for number in group:
            pairs = zip(documents[number], islice(parsed, len(documents[number])), strict=True)
            documents[number] = [_as_asked(jobs[number], *pair) for pair in pairs]
    return [list(with_metadata(sentences)) for sentences in documents]


def _read(parser: "Parser", jobs: Sequence[Job]) -> list[list[Sentence]]:
    documents: list[list[Sentence]] = [[] for _ in jobs]
    raw: dict[bool, list[int]] = {}  # the jobs with raw text, by whether it is presegmented
    for number, job in enumerate(jobs):
        if job.input.name == "tokenizer":
            raw.setdefault("presegmented" in job.input.options, []).append(number)
        else:  # what will be replaced is not read
            layer: Layer = "graph" if not job.parse else "words" if job.tag else "tree"
            documents[number] = read_sentences(job.data, job.input, layer)
    for presegmented, group in raw.items():
        texts = [jobs[number].data for number in group]
        for sentence in parser.segment(texts, presegmented=presegmented):
            number = group[sentence.document]
            if "ranges" in jobs[number].input.options:
                _add_ranges(sentence)
            documents[number].append(replace(sentence, document=0))
    return documents


def _add_ranges(sentence: Sentence) -> None:
    for token in sentence.tokens():
        token.misc = "|".join(filter(None, (token.misc, f"TokenRange={token.start}:{token.end}")))


def _check(parser: "Parser", sentences: list[Sentence]) -> None:
    for number, sentence in enumerate(sentences, 1):
        if (count := len(sentence.words)) > MOST_WORDS:
            cause = f"sentence {number} has {count:,} words; the limit is {MOST_WORDS:,}"
            raise error_at(sentence.origin, cause)


def _as_asked(job: Job, given: Sentence, parsed: Sentence) -> Sentence:
    """The network fills every column at once. Those that nobody asked for stay as they came."""
    if job.keep_tree or (job.tag and job.parse):
        return parsed
    tagged, analyzed = (parsed, given) if job.tag else (given, parsed)
    words = [
        replace(word, lemma=tags.lemma, upos=tags.upos, xpos=tags.xpos, feats=tags.feats)
        for word, tags in zip(analyzed.words, tagged.words, strict=True)
    ]
    return replace(analyzed, words=words)
