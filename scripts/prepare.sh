#!/bin/sh
# npm runs this after an install in the checkout, and before it packs a clone for "npm install <git URL>".
set -eu

# Under -g, the npm that prepares the clone also runs as global, and links the package's place to the clone. The clone
# is then deleted, which would leave a dangling command. Only that npm sets this variable.
if [ -n "${_PACOTE_NO_PREPARE_-}" ]; then
  installed=$(npm root --global)/${npm_package_name:?}
  if [ -h "$installed" ] && [ "$(cd -P "$installed" 2>/dev/null && pwd)" = "$(pwd -P)" ]; then
    rm "$installed"
    mkdir "$installed"
  fi
fi

sh scripts/build.sh
husky >&2
