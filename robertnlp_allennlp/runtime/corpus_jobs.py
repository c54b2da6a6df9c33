"""A corpus of many files, one output each, in this process or on Ray."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files import STANDARD_STREAM, refuse_overwriting, remove_partial
from robertnlp_allennlp.runtime.corpus_files import FileOptions, parse_files
from robertnlp_allennlp.runtime.parser import Parser

logger = logging.getLogger(__name__)

RESTARTS = 3  # of a worker that dies, before the corpus is given up


class Job(NamedTuple):
    source: str
    output: Path


def plan_jobs(inputs: Mapping[str, Path], folder: Path, extension: str) -> list[Job]:
    """The unfinished ones. An output exists only once it is whole, and is redone if it is older."""
    if STANDARD_STREAM in inputs:
        raise UserError("--output-dir needs files, not standard input")
    sources: dict[Path, str] = {}
    resolved = {Path(source).resolve(): source for source in inputs}
    for source, name in inputs.items():
        output = (folder / name).with_suffix(f".{extension}").resolve()
        refuse_overwriting(output, [source, resolved.get(output, source)])
        if sources.setdefault(output, source) != source:
            raise UserError(f"{sources[output]} and {source} would both be written to {output}")
    return [
        Job(source, output)
        for output, source in sources.items()
        if not output.exists() or output.stat().st_mtime < os.path.getmtime(source)
    ]


class Worker:
    """Loads the model once, at its first job."""

    def __init__(self, load: Callable[[], Parser], options: FileOptions, home: str) -> None:
        os.chdir(home)  # on another machine, relative paths mean the same as they do here
        self._load = load
        self._options = replace(options, progress=False)
        self._parser: Parser | None = None

    def run(self, job: Job) -> str | None:
        """What went wrong with this file, if anything. It doesn't stop the other files."""
        parser = self._parser = self._parser or self._load()
        parser.unparsed = 0
        remove_partial(job.output.parent, job.output.name)
        try:
            parse_files(parser, [job.source], job.output, self._options)
        except UserError as error:
            return str(error)
        return f"{job.source}: {parser.unparsed} sentences not parsed" if parser.unparsed else None


def parse_corpus(
    jobs: list[Job],
    load: Callable[[], Parser],
    options: FileOptions,
    ray: str | None,
    needs: dict[str, int],
) -> bool:
    """Whether every file was parsed in full. `needs` are the CPUs and GPUs of one Ray worker."""
    problems: Iterator[str | None]
    if ray and jobs:
        problems = _run_on_ray(jobs, load, options, ray, needs)
    else:
        problems = map(Worker(load, options, os.getcwd()).run, jobs)
    hidden = None if options.progress is None else not options.progress
    complete = True
    for problem in tqdm(problems, total=len(jobs), unit=" files", disable=hidden):
        if problem:
            logger.error("%s", problem)
            complete = False
    return complete


def _run_on_ray(
    jobs: list[Job],
    load: Callable[[], Parser],
    options: FileOptions,
    address: str,
    needs: dict[str, int],
) -> Iterator[str | None]:
    """Ray restarts a worker that dies, and gives it its file again."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address == "local":  # or else it listens to the network, for other machines to join
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ImportError:
        raise UserError(
            "--ray needs the `ray` extra: pip install 'robertnlp_allennlp[ray]'"
        ) from None

    dashboard = False if address == "local" else None
    ray.init(address, logging_level=logging.ERROR, include_dashboard=dashboard)
    try:
        have = ray.cluster_resources()
        count = min(int(have.get(kind, 0) // need) for kind, need in needs.items() if need)
        if not count:
            raise UserError(f"a worker needs {needs}, which the Ray cluster doesn't have")
        remote = ray.remote(
            num_cpus=needs["CPU"],
            num_gpus=needs["GPU"],
            max_restarts=RESTARTS,
            max_task_retries=RESTARTS,
        )(Worker)
        workers = [remote.remote(load, options, os.getcwd()) for _ in jobs[:count]]
        pool = ray.util.ActorPool(workers)
        yield from pool.map_unordered(lambda worker, job: worker.run.remote(job), jobs)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, UserError):
            raise cause from None
        raise UserError(f"a Ray worker failed: {str(cause or error).splitlines()[0]}") from None
    finally:
        ray.shutdown()
