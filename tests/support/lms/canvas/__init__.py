"""A simulated Canvas, written from its source and documentation. It has never met a real one."""

from contextlib import ExitStack

from ..server import Server
from .api import API_SCOPES
from .lti import CanvasLti
from .members import Members
from .new_quizzes import NewQuizzes
from .quiz import Draw, Question, choice, essay, short_answer, upload
from .quizzes import Quizzes

__all__ = [
    "API_SCOPES",
    "Draw",
    "FakeCanvas",
    "Question",
    "choice",
    "essay",
    "short_answer",
    "upload",
]


class FakeCanvas(Members, NewQuizzes, Quizzes, CanvasLti):
    """One school. `separate_sso` moves its LTI sign-in to another port, as hosting does."""

    def __init__(self, issuer="https://canvas.instructure.com", separate_sso=False, **options):
        super().__init__(issuer, **options)
        options.pop("name", None)
        self.file_store = Server(**options)
        self._others = [self.file_store]
        if separate_sso:
            sso = Server(**options)
            sso.respond, self.sso_url = self.respond, sso.url
            self._others.append(sso)
        self.add_oauth_routes()
        self.add_file_routes()
        self.add_assignment_routes()
        self.add_quiz_routes()
        self.add_new_quiz_routes()

    def __enter__(self):
        self._running = ExitStack()
        for server in self._others:
            self._running.enter_context(server)
        return super().__enter__()

    def __exit__(self, *exception):
        with self._running:
            super().__exit__(*exception)
