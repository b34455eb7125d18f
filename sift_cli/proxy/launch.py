"""`sift proxy -- COMMAND`: one child is pointed at the proxy, has the terminal, and decides the status."""

import contextlib
import dataclasses
import functools
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from sift_cli.hosts import all_hosts
from sift_cli.hosts.child import BASE_URL_VARIABLES, Child, program_in, route_any_program
from sift_cli.process.child import CannotRunError, environment
from sift_cli.process.output import warn
from sift_cli.proxy.config import Config
from sift_cli.proxy.server import running

# The terminal sends these to the child as well.
_FROM_KEYS = ("SIGINT", "SIGQUIT")
_PASSED_ON = (*_FROM_KEYS, "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
_HOOKS_DONT_COMPACT = {"SIFT_COMPACT_HOOKS": "0"}


def launch(command: list[str], config: Config) -> int:
    with contextlib.ExitStack() as stack:
        ports = iter([config.port])

        @functools.cache
        def proxy_for(upstream: str | None) -> str:
            """A port for each upstream, so that no request has to name its own."""
            own = dataclasses.replace(config, upstream=config.upstream or upstream, port=next(ports, 0))
            return stack.enter_context(running(own))

        program, start = program_in(command)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sift-proxy-")))
        child = Child(command[start:], folder, proxy_for, upstream_given=bool(config.upstream))
        routes = (host.route for host in all_hosts() if program in host.programs)
        next(routes, route_any_program)(child)
        for warning in child.warnings:
            warn(warning)
        variables = environment() | child.variables | _direct_to_loopback()
        return _run(command[:start] + child.args, variables | (_HOOKS_DONT_COMPACT if config.compact else {}))


def settings_to_use(url: str, compact: bool = False) -> str:
    """For a proxy that serves until it is stopped."""
    variables = {name: url + path for name, path in BASE_URL_VARIABLES.items()}
    lines = [
        f"export {name}={value}"
        for name, value in (variables | (_HOOKS_DONT_COMPACT if compact else {})).items()
    ]
    hints = [f"# {host.name}: {host.proxy_hint.format(url=url)}" for host in all_hosts() if host.proxy_hint]
    return "".join(f"  {line}\n" for line in lines + hints)


def _direct_to_loopback() -> dict[str, str]:
    """The child must not look for sift through the user's own HTTP proxy."""
    if not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        return {}
    earlier = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    hosts = earlier if earlier == "*" else ",".join(filter(None, [earlier, "127.0.0.1"]))
    return {"no_proxy": hosts, "NO_PROXY": hosts}


def _run(argv: list[str], variables: dict[str, str]) -> int:
    """The child stays in sift's process group, and so in the foreground."""
    child, early = None, []

    def pass_on(number: int, _frame: object) -> None:
        if child is None:
            early.append(number)
        elif child.returncode is None and not (
            signal.Signals(number).name in _FROM_KEYS and _in_foreground()
        ):
            with contextlib.suppress(ProcessLookupError):
                os.kill(child.pid, number)

    for number in [getattr(signal, name) for name in _PASSED_ON]:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup, which the child must inherit
            signal.signal(number, pass_on)
    try:
        child = subprocess.Popen(argv, env=variables, close_fds=False)
    except OSError as error:
        raise CannotRunError(argv[0], error) from None
    for number in early:
        os.kill(child.pid, number)
    while os.WIFSTOPPED(status := os.waitpid(child.pid, os.WUNTRACED)[1]):
        if _in_foreground():  # an agent may suspend only itself, and the shell waits for sift
            os.kill(os.getpid(), signal.SIGSTOP)
            os.kill(child.pid, signal.SIGCONT)
    child.returncode = code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def _in_foreground() -> bool:
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
