"""What to tell a user whose installation lacks a package."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from robertnlp_allennlp.errors import UserError

_COMPLETE = "allennlp networkx onnxscript scipy sklearn torch transformers"
# The extra that brings each module. Those of the complete installation are in none.
_EXTRAS = {
    **dict.fromkeys(_COMPLETE.split(), ""),
    **dict.fromkeys(("fastapi", "python_multipart", "starlette", "uvicorn"), "serve"),
    "pandas": "pandas",
    "ray": "ray",
    "spacy": "spacy",
}
_SCRIPTS_ENVIRONMENT = ".venv-robertnlp"


@contextmanager
def explaining_missing_packages() -> Iterator[None]:
    """Turn the failed import of a package that we leave out by choice into what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (extra := _EXTRAS.get(error.name or "")) is None:
            raise
        if Path(sys.prefix).name == _SCRIPTS_ENVIRONMENT:
            command = f"scripts/install {extra}".strip()
        else:
            command = f'pip install ".[{extra}]"' if extra else "pip install ."
        wanted = f"the `{extra}` extra" if extra else "the complete installation"
        raise UserError(
            f"this needs {wanted}, since {error.name} is not installed: run `{command}` in a"
            " checkout of robertnlp_allennlp"
        ) from None
