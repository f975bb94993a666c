# shellcheck shell=sh
# Sourced by a project's launcher, with $LEDGERLINE_RELEASE set. A hook's sh file decides whether Node has work.
release=${LEDGERLINE_RELEASE:?}

if [ "${1-}" = hook ] && [ -f "$release/hooks/${2-}" ]; then
  hook=$release/hooks/$2
  shift 2
  # shellcheck source=/dev/null
  . "$hook"
  exit
fi

# shellcheck source=hooks/common.sh
. "$release/hooks/common.sh"
run_cli "$@"
