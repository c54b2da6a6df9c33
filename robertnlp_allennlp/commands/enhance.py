"""`robertnlp enhance`."""

import argparse

from robertnlp_allennlp.corpus.enhancement import choose_graph_maker, enhance_file
from robertnlp_allennlp.corpus.formats import OUTPUT_FORMATS, output_format
from robertnlp_allennlp.corpus.treebanks import resolve
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import STANDARD_STREAM
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.model.style import STYLE_HELP


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        default=[STANDARD_STREAM],
        metavar="FILE",
        help="CoNLL-U or JSON lines with basic trees (default: standard input)",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help="use this model's enhancer, such as that of `en`")
    source.add_argument(
        "--train",
        metavar="TREEBANK",
        help="learn from these enhanced graphs: a file, a folder, a glob or ud:TREEBANK/SPLIT "
        "(default: follow the UD guidelines)",
    )
    parser.add_argument("--style", help=STYLE_HELP)
    parser.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    parser.add_argument(
        "--output-format",
        choices=OUTPUT_FORMATS,
        help="default: by OUT's extension, or else conllu",
    )


def run(options: argparse.Namespace) -> None:
    inputs = [*options.files, *map(str, resolve(options.train) if options.train else ())]
    if inputs.count(STANDARD_STREAM) > 1:
        raise UserError("only one file can be standard input")
    format = options.output_format or output_format(options.output)
    with open_output(options.output, inputs=[*inputs, *filter(None, [options.model])]) as output:
        maker = choose_graph_maker(model=options.model, style=options.style, train=options.train)
        for path in options.files:
            output.writelines(enhance_file(path, maker, format))
