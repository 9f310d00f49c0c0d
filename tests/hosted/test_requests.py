import base64
import io

import pytest
from PIL import Image

from wisecrack.data.store import file_digest
from wisecrack.errors import WisecrackError
from wisecrack.models.hosted.answers import reply_to
from wisecrack.models.interface import Picture, Reply, Request, Sampling
from wisecrack.prompting.replies import list_items

PLAIN = Request(None, ("Joke.",), Sampling(20), seed=1)
LIST = Request(None, ("Think of 4 stories.",), Sampling(200), seed=1, items=4)
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
EXPLICIT = {"max_tokens": 20, "temperature": 1, "top_p": 1}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("openai", {"max_completion_tokens": 20, "store": False}),
        ("vllm", EXPLICIT | NO_THINKING | {"top_k": -1, "min_p": 0, "repetition_penalty": 1}),
        ("llama.cpp", EXPLICIT | NO_THINKING | {"top_k": 0, "min_p": 0}),
        ("ollama", EXPLICIT | {"reasoning_effort": "none"}),
        ("transformers", EXPLICIT | NO_THINKING | {"generation_config": '{"do_sample": true, "top_k": 0}'}),
    ],
)
def test_each_kind_gets_its_own_fields(ask, loopback, kind, fields):
    ask([PLAIN], kind=kind)
    body = loopback.calls[0].body
    assert {name: body[name] for name in body.keys() - {"model", "messages", "seed"}} == fields


def test_extra_body_adds_merges_and_removes(ask, loopback):
    extra = {"seed": None, "user": "me", "chat_template_kwargs": {"tiles": False}}
    ask([PLAIN], kind="vllm", extra_body=extra, reasoning_effort="low", reasoning_tokens=100)
    body = loopback.calls[0].body
    assert "seed" not in body
    assert (body["user"], body["reasoning_effort"], body["max_tokens"]) == ("me", "low", 120)
    assert body["chat_template_kwargs"] == {"enable_thinking": False, "tiles": False}


def test_a_picture_is_sent_upright_small_and_bare(ask, loopback, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Jane Private"
    path = tmp_path / "photo.jpg"
    Image.new("RGB", (800, 400), "red").save(path, exif=exif, comment="Jane Private")
    ask([Request(Picture(file_digest(path), path), ("Joke.",), Sampling(20), 1)], longest_side=200)
    sent = base64.b64decode(loopback.calls[0].picture.removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(sent)).size == (100, 200)
    assert b"Jane" not in sent
    assert b"Exif" not in sent


def test_each_prompt_is_a_call_with_its_own_seed(ask, loopback):
    several = Request(None, ("Joke.",) * 5 + ("Think of 2 stories.",), Sampling(20), seed=1)
    replies, again, none = ask([several, several, Request(None, (), Sampling(20), 1)])
    assert (replies, none) == (again, [])
    assert len({reply.text for reply in replies}) == 6
    assert len(list_items(replies[-1].text)) == 2
    assert len({call.body["seed"] for call in loopback.calls}) == len(loopback.calls) == 6


@pytest.mark.parametrize("batch", [False, True])
def test_only_a_new_revision_is_asked_again(ask, loopback, batch):
    for revision, calls in [("v1", 1), ("v1", 1), ("v2", 2)]:
        ask([PLAIN], revision=revision, batch=batch)
        assert len(loopback.calls) == calls


def test_calls_overlap_up_to_the_limit(ask, loopback):
    loopback.delay = 0.1
    ask([Request(None, ("Joke.",) * 9, Sampling(20), 1)], concurrency=3)
    assert loopback.most_in_flight == 3


@pytest.mark.parametrize(("kind", "obeyed"), [("openai", True), ("openai", False), ("transformers", False)])
def test_a_list_comes_back_as_a_list_with_or_without_a_schema(ask, loopback, kind, obeyed):
    loopback.schemas = obeyed
    [[reply]] = ask([LIST], kind=kind)
    assert len(list_items(reply.text)) == 4
    assert ("response_format" in loopback.calls[0].body) == (kind == "openai")


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('{"items": ["1. One", "Two\\nlines"]}', "1. One\n2. Two lines"),
        ('```json\n{"items": ["One"]}\n```', "1. One"),
        ('{"items": ["One", "Tw', "1. One\n2. Tw"),
        ('{"items": 3}', '{"items": 3}'),
        ("- One {big} cat", "- One {big} cat"),
    ],
)
def test_reading_a_structured_list(sent, read):
    assert reply_to(LIST, Reply(sent)).text == read


@pytest.mark.parametrize(
    ("opening", "stop", "sent", "read"),
    [
        ("Because", ".", "because it rained. Then", Reply(" it rained.")),
        ("Because", ".", "**Because** it rained", Reply(" it rained", cut_off=True)),
        ("Because", ".", "It rained.", Reply(" It rained.")),
        ("The", ".", "Then rain.", Reply(" Then rain.")),
        ('"', '"', '"Late again," he said.', Reply('Late again,"')),
        ('"', "”", "Here is one:\n“Late again.” Ha", Reply("Late again.”")),
        ("", '"', '\n"Late again." Ha', Reply('\n"Late again."')),
        ("", ".", "Here's what is happening in the picture:\n\nA cow flies. Ha", Reply("A cow flies.")),
        ("", ".", "# The picture\n**Sure. Here it is:**\nA cow flies\nHa", Reply("A cow flies\n")),
        ("", ".", "Note to self: fly\nHa", Reply("Note to self: fly\n")),
        ("", ".", "# A cow flies\n", Reply("# A cow flies\n")),
        ("Because", ".", "## Why\n\nBecause it rained. Then", Reply(" it rained.")),
        ("Because", ".", "Here is why:\nIt rained. Then", Reply(" It rained.")),
        ("Because", ".", "I'm sorry. I can't help with that.", Reply("", refused=True)),
    ],
)
def test_openings_and_stops(opening, stop, sent, read):
    request = Request(None, ("Joke.",), Sampling(20, stop=("\n", stop)), 1, opening)
    assert reply_to(request, Reply(sent, cut_off=True)) == read


def test_an_opening_is_asked_for_and_a_stop_is_not_sent(ask, loopback):
    [[reply]] = ask([Request(None, ("Joke.",), Sampling(20, stop=('"',)), 1, opening='"')])
    assert reply.text.index('"') == len(reply.text) - 1 > 0
    assert "stop" not in loopback.calls[0].body


def test_a_server_cannot_score(connect):
    with pytest.raises(WisecrackError, match="cannot score"):
        connect().score([])


def test_a_bias_is_proven_once_for_each_shape(connect, loopback, pictures):
    backend = connect(concurrency=1)
    for seed in (1, 2):
        request = Request(pictures[0], ("Think of 40 stories.",), Sampling(900), seed, items=40)
        [(_, [reply])] = backend.generate([request], {8: -100})
        assert "cat" not in reply.text.lower().split()
    list(backend.generate([PLAIN], {8: -100}))
    shapes = [
        (call.body["logit_bias"], bool(call.picture), "response_format" in call.body)
        for call in loopback.calls
    ]
    canary, real = {"7": 100}, {"8": -100}
    assert shapes == [
        (canary, True, True),
        (real, True, True),
        (real, True, True),
        (canary, False, False),
        (real, False, False),
    ]


@pytest.mark.parametrize(
    ("bias", "canary", "words", "calls"),
    [
        ("drop", (7, " banana"), "ignores logit_bias", 1),
        ("drop", (8, " a"), "ignores logit_bias", 1),
        ("honour", (8, " banana"), "tokenizer is not this model's", 1),
        ("refuse", (7, " banana"), "refused logit_bias", 1),
        ("honour", None, "set its tokenizer", 0),
    ],
)
def test_an_unproven_bias_stops_before_any_real_call(ask, loopback, bias, canary, words, calls):
    loopback.bias = bias
    with pytest.raises(WisecrackError, match=words):
        ask([LIST], {8: -5}, canary=canary)
    assert len(loopback.calls) == calls


def test_a_bias_is_clamped_and_cut_to_its_heaviest_entries(ask, loopback, caplog):
    ask([PLAIN], {token: -token for token in range(2001)})
    sent = loopback.calls[-1].body["logit_bias"]
    assert set(sent) == {str(token) for token in range(977, 2001)}
    assert {repr(value) for value in sent.values()} == {"-100.0"}
    assert "takes 1024 biased tokens" in caplog.text
