from essaygrade.analysis.job_kinds import SECOND_STAGE_JOB, SENTENCE_READING_JOB
from essaygrade.jobs.kinds import JobKind, register

register(
    SECOND_STAGE_JOB,
    JobKind("essaygrade.grading.learning.answer_job.read_answers", is_low_priority=True),
)
register(
    SENTENCE_READING_JOB,
    JobKind("essaygrade.grading.learning.sentence_job.read_sentences", is_low_priority=True),
)

# The outbox queues these, and the app that can reach a gradebook registers their handlers.
PREVIEW_JOB = "preview"
RELEASE_JOB = "release"
