"""Routes of the research pages and the API."""

from django.urls import URLPattern, URLResolver, include, path

from annotation.views import (
    accounts,
    adjudication,
    benchmarks,
    codebook,
    course,
    datasets,
    inviting,
    projects,
)

_dataset = [
    path("", datasets.home, name="dataset"),
    path("terms", datasets.change_terms, name="terms"),
    path("delete", datasets.delete, name="delete-dataset"),
    path("annotation", projects.overview, name="annotation"),
    path("send", projects.send, name="send-essays"),
    path("invite", inviting.by_researcher, name="invite-annotator"),
    path("sync", projects.sync, name="sync"),
    path("sync/status", projects.sync_status, name="sync-status"),
    path("options", projects.options, name="annotation-options"),
    path("annotations/<int:annotation_id>/restore", projects.restore, name="count-again"),
    path("labels/", codebook.codebook, name="codebook"),
    path("labels/<int:label_id>", codebook.label, name="label"),
    path("labels/<int:label_id>/merge", codebook.merge, name="merge-label"),
    path("labels/<int:label_id>/drop", codebook.drop, name="drop-label"),
    path("spellings/<int:spelling_id>/restore", codebook.restore, name="restore-label"),
    path("adjudication", adjudication.adjudication, name="adjudication"),
    path("essays/<int:essay_id>/<int:position>", adjudication.decide, name="decide-gold"),
    path("versions/", datasets.versions, name="versions"),
    path("versions/freeze", datasets.freeze_version, name="freeze"),
    path("versions/<int:number>/", datasets.version, name="version"),
    path("versions/<int:number>/export.<str:extension>", datasets.download, name="download"),
    path("versions/<int:number>/annotate", projects.annotate_cohort, name="annotate-cohort"),
    path("versions/<int:number>/benchmark", benchmarks.start, name="start-run"),
]

_research: list[URLPattern | URLResolver] = [
    path("", datasets.datasets, name="research"),
    path("import", datasets.import_files, name="import-dataset"),
    path("datasets/<int:dataset_id>/", include(_dataset)),
    path("runs/compare", benchmarks.compare, name="compare-runs"),
    path("runs/<int:run_id>/", benchmarks.run, name="run"),
    path("runs/<int:run_id>/plot.png", benchmarks.plot, name="run-plot"),
    path("tokens/", accounts.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke", accounts.revoke, name="revoke-token"),
    path("settings/", accounts.research_settings, name="research-settings"),
    path("settings/invitation", inviting.by_administrator, name="invitation"),
    path("settings/projects/<int:project_id>/gone", accounts.give_up, name="give-up"),
    path("settings/inviters", inviting.set_inviters, name="set-inviters"),
]

_course = [
    path("research/", course.research_use, name="research-use"),
    path("research/allow", course.allow, name="allow-research"),
    path("research/<int:question_id>/terms", course.terms, name="research-terms"),
    path("research/<int:question_id>/end", course.end, name="end-research"),
    path("research/<int:question_id>/masked", course.preview, name="masked"),
    path("research/names/<int:name_id>/unmask", course.unmask, name="unmask"),
    path("research/exclude", course.exclude, name="exclude"),
    path("research/exclusions/<int:exclusion_id>/lift", course.include, name="include"),
    path("research/seed", course.seed, name="seed"),
]

urlpatterns = [
    path("research/", include(_research)),
    path("courses/<int:course_id>/", include(_course)),
    path("api/", include("annotation.api.urls")),
]
