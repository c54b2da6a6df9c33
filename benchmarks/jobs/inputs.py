"""The benchmark's input files, drawn from a UD release. No test split is read."""

import csv
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.figures import Figures
from robertnlp_allennlp.corpus.treebanks import raw_text
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.sentence import Sentence

SHORT_WORDS = 3
LONG_WORDS = 500
ONE_SENTENCE = "The committee read the report and sent it to the press.\n"


def write(*, folder: str, ud_root: str, arabic: str | None, device: str, scale: float) -> Figures:
    def size(full: int) -> int:
        return max(1, round(full * scale))

    def save(name: str, parts: Iterable[str], between: str = "") -> None:
        Path(folder, name).write_text(between.join(parts), encoding="utf-8")

    def save_sample(name: str, blocks: list[str], count: int) -> None:
        save(name, (block + "\n\n" for block in _sample(blocks, size(count))))

    english = Path(ud_root, "UD_English-EWT")
    train, dev = (english / f"en_ewt-ud-{split}.conllu" for split in ("train", "dev"))
    train_blocks, dev_blocks = (_paragraphs(path.read_text("utf-8")) for path in (train, dev))
    if device == "cuda":
        save_sample("train.conllu", train_blocks, 6000)
        save_sample("baseline-train.conllu", train_blocks, 1024)
        save_sample("gold.conllu", train_blocks, 8192)
        return {}
    save_sample("train.conllu", train_blocks, len(train_blocks))
    save_sample("baseline-train.conllu", train_blocks, 512)
    save_sample("gold.conllu", dev_blocks, 1024)
    save_sample("score.conllu", dev_blocks, len(dev_blocks))

    save("one.txt", [ONE_SENTENCE])
    dev_text = _paragraphs(raw_text(dev))
    save("raw.txt", _sample(dev_text, size(len(dev_text))), "\n\n")
    # English-EWT's training text has about 200,000 words, in 175,000 chunks between spaces.
    large = _take(_paragraphs(raw_text(train)), size(175_000))
    for name, paragraphs in ("large", large), ("tenth", _tenth(large)):
        save(f"{name}.txt", paragraphs, "\n\n")
        save(f"{name}-line.txt", " ".join(paragraphs).split(), " ")

    forms = [form for each in read_conllu(dev, "words") for form in each.forms()]
    for name, length in ("short", SHORT_WORDS), ("long", LONG_WORDS):
        words = cycle(forms)
        rows = ([next(words) for _ in range(length)] for _ in range(size(10_000 // length)))
        save(f"{name}.conllu", (Sentence.from_forms(row).to_conllu() for row in rows))

    if (other := Path(ud_root, "UD_English-GUM", "en_gum-ud-train.conllu")).exists():
        _write_prose(Path(folder), other, size)

    for name, treebank in ("tamil", "UD_Tamil-TTB"), ("arabic", "UD_Arabic-PADT"):
        text = "".join(map(raw_text, Path(ud_root, treebank).glob("*-train.conllu")))
        if name == "arabic" and arabic:
            text = Path(arabic).read_text("utf-8")
        if text:
            save(f"{name}.txt", _take(_paragraphs(text), size(5000)), "\n\n")
    return {}


def _write_prose(folder: Path, treebank: Path, size: Callable[[int], int]) -> None:
    """Text that the built-in model has not been trained or tuned on, in each shape of input."""
    paragraphs = _paragraphs(raw_text(treebank))
    paragraphs = _take(_sample(paragraphs, len(paragraphs) // 2), size(44_000))
    (folder / "prose.txt").write_text("\n\n".join(paragraphs), "utf-8")
    sentences = list(read_conllu(treebank))
    trees = islice(cycle(sentences), size(20_000))
    (folder / "trees.conllu").write_text("".join(each.to_conllu() for each in trees), "utf-8")
    texts = [sentence.text for sentence in sentences]
    short = [text for text in texts if len(text.split()) <= 10][: size(300)]
    (folder / "lines.txt").write_text("\n".join(short), "utf-8")
    records = list(enumerate(islice(cycle(texts), size(10_000))))
    with (folder / "prose.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *records])
    (folder / "files").mkdir()
    for number, text in records:
        (folder / "files" / f"{number}.txt").write_text(text, "utf-8")


def _paragraphs(text: str) -> list[str]:
    return [part.strip("\n") for part in text.split("\n\n") if part.strip()]


def _sample(items: Sequence[str], count: int) -> list[str]:
    """A fixed random choice, in the order of the file."""
    chosen = random.Random(0).sample(range(len(items)), min(count, len(items)))
    return [items[index] for index in sorted(chosen)]


def _take(paragraphs: Sequence[str], chunks: int) -> list[str]:
    """Paragraphs, again from the first if need be, up to this many chunks between spaces."""
    taken = []
    for paragraph in cycle(paragraphs):
        taken.append(" ".join(paragraph.split()[:chunks]))
        if (chunks := chunks - len(paragraph.split())) <= 0:
            break
    return taken


def _tenth(paragraphs: Sequence[str]) -> list[str]:
    """A tenth of the text, from all over it."""
    return _take(paragraphs[::10], len(" ".join(paragraphs).split()) // 10)
