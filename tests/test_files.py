import bz2
import gzip
import lzma
import os
import stat

import pytest

from robertnlp_allennlp.errors import UserError
from robertnlp_allennlp.files.paths import COMPRESSED_SUFFIXES, uncompressed_name
from robertnlp_allennlp.files.reading import CHUNK_SIZE, read_chunks, read_lines
from robertnlp_allennlp.files.writing import open_output, replacing

TEXT = "".join(f"línea {number}\n" for number in range(2000))
LIBRARIES = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


def text_of(path):
    return "".join(line for _, line in read_lines(path))


def write(path, text=TEXT, **options):
    with open_output(path, **options) as output:
        output.write(text)


def test_line_ends_and_byte_order_marks(tmp_path):
    (tmp_path / "a").write_bytes("\ufeffone\r\ntwo\r\ufeffthree\u2028\nfour".encode())
    lines = ["one\n", "two\n", "three\u2028\n", "four"]
    assert list(read_lines(tmp_path / "a")) == list(enumerate(lines, 1))


@pytest.mark.parametrize("shift", range(-2, 2))
def test_a_line_end_or_a_letter_may_straddle_two_chunks(tmp_path, shift):
    start = "a" * (CHUNK_SIZE + shift)
    for rest, lines in ("\r\nb", [start + "\n", "b"]), ("é\r", [start + "é\n"]):
        (tmp_path / "a").write_bytes((start + rest).encode())
        assert list(read_lines(tmp_path / "a")) == list(enumerate(lines, 1))
        assert "".join(read_chunks(tmp_path / "a")) == start + rest


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-8"])
def test_a_byte_order_mark_decides_the_encoding(tmp_path, encoding):
    (tmp_path / "a").write_bytes(f"\ufeff{TEXT}".encode(encoding))
    assert (
        text_of(tmp_path / "a") == TEXT == "".join(read_chunks(tmp_path / "a", encoding="cp1252"))
    )


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16-le", 1)])
def test_other_encodings_are_refused_at_their_line(tmp_path, encoding, line):
    (tmp_path / "a.txt").write_bytes("tea\ncafé\n".encode(encoding))
    with pytest.raises(UserError, match=f"a.txt, line {line}: not UTF-8"):
        text_of(tmp_path / "a.txt")


@pytest.mark.parametrize("suffix", LIBRARIES)
def test_compression_agrees_with_the_standard_library(tmp_path, suffix):
    path, library = tmp_path / f"a.txt{suffix}", LIBRARIES[suffix]
    write(path)
    assert library.decompress(path.read_bytes()).decode() == TEXT
    path.write_bytes(library.compress(TEXT.encode()) * 2)  # as `cat` joins them
    assert text_of(path) == TEXT * 2
    assert uncompressed_name(path) == tmp_path / "a.txt"


@pytest.mark.parametrize("suffix", COMPRESSED_SUFFIXES)
@pytest.mark.parametrize("damage", ["cut short", "overwritten", "never compressed"])
def test_a_damaged_compressed_file_is_refused(tmp_path, suffix, damage):
    path = tmp_path / f"a{suffix}"
    write(path)
    assert text_of(path) == TEXT
    packed = path.read_bytes()
    damaged = {"cut short": packed[:-40], "overwritten": packed[:12] + b"\xff" * 60 + packed[72:]}
    path.write_bytes(damaged.get(damage, TEXT.encode()))
    with pytest.raises(UserError, match=f"a{suffix}"):
        text_of(path)


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(UserError, match="absent: No such file"):
        text_of(tmp_path / "absent")
    with pytest.raises(UserError, match=f"{tmp_path.name}: Is a directory"):
        text_of(tmp_path)


def test_an_interrupted_output_leaves_the_old_file(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_output(path) as output:
        output.write("new")
        raise KeyboardInterrupt
    assert (os.listdir(tmp_path), path.read_text()) == (["out"], "old")


def test_output_follows_a_link_and_keeps_the_mode(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write(link)
    assert link.is_symlink()
    assert (text_of(target), stat.S_IMODE(target.stat().st_mode)) == (TEXT, 0o600)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_output_never_replaces_an_input(tmp_path, link):
    source = tmp_path / "in"
    source.write_text("kept")
    link(source, tmp_path / "alias")
    with pytest.raises(UserError, match="would replace an input"):
        write(tmp_path / "alias", inputs=[source])
    assert source.read_text() == "kept"


def test_a_named_pipe_is_written_into_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe", "é\n")
        assert reader.read() == "é\n".encode()


def test_a_folder_appears_whole(tmp_path):
    target = tmp_path / "new" / "model"
    with replacing(target) as scratch:
        scratch.mkdir()
        (scratch / "weights").touch()
        assert not target.exists()
    assert (os.listdir(target.parent), os.listdir(target)) == (["model"], ["weights"])
