"""The API's endpoints for datasets, versions and benchmark runs."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import generics, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.views import APIView

from annotation.api import serializers as shapes
from annotation.gold.benchmarks import offered_encoders, request_run
from annotation.gold.downloads import plot_response, version_file
from annotation.gold.drafts import rows_of
from annotation.gold.exporting import MEDIA_TYPES
from annotation.gold.importing import Imported, import_dataset
from annotation.gold.versions import require_live
from annotation.models import BenchmarkRun, Dataset, Version
from annotation.researchers import visible_datasets
from essaygrade.courses import log
from essaygrade.courses.access import signed_in_user
from essaygrade.courses.models import Event
from essaygrade.courses.repeats import once

_RETIRED = OpenApiResponse(description="The version has been retired.")
_REFUSED = OpenApiResponse(description="It cannot be done; `detail` says why.")
_VERSIONS = Version.objects.select_related("dataset")
_RUNS = BenchmarkRun.objects.select_related("job").prefetch_related("version").defer("plot")

_Row = TypeVar("_Row", bound=Model)


class _AnyAccept(DefaultContentNegotiation):
    """A file is sent as what it is, and errors as JSON, whatever the client accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class _Visible(generics.GenericAPIView[_Row]):
    """Only of the datasets that the token's holder may see."""

    dataset_field: str

    def get_queryset(self) -> QuerySet[_Row]:
        visible = visible_datasets(signed_in_user(self.request))
        return super().get_queryset().filter(**{f"{self.dataset_field}__in": visible})


class _OfDatasets(_Visible[Dataset]):
    queryset, dataset_field = Dataset.objects.prefetch_related("versions"), "pk"


class _OfVersions(_Visible[Version]):
    queryset, dataset_field = _VERSIONS, "dataset"


class _OfRuns(_Visible[BenchmarkRun]):
    queryset, dataset_field = _RUNS, "version__dataset"


def _narrowed(rows: QuerySet[Any], request: Request, name: str) -> QuerySet[Any]:
    if name not in request.query_params:
        return rows
    field = serializers.IntegerField(min_value=0, max_value=2**62)
    try:
        return rows.filter(**{name: field.run_validation(request.query_params[name])})
    except serializers.ValidationError as error:
        raise serializers.ValidationError({name: error.detail}) from None


class Root(APIView):
    @extend_schema(operation_id="root", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        names = ("datasets", "versions", "encoders", "runs", "schema")
        return Response({name: reverse(f"api-{name}", request=request) for name in names})


class Datasets(_OfDatasets, generics.ListAPIView[Dataset]):
    serializer_class = shapes.DatasetSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=shapes.ImportSerializer, responses={201: shapes.ImportedSerializer, 422: _REFUSED}
    )
    def post(self, request: Request) -> Response:
        """Import a file."""
        posted = shapes.ImportSerializer(data=request.data)
        posted.is_valid(raise_exception=True)
        given = dict(posted.validated_data)
        file, labels = given.pop("file"), given.pop("labels", None)
        files = [(file.name, file), *([("its.labels.json", labels)] if labels else [])]
        warnings = []

        def create() -> str:
            imported = import_dataset(files, importer=signed_in_user(request), **given)
            warnings.extend(imported.warnings)
            return str(imported.dataset.pk)

        dataset = get_object_or_404(self.get_queryset(), pk=once(request, create))
        return Response(shapes.ImportedSerializer(Imported(dataset, warnings)).data, 201)


class OneDataset(_OfDatasets, generics.RetrieveAPIView[Dataset]):
    serializer_class = shapes.DatasetSerializer


@extend_schema(parameters=[OpenApiParameter("dataset", int)])
class Versions(_OfVersions, generics.ListAPIView[Version]):
    serializer_class = shapes.VersionSerializer

    def get_queryset(self) -> QuerySet[Version]:
        return _narrowed(super().get_queryset(), self.request, "dataset")


class OneVersion(_OfVersions, generics.RetrieveAPIView[Version]):
    serializer_class = shapes.VersionSerializer


class Rows(_OfVersions):
    @extend_schema(responses={200: shapes.RowSerializer(many=True), 410: _RETIRED})
    def get(self, request: Request, pk: int) -> Response:
        """The lines of its JSON Lines file."""
        version = self.get_object()
        require_live(version)
        rows: Any = rows_of(version)
        page = self.paginate_queryset(rows)
        numbers = log.Numbers(dataset=version.dataset_id, version=version.number)
        log.record(Event.RESEARCH_READ, signed_in_user(request), version.dataset.course, **numbers)
        return self.get_paginated_response(page)


class Export(_OfVersions):
    content_negotiation_class = _AnyAccept

    @extend_schema(
        parameters=[OpenApiParameter("extension", str, "path", enum=list(MEDIA_TYPES))],
        responses={(200, "*/*"): OpenApiTypes.BINARY, 410: _RETIRED},
    )
    def get(self, request: Request, pk: int, extension: str) -> HttpResponse:
        return version_file(signed_in_user(request), self.get_object(), extension)


class Encoders(generics.ListAPIView[Any]):
    serializer_class = shapes.EncoderSerializer

    def get_queryset(self) -> Any:
        return [{"spec": spec} for spec in offered_encoders()]


class Runs(_OfRuns, generics.ListAPIView[BenchmarkRun]):
    serializer_class = shapes.RunSerializer

    def get_queryset(self) -> QuerySet[BenchmarkRun]:
        return _narrowed(super().get_queryset(), self.request, "version")

    @extend_schema(parameters=[OpenApiParameter("version", int)])
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.list(request)

    @extend_schema(responses={201: shapes.RunSerializer, 410: _RETIRED, 422: _REFUSED})
    def post(self, request: Request) -> Response:
        """Start a run. Ask for it again until its `state` is done or failed."""
        posted = self.get_serializer(data=request.data)
        posted.is_valid(raise_exception=True)
        visible = visible_datasets(signed_in_user(request))
        get_object_or_404(visible, pk=posted.validated_data["version"].dataset_id)
        made = once(request, lambda: str(request_run(**posted.validated_data).pk))
        return Response(self.get_serializer(get_object_or_404(_RUNS, pk=made)).data, 201)


class OneRun(_OfRuns, generics.RetrieveAPIView[BenchmarkRun]):
    serializer_class = shapes.RunSerializer


class Plot(_OfRuns):
    content_negotiation_class = _AnyAccept

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> HttpResponse:
        return plot_response(self.get_object())
