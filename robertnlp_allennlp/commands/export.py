"""`robertnlp export`: a small, fast model for parsing."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from robertnlp_allennlp.corpus.formats import format_of
from robertnlp_allennlp.corpus.parsed import read_parsed
from robertnlp_allennlp.corpus.writers import is_own_output
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.reading import read_lines
from robertnlp_allennlp.model.ensembles import is_ensemble
from robertnlp_allennlp.model.locating import locate
from robertnlp_allennlp.model.stored import new_model


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a training archive")
    parser.add_argument("out", type=Path, help="a new folder, or a file that ends in .tar.gz")
    parser.add_argument("--fp32", action="store_true", help="don't quantize to 8 bits")
    parser.add_argument(
        "--4-bit-embeddings",
        dest="four_bits",
        action="store_true",
        help="halve the table of wordpieces again",
    )
    parser.add_argument(
        "--default-styles", action="store_true", help="keep only the first style of each language"
    )
    parser.add_argument(
        "--vocabulary",
        nargs="+",
        metavar="FILE",
        help="trim the wordpieces to the languages of these text or parsed files",
    )
    parser.add_argument(
        "--vocabulary-size",
        type=int,
        default=32_000,
        metavar="N",
        help="fill the trimmed vocabulary up to this many wordpieces (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    source = locate(options.model)
    if is_ensemble(source):
        raise UserError(f"{source}: export each member, and join those with `robertnlp ensemble`")
    words = options.vocabulary and {word for path in options.vocabulary for word in _words(path)}
    with new_model(options.out) as folder:
        from robertnlp_allennlp.export.graphs import export_model  # imports torch

        export_model(
            source,
            folder,
            int8=not options.fp32,
            four_bit_embeddings=options.four_bits,
            default_styles=options.default_styles,
            vocabulary=words,
            vocabulary_size=options.vocabulary_size,
        )
    return 0


def _words(path: str) -> Iterator[str]:
    """The parser reads words, and the segmenter reads what stands between spaces."""
    if format_of(path) == "conllu" or (format_of(path) == "jsonl" and is_own_output(path)):
        for sentence in read_parsed(path, "words"):
            yield from sentence.forms() + sentence.text.split()
    else:
        for _, line in read_lines(path):
            yield from line.split()
