"""The figures of `docs/trees.md`: basic trees and tags, decoded without UD's rules and with them.

    python -m benchmarks.validity news.txt en_ewt-ud-dev.conllu [--model MODEL]
    python -m benchmarks.validity en_gum-ud-dev.conllu --join 100 300 900

The network reads each sentence once, on one thread, and both decoders get the same scores. DEPS
is left empty, so that the validator judges the tree and the tags alone.
"""

import argparse
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time

from udtools import Validator

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.relations import base_relation
from robertnlp_allennlp.graphs.scoring import score
from robertnlp_allennlp.graphs.sentence import MOST_WORDS, Sentence, Word
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.parsing.annotator import Annotator

LOCAL = {"amod", "aux", "case", "cc", "compound", "cop", "det", "fixed", "flat", "mark", "nummod"}
FAR = 20  # words between the ends of a local relation, past which it is almost surely false
DECODERS = {"without rules": False, "with rules": True}


def joined(sentences: Sequence[Sentence], size: int) -> Iterator[Sentence]:
    """Runs of sentences as one, each of at least `size` words. They keep their several roots."""
    words: list[Word] = []
    for sentence in sentences:
        shift = len(words)
        for number, word in enumerate(sentence.words, shift + 1):
            words.append(replace(word, id=number, head=word.head and word.head + shift))
        if len(words) >= size:
            if len(words) <= MOST_WORDS:
                yield Sentence(words)
            words = []


def blank(sentence: Sentence, number: int) -> Sentence:
    return Sentence(
        [Word(word.id, word.form, misc=word.misc) for word in sentence.words],
        multiword_tokens=sentence.multiword_tokens,
        comments=[f"# sent_id = {number}", f"# text = {sentence.spelled_text()}"],
    )


def decode(
    parser: Parser, sentences: Sequence[Sentence]
) -> tuple[dict[str, list[Sentence]], dict[str, float]]:
    """Each decoder's sentences, and the CPU seconds of each and of the network."""
    scorer = parser.pipeline.scorer
    style = next(iter(scorer.styles))
    annotators = [
        (name, Annotator(scorer.style(style), scorer.inventory, {"valid_trees": rules}))
        for name, rules in DECODERS.items()
    ]
    results = {name: [blank(each, at) for at, each in enumerate(sentences)] for name in DECODERS}
    seconds: dict[str, float] = defaultdict(float)
    for batch in scorer.members[0].plan([sentence.forms() for sentence in sentences]):
        start = process_time()
        reading = scorer.read([Unscored(sentences[at].forms(), style) for at in batch.items])
        seconds["network"] += process_time() - start
        annotators.reverse()  # the second finds the scores in the processor's cache
        for name, annotator in annotators:
            for row, at in enumerate(batch.items):
                start = process_time()
                found = annotator.decode_words(reading.trees[row], partial(reading.relations, row))
                seconds[name] += process_time() - start
                annotator.write_words(results[name][at], found, keep_tags=False)
    return results, seconds


def report_errors(sentences: Sequence[Sentence], language: str) -> None:
    """The share of sentences with an error, and with each kind. Features are named by their tag."""
    text = io.StringIO("".join(sentence.to_conllu() for sentence in sentences))
    validator = Validator(lang=language, level=4, output=None, max_store=10**9)
    failing: dict[str, set[str]] = defaultdict(set)
    for error in validator.validate_file_handle(text).error_tracker:
        if error.is_error():
            kind = error.testid
            if error.level == 4 and kind.startswith("feature"):
                word = sentences[int(error.sentid)].words[int(error.nodeid) - 1]
                kind = f"feature not permitted with {word.upos}"
            failing["any error"].add(error.sentid)
            failing["any error at levels 1 to 3" if error.level < 4 else kind].add(error.sentid)
            failing[kind].add(error.sentid)
    counts = Counter({"any error": 0} | {kind: len(ids) for kind, ids in failing.items()})
    for kind, count in counts.most_common():
        print(f"    {100 * count / len(sentences):6.2f}% {count:5}  {kind}")


def far_share(sentences: Sequence[Sentence]) -> str:
    far = [
        abs((word.head or 0) - number) > FAR
        for sentence in sentences
        for number, word in enumerate(sentence.words, 1)
        if base_relation(word.deprel or "") in LOCAL
    ]
    return f"far local relations {100 * sum(far) / max(1, len(far)):.2f}%"


def report(parser: Parser, title: str, sentences: Sequence[Sentence], *, validate: bool) -> None:
    if not sentences:
        return
    words = sum(len(sentence.words) for sentence in sentences)
    is_gold = sentences[0].words[0].head is not None
    results, seconds = decode(parser, sentences)
    print(f"{title}: {len(sentences)} sentences, {words} words")
    print(f"  network: {1e6 * seconds['network'] / words:.1f} µs a word")
    if is_gold:
        print(f"  gold: {far_share(sentences)}")
    for name, parsed in results.items():
        print(f"  {name}: {1e6 * seconds[name] / words:.1f} µs a word, {far_share(parsed)}")
        if is_gold:
            scores = score(sentences, parsed)
            print("   ", *(f"{key} {scores[key].f1:.2f}" for key in ("LAS", "UPOS", "UFeats")))
        if validate:
            report_errors(parsed, parser.language or "ud")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("files", nargs="+", type=Path, help="plain text, or gold .conllu")
    options.add_argument("--model")
    options.add_argument("--join", nargs="+", type=int, metavar="WORDS", help="join sentences")
    arguments = options.parse_args()
    parser = Parser.load(arguments.model, threads=1)
    for path in arguments.files:
        if path.suffix == ".conllu":
            sentences = list(read_conllu(path, "tree"))
        else:
            sentences = list(parser.segment([path.read_text("utf-8")]))
        for size in arguments.join or ():
            long = list(joined(sentences, size))
            report(parser, f"{path.name} by {size} words", long, validate=False)
        if not arguments.join:
            report(parser, path.name, sentences, validate=True)


if __name__ == "__main__":
    main()
