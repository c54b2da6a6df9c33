import csv
import gzip
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robertnlp_allennlp import Parser, UserError, read_documents
from robertnlp_allennlp.corpus.json_records import read_json_records
from robertnlp_allennlp.corpus.markdown import markdown_blocks
from robertnlp_allennlp.corpus.tables import read_rows
from robertnlp_allennlp.files.reading import CHUNK_SIZE, LONGEST_RECORD, split_lines
from robertnlp_allennlp.parsing.records import RecordFields

RECORDS = [
    {"id": "a-1", "stars": "5", "text": 'The kettle works, "mostly".\nIt is loud; very loud.'},
    {"id": "a-2", "stars": "1", "text": ""},
    {"id": "a-3", "stars": "2", "text": "The café shut."},
]
EXPECTED = [(each["id"], {"stars": each["stars"]}, each["text"]) for each in RECORDS]
CONLLU = "# text = Rain\n1\tRain\t_\t_\t_\t_\t_\t_\t_\t_\n\n"


@pytest.fixture(scope="module")
def parser(tiny_export):
    return Parser.load(tiny_export)


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(tmp_path / name, **options))

    return run


def summary(documents):
    return [(each.id, each.fields, each.text) for each in documents]


def table(rows, **options):
    stream = io.StringIO()
    writer = csv.DictWriter(stream, rows[0], **options)
    writer.writeheader()
    writer.writerows(rows)
    return stream.getvalue()


JSON_LINES = "".join(json.dumps(each) + "\n" for each in RECORDS)
FILES = {
    "lines.jsonl": JSON_LINES,
    "lines.ndjson": "\ufeff\r\n" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "lines.json": JSON_LINES,
    "unnamed": JSON_LINES,
    "array.json": json.dumps(RECORDS, indent=2),
    "array.txt": json.dumps(RECORDS),
    "B.JSONL.GZ": gzip.compress(JSON_LINES.encode()),
    "plain.csv": table(RECORDS),
    "table": table(RECORDS),
    "quoted.csv": table(RECORDS, quoting=csv.QUOTE_ALL),
    "excel.csv": "\ufeffsep=;\r\n" + table(RECORDS, delimiter=";") + ";;\r\n\r\n",
    "titled.csv": "Reviews, May,\n,,\n"
    + table(RECORDS).replace("id,stars,text", " ID ,stars,Text"),
    "plain.tsv": table(RECORDS, delimiter="\t"),
    "unicode.txt": table(RECORDS, delimiter="\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", FILES)
def test_records_keep_their_id_and_fields_however_they_are_saved(read, name):
    assert summary(read(name, FILES[name])) == EXPECTED


CELL = st.text(' ab,;"\t\n|', max_size=8).map(lambda cell: f"x{cell}")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_a_table_reads_back_as_the_csv_module_wrote_it(rows, delimiter):
    written = table([{"note": note, "text": text} for note, text in rows], delimiter=delimiter)
    found = read_rows(split_lines([written], "t"), "t", RecordFields())
    assert [(row["note"], row["text"]) for row, _ in found] == rows


JSON = st.recursive(st.none() | st.integers() | st.text(max_size=5), st.lists, max_leaves=5)


@given(
    st.lists(st.dictionaries(st.text(max_size=2), JSON, max_size=3), max_size=4),
    st.sampled_from([None, 1]),
    st.integers(1, 30),
    st.booleans(),
)
def test_json_reads_the_same_in_chunks_of_any_size(records, indent, size, as_array):
    values = [records] if as_array else records
    text = "\n".join(json.dumps(value, indent=indent) for value in values)
    chunks = (text[start : start + size] for start in range(0, len(text), size))
    found = list(read_json_records(chunks, "t"))
    assert [record for record, _ in found] == records
    assert all("{" in text.split("\n")[origin.line - 1] for _, origin in found)


def test_other_fields_and_encodings_can_be_named(read):
    content = "key,body,text\n7,Café.,x\n".encode("cp1252")
    found = read("a.csv", content, text_field="Body", id_field="key", encoding="cp1252")
    assert summary(found) == [("7", {"text": "x"}, "Café.")]


def test_a_null_text_is_an_empty_document_and_a_missing_id_is_its_number(read):
    found = read("a.jsonl", '{"text": null}\n\n{"text": NaN, "id": 0}\n{"text": "Go", "words": 1}')
    assert summary(found) == [
        ("a.jsonl#1", {}, None),
        (0, {}, None),
        ("a.jsonl#3", {"words": 1}, "Go"),
    ]


def test_a_table_without_quoting_keeps_its_quotes_and_commas(read):
    texts = ['"Go," she said.', '"Unclosed', "Plain, too."]
    rows = "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [each.text for each in read("a.tsv", "id\ttext\n" + rows)] == texts
    assert [each.text for each in read("a.csv", "\n".join(["text", *texts]))] == texts


@pytest.mark.parametrize("name", ["a.conllup", "B.CONLLU.GZ", "unnamed", "a.txt"])
def test_conllu_is_never_taken_for_prose(read, name):
    content = gzip.compress(CONLLU.encode()) if name.endswith("GZ") else CONLLU
    ((sentence,),) = (document.sentences for document in read(name, content))
    assert sentence.forms() == ["Rain"]


@pytest.mark.parametrize("text", ["Text, images, sound.", "text\nmore", "[1] A note.", "{x} is 1"])
def test_prose_is_taken_for_nothing_else(read, parser, tmp_path, text):
    (tmp_path / "a").write_text(text)
    (result,) = parser.parse_documents(read_documents(tmp_path / "a"))
    assert "".join(each.text for each in result.sentences).replace(" ", "") == "".join(text.split())


def tar_file():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a.txt"))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "%PDF-1.4\n1 0 obj", "a.txt: is a PDF"),
        ("a.tar.gz", tar_file(), "is a tar archive"),
        ("a.docx", b"PK\x03\x04rest", "Office document"),
        ("a.html", "<!DOCTYPE html><p>Hi", "is HTML"),
        ("a.conllup", "# global.columns = ID FORM\n1\tRain\n", "line 1: this CoNLL-U Plus"),
        ("a.csv", "id,body\n1,Hi\n", "line 1: no field is called 'text'.*'id', 'body'"),
        ("a.csv", "id,text\n1,Hi\n2,Hi, you\n", "line 3: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"Hi\n2,Ho\n', "line 2: a quote is not closed"),
        ("a.csv", "a,text,a\n1,Hi,2\n", "line 1: two columns are called 'a'"),
        ("a.csv", "text\nGo\nCafé".encode("cp1252"), "line 3: not UTF-8.*--encoding"),
        ("a.json", '[{"text": "a"},\n{"text": "b"}', "line 2: not JSON"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n{"text": "c"}\n', "line 2: not JSON"),
        ("a.jsonl", '{"text": ["a"]}', "line 1: the field 'text' holds a list"),
    ],
)
def test_what_cant_be_read_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "start", "repeated"),
    [
        ("a.jsonl", '{"text": "', "a"),
        ("a.json", '[{"text": [', "1,\n"),
        ("a.csv", 'id,text\n1,"', "a" * 999 + "\n"),
        ("a.words", "", "a "),
        ("a.conllu", "", "#\n"),
        ("a.conllu", "", "#" * 999 + "\n"),
        ("a.md", "", "a "),
    ],
    ids=range(7),
)
def test_a_record_without_end_is_refused_soon(monkeypatch, name, start, repeated):
    chunk, read = repeated * (CHUNK_SIZE // len(repeated)), []

    def endless(*_, **__):
        yield start + chunk
        while sum(read) < 2 * LONGEST_RECORD:
            read.append(len(chunk))
            yield chunk
        pytest.fail("it read on")

    monkeypatch.setattr("robertnlp_allennlp.corpus.readers.read_chunks", endless)
    with pytest.raises(UserError, match="over the limit of"):
        for document in read_documents(name):
            list(document.text or ())


MARKDOWN = """\
---
title: Hidden
---
Harbour news
============

> The **fer**ry left [the quay](http://quay.example/and "and") and `code` sank \\*twice\\*.
> Tom &amp; Mira <b>swam</b> ![picture](a.png) <http://auto.example>.[^1]

- [x] Buy maps
  1. Sell *them*

| crew | role |
|---|---|
| a \\| b | cook<br>mate |

    indented code

<!-- comment -->

[^1]: Nobody drowned.
"""
PROSE = [
    "Harbour news",
    "The ferry left the quay and sank *twice*. Tom & Mira swam .",
    "Buy maps",
    "Sell them",
    "crew",
    "role",
    "a | b",
    "cook mate",
    "Nobody drowned.",
]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_markdown_gives_its_prose_with_offsets_into_the_file(parser, tmp_path, end):
    source = MARKDOWN.replace("\n", end)
    (tmp_path / "a.md").write_bytes(source.encode())
    (result,) = parser.parse_documents(read_documents(tmp_path / "a.md"))
    paragraphs = "".join("\n" * s.opens_paragraph + s.text for s in result.sentences)
    assert paragraphs.replace(" ", "").split() == [line.replace(" ", "") for line in PROSE]
    (document,) = read_documents(tmp_path / "a.md")
    for block in document.text:
        pairs = zip(block.raw, block.places, strict=True)
        assert all(source[place] == letter for letter, place in pairs if letter != " ")
        assert list(block.places) == sorted(block.places)
    words = [word for sentence in result.sentences for word in sentence.words]
    assert [word.start for word in words if word.form == "and"] == [source.index("and `code")]
    assert [source[word.start : word.end] for word in words if word.form == "ferry"] == ["fer**ry"]


@given(
    st.lists(
        st.sampled_from([*"*_[]()`<>!\\&#-|\t\n\r 1.~\0", "word", "&lt;", "[^a]"]), max_size=30
    )
)
def test_any_markdown_has_its_letters_where_the_file_does(parts):
    source = "".join(parts)
    for block in markdown_blocks([source], "a.md"):
        pairs = zip(block.raw, block.places, strict=True)
        assert all(source[place] == letter for letter, place in pairs if letter in "word")


def test_offsets_into_a_file_count_its_carriage_returns(parser, tmp_path):
    text = "The ferry\r\nleft.\r\n\r\nShe washed the cups.\r\n"
    for name in ("a.txt", "a.lines"):
        (tmp_path / name).write_bytes(text.encode("utf-8-sig"))
        (result,) = parser.parse_documents(read_documents(tmp_path / name))
        tokens = [token for sentence in result.sentences for token in sentence.tokens()]
        assert [text[token.start : token.end] for token in tokens] == [each.form for each in tokens]
        assert (result.id, result.sentences[-1].origin.line) == (name, 4)
