from essaygrade.jobs.kinds import SCHEDULES, JobKind, Queue, register

MAIL_JOB = register("mail", JobKind("essaygrade.accounts.mail.send_letters", Queue.MAIL))
SCHEDULES.extend(
    ["essaygrade.accounts.mail.watch_letters", "essaygrade.accounts.links.forget_expired"]
)
