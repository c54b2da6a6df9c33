import json
import subprocess
import sys

import pytest

from robertnlp_allennlp import EnhancedUDPredictor, Parser, UserError
from robertnlp_allennlp.graphs.conllu_format import parse_conllu, read_conllu
from robertnlp_allennlp.plugin.dataset_reader import EnhancedUDReader, by_style

PLUGIN = ["--include-package", "robertnlp_allennlp"]
TEXT = "The ferry left the harbour at dawn. She washed and dried the cups."
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_conllu_keeps_its_comments_and_evaluate_agrees_with_score(
    allennlp, robertnlp, tiny_archive, fixtures, tmp_path, validate
):
    gold, output = fixtures / "dev.conllu", tmp_path / "out.conllu"
    empty_cache = {"HF_HOME": str(tmp_path / "hub")}
    options = ["--use-dataset-reader", "--output-file", output, *PLUGIN]
    printed = allennlp("predict", tiny_archive, gold, *options, env=empty_cache).stdout
    assert printed == output.read_text()
    validate(printed)
    assert parse_conllu(printed, "words") == list(read_conllu(gold, "words"))

    evaluated = json.loads(allennlp("evaluate", tiny_archive, gold, *PLUGIN).stdout)
    scored = json.loads(robertnlp("score", gold, output, "--json").stdout)
    assert 0 < evaluated["ELAS"] < 100
    assert evaluated == pytest.approx({name: scored[name]["f1"] for name in evaluated}, abs=0.01)


def test_json_lines_give_one_result_each_with_an_exported_model(allennlp, tiny_export):
    records = [{"words": ["Zoë", "left"], "id": 7}, {"text": ""}, {"text": TEXT}, {"text": " "}]
    lines = "\n\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    lines += '\n{"text": "", "id": "\\ud800"}'
    printed = allennlp("predict", tiny_export, "-", *PLUGIN, stdin=lines, env=ASCII_LOCALE).stdout
    words, *texts = map(json.loads, printed.splitlines())
    assert words["id"] == 7 and words["text"] == "Zoë left" and words["words"][0]["misc"] is None
    assert [len(text["sentences"]) for text in texts] == [0, 2, 0, 0]
    assert {"head": 3, "dependent": 7, "label": "obl:at"}.items() <= texts[1]["sentences"][0][
        "edges"
    ][6].items()


OURS = "from robertnlp_allennlp import EnhancedUDPredictor"
STOCK = "from allennlp.predictors import Predictor"


@pytest.mark.parametrize(
    "load",
    [f"{STOCK}; {OURS}; chosen = EnhancedUDPredictor", f"{OURS}; {STOCK}; chosen = Predictor"],
)
def test_from_path_in_either_import_order(load, tiny_archive):
    predict = "print(chosen.from_path(sys.argv[1]).predict_json({'text': sys.argv[2]}))"
    command = [sys.executable, "-c", f"import sys; {load}; {predict}", tiny_archive, TEXT]
    assert "obl:at" in subprocess.check_output(command, text=True)


def test_single_and_batch_calls_agree_with_the_parser(tiny_archive, fixtures):
    predictor = EnhancedUDPredictor.from_path(tiny_archive)
    instances = list(EnhancedUDReader().read(fixtures / "train.conllu"))
    expected = list(
        Parser.load(tiny_archive).parse_sentences(read_conllu(fixtures / "train.conllu"))
    )
    results = predictor.predict_batch_instance(instances)
    assert list(map(predictor.dump_line, results)) == [each.to_conllu() for each in expected]
    assert predictor.predict_instance(instances[3])["conllu"] == results[3]["conllu"]
    assert (
        predictor.predict_json({"words": expected[0].forms()})["words"][2] == results[0]["words"][2]
    )


def test_relexicalization_is_the_post_hook(tiny_archive):
    class WithoutHook(EnhancedUDPredictor):
        def post_hook(self, sentences):
            pass

    result = WithoutHook.from_path(tiny_archive).predict_json({"text": TEXT})
    assert "obl:[case]" in [edge["label"] for edge in result["sentences"][0]["edges"]]


def test_overrides_and_a_file_of_weights(tiny_archive):
    words = {"words": ["The", "ferry", "left"]}
    plain = EnhancedUDPredictor.from_path(tiny_archive).predict_json(words)
    best = EnhancedUDPredictor.from_path(
        tiny_archive, weights_file=tiny_archive.with_name("best.th")
    )
    assert best.predict_json(words) == plain and plain["words"][2]["lemma"] == "leave"
    off = EnhancedUDPredictor.from_path(
        tiny_archive, overrides='{"model.additions.morphology": false}'
    )
    assert off.predict_json(words)["words"][2]["lemma"] is None
    with pytest.raises(UserError, match="can't override model.encoder"):
        EnhancedUDPredictor.from_path(tiny_archive, overrides={"model.encoder": "x"})


def test_the_reader_joins_files_and_names_styles(fixtures):
    train, dev = str(fixtures / "train.conllu"), str(fixtures / "dev.conllu")
    assert len(list(EnhancedUDReader().read([train, dev]))) == 32
    styles = by_style(EnhancedUDReader().read({"a": train, "b": [dev, dev]}))
    assert {name: len(sentences) for name, sentences in styles.items()} == {"a": 26, "b": 12}
