from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import table_of
from wisecrack.sarcasm.bart import Bart, is_bart
from wisecrack.sarcasm.consequences import ask_consequences, comet_consequences
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job
from wisecrack.steps.lexicon_input import lexicon_of


def run(job: Job, prompt: Prompt, seed: int) -> None:
    rows = job.with_pictures(job.read("first_sentences")).to_dicts()
    checkpoint = job.checkpoint("consequence")
    if not job.model_facts()["server"] and is_bart(checkpoint):
        results = comet_consequences(rows, Bart(checkpoint, job.precision(), job.cache), lexicon_of(job))
    else:
        results = ask_consequences(rows, asker(job, "consequence", seed), prompt)
    job.write(table_of(results, ["sentiment", "first_sentence", "consequence"]))
