import shutil
import sys

import pytest
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from wisecrack.errors import WisecrackError
from wisecrack.evaluation.tokenizers import tokenize

needs_java = pytest.mark.skipif(shutil.which("java") is None, reason="the ptb tokenizer needs Java")


@pytest.mark.parametrize(
    ("caption", "words"),
    [
        ("“It isn’t the MAT!” 🐶", ["it", "isn't", "the", "mat"]),
        ("the dogs' well-read_union", ["the", "dogs", "well", "read", "union"]),
        ("cafe\u0301 ﬁsh ＄４.50", ["café", "fish", "4", "50"]),
        ("…", []),
    ],
)
def test_simple(caption, words):
    assert tokenize([caption], "simple") == [words]


@needs_java
def test_ptb_matches_pycocoevalcap_in_silence(capfd):
    captions = ["“I can’t (really).”", "", "Monday 😩", "A naïve café, $4.50 — 1 1/2 cups…", "No!"]
    words = tokenize(captions, "ptb")
    assert capfd.readouterr() == ("", "")
    expected = PTBTokenizer().tokenize({0: [{"caption": caption} for caption in captions]})[0]
    assert words == [line.split() for line in expected]


@needs_java
def test_ptb_line_breaks_shift_no_caption():
    captions = [f"one{line_break}two" for line_break in "\n\r\v\f\x1c\x85\u2028\u2029"]
    assert tokenize([*captions, "last", ""], "ptb") == [["one", "two"]] * 8 + [["last"], []]


@needs_java
def test_ptb_reports_a_failure_of_java(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:NoSuchOption")
    with pytest.raises(WisecrackError, match="Java exited with status 1"):
        tokenize(["a cat"], "ptb")


def test_ptb_without_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(WisecrackError, match="needs Java"):
        tokenize(["a cat"], "ptb")


def test_ptb_without_pycocoevalcap(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocoevalcap.tokenizer", None)
    with pytest.raises(WisecrackError, match="needs pycocoevalcap"):
        tokenize(["a cat"], "ptb")


def test_an_unknown_tokenizer_is_refused():
    with pytest.raises(WisecrackError, match="Unknown tokenizer 'nltk'"):
        tokenize(["a cat"], "nltk")
