#!__BASH__ -p
# __MARK__. Claude Code starts every command, hook and MCP server through this file,
# so it has to work without sift. Don't delete it: run `sift uninstall claude-code`.
# Earlier prefix: __EARLIER__
sift_program=__SIFT__
sift_python=__PYTHON__

# A hook leaves a note of the coming call, since the command itself doesn't tell its description, or whether
# it runs in the background. Starting Python for that would double the cost of a small command.
if [ "$1" = --note ]; then
    umask 077
    [ -d ~/.sift/calls ] || mkdir -p ~/.sift/calls
    IFS= read -r -d '' -t 2 sift_note
    printf %s "$sift_note" >~/.sift/calls/$(($$ % 32))
    exit 0
fi

case $AI_AGENT in
*_harness) sift_shell=/bin/sh ;;
*) sift_shell=${SHELL:-$BASH} ;;
esac
sift_script=$1
set -- __RUNNER__ "$sift_script"

if [[ $AI_AGENT != *_harness && $sift_script == *' && pwd -P >| '* && ${SIFT_OFF:-0} == 0 ]] &&
    [ -x "$sift_program" ] && "$sift_python" -V >/dev/null 2>&1; then
    exec "$sift_python" -E -P -c '
import os, sys
try:
    from sift_cli.cli.main import shell_prefix; run = shell_prefix("claude-code")
except BaseException:
    import signal
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
os._exit(run(sys.argv[1:]))' "$@"
fi
exec "$@"
