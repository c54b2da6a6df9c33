import subprocess
import sys

import pytest
import requests
from fastapi.testclient import TestClient
from udapi.core.document import Document
from udapi.core.root import Root
from udapi.tool.udpipeonline import UDPipeOnline

from robertnlp_allennlp import Parser
from robertnlp_allennlp.graphs.conllu_format import parse_conllu
from robertnlp_allennlp.server.app import create_app

TEXT = "Mira and Tom carried the boxes. The boat won't start.\n\nThe fish café is small but busy."
EVERYTHING = {"tokenizer": "", "tagger": "", "parser": ""}


def process(server, data, **parameters):
    response = requests.post(f"{server.url}/process", {"data": data, **parameters})
    assert response.status_code == 200, response.text
    return response.json()["result"]


def conllu(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def columns(text, *numbers):
    rows = [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]
    return [[row[number] for number in numbers] for row in rows if row[0].isdigit()]


def test_every_way_of_asking_gives_the_parsers_own_answer(server, parser, validate):
    url, parameters = f"{server.url}/process", {"data": TEXT, **EVERYTHING}
    responses = [
        requests.get(url, parameters),
        requests.post(url, parameters),
        requests.post(url, files={name: (None, value) for name, value in parameters.items()}),
        requests.post(url, params=EVERYTHING, files={"data": ("text.txt", TEXT.encode())}),
    ]
    expected = conllu(parser(TEXT))
    validate(expected)
    assert [response.json()["result"] for response in responses] == [expected] * 4
    assert UDPipeOnline("english", server.url).perform_request(parameters) == expected
    assert responses[0].json()["model"] == parser.name


def test_none_leaves_a_step_out(server):
    assert process(server, TEXT, tokenizer="", tagger="none", parser="none") == process(
        server, TEXT, tokenizer=""
    )


def test_a_model_is_named_by_any_prefix_and_is_then_believed():
    parser, turkish = Parser.load(threads=1), {"data": "Köpek bu sabahtan beri bahçede uyuyor."}
    client = TestClient(create_app(parser))
    refused = client.post("/process", data=turkish | EVERYTHING)
    assert (
        refused.status_code == 400 and "data, line 1" in refused.text and "Turkish" in refused.text
    )
    assert "the parameter 'model'" in refused.text and "--" not in refused.text
    for name in ("english", parser.name, parser.name.lower(), "en"):
        assert (
            client.post("/process", data=turkish | EVERYTHING | {"model": name}).status_code == 200
        )


def test_udapi_gets_enhanced_graphs(server, parser):
    client = UDPipeOnline(parser.name, server.url)
    assert client.list_models() == [parser.name, "english"]
    expected = parser(TEXT)
    *first, last = (sentence.text for sentence in expected)
    assert client.segment_text(TEXT) == [*first, "", last]  # a blank line between paragraphs
    root = Root()
    root.text = TEXT
    trees = client.tokenize_tag_parse_tree(root, resegment=True)
    deps = [[node.raw_deps] for tree in trees for node in tree.descendants]
    assert deps == columns(conllu(expected), 8) and ["_"] not in deps


def test_udapi_keeps_its_own_sentences_and_words(server, parser):
    client, document = UDPipeOnline("english", server.url), Document()
    lines = ["The ferry left. We stayed.", "Take honey"]
    for line in lines:
        document.create_bundle().create_tree().text = line
    client.process_document(document, ranges=True)
    assert [tree.text for tree in document.trees] == lines
    for node in document.nodes:
        token = node.multiword_token or node
        start, end = map(int, token.misc["TokenRange"].split(":"))
        assert "\n".join(lines)[start:end] == token.form
    root, forms = Root(), ["She", "dried", "the.cups"]
    for form in forms:
        root.create_child(form=form)
    client.tag_parse_tree(root)
    assert [(node.upos, node.parent.ord, node.deprel) for node in root.descendants] == [
        (word.upos, word.head, word.deprel) for word in parser.parse_words(forms).words
    ]


def test_only_the_columns_that_were_asked_for_change(server, parser, fixtures):
    given = (fixtures / "dev.conllu").read_text("utf-8").replace("\tdet\t", "\tdet:own\t")
    given = given.replace("\tDT\t", "\tOWN\t")
    predicted = conllu(parser.parse_sentences(parse_conllu(given, "words")))
    tags, tree = (2, 3, 4, 5), (6, 7, 8)
    assert process(server, given) == given
    assert process(server, given, tagger="", parser="") == predicted
    tagged, parsed = process(server, given, tagger=""), process(server, given, parser="")
    assert columns(tagged, *tags) == columns(predicted, *tags) != columns(given, *tags)
    assert columns(tagged, *tree) == columns(given, *tree) != columns(predicted, *tree)
    assert columns(parsed, *tags) == columns(given, *tags)
    assert columns(parsed, *tree) == columns(predicted, *tree)
    kept = process(server, given, parser="keep_tree")
    assert kept == conllu(parser.parse_sentences(parse_conllu(given, "tree"), keep_tags=True))
    assert columns(kept, *range(8)) == columns(given, *range(8))
    assert {*map(tuple, columns(process(server, TEXT, tokenizer=""), *tags, *tree))} == {("_",) * 7}


@pytest.mark.parametrize(
    ("data", "source", "output", "expected"),
    [
        ("a  b\xa0c\r\n\r\nd", "horizontal", "vertical", "a\nb c\n\nd\n\n"),
        ("a b\nc\n\nd", "horizontal", "horizontal=paragraphs", "a b\nc\n\nd\n"),
        ("a\tX\nb c\n\n\n#", "vertical", "horizontal", "a b\xa0c\n#\n"),
        ("a b\nc\n\nd", "horizontal", "plaintext=normalized_spaces", "a b\nc\n\nd\n"),
        ("Take honey.", "generic_tokenizer=presegmented", "horizontal", "Take honey .\n"),
        (" \n", "tokenizer", "conllu", ""),
    ],
)
def test_formats(server, data, source, output, expected):
    assert process(server, data, input=source, output=output) == expected


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"data": {"tokenizer": ""}}, "'data' is required"),
        ({"data": {"data": "a", "tokeniser": ""}}, "parameter 'tokeniser' is not supported"),
        ({"data": {"data": "a", "model": "czech"}}, "model 'czech' is not supported"),
        ({"data": {"data": "a", "tokenizer": "joint_with_parsing"}}, "is not supported"),
        ({"data": {"data": "a", "parser": "beam_search=5"}}, "'beam_search=5' is not supported"),
        ({"data": {"data": "a", "tagger": "x"}}, "tagger option 'x' is not supported"),
        ({"data": {"data": "a", "model": "engl"}}, "model 'engl' is not supported"),
        ({"data": {"data": "a", "output": "matxin"}}, "'matxin' is not supported"),
        ({"data": {"data": "a", "output": "conllu=v1"}}, "'v1' is not supported"),
        ({"data": {"data": "a", "output": "plaintext"}}, "spacing is not supported"),
        ({"data": {"data": "a", "tokenizer": "", "parser": "keep_tree"}}, "only for CoNLL-U"),
        ({"data": {"data": "Raw text.", "parser": ""}}, "data, line 1: expected 10 columns"),
        ({"data": {"data": "a " * 1000, "input": "horizontal", "parser": ""}}, "1,000 words"),
        ({"data": [("data", "a"), ("data", "b")]}, "given twice"),
        ({"data": b"data=caf%E9"}, "not UTF-8"),
        ({"files": {"data": b"caf\xe9"}}, "not UTF-8"),
        ({"data": "x", "headers": {"content-type": "multipart/form-data"}}, "malformed"),
        ({"json": {"data": "a"}}, "'application/json' is not supported"),
    ],
)
def test_what_cannot_be_done_gets_one_line_that_says_so(server, request_, cause):
    response = requests.post(f"{server.url}/process", **request_)
    assert response.status_code == 400 and response.headers["content-type"].startswith("text/plain")
    assert cause in response.text and response.text.count("\n") == 1


def test_a_port_that_is_taken_is_one_line(server, robertnlp):
    port = server.url.rpartition(":")[2]
    result = robertnlp("serve", "--port", port, check=False)
    assert result.returncode == 1 and f"can't listen on 127.0.0.1, port {port}" in result.stderr


def test_without_the_extras_modules_import_and_the_command_names_what_it_needs(fixtures):
    script = """
import sys
sys.modules.update(dict.fromkeys(["fastapi", "starlette", "uvicorn", "python_multipart", "spacy"]))
import robertnlp_allennlp.integrations.spacy_component, robertnlp_allennlp.server.app
from robertnlp_allennlp.commands.main import main
sys.exit(main(["serve"]))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=fixtures.parent
    )
    assert result.returncode == 1
    assert "the `serve` extra" in result.stderr and result.stderr.count("\n") == 1
