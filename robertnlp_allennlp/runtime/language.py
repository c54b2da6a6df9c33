"""Tells text that is clearly not English, so that the built-in model doesn't parse it unasked."""

from collections.abc import Sequence
from itertools import islice

import regex

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.lemmas import Lemmatizer

SAMPLE_WORDS = 1000
_LATIN = regex.compile(r"\p{Latin}")
_LETTER = regex.compile(r"\p{L}")


def is_clearly_foreign(forms: Sequence[str], lexicon: Lemmatizer) -> bool:
    """Mostly in another script, or mostly lowercase words that the English lexicon lacks.

    Capitalized words may be names, and words of one or two letters occur in any language. The
    fewer words there are, the more of them must be unknown.
    """
    text = " ".join(forms)
    if len(_LETTER.findall(text)) > 2 * len(_LATIN.findall(text)):
        return True
    telling = {form for form in forms if 2 < len(form) < 30 and form.isalpha() and form.islower()}
    known = sum(map(lexicon.knows, telling))
    return known + 1 < 0.4 * len(telling)


def refuse_other_languages(sentences: Sequence[Sentence], lexicon: Lemmatizer) -> None:
    forms = (word.form for sentence in sentences for word in sentence.words)
    if is_clearly_foreign(list(islice(forms, SAMPLE_WORDS)), lexicon):
        raise error_at(
            sentences[0].origin,
            "this doesn't look like English, the built-in model's language. Train a model for it"
            " with `allennlp train training_configs/CODE.jsonnet` (docs/training.md) and name that"
            " with --model, or name `--model en` to parse it as English anyway",
        )
