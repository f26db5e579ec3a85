"""Files, as the pages and the API both send them."""

from django.http import Http404, HttpResponse

from annotation.gold.exporting import export, extensions
from annotation.models import BenchmarkRun, Version
from essaygrade.courses import log
from essaygrade.courses.models import Event, User


def version_file(reader: User, version: Version, extension: str) -> HttpResponse:
    if extension not in extensions(version):
        raise Http404
    file = export(version, extension)
    sent = log.File(file.name, file.content, file.media_type)
    numbers = log.Numbers(dataset=version.dataset_id, version=version.number)
    return log.download(sent, Event.RESEARCH_EXPORTED, reader, version.dataset.course, **numbers)


def plot_response(run: BenchmarkRun) -> HttpResponse:
    if run.plot is None:
        raise Http404
    return HttpResponse(bytes(run.plot), "image/png")
