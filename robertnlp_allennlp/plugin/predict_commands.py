"""`allennlp predict` and `allennlp evaluate`, on our one model loader."""

import argparse
import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Dict, Iterator, List, Optional

from allennlp.commands import Evaluate, Predict, Subcommand
from tqdm import tqdm

from robertnlp_allennlp.corpus.formats import format_of
from robertnlp_allennlp.corpus.json_records import read_json_records
from robertnlp_allennlp.corpus.treebanks import resolve
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import display_name
from robertnlp_allennlp.files.reading import read_chunks
from robertnlp_allennlp.files.writing import open_output
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.model.style import STYLE_HELP
from robertnlp_allennlp.plugin.metric import ElasMetric
from robertnlp_allennlp.plugin.predictor import EnhancedUDPredictor
from robertnlp_allennlp.training.corpus import refuse_long_sentences

PREDICTOR_ARGUMENTS = {"keep_tags", "segmenter"}


def _adapt(subparser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    flags = subparser._option_string_actions
    flags["--cuda-device"].default = None
    flags["--cuda-device"].help = "the GPU to use, or -1 for none (default = one if there is one)"
    flags["--batch-size"].help = "has no effect: batches are sized by wordpieces"
    subparser.add_argument("--style", help=STYLE_HELP)
    return subparser


def _load(options: argparse.Namespace, name: Optional[str] = None, **extra: Any) -> Any:
    return EnhancedUDPredictor.from_path(
        options.archive_file,
        predictor_name=name,
        cuda_device=options.cuda_device,
        overrides=options.overrides,
        style=options.style,
        weights_file=options.weights_file,
        **extra,
    )


@Subcommand.register("predict", exist_ok=True)
class PredictCommand(Predict):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = _adapt(super().add_subparser(parser))
        subparser.set_defaults(func=predict)
        return subparser


def predict(options: argparse.Namespace) -> int:
    """CoNLL-U for CoNLL-U input, known by its name or by --use-dataset-reader. Otherwise JSON."""
    if options.silent and not options.output_file:
        raise UserError("--silent without --output-file would write nothing")
    try:
        extra = dict(json.loads(options.predictor_args.strip() or "{}"))
    except (TypeError, ValueError):
        raise UserError("--predictor-args takes a JSON object") from None
    if not options.predictor and not extra.keys() <= PREDICTOR_ARGUMENTS:
        raise UserError(f"--predictor-args takes {', '.join(sorted(PREDICTOR_ARGUMENTS))}")
    predictor, source = _load(options, options.predictor, **extra), options.input_file
    results: Iterator[str]
    if options.use_dataset_reader or format_of(source) == "conllu":
        sentences = read_conllu(source, "tree" if predictor.keep_tags else "words")
        results = (sentence.to_conllu() for sentence in predictor.predict_sentences(sentences))
    else:
        results = map(
            predictor.dump_line,
            predictor.predict_records(read_json_records(read_chunks(source), display_name(source))),
        )
    targets = [options.output_file] * bool(options.output_file) + [None] * (not options.silent)
    with ExitStack() as stack:
        inputs = [source, options.archive_file]
        outputs = [stack.enter_context(open_output(path, inputs=inputs)) for path in targets]
        on_screen = not options.silent and sys.stdout.isatty()
        for result in tqdm(results, unit=" results", disable=on_screen or None, delay=2):
            for output in outputs:
                output.write(result)
    return int(predictor.parser.unparsed > 0)


@Subcommand.register("evaluate", exist_ok=True)
class EvaluateCommand(Evaluate):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = _adapt(super().add_subparser(parser))
        subparser.set_defaults(func=evaluate)
        return subparser


def evaluate(options: argparse.Namespace) -> None:
    """With several sources, separated by commas, each metric's name starts with its source's."""
    sources = options.input_file.split(",")
    files = (path for source in sources for path in resolve(source))
    inputs = [options.archive_file, *files]
    automatic = options.auto_names
    metric_files = _names(options.output_file, sources, automatic in ("METRICS", "ALL"), ".outputs")
    parse_files = _names(
        options.predictions_output_file, sources, automatic in ("PREDS", "ALL"), ".preds"
    )
    predictor = _load(options)
    report: Dict[str, float] = {}
    for source, metric_file, parse_file in zip(sources, metric_files, parse_files, strict=True):
        gold = [each["sentence"].metadata for each in predictor._dataset_reader.read(source)]
        refuse_long_sentences(gold)
        if not any(sentence.edges for sentence in gold):
            raise UserError(f"{source}: has no DEPS to score; `robertnlp enhance` can add them")
        parsed = list(tqdm(predictor.predict_sentences(gold), total=len(gold), disable=None))
        metric = ElasMetric()
        metric(parsed, gold)
        scores = metric.get_metric()
        if metric_file:
            with open_output(metric_file, inputs=inputs) as output:
                print(json.dumps(scores, indent=2), file=output)
        if parse_file:
            with open_output(parse_file, inputs=inputs) as output:
                output.writelines(sentence.to_conllu() for sentence in parsed)
        prefix = f"{Path(source).stem}_" if len(sources) > 1 else ""
        report |= {prefix + name: value for name, value in scores.items()}
    with open_output(None) as output:
        print(json.dumps(report, indent=2), file=output)


def _names(given: Optional[str], sources: List[str], automatic: bool, suffix: str) -> List[Any]:
    if automatic:
        return [Path(source).with_suffix(suffix) for source in sources]
    if given and given.count(",") + 1 != len(sources):
        raise UserError(f"expected {len(sources)} output files, separated by commas: {given}")
    return given.split(",") if given else [None] * len(sources)
