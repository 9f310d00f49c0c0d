import pytest
from hypothesis import given
from hypothesis import strategies as st

from wisecrack.prompting.flaws import is_echo, is_loop, is_refusal
from wisecrack.prompting.replies import first_line, list_items, prose, reasoning_and_caption, whole_sentences

SENTENCES = st.from_regex(r"[A-Z][a-z]{1,8}( [a-z]{1,8}| [1-9]){1,5}[.!?]", fullmatch=True)
MARKERS = st.sampled_from(
    [
        "{}. ",
        "{}) ",
        "({}) ",
        "{}: ",
        "{} - ",
        "**{}.** ",
        "- ",
        "* ",
        "• ",
        "  {}. ",
        "**Caption {}:** ",
        "### Resolution {}\n",
        "a) ",
        "– ",
    ]
)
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
def test_any_reply_is_read_into_single_lines(text):
    for line in (first_line(text), prose(text), *list_items(text)):
        assert line == line.strip()
        assert len(line.splitlines()) <= 1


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
        (
            "Sure!\nHere's a funny caption:\n\n“Monday again.”\n\nLet me know if you want more!",
            "Monday again.",
        ),
        ('Here is a caption for the picture: "Monday again."', "Monday again."),
        ("Here's the thing: I'm a shark.", "Here's the thing: I'm a shark."),
        ("Day 3: still a shark.", "Day 3: still a shark."),
        ("### Caption\nMonday again.", "Monday again."),
        ("```Monday again.```", "Monday again."),
        ("Some options:\n1. *Monday again.*\n2. Tuesday.", "Monday again."),
        ("**Monday again**", "Monday again"),
        ("Here's what is happening in the picture:", ""),
        ("### Best caption:\nBath time.", "Bath time."),
    ],
)
def test_a_caption_loses_its_wrapping_and_no_more(reply, caption):
    assert first_line(reply) == caption


@pytest.mark.parametrize(
    ("reply", "items"),
    [
        (
            "1. **The Dream**\n   She is asleep.\n2. **Rent:** It is low.",
            ["The Dream: She is asleep.", "Rent: It is low."],
        ),
        ('```json\n["One joke.", "Another."]\n```', ["One joke.", "Another."]),
        ("Here you go:\nOne joke.\nAnother.\nHope that helps!", ["One joke.", "Another."]),
    ],
)
def test_lists_with_titles_in_json_or_unmarked(reply, items):
    assert list_items(reply) == items


def test_a_description_keeps_all_its_content():
    reply = "Here's what I see:\n### Description\n- A cow.\n- A **red** flag.\n\nWould you like more detail?"

    assert prose(reply) == "A cow. A red flag."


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
        ("I'm sorry, I can't do that.", True),
        ("I can't help identify people in images.", True),
        ("Sorry, I can't caption this image.", True),
        ("I can't help with the dishes, I'm a fish.", False),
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


def test_a_loop_repeats_a_phrase_or_a_word_past_emphasis():
    assert is_loop("It is a cow. " * 4)
    assert is_loop("I should have bought a dress shirt and a tie, tie, tie, tie.")
    assert not is_loop("No, no, no. The other moon.")


@pytest.mark.parametrize(
    "reply",
    [
        "It is a cow.\nCaption: Moo.",
        "It is a cow.\n\n3. **Final caption:** “Moo.”\n\nHope this helps!",
        "It is a cow. Caption: Moo.",
        "It is a cow.\n### Caption\nMoo.",
        "It is a cow.\nCAPTION：「Moo.」",
    ],
)
def test_a_chain_of_thought_ends_in_its_labelled_caption(reply):
    assert reasoning_and_caption(reply) == {"reasoning": "It is a cow.", "caption": "Moo."}


def test_reasoning_without_a_label_is_no_caption():
    assert reasoning_and_caption("A good caption would mention the cow.") == {}


@pytest.mark.parametrize("marks", [("１．", "２．"), ("1、", "2、"), ("・", "・")])
def test_japanese_lists(marks):
    assert list_items(f"以下の通りです：\n{marks[0]}「猫だ。」\n{marks[1]}犬だ。") == ["猫だ。", "犬だ。"]
