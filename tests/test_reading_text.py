import pytest

from arithnet.errors import ArithnetError
from arithnet.storage.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["Δt (s)\r\nŁukasz 山田", "a pasted \ufffd"])
def test_unicode_is_read_exactly_and_in_silence(encoding, text):
    assert decode(text.encode(encoding), "a") == (text, [])


def test_an_empty_file_is_empty_text(capsys):
    assert decode(b"", "a") == decode(b"\xef\xbb\xbf", "a") == ("", [])
    assert not capsys.readouterr().err


def test_windows_1252_is_read_with_a_warning():
    text, (warning,) = decode("Núñez “x”".encode("cp1252"), "class.csv")
    assert text == "Núñez “x”"
    assert (
        warning == "'class.csv' was read as Windows-1252. If letters look wrong, save it as UTF-8."
    )


@pytest.mark.parametrize(
    "content", [b"\xff\xd8\0\0", b"a\x81\x8d\x90\xff\0", "Name".encode("utf-16-le")]
)
def test_other_bytes_are_refused(content):
    with pytest.raises(ArithnetError, match="Save it as UTF-8"):
        decode(content, "a")


def test_the_checker_names_a_lesson_s_encoding(cli, tmp_path):
    (tmp_path / "a.md").write_bytes("# Урок\n## Read: Один\nТекст".encode("cp1251"))
    result = cli("lessons", "check", tmp_path / "a.md")
    assert "a.md:1: Warning: 'a.md' was read as Windows-1252" in result.out
    assert result.code == 0
