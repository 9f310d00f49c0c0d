import pytest

from tiny_lexicons import make_lexicons
from wisecrack.sarcasm.lexicon import Lexicon
from wisecrack.sarcasm.lexicon_files import default_folder, revision_of


@pytest.fixture(scope="session")
def lexicon():
    """The real lexicons."""
    if not revision_of(default_folder()):
        pytest.skip("the lexicons are not there; run `wisecrack lexicons`")
    return Lexicon(default_folder())


@pytest.fixture(scope="session")
def tiny_lexicon(tmp_path_factory):
    """A few dozen words, for tests that run anywhere."""
    return Lexicon(make_lexicons(tmp_path_factory.mktemp("lexicons")))
