from essaygrade.grading.job_kinds import PREVIEW_JOB, RELEASE_JOB
from essaygrade.jobs.kinds import JobKind, Queue, register

ROSTER_JOB = register("roster", JobKind("lti.roster.sync.sync_job", Queue.LMS))
PULL_JOB = register("pull", JobKind("lti.pull.job.pull", Queue.LMS, adds_answers=True))
register(PREVIEW_JOB, JobKind("lti.release.previewing.preview", Queue.LMS))
register(RELEASE_JOB, JobKind("lti.release.sending.send", Queue.LMS))
