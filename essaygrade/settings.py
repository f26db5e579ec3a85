"""Django's settings. docs/administrators/running.md lists the environment variables."""

import gc
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import SimpleLazyObject
from django.utils.translation import to_language

from essaygrade.core import env_values, home, languages
from essaygrade.core.mail_server import mail_server

env = environ.Env()
_PACKAGE = Path(__file__).resolve().parent

# By default a request's objects are soon taken for long-lived, which brings on full collections.
# Each of those walks every imported library, and takes longer than a request.
gc.set_threshold(20_000)
# NumPy's threads wait for each other, which slows re-ranking whenever another core is busy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Not env.bool, to which a misspelt "true" would mean no.
PRODUCTION = env.str("ESSAYGRADE_PRODUCTION", "").lower() not in ("", "0", "false", "no", "off")
SITE_URL: str = env.str("ESSAYGRADE_URL", "").rstrip("/")
PRODUCTION |= bool(SITE_URL) and not env_values.is_loopback(urlsplit(SITE_URL).hostname or "")
IS_HTTPS = SITE_URL.startswith("https:")
PROXIES = env_values.whole_number("ESSAYGRADE_PROXIES", IS_HTTPS)
ENCODER: str | None = env.str("ESSAYGRADE_ENCODER", "") or None
CROSS_ENCODER: str | None = env.str("ESSAYGRADE_CROSS_ENCODER", "") or None
PREDICTOR: str | None = env.str("ESSAYGRADE_PREDICTOR", "") or None
PANDOC: str = env.str("ESSAYGRADE_PANDOC", "")
LMS_TIMEOUT = env_values.seconds("ESSAYGRADE_LMS_TIMEOUT", 30)
SYNC_SECONDS = env_values.seconds("ESSAYGRADE_SYNC_SECONDS", 60)
BENCHMARK_ENCODERS: list[str] = env.list("ESSAYGRADE_BENCHMARK_ENCODERS", default=[])
JOB_CLAIM_SECONDS = env_values.seconds("ESSAYGRADE_JOB_CLAIM_SECONDS", 20)

DEBUG = env.bool("ESSAYGRADE_DEBUG", False)
GIVEN_SECRET_KEY: str = env.str("ESSAYGRADE_SECRET_KEY", "")
# Lazy, so that commands which store nothing leave no key behind.
SECRET_KEY = GIVEN_SECRET_KEY or SimpleLazyObject(home.secret_key)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if IS_HTTPS:
    # Inside an LMS's frame every request is cross-site.
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SESSION_COOKIE_SAMESITE = CSRF_COOKIE_SAMESITE = "None"
SESSION_COOKIE_NAME = "essaygrade_session"
CSRF_COOKIE_NAME = "essaygrade_csrf"
SESSION_COOKIE_AGE = 12 * 60 * 60
if PRODUCTION and IS_HTTPS:
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
SILENCED_SYSTEM_CHECKS = [
    # X-Frame-Options cannot name an LMS. lti.launch.framing sends frame-ancestors instead.
    "security.W002",
    # HSTS for subdomains, and preloading, bind other sites. That is for the domain's owner.
    "security.W005",
    "security.W021",
]

INSTALLED_APPS = [
    "essaygrade.benchmarks",
    "essaygrade.operations",
    "essaygrade.manual",
    "essaygrade.accounts",
    "lti",
    "annotation",
    "essaygrade.privacy",
    "essaygrade.private_links",
    "essaygrade.grading",
    "essaygrade.analysis",
    "essaygrade.answers",
    "essaygrade.jobs",
    "essaygrade.courses",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_dramatiq",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
]

MIDDLEWARE = [
    "essaygrade.operations.serving.content_policy.content_policy",
    "django.middleware.security.SecurityMiddleware",
    "lti.launch.cookies.partition_cookies",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "essaygrade.courses.access.SignInRequiredMiddleware",
    "lti.launch.sessions.CourseAccountMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "lti.launch.framing.frame_policy",
    # Last, since it calls the view itself.
    "essaygrade.operations.serving.sign_in_limits.SignInLimitMiddleware",
]

ROOT_URLCONF = "essaygrade.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PACKAGE.parent / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "essaygrade.core.page_parts",
                "essaygrade.grading.path.tags",
                "essaygrade.grading.criteria.tags",
                "essaygrade.grading.web.tags",
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

MANUAL = _PACKAGE.parent / "docs"

STATIC_URL = "/static/"
STATICFILES_DIRS = [_PACKAGE / "static"]
# Served straight from the installed packages, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, dict[str, Any]] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": home.path() / "db.sqlite3"}
}
if env.str("DATABASE_URL", ""):
    DATABASES["default"] = env_values.database("DATABASE_URL")
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # Unmapped, reading an analysis's other columns copies all its vectors on the way to them.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=1000000000;"
        # Or an erased student would live on in pages that earlier edits freed.
        " PRAGMA secure_delete=ON",
        # A transaction that starts by reading cannot wait for the write lock later.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    # Each thread keeps its connection, and replaces it if the server has restarted.
    DATABASES["default"].setdefault("CONN_MAX_AGE", 600)
    DATABASES["default"].setdefault("CONN_HEALTH_CHECKS", True)
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# No retries or time limits here: essaygrade.jobs keeps that state in the database.
DRAMATIQ_BROKER: dict[str, Any] = {
    "BROKER": "dramatiq.brokers.stub.StubBroker",
    "OPTIONS": {},
    "MIDDLEWARE": ["django_dramatiq.middleware.DbConnectionsMiddleware"],
}
REDIS_URL: str = env.str("REDIS_URL", "")
if REDIS_URL:
    from redis import Redis

    DRAMATIQ_BROKER["BROKER"] = "dramatiq.brokers.redis.RedisBroker"
    # A page must not hang on a broker that is down.
    try:
        _redis = Redis.from_url(REDIS_URL, socket_connect_timeout=2, socket_timeout=5)
    except ValueError:
        raise ImproperlyConfigured("REDIS_URL must be like redis://host:6379/0.") from None
    DRAMATIQ_BROKER["OPTIONS"] = {"client": _redis}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotation.api.access.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["annotation.api.access.IsResearcher"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "annotation.api.conventions.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.conventions.explain",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "essaygrade research API",
    "DESCRIPTION": "Gold datasets, their exports, and benchmark runs.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
}

AUTH_USER_MODEL = "courses.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "courses"
LOGOUT_REDIRECT_URL = "sign-in"

_mail = mail_server(SITE_URL)
EMAIL_HOST, EMAIL_PORT = _mail.host, _mail.port
EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail.user, _mail.password
EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.uses_starttls, _mail.uses_tls
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = _mail.sender

# The upload form has five fields for each question in the file, and one for each column.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 11_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024 * 1024
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "essaygrade.core.upload_handler.NamelessFileHandler",
]

# The site's own catalogues come first, so they can also reword the package's.
LOCALE_PATHS = [home.path() / "locale", _PACKAGE / "locale"]
LANGUAGES = languages.offer_languages(LOCALE_PATHS)
LANGUAGE_CODE = to_language(env.str("ESSAYGRADE_LANGUAGE", "") or languages.SOURCE_LANGUAGE)
FORMAT_MODULE_PATH = "essaygrade.core.number_formats"

TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
        "bs4": {"level": "ERROR"},
    },
}
