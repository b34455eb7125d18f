#!/bin/sh
# A CI step that prints a short view of a build, and fails when the build does:
#
#     examples/ci-step.sh make test
#
# The whole log goes to ./build-logs. Upload that folder as an artifact; wherever it is unpacked,
# `sift retrieve KEY --stash-dir build-logs` reads it.
#
# `make test 2>&1 | sift` would end with sift's status, unless the shell has `set -o pipefail`.
#
# GREEN_LOG may name the log of a green run, such as the main branch's. Whatever that run printed too is
# then noise, however alarming, and the view shows the lines that it never printed.
exec sift run --stash-dir build-logs --budget 4000 ${GREEN_LOG:+--since "$GREEN_LOG"} -- "$@"
