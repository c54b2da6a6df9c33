"""Which model and which style a document is parsed with."""

import secrets
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from robertnlp_allennlp.errors import LanguageError, Origin, UserError
from robertnlp_allennlp.model.ensembles import Members, Models, find_members
from robertnlp_allennlp.model.locating import BUILT_IN, installed_models
from robertnlp_allennlp.model.stored import read_description
from robertnlp_allennlp.model.style import style_error
from robertnlp_allennlp.parsing.language import ENGLISH, LanguageJudge, language_name
from robertnlp_allennlp.parsing.loading import LoadOptions, load_pipeline
from robertnlp_allennlp.parsing.pipeline import Pipeline

_KEPT_ROUTERS = 4  # that a process holds on to after they have come to it in a pickle


@dataclass(frozen=True, slots=True)
class Route:
    pipeline: Pipeline
    style: str

    @property
    def language(self) -> str | None:
        return self.pipeline.scorer.styles[self.style]


class Router:
    """The models of one parser. `pipeline` is the one that was named, or else the built-in one.

    `default` is the route of all text, or `None` where the text's language chooses one. With
    `installed`, the other installed models take the languages that `pipeline` lacks.
    """

    def __init__(
        self, pipeline: Pipeline, options: LoadOptions, *, installed: bool = False
    ) -> None:
        self.pipeline = pipeline
        self._options = options
        self._installed = installed
        self._members: Members | None = None
        self._token = secrets.token_hex()
        self._others: dict[Path, Pipeline] = {}
        styles = pipeline.scorer.styles
        self._routes = {code: Route(pipeline, name) for name, code in [*styles.items()][::-1]}
        self.default = self._default_route()
        self.fallback = self.default or Route(pipeline, next(iter(styles)))
        lemmatizer = self.fallback.pipeline.annotator(self.fallback.style).style.lemmatizer
        is_english = lemmatizer.knows if self.fallback.language == ENGLISH else None
        self.judge = LanguageJudge(lambda: self.languages, is_english)

    @classmethod
    def load(cls, models: Models | None, options: LoadOptions) -> "Router":
        members = find_members(BUILT_IN if models is None else models)
        return _load(members, options, models is None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the models' files, which each process loads once."""
        if self._members is None:
            raise TypeError("a model in training can't be pickled")
        return _unpickle, (self._token, self._members, self._options, self._installed)

    def _default_route(self) -> Route | None:
        options, styles = self._options, self.pipeline.scorer.styles
        if options.style is not None:
            return self.for_style(options.style)
        if options.language is not None:
            if route := self.for_language(options.language):
                return route
            raise self.refusal(options.language, None)
        if self._installed or (None not in self._routes and len(self._routes) > 1):
            return None
        if len(styles) > 1:  # they may be different languages
            raise self._style_error(None)
        return Route(self.pipeline, next(iter(styles)))

    def for_style(self, style: str) -> Route:
        scorer = self.pipeline.scorer
        if style in scorer.styles:
            return Route(self.pipeline, style)
        if len(scorer.styles) == 1 and any(style in member.styles for member in scorer.members):
            return Route(self.pipeline, next(iter(scorer.styles)))
        for path, styles in self._installed_styles.items():
            if style in styles:
                return Route(self._other(path), style)
        raise self._style_error(style)

    def _style_error(self, wanted: str | None) -> UserError:
        names = chain(self.pipeline.scorer.styles, *self._installed_styles.values())
        return style_error(self.pipeline.name, wanted, names)

    def for_language(self, language: str) -> Route | None:
        """The first style in that language. A model that doesn't know its own is believed."""
        if language in self._routes:
            return self._routes[language]
        if None in self._routes and len(self.pipeline.scorer.styles) == 1:
            return self._routes[None]
        for path, styles in self._installed_styles.items():
            for style, code in styles.items():
                if code == language:
                    return self._routes.setdefault(code, Route(self._other(path), style))
        return None

    @cached_property
    def languages(self) -> list[str]:
        """The languages that there is a route for."""
        tables = (self.pipeline.scorer.styles, *self._installed_styles.values())
        return list(dict.fromkeys(code for styles in tables for code in styles.values() if code))

    def refusal(self, language: str, origin: Origin | None) -> LanguageError:
        """The error for text, at `origin`, in a language that has no route."""
        name = language_name(language)
        if self._installed:
            cause = (
                f"no installed model covers {name}. Train one (docs/training.md) and name it with"
                " --model, or name `--model en` to parse the text as English"
            )
        else:
            covered = ", ".join(self.languages) or "no known language"
            cause = f"the model {self.pipeline.name} covers {covered}, and not {name}"
        return LanguageError(f"{origin}: not parsed: {cause}" if origin else cause, language)

    @cached_property
    def _installed_styles(self) -> dict[Path, dict[str, str | None]]:
        paths = [*installed_models().values()][1:] if self._installed else []
        return {path: read_description(path).styles for path in paths}

    def _other(self, path: Path) -> Pipeline:
        if path not in self._others:
            self._others[path] = load_pipeline(Members([path]), self._options)
        return self._others[path]


_loaded: WeakValueDictionary[str, Router] = WeakValueDictionary()
_unpickled: deque[Router] = deque(maxlen=_KEPT_ROUTERS)


def _load(members: Members, options: LoadOptions, installed: bool, token: str = "") -> Router:
    router = Router(load_pipeline(members, options), options, installed=installed)
    router._members, router._token = members.absolute(), token or router._token
    return _loaded.setdefault(router._token, router)


def _unpickle(token: str, members: Members, options: LoadOptions, installed: bool) -> Router:
    if (router := _loaded.get(token)) is None:
        _unpickled.append(router := _load(members, options, installed, token))
    return router
