"""The rows of the table: what each one runs, and what it is compared with."""

import json
import shutil
import sys
import sysconfig
from functools import partial
from pathlib import Path

from benchmarks.bench import ROBERTNLP, Bench, Skipped
from benchmarks.figures import Figures
from benchmarks.interface_rows import INTERFACE_ROWS
from benchmarks.row import Comparison, Row

PEER_MODULE = "allennlp_models/structured_prediction/models/graph_parser.py"
UNTRAINED = (
    "The model had only a few steps of training, so its graphs cost more to repair than a trained"
    " one's, and its ELAS says nothing. Give --archive for a trained one."
)


def baseline(bench: Bench, *, job: str, precision: str) -> Figures:
    if precision not in bench.machine["ceilings"]:
        raise Skipped(f"this hardware has no {precision} instructions")
    device, training = bench.settings.device, job == "train"
    return bench.job(
        f"baseline.{job}",
        encoder=bench.encoder,
        source=bench.inputs / ("baseline-train.conllu" if training else "gold.conllu"),
        device=device,
        precision=precision,
        **({"every": 4 if device == "cpu" else 1} if training else {}),
    )


def peer(bench: Bench) -> Figures:
    module = Path(bench.settings.peer or "", PEER_MODULE)
    if not module.exists():
        raise Skipped(
            "run `pip install --no-deps --target DIR allennlp-models==2.10.1`, and give --peer DIR"
        )
    source = bench.inputs / "gold.conllu"
    return bench.job("peer.parse", module=module, encoder=bench.encoder, source=source)


def train(bench: Bench, *, recipe: str = "fast", released: bool = False) -> Figures:
    figures = bench.train(recipe, bench.release if released else None)
    if overrides := bench.settings.train_overrides:
        figures["remark"] = f"The recipe is changed by `{json.dumps(overrides)}`."
    return figures


def parse(
    bench: Bench, *, interface: str, model: str, source: str = "gold.conllu", scored: bool = False
) -> Figures:
    """`model` is `archive`, `exported` or `small`."""
    path, text = getattr(bench, model), bench.inputs / source
    if not text.exists():
        raise Skipped("UD_ROOT has no such treebank" + "; give --arabic" * ("arabic" in source))
    output = bench.folder / ("output.jsonl" if interface == "Predictor" else "output.conllu")
    figures = bench.job("parsing.run", interface=interface, model=path, source=text, output=output)
    if scored:
        bench.process(*ROBERTNLP, "score", text, output, "--json")
        report = bench.log.read_text("utf-8")
        figures["elas"] = json.loads(report[report.index("{") :])["ELAS"]["f1"]
    if model != "small" and not (bench.settings.archive or getattr(bench.settings, model)):
        figures["remark"] = UNTRAINED
    return figures


def import_torch(bench: Bench) -> Figures:
    return bench.best_of(5, lambda: bench.process(sys.executable, "-c", "import torch"))


def one_sentence(bench: Bench) -> Figures:
    command = (*ROBERTNLP, "parse", "--model", bench.small, bench.inputs / "one.txt")
    return bench.best_of(5, lambda: bench.process(*command))


def load_archive(bench: Bench) -> Figures:
    return bench.best_of(2, lambda: bench.job("loading.archive", model=bench.archive))


def load_pretrained(bench: Bench, *, tokenizer: bool) -> Figures:
    """The first run may fetch the encoder. The timed ones don't ask the hub for news."""
    variables: list[dict[str, str]] = [{}]

    def load() -> Figures:
        chosen = variables.pop() if variables else {"HF_HUB_OFFLINE": "1"}
        return bench.job("loading.pretrained", chosen, encoder=bench.encoder, tokenizer=tokenizer)

    return bench.best_of(2, load)


def udeval(bench: Bench) -> Figures:
    program = shutil.which("udeval", path=sysconfig.get_path("scripts"))
    if not program:
        raise Skipped("run `pip install udtools`")
    gold = bench.inputs / "score.conllu"
    return bench.best_of(3, lambda: bench.process(program, "-v", gold, gold))


def score(bench: Bench) -> Figures:
    gold = bench.inputs / "score.conllu"
    return bench.best_of(3, lambda: bench.process(*ROBERTNLP, "score", gold, gold))


def _baselines(job: str, *precisions: str) -> list[Row]:
    return [
        Row(
            f"baseline-{job}" + "-bf16" * (precision == "bf16"),
            f"baseline, {'training' if job == 'train' else 'parsing'} in {precision}",
            partial(baseline, job=job, precision=precision),
        )
        for precision in precisions
    ]


def _small(name: str, title: str, source: str, *comparisons: Comparison) -> Row:
    measure = partial(parse, interface="robertnlp", model="small", source=source)
    return Row(name, f"small model, {title}", measure, comparisons)


def _growth(suffix: str, title: str) -> list[Row]:
    tenth, large = f"tenth{suffix}", f"large{suffix}"
    growth = Comparison(tenth, "time a word"), Comparison(tenth, "memory")
    return [
        _small(tenth, title, f"{tenth}.txt"),
        _small(large, f"{title}, ten times as much", f"{large}.txt", *growth),
    ]


def _speed(job: str) -> tuple[Comparison, ...]:
    return Comparison(f"baseline-{job}"), Comparison(f"baseline-{job}-bf16")


def _training(name: str, title: str, recipe: str, *comparisons: Comparison) -> list[Row]:
    earlier, measure = f"{name}-released", partial(train, recipe=recipe)
    return [
        Row(earlier, f"{title}, an earlier release", partial(measure, released=True)),
        Row(name, title, measure, (*comparisons, Comparison(earlier))),
    ]


_FP32 = Comparison("baseline-parse")
CPU_ROWS = [
    *_baselines("train", "fp32", "bf16"),
    *_training("train", "`allennlp train`", "fast", *_speed("train")),
    *_training("train-small", "`allennlp train`, the `small` recipe", "small"),
    *_baselines("parse", "fp32", "bf16"),
    Row("peer", "`graph_parser` of allennlp-models", peer, (_FP32,)),
    Row(
        "predict",
        "`allennlp predict`, archive",
        partial(parse, interface="allennlp", model="archive", scored=True),
        _speed("parse"),
    ),
    Row(
        "predictor",
        "`predict_batch_json`, archive",
        partial(parse, interface="Predictor", model="archive"),
        _speed("parse"),
    ),
    *(
        Row(
            name,
            f"{title}, exported",
            partial(parse, interface=interface, model="exported", scored=True),
            (_FP32, Comparison("predict", "elas")),
        )
        for name, title, interface in (
            ("parse", "`robertnlp parse`", "robertnlp"),
            ("parser", "`Parser`", "Parser"),
        )
    ),
    _small("small", "raw text", "raw.txt", _FP32),
    *INTERFACE_ROWS,
    _small("short", "given sentences of 3 words", "short.conllu", _FP32),
    _small("long", "given sentences of 500 words", "long.conllu", _FP32, Comparison("small")),
    _small("tamil", "Tamil text", "tamil.txt"),
    _small("arabic", "Arabic text", "arabic.txt"),
    *_growth("", "paragraphs"),
    *_growth("-line", "a single line"),
    Row("import-torch", '`python -c "import torch"`', import_torch),
    Row(
        "one-sentence",
        "small model, one sentence, whole process",
        one_sentence,
        (Comparison("import-torch", "time"),),
    ),
    Row("load-encoder", "`AutoModel.from_pretrained`", partial(load_pretrained, tokenizer=False)),
    Row(
        "load-with-tokenizer",
        "that and `AutoTokenizer.from_pretrained`",
        partial(load_pretrained, tokenizer=True),
    ),
    Row(
        "load",
        "`Parser.load` of an archive seen before: weights, tokenizer, lemma rules and transducer",
        load_archive,
        (Comparison("load-encoder", "time"), Comparison("load-with-tokenizer", "time")),
    ),
    Row("udeval", "`udeval -v`, whole process", udeval),
    Row("score", "`robertnlp score`, whole process", score, (Comparison("udeval", "time"),)),
]
GPU_ROWS = [
    *_baselines("train", "bf16"),
    Row("train", "`allennlp train`", train, (Comparison("baseline-train-bf16"),)),
    *_baselines("parse", "bf16"),
    Row(
        "parse",
        "`robertnlp parse`, archive",
        partial(parse, interface="robertnlp", model="archive"),
        (Comparison("baseline-parse-bf16"),),
    ),
]
ROWS = {"cpu": CPU_ROWS, "cuda": GPU_ROWS}
