from essaygrade.jobs.kinds import JobKind, Queue, register

ANALYSIS_JOB = register("analysis", JobKind("essaygrade.analysis.pipeline.analyse"))
ENCODE_JOB = register(
    "encode", JobKind("essaygrade.analysis.encoding.encode_waiting", Queue.URGENT)
)

# These read the rubric, so the app that holds it registers their handlers.
SECOND_STAGE_JOB = "second-stage"
SENTENCE_READING_JOB = "sentence-reading"
