"""Routes below /api/."""

from django.urls import path
from django.views.decorators.cache import never_cache
from drf_spectacular.views import SpectacularAPIView

from annotation.api import views

_ROUTES = {
    "v1/": (views.Root, "root"),
    "v1/datasets/": (views.Datasets, "datasets"),
    "v1/datasets/<int:pk>/": (views.OneDataset, "dataset"),
    "v1/versions/": (views.Versions, "versions"),
    "v1/versions/<int:pk>/": (views.OneVersion, "version"),
    "v1/versions/<int:pk>/rows/": (views.Rows, "rows"),
    "v1/versions/<int:pk>/export.<str:extension>": (views.Export, "export"),
    "v1/encoders/": (views.Encoders, "encoders"),
    "v1/runs/": (views.Runs, "runs"),
    "v1/runs/<int:pk>/": (views.OneRun, "run"),
    "v1/runs/<int:pk>/plot.png": (views.Plot, "plot"),
    "schema/": (SpectacularAPIView, "schema"),
}

urlpatterns = [
    path(route, never_cache(view.as_view()), name=f"api-{name}")
    for route, (view, name) in _ROUTES.items()
]
