# shellcheck shell=sh
run_theirs "$@"
is_replaying
# A squash's own message may leave the trailers out, so post-commit is told to look closer.
if [ -f "$git_dir/SQUASH_MSG" ] && concerns_a_task <"$git_dir/SQUASH_MSG"; then : >"$git_dir/NEXUS_SQUASH"; fi
# A message that is still to be edited gets its trailer in commit-msg. One from -m gets it here, as --no-verify skips that.
# A template is noted, to tell later whether it was edited.
case $2:$GIT_EDITOR in message:: | template:*) add_trailer "$1" "$2" ;; esac
exit 0
