"""Routes for looking across a class: search, comparison and the report."""

from django.urls import URLPattern

question: list[URLPattern] = []
