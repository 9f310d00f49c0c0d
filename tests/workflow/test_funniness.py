"""Another system's captions, entered from a table and judged, on a contest that is served on loopback."""

import random
import re

import polars as pl
import pytest

from drawing import draw_blocks
from loopback_server import LoopbackServer
from loopback_sources import picture, serve, zipped
from studies import Study, chains_in, tiny_settings
from wisecrack.voting.available import available_tasks
from wisecrack.voting.settings import Voting

CONTESTS = range(900, 907)
WORDS = ["boss", "lunch", "late", "again", "my", "your", "the", "hat", "is", "never", "call", "home"]


def lines(word, count, seed):
    chance = random.Random(seed)
    return [" ".join([*chance.sample(WORDS, 5), word]) for _ in range(count)]


def archive():
    """Its crowd laughs only at walruses."""
    files = {}
    for number in CONTESTS:
        captions = lines("walrus", 10, number) + lines("papers", 30, -number)
        rows = pl.DataFrame({"caption": captions, "score": [2 - place / 100 for place in range(40)]})
        files[f"api/contests/summaries/{number}_summary_KLUCB.csv"] = rows.write_csv()
        files[f"api/contests/info/{number}/{number}.jpg"] = picture(number)
    return zipped(files)


def entered(path, rows):
    pl.DataFrame(rows, ["image", "caption"], orient="row").write_csv(path)
    return {"kind": "file", "captions": str(path)}


@pytest.fixture(scope="module")
def contest(tmp_path_factory, tiny, tiny_judges):
    folder = tmp_path_factory.mktemp("contest")
    witty = [(f"{n}.jpg", line) for n in CONTESTS[1:] for line in lines("walrus", 3, f"witty {n}")]
    dull = [(str(n), lines("papers", 1, f"dull {n}")[0]) for n in CONTESTS]
    with serve() as server:
        server.files["/ratings.zip"] = archive()
        study = Study(folder / "study").configure(
            models=tiny_settings(tiny)["models"] | tiny_judges,
            datasets={"use": "contest", "ratings": {"archive": {"address": f"{server.address}/ratings.zip"}}},
            methods={
                "witty": entered(folder / "witty.csv", witty) | {"chosen_by": "ranker"},
                "dull": entered(folder / "dull.csv", dull),
            },
            table2=["dull", "witty"],
            judge={"model": "ranker"},
        )
        return study, study.snakemake("all", "results/table2.tex", "results/funniness.tex")


def rows_of(study):
    return {(row["method"], row["against"]): row for row in study.table("funniness").to_dicts()}


def test_a_table_of_captions_is_a_row_and_its_gaps_are_counted(contest):
    study, printed = contest
    table = study.table("table2")

    assert table.select("method", "n_images", "n_failed").rows() == [("dull", 6, 0), ("witty", 6, 1)]
    assert "contest/900.jpg: witty.csv has no caption for this picture" in printed.stderr
    assert study.table("captions/witty")["caption"][1] == lines("walrus", 1, "witty 901")[0]


def test_it_is_in_the_gallery_and_the_votes(contest):
    results = contest[0].folder / "results"
    voting = Voting(folder="votes", pictures=None, best_of=["dull", "witty"], against_reference="witty")

    runners_up = chains_in(results / "gallery.html")[1][1]["runnersUp"]
    assert [text for text, _ in runners_up] == lines("walrus", 3, "witty 901")[1:]
    assert len(available_tasks(results, voting, ["egrm"], 0).questions["best"]) == 6


def test_each_method_is_set_against_the_bands_that_the_contests_have(contest):
    rows = rows_of(contest[0])

    assert list(rows) == [(method, band) for method in ("dull", "witty") for band in ("top10", "median")]
    witty, dull = rows["witty", "median"], rows["dull", "top10"]
    assert (witty["win_rate"], witty["group_size"], witty["p"]) == (1, 3, pytest.approx(2 / 2**6))
    assert (dull["win_rate"], dull["group_size"], dull["p_vs_baseline"]) == (0, 1, None)
    assert (witty["chosen_by_judge"], dull["chosen_by_judge"]) == (True, False)
    assert (witty["crowd_pairs"], witty["crowd_groups"], witty["note"]) == (700, 7, None)
    assert witty["judge_accuracy_low"] > 0.9


def test_table_2_has_the_headline(contest):
    study, _ = contest
    headlines = study.table("table2").select("win_rate", "win_rate_against").rows()

    assert headlines == [(rows_of(study)[name, "top10"]["win_rate"], "top10") for name in ("dull", "witty")]


def test_win_rates_reach_the_terminal_and_latex_with_their_judge(contest):
    study, printed = contest
    table2, funniness = (
        (study.folder / f"results/{name}.tex").read_text() for name in ("table2", "funniness")
    )

    assert re.search(r"witty \* +median +1.000 \[0.610, 1.000\]", printed.stdout)
    assert re.search(r"dull & .* & 0.000 & 6.0 ", table2)
    assert r"Group size & Top ten $\uparrow$ & Median $\uparrow$" in funniness
    assert re.search(r"witty\$\^\\dagger\$ & 3.0 & [\d.]+ & 1.000 ", funniness)
    assert all("agrees with the crowd on" in text for text in (printed.stdout, table2, funniness))


def fond_of_walruses(prompt, _):
    first, second = re.split(r"\n2\. |\nTeam 2:", prompt)
    return "2" if second.count("walrus") > first.count("walrus") else "1"


@pytest.mark.slow
def test_a_model_gives_verdicts_only_if_it_is_clearly_above_chance(contest, tmp_path):
    study = contest[0].copy_to(tmp_path / "study")
    with LoopbackServer() as server:

        def judged_by(name, says):
            server.says = says
            models = {"models": {name: {"source": name, "server": {"url": server.url}}}}
            (study.folder / "judge.yaml").write_text(str(models | {"judge": {"model": name}}))
            return study.snakemake("results/funniness.csv", "--configfile", "judge.yaml"), rows_of(study)

        _, rows = judged_by("reader", fond_of_walruses)
        assert [row["win_rate"] for row in rows.values()] == [0, 0.5, 0.5, 1]
        assert rows["witty", "top10"]["p_vs_baseline"] == pytest.approx(2 / 2**6)
        assert not rows["witty", "top10"]["chosen_by_judge"]

        printed, rows = judged_by("guesser", lambda *_: "1")
        assert {row["win_rate"] for row in rows.values()} == {None}
        assert "no verdict: the judge agrees with the crowd on 50% of 200 pairs" in printed.stderr


def judged_by_the_shipped_ranker(folder, **captions):
    """The one row of two methods, each with a caption for three pictures that nobody has rated."""
    names = [draw_blocks(folder / "pictures" / f"{seed}.png", seed).name for seed in range(3)]
    methods = {
        name: entered(folder / f"{name}.csv", list(zip(names, own, strict=True)))
        for name, own in captions.items()
    }
    study = Study(folder / "study").configure(
        images=str(folder / "pictures"), splits={"train": 0, "dev": 0}, methods=methods, table2=list(methods)
    )
    study.snakemake("results/funniness.csv")
    return study.table("funniness").row(by_predicate=pl.lit(True), named=True)


@pytest.mark.slow
def test_without_rated_captions_the_shipped_ranker_compares_with_the_baseline(tmp_path):
    jokes = ["The walrus insists on a window seat.", "I'm told it's a teal phase.", "We prefer 'pre-melted'."]

    row = judged_by_the_shipped_ranker(tmp_path, junk=["asdf qwer zxcv"] * 3, jokes=jokes)

    assert (row["method"], row["against"], row["win_rate"], row["p"]) == ("jokes", "junk", 1, 0.25)
    assert row["judge_accuracy_low"] > 0.5


@pytest.mark.slow
def test_the_shipped_ranker_gives_no_verdict_on_captions_that_it_learned(tmp_path, shared):
    best = pl.read_parquet(shared / "data/newyorker/ratings.parquet").filter(rank=1)["caption"][:3]

    row = judged_by_the_shipped_ranker(tmp_path, people=best, ours=["A walrus in Leeds."] * 3)

    assert row["win_rate"] is None
    assert "trained on the captions of people" in row["note"]
