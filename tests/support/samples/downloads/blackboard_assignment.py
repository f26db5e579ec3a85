from tests.support.samples.archives import ENGLISH, SPANISH, as_html, blackboard_attempt
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download


def downloads(sitting):
    for words in (ENGLISH, SPANISH):
        files = {}
        for place, one in enumerate(sitting.writers):
            text, user = one.answers[0], f"s_{one.number}"
            work = {"files": {"essay.txt": text}} if place else {"typed": as_html(text)}
            files |= blackboard_attempt(f"{one.name} ({user})", user, words=words, **work)
        yield Download(f"{words[0]}.zip", as_zip(files), questions=1, has_wording=False)
