"""Which of an assessment's questions each of the LMS's is."""

from lti.models import Source


class QuestionKeys:
    def __init__(self, source: Source) -> None:
        self._source = source
        stored = source.assessment.questions.values_list("key", "other_keys")
        self._merged = {other: key for key, others in stored for other in others}

    def ours(self, theirs: str) -> str:
        key: str = self._source.question_keys.get(theirs, theirs)
        return self._merged.get(key, key)
