# shellcheck shell=sh
keep_input
printf %s "$input" | run_theirs "$@" || exit
case $input in
  # The user is pushing our refs, as --mirror does. Moving them first would make that push fail.
  *' refs/nexus/'* | *' refs/notes/nexus '* | *' refs/heads/nexus-tasks '*) ;;
  *) run_nexus "$1" ;;
esac
exit 0
