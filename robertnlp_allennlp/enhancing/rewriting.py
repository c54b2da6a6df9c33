"""Writing graphs into a CoNLL-U file's own lines, so that nothing else in it changes."""

from collections import deque
from collections.abc import Iterable, Iterator

from robertnlp_allennlp.enhancing.maker import GraphMaker
from robertnlp_allennlp.graphs.conllu_format import COLUMNS, format_sentence, parse_lines
from robertnlp_allennlp.graphs.sentence import Sentence

_DEPS = 8


def enhance_lines(
    numbered: Iterable[tuple[int, str]], name: str, make_graphs: GraphMaker
) -> Iterator[str]:
    """The text of each sentence of a file, with new DEPS and new lines for its empty nodes."""
    comments: deque[str] = deque()
    rows: deque[str] = deque()

    def recorded() -> Iterator[tuple[int, str]]:
        for number, line in numbered:
            start = line.lstrip(" \t\n")
            if start.startswith("#"):
                comments.append(line.removesuffix("\n"))
            elif start and not _is_empty_node(start):
                rows.append(line.removesuffix("\n"))
            yield number, line

    for sentence in make_graphs.in_place(parse_lines(recorded(), name, "tree")):
        lines = [comments.popleft() for _ in sentence.comments]
        lines += _rows(sentence, rows)
        yield "\n".join(lines) + "\n\n"
    yield from (f"{comment}\n" for comment in comments)  # those after the last sentence


def _is_empty_node(row: str) -> bool:
    return "." in row.partition("\t")[0]


def _rows(sentence: Sentence, given: deque[str]) -> Iterator[str]:
    """The sentence's rows in their order: each new empty node's, and the given one for the rest."""
    for row in format_sentence(sentence).split("\n")[len(sentence.comments) : -2]:
        if _is_empty_node(row):
            yield row
            continue
        own = given.popleft()
        cells = own.split("\t")
        if len(cells) != COLUMNS:  # the reader lets stray tabs at either end pass
            cells = own.strip(" \t").split("\t")
        cells[_DEPS] = row.rsplit("\t", 2)[1]
        yield "\t".join(cells)
