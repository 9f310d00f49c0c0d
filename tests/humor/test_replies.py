import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.humor.replies import is_echo, is_refusal, list_items, tidy, whole_sentences

SENTENCES = st.from_regex(r"[A-Z][a-z]{1,8}( [a-z]{1,8}| [1-9]){1,5}[.!?]", fullmatch=True)
MARKERS = st.sampled_from(["{}. ", "{}) ", "({}) ", "{}: ", "{} - ", "**{}.** ", "- ", "* ", "• ", "  {}. "])
WRAPPERS = st.sampled_from(["{}", '"{}"', "“{}”", "**{}**", "Caption: {}", '**Caption:** "{}"'])


@given(
    st.lists(SENTENCES, min_size=1, max_size=25), MARKERS, WRAPPERS, st.sampled_from(["\n", "\n\n", "\r\n"])
)
def test_a_list_is_read_however_it_is_dressed(items, marker, wrapper, newline):
    lines = [marker.format(number) + wrapper.format(item) for number, item in enumerate(items, 1)]
    reply = newline.join(["Sure! Here they are:", "### Captions", "```text", *lines, "```", "Enjoy!"])

    assert list_items(reply) == items


def test_points_under_an_item_are_not_items():
    assert list_items("Notes:\n- be brief\n1. One joke.\n   - why it works\n2. Another.") == [
        "One joke.",
        "Another.",
    ]


@given(st.text())
def test_tidy_gives_one_line(text):
    assert tidy(text) == tidy(text).strip()
    assert len(tidy(text).splitlines()) <= 1


@pytest.mark.parametrize(
    ("reply", "caption"),
    [
        ('"Thank you".', "Thank you."),
        ('"Really?".', "Really?"),
        ('"Not today,"', "Not today"),
        ('" Never closed\n', "Never closed"),
        ('"Fetch," he said. "Now."', '"Fetch," he said. "Now."'),
        ("3.5 stars, would sink again", "3.5 stars, would sink again"),
        ("Wrong answer: try again", "Wrong answer: try again"),
        ("Job description: shark", "Job description: shark"),
        ("### Best caption:\nBath time.", "Bath time."),
    ],
)
def test_tidy(reply, caption):
    assert tidy(reply) == caption


def test_a_cut_off_reply_keeps_its_finished_sentences():
    assert whole_sentences("A cow. It weighs 3.5 tons and") == "A cow."
    assert whole_sentences("A cow that") == ""


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("I'm sorry, but I can't assist with that.", True),
        ("Sorry, I can’t help with that request.", True),
        ("I am unable to provide a caption for this image.", True),
        ("I'm sorry, I can't describe the people in this image.", True),
        ("I can't help it, I'm a shark.", False),
        ("I'm sorry, I can't serve penguins.", False),
    ],
)
def test_refusals(text, refusal):
    assert is_refusal(text) == refusal


def test_an_echo_is_mostly_the_prompt():
    question = "It is strange to see a cow on the moon. Write a joke."

    assert is_echo("it is strange to see a cow on the Moon!", question)
    assert is_echo("It's a moon cow.", question)
    assert not is_echo("A cow on the moon? I only meant to jump over it.", question)
