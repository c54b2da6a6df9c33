"""The `allennlp` command: AllenNLP's own, with our components and subcommands registered."""

import logging
import os
import sys
import warnings
from collections.abc import Callable

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.guard import run_guarded

PACKAGE = "robertnlp_allennlp"


def guarded(action: Callable[[], object]) -> None:
    """Run `action` with the plugin imported. A mistake in the configuration gives one line."""
    # AllenNLP's default level lists every setting and every parameter.
    os.environ.setdefault("ALLENNLP_LOG_LEVEL", "WARNING")
    logging.basicConfig(format="allennlp: %(message)s", level=os.environ["ALLENNLP_LOG_LEVEL"])
    warnings.filterwarnings("ignore", category=FutureWarning, module="allennlp")

    logging.raiseExceptions = False  # or a full disk gives a traceback for each line of the log
    warnings.formatwarning = _on_one_line

    def run() -> int:
        from allennlp.common.checks import ConfigurationError
        from allennlp.common.util import import_module_and_submodules

        import_module_and_submodules(f"{PACKAGE}.plugin")
        try:
            status = action()
        except ConfigurationError as error:
            raise UserError(" ".join(str(error).split())) from None
        return status if isinstance(status, int) else 0

    if status := run_guarded("allennlp", run):
        sys.exit(status)


def _on_one_line(message: object, *_: object, **__: object) -> str:
    return f"allennlp: {message}\n"


def _dispatch() -> object:
    from allennlp.commands import parse_args
    from allennlp.common.util import import_module_and_submodules

    parser, options = parse_args("allennlp")
    if "func" not in options:
        parser.print_help()
        return None
    # Our components are registered by now, and the rest of this package is slow to import.
    options.include_package = [
        name for name in getattr(options, "include_package", []) if name != PACKAGE
    ]
    for name in options.include_package:
        import_module_and_submodules(name)
    return options.func(options)


def main() -> None:
    guarded(_dispatch)


if __name__ == "__main__":
    main()
