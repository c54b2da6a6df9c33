"""Stands in for the `trankit` module. Words in capitals in the text make it misbehave."""

import os
import re
import signal
import sys
import time
from pathlib import Path

supported_langs = ["french", "tamil"]
supported_embeddings = ["xlm-roberta-base", "xlm-roberta-large"]
print("Importing, with no line end", end="")


class Pipeline:
    def __init__(self, lang, cache_dir, gpu, embedding):
        folder = Path(cache_dir, embedding, lang)
        if not (folder / f"{lang}.downloaded").exists():
            raise ConnectionError("the server\nis down")
        assert (folder / f"{lang}.tokenizer.mdl").read_text() == "weights"
        self.facts = {
            "PID": ["pid", str(os.getpid())],
            "SETTINGS": [lang, embedding, str(gpu), str(Path(embedding).is_dir())],
        }

    def tokenize(self, text):
        assert text.strip()
        os.write(1, b'robertnlp-trankit ["sentences", []]\n\xff')
        print("Tokenizing " * 10_000, file=sys.stderr)  # more than a pipe holds
        if "UNREADABLE" in text:
            raise KeyError(7)
        if "RAISE" in text:
            raise RuntimeError("out of\nmemory")
        if "DIE" in text:
            print("last words", file=sys.stderr, flush=True)
            os._exit(3)
        if "INTERRUPT" in text or "ORPHAN" in text:
            os.kill(os.getppid(), signal.SIGINT if "INTERRUPT" in text else signal.SIGKILL)
            time.sleep(60)
        expansions = {"du": ["de", "le"], **self.facts}
        sentences = [[]]
        for match in re.finditer(r"\w+|[.,]", text):  # drops everything else
            token = {"dspan": match.span()}
            if match[0] in expansions:
                token["expanded"] = [{"text": word} for word in expansions[match[0]]]
            sentences[-1].append(token)
            if match[0] == ".":
                sentences.append([])
        return {"sentences": [{"tokens": tokens} for tokens in sentences]}
