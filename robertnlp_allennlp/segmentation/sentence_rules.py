"""What holds of the ends of sentences beside footnote marks, quotations and abbreviations."""

from robertnlp_allennlp.segmentation.patterns import Rule

ABBREVIATIONS = "abbreviations"  # the rule that an abbreviation's full stop is a part of its token

_CLOSER = r"[\"'\p{Pi}\p{Pf})]"
_OPENS = r"\ [\"'\p{Pi}\p{Pf}„(¿¡]{0,2} [\p{Lu}\p{Lo}]"  # the start of a likely sentence

_NUMBERS = r"\d{1,3} (?: [,–\-] \ ? \d{1,3} ){0,9}"
_REMARK = r"\p{Ll} | (?: \p{Ll}{1,15} \ ){1,3} (?: \p{Ll}{1,15} | \d{1,3} ) \?? | \p{Ll}{2,15} \?"
_BRACKETED = rf"(?P<token> \[ ) (?: {_NUMBERS} | {_REMARK} ) (?P<token> \] )"
_RAISED = r"(?P<token> [¹²³⁰⁴-⁹]{1,3}+ (?: [,˒⁻–] [¹²³⁰⁴-⁹]{1,3}+ ){0,9}+ | [†‡]{1,3}+ )"
_IN_PARENTHESES = rf"(?<= \p{{Ll}}{{4}} \. ) (?P<token> \( ) {_NUMBERS} (?P<token> \) )"
# A full stop after such a word is no abbreviation's. After any other, the network knows better.
_FULL_STOP = rf"""(?<= \p{{Ll}}{{4}} | \p{{Lu}}{{2}} | [\d%\]] | {_CLOSER}
    | \b (?!al|vs|cf|pp|etc) \p{{Ll}}{{2,3}} ) \."""
# Marks in brackets or raised; the same after a space, unless they number a list of references; and
# digits that were raised before the text was copied from a PDF.
_MARKS = rf"""
    (?: (?: {_BRACKETED} | {_RAISED} | {_IN_PARENTHESES} )
        (?: [,–\-]? \ ? {_BRACKETED} ){{0,20}}+
      | (?= \ \[ \d ) (?: [,–\-]? \ ? {_BRACKETED} ){{1,20}}+ (?= {_OPENS} | \Z )
        (?<! \A \[1\] .{{0,400}} )
      | (?<= \b \p{{Ll}}{{4,30}} \. {_CLOSER}? ) (?P<cut> \d{{1,3}}+ (?: [,–] \d{{1,3}}+ ){{0,9}}+ )
        (?= {_OPENS} | \Z ) )"""
_FOOTNOTE = rf"""
    (?P<inside> (?P<cut> {_FULL_STOP} | [!?] ) {_CLOSER}{{0,2}}+ {_MARKS} )
    (?P<last>) (?= {_OPENS} | (?<= \] ) \ \d )
  | (?P<inside> [.!?] {_CLOSER}{{0,2}}+ {_MARKS} )
"""

# Most languages put the verb first after a quotation, and its small letter tells. English doesn't.
_SAID = r"""
    (?: say|ask|shout|yell|scream|shriek|call|exclaim|answer|whisper|mutter|murmur|mumble|demand
      | wonder|add|roar|bellow|gasp|groan|moan|growl|snarl|bark|sigh|laugh|giggl|chuckl|wail|howl
      | squeal|squeak|stammer|stutter|plead|insist|protest|repeat|retort|respond|echo|warn|order
      | command|urg|inquir|enquir|continu|interrupt|interject|suggest|declar|announc|remark|observ
      | explain|complain|grumbl|whin|whimper|hiss|sneer|scoff|teas|jok|blurt|holler|cheer|thunder
      | splutter|sputter|breath|pant|croak|chirp|prompt|press|persist|ventur|offer|challeng|counter
      | implor|scold|mus|boom|screech|recall|agre|tell|writ|think|snap|beg|sob|quip
    ) (?: [pb]?ed | ged | e?s )
    | said|told|cried|cries|replied|replies|queried|thought|wrote|sang|spat|went\ on|put\ in
    | want(?:ed|s)\ to\ know | (?<= I\ ) (?: say|ask|shout|yell|scream|cry|reply|whisper )
"""
_NOT_A_NAME = (
    "He|She|It|We|You|They|The|An?|This|That|His|Her|My|Our|Their|Then|And|But|So|No(?:body)?"
)
_SPEAKER = rf"""(?! (?:{_NOT_A_NAME}) \b )
    (?: \p{{Lu}} [\w'’\-]{{0,20}}+ (?: (?<= \b \w{{1,4}} ) \. )? \ ){{1,4}}
    (?: (?<= ['’]s\ ) \p{{Ll}}{{2,15}} \  )? (?: (?: had | would | \p{{Ll}}{{2,15}}ly ) \ )?
    (?: {_SAID} ) \b (?! \ that \b | :\ | \ ["“‘«] )"""
_QUOTATION = rf"""
    (?P<going_on> (?<![!?]) [!?…]{{1,5}}+ \ ? (?! \) ) {_CLOSER}{{1,2}}+ )
        (?: (?= ,?\ (?: [\-–—]\ )? \p{{Ll}} ) | \ (?P<inside> {_SPEAKER} ) )
  | (?P<going_on> [!?] \ [–—] ) (?= \ \p{{Ll}} )
"""

# What is cited by number. These are no words, or are rare at the end of a sentence.
_CITED = """
    arts|secs?|sect|subsec|figs|nos|nr|núm|vols?|pp?|chs?|chaps?|paras?|pars|eqs?|eqn|refs?|pt|pg|cl
    |regs?|sched|ex|exh|tbl|thm|prop|ver|vv|op|ca|approx|tel|ext|apt|ste|rm|abs|abb|anm|bd|kap|ziff
    |aufl|blz|hfst|pág|págs|pag|pagg|cap|alin|str|čl|odst|písm|č|obr|ods|poz|ust|pkt|rys|ryc|br
    |št|sl|lk|lpp|psl|stk|jf|kl|ст|стр|рис|табл|гл|чл|ал|фиг|пп?|см|див"""
_CITED_OR_WORD = "art|fig|no|tab|par|app|rule|ill|lit|col|ed|def|ann|max|min"
_NUMERAL = r"(?: §?\ ?\d | [IVX]{2,6} \b | [A-Z] \.? \d )"
_BEFORE_NUMBER = rf"""(?<![\w'’.\-])
    (?: (?i: {_CITED} ) (?<! \d\ (?i: secs? | p | pt | ст | см ) )
      | (?= \p{{Lu}} ) (?i: {_CITED_OR_WORD} )
      | (?: (?<= \( | \b (?i: see | cf\. | per | under ) \  ) (?: {_CITED_OR_WORD} )
          | (?: {_CITED_OR_WORD} ) (?= \.\ \d{{1,4}}+ (?: [(),;.](?!\d{{3}}) | \ \( | \ of \b ) ) )
    ) \."""
_CITATION = rf"""
    (?P<going_on> {_BEFORE_NUMBER} ) (?= \ {_NUMERAL} )
  | (?P<going_on> \b (?i: suppl? | cf ) \. ) (?= \ {_BEFORE_NUMBER} \ {_NUMERAL} )
"""
_ABBREVIATION_HINT = r"\. (?:§|\d|[IVX]{2}|[A-Z]\.?\d)"

SENTENCE_RULES = (
    Rule("footnotes", _FOOTNOTE, hint=r"[.!?][\"'’”»)]{0,2}(?: ?\[|[¹²³⁰⁴-⁹†‡]|\(?\d)"),
    Rule("speakers", _QUOTATION, hint="[!?…] ?[\"'‘’“”«»‹›–—]"),
    Rule("citations", _CITATION, hint=_ABBREVIATION_HINT),
    Rule(
        "lawsuits",
        r"(?<= \p{Lu} [\w.]{1,30} \  ) (?P<going_on> (?P<token> vs?\. ) ) (?= \ \p{Lu} )",
        hint=r" vs?\. ",
    ),
    Rule(
        ABBREVIATIONS,
        rf"(?P<token> {_BEFORE_NUMBER} ) (?= \ {_NUMERAL} )",
        hint=_ABBREVIATION_HINT,
    ),
    Rule(
        "numbered items",
        r"\A (?P<going_on> \(? (?: \d\d? (?: \.\d\d? ){0,4} | [a-z] | [ivx]{2,4} ) [.)] ) \ \w",
        hint=r"\A\(?[\w.]{1,14}[.)] ",
    ),
)
