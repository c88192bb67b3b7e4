# shellcheck shell=sh
# The start of every shim. It uses only sh's builtins and git, as a GUI client's PATH may hold nothing else.

# Runs the hook that was here before, and ends with its status if it fails.
# Under another name this shim is being run by a hook manager, which is that hook.
run_theirs() {
  if [ "${0##*/}" = "$hook" ] && [ -f "$theirs" ] && [ -x "$theirs" ]; then "$theirs" "$@" || exit; fi
}

# Keeps stdin in $input, since both their hook and ours read it.
keep_input() {
  input=
  while IFS= read -r line; do input="$input$line
"; done
}

# Runs Nexus if it is still installed. Whatever happens there, git goes on.
run_nexus() {
  if [ -x "$node" ] && [ -f "$nexus" ]; then
    "$node" "$nexus" hooks run -- "$hook" "$@" </dev/null >&2
  elif command -v git-nexus >/dev/null 2>&1; then
    git-nexus hooks run -- "$hook" "$@" </dev/null >&2
  fi
  return 0
}

# Whether the commit messages on stdin may concern a task. lib/model/trailers.ts has the last word.
concerns_a_task() {
  while read -r line; do
    line=${line#[*-] }
    case $line in
      *:*'#'* | *://*) case $line in *,*) ;; *) continue ;; esac ;;
    esac
    case $line in
      [Tt][Aa][Ss][Kk]:* | [Cc][Ll][Oo][Ss][Ee][Ss]:* | [Ff][Ii][Xx][Ee][Ss]:*) return 0 ;;
      [Rr][Ee][Ss][Oo][Ll][Vv][Ee][Ss]:* | [Rr][Ee][Oo][Pp][Ee][Nn][Ss]:* | 'This reverts commit '*) return 0 ;;
    esac
  done
  return 1
}

# Sets $git_dir, and says whether git is replaying commits that were written earlier.
is_replaying() {
  git_dir=${GIT_DIR:-.git}
  [ -d "$git_dir" ] || git_dir=$(git rev-parse --git-dir)
  [ -d "$git_dir/rebase-merge" ] || [ -f "$git_dir/rebase-apply/rebasing" ]
}

# Whether this clone has started a task on the checked-out branch.
has_started_task() {
  [ -s "$state/started" ] || return 1
  read -r _ head <"$git_dir/HEAD"
  [ "$head" != refs/heads/.invalid ] || head=$(git symbolic-ref --quiet HEAD)
  while read -r line; do
    [ "$line" != "${head:-HEAD}" ] || return 0
  done <"$state/started"
  return 1
}

# Adds the started task's trailer to a message that the user is writing now.
add_trailer() {
  if is_replaying || [ -f "$git_dir/CHERRY_PICK_HEAD" ] || [ -f "$git_dir/MERGE_HEAD" ]; then return 0; fi
  if has_started_task; then run_nexus "$@"; fi
}

# Sets $former to the commit that a reset, a merge or a rebase has moved away from, unless an earlier hook saw it.
take_former_head() {
  former= seen=
  if [ -f "$git_dir/ORIG_HEAD" ]; then
    read -r former <"$git_dir/ORIG_HEAD"
  elif [ -d "$git_dir/reftable" ]; then
    former=$(git rev-parse --verify --quiet ORIG_HEAD)
  fi
  [ ! -f "$git_dir/NEXUS_ORIG_HEAD" ] || read -r seen <"$git_dir/NEXUS_ORIG_HEAD"
  if [ "$former" = "$seen" ]; then former=; else echo "$former" >"$git_dir/NEXUS_ORIG_HEAD"; fi
}
