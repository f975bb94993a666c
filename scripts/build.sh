#!/bin/sh
# Builds dist/release and dist/library, unless they are already built from the same files.
set -eu
case $0 in */*) CDPATH='' cd -- "${0%/*}/.." ;; *) cd .. ;; esac

fail() {
  echo "ledgerline: $1" >&2
  exit 2
}

command -v node >/dev/null 2>&1 || fail "Node is not on the PATH. Install Node 20 or newer."
node_version=$(node --version)
case $node_version in
  v[2-9][0-9].* | v[1-9][0-9][0-9].*) ;;
  *) fail "Ledgerline needs Node 20 or newer, and this is $node_version. Upgrade Node." ;;
esac

digest='const fs = require("fs"), hash = require("crypto").createHash("sha1");
for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean).sort()) hash.update(path).update(fs.readFileSync(path));
console.log(hash.digest("hex"));'
stamp=$(find src hooks templates scripts VERSION ADAPT.md RELEASE-NOTES.md LICENSE package-lock.json -type f | node -e "$digest")
if [ -f dist/release/SHA256SUMS ] && [ -d dist/library ] && [ "$(cat dist/stamp 2>/dev/null)" = "$stamp" ]; then exit 0; fi

# npm writes node_modules/.package-lock.json last, so a newer package-lock.json has not been installed.
if [ ! -d node_modules/esbuild ] || [ ! -d node_modules/fflate ] ||
  [ -n "$(find package-lock.json -newer node_modules/.package-lock.json 2>/dev/null)" ]; then
  command -v npm >/dev/null 2>&1 || fail "npm is not on the PATH, and a build needs it."
  echo "Installing the build tools..." >&2
  # Under "npm install -g", npm's own settings reach this script, and would send the tools to the global folder.
  npm install --no-save --global=false --location=project --prefix "$PWD" \
    --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
fi

sh scripts/run-ts.sh scripts/build.ts
echo "$stamp" >dist/stamp
