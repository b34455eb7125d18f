"""Run a command as a shell would, with its stdout and stderr in one pipe."""

from __future__ import annotations

import errno
import os
import signal
import stat
import time

from sift_cli.core.errors import SiftError
from sift_cli.process.output import Output, warn
from sift_cli.process.signals import Relay, Signals
from sift_cli.process.stream import Reader

_WATCH_AFTER = 0.05
_PROMPT_EXIT = 0.3  # seconds after a signal in which an exit spares the reader an interim view


class CannotRunError(SiftError):
    def __init__(self, program: str, error: OSError) -> None:
        missing = error.errno == errno.ENOENT
        super().__init__(f"{program}: {'command not found' if missing else error.strerror}")
        self.status = 127 if missing else 126


def run(argv: list[str], output: Output, live: bool = True) -> int:
    """Collect the command's output until it exits, and return its status as a shell would.

    The child stays in sift's process group, so it can read the terminal, and a host that kills
    the group kills it too.
    """
    read_end, write_end = os.pipe()
    with Signals() as signals:
        try:
            child = spawn(argv, [(os.POSIX_SPAWN_DUP2, write_end, 1), (os.POSIX_SPAWN_DUP2, write_end, 2)])
        finally:
            os.close(write_end)
        reader, relay = Reader(read_end, output, signals, live), Relay(read_end)
        status = None
        try:
            status = _follow(child, reader, relay)
            reader.read_late_output()
        except BrokenPipeError:
            os.close(read_end)  # nobody reads us, so the child gets the SIGPIPE that it would get alone
            return shell_status(os.waitpid(child, 0)[1]) if status is None else status
        finally:
            relay.close()
    if not reader.ended:
        _leave_a_reader(read_end)
    os.close(read_end)
    return status


def environment() -> dict[str, str]:
    """The environment as sift got it: in the C locale, Python sets LC_CTYPE for itself. Linux recalls."""
    variables = dict(os.environ)
    if variables.get("LC_CTYPE") in ("C.UTF-8", "C.utf8") and os.path.exists("/proc/self/environ"):
        with open("/proc/self/environ", "rb") as file:
            given = [entry for entry in file.read().split(b"\0") if entry.startswith(b"LC_CTYPE=")]
        del variables["LC_CTYPE"]
        variables.update([("LC_CTYPE", os.fsdecode(entry.partition(b"=")[2])) for entry in given])
    return variables


def replace_process(argv: list[str]) -> None:
    """Become the command, for when its output must pass untouched."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, environment())
    except OSError as error:
        raise CannotRunError(argv[0], error) from None


def spawn(argv: list[str], actions: list[tuple[int, int, int]], /, **variables: str) -> int:
    # Python ignores these two, and a child would inherit that.
    restored = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        return os.posix_spawnp(
            argv[0], argv, environment() | variables, file_actions=actions, setsigdef=restored
        )
    except ValueError:
        raise CannotRunError(argv[0], FileNotFoundError(errno.ENOENT, "")) from None
    except OSError as error:
        if error.errno == errno.ENOEXEC:  # a script without `#!`
            return spawn(["/bin/sh", "-c", '"$0" "$@"', *argv], actions, **variables)
        raise CannotRunError(argv[0], error) from None


def _follow(child: int, reader: Reader, relay: Relay) -> int:
    """After a signal the child may take as long as it needs to clean up, or carry on."""
    watch_at: float | None = time.monotonic() + _WATCH_AFTER
    view_at: float | None = None
    while True:
        due = watch_at or view_at
        if number := reader.step(due and max(0, due - time.monotonic())):
            watch_at, view_at = None, view_at or time.monotonic() + _PROMPT_EXIT
            relay.pass_on(number)
        ended, status = os.waitpid(child, os.WNOHANG)
        if ended:
            return shell_status(status)
        if watch_at and time.monotonic() >= watch_at:
            watch_at = None
            relay.watch()
        elif view_at and time.monotonic() >= view_at:
            view_at = None
            reader.show_so_far()  # whoever sent the signal may lose patience, and kill sift


def shell_status(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else 128 - code


def _leave_a_reader(pipe: int) -> None:
    """A daemon still holds the pipe, and its next write would kill it if nobody were reading.

    Its later output goes on to our stdout if that is a file or a terminal. A pipe there would
    keep our caller waiting.
    """
    null = os.open(os.devnull, os.O_RDWR)
    onward = 1 if os.isatty(1) or stat.S_ISREG(os.fstat(1).st_mode) else null
    fate = "follows as it is" if onward == 1 else "is lost; send it to a file"
    warn(f"a background process still holds the command's output; what it prints from now on {fate}")
    copies = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate((pipe, onward, null))]
    try:
        os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=copies, setpgroup=0)
    except OSError:
        pass  # the daemon is then on its own, as after any pipeline
    os.close(null)
