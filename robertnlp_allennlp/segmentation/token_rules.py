"""What holds of tokens in any language, by the classes of their characters.

A treebank shows a network few addresses, emoji or signs, and most of them never.
"""

from robertnlp_allennlp.segmentation.patterns import Rule

RANGES = "ranges"  # the rule that a dash between two numbers is a token

_ANY_SYMBOL = "[\u2022-\u2bff\u3030-\u3299\U0001f000-\U0001faff]"
_NUMBER = r"\d++ (?: [.,] \d++ )*+"
# After a number, punctuation that no word follows is no part of it.
_END_OF_NUMBER = r"(?: (?P<cut>) (?= [,;:!?)\]] (?!\w) | \. (?![\w.]) ) )?"
# A network that is puzzled by what stands before it may miss the plainest end of a sentence.
_END_OF_SENTENCE = r"(?: (?P<cut> [.!?] ) (?P<last>) (?= \ \p{Lu} ) )?"

_LABEL = r"[\p{L}\d][\p{L}\d\-]{0,62}+"
_HOST = rf"{_LABEL} (?: \. {_LABEL} ){{1,8}}+"
# A path may hold balanced brackets, and doesn't end in a sentence's punctuation.
_PATH_LETTER = r"[\w\-~/\#@$%&+=]"
_PATH = rf"""(?: [.,;:!?'*|]{{0,3}}+
    (?: {_PATH_LETTER}++ | \( [\w\-.,:%+'&=]{{0,200}}+ \) | \[ \w{{0,30}}+ \] (?==) ) )*+"""
_ENDINGS = """com|org|net|edu|gov|mil|int|info|biz|io|ai|app|dev|xyz|tv|co|eu|uk|ie|ca|au|nz|za
    |de|ch|fr|nl|dk|se|fi|ee|lv|lt|pl|cz|sk|si|hr|hu|ro|bg|gr|ru|ua|pt|br|mx|ar|jp|cn|kr|lk|eg|ae|рф"""
# An ending that is also a common word takes more to be told from a missing space.
_WORD_ENDINGS = "it|no|es|in|at|be|us|me|blog|cloud|news|online|shop|site|store|tech"
_SITE = rf"""{_HOST} (?: (?<= \w\w \. (?:{_ENDINGS}) )
    | (?<= \. [a-z]{{2,6}} ) (?<= \w{{3}} \. \w+ ) (?=/\w)
    | (?<= (?: \w\w \. \w{{2,63}} | \w-\w{{2,63}} ) \. (?:{_WORD_ENDINGS}) ) )"""
_ADDRESS = rf"""(?<![\p{{L}}\d]) (?P<token>
      (?i: https? | s?ftps? | file | wss? | ssh | git | s3 ) :// (?=[\w/]) {_PATH}
    | (?<![_+\-] | \w[.']) (?:mailto:)? \w [\w.+'%\-]{{0,63}}+ @ {_HOST}
    | (?<![\-@] | \w\.) (?: (?i:www) \. {_HOST} | {_SITE} ) (?: :\d{{2,5}}+ )?
      (?: (?= / | [?\#]\w+= ) {_PATH} )?
) (?P<token> > )? {_END_OF_SENTENCE}"""

_PICTURE = r"[[\p{Emoji_Presentation}\p{Extended_Pictographic}]--[©®™‼⁉]]"
# `\X` would do, but it takes quadratic time over a run of flags.
_ONE_PICTURE = rf"{_PICTURE} [\p{{Grapheme_Extend}}\p{{Emoji_Modifier}}]*+"
_EMOJI = rf"""(?> \p{{Regional_Indicator}}{{2}} | [\d\#*] \ufe0f? \u20e3
    | {_ONE_PICTURE} (?: \u200d {_ONE_PICTURE} ){{0,8}}+ \u200d?+ )"""
_SYMBOL = rf"[[\p{{So}}\u2190-\u21ff•‣]--[°©®™№℃℉\ufffd{_PICTURE}]]"

_RELATION = r"(?: [<>=!]= | [<>=≤≥≠≈≡±×÷∈] )"
_NO_QUERY = r"(?<! [?&] \w{1,20} )"
# A sign before a number, but not the heart `<3`; a sign between words; and a sign between letters
# or numbers that would be a bracket or a part of a name anywhere else.
_SIGNS = rf"""
    (?: (?<= [\w)%\p{{No}}′°] ) {_NO_QUERY} (?! <3++ (?![.,]?\d) (?<! \b\w\w?<3 ) )
      | (?<![^\ (\[]) (?! <3 ) )
    (?: (?P<token> {_RELATION} ) | (?<!\w) (?P<token> ~ ) )
    (?: (?P<joined> [\-−]? \.? {_NUMBER} ) {_END_OF_NUMBER} | (?= \p{{Sc}} ) )
  | (?<= [\w\p{{No}}′] ) {_NO_QUERY} (?P<token> [=≤≥≠≈≡±×÷∈] | [<>=!]= ) (?= [\w(] )
  | (?<= \b \p{{L}} ) (?<! [</] \p{{L}} ) (?P<token> [<>+−] ) (?= \p{{L}} \b (?!>) )
  | (?<= \d | \b \p{{L}} ) (?<! \d[eE] ) (?P<token> [+−] ) (?= \d )
"""

_QUOTE = r"[\"'\p{Pi}\p{Pf}„‚]"
_DASH = r"(?: (?<![‒–—―]) [‒–—―]++ | (?<!-) -{2,}+ )"

TOKEN_RULES = (
    Rule("addresses", _ADDRESS, hint=r"[.:@](?:(?<=\w\.)\w\w|(?<=:)//|(?<=@)\w)", opaque=True),
    Rule("digits", r"(?P<joined> \d{2,}+ )", hint=r"\d\d"),
    Rule(
        "amounts",
        rf"""(?: (?<= \p{{Ll}}\p{{Ll}} | [(\[/\-–] ) (?P<cut>) )? \p{{Sc}} (?P<cut>) \ ?
            (?P<joined> \.? {_NUMBER} ) {_END_OF_NUMBER}
          | (?<! \d | \d[.,] ) (?P<joined> {_NUMBER} ) \ ? (?P<token> \p{{Sc}} )
            (?! [\w\p{{Sc}}] )""",
        hint="[$¢-¥\u058f\u060b\u09f3\u0bf9\u0e3f\u17db\u20a0-\u20cf\ufdfc\uff04\uffe0-\uffe6]",
    ),
    Rule("emoji", rf"(?P<cut> (?: {_EMOJI} )++ ) {_END_OF_SENTENCE}", hint=_ANY_SYMBOL),
    Rule("single emoji", rf"(?P<token> {_EMOJI} ) (?= {_EMOJI} )", hint=_ANY_SYMBOL),
    Rule("symbols", rf"(?P<cut> (?: {_SYMBOL} \p{{M}}*+ )++ )", hint=_ANY_SYMBOL),
    Rule("signs", _SIGNS, hint="[<>=≤≥≠≈≡±×÷∈+−~]"),
    Rule(
        "dashes",
        rf"""(?<= {_QUOTE} ) (?P<token> {_DASH} ) | (?P<token> {_DASH} ) (?= {_QUOTE} )
          | (?<= \p{{L}} ) (?P<token> - ) (?= ["”] (?!\w) )
          | (?<= \p{{L}} ) (?P<token> [—―]++ )""",
        hint="[‒–—―]|-[-\"'‘’“”«»]",
    ),
    Rule(RANGES, r"(?<= \d ) (?P<token> – ) (?= \d )", hint="–"),
    Rule(
        "quotation marks",
        r"(?! (?<= \p{L} ) . \p{Ll}{1,3} \b ) (?P<token> [“”„«»‹›¿¡] )",  # but for an ending
        hint="[“”„«»‹›¿¡]",
    ),
)
