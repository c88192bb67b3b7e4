# shellcheck shell=sh
keep_input
printf %s "$input" | run_theirs "$@"
status=$?
if [ "$1" != amend ]; then
  is_replaying
  take_former_head
  run_nexus
# post-commit has seen an amended commit, but not what the amend took out of its message.
elif ! is_replaying && git rev-list --no-walk --format=%B "${input%% *}" -- | concerns_a_task; then
  run_nexus
fi
exit $status
