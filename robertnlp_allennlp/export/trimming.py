"""A smaller wordpiece vocabulary that still tokenizes any text."""

import json
import math
from collections import Counter
from collections.abc import Collection

from tokenizers import Tokenizer

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.model.wordpieces import SpecialPieces, Wordpieces

# Single characters below this code point are always kept: Latin, Greek, Cyrillic and their marks.
_ALWAYS_KEPT = 0x530


def trim_vocabulary(
    wordpieces: Wordpieces, words: Collection[str], size: int
) -> tuple[Wordpieces, list[int]]:
    """The new vocabulary, and the old id of each of its pieces.

    It keeps every piece of the given words, so that those split as before. Then come single
    characters that are common anywhere, and then the likeliest other pieces in the words' own
    languages, up to `size`. A character that is left out is read as the unknown piece.
    """
    spec = json.loads(wordpieces.tokenizer.to_str())
    if spec["model"]["type"] != "Unigram":
        raise UserError("only a SentencePiece vocabulary, such as XLM-R's, can be trimmed")
    entries = spec["model"]["vocab"]
    kept = wordpieces.ids_in(words)
    alphabet = set("".join(entries[piece][0] for piece in kept))
    for piece, (text, _) in enumerate(entries):
        if len(text) == 1 and (text in alphabet or ord(text) < _ALWAYS_KEPT or not text.isalnum()):
            kept.add(piece)
    others = {
        piece: (text, score)
        for piece, (text, score) in enumerate(entries)
        if piece not in kept and alphabet.issuperset(text)
    }
    kept.update(_likeliest_first(others, words)[: max(0, size - len(kept))])
    old_ids = sorted(kept)
    special = SpecialPieces(*map(old_ids.index, wordpieces.special))
    spec["model"].update(vocab=[entries[piece] for piece in old_ids], unk_id=special.unknown)
    return Wordpieces(Tokenizer.from_str(json.dumps(spec)), special), old_ids


def _likeliest_first(pieces: dict[int, tuple[str, float]], words: Collection[str]) -> list[int]:
    """A piece's score is its log-probability in all languages together. It gains by each trigram
    that is commoner in the words than in the vocabulary, by half since trigrams overlap.
    """
    here = Counter(trigram for word in words for trigram in _trigrams("▁" + word))
    anywhere = Counter(trigram for text, _ in pieces.values() for trigram in _trigrams(text))
    scale = anywhere.total() / max(1, here.total())

    def likelihood(piece: int) -> float:
        text, score = pieces[piece]
        ratios = (scale * (here[each] + 0.1) / (anywhere[each] + 1) for each in _trigrams(text))
        return score + sum(map(math.log, ratios)) / 2

    return sorted(pieces, key=likelihood, reverse=True)


def _trigrams(text: str) -> list[str]:
    text = text.lower()
    return [text[start : start + 3] for start in range(max(1, len(text) - 2))]
