from wisecrack.data.sources import Tracked
from wisecrack.models.classifier import Classifier
from wisecrack.prompting.prompts import Prompt
from wisecrack.prompting.rows import table_of
from wisecrack.sarcasm.baselines import neutralise, praise_and_combine
from wisecrack.steps.askers import asker
from wisecrack.steps.job import Job
from wisecrack.steps.lexicon_input import corpus_of, lexicon_of


def run(
    job: Job, classifier: str, corpus: Tracked | None, praise: Prompt, synthesis: Prompt, seed: int
) -> None:
    lexicon = lexicon_of(job)
    sentiment = Classifier(job.checkpoint("sentiment", classifier), job.cache, job.precision(classifier))
    rows = neutralise(job.with_pictures(job.read("first_sentences")).to_dicts(), sentiment, lexicon)
    rows = praise_and_combine(rows, corpus_of(corpus, lexicon), asker(job, "writer", seed), praise, synthesis)
    job.write(table_of(rows, ["caption", "keywords", "praise", "situation"]))
