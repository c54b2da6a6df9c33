"""How the commands end: with an exit status and one line, and with their scratch files removed."""

import gc
import os
import signal
import sys
from collections.abc import Callable

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.requirements import explaining_missing_packages

COLLECTION_THRESHOLD = 200_000
OUT_OF_MEMORY = "out of memory"


def prepare_process() -> None:
    """Make a kill or a hang-up clean up as Ctrl-C does, unless `nohup` has it ignored."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    # Sentences hold no cycles, so the collector need not look for them every 700 objects.
    gc.set_threshold(COLLECTION_THRESHOLD)


def run_guarded(program: str, action: Callable[[], int | None]) -> int:
    """Run a command's work, and turn what a user can mend into one line and an exit status."""
    prepare_process()
    try:
        with explaining_missing_packages():
            return action() or 0
    except BrokenPipeError:
        _discard_standard_output()
        return 141
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError, MemoryError) as error:
        cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else error
        if sys.stderr is not None:
            print(f"{program}: error: {cause}", file=sys.stderr)
        try:
            if sys.stdout is not None:
                sys.stdout.flush()
        except OSError:  # as on a full disk; Python would report it once more as it exits
            _discard_standard_output()
        return 1


def _discard_standard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
