"""The parameters of UDPipe's `/process`, and which of them are supported."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from robertnlp_allennlp.errors import UserError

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
    """One request's work. With `keep_tree`, the parser fills DEPS alone."""

    data: str
    input: Format = Format("tokenizer")
    output: Format = Format("conllu")
    tag: bool = True
    parse: bool = True
    keep_tree: bool = False
    names_model: bool = False


def read_order(parameters: Mapping[str, str], *, model_names: Collection[str]) -> Order:
    for name in parameters:
        _require("the parameter", name, _PARAMETERS)
    if "data" not in parameters:
        raise UserError("the parameter 'data' is required")
    if parameters.get("model"):
        _require_model(parameters["model"], model_names)
    source = parameters.get("input") or "conllu"
    if (
        parameters.get("tokenizer", _NONE) != _NONE
    ):  # as in UDPipe, `input` counts only without a tokenizer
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
        names_model=bool(parameters.get("model")),
    )
    if order.output == Format("plaintext"):
        raise UserError("original spacing is not supported; use output=plaintext=normalized_spaces")
    if order.keep_tree and (order.tag or order.input.name != "conllu"):
        raise UserError("parser=keep_tree is supported only for CoNLL-U input, without the tagger")
    return order


def _require_model(name: str, names: Collection[str]) -> None:
    """As in UDPipe, a name can be cut short at any hyphen. Its case doesn't matter."""
    if not any(f"{known}-".casefold().startswith(f"{name}-".casefold()) for known in names):
        _require("the model", name, names)


def _format(role: str, value: str, formats: Mapping[str, Collection[str]]) -> Format:
    name, _, options = value.partition("=")
    _require(f"the {role} format", name, formats)
    return Format(name, _options(name, options, formats[name]))


def _options(owner: str, value: str, supported: Collection[str]) -> frozenset[str]:
    options = [option.removesuffix("=") for option in value.split(";") if option]
    for option in options:
        _require(f"the {owner} option", option, supported)
    return frozenset(options)


def _require(what: str, value: str, supported: Collection[str]) -> None:
    if value not in supported:
        choices = ", ".join(supported) or "none"
        raise UserError(f"{what} {value[:80]!r} is not supported (supported: {choices})")
