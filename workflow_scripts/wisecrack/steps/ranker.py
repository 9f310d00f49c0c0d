import logging

from wisecrack.ranking.crowd.encoder import Encoder
from wisecrack.ranking.crowd.training import train, without_pictures
from wisecrack.steps.job import Job

log = logging.getLogger(__name__)


def run(job: Job) -> None:
    ratings = job.read("ratings")
    allowed = without_pictures(ratings, job.pictures("test")["path"], job.cache)
    log.info("training on %d of %d contests", allowed["image_id"].n_unique(), ratings["image_id"].n_unique())
    trained = train(allowed, Encoder(job.checkpoint("ranker"), job.cache, "auto"))
    trained.weights.save(job.outputs["weights"])
    job.write_twins(trained.accuracy)
