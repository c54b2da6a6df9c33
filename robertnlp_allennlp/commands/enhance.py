"""`robertnlp enhance`."""

import argparse

from robertnlp_allennlp.enhancing.api import GraphMaker
from robertnlp_allennlp.enhancing.fitting import usable
from robertnlp_allennlp.enhancing.rewriting import enhance_file
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files import STANDARD_STREAM, open_output
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.treebanks import resolve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        default=[STANDARD_STREAM],
        metavar="FILE",
        help="CoNLL-U with basic trees (default: standard input)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--train",
        metavar="TREEBANK",
        help="learn from these enhanced graphs: a file, a folder, a glob or ud:TREEBANK/SPLIT "
        "(default: follow the UD guidelines)",
    )
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")


def run(options: argparse.Namespace) -> None:
    train = [str(path) for path in resolve(options.train)] if options.train else []
    inputs = [*options.files, *train]
    if inputs.count(STANDARD_STREAM) > 1:
        raise UserError("only one file can be standard input")
    with open_output(options.output, inputs=inputs) as output:
        make_graphs = _fit(options.train, train) if train else GraphMaker.universal()
        for path in options.files:
            output.writelines(enhance_file(path, make_graphs))


def _fit(name: str, files: list[str]) -> GraphMaker:
    if not (graphs := usable(sentence for path in files for sentence in read_conllu(path))):
        raise UserError(
            f"{name}: no sentence has both a basic tree and DEPS to learn from; "
            "leave out --train to follow the UD guidelines"
        )
    return GraphMaker.fit(graphs)
