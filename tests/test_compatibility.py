import json
import pickle
import subprocess
import sys

import pytest

from robertnlp_allennlp.compatibility import DEFERRED, Deferred
from robertnlp_allennlp.errors import UserError

# Imports all of AllenNLP as if no deferred package were installed but those that transformers
# itself imports, and reports what the rest of the process can see afterwards.
WHOLE_IMPORT = """
import builtins, json, sys
from robertnlp_allennlp.compatibility import DEFERRED, Deferred

light = not {"torch", "transformers", "allennlp"} & set(sys.modules)
sys.modules.update(dict.fromkeys(set(DEFERRED) - {"huggingface_hub", "scipy", "sklearn"}))
sys.modules["pytest"] = None
original_import = builtins.__import__

from allennlp.common.plugins import import_plugins
import_plugins()

import huggingface_hub, transformers
leaks = [name for name, module in sys.modules.items() if isinstance(module, Deferred)]
leaks += ["__import__"] * (builtins.__import__ is not original_import)
leaks += ["AdamW"] * hasattr(transformers, "AdamW")
leaks += ["Repository"] * hasattr(huggingface_hub, "Repository")
print(json.dumps({"light": light, "leaks": leaks}))
"""


def test_all_of_allennlp_imports_without_its_optional_packages_and_nothing_leaks(tmp_path):
    result = subprocess.run(
        [sys.executable, "-c", WHOLE_IMPORT], capture_output=True, text=True, cwd=tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {"light": True, "leaks": []}


@pytest.mark.parametrize("package", DEFERRED)
def test_a_missing_package_is_named_when_it_is_used(package, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    function = Deferred(package).function
    with pytest.raises(UserError, match=f"{DEFERRED[package]}: pip install {package}"):
        function()


def test_an_installed_package_is_the_real_one_when_it_is_used():
    import torch
    from allennlp.common.checks import ConfigurationError
    from allennlp.training.metrics import Auc, Metric, SpearmanCorrelation

    auc, correlation = Auc(), SpearmanCorrelation()
    auc(torch.tensor([0.1, 0.4, 0.35, 0.8]), torch.tensor([0, 0, 1, 1]))
    correlation(torch.tensor([1.0, 2.0, 3.0]), torch.tensor([9.0, 4.0, 1.0]))
    assert auc.get_metric() == pytest.approx(0.75)
    assert correlation.get_metric() == pytest.approx(-1)
    with pytest.raises(ConfigurationError, match="did you mean 'auc'"):
        Metric.by_name("acu")


def test_spacy_tokens_are_recognized():
    spacy = pytest.importorskip("spacy")
    from allennlp.common.util import sanitize

    document = spacy.tokens.Doc(spacy.vocab.Vocab(), words=["Rain", "fell"])
    assert sanitize([document[1], ("a", 1)]) == ["fell", ["a", 1]]


def test_a_deferred_base_class_is_the_real_one():
    from tensorboardX import SummaryWriter

    class Writer(Deferred("tensorboardX").SummaryWriter):
        pass

    assert Writer.__bases__ == (SummaryWriter,)


def test_allennlp_can_unpickle_objects_of_a_deferred_package():
    from allennlp.common import util
    from scipy.sparse import csr_array

    names = {"__builtins__": util.__builtins__, "content": pickle.dumps(csr_array([[0, 2]]))}
    assert eval("__import__('pickle').loads(content)", names).sum() == 2


def test_local_configurations_and_vocabularies_need_no_cached_path(tmp_path, monkeypatch):
    from allennlp.common import Params
    from allennlp.data import Vocabulary

    monkeypatch.setitem(sys.modules, "cached_path", None)
    (tmp_path / "a.jsonnet").write_text("{size: 2 * 3}")
    assert Params.from_file(tmp_path / "a.jsonnet")["size"] == 6
    with pytest.raises(FileNotFoundError, match="b.jsonnet"):
        Params.from_file(tmp_path / "b.jsonnet")
    with pytest.raises(UserError, match="pip install cached_path"):
        Params.from_file("file:///a.jsonnet")
    Vocabulary(tokens_to_add={"labels": ["obj", "obl"]}).save_to_files(tmp_path / "vocabulary")
    assert Vocabulary.from_files(tmp_path / "vocabulary").get_token_index("obl", "labels") == 1


def test_huggingface_adamw_takes_adams_first_step():
    import torch
    from allennlp.training.optimizers import HuggingfaceAdamWOptimizer

    weight = torch.nn.Parameter(torch.ones(1))
    weight.grad = torch.tensor([3.0])
    HuggingfaceAdamWOptimizer([("weight", weight)], lr=0.25).step()
    assert weight.item() == pytest.approx(0.75)
    with pytest.raises(UserError, match="correct_bias"):
        HuggingfaceAdamWOptimizer([("weight", weight)], correct_bias=False)


def test_what_a_package_has_dropped_is_named():
    from allennlp.common.push_to_hf import Repository

    with pytest.raises(UserError, match="push-to-hf, but the installed huggingface_hub lacks it"):
        Repository("folder")
