"""`python -m robertnlp_allennlp` is the `robertnlp` command."""

import sys

from robertnlp_allennlp.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
