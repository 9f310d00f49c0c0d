import pytest

from wisecrack.errors import WisecrackError
from wisecrack.workflow.chains import DATASET, Chains
from wisecrack.workflow.layers import load_settings
from wisecrack.workflow.study import Study
from wisecrack.workflow.variants import Variants


def test_the_searches_share_their_points_and_table_2s_adapters():
    given = load_settings()
    variants = Variants(given)

    assert len(variants.points) == 3 + 5 + 5 + 10
    assert len({point.methods[0] for point in variants.points}) == 3 + 5 + 10
    assert len(variants.settings.adapters) - len(given.adapters) == 2 + 2
    assert variants.settings.compared == given.compared
    assert {variants.settings.methods[point.methods[0]].split for point in variants.points} == {"dev"}


def test_a_methods_own_candidates_reach_its_searches_and_not_what_is_learned():
    chains = Chains(Study(load_settings({"methods": {"ircot_lb": {"candidates": 2}}})))

    tables = ["candidates/ircot_lb", "candidates/dev.ircot_lb.beta-25.seed-0", "candidates/ircot", DATASET]
    assert [chains.at(table).replies for table in tables] == [2, 2, 8, 8]


def test_a_winner_that_turns_the_penalty_off_shows_in_the_rows_name():
    study = Study(load_settings())
    (point,) = (each for each in study.variants.points if each.values == {"negative_sampling": 0, "beta": 0})

    assert (
        study.paper_label("ircot_ns_lb", point.stand_in)
        == "LLaVA NS+LB Res (stand-in: SmolVLM-500M-Instruct) (off: beta is 0) (off: alpha is 0)"
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sweeps": {"searches": {"beta": {"beta": []}}}}, "give values for one or two"),
        ({"sweeps": {"run": "gamma"}}, "sweeps.run names 'gamma'"),
        ({"methods": {"pooled": {"pool": "reference"}}}, "methods.pooled.pool names 'reference'"),
        ({"methods": {"simple": {"candidates": 2}}}, "only an ircot method takes candidates"),
        ({"methods": {"simple": {"split": "dev"}}}, "use another split"),
        ({"sarcasm": {"writers": "cbart"}}, "sarcasm.writers names 'cbart'"),
        ({"sarcasm": {"pairs": {"images": "."}}}, "images and captions go together"),
        ({"preset": "openai", "sarcasm": {"tagger": "gpt"}}, "sarcasm.tagger must be a model that runs here"),
    ],
)
def test_a_bad_setting_is_named(config, message):
    with pytest.raises(WisecrackError, match=message):
        Study(load_settings(config))


def test_a_config_from_before_the_searches_and_optional_methods_means_what_it_did():
    methods = {"cot": {"kind": "direct", "prompt": "simple"}, "pooled": {"kind": "ircot"}}

    study = Study(load_settings({"methods": methods | {"ircot_ns": {"adapter": None}}}))

    assert study.methods[-2:] == ["cot", "pooled"]
    assert study.paper_label("cot") is None
    assert study.variants.faults == [
        "config: sweeps.searches.alpha varies the training, but ircot_ns has no adapter"
    ]


def test_without_captions_the_search_that_needs_them_is_left_out(pictures):
    assert Study(load_settings({"images": pictures[0].path})).searches == ["beta", "alpha", "alpha_beta"]


def test_an_adapters_own_seed_holds_in_its_search():
    given = load_settings({"adapters": {"resolutions_ns5": {"seed": 3}}})
    variants = Variants(given)

    (point,) = (each for each in variants.points if each.values == {"negative_sampling": 5})

    assert variants.settings.methods[point.stand_in].adapter == "resolutions_ns5"


def test_a_language_is_a_folder_of_files(tmp_path):
    (tmp_path / "stepwise").mkdir()
    (tmp_path / "stepwise/simple.yaml").write_text("question: Un chiste, por favor.")
    (tmp_path / "stop_words.txt").write_text("el\nla\n")

    study = Study(load_settings({"language": "es", "prompts": tmp_path, "table2": "simple"}))

    assert study.prompt("eye", "simple").question == "Un chiste, por favor."
    assert (study.settings.metrics.tokenizer, study.settings.screen.by) == ("icu", "teacher")
