import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from robertnlp_allennlp import Parser
from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.inference.ensemble import Ensemble
from robertnlp_allennlp.inference.model import Unscored
from robertnlp_allennlp.inference.segmenter import ModelSegmenter

WORDS = ["The", "ferry", "left", "at", "noon", "."]


def test_an_ensemble_averages_by_label_name(tiny_archive):
    first, second = (Parser.load(tiny_archive).pipeline.scorer for _ in range(2))
    names = first.inventory.edges
    renamed = (*names[:3], *names[:3:-1], "only:second")  # another order, one label more, one less
    second.description = replace(
        second.description, inventory=replace(first.inventory, edges=renamed)
    )
    batch = [Unscored(WORDS, "default")]
    (own,) = first.read(batch).edge_table().probabilities

    ensemble = Ensemble([first, second])
    (averaged,) = ensemble.read(batch).edge_table().probabilities
    assert set(ensemble.inventory.edges) == {*names, *renamed}
    for column, name in enumerate(ensemble.inventory.edges):
        shares = [own[..., labels.index(name)] for labels in (names, renamed) if name in labels]
        np.testing.assert_allclose(averaged[..., column], sum(shares) / 2, atol=1e-6)


def test_an_ensemble_may_list_another_but_not_itself(tiny_export, tmp_path):
    (tmp_path / "inner.json").write_text(json.dumps({"members": [str(tiny_export)] * 2}))
    (tmp_path / "outer.json").write_text(json.dumps({"members": ["inner.json", str(tiny_export)]}))
    alone, nested = Parser.load(tiny_export), Parser.load(tmp_path / "outer.json")
    assert nested.name.count("+") == 2
    assert nested.parse_words(WORDS * 30) == alone.parse_words(WORDS * 30)
    (tmp_path / "inner.json").write_text(json.dumps({"members": ["outer.json"]}))
    with pytest.raises(UserError, match="contains itself"):
        Parser.load(tmp_path / "outer.json")


def test_an_ensemble_file_mixes_kinds_moves_and_has_its_own_transducer(
    robertnlp, tiny_archive, tiny_export, fixtures, tmp_path
):
    home = tmp_path / "home"
    members = [
        shutil.copytree(tiny_export, home / "a"),
        shutil.copy(tiny_archive, home / "b.tar.gz"),
    ]
    other = tmp_path / "other.conllu"
    other.write_text((fixtures / "train.conllu").read_text().replace(":obl:at", ":obl:upon"))
    robertnlp("ensemble", *members, "-o", home / "both.json", "--treebank", other, other)
    parser = Parser.load(home.rename(tmp_path / "moved") / "both.json")
    (sentence,) = parser("The ferry left the harbour at dawn.")
    assert parser.name == "custom+custom"
    assert "obl:upon" in [edge.label for edge in sentence.edges]


def test_trees_and_boundaries_are_pooled(tiny_export, fixtures):
    paths = [tiny_export, fixtures / "format-1" / "export.tar.gz"]
    ensemble, words = Parser.load(paths).pipeline.scorer, WORDS[::-1]
    pooled, *own = (
        each.read([Unscored(words, "default")]) for each in (ensemble, *ensemble.members)
    )
    pairs = np.array([0, 1, 2]), np.array([3, 4, 5])
    for probabilities in (
        lambda reading: np.exp(reading.trees[0].arcs[:, 1:]),
        lambda reading: softmax(reading.trees[0].upos, 1),
        lambda reading: softmax(reading.relations(0, *pairs), 1),
    ):
        first, second = map(probabilities, own)
        assert abs(first - second).max() > 1e-3
        np.testing.assert_allclose(probabilities(pooled), (first + second) / 2, atol=1e-5)

    def endings(scorer):
        ((tokens,),) = ModelSegmenter(scorer, "default", quick=False).segment(["The ferry left"])
        return np.array([token.ending for token in tokens])

    first, second = map(endings, ensemble.members)
    np.testing.assert_allclose(endings(ensemble), (first + second) / 2, atol=1e-4)
