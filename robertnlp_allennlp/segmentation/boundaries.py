"""From the segmenter's scores for each character to tokens and sentences."""

from collections.abc import Sequence

import numpy as np
import regex

from robertnlp_allennlp.decoding.scores import Floats
from robertnlp_allennlp.segmentation.habits import TokenHabits
from robertnlp_allennlp.segmentation.multiword import expand_token
from robertnlp_allennlp.segmentation.patterns import CONTINUING, CUTTING, JOINING, Claim, edges
from robertnlp_allennlp.segmentation.spans import SentenceSpans, TokenSpan

# The columns of the segmenter's logits. The edits of multiword tokens follow them.
TOKEN_END, SENTENCE_END, IN_MULTIWORD, FIRST_EDIT = range(4)
LONGEST_MULTIWORD = 60
CERTAIN = 20.0  # the logit of what a rule says
NEW_CLITIC = 6.0  # clitics are a closed class, so a new one needs so much more evidence, in logits

_INVISIBLE = r"\p{Default_Ignorable_Code_Point}*"
_FLAG = r"\p{Regional_Indicator}{2}\p{M}*"  # over a run of which `\X` takes quadratic time
_CLUSTER = regex.compile(rf"{_INVISIBLE}(?:{_FLAG}|\X){_INVISIBLE}")


def decode_boundaries(
    passage: str, logits: Floats, *, habits: TokenHabits, edits: Sequence[str]
) -> list[SentenceSpans]:
    """`logits` has a row for each character of the passage. The treebank's rules overrule them."""
    is_space = np.frombuffer((passage + " ").encode("utf-32-le"), np.uint32) == ord(" ")
    if claims := habits.claims(passage):
        logits = _overruled(logits, passage, claims)
    is_end = logits[:, TOKEN_END] > 0
    if not passage.isascii():  # no token ends inside what a reader sees as one character
        ends_cluster = is_space[1:].copy()
        ends_cluster[np.cumsum([len(cluster) for cluster in _CLUSTER.findall(passage)]) - 1] = True
        is_end &= ends_cluster
    if not habits.spaces_in_tokens:
        is_end |= is_space[1:]
    is_end &= ~is_space[:-1]
    is_end[-1] = True
    ends = is_end.nonzero()[0] + 1
    starts = np.concatenate([[0], ends[:-1] + is_space[ends[:-1]]])
    evidence = np.concatenate([[0], logits[:, IN_MULTIWORD].cumsum(dtype=np.float64)])
    is_multiword = (evidence[ends] > evidence[starts]) & (ends - starts <= LONGEST_MULTIWORD)

    sentences: list[SentenceSpans] = [[]]
    for start, end, multiword, ending in zip(
        starts.tolist(),
        ends.tolist(),
        is_multiword.tolist(),
        logits[ends - 1, SENTENCE_END].tolist(),
        strict=True,
    ):
        words: tuple[str, ...] = ()
        if multiword and habits.expansions and " " not in (form := passage[start:end]):
            words = tuple(habits.expansions.get(form, ()))
            words = words or _expand_unseen(form, logits[start:end], habits, edits)
        sentences[-1].append(TokenSpan(start, end, words, ending))
        if ending > 0 and end < len(passage):
            sentences.append([])
    return sentences


def _overruled(logits: Floats, passage: str, claims: Sequence[Claim]) -> Floats:
    """A copy that agrees with the claims. Of two that disagree, the one against an end wins."""
    logits = logits.copy()
    for claim in claims:
        if claim.kind in CUTTING:
            for end in edges(passage, claim):
                logits[end - 1, TOKEN_END] = CERTAIN
        elif claim.kind == "last":
            logits[claim.end - 1, SENTENCE_END] = CERTAIN
    for kind, start, end in claims:
        if kind in JOINING:
            logits[start : end - 1, TOKEN_END] = -CERTAIN
        if kind == "token":
            logits[start:end, IN_MULTIWORD] = -CERTAIN
        elif kind in CONTINUING:
            logits[start : end - (kind == "inside"), SENTENCE_END] = -CERTAIN
    return logits


def _expand_unseen(
    form: str, logits: Floats, habits: TokenHabits, edits: Sequence[str]
) -> tuple[str, ...]:
    """The best expansion, if that is likelier than leaving the token whole."""
    words, score = expand_token(form, logits[:, FIRST_EDIT:], edits)
    odds = logits[:, IN_MULTIWORD].mean() + score - NEW_CLITIC * habits.new_clitics(words)
    return words if odds > 0 else ()
