from wisecrack.data.store import Store
from wisecrack.models.versions import versioned
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import is_ok
from wisecrack.sarcasm.bart import Bart, frames, is_bart
from wisecrack.sarcasm.cbart.writer import CbartWriter, is_cbart
from wisecrack.sarcasm.drafts import Writer, constrained, prompted, write_drafts
from wisecrack.sarcasm.keywords import Keywords, chosen_tags
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job
from wisecrack.steps.lexicon_input import lexicon_of


def run(
    job: Job,
    name: str,
    kind: Keywords,
    most_tags: int,
    named_only: bool,
    wanted: int,
    prompt: Prompt,
    seed: int,
) -> None:
    lexicon = lexicon_of(job)
    rows = job.with_pictures(job.read("scenes")).to_dicts()
    if job.has("tags"):
        detected = dict(job.read("tags").select("image_id", "tags").iter_rows())
        for row in filter(is_ok, rows):
            nouns = [word.lower() for word, tag in lexicon.tagged(row["sentiment"]) if tag.startswith("NN")]
            row["tags"] = chosen_tags(detected[row["image_id"]], nouns, named_only=named_only)[:most_tags]
    job.write(write_drafts(rows, kind, wanted, _writer(job, f"writer {name}", prompt, seed), lexicon))


def _writer(job: Job, role: str, prompt: Prompt, seed: int) -> Writer:
    checkpoint, precision = job.checkpoint(role), job.precision()
    if job.model_facts()["server"] or not is_bart(checkpoint):
        return prompted(asker(job, role, seed), prompt)
    identity, store = [versioned(checkpoint.revision, "writing"), precision], Store(job.cache, "drafts")
    if is_cbart(checkpoint):
        return constrained(CbartWriter(checkpoint, precision), identity, seed, store)
    return constrained(Bart(checkpoint, precision, job.cache), [*identity, frames()], seed, store)
