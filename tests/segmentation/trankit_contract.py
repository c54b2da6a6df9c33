"""The segmenter's contract, checked without the code that enforces it."""

import unicodedata

from hypothesis import strategies as st


def as_passage(text):
    return " ".join(unicodedata.normalize("NFC", text).split())


passages = (
    st.text(st.characters(codec="utf-8") | st.sampled_from(" .a")).map(as_passage).filter(bool)
)


def assert_contract(passage, sentences):
    assert all(sentences)
    covered = []
    for start, end, words, *_ in (token for sentence in sentences for token in sentence):
        form = passage[start:end]
        assert form and form == form.strip() and end <= len(passage)
        assert len(words) != 1 and all(word.split() == [word] for word in words)
        assert not (words and " " in form)
        covered += [index for index in range(start, end) if passage[index] != " "]
    assert covered == [index for index, character in enumerate(passage) if character != " "]
