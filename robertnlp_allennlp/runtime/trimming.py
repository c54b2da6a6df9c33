"""A smaller wordpiece vocabulary that still tokenizes any text."""

import json
from collections.abc import Iterable

from tokenizers import Tokenizer

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.runtime.wordpieces import SpecialPieces, Wordpieces

# Single characters below this code point are always kept: Latin, Greek, Cyrillic and their marks.
_ALWAYS_KEPT = 0x530


def trim_vocabulary(
    wordpieces: Wordpieces, words: Iterable[str], size: int
) -> tuple[Wordpieces, list[int]]:
    """The new vocabulary, and the old id of each of its pieces.

    It keeps every piece of the given words, so that those split as before. Then come single
    characters that are common anywhere, and then the likeliest other pieces in the words' own
    alphabet, up to `size`. A character that is left out is read as the unknown piece.
    """
    spec = json.loads(wordpieces.tokenizer.to_str())
    if spec["model"]["type"] != "Unigram":
        raise UserError("only a SentencePiece vocabulary, such as XLM-R's, can be trimmed")
    entries = spec["model"]["vocab"]
    kept = {*wordpieces.special, *(piece for word in words for piece in wordpieces.split(word)[0])}
    alphabet = set("".join(entries[piece][0] for piece in kept))
    for piece, (text, _) in enumerate(entries):
        if len(text) == 1 and (text in alphabet or ord(text) < _ALWAYS_KEPT or not text.isalnum()):
            kept.add(piece)
    for piece in sorted(range(len(entries)), key=lambda piece: -entries[piece][1]):
        if len(kept) < size and alphabet.issuperset(entries[piece][0]):
            kept.add(piece)
    old_ids = sorted(kept)
    special = SpecialPieces(*map(old_ids.index, wordpieces.special))
    spec["model"].update(vocab=[entries[piece] for piece in old_ids], unk_id=special.unknown)
    return Wordpieces(Tokenizer.from_str(json.dumps(spec)), special), old_ids
