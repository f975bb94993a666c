#!/bin/sh
# Runs a TypeScript file, which Node 20 can't do by itself. Call it from the top of the checkout.
set -eu
script=dist/scripts/$$.mjs
trap 'rm -f "$script"' EXIT
node_modules/.bin/esbuild "$1" --bundle --platform=node --format=esm --packages=external --log-level=error \
  --define:LEDGERLINE_VERSION="\"$(tr -d '[:space:]' <VERSION)\"" --outfile="$script"
shift
node "$script" "$@"
