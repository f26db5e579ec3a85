from essaygrade.jobs.kinds import SCHEDULES, JobKind, register

SYNC_JOB = register("sync", JobKind("annotation.workflow.syncing.sync"))
UPKEEP_JOB = register("exclusions", JobKind("annotation.withdrawal.upkeep.keep_up"))
BENCHMARK_JOB = register("benchmark", JobKind("annotation.gold.benchmarks.measure"))
SCHEDULES.extend(["annotation.projects.poll", "annotation.withdrawal.upkeep.watch_courses"])
