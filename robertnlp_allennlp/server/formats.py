"""UDPipe's input and output formats, other than raw text."""

import re
from collections.abc import Iterator, Sequence

from robertnlp_allennlp.errors import Origin
from robertnlp_allennlp.files.reading import split_lines
from robertnlp_allennlp.graphs.conllu_format import Layer, parse_conllu
from robertnlp_allennlp.graphs.sentence import NEW_PARAGRAPH, Sentence
from robertnlp_allennlp.segmentation.cleaning import clean_word
from robertnlp_allennlp.server.protocol import DATA, Format

_NO_BREAK_SPACE = "\xa0"  # stands for a space inside a word where spaces separate words


def read_sentences(data: str, source: Format, layer: Layer) -> list[Sentence]:
    if source.name == "conllu":
        return parse_conllu(data, layer, name=DATA)
    lines = [line for _, line in split_lines([data], DATA)]
    return list(_horizontal(lines) if source.name == "horizontal" else _vertical(lines))


def _horizontal(lines: list[str]) -> Iterator[Sentence]:
    after_blank = False
    for number, line in enumerate(lines, 1):
        forms = list(filter(None, map(clean_word, re.split("[ \t]", line))))
        if forms:
            sentence = Sentence.from_forms(forms, origin=Origin(DATA, number))
            sentence.comments = [NEW_PARAGRAPH] * after_blank
            yield sentence
        after_blank = not forms


def _vertical(lines: list[str]) -> Iterator[Sentence]:
    forms: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        if form := clean_word(line.partition("\t")[0]):
            forms.append(form)
        elif forms:
            yield Sentence.from_forms(forms, origin=Origin(DATA, number - len(forms)))
            forms = []


def write_sentences(sentences: Sequence[Sentence], output: Format) -> str:
    parts, has_paragraphs = [], output.name == "plaintext" or "paragraphs" in output.options
    for number, sentence in enumerate(sentences):
        if number and has_paragraphs and sentence.opens_paragraph:
            parts.append("\n")
        parts.append(_write_sentence(sentence, output.name))
    return "".join(parts)


def _write_sentence(sentence: Sentence, name: str) -> str:
    if name == "conllu":
        return sentence.to_conllu()
    if name == "plaintext":
        return sentence.spelled_text() + "\n"
    if name == "vertical":
        return "".join(f"{word.form}\n" for word in sentence.words) + "\n"
    return " ".join(word.form.replace(" ", _NO_BREAK_SPACE) for word in sentence.words) + "\n"
