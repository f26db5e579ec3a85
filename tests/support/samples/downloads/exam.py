from tests.support.samples.archives import as_tar, exam_summary
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download


def downloads(sitting):
    files = exam_summary(dict(enumerate(sitting.questions, 99))) | {
        f"70/{question}/{one.number}-8{one.number}/vastaus.txt": text
        for one in sitting.writers
        for question, text in enumerate(one.answers, 99)
    }
    yield Download("exam.tar.gz", as_tar(files))
    yield Download("exam.tar", as_tar(files, "w"))
    yield Download("wrapped.zip", as_zip({"Exam/exam.tar.gz": as_tar(files)}))
