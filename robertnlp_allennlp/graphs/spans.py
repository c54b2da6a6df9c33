"""Where a sentence's words stand in its own text."""

from robertnlp_allennlp.graphs.sentence import MultiwordToken, Sentence


class WordSpans:
    """The offsets of each word in `sentence.text`.

    The words of a multiword token share its offsets, unless they spell it, as in "don't".
    """

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self._text = sentence, sentence.text
        self._is_own_text, self._has_contractions = True, False
        self._spans = self._locate()
        if len(self._spans) < len(sentence.words):  # `# text` disagrees with the words
            self._text, self._is_own_text = sentence.spelled_text(), False
            self._spans = self._locate()

    def stretch(self, first: int, last: int) -> tuple[str, int | None, int | None]:
        """The text of the words `first` to `last`, with its offsets if the sentence's text has it.

        A word without the rest of its contraction, such as "le" of "du", is spelled out.
        """
        start, end = self._spans[first - 1][0], self._spans[last - 1][1]
        text = self._spelled(first, last) if self._has_contractions else self._text[start:end]
        return (text, start, end) if self._is_own_text else (text, None, None)

    def _spelled(self, first: int, last: int) -> str:
        spans, words = self._spans, self._sentence.words
        opening: list[str] = []
        closing: list[str] = []
        while 1 < first <= last and spans[first - 1] == spans[first - 2]:
            opening.append(words[first - 1].form)
            first += 1
        while first <= last < len(words) and spans[last - 1] == spans[last]:
            closing.insert(0, words[last - 1].form)
            last -= 1
        middle = [self._text[spans[first - 1][0] : spans[last - 1][1]]] if first <= last else []
        return " ".join(opening + middle + closing)

    def _locate(self) -> list[tuple[int, int]]:
        sentence, find = self._sentence, self._text.find
        spans, end = [], 0
        for token in sentence.tokens() if sentence.multiword_tokens else sentence.words:
            if (start := find(token.form, end)) < 0:
                break
            end = start + len(token.form)
            if not isinstance(token, MultiwordToken):
                spans.append((start, end))
            elif "".join(forms := sentence.forms(token)) == token.form:
                for form in forms:
                    spans.append((start, start := start + len(form)))
            else:
                spans += [(start, end)] * len(forms)
                self._has_contractions = True
        return spans
