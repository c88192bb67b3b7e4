# shellcheck shell=sh
(run_theirs "$@")
status=$?
# A squash has made no commit yet.
[ "$1" = 1 ] || run_nexus
exit $status
