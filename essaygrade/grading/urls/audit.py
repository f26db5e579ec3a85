"""Routes of the blind audit."""

from django.urls import URLPattern

assessment: list[URLPattern] = []
