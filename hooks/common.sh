# shellcheck shell=sh
# Sourced by every hook and by the launcher, with $release set to the release's folder.

# Sets $git_dir, without a git process where that is plain to see.
# shellcheck disable=SC2034 # the hooks use it
find_git_dir() {
  if [ -z "${GIT_DIR-}" ] && [ -d .git ]; then git_dir=.git; else git_dir=$(git rev-parse --git-dir); fi
}

# Sets $node. A desktop client's PATH often has git but not Node.
find_node() {
  node=node
  command -v node >/dev/null 2>&1 && return
  for node in "$(git config --get ledgerline.node)" /opt/homebrew/bin/node /usr/local/bin/node \
    "${HOME-}/.volta/bin/node" "${HOME-}/.local/share/mise/shims/node" "${HOME-}/.asdf/shims/node" \
    "${HOME-}/.local/share/fnm/aliases/default/bin/node" "${NVM_DIR:-${HOME-}/.nvm}"/versions/node/v[2-9][0-9].*/bin/node; do
    [ -x "$node" ] && return
  done
  echo "ledgerline: Node is not on this PATH ($PATH), so nothing can be checked." >&2
  echo "Install Node 20 or newer. If you have it, run this in a terminal where node works:" >&2
  # shellcheck disable=SC2016 # for the user's shell to expand
  printf '\n    %s\n\n' 'git config ledgerline.node "$(command -v node)"' >&2
  exit 3
}

run_cli() {
  find_node
  # Loading extra certificates triples Node's start-up, and we use no network.
  export LEDGERLINE_CA_CERTS="${NODE_EXTRA_CA_CERTS-}"
  unset NODE_EXTRA_CA_CERTS
  exec "$node" "${release:?}/bin/ledgerline" "$@"
}
