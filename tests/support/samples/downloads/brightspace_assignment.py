from tests.support.samples.archives import as_html, brightspace_index
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download


def downloads(sitting):
    names = {one: f"{one.last}, {one.first}" for one in sitting.writers}
    for layout, joint in {"nested": "/", "flat": " - "}.items():
        files = brightspace_index({name: [""] for name in names.values()}) | {
            f"{one.number}-77 - {one.name} - Mar 4, 2026 915 AM{joint}essay.txt": one.answers[0]
            for one in sitting.writers
        }
        yield Download(f"{layout}.zip", as_zip(files), questions=1, has_wording=False)
    typed = brightspace_index({name: [as_html(one.answers[0])] for one, name in names.items()})
    yield Download("typed.zip", as_zip(typed), questions=1, has_wording=False)
