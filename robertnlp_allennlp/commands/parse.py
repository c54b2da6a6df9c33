"""`robertnlp parse`: text in, graphs out."""

import argparse
from functools import partial
from pathlib import Path

from robertnlp_allennlp.commands.model_options import add_model_options, load_parser
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files import STANDARD_STREAM, refuse_overwriting, uncompressed_name
from robertnlp_allennlp.runtime.corpus_files import FileOptions, parse_files
from robertnlp_allennlp.runtime.parser import Parser
from robertnlp_allennlp.runtime.sources import FORMATS, files_in, format_of

OUTPUT_FORMATS = ("conllu", "jsonl")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="files or folders (default: stdin)"
    )
    parser.add_argument(
        "--input-format",
        choices=FORMATS,
        help="raw text, one sentence a line, one sentence a line with spaces between its words,"
        " JSON lines or CoNLL-U (default: by the file's extension, or else text)",
    )
    parser.add_argument(
        "--keep-tags", action="store_true", help="keep the input's tags and tree, and fill DEPS"
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("-o", "--output", help="one file for everything (default: stdout)")
    output.add_argument(
        "--output-dir", type=Path, help="one file for each input; a rerun skips the finished ones"
    )
    parser.add_argument(
        "--output-format",
        choices=OUTPUT_FORMATS,
        help="(default: by the output's extension, or else conllu)",
    )
    parser.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show progress on stderr (default: if that is a terminal)",
    )
    parser.add_argument(
        "--ray", metavar="ADDRESS", help="with --output-dir: parse on this Ray cluster, or `local`"
    )
    add_model_options(parser)
    group = parser.add_argument_group("segmenter")
    group.add_argument("--segmenter", choices=("model", "trankit"), default="model")
    group.add_argument("--trankit-python", metavar="PATH", help="the interpreter that has Trankit")
    group.add_argument("--trankit-language", metavar="NAME", help="such as tamil")
    group.add_argument("--trankit-cache", metavar="DIR", help="where its pipelines are")
    group.add_argument("--trankit-embedding", metavar="NAME", default="xlm-roberta-large")


def run(options: argparse.Namespace) -> int:
    if options.ray and not options.output_dir:
        raise UserError("--ray needs --output-dir")
    inputs = _inputs(options)
    by_name = "jsonl" if options.output and format_of(options.output) == "jsonl" else "conllu"
    settings = FileOptions(
        input_format=options.input_format,
        output_format=options.output_format or by_name,
        keep_tags=options.keep_tags,
        progress=options.progress,
    )
    if not options.output_dir:
        if options.output:
            refuse_overwriting(options.output, [*inputs, *(options.model or [])])
        parser = _load(options)
        parse_files(parser, list(inputs), options.output, settings)
        return int(parser.unparsed > 0)

    from robertnlp_allennlp.runtime.corpus_jobs import parse_corpus, plan_jobs

    jobs = plan_jobs(inputs, options.output_dir, settings.output_format)
    needs = {"CPU": options.threads or 1, "GPU": int(options.device == "cuda")}
    if options.ray:
        options.threads = needs["CPU"]
    return int(not parse_corpus(jobs, partial(_load, options), settings, options.ray, needs))


def _inputs(options: argparse.Namespace) -> dict[str, Path]:
    """Each input, with its name below the folder that it was found in."""
    inputs = {}
    own_output = Path(options.output_dir or options.output or "/dev/null").resolve()
    for name in options.files or [STANDARD_STREAM]:
        if Path(name).is_dir():
            if Path(name).resolve() == own_output:
                raise UserError(f"{name}: the output can't be the input's own folder")
            for path in files_in(Path(name), any_suffix=bool(options.input_format)):
                if not options.output_dir or not path.resolve().is_relative_to(own_output):
                    inputs[str(path)] = uncompressed_name(path.relative_to(name))
        elif name == STANDARD_STREAM or Path(name).exists():
            inputs[name] = uncompressed_name(Path(name).name)
        else:
            raise UserError(f"{name}: no such file")
    return inputs


def _load(options: argparse.Namespace) -> Parser:
    if options.segmenter == "model":
        return load_parser(options)
    if not (options.trankit_python and options.trankit_language):
        raise UserError("--segmenter trankit needs --trankit-python and --trankit-language")

    from robertnlp_allennlp.segmentation.trankit import TrankitSegmenter

    segmenter = TrankitSegmenter(
        python=options.trankit_python,
        language=options.trankit_language,
        cache_dir=options.trankit_cache,
        embedding=options.trankit_embedding,
        gpu=options.device != "cpu",
    )
    return load_parser(options, segmenter=segmenter)
