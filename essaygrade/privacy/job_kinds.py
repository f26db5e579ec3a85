from essaygrade.jobs.kinds import SCHEDULES, JobKind, register

RETENTION_JOB = register("retention", JobKind("essaygrade.privacy.retention.apply_retention"))
SCHEDULES.extend(
    [
        "essaygrade.privacy.retention.watch_retention",
        "essaygrade.privacy.disk_and_caches.watch_erasures",
    ]
)
