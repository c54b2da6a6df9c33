"""A syntax error of the parsing library, in the words of someone who writes patterns."""

from lark import UnexpectedInput, UnexpectedToken

from robertnlp_allennlp.search.errors import PatternError

# What to call each terminal of the grammar. The others are never the only way to go on.
_EXPECTED = {
    "LBRACE": "a node such as `{}`",
    "RELATION": "a relation such as `>obj`",
    "KEY": "an attribute such as `lemma`",
    "OPERATOR": "`:` and a value",
    "VALUE": "a value",
    "NAME": "a name",
    "UNIQ": "`uniq`, the only operation after `::`",
    "SEMICOLON": "`;`",
    "RBRACE": "`}`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "COMMA": "`,` and the longest distance",
    "PERCENT": "`%` and a variable",
}


def explain(error: UnexpectedInput, text: str) -> PatternError:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    at = len(text.rstrip()) if at_end else error.pos_in_stream or 0
    return PatternError(at + 1, _cause(text[at:].strip(), error.interactive_parser.accepts()))


def _cause(rest: str, accepted: set[str]) -> str:
    if rest.startswith("@"):
        return "`@` aligns two graphs, which is not supported"
    if rest.startswith("/") and "REGEX" in accepted:
        return "the regular expression has no closing `/`"
    if rest.startswith('"') and "QUOTED" in accepted:
        return "the quote is not closed"
    if "VALUE" in accepted:
        accepted = {"VALUE"}
    wanted = [name for terminal, name in _EXPECTED.items() if terminal in accepted]
    if not wanted:
        wanted = ["the end of the pattern" if "$END" in accepted else "a number"]
    found = f"found `{rest.split()[0][:20]}`" if rest else "the pattern ends"
    hint = ""
    if rest and (accepted & {"VALUE", "SEMICOLON"} or ("LBRACE" in accepted and rest[0] in "|*")):
        hint = "; write a regular expression as /a|b/, and a value with signs in double quotes"
    return f"expected {' or '.join(wanted)}, but {found}{hint}"
