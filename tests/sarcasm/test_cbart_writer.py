import json
import re
import shutil
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import BartForConditionalGeneration

from tiny_bart import make_bart, make_cbart
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import Checkpoint
from wisecrack.models.pretrained import load_complete
from wisecrack.sarcasm.cbart.drafts import FULL_LENGTH, Draft, Permission
from wisecrack.sarcasm.cbart.model import load_cbart
from wisecrack.sarcasm.cbart.refinement import Refiner, nucleus_sample
from wisecrack.sarcasm.cbart.vocabulary import CbartVocabulary
from wisecrack.sarcasm.cbart.writer import CbartWriter, is_cbart

AWKWARD = ["fall down", "do", "n't", "i", "<mask>", "</s>", "st . louis", "café", "猫", "a (b)", "\0"]
keyword_sets = st.lists(st.sampled_from(AWKWARD) | st.from_regex(r"[a-z]{1,7}", fullmatch=True), max_size=5)


def at(folder):
    return Checkpoint(folder.name, "revision", str(folder))


def holds(sentence, keywords):
    whole = (rf"(?<!\w){re.escape(keyword)}(?!\w)" for keyword in keywords)
    return re.search(".*".join(whole), sentence, re.IGNORECASE)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return make_cbart(tmp_path_factory.mktemp("cbart"))


@pytest.fixture(scope="module")
def writer(released):
    return CbartWriter(at(released), "float32")


@pytest.fixture(scope="module")
def vocabulary(released):
    return CbartVocabulary(at(released))


@pytest.fixture(scope="module")
def reckless(released, vocabulary):
    """It writes any token, also pieces of words."""
    model = load_cbart(at(released), torch.float32)
    model.final_logits_bias.zero_()
    return Refiner(model, vocabulary, 1.0)


@pytest.fixture
def copy(released, tmp_path):
    return shutil.copytree(released, tmp_path / "copy")


@settings(max_examples=20)
@given(keyword_sets, st.integers(0))
def test_every_keyword_is_kept_whole_and_in_order(reckless, vocabulary, keywords, seed):
    [draft] = reckless.refine([Draft.of(keywords, vocabulary)], [np.random.default_rng(seed)])
    assert holds(draft.text(vocabulary), keywords)
    written = [t for t, p in zip(draft.tokens, draft.permissions, strict=True) if p == Permission.FREE]
    assert not re.search(r"[()\n\ufffd]|<\w+>", "".join(vocabulary.tokenizer.decode([t]) for t in written))


@given(keyword_sets, st.randoms(use_true_random=True))
def test_no_labels_can_touch_a_keyword_or_grow_a_draft_for_ever(vocabulary, keywords, random):
    draft = first = Draft.of(keywords, vocabulary)
    for _ in range(15):
        draft = draft.masked(random.choices(range(3), k=len(draft.tokens)), vocabulary.mask)
    assert len(draft.tokens) < 2 * FULL_LENGTH
    assert [token for token in draft.tokens if token != vocabulary.mask] == first.tokens
    locked = [place for place, p in enumerate(draft.permissions) if place and p == Permission.LOCKED]
    assert all(draft.tokens[place - 1] != vocabulary.mask for place in locked)


def test_a_keyword_that_spells_a_special_token_is_text(vocabulary):
    assert set(Draft.of(["<mask>", "</s> <pad>"], vocabulary).tokens[1:-1]) <= set(vocabulary.ordinary)


def test_detokenising_never_joins_a_word_to_a_keyword(vocabulary):
    start = Draft.of(["do"], vocabulary)
    [written] = vocabulary.encode(["n't , i do n't ."])
    tokens = [*start.tokens[:-1], *written, vocabulary.end]
    permissions = [*start.permissions[:-1], *[Permission.FREE] * len(written), Permission.INSERT_ONLY]
    assert Draft(["do"], tokens, permissions).text(vocabulary) == "Do n't, I don't."


def test_chains_follow_the_seed_and_not_their_neighbours(writer, monkeypatch):
    sets = [["surfboard", "fall down"], [], ["bus", " ", "traffic  jam", "umbrella"]]
    sentences = writer.write(sets, 3, seed=1)
    assert [len(set(chains)) for chains in sentences] == [3, 3, 3]
    assert all(holds(sentence, ["bus", "traffic jam", "umbrella"]) for sentence in sentences[2])
    assert writer.write(sets[:1], 3, seed=2) != sentences[:1]
    monkeypatch.setattr("wisecrack.sarcasm.cbart.writer.BATCH", 2)
    assert writer.write(sets[::-1], 3, seed=1) == sentences[::-1]


def test_nothing_to_write_loads_nothing(tmp_path):
    absent = CbartWriter(at(tmp_path / "absent"))
    assert (absent.write([], 5, 0), absent.write([["dog"]], 0, 0)) == ([], [[]])


def test_too_many_keywords_are_refused(writer):
    with pytest.raises(WisecrackError, match="at most 100 tokens"):
        writer.write([["dog"] * 101], 1, 0)


def test_sampling_keeps_to_the_nucleus():
    random, logits = np.random.default_rng(0), np.log([0.05, 0.6, 0.15, 0.2])
    drawn = Counter(nucleus_sample(logits, 0.7, random) for _ in range(1000))
    assert drawn.keys() == {1, 3}
    assert drawn[1] == pytest.approx(750, abs=40)


def test_a_released_folder_gives_the_logits_of_transformers_own_bart(released):
    model, saved = load_cbart(at(released), torch.float32), own_weights(released)
    bart = BartForConditionalGeneration.from_pretrained(None, config=model.config, state_dict=saved)
    tokens, templates = torch.tensor([[0, 300, 310, 2]]), torch.tensor([[0, 300, 9, 310, 2]])
    logits = model.fill(tokens, model.read(tokens)[0], templates, templates >= 0)
    torch.testing.assert_close(logits, bart(tokens, labels=templates).logits[0])
    assert torch.equal(model.classification_head.dense.weight, saved["classification_head.dense.weight"])


def test_a_plain_bart_is_no_cbart(released, tmp_path):
    bart = at(make_bart(tmp_path / "bart"))
    assert [is_cbart(model) for model in (at(released), bart, at(tmp_path))] == [True, False, False]
    with pytest.raises(WisecrackError, match="bart is not a trained CBART: it lacks the weights classif"):
        CbartWriter(bart).write([["dog"]], 1, 0)


def own_weights(folder):
    return torch.load(folder / "pytorch_model.bin", weights_only=False)


def edit_weights(edit, zipped=False):
    return lambda folder: torch.save(
        edit(own_weights(folder)), folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped
    )


def test_any_model_may_be_in_torchs_old_format(released, copy):
    others = {"mask": torch.ones(2, dtype=torch.uint8), "scale": torch.nn.Parameter(torch.ones(2).bfloat16())}
    edit_weights(lambda weights: weights | others)(copy)

    model = load_complete(at(copy), "AutoModelForSeq2SeqLM", "a BART", "float32")

    assert torch.equal(model.model.shared.weight.cpu(), own_weights(released)["model.shared.weight"])


def edit_config(edit):
    return lambda folder: (folder / "config.json").write_text(
        json.dumps(edit(json.loads((folder / "config.json").read_text())))
    )


def cut_short(folder):
    (folder / "pytorch_model.bin").write_bytes((folder / "pytorch_model.bin").read_bytes()[:50_000])


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (
            edit_weights(lambda w: {k: v for k, v in w.items() if "head" not in k}),
            "lacks the weights classif",
        ),
        (edit_weights(lambda w: w | {"classification_head.out_proj.bias": torch.zeros(6)}), "out_proj.bias"),
        (edit_weights(lambda w: w | {"extra": Fraction(1, 2)}), "more than tensors"),
        (edit_weights(lambda w: w | {"extra": Fraction(1, 2)}, zipped=True), "more than tensors"),
        (edit_config(lambda c: {k: v for k, v in c.items() if "loss" not in k}), "lacks encoder_loss_type"),
        (edit_config(lambda c: c | {"model_type": "t5"}), "is a t5 model"),
        (cut_short, "cannot load"),
        (lambda folder: (folder / "pytorch_model.bin").unlink(), "cannot load"),
        (lambda folder: (folder / "config.json").write_text("{"), "cannot read the config.json"),
        (lambda folder: [(folder / name).unlink() for name in ("vocab.json", "merges.txt")], "no tokenizer"),
    ],
)
def test_a_faulty_folder_fails_loudly(copy, damage, fault):
    damage(copy)
    with pytest.raises(WisecrackError, match=fault):
        CbartWriter(at(copy)).write([["dog"]], 1, 0)
