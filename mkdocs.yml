site_name: essaygrade
strict: true
theme:
  name: readthedocs
  highlightjs: false  # it would come from another site
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - tutorial.md
  - glossary.md
  - For teachers:
      - teachers/uploading.md
      - teachers/short-answers.md
      - teachers/essays.md
      - teachers/criteria.md
      - teachers/grading.md
      - teachers/team.md
      - teachers/students.md
      - teachers/audit.md
      - teachers/releasing.md
      - teachers/next-year.md
      - teachers/regrades.md
      - teachers/sharing.md
      - teachers/files.md
  - For administrators:
      - administrators/running.md
      - administrators/accounts.md
      - administrators/deploying.md
      - administrators/moodle.md
      - administrators/canvas.md
      - administrators/label-studio.md
      - administrators/backups.md
      - administrators/privacy.md
      - administrators/translating.md
  - For researchers:
      - researchers/datasets.md
      - researchers/annotating.md
      - researchers/api.md
      - researchers/models.md
      - researchers/library.md
      - researchers/papers.md
      - researchers/benchmarks.md
