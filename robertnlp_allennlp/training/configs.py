"""Where the training configurations that come with the package are."""

from pathlib import Path

FOLDER = "training_configs"
_PACKAGE = Path(__file__).parent.parent


def find_config(path: Path) -> Path:
    """The path itself, unless it is missing and names one of ours as `training_configs/NAME`.

    A wheel has them inside the package, and a checkout beside it.
    """
    if path.exists() or path.parent != Path(FOLDER):
        return path
    return next((own for own in (_PACKAGE / path, _PACKAGE.parent / path) if own.exists()), path)
