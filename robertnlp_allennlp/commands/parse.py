"""`robertnlp parse`: text in, graphs out."""

import argparse
import logging
import os
import threading
from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from robertnlp_allennlp import __version__
from robertnlp_allennlp.commands.input_options import add_input_options, read_options
from robertnlp_allennlp.commands.model_options import add_model_options, load_parser
from robertnlp_allennlp.corpus.folders import find_inputs
from robertnlp_allennlp.corpus.formats import OUTPUT_FORMATS, format_of, output_format
from robertnlp_allennlp.corpus.jobs import Worker, plan_jobs
from robertnlp_allennlp.corpus.writers import (
    FileOptions,
    is_own_output,
    parse_files,
)
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.checksums import checksum, fingerprint
from robertnlp_allennlp.files.writing import open_output, refuse_overwriting
from robertnlp_allennlp.model.ensembles import find_members
from robertnlp_allennlp.model.locating import installed_models
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.parsing.parser import Parser

logger = logging.getLogger(__name__)

# The options that change nothing in an output. The model counts by its content, not by its name.
_NOT_IN_RECIPE = "files output_dir overwrite progress ray device threads model trankit_python run"


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_options(parser)
    group = parser.add_argument_group("output")
    output, add = group.add_mutually_exclusive_group(), group.add_argument
    output.add_argument("-o", "--output", help="one file for everything (default: stdout)")
    output.add_argument(
        "--output-dir", type=Path, help="one file for each input; a rerun skips the finished ones"
    )
    add(
        "--overwrite",
        action="store_true",
        help="with --output-dir: also replace files that an earlier run didn't write",
    )
    add(
        "--output-format",
        choices=OUTPUT_FORMATS,
        help="(default: by the output's extension, or else conllu)",
    )
    add(
        "--probabilities",
        action="store_true",
        help="write each edge's probability to CoNLL-U's MISC (JSON lines always have them)",
    )
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show progress on stderr (default: if that is a terminal)",
    )
    add("--ray", metavar="ADDRESS", help="with --output-dir: parse on this Ray cluster, or `local`")
    add_model_options(parser)
    add = parser.add_argument_group("segmenter").add_argument
    add("--segmenter", choices=("model", "trankit"), default="model")
    add("--trankit-python", metavar="PATH", help="the interpreter that has Trankit")
    add("--trankit-language", metavar="NAME", help="such as tamil")
    add("--trankit-cache", metavar="DIR", help="where its pipelines are")
    add("--trankit-embedding", metavar="NAME", default="xlm-roberta-large")


def run(options: argparse.Namespace) -> int:
    if options.ray and not options.output_dir:
        raise UserError("--ray needs --output-dir")
    if options.output and not options.output_format and format_of(options.output) in ("csv", "tsv"):
        logger.warning("%s will be CoNLL-U; `robertnlp table` writes tables", options.output)
    settings = FileOptions(
        reading=read_options(options),
        output_format=options.output_format or output_format(options.output),
        progress=options.progress,
        probabilities=options.probabilities,
    )
    _lock_progress_bars_by_thread()
    problems = (_into_folder if options.output_dir else _into_one_output)(options, settings)
    status = 0
    with closing(problems):
        for problem in problems:
            logger.error("%s", problem)
            status = 1
    return status


def _lock_progress_bars_by_thread() -> None:
    """tqdm's own lock is a semaphore, which takes a process to watch it and outlasts a kill."""
    tqdm.set_lock(threading.RLock())


def _into_one_output(
    options: argparse.Namespace, settings: FileOptions
) -> Generator[object, None, None]:
    # An earlier run's output in the input's folder is no input. Anybody else's file there is one.
    is_rerun = options.output and os.path.isfile(options.output) and is_own_output(options.output)
    earlier = Path(options.output).resolve() if is_rerun else None
    inputs = find_inputs(options.files, settings.reading, earlier)
    if options.output:
        refuse_overwriting(options.output, [*(path for path, _ in inputs), *(options.model or [])])
    parser = _load(options)
    with open_output(options.output) as stream:
        yield from parse_files(parser, inputs, stream, settings)


def _into_folder(
    options: argparse.Namespace, settings: FileOptions
) -> Generator[object, None, None]:
    from robertnlp_allennlp.corpus.local_workers import run_locally
    from robertnlp_allennlp.corpus.ray_workers import run_on_ray, worker_device

    inputs = find_inputs(options.files, settings.reading, options.output_dir.resolve())
    members = find_members(options.model or [*installed_models().values()])
    models = [StoredModel(path) for path in members.paths]
    chosen = {
        name: value for name, value in vars(options).items() if name not in _NOT_IN_RECIPE.split()
    }
    transducer = sorted(members.transducer.glob("*")) if members.transducer else []
    contents = [model.fingerprint for model in models] + [*map(checksum, transducer)]
    recipe = fingerprint([__version__, chosen, options.model is None, contents])
    jobs = plan_jobs(
        inputs,
        options.output_dir,
        settings.output_format,
        recipe=recipe,
        overwrite=options.overwrite,
    )
    make_worker = partial(_make_worker, options, settings, os.getcwd())
    if options.ray:
        on_gpu = not any(model.is_exported for model in models)
        choose = partial(worker_device, options.device, runs_on_gpu=on_gpu)
        threads = options.threads or 1
        outcomes = run_on_ray(
            jobs, make_worker, address=options.ray, threads=threads, choose_device=choose
        )
    else:
        outcomes = run_locally(jobs, make_worker)
    hidden = None if options.progress is None else not options.progress
    with closing(outcomes):
        for outcome in tqdm(outcomes, total=len(jobs), unit=" files", disable=hidden):
            if outcome.remark:
                logger.warning("%s", outcome.remark)
            yield from outcome.problems


def _make_worker(
    options: argparse.Namespace, settings: FileOptions, home: str, **hardware: Any
) -> Worker:
    _lock_progress_bars_by_thread()
    return Worker(partial(_load, argparse.Namespace(**vars(options) | hardware)), settings, home)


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
