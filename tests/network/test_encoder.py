import pytest
import torch
import transformers
from tiny_encoder import WINDOW

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.inputs import InputBuilder
from robertnlp_allennlp.model.settings import NetworkSettings
from robertnlp_allennlp.network.encoder import Encoder
from robertnlp_allennlp.network.pretrained import load_pretrained, pretrained_wordpieces

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 400}


@pytest.fixture(scope="module")
def builder(tiny_encoder):
    return InputBuilder(pretrained_wordpieces(tiny_encoder), window=WINDOW, characters=[])


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_every_layer_matches_transformers(kind, builder, tmp_path):
    config = transformers.AutoConfig.for_model(kind, initializer_range=0.5, **SIZES)
    reference = transformers.AutoModel.from_config(config).eval()
    reference.save_pretrained(tmp_path)
    shape, weights = load_pretrained(tmp_path)
    encoder = Encoder(shape, NetworkSettings(), styles=1).eval()
    added = {"capitals.weight": torch.zeros(3, 16), "styles.weight": torch.zeros(1, 16)}
    encoder.load_state_dict(weights | added)
    sentences = [builder.split(text.split()) for text in ("The ferry left at dawn .", "Go")]
    inputs = builder.for_sentences(sentences, [0, 0])

    layers = encoder(
        *(
            torch.tensor(getattr(inputs, name))
            for name in ("pieces", "capitals", "styles", "grid", "places")
        )
    )
    for row in inputs.grid:
        own = row[row >= 0]
        expected = reference(torch.tensor(inputs.pieces[own])[None], output_hidden_states=True)
        for ours, theirs in zip(layers, expected.hidden_states, strict=True):
            torch.testing.assert_close(ours[own], theirs[0], atol=1e-3, rtol=1e-3)


def test_another_kind_of_encoder_is_refused(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(UserError, match="gpt2; the encoder must be bert"):
        load_pretrained(tmp_path)


@pytest.mark.parametrize("words", [1, WINDOW - 2, WINDOW - 1, 100, 500])
def test_a_long_sentence_is_read_in_windows_and_in_full(words, builder):
    sentence = [(10 + index,) for index in range(words)]
    inputs = builder.for_sentences([[(5, 6, 7)], sentence], [0, 0])
    assert inputs.grid.shape[1] <= WINDOW
    assert inputs.pieces[inputs.word_ends].tolist() == [
        [5, 7],
        *([p, p] for (p,) in sentence),
    ]
    columns = inputs.places[inputs.word_ends[1:, 0]] % inputs.grid.shape[1]
    assert all(7 < column < WINDOW - 7 for column in columns[8:-8])  # context on both sides


def test_words_match_the_tokenizer_but_special_tokens_are_text(builder, tiny_encoder):
    reference, special = (
        transformers.AutoTokenizer.from_pretrained(tiny_encoder),
        builder.wordpieces.special,
    )
    for word in ("harbour", "don't", "Zebra-crossing"):
        assert list(builder.split([word])[0]) == reference(word, add_special_tokens=False).input_ids
    for pieces in builder.split(["<s>", "</s>", "<mask>", "a<mask>b"]):
        assert not set(pieces) & set(special)
    assert builder.split([" "]) == [(special.unknown,)]  # it has no wordpieces of its own


def test_capitals_are_marked_only_where_the_vocabulary_loses_them(builder, tmp_path):
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "us", "mc", "##coy"]
    vocabulary = {name: number for number, name in enumerate(names)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(tmp_path)
    uncased = InputBuilder(pretrained_wordpieces(tmp_path), window=WINDOW, characters=[])
    words = ["The", "THE", "us", "mcCoy", "Zebra"]
    for inputs in (
        uncased.for_sentences([uncased.split(words)], [0]),
        uncased.for_passages([" ".join(words)], [0]),
    ):
        assert inputs.pieces.tolist() == [2, 5, 5, 6, 7, 8, 1, 3]
        assert inputs.capitals.tolist() == [0, 1, 2, 0, 0, 1, 1, 0]
    assert not builder.for_sentences([builder.split(words)], [0]).capitals.any()
