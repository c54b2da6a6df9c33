"""What a server offers: its languages, and the names by which clients ask for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from robertnlp_allennlp.parsing.language import language_name

if TYPE_CHECKING:
    from robertnlp_allennlp.parsing.parser import Parser


@dataclass(frozen=True, slots=True)
class Catalogue:
    """The models and languages of one parser.

    Attributes:
        name: The name of the default model.
        languages: The English name of each served language, by its code.
        default_language: That of a request that names none, unless the server `detects` it.
        detects: Whether the text of such a request decides its language.
        listed: The names that `/models` lists.
        models: Each name that a request may give, with the language that it stands for, if any.
    """

    name: str
    languages: dict[str, str]
    default_language: str | None
    detects: bool
    listed: list[str]
    models: dict[str, str | None]

    def name_for(self, language: str | None) -> str:
        """The listed name of what answers a request for `language`."""
        fitting = (name for name in self.listed if language and self.models[name] == language)
        return next(fitting, self.name)

    def detected_name(self, language: str | None) -> str | None:
        """The English name of a text's `language`, if the server chose it among several."""
        had_choice = self.detects and len(self.languages) > 1
        return self.languages.get(language) if had_choice and language else None


def catalogue_of(parser: "Parser", aliases: Sequence[str] = ()) -> Catalogue:
    """A client that names a model of one language has said what language its text is in."""
    languages = {code: language_name(code) for code in parser.router.languages}
    by_name = {name.lower().replace(" ", "-"): code for code, name in languages.items()}
    has_one = len(set(parser.pipeline.scorer.styles.values())) == 1
    own = dict.fromkeys((parser.name, *aliases), parser.language if has_one else None)
    return Catalogue(
        name=parser.name,
        languages=languages,
        default_language=parser.language,
        detects=parser.router.default is None,
        listed=list({**own, **by_name} if len(languages) > 1 else own),
        models={**own, **{code: code for code in languages}, **by_name},
    )
