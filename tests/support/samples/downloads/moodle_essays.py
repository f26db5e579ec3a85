from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download

LAYOUTS = ("{0}/Question_{1}/", "{0}/Q_{1}_", "Question_{1}/{0}/", "Q_{1}/{0}_")


def downloads(sitting):
    for number, layout in enumerate(LAYOUTS):
        files = {}
        for one in sitting.writers:
            attempt = f"{one.last}_{one.first}_{one.number}_20260304_101500".replace(" ", "_")
            for place, question in enumerate(sitting.questions):
                start = layout.format(attempt, f"{place + 9}_-_Topic_{place}")
                files[f"{start}response.txt"] = one.answers[place]
                files[f"{start}questiontext.txt"] = question
        yield Download(f"essays{number}.zip", as_zip(files))
