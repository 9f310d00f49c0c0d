import math
import shutil

import pytest
import torch
import transformers as tf

import tiny_judges
from wisecrack.errors import WisecrackError
from wisecrack.models.checkpoints import find_checkpoint
from wisecrack.sarcasm.grammar import Grammar

TEXTS = ["the cat is late.", "a", "a zebra quizzed jovial walruses, again!"]
ROOM = tiny_judges.POSITIONS - 4


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_judges.make_bert(tmp_path_factory.mktemp("bert"))


def grammar_of(source, cache, precision="float32"):
    return Grammar(find_checkpoint(str(source), None, cache), cache, precision)


def by_definition(folder):
    model, tokenizer = (
        tf.AutoModelForMaskedLM.from_pretrained(folder),
        tf.AutoTokenizer.from_pretrained(folder),
    )

    @torch.no_grad()
    def perplexity(text, before=""):
        tokens, losses = tokenizer.encode(f"{before} {text}".strip()), []
        for position in range(len(tokenizer.encode(before)) - 1, len(tokens) - 1):
            masked = torch.tensor([tokens])
            masked[0, position] = tokenizer.mask_token_id
            losses.append(-model(masked).logits[0, position].log_softmax(dim=0)[tokens[position]])
        return torch.stack(losses).mean().exp().item()

    return perplexity


@pytest.mark.parametrize("make", [tiny_judges.make_bert, tiny_judges.make_roberta])
def test_matches_the_definition_with_and_without_context(make, tmp_path):
    folder = make(tmp_path / "model")
    grammar, plain, context = grammar_of(folder, tmp_path), by_definition(folder), ["a big dog.", "rain.", ""]
    assert grammar.perplexities(TEXTS) == pytest.approx(list(map(plain, TEXTS)), rel=1e-4)
    assert grammar.perplexities(TEXTS, context) == pytest.approx(
        list(map(plain, TEXTS, context, strict=True)), rel=1e-4
    )


def test_other_texts_do_not_even_change_the_rounding(bert, tmp_path):
    together = grammar_of(bert, tmp_path / "first", "auto").perplexities(TEXTS)
    assert grammar_of(bert, tmp_path / "second", "auto").perplexities(TEXTS[:1]) == together[:1]


def test_the_context_is_cut_before_the_text_is(bert, tmp_path):
    found = grammar_of(bert, tmp_path).perplexities(
        ["a cat", "cow " + "dog " * 999], ["hat " * 999 + "moon"] * 2
    )
    plain = by_definition(bert)
    expected = [plain("a cat", "hat " * (ROOM - 3) + "moon"), plain("cow " + "dog " * (ROOM - 1))]
    assert found == pytest.approx(expected, rel=1e-4)


def test_a_special_token_in_a_text_is_mere_text(bert, tmp_path):
    written, spelled_out = grammar_of(bert, tmp_path).perplexities(["a [MASK] cat", "a [ mask ] cat"])
    assert written == spelled_out


def test_stored_results_need_no_model_and_nothing_is_the_worst_text(bert, tmp_path):
    checkpoint = find_checkpoint(str(shutil.copytree(bert, tmp_path / "model")), None, tmp_path)
    first = Grammar(checkpoint, tmp_path).perplexities(["a cat", "", " "])
    shutil.rmtree(checkpoint.path)
    assert Grammar(checkpoint, tmp_path).perplexities(["a cat", "", " "]) == [first[0], math.inf, math.inf]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (tiny_judges.make_nli, "other is not a masked language model"),
        (tiny_judges.make_bart_nli, "other is a bart model; grammar needs BERT or RoBERTa"),
    ],
)
def test_a_model_of_another_kind_is_refused(make, cause, tmp_path):
    with pytest.raises(WisecrackError, match=cause):
        grammar_of(make(tmp_path / "other"), tmp_path).perplexities(["a cat"])


@pytest.mark.slow
def test_the_default_model_prefers_a_sentence_to_its_shuffled_words(tmp_path):
    texts = ["The dog fell into the water.", "Water the into dog the fell."]
    grammar = grammar_of("google-bert/bert-base-uncased", tmp_path, "auto")
    sentence, shuffled = grammar.perplexities(texts, ["What a lovely day."] * 2)
    assert 10 * sentence < shuffled
