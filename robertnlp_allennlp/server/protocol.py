"""The parameters of UDPipe's `/process`, and which of them are supported."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from robertnlp_allennlp.errors import UserError

DATA = "data"  # the name of the input in messages
_PARAMETERS = ("data", "model", "tokenizer", "tagger", "parser", "input", "output")
_NONE = "none"  # as the value of a step, it is the same as leaving the step out
# Each format, with the options that it takes.
_INPUTS = {
    "conllu": ("v2",),
    "horizontal": (),
    "vertical": (),
    "tokenizer": ("normalized_spaces", "presegmented", "ranges"),
}
_OUTPUTS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    options: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Order:
    """One request's work.

    With `keep_tree`, the parser fills DEPS alone. Without a `language`, the parser chooses one.
    `source` is what messages call the data.
    """

    data: str
    input: Format = Format("tokenizer")
    output: Format = Format("conllu")
    tag: bool = True
    parse: bool = True
    keep_tree: bool = False
    language: str | None = None
    source: str = DATA


def read_order(parameters: Mapping[str, str], *, models: Mapping[str, str | None]) -> Order:
    """`models` has the language, if any, that each name of a model stands for."""
    for name in parameters:
        require("the parameter", name, _PARAMETERS)
    if "data" not in parameters:
        raise UserError("the parameter 'data' is required")
    language = _language_of(parameters["model"], models) if parameters.get("model") else None
    source = parameters.get("input") or "conllu"
    # As in UDPipe, `input` counts only without a tokenizer.
    if parameters.get("tokenizer", _NONE) != _NONE:
        source = f"tokenizer={parameters['tokenizer']}"
    source = re.sub("^generic_tokenizer(?==|$)", "tokenizer", source)
    tagger, parser = (parameters.get(name, _NONE) for name in ("tagger", "parser"))
    _options("tagger", tagger, (_NONE,))
    order = Order(
        parameters["data"],
        input=_format("input", source, _INPUTS),
        output=_format("output", parameters.get("output") or "conllu", _OUTPUTS),
        tag=tagger != _NONE,
        parse=parser != _NONE,
        keep_tree="keep_tree" in _options("parser", parser, ("keep_tree", _NONE)),
        language=language,
    )
    if order.output == Format("plaintext"):
        raise UserError("original spacing is not supported; use output=plaintext=normalized_spaces")
    if order.keep_tree and (order.tag or order.input.name != "conllu"):
        raise UserError("parser=keep_tree is supported only for CoNLL-U input, without the tagger")
    return order


def _language_of(name: str, models: Mapping[str, str | None]) -> str | None:
    """As in UDPipe, a name can be cut short at any hyphen. Its case doesn't matter."""
    fitting = (
        known for known in models if f"{known}-".casefold().startswith(f"{name}-".casefold())
    )
    found = min(fitting, key=len, default=name)
    require("the model", found, models)
    return models[found]


def _format(role: str, value: str, formats: Mapping[str, Collection[str]]) -> Format:
    name, _, options = value.partition("=")
    require(f"the {role} format", name, formats)
    return Format(name, _options(name, options, formats[name]))


def _options(owner: str, value: str, supported: Collection[str]) -> frozenset[str]:
    options = [option.removesuffix("=") for option in value.split(";") if option]
    for option in options:
        require(f"the {owner} option", option, supported)
    return frozenset(options)


def require(what: str, value: str, supported: Collection[str]) -> None:
    """Refuse a value that is not among those `supported`."""
    if value not in supported:
        choices = ", ".join(supported) or "none"
        raise UserError(f"{what} {value[:80]!r} is not supported (supported: {choices})")
