# shellcheck shell=sh
if [ -f "$theirs" ] && [ -x "$theirs" ]; then exec "$theirs" "$@"; fi
