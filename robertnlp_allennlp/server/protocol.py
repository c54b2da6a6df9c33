"""The parameters of UDPipe's `/process`, and which of them are supported."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from robertnlp_allennlp.errors import UserError

_PARAMETERS = ("data", "model", "tokenizer", "tagger", "parser", "input", "output")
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
class Job:
    """One request's work. With `keep_tree`, the parser fills DEPS alone."""

    data: str
    input: Format = Format("tokenizer")
    output: Format = Format("conllu")
    tag: bool = True
    parse: bool = True
    keep_tree: bool = False


def read_job(parameters: Mapping[str, str], *, model_names: Collection[str]) -> Job:
    for name in parameters:
        _require("the parameter", name, _PARAMETERS)
    if "data" not in parameters:
        raise UserError("the parameter 'data' is required")
    if parameters.get("model"):
        _require("the model", parameters["model"], model_names)
    source = parameters.get("input") or "conllu"
    if "tokenizer" in parameters:  # as in UDPipe, `input` counts only without a tokenizer
        source = f"tokenizer={parameters['tokenizer']}"
    _options("tagger", parameters.get("tagger", ""), ())
    job = Job(
        parameters["data"],
        input=_format("input", source, _INPUTS),
        output=_format("output", parameters.get("output") or "conllu", _OUTPUTS),
        tag="tagger" in parameters,
        parse="parser" in parameters,
        keep_tree="keep_tree" in _options("parser", parameters.get("parser", ""), ("keep_tree",)),
    )
    if job.output == Format("plaintext"):
        raise UserError("original spacing is not supported; use output=plaintext=normalized_spaces")
    if job.keep_tree and (job.tag or job.input.name != "conllu"):
        raise UserError("parser=keep_tree is supported only for CoNLL-U input, without the tagger")
    return job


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
