#!/bin/sh
# Shorten a log, and then get parts of it back: examples/recover.sh
set -eu
log=$(dirname "$0")/build.log

# `retrieve` takes a key, or the view's whole last line.
view=$(sift "$log")
marker=$(printf '%s\n' "$view" | tail -n 1)

echo '# The first lines of the first gap'
gap=$(printf '%s\n' "$view" | sed -n 's/^\[\.\.\. \([0-9:]*\) omitted.*/\1/p' | head -n 1)
sift retrieve "$marker" --lines "$gap" | head -n 5

echo '# A search of the newest original, with a line of context'
sift retrieve last --grep 'rounds_up FAILED' -C 1

echo '# The whole of it, byte for byte'
sift retrieve "$marker" | cmp - "$log"
echo identical
