"""Tells text that is clearly not English, so that the built-in model doesn't parse it unasked."""

from collections.abc import Sequence
from itertools import islice

import regex

from robertnlp_allennlp.errors import error_at
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.labels.lemmas import Lemmatizer

SAMPLE_WORDS = 1000
KNOWN_SHARE = 0.7  # English text has more of its words than this in the lexicon, nearly always
CLEAR_LEAD = 20.0  # in log-probability, of the identifier's best language over English
_WORD = regex.compile(r"[\p{L}\p{M}]{1,100}")


def is_clearly_foreign(forms: Sequence[str], lexicon: Lemmatizer) -> bool:
    """Both the English lexicon and a language identifier must say so.

    The identifier is slow to load, and is seldom needed for English. Capitalized words may be names
    in any language, so they alone prove nothing.
    """
    words = [form for form in forms if _WORD.fullmatch(form)]
    unknown = [word for word in words if not lexicon.knows(word)]
    if len(unknown) <= (1 - KNOWN_SHARE) * len(words) or all(w[0].isupper() for w in unknown):
        return False

    import py3langid

    ranking = py3langid.rank(" ".join(words)[:5000])
    return ranking[0][1] - dict(ranking)["en"] > CLEAR_LEAD


def refuse_other_languages(sentences: Sequence[Sentence], lexicon: Lemmatizer) -> None:
    forms = (word.form for sentence in sentences for word in sentence.words)
    if is_clearly_foreign(list(islice(forms, SAMPLE_WORDS)), lexicon):
        raise error_at(
            sentences[0].origin,
            "this doesn't look like English, the built-in model's language. Train a model for it"
            " with `allennlp train training_configs/CODE.jsonnet` (docs/training.md) and name that"
            " with --model, or name `--model en` to parse it as English anyway",
        )
