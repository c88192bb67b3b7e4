# shellcheck shell=sh
run_theirs "$@"
concerns_a_task <"$1" || add_trailer "$1"
exit 0
