# What .ci/run and .ci/full share. They need a Debian machine with Python 3.11 or later.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# With this set, a test fails instead of skipping when it lacks a program that it needs.
export CI=true

SLOW_SUITES=(test-quality test-label-studio test-services test-large)
declare -A CODE_OF=(
  [test-quality]="ml tests/ml"
  [test-label-studio]="Makefile annotation essaygrade/core/outbound.py essaygrade/core/shapes.py
    templates/annotation tests/label_studio tests/support/label_studio.py"
  [test-services]="deploy Dockerfile */migrations/* essaygrade/settings.py essaygrade/wsgi.py
    essaygrade/analysis essaygrade/core essaygrade/jobs essaygrade/operations essaygrade/privacy
    essaygrade/grading/decisions/actions.py essaygrade/grading/release lti/release tests/services
    tests/support/compose.py tests/support/deployment.py"
  [test-large]="essaygrade/answers/pdf_pages essaygrade/answers/readers essaygrade/benchmarks
    essaygrade/core/capped essaygrade/core/outbound.py
    essaygrade/grading/release essaygrade/jobs lti ml/entailment ml/text tests/support/lms
    $(git grep -l mark.large -- tests)"
)

install_programs() {
  if ! command -v chromium >/dev/null || ! command -v xgettext >/dev/null ||
    ! command -v redis-server >/dev/null || ! command -v caddy >/dev/null ||
    ! command -v phpcs >/dev/null || ! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1; then
    local sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
      caddy chromium gettext php-cli php-codesniffer postgresql redis-server
  fi
}

stage() {
  local start=$SECONDS
  make "$@"
  echo "make $*: $((SECONDS - start)) s"
}

usual_checks() {
  install_programs &
  local installing=$!
  stage setup
  wait $installing
  stage -j2 lint lint-php docs models
  stage test
  stage test-commands
  stage test-browser
}

# A fresh clone cannot tell which commits are new, so .ci/passed/ keeps a digest of the code on
# which each slow suite last passed.
digest() {
  local paths
  read -rd '' -a paths <<<"requirements.txt ${CODE_OF[$1]}" || true
  git ls-files -z --cached --others --exclude-standard -- "${paths[@]}" | LC_ALL=C sort -zu |
    xargs -0 sh -c 'for file; do [ ! -e "$file" ] || sha256sum "$file"; done' - |
    sha256sum | cut -c1-16
}

has_changed() {
  [ "$(digest "$1")" != "$(cat ".ci/passed/$1" 2>/dev/null)" ]
}

slow_suite() {
  local tested
  tested=$(digest "$1")
  stage "$1"
  # Without the public data, its tests were only skipped.
  if [ "$1" = test-quality ] && [ ! -d ../shared/data ]; then return; fi
  mkdir -p .ci/passed
  echo "$tested" >".ci/passed/$1"
}
