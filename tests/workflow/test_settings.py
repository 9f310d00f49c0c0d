import subprocess
import sys
from pathlib import Path

import pytest

from drawing import draw_blocks
from wisecrack.errors import WisecrackError
from wisecrack.workflow.chains import Chains
from wisecrack.workflow.code_digest import reached_from
from wisecrack.workflow.estimate import planned_calls
from wisecrack.workflow.layers import DEFAULTS, load_settings, read_config
from wisecrack.workflow.study import Study


def planned(config):
    chains = Chains(Study(load_settings(config)))
    return {method: chains.of(method) for method in chains.methods}


def chain(*steps):
    return {"methods": {"x": {"kind": "chain", "steps": [{"prompt": "simple"} | step for step in steps]}}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"beta": -1}, "beta is -1: input should be greater than or equal to 0"),
        ({"beta": "nan"}, "beta is 'nan'"),
        ({"candidates": 0}, "candidates is 0"),
        ({"splits": {"train": 0.9}}, "splits: train and dev add up to more than 1"),
        ({"training": {"epoch": 3}}, "config: training.epoch is not a setting; did you mean epochs?"),
        ({"training": {"epochs": 0}}, "config: training.epochs is 0"),
        ({"models": {"big": {"sorce": "a/b"}}}, "models.big.sorce is not a setting; did you mean source?"),
        ({"models": {"big": {}}}, "models.big.source is missing"),
        ({"teacher": "gpt"}, "teacher names 'gpt', which is not one of smolvlm, smollm3"),
        ({"methods": {"x": {"kind": "ircot", "adapter": "y"}}}, "methods.x.adapter names 'y'"),
        ({"methods": {"x": {"kind": "file"}}}, "methods.x: a file method needs captions"),
        ({"methods": {"x": {"kind": "file", "captions": "lost.csv"}}}, "there is no such file"),
        ({"methods": {"x": {"kind": "file", "captions": __file__, "chosen_by": "y"}}}, "chosen_by names 'y'"),
        ({"methods": {"x": {"kind": "direct"}}}, "methods.x: a direct method needs a prompt"),
        ({"methods": {"x": {"kind": "ircot", "beta": 101}}}, "methods.x.beta"),
        ({"methods": {"../x": {"kind": "ircot"}}}, "methods.../x"),
        ({"methods": {"x": {"kind": "direct", "prompt": "pun"}}}, "no prompt stepwise/pun.yaml"),
        ({"table2": ["ircot", "irkot"]}, "table2 names 'irkot'"),
        ({"images": "nowhere"}, "images is 'nowhere': there is no such file or folder"),
        ({"images": ""}, "images is ''"),
        ({"corrections": "."}, "corrections is '.': this must be a file"),
        ({"cache": "results/cache"}, "cache must lie outside results/"),
        ({"preset": "papr"}, "preset is 'papr', which is not one of gpu, openai, paper"),
        ({"coco_captions": "nowhere.json"}, "coco_captions is 'nowhere.json': there is no such file"),
        ({"preset": "openai", "models": {"gpt": {"source": "gpt-none"}}}, "models.gpt: no price is known"),
        ({"preset": "openai", "resolver": "gpt"}, "models.gpt needs a tokenizer"),
        ({"preset": "openai", "student": "gpt"}, "adapters.captions_ce cannot be trained"),
        ({"captioner": "simpel"}, "did you mean simple?"),
        ({"models": {"m": {"source": "m", "server": {"ulr": "x"}}}}, "did you mean url?"),
        (chain({"name": "a", "cuont": 2}), "methods.x.steps.cuont is not a setting; did you mean count?"),
        (chain({"name": "a"}, {"name": "a"}, {"name": "b"}), "the name a is taken"),
        (chain({"name": "status"}, {"name": "b"}), "the name status is taken"),
        (chain({"name": "self"}, {"name": "b"}), "the name self is taken"),
        (chain({"name": "ideas"}, {"name": "idea", "count": 2}, {"name": "b"}), "the name ideas is taken"),
        (chain({"name": "a", "model": "eyes"}), "methods.x.steps.model names 'eyes'"),
        (chain({"name": "a", "prompt": "incongruity"}), "description is unknown; this step has no variables"),
        (chain({"name": "a", "count": 20}, {"name": "b", "count": 20}), "multiply to over 200"),
        (chain(), "methods.x.steps"),
        ({"language": "xx"}, "language is 'xx', which is not one of en, ja"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(config, message):
    with pytest.raises(WisecrackError) as raised:
        planned(config)

    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


def test_values_from_the_command_line_arrive_as_strings_and_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("2024").mkdir()
    nested = {"training": {"learning_rate": "2e-5"}, "penalty": {"literal": "false", "most_tokens": "null"}}

    settings = load_settings({"images": 2024, "table2": "simple"} | nested)

    assert (settings.images, settings.table2) == ([Path("2024")], ["simple"])
    assert (settings.penalty.literal, settings.penalty.most_tokens) == (False, None)
    assert settings.adapters["captions_ce"].training.learning_rate == 2e-5


def test_an_adapter_can_change_part_of_the_training():
    settings = load_settings(
        {"training": {"epochs": 3}}, {"adapters": {"captions_pl": {"training": {"lora_rank": 4}}}}
    )
    own, other = (settings.adapters[name].training for name in ("captions_pl", "captions_ce"))

    assert (own.epochs, own.lora_rank, other.lora_rank) == (3, 4, 16)


@pytest.mark.parametrize(
    ("config", "label"),
    [({}, "Reference (model-written)"), ({"human_captions": True}, "Reference (model-written)")],
)
def test_the_demo_captions_are_never_called_human(config, label):
    assert Study(load_settings(config)).paper_label("reference") == label


def test_captions_are_called_human_when_the_user_says_so():
    assert (
        Study(load_settings({"captions": __file__, "human_captions": True})).paper_label("reference")
        == "Human"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question: '{{ resolution }}'", "resolution is unknown"),
        ("question: '{{ oops'", "simple.yaml: unexpected end of template"),
        ("qestion: Hello", "qestion is not a setting"),
        (
            "question: Hi\nsampling: {max_tokens: 5, temprature: 1}",
            "sampling.temprature is not a setting; did you mean temperature",
        ),
        ("question: Hi\nsampling: {max_tokens: 0}", "needs max_tokens >= 1"),
        ("Just a sentence", "question is missing"),
    ],
)
def test_a_bad_prompt_file_is_named_before_any_job(tmp_path, text, message):
    (tmp_path / "stepwise").mkdir()
    (tmp_path / "stepwise/simple.yaml").write_text(text)

    with pytest.raises(WisecrackError, match=message):
        planned({"prompts": tmp_path})


def test_planning_imports_neither_torch_nor_polars():
    code = "import sys, wisecrack.workflow.plan, wisecrack.workflow.summary\n"
    code += "print({'torch', 'polars', 'openai'} & {*sys.modules})"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_steps_code_includes_late_imports_and_nothing_that_it_does_not_call():
    modules = {module.removeprefix("wisecrack.") for module, _ in reached_from("prompting.steps.ask")}

    assert {"prompting.forms", "prompting.prompts", "data.job", "models.decoding"} <= modules
    assert not {"data.delimited", "prompting.selection", "training.trainer"} & modules


def test_the_users_config_lies_over_a_preset_but_the_checkouts_own_does_not():
    settings = load_settings(read_config(DEFAULTS), {"preset": "paper", "beta": 25})

    assert (settings.teacher, settings.candidates, settings.beta) == ("gpt", 20, 25)


def test_the_paper_preset_has_the_papers_hyper_parameters():
    settings = load_settings({"preset": "paper"})
    training = settings.adapters["resolutions_ns5"].training

    assert (training.epochs, training.batch_size, training.learning_rate, training.warmup_share) == (
        1,
        128,
        2e-5,
        0.03,
    )
    own = {
        method: (settings.model_name(step.model), step.beta)
        for method, steps in planned({"preset": "paper"}).items()
        for step in steps
        if step.role == "writer"
    }
    assert [own[method] for method in ("trained_pl", "ircot_ns")] == [("llava_7b", 0), ("llava_13b", 0)]
    assert (own["ircot_lb_control"], own["ircot_lb"]) == (
        ("llava_13b_stepwise", 0),
        ("llava_13b_stepwise", 50),
    )


def test_a_teacher_is_the_eye_and_the_writer_unless_its_own_layer_or_a_later_one_names_them():
    def roles(*layers):
        settings = load_settings(*layers)
        return settings.model_name("eye"), settings.model_name("writer"), settings.is_shown_pictures("writer")

    assert roles({"writer": "smollm"}, {"teacher": "siglip"}) == ("siglip", "siglip", True)
    assert roles({"teacher": "siglip"}, {"writer": "smollm"}) == ("siglip", "smollm", False)
    assert roles({"teacher": "siglip", "eye": "smolvlm"}) == ("smolvlm", "siglip", False)


def test_a_hosted_writer_is_sent_no_picture_under_any_name():
    hosted = {"source": "wit", "server": {"url": "http://127.0.0.1:8000/v1"}}
    study = Study(load_settings({"models": {"wit": hosted}, "writer": "wit", "resolver": "wit"}))

    assert not any(map(study.settings.is_shown_pictures, ["writer", "wit", "resolver"]))
    assert not study.prompt("wit", "consequence", "sentiment").picture
    with pytest.raises(WisecrackError, match="the judge must look at the picture"):
        study.looking("the judge", "wit")


def test_a_caption_that_follows_reasoning_is_never_sampled_as_a_bare_line():
    chains = Chains(Study(load_settings(chain({"name": "a", "model": "eye", "reply": "reasoned"}))))

    assert (chains.candidates("x").reply, chains.candidates("x").count) == ("reasoned", None)


def test_the_users_pictures_replace_a_presets_data_sets(pictures):
    assert Study(load_settings({"preset": "paper", "images": pictures[0].path})).datasets == []


def test_a_presets_price_does_not_pass_to_a_server_of_the_users_own():
    own = {"preset": "openai", "models": {"gpt": {"server": {"url": "http://127.0.0.1:8000/v1"}}}}

    assert load_settings(own).models["gpt"].server.price is None


def test_no_model_is_hosted_unless_the_user_chose_one():
    for preset in (None, "gpu"):
        assert not any(model.server for model in load_settings({"preset": preset}).models.values())


@pytest.mark.parametrize(
    ("config", "method", "label"),
    [
        ({}, "simple", "w/o IRCoT GPT4-V (stand-in: SmolVLM-500M-Instruct)"),
        ({}, "ircot", "GPT4-V (stand-in: SmolLM3-3B)"),
        ({"preset": "paper"}, "cot", "GPT4-V CoT (stand-in: gpt-6-luna)"),
        ({"preset": "paper"}, "ircot_lb", "GPT4-V LB (stand-in: llava-1.5-13b-hf)"),
        ({"preset": "paper"}, "ircot_ns", "LLaVA NS Res"),
        ({"model": "ollama:gpt-4-1106-vision-preview"}, "ircot", "GPT4-V"),
    ],
)
def test_a_label_never_suggests_a_model_that_did_not_run(config, method, label):
    assert Study(load_settings(config)).paper_label(method) == label


def test_the_default_judge_is_the_ranker_where_it_knows_the_language():
    assert [load_settings({"language": code}).judging_model for code in ("en", "ja")] == [None, "eye"]


@pytest.mark.parametrize(("judge", "calls"), [({}, 1), ({"model": "ranker"}, 17)])
def test_the_estimate_counts_the_captions_that_are_sampled_for_the_judge(judge, calls):
    study = Study(load_settings({"model": "ollama:seer", "table2": ["simple"], "judge": judge}))

    assert sum(each.per_picture for each in planned_calls(study)) == calls


def test_a_row_without_its_bias_says_so():
    study = Study(load_settings({"beta": 0}))

    assert study.paper_label("ircot_lb") == "GPT4-V LB (stand-in: SmolLM3-3B) (off: beta is 0)"
    assert (study.title("ircot_lb"), study.title("ircot")) == ("IRCoT + bias (off: beta is 0)", "IRCoT")


def test_a_misnamed_prompt_is_pointed_out(tmp_path, caplog):
    (tmp_path / "stepwise").mkdir()
    for name in ("simple", "simpel"):
        (tmp_path / f"stepwise/{name}.yaml").write_text("question: Hello")

    assert planned({"prompts": tmp_path})["simple"][0].prompt.question == "Hello"
    assert ["simpel.yaml" in message for message in caplog.messages] == [True]


def test_only_our_own_downloads_are_left_out_of_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "datasets/mine.png",
        "cache/mine.png",
        "datasets/newyorker/1.png",
        "cache/v1/previews/a.avif",
    ):
        draw_blocks(tmp_path / name, 0)

    assert list(Study(load_settings({"images": "."})).pictures.find()) == [
        "cache/mine.png",
        "datasets/mine.png",
    ]


def test_the_manual_names_every_key():
    manual = (DEFAULTS.parent / "docs/configuration.md").read_text()
    defaults = read_config(DEFAULTS)
    named_by_the_user = ("models", "adapters", "methods", "datasets")
    sections = (
        value for key, value in defaults.items() if isinstance(value, dict) and key not in named_by_the_user
    )

    assert [key for section in (defaults, *sections) for key in section if f"`{key}`" not in manual] == []
