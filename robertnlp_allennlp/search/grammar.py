"""Semgrex's syntax, and the way from a pattern's text to its terms."""

import unicodedata
from functools import cache, partial
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from robertnlp_allennlp.graphs.sentence import MOST_WORDS
from robertnlp_allennlp.search.attributes import Reader, attribute_reader, entry_reader
from robertnlp_allennlp.search.errors import PatternError
from robertnlp_allennlp.search.relations import BY_ONE_EDGE, CHAINS, RELATIONS, UNLABELLED, chain
from robertnlp_allennlp.search.syntax_errors import explain
from robertnlp_allennlp.search.terms import (
    AllOf,
    AnyOf,
    Anywhere,
    Attribute,
    IsEmpty,
    IsRoot,
    Maybe,
    Name,
    Named,
    Not,
    Step,
    Term,
)
from robertnlp_allennlp.search.values import ANYTHING, Expression, Plain, Value

_GRAMMAR = r"""
start: parts [unique]
parts: subpattern (":" subpattern)*
unique: "::" "uniq" NAME*

subpattern: target alternatives?            -> all_of
?target: node | "(" subpattern ")"
node: [NOT] (description | choice) ["=" NAME]
choice: "[" node ("|" node)* "]"            -> any_of
description: "{" (attribute (";" attribute)*)? "}" -> all_of
attribute: KEY comparison
    | KEY OPERATOR "{" entry (";" entry)* "}" -> entries
    | "$"                                   -> root
    | "#"                                   -> empty
entry: (KEY | REGEX) comparison
comparison: OPERATOR (VALUE | QUOTED | REGEX) ["#" NUMBER "%" NAME]

alternatives: conjunction ("|" conjunction)* -> any_of
conjunction: modified ("&"? modified)*      -> all_of
?modified: group
    | NOT group                             -> negated
    | "?" group                             -> optional
?group: step | "[" alternatives "]"
step: [NUMBER "," NUMBER] RELATION [LABEL | REGEX] [NAMING NAME] target

NOT: "!"
NAMING: "=" | "~"
OPERATOR: ":" | "!:" | "?:"
NUMBER: /[0-9]+/
NAME: /\w+/
KEY: /\w+(\[\w+\])?/
VALUE: /[^\s;,|&{}\/#"]+/
LABEL: /[^\s;,|&{}\/#"()\[\]<>=~!?$@.+*-][^\s;,|&{}\/#"()\[\]<>=~!?$@*]*/
QUOTED: /"[^"]*"/
REGEX: /\/(\\.|[^\/\\])*\//
%ignore /\s+/
"""


class Syntax(NamedTuple):
    """A whole pattern. `unique` holds the names after `:: uniq`, or is `None` without that."""

    term: Term
    unique: list[Name] | None


class _Comparison(NamedTuple):
    operator: str
    value: Value
    group: int
    name: Name | None

    def of(self, read: Reader) -> Attribute:
        return Attribute(read, *self)


def parse_pattern(text: str) -> Syntax:
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedInput as error:
        raise explain(error, text) from None


@cache
def _parser() -> Lark:
    symbols = " | ".join(f'"{symbol}"' for symbol in RELATIONS)
    return Lark(f"{_GRAMMAR}RELATION.2: {symbols}\n", parser="lalr", transformer=_Builder())


def _column(token: Token) -> int:
    return (token.start_pos or 0) + 1


def _value(token: Token) -> Value:
    if token.type == "REGEX":
        return Expression(token[1:-1], _column(token))
    if token == "__" or (token.type, token.value) == ("LABEL", "%"):
        return ANYTHING
    text = token.value[1:-1] if token.type == "QUOTED" else token.value
    return Plain(unicodedata.normalize("NFC", text))


def _name(token: Token, kind: Any) -> Name:
    return Name(str(token), kind, _column(token))


@v_args(inline=True)
class _Builder(Transformer):
    """Makes the term for each rule of the grammar as it is read."""

    def start(self, term: Term, unique: list[Name] | None) -> Syntax:
        return Syntax(term, unique)

    def parts(self, *parts: Term) -> Term:
        return self.all_of(*map(Anywhere, parts))

    def unique(self, *names: Token) -> list[Name]:
        return [_name(name, "node") for name in names]

    def all_of(self, *parts: Term) -> Term:
        term = AllOf(parts)
        return term.parts[0] if len(term.parts) == 1 else term

    def any_of(self, *parts: Term) -> Term:
        return parts[0] if len(parts) == 1 else AnyOf(parts)

    def negated(self, _: Token, term: Term) -> Term:
        return Not(term)

    def optional(self, term: Term) -> Term:
        return Maybe(term)

    def node(self, negation: Token | None, term: Term, name: Token | None) -> Term:
        term = Not(term) if negation else term
        return self.all_of(term, Named(_name(name, "node"))) if name else term

    def root(self) -> Term:
        return IsRoot()

    def empty(self) -> Term:
        return IsEmpty()

    def attribute(self, key: Token, comparison: _Comparison) -> Term:
        return comparison.of(attribute_reader(str(key), comparison.value, _column(key)))

    def entry(self, key: Token, comparison: _Comparison) -> tuple[Value, _Comparison]:
        return _value(key), comparison

    def entries(self, name: Token, operator: Token, *entries: tuple[Value, _Comparison]) -> Term:
        if operator != ":":
            raise PatternError(_column(operator), f"put `{operator}` after each entry's own name")
        reader = partial(entry_reader, str(name), column=_column(name))
        return AllOf([each.of(reader(key, each.value)) for key, each in entries])

    def comparison(
        self, operator: Token, token: Token, group: Token | None, name: Token | None
    ) -> _Comparison:
        value = _value(token)
        if group is None or name is None:
            return _Comparison(str(operator), value, 0, None)
        if operator == "!:":
            raise PatternError(_column(name), "a value that must not match fills no variable")
        if isinstance(value, Expression) and int(group) > value.groups:
            raise PatternError(_column(group), f"the regular expression has no group {group}")
        return _Comparison(str(operator), value, int(group), _name(name, "variable"))

    def step(
        self,
        least: Token | None,
        most: Token | None,
        symbol: Token,
        label: Token | None,
        naming: Token | None,
        name: Token | None,
        target: Term,
    ) -> Term:
        relation = RELATIONS[symbol]
        if least and most:
            if symbol not in CHAINS:
                raise PatternError(_column(least), "only `>>` and `<<` take distances")
            if not max(int(least), 1) <= int(most) <= MOST_WORDS:
                cause = f"distances go from the lower to the higher, between 1 and {MOST_WORDS}"
                raise PatternError(_column(least), cause)
            relation = partial(chain, str(symbol), int(least), int(most))
        if symbol in UNLABELLED and (extra := label or naming):
            cause = f"`{symbol}` follows no edge of its own, so it takes no label and no name"
            raise PatternError(_column(extra), cause)
        if naming == "~" and symbol not in BY_ONE_EDGE:
            cause = "`~` names one edge, and a chain has several; `=` names its last relation"
            raise PatternError(_column(naming), cause)
        own = _name(name, "edge" if naming == "~" else "relation") if name else None
        return Step(relation, _value(label) if label else ANYTHING, own, target)
