#!/bin/sh
# Runs the Ledgerline release that this project has applied. "ledgerline adapt" writes this file.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
LEDGERLINE_RELEASE=$here/../releases/@version@
if [ ! -f "$LEDGERLINE_RELEASE/hooks/launch.sh" ]; then
  LEDGERLINE_RELEASE=$(git rev-parse --git-common-dir 2>/dev/null)/ledgerline/releases/@version@
fi
if [ ! -f "$LEDGERLINE_RELEASE/hooks/launch.sh" ]; then
  echo "ledgerline: .ledgerline/releases/@version@ is missing. Restore it from git, or stage it again with ./install.sh." >&2
  exit 3
fi
# shellcheck source=/dev/null
. "$LEDGERLINE_RELEASE/hooks/launch.sh"
