"""Files, as the pages and the API both send them."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.gold.exporting import export, extensions
from annotation.models import BenchmarkRun, Version


def version_file(version: Version, extension: str) -> HttpResponse:
    if extension not in extensions(version):
        raise Http404
    file = export(version, extension)
    disposition = content_disposition_header(True, file.name)
    return HttpResponse(file.content, file.media_type, headers={"Content-Disposition": disposition})


def plot_response(run: BenchmarkRun) -> HttpResponse:
    if run.plot is None:
        raise Http404
    return HttpResponse(bytes(run.plot), "image/png")
