# shellcheck shell=sh
# Sourced by a project's launcher, with $LEDGERLINE_RELEASE set. Each hook's function decides whether Node has work.
release=${LEDGERLINE_RELEASE:?}

# Sets $git_dir. Git is asked only if .git is not a folder, as in a linked worktree.
find_git_dir() {
  git_dir=${GIT_DIR:-.git}
  [ -d "$git_dir" ] || git_dir=$(git rev-parse --git-dir)
}

# Sets $node to a Node that is new enough, from outside the PATH. $1 says what is wrong with the PATH.
find_other_node() {
  for node in "$(git config --get ledgerline.node)" /opt/homebrew/bin/node /usr/local/bin/node \
    "${HOME-}/.volta/bin/node" "${HOME-}/.local/share/mise/shims/node" "${HOME-}/.asdf/shims/node" \
    "${HOME-}/.local/share/fnm/aliases/default/bin/node" "${NVM_DIR:-${HOME-}/.nvm}"/versions/node/v[2-9][0-9].*/bin/node; do
    [ -x "$node" ] || continue
    case $("$node" --version 2>/dev/null </dev/null) in v[2-9][0-9].* | v[1-9][0-9][0-9].*) return ;; esac
  done
  echo "ledgerline: $1, so nothing can be checked." >&2
  echo "Install Node 20 or newer. If you have it, run this in a terminal where it is on the PATH:" >&2
  # shellcheck disable=SC2016 # for the user's shell to expand
  printf '\n    %s\n\n' 'git config ledgerline.node "$(command -v node)"' >&2
  exit 3
}

# Git Bash rewrites each argument that looks like a path when it starts Node, so the pattern /api/ would arrive as
# C:/Program Files/Git/api/. This converts only a path on a drive, or one that exists in /tmp.
run_from_git_bash() {
  for word; do
    shift
    case $word in --*=*) value=${word#*=} ;; *) value=$word ;; esac
    case $value in
      /[a-zA-Z]/*) place=${value%"${value#/?}"} ;;
      /tmp/?*) place=$value ;;
      *) place= ;;
    esac
    [ ! -e "$place" ] || word=${word%"$value"}$(cygpath -m "$value")
    set -- "$@" "$word"
  done
  export LEDGERLINE_ARG_CONV_EXCL="${MSYS2_ARG_CONV_EXCL-}" MSYS2_ARG_CONV_EXCL='*'
  exec "$node" "$(cygpath -m "$release")/bin/ledgerline" "$@"
}

run_cli() {
  node=node
  # A desktop client's PATH often has git but not Node.
  command -v node >/dev/null 2>&1 || find_other_node "Node is not on this PATH ($PATH)"
  # Loading extra certificates triples Node's start-up, and only "comment" calls a server from Node.
  export LEDGERLINE_CA_CERTS="${NODE_EXTRA_CA_CERTS-}"
  [ "${1-}" = comment ] || unset NODE_EXTRA_CA_CERTS
  case ${MSYSTEM:+${1-}} in
    '' | hook | agent) ;;
    *) if command -v cygpath >/dev/null 2>&1; then run_from_git_bash "$@"; fi ;;
  esac
  exec "$node" "$release/bin/ledgerline" "$@"
}

# The functions from here to pre_commit hard-code no path and no key. They compare git's state with a note that Node
# wrote, and fail on any doubt, so that Node runs. They run in a subshell, so their settings don't reach Node.
tab='	'
newline='
'

# Sets $note to the fields of the note $1, if it is undamaged and this release wrote it. See hook-note.ts.
read_note() {
  set -f
  IFS=' '
  # Git may have pruned the judged tree, and a partial clone would then ask its remote for it.
  export LC_ALL=C GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=none GIT_NO_REPLACE_OBJECTS=1 GIT_REPLACE_REF_BASE=refs/ledgerline-none/
  file=$git_dir/ledgerline/cache/working-$1
  # shellcheck disable=SC3013 # dash, bash and BusyBox all have -nt
  [ -f "$file" ] && [ ! "$release/bin/ledgerline" -nt "$file" ] || return
  { IFS= read -r note && IFS= read -r copy && [ "$note" = "$copy" ]; } <"$file" || return
  while read -r build name; do [ "$name" != bin/ledgerline ] || break; done <"$release/SHA256SUMS"
  [ -n "$build" ] && [ "${note%% *}" = "$build" ] || return
  note=${note#* }
}

# Whether one of the changes $1, as "git diff --name-status" lists them, may be under one of the patterns $2.
may_touch() {
  patterns=$2
  IFS=$newline
  # shellcheck disable=SC2086 # one word a change
  set -- $1
  IFS=$tab
  # Node is faster on a long list, so report a match.
  [ $# -le 200 ] || return 0
  for change; do
    path=${change#*"$tab"}
    case $path in \"*) return 0 ;; esac
    for pattern in $patterns; do
      # shellcheck disable=SC2254 # it is a pattern
      case $path in $pattern | $pattern/*) return 0 ;; esac
    done
  done
  return 1
}

list_changes() {
  exec git -c core.quotePath=false "$@"
}

# Sets $staged to the differences between the index and $1.
read_staged() {
  staged=$(list_changes diff-index --cached --name-status --no-renames --ignore-submodules=none --ita-invisible-in-index "$1" --)
}

# Whether the commit $1 equals the judged tree in every watched path.
is_like_judged() {
  changes=$(list_changes diff-tree -r --name-status --no-renames --ignore-submodules=none "$judged_tree" "$1" --) &&
    ! may_touch "$changes" "$watched_paths"
}

# Whether no line of the message file $1 matches one of the patterns $2.
lacks_keys() {
  count=0
  while IFS= read -r line || [ -n "$line" ]; do
    count=$((count + 20 + ${#line}))
    [ $count -le 20000 ] || return
    for pattern in $2; do
      # shellcheck disable=SC2254 # it is a pattern
      case $line in $pattern) return 1 ;; esac
    done
  done <"$1"
}

# Whether the judge's last clean verdict holds for the commit whose message is in $1. See note-judged.ts.
# shellcheck disable=SC2086 # the note's fields and words are split on purpose
is_already_judged() (
  message=$1
  [ ! -e "$git_dir/MERGE_HEAD" ] && [ ! -e "$git_dir/SQUASH_MSG" ] && [ -f "$message" ] && read_note judged || exit
  set -- $note
  [ $# -eq 8 ] || exit
  judged_tree=$1 judged_parent=$2 watched_paths=$3 watched_status=$4 keys=$5 refs=$6 judged_tips=$7 watched_refs=$8
  IFS=$tab$newline
  lacks_keys "$message" "$keys" && read_staged HEAD || exit

  is_watched=
  case $newline$staged in *"$newline$watched_status$tab"*) is_watched=yes ;; esac
  if may_touch "$staged" "$watched_paths"; then is_watched=yes; fi
  # A change to a watched path skips Node only if it is exactly the commit that pre-commit judged.
  if [ -n "$is_watched" ]; then
    [ "$judged_parent" != "$tab" ] && read_staged "$judged_tree" && [ -z "$staged" ] || exit
    [ "$(git rev-parse HEAD)" = "$judged_parent" ] || exit
  else
    is_like_judged HEAD || exit
  fi

  IFS=$tab$newline
  tips=$(git for-each-ref --format='%(if)%(HEAD)%(then)*%(end)%(refname):%(symref):%(upstream):%(objectname)' $refs) || exit
  set -- $judged_tips
  compared=
  for tip in $tips; do
    [ $# -gt 0 ] || exit
    noted=$1
    shift
    [ -z "$is_watched" ] || [ "$tip" = "$noted" ] || exit
    now=${tip#\*} noted=${noted#\*} commit=${tip##*:}
    [ "${now%:*}" = "${noted%:*}" ] || exit
    if [ "$tip" != "$now" ]; then
      # This is the current branch, which the comparison with HEAD above has covered.
      case $tab$watched_refs$tab in *"$tab${now%%:*}$tab"*) exit 1 ;; esac
    elif [ "$now" != "$noted" ] && [ "$commit" != "$compared" ]; then
      is_like_judged "$commit" || exit
    else
      continue
    fi
    compared=$commit
  done
  [ $# -eq 0 ]
)

# Exits with 0 if nothing that the derived files follow from is staged, and with 10 if only the ledger is.
# See derived-sources.ts.
# shellcheck disable=SC2086 # the note's fields are split on purpose
compare_derived_sources() (
  read_note derived || exit 1
  set -- $note
  [ $# -eq 6 ] || exit 1
  base=$1 revision=$2 noted_id=$3 branch=$4 rule_sources=$5 ledger=$6
  [ "$branch" = "$tab" ] || { read -r _ current <"$git_dir/HEAD" && [ "$current" = "$branch" ]; } || exit 1
  read_staged "$base" || exit 1
  if may_touch "$staged" "$rule_sources"; then exit 1; fi
  [ "$(git rev-parse -q --verify "$revision")" = "${noted_id#"$tab"}" ] || exit 1
  if may_touch "$staged" "$ledger"; then exit 10; fi
)

# Refreshes the derived files.
pre_commit() {
  find_git_dir
  compare_derived_sources 2>/dev/null && exit 0
  if [ $? -eq 10 ]; then run_cli hook pre-commit ledger; fi
  run_cli hook pre-commit
}

# A new merge starts, so drop the message saved from an earlier, refused one. commit-msg does the judging.
pre_merge_commit() {
  find_git_dir
  [ ! -f "$git_dir/ledgerline/merge-message" ] || rm -f "$git_dir/ledgerline/merge-message"
}

# Adds the Ledger line to a merge's or a squash's message. A plain commit needs none.
prepare_commit_msg() {
  find_git_dir
  # Git runs this hook even for a revert or a cherry-pick. commit-msg empties this file, so post-commit can tell if
  # commit-msg was skipped.
  echo yes >"$git_dir/ledgerline-unjudged"
  [ ! -f "$git_dir/SQUASH_MSG" ] || run_cli hook prepare-commit-msg "$@"
  if [ ! -f "$git_dir/MERGE_HEAD" ]; then
    # No other hook can stop a coding agent's revert or cherry-pick. A rebase only replays existing commits.
    if [ -f "$git_dir/MERGE_MSG" ] && [ ! -d "$git_dir/rebase-merge" ]; then run_cli hook prepare-commit-msg "$@"; fi
    exit 0
  fi

  # Skip Node on the first attempt at a merge, if no editor opens and the message clearly has its Ledger line.
  has_line=
  if [ "${1##*/}" = MERGE_MSG ] && [ "${GIT_EDITOR-}" = : ] && [ ! -f "$git_dir/ledgerline/merge-message" ]; then
    subject=
    while IFS= read -r line || [ -n "$line" ]; do
      case $line in
        [![:alnum:][:space:]]* | *'<!--'* | *'```'* | *'~~~'*) run_cli hook prepare-commit-msg "$@" ;;
        Ledger:*) has_line=$subject ;;
      esac
      case $line in *[![:space:]]*) subject=seen ;; esac
    done <"$1"
  fi
  [ -n "$has_line" ] || run_cli hook prepare-commit-msg "$@"
}

# The gate: judges the staged tree together with the message.
commit_msg() {
  find_git_dir
  : >"$git_dir/ledgerline-unjudged"
  is_already_judged "${1-}" 2>/dev/null || run_cli hook commit-msg "$@"
}

# Updates the real index after "git commit <path>", and judges a commit that skipped commit-msg.
post_commit() {
  find_git_dir
  staged=$git_dir/ledgerline/staged-by-hook
  if [ -f "$staged" ]; then
    git --literal-pathspecs reset -q --pathspec-from-file="$staged" --pathspec-file-nul
    rm -f "$staged"
  fi

  if [ -s "$git_dir/ledgerline-unjudged" ] && [ ! -d "$git_dir/rebase-merge" ]; then run_cli hook post-commit; fi
}

# commit-msg can't tell an amend from a new commit, so an amended commit is judged afterwards.
post_rewrite() {
  if [ "${1-}" = amend ]; then run_cli hook post-rewrite </dev/null; fi
}

# Reports commits that a fast-forward landed without a Ledger line. Squashes and true merges are skipped.
post_merge() {
  [ "${1-}" != 1 ] || exit 0
  # shellcheck disable=SC2046 # one word a commit: the old tip, then the new tip's parents
  set -- $(git rev-parse ORIG_HEAD 'HEAD^@' 2>/dev/null)
  if [ $# -gt 2 ] && [ "$1" = "$2" ]; then exit 0; fi
  run_cli hook post-merge 0
}

# Judges each pushed ref against what the remote has, which catches commits that skipped the commit hooks.
pre_push() {
  run_cli hook pre-push "$@"
}

# The server's gate. Git's quarantine variables are passed on to every git process that we start.
pre_receive() {
  run_cli hook pre-receive "$@"
}

# Lefthook calls this with a hook's name and its arguments.
via_lefthook() {
  name=${1:?}
  shift

  # If lefthook renamed our hook, run that: nothing else calls the user's original hook.
  renamed=$(git rev-parse --git-path hooks)/$name.old
  if grep -qs "^# Ledgerline's hook" "$renamed"; then exec sh "$renamed" "$@"; fi
  run_hook "$name" "$@"
}

# The pre-commit framework or prek calls this. Neither passes on all that our hooks need, so ours are installed beside
# theirs, and this installs them in a fresh clone. Only that first run is judged from here.
via_pre_commit() {
  name=pre-commit
  [ $# -eq 0 ] || name='commit-msg'
  [ -z "${PRE_COMMIT_REMOTE_NAME-}" ] || name=pre-push
  # "pre-commit run", by hand or in CI, is no commit.
  [ $name != pre-commit ] || [ -n "${GIT_INDEX_FILE-}" ] || exit 0

  hooks=$(git rev-parse --git-path hooks)
  grep -qs "^# Ledgerline's hook" "$hooks/$name.legacy" "$hooks/$name" && exit 0

  # If the framework also runs commit-msg, leave the install to that run, which would otherwise find our hooks and skip
  # judging.
  if [ $name = pre-commit ] && grep -Eqs 'File generated by (pre-commit|prek)' "$hooks/commit-msg"; then
    run_cli hook pre-commit
  fi

  (run_cli hooks install) || exit
  if [ $name = pre-push ]; then
    new=${PRE_COMMIT_TO_REF:-$(git rev-parse "${PRE_COMMIT_LOCAL_BRANCH:?}")}
    old=$(git rev-parse -q --verify "refs/remotes/$PRE_COMMIT_REMOTE_NAME/${PRE_COMMIT_REMOTE_BRANCH#refs/heads/}" || echo "$new" | tr '1-9a-f' 0)
    echo "- $new $PRE_COMMIT_REMOTE_BRANCH $old" | run_cli hook pre-push "$PRE_COMMIT_REMOTE_NAME"
  else
    run_cli hook $name "$@"
  fi
}

# Whether the checkout is as it was after an agent's last call: git's status is the same, and no file that it lists has
# been written since. If not, notes the new state, which Node then looks at. The finish takes no such shortcut.
is_unchanged_since_last_call() (
  [ -e .git ] || cd "$(git rev-parse --show-toplevel)" || exit
  find_git_dir
  [ -d .ledgerline ] && [ -d "$git_dir/ledgerline" ] || exit
  now=$(list_changes --no-optional-locks status --porcelain --untracked-files=all --no-renames --ignore-submodules=all) || exit
  note=$git_dir/ledgerline/last-call
  is_noted() {
    noted=
    while IFS= read -r line; do noted=$noted$line$newline; done <"$note"
    [ "$noted" = "$now$newline" ] || return
    set -- "$git_dir/logs/HEAD" "$git_dir/reftable" "$git_dir"/hooks "$git_dir"/hooks/* .[!.]*/*.local.json .github/*/*.local.json
    IFS=$newline
    set -f
    for line in $now; do
      path=${line#???}
      case $path in *\\*) return 1 ;; \"*) path=${path#?} && path=${path%?} ;; esac
      set -- "$@" "$path"
    done
    # shellcheck disable=SC3013 # dash, bash and BusyBox all have -nt
    for path; do [ ! -e "$path" ] || [ "$note" -nt "$path" ] || return; done
  }
  # Node is faster on a long list.
  [ ${#now} -le 10000 ] && [ -f "$note" ] && is_noted && exit
  printf '%s\n' "$now" >"$note"
  exit 1
)

run_hook() {
  case $1 in
    pre-commit) hook=pre_commit ;;
    pre-merge-commit) hook=pre_merge_commit ;;
    prepare-commit-msg) hook=prepare_commit_msg ;;
    commit-msg) hook=commit_msg ;;
    post-commit) hook=post_commit ;;
    post-rewrite) hook=post_rewrite ;;
    post-merge) hook=post_merge ;;
    pre-push) hook=pre_push ;;
    pre-receive) hook=pre_receive ;;
    via-lefthook) hook=via_lefthook ;;
    via-pre-commit) hook=via_pre_commit ;;
    *) run_cli hook "$@" ;;
  esac
  # "doctor" sets this to test whether git reaches us. The answer exits non-zero, so it can never let a commit through.
  if [ -n "${LEDGERLINE_PROBE-}" ]; then
    echo "ledgerline: probe answered" >&2
    exit 3
  fi
  shift
  "$hook" "$@"
}

# bin/ledgerline sets this when an old Node started it, to find a newer one. Checking the version first would slow every
# hook.
if [ -n "${LEDGERLINE_OLD_NODE-}" ]; then
  find_other_node "This needs Node 20 or newer, and found $LEDGERLINE_OLD_NODE"
  printf %s "$node"
  exit 0
fi

# The client may still be writing the event, and would take a closed pipe for a failure.
if [ "${1-} ${3-}" = "agent after-call" ] && is_unchanged_since_last_call 2>/dev/null </dev/null; then exec cat >/dev/null; fi
if [ "${1-}" != hook ] || [ $# -lt 2 ]; then run_cli "$@"; fi
shift
run_hook "$@"
