"""Each way to parse, timed from the moment that its model is loaded until its output is written."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from typing import Any

from benchmarks.figures import PRECISION_NAMES, Figures, encoder_flops
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.inference.model import Model
from robertnlp_allennlp.model.locating import locate
from robertnlp_allennlp.model.stored import StoredModel
from robertnlp_allennlp.parsing.parser import Parser

PREDICTOR_BATCH = 256


def _robertnlp_parse(model: str, source: str, output: str) -> None:
    from robertnlp_allennlp.commands.main import main

    if status := main(["parse", source, "--model", model, "-o", output]):
        sys.exit(status)


def _allennlp_predict(model: str, source: str, output: str) -> None:
    from robertnlp_allennlp.plugin.cli import PACKAGE, main

    sys.argv = ["allennlp", "predict", model, source, "--include-package", PACKAGE]
    with open(output, "w", encoding="utf-8") as stream, redirect_stdout(stream):
        main()


def _parser(model: str, source: str, output: str) -> None:
    parsed = Parser.load(model).parse_sentences(read_conllu(source, "words"))
    with open(output, "w", encoding="utf-8") as stream:
        stream.writelines(sentence.to_conllu() for sentence in parsed)


def _predictor(model: str, source: str, output: str) -> None:
    from robertnlp_allennlp import EnhancedUDPredictor

    predictor = EnhancedUDPredictor.from_path(model)
    records = [{"words": sentence.forms()} for sentence in read_conllu(source, "words")]
    with open(output, "w", encoding="utf-8") as stream:
        for start in range(0, len(records), PREDICTOR_BATCH):
            results = predictor.predict_batch_json(records[start : start + PREDICTOR_BATCH])
            stream.writelines(map(predictor.dump_line, results))


INTERFACES: dict[str, Callable[[str, str, str], None]] = {
    "robertnlp": _robertnlp_parse,
    "allennlp": _allennlp_predict,
    "Parser": _parser,
    "Predictor": _predictor,
}


def run(*, interface: str, model: str, source: str, output: str) -> Figures:
    """Every interface ends its loading by building a `Parser`, so that is what starts the clock.

    Subtracting a second run would instead add the noise of two loadings to the figure.
    """
    loaded: list[tuple[Parser, float]] = []
    build = Parser.__init__

    def build_and_start(parser: Parser, *arguments: Any, **options: Any) -> None:
        build(parser, *arguments, **options)
        parser.parse_words(["Ready", "."])  # reads the weights in, which are only mapped so far
        loaded.append((parser, time.perf_counter()))

    Parser.__init__ = build_and_start  # type: ignore[method-assign, assignment]
    INTERFACES[interface](model, source, output)
    end = time.perf_counter()
    [(parser, start)] = loaded
    network = parser.pipeline.scorer.members[0]
    work = _work(network, _written(output))
    return work | {"seconds": end - start, "precision": _precision(model, network)}


def _written(output: str) -> Iterator[list[str]]:
    if output.endswith(".conllu"):
        yield from (sentence.forms() for sentence in read_conllu(output, "words"))
    else:
        with open(output, encoding="utf-8") as lines:
            yield from ([word["form"] for word in json.loads(line)["words"]] for line in lines)


def _work(model: Model, sentences: Iterable[list[str]]) -> Figures:
    """What the segmenter reads of raw text counts as no useful work."""
    shape = model.description.shape
    words, lengths = 0, []
    for forms in sentences:
        words += len(forms)
        windows, rest = divmod(2 + sum(map(len, model.inputs.split(forms))), shape.positions)
        lengths += [shape.positions] * windows + [rest]
    flops = encoder_flops(
        lengths, layers=shape.layers, width=shape.width, inner_width=shape.inner_width
    )
    return {"words": words, "flops": flops}


def _precision(name: str, model: Model) -> str:
    if network := getattr(model.backend, "network", None):
        return PRECISION_NAMES[str(network.encoder.layers[0].widen.weight.dtype)]
    graph = StoredModel(locate(name)).graphs()["trees"]
    return "int8" if b"MatMulInteger" in graph else "fp32"
