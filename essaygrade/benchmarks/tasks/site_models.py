"""The short-answer model as this site's settings make it."""

from django.conf import settings

from essaygrade.analysis.encoding import site_encoder
from ml.encoders import CachingEncoder
from ml.entailment import DEFAULT_CROSS_ENCODER
from ml.evaluation.short_answers.predictions import DefaultModels


def cross_encoder_name() -> str:
    return settings.CROSS_ENCODER or DEFAULT_CROSS_ENCODER


def site_models() -> DefaultModels:
    return DefaultModels(CachingEncoder(site_encoder()), cross_encoder_name())
