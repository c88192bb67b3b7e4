# shellcheck shell=sh
# Git ignores this hook's status, so ours runs even if theirs fails.
(run_theirs "$@")
status=$?
# A rebase is looked at once, when it ends.
is_replaying && exit $status

# What a reset since the last look took away counts as much as the new commit.
take_former_head
if [ -f "$git_dir/NEXUS_SQUASH" ] ||
  git rev-list --ignore-missing --max-count=200 --format=%B HEAD $former --not 'HEAD^@' -- 2>/dev/null | concerns_a_task; then
  run_nexus
fi
exit $status
