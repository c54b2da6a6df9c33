"""Words to the encoder's wordpieces."""

import json
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from tokenizers import Tokenizer

from robertnlp_allennlp.errors import UserError

CACHED_WORDS = 1 << 15


class SpecialPieces(NamedTuple):
    start: int
    end: int
    mask: int
    unknown: int


class Split(NamedTuple):
    """A word's pieces, never none, and how many of its characters belong to each."""

    pieces: tuple[int, ...]
    lengths: tuple[int, ...]


class Wordpieces:
    """`split` takes one word at a time, so a word's pieces never depend on its neighbours."""

    def __init__(self, tokenizer: Tokenizer, special: SpecialPieces) -> None:
        self.tokenizer = tokenizer
        self.special = special
        self.split = lru_cache(CACHED_WORDS)(self._split)

    @classmethod
    def from_pretrained(cls, name: str) -> "Wordpieces":
        from transformers import AutoTokenizer

        source = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
        ids = source.cls_token_id, source.sep_token_id, source.mask_token_id, source.unk_token_id
        if None in ids:
            raise UserError(f"the tokenizer of {name} lacks a start, end, mask or unknown token")
        spec = json.loads(source.backend_tokenizer.to_str())
        # In a user's text, `<s>` is text. A piece with a space in its name can never match.
        if spec["model"]["type"] == "Unigram":
            for token in spec["added_tokens"]:
                if token["special"] and token["id"] < len(spec["model"]["vocab"]):
                    spec["model"]["vocab"][token["id"]][0] = " " + token["content"]
        spec.update(added_tokens=[], post_processor=None, padding=None, truncation=None)
        return cls(Tokenizer.from_str(json.dumps(spec)), SpecialPieces(*ids))

    def _split(self, word: str) -> Split:
        encoding = self.tokenizer.encode(word)
        pieces = tuple(encoding.ids) or (self.special.unknown,)
        if len(pieces) == 1:
            return Split(pieces, (len(word),))
        starts = accumulate((start for start, _ in encoding.offsets[1:]), max, initial=0)
        return Split(pieces, tuple(end - start for start, end in pairwise([*starts, len(word)])))
