"""What the caption of a picture says about it."""

from robertnlp_allennlp.drawing.diagram import Diagram
from robertnlp_allennlp.drawing.wording import counted

SEPARATOR = " · "
_MOST_IDS = 5  # one sentence may span a whole file of gold ones


def findings(diagram: Diagram) -> list[str]:
    """A sentence's errors, its gold ids unless they are its own, its matches and its doubt."""
    found = []
    if (ids := diagram.gold_ids) is not None:
        found.append(errors_in_words(diagram.wrong, diagram.missing))
        if ids and list(ids) != [diagram.sentence.sent_id]:
            rest = f" and {len(ids) - _MOST_IDS:,} more" * (len(ids) > _MOST_IDS)
            found.append(f"gold: {', '.join(ids[:_MOST_IDS])}{rest}")
    if diagram.matches:
        found.append(counted(diagram.matches.number, "match", "matches"))
    if diagram.shows_probabilities and (lowest := diagram.lowest_probability) is not None:
        found.append(f"lowest probability {lowest:.2f}")
    return found


def errors_in_words(wrong: int, missing: int) -> str:
    total = counted(wrong + missing, "error")
    return f"{total}: {wrong:,} wrong, {missing:,} missing" if wrong or missing else total
