# shellcheck shell=sh
# Git ignores this hook's status, so ours runs even if theirs fails.
(run_theirs "$@")
status=$?
# A rebase is looked at once, when it ends.
is_replaying && exit $status

# What a reset since the last look took away counts as much as the new commit.
former=
[ "$git_dir/ORIG_HEAD" -nt "$state/scanned.json" ] && former=ORIG_HEAD
if [ -f "$git_dir/NEXUS_SQUASH" ] ||
  git rev-list --max-count=200 --format=%B HEAD $former --not 'HEAD^@' -- 2>/dev/null | concerns_a_task; then
  run_nexus
fi
exit $status
