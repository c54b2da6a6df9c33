"""Runs the bundled AllenNLP 2.10.1 on today's libraries, without the ones that it rarely needs.

The bundled `allennlp/__init__.py` calls `install`. From then on AllenNLP's own modules, and no
others, run with a private `__import__`. Nothing is added to `sys.modules` or set on another
library, so the rest of the process sees every package as it is.
"""

import builtins
import os
import pkgutil
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import StrPath

# Packages that AllenNLP imports at once but uses only for the purpose given. Each is imported when
# it is first used. Those of the first group need not be installed.
DEFERRED = {
    "base58": "hashing objects",
    "cached_path": "URLs, archives of data and build-vocab",
    "dill": "hashing objects",
    "fairscale": "sharded training",
    "h5py": "ELMo and HDF5 embeddings",
    "lmdb": "caching tensors",
    "more_itertools": "multi-task scheduling",
    "spacy": "its spaCy tokenizers",
    "torchvision": "images",
    # Installed, but slow to import.
    "nltk": "spelling suggestions and EVALB",
    "scipy": "correlation and fairness metrics",
    "sklearn": "AUC and fairness metrics",
    "tensorboardX": "TensorBoard logs",
    # Installed, but without the `HfFolder` and `Repository` that AllenNLP asks it for.
    "huggingface_hub": "push-to-hf",
}


class Deferred:
    """A module, class or function of a deferred package, known by its dotted name until used."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._package = name.partition(".")[0]

    def _resolve(self) -> Any:
        needs = f"AllenNLP needs {self._name} for {DEFERRED[self._package]}"
        try:
            return pkgutil.resolve_name(self._name)
        except ModuleNotFoundError as error:
            raise UserError(f"{needs}: pip install {self._package}") from error
        except AttributeError as error:
            raise UserError(f"{needs}, but the installed {self._package} lacks it") from error

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "__version__":
            return self._resolve().__version__
        if attribute.startswith("_"):  # `typing`, `copy` and `inspect` probe for such names
            raise AttributeError(attribute)
        name = f"{self._name}.{attribute}"
        return _REPLACEMENTS.get(name) or Deferred(name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._resolve()(*arguments, **options)

    def __instancecheck__(self, instance: object) -> bool:
        """A package that nobody has imported has no instances."""
        return self._package in sys.modules and isinstance(instance, self._resolve())

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[type, ...]:
        """As a base class: the real one if it is installed, and otherwise none."""
        try:
            return (self._resolve(),)
        except UserError:
            return ()


def _cached_path(location: StrPath, *, extract_archive: bool = False, **options: Any) -> Path:
    """Local paths without `cached_path`, which would bring two cloud SDKs and old pins with it."""
    if "://" in os.fspath(location) or extract_archive and not os.path.isdir(location):
        fetch = Deferred("cached_path.cached_path")
        return Path(fetch(location, extract_archive=extract_archive, **options))
    path = Path(location).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"file {path} not found")
    return path


def _file_lock(path: str, *, read_only_ok: bool = False) -> AbstractContextManager[Any]:
    """The lock on a vocabulary's folder. Readers take none, since the folder may be read-only."""
    from filelock import FileLock

    return nullcontext() if read_only_ok else FileLock(path)


_REPLACEMENTS: dict[str, Callable[..., Any]] = {
    "cached_path.cached_path": _cached_path,
    "cached_path.file_lock.FileLock": _file_lock,
}


class _Transformers:
    """`transformers` with the `AdamW` that it has dropped, which AllenNLP subclasses."""

    def __getattr__(self, attribute: str) -> Any:
        if attribute != "AdamW":
            return getattr(import_module("transformers"), attribute)
        import torch

        class AdamW(torch.optim.AdamW):
            def __init__(self, *, correct_bias: bool, **options: Any) -> None:
                if not correct_bias:
                    raise UserError("huggingface_adamw: correct_bias=false is not supported")
                super().__init__(**options)

        return AdamW


def _import(
    name: str,
    globals: dict[str, Any] | None = None,
    locals: dict[str, Any] | None = None,
    fromlist: Sequence[str] | None = None,
    level: int = 0,
) -> Any:
    package = name.partition(".")[0]
    # An import statement passes a tuple or None. C code such as `pickle` passes a list, and then
    # looks for the real module in `sys.modules`.
    if level == 0 and not isinstance(fromlist, list):
        if package in DEFERRED:
            return Deferred(name if fromlist else package)
        if name == "transformers":
            return _Transformers()
    return builtins.__import__(name, globals, locals, fromlist, level)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("allennlp."):
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec is not None and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


def install() -> None:
    """Give every AllenNLP module that is imported from now on the private `__import__`."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
