"""The sentences that have matches, as CoNLL-U that can be read again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from robertnlp_allennlp.graphs.conllu_format import format_sentence
from robertnlp_allennlp.graphs.document import Document, on_one_line, opened_document
from robertnlp_allennlp.search.match import Match

_is_earlier_match = re.compile(r"# match_\d+ =").match


def matching_conllu(matches: Iterable[Match]) -> Iterator[str]:
    """Each sentence once, with a comment such as `# match_1 = 2 verb:2 who:1` for each match.

    The first one that is taken from a document gets the comments with its id and fields.
    """
    last: tuple[object, object] = None, {}
    for _, group in groupby(matches, lambda match: id(match.sentence)):
        own = list(group)
        sentence = own[0].sentence
        comments = [line for line in sentence.comments if not _is_earlier_match(line)]
        document = Document(id=sentence.document_id, fields=sentence.fields)
        if (document.id, document.fields) != last and not opened_document(sentence):
            comments[:0] = document.opening_comments()
        last = document.id, document.fields
        comments += [f"# match_{at} = {_describe(match)}" for at, match in enumerate(own, 1)]
        yield format_sentence(replace(sentence, comments=comments), probabilities=True)


def _describe(match: Match) -> str:
    labels = {name: edge.label for name, edge in match.relations.items()}
    named = {**match.nodes, **labels, **match.variables}
    return on_one_line(" ".join([str(match.anchor), *(f"{key}:{named[key]}" for key in named)]))
