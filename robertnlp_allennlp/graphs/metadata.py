"""The comments that make a sequence of sentences a valid CoNLL-U document."""

from collections.abc import Iterable, Iterator

from robertnlp_allennlp.graphs.sentence import NO_SPACE_AFTER, Sentence, has_space_after


def with_metadata(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Give each sentence, in place, a unique `sent_id` and a `text` that agrees with its tokens.

    What a sentence has is kept unless it breaks that. A missing id is the sentence's number.
    """
    named: set[str] = set()
    numbered = bytearray(1)  # by number, whether that number is taken: a byte a sentence

    for number, sentence in enumerate(sentences, 1):
        numbered.append(False)
        given = sentence.sent_id
        name = "_".join((given or str(number)).split())
        while name in named or (
            name.isdecimal() and len(name) < 19 and int(name) < number and numbered[int(name)]
        ):
            name += f"-{number}"
        if name == str(number):
            numbered[number] = True
        else:
            named.add(name)
        if given is None:
            opening = sum(line.startswith(("# newdoc", "# newpar")) for line in sentence.comments)
            sentence.comments.insert(opening, f"# sent_id = {name}")
        elif name != given:
            sentence.set_comment("sent_id", name)
        text, spelled = sentence.comment("text"), sentence.spelled_text()
        if text != spelled and not (text and _mark_spaces(sentence, text)):
            sentence.set_comment("text", spelled)
        yield sentence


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
        token.misc = f"{token.misc}|{NO_SPACE_AFTER}" if token.misc else NO_SPACE_AFTER
    return True
