"""What each kind of job runs. Named here, since the jobs app may import none of it."""

HANDLERS = {
    "analysis": "essaygrade.analysis.pipeline.analyse",
    "second-stage": "essaygrade.grading.learning.answer_job.read_answers",
    "sentence-reading": "essaygrade.grading.learning.sentence_job.read_sentences",
    "encode": "essaygrade.analysis.encoding.encode_waiting",
    "roster": "lti.roster.sync.sync_job",
    "pull": "lti.pull.job.pull",
    "preview": "lti.release.previewing.preview",
    "release": "lti.release.sending.send",
    "sync": "annotation.workflow.syncing.sync",
    "exclusions": "annotation.withdrawal.upkeep.keep_up",
    "benchmark": "annotation.gold.benchmarks.measure",
    "retention": "essaygrade.privacy.retention.apply_retention",
}
# Called every few seconds, to queue what is due.
SCHEDULES = [
    "annotation.projects.poll",
    "annotation.withdrawal.upkeep.watch_courses",
    "essaygrade.privacy.retention.watch_retention",
    "essaygrade.privacy.disk_and_caches.watch_erasures",
]
