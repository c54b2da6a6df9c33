"""The comments that make a sequence of sentences a valid CoNLL-U document."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.document import on_one_line
from robertnlp_allennlp.graphs.sentence import (
    NO_SPACE_AFTER,
    DocumentId,
    Sentence,
    add_misc,
    has_space_after,
    is_opening_comment,
)

logger = logging.getLogger(__name__)


def with_metadata(
    sentences: Iterable[Sentence], ids: "SentenceIds | None" = None
) -> Iterator[Sentence]:
    """Give each sentence, in place, a unique `sent_id` and a `text` that agrees with its tokens.

    What a sentence has is kept unless it breaks that. Calls that share `ids` never repeat one.
    """
    ids = ids or SentenceIds()
    for sentence in sentences:
        given = sentence.sent_id
        name = ids.assign(given, sentence.document_id)
        if given is None:
            comments = sentence.comments
            opening = (at for at, line in enumerate(comments, 1) if is_opening_comment(line))
            comments.insert(max(opening, default=0), f"# sent_id = {name}")
        elif name != given:
            sentence.set_comment("sent_id", name)
        text, spelled = sentence.comment("text"), sentence.spelled_text()
        if text != spelled and not (text and _mark_spaces(sentence, text)):
            sentence.set_comment("text", spelled)
            if text:
                sentence.set_comment("text_orig", text)
                cause = "`# text` disagrees with the words, so it is kept as `# text_orig`"
                logger.warning("%s", error_at(sentence.origin, cause))
        yield sentence


class SentenceIds:
    """Hands out ids, and remembers those that it numbered itself in a byte for each.

    A missing id is the document's id and the sentence's number in it, as in `news.txt-2`. In a
    document without an id, it is the sentence's number among all.
    """

    def __init__(self) -> None:
        self._count = 0
        self._named: set[str] = set()
        self._numbered: dict[str, bytearray] = {"": bytearray(1)}  # by prefix, which are taken

    def assign(self, given: str | None, document: DocumentId | None) -> str:
        self._count += 1
        self._numbered[""].append(False)
        prefix = "" if given or document is None else _id_prefix(document)
        taken = self._numbered.setdefault(prefix, bytearray(1))
        if prefix:
            taken.append(False)
        numbered = f"{prefix}{len(taken) - 1}"
        name = "_".join(given.split()) if given else numbered
        while self._is_taken(name):
            name += f"-{self._count}"
        if name == numbered:
            taken[-1] = True
        else:
            self._named.add(name)
        return name

    def _is_taken(self, name: str) -> bool:
        prefix = name.rstrip("0123456789")
        taken, digits = self._numbered.get(prefix, b""), name[len(prefix) :]
        number = int(digits) if 0 < len(digits) < 19 else 0
        return name in self._named or (number < len(taken) and bool(taken[number]))


@lru_cache(maxsize=1, typed=True)
def _id_prefix(document: DocumentId) -> str:
    """A `sent_id` has no spaces, and UD reserves the slash for parallel treebanks."""
    name = re.sub("[ /]", "_", on_one_line(document))
    return name and f"{name}-"


def _mark_spaces(sentence: Sentence, text: str) -> bool:
    """If the tokens are `text` apart from `SpaceAfter=No` marks that they lack, add those."""
    unmarked = []
    rest = text
    for token in sentence.tokens():
        if not rest.startswith(token.form):
            return False
        rest = rest[len(token.form) :]
        if has_space_after(token):
            unmarked += [token] * bool(rest and not rest[0].isspace())
            rest = rest.lstrip()
    if rest:
        return False
    for token in unmarked:
        add_misc(token, NO_SPACE_AFTER)
    return True
