"""With no model named, each stretch of text is judged, and a foreign one stops nothing else."""

import pytest

from robertnlp_allennlp import Document, LanguageError, Parser, UnparsedWarning
from robertnlp_allennlp.corpus.treebanks import raw_text
from robertnlp_allennlp.graphs.conllu_format import parse_conllu
from robertnlp_allennlp.parsing.sections import routed_sections

ENGLISH = "The ferry left the harbour early, and most of the people on it were still asleep. " * 2
DUTCH = (
    "De veerboot vertrok vroeg uit de haven, en de meeste reizigers sliepen nog toen de zon boven"
    " het water verscheen. Niemand wist precies hoe lang de overtocht zou duren. "
)
GERMAN = "Der Hund schläft seit heute Morgen im Garten."


@pytest.fixture(scope="module")
def parser():
    return Parser.load()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        'He said "je ne sais quoi, mon ami".',
        "She whispered: „Ich weiß wirklich nicht, was soll es bedeuten“.",
        "They shouted 'no pasarán, compañeros, nunca más' twice.",
        "«Après nous, le déluge, mes chers amis.»",
        f"{ENGLISH}\n\nC'est la vie, mon cher ami.\n\n{ENGLISH}",
        "See https://exemple.fr/tous/les/jours/de/la/semaine and x_val = np.zeros_like(y_val).",
        "9f86d081884c7d659a2feaa0c55ad015 a3bf4f1b2b0b822cd15d6c15b0f00a08 " * 20,
    ],
)
def test_a_short_quotation_or_code_is_never_refused(parser, text):
    sentences = parser(text)
    assert "".join("".join(each.text for each in sentences).split()) == "".join(text.split())


@pytest.mark.parametrize("gap", ["\n\n", "\n", ""])
def test_foreign_text_late_in_a_document_is_left_out_and_named(parser, gap):
    text = gap.join([ENGLISH] * 60 + [DUTCH] * 2 + [ENGLISH])
    with pytest.warns(UnparsedWarning, match="not parsed: no installed model covers Dutch"):
        (result,) = parser.parse_documents([Document(text)])
    assert (result.language, [each.language for each in result.problems]) == ("en", ["nl"])
    assert len(result.sentences) == 122 and all("ferry" in each.text for each in result.sentences)
    assert all(text[each.words[1].start :].startswith("ferry") for each in result.sentences)


def test_short_paragraphs_follow_the_text_around_them(parser):
    judge = parser.router.judge
    assert judge(["Nieuws", DUTCH, "In de war", DUTCH]) == ["nl"] * 4
    assert judge([ENGLISH, *DUTCH.split(", "), ENGLISH]) == ["en", "nl", "nl", "en"]
    assert judge([DUTCH, "We left early this morning."]) == ["nl", "en"]


def test_one_foreign_text_stops_no_other_and_is_warned_of_each_time(parser):
    for _ in range(2):
        with pytest.warns(UnparsedWarning, match="index 1, line 1: .* covers German"):
            assert [len(each) for each in parser.parse_texts([ENGLISH, GERMAN, "We left."])] == [
                2,
                0,
                1,
            ]
    with pytest.raises(LanguageError) as raised:
        parser.parse_words(GERMAN.split())
    assert raised.value.language == "de"


def test_a_given_language_is_believed(parser):
    documents = [Document(GERMAN, language="en"), Document(ENGLISH, language="sv")]
    with pytest.warns(UnparsedWarning, match="Swedish"):
        assert [len(each.sentences) for each in parser.parse_documents(documents)] == [1, 0]
    assert Parser.load(language="en")(GERMAN)[0].edges
    with pytest.raises(LanguageError, match="covers en, and not Swedish"):
        Parser.load("en", language="sv")


def test_the_command_parses_the_rest_and_exits_with_1(robertnlp, validate, tmp_path):
    (tmp_path / "a.csv").write_text(f"id,text\n1,We left.\n2,{GERMAN}\n3,They stayed.\n")
    result = robertnlp("parse", "a.csv", cwd=tmp_path, check=False)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "a.csv, line 3: not parsed: no installed model covers German" in result.stderr
    validate(result.stdout)
    assert [each.sent_id for each in parse_conllu(result.stdout)] == ["1-1", "3-1"]
    given = robertnlp("parse", "--input-format", "words", stdin=GERMAN, check=False)
    (sentence,) = parse_conllu(given.stdout)
    assert given.returncode == 1 and sentence.forms() == GERMAN.split() and not sentence.edges


def test_no_english_of_a_treebank_is_refused_and_nearly_all_of_another_language_is(parser, ud_root):
    def refused_share(path):
        document = Document(raw_text(path))
        sections = routed_sections(document, parser.router, refuse=True)
        kept = sum(len(each.content.raw.strip()) for each in sections if each.content)
        return 1 - kept / sum(len(part.strip()) for part in document.text.split("\n\n"))

    for path in sorted(ud_root.glob("UD_*/*-ud-dev.conllu")):
        share = refused_share(path)
        assert share < 0.001 if "English" in path.parent.name else share > 0.98, path.name
