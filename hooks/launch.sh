# shellcheck shell=sh
# Sourced by a project's launcher, with $LEDGERLINE_RELEASE set. A hook's sh file decides whether Node has work.
release=${LEDGERLINE_RELEASE:?}

if [ "${1-}" = hook ] && [ -f "$release/hooks/${2-}" ]; then
  # "doctor" asks whether git gets this far. The answer is a failure, so it can never pass for a verdict.
  if [ -n "${LEDGERLINE_PROBE-}" ]; then
    echo "ledgerline: probe answered" >&2
    exit 3
  fi
  hook=$release/hooks/$2
  shift 2
  # shellcheck source=/dev/null
  . "$hook"
  exit
fi

# shellcheck source=hooks/common.sh
. "$release/hooks/common.sh"
run_cli "$@"
