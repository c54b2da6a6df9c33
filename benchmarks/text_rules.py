"""What the rules for tokens, sentences and line breaks change, and what they cost.

usage: python benchmarks/text_rules.py GOLD.conllu...

Each file is English, and is segmented from raw text by the built-in model.
"""

import sys
import textwrap
import time
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from unittest.mock import patch

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence
from robertnlp_allennlp.segmentation.cleaning import clean
from robertnlp_allennlp.segmentation.habits import TokenHabits
from robertnlp_allennlp.segmentation.layout import hard_breaks

WIDTH = 72


def f1(gold: Sequence[Sentence], found: Sequence[Sentence]) -> str:
    def spans(texts: Iterable[str]) -> set[tuple[int, int]]:
        return set(pairwise(accumulate((len("".join(text.split())) for text in texts), initial=0)))

    scores = []
    for unit in (lambda each: [t.form for t in each.tokens()], lambda each: [each.text]):
        right, own = (spans(text for each in side for text in unit(each)) for side in (gold, found))
        scores.append(200 * len(right & own) / (len(right) + len(own)))
    return "tokens {:.2f}, sentences {:.2f}".format(*scores)


def measure(parser: Parser, path: Path) -> None:
    gold = list(read_conllu(path))
    paragraphs: list[list[str]] = []
    for sentence in gold:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence.text)
    lines = [" ".join(each) for each in paragraphs]
    whole = "\n\n".join(lines)
    wrapper = textwrap.TextWrapper(WIDTH, break_long_words=False, break_on_hyphens=False)
    wrapped = [wrapper.fill(line) for line in lines]

    print(path.name)
    with patch.object(TokenHabits, "claims", return_value=[]):
        print("  without the rules:", f1(gold, list(parser.segment([whole]))))
    print("  with the rules:", f1(gold, list(parser.segment([whole]))))
    print("  wrapped:", f1(gold, list(parser.segment(["\n\n".join(wrapped)]))))
    print("  one line a paragraph:", f1(gold, list(parser.segment(["\n".join(lines)]))))

    style = parser.pipeline.annotator(parser.pipeline.scorer.members[0].inventory.styles[0]).style
    texts = [*map(clean, wrapped)]
    start = time.process_time()
    for text in texts:
        hard_breaks(text.text, text.line_breaks, style.lemmatizer.tags)
        style.habits.claims(text.text)
    each = (time.process_time() - start) / sum(len(sentence.words) for sentence in gold)
    print(f"  layout and rules take {1e6 * each:.1f} microseconds a word")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        measure(Parser.load("en", threads=1), Path(name))
