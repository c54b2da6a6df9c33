from robertnlp_allennlp import Parser
from robertnlp_allennlp.export.trimming import trim_vocabulary
from robertnlp_allennlp.graphs.conllu_format import read_conllu
from robertnlp_allennlp.graphs.scoring import score

WORDS = ["The", "ferry", "left", "at", "noon", "."]


def test_an_export_agrees_with_its_archive(tiny_archive, tiny_export, fixtures):
    gold = list(read_conllu(fixtures / "train.conllu"))
    trained, exported = (
        list(Parser.load(m).parse_sentences(gold)) for m in (tiny_archive, tiny_export)
    )
    assert all(counts.f1 > 99 for counts in score(trained, exported).values())
    assert not any(b".py" in graph.read_bytes() for graph in tiny_export.glob("*.onnx"))


def test_a_trimmed_vocabulary_splits_its_words_as_before_and_any_other_somehow(tiny_archive):
    full = Parser.load(tiny_archive).pipeline.scorer.inputs.wordpieces
    trimmed, old_ids = trim_vocabulary(full, WORDS, size=0)
    assert len(old_ids) < full.tokenizer.get_vocab_size() - 50
    assert [old_ids[piece] for piece in trimmed.special] == list(full.special)
    for word in WORDS:
        assert [old_ids[piece] for piece in trimmed.split(word).codes] == [*full.split(word).codes]
    assert trimmed.special.unknown not in trimmed.split("harbour").codes
    assert trimmed.special.unknown in trimmed.split("港").codes
    like_harbour, _ = trim_vocabulary(full, ["Harbo", "Harb", "harb"], size=0)
    size = like_harbour.tokenizer.get_vocab_size() + 1
    assert (
        "▁harbo" in trim_vocabulary(full, ["Harbo", "Harb", "harb"], size)[0].tokenizer.get_vocab()
    )
