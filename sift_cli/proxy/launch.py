"""`sift proxy -- COMMAND`: one child is pointed at the proxy, has the terminal, and decides the status."""

import contextlib
import dataclasses
import functools
import os
import signal
import tempfile
from pathlib import Path

from sift_cli.core.errors import SiftError
from sift_cli.hosts import all_hosts
from sift_cli.hosts.child import BASE_URL_VARIABLES, Child, program_in, route_any_program
from sift_cli.process.child import shell_status, spawn
from sift_cli.process.output import warn
from sift_cli.process.signals import Relay, Signals, in_foreground
from sift_cli.proxy.config import Config
from sift_cli.proxy.server import running

_HOOKS_DONT_COMPACT = {"SIFT_COMPACT_HOOKS": "0"}


def launch(command: list[str], config: Config) -> int:
    if os.name != "posix":
        raise SiftError("starting a command needs Linux or macOS; leave it out, and use the settings shown")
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
        for name in child.variables.keys() & {word.partition("=")[0] for word in command[:start]}:
            child.bypassed(f"{name} in the command", "set it before `sift proxy`")
        for warning in child.warnings:
            warn(warning)
        variables = child.variables | direct_to_loopback()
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


def direct_to_loopback() -> dict[str, str]:
    """Variables by which a client doesn't look for this machine through the user's HTTP proxy."""
    if not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        return {}
    earlier = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    hosts = earlier if earlier == "*" else ",".join(filter(None, [earlier, "127.0.0.1"]))
    return {"no_proxy": hosts, "NO_PROXY": hosts}


def _run(argv: list[str], variables: dict[str, str]) -> int:
    """The child stays in sift's process group, and so in the foreground."""
    if signal.getsignal(signal.SIGQUIT) != signal.SIG_IGN:
        signal.signal(signal.SIGQUIT, lambda *_: None)  # the terminal sends it to the child too
    with Signals() as signals:
        child = spawn(argv, [], **variables)
        with contextlib.closing(Relay(None, only=child)) as relay:
            relay.watch()
            while True:
                changed, status = os.waitpid(child, os.WNOHANG | os.WUNTRACED)
                if changed and not os.WIFSTOPPED(status):
                    return shell_status(status)
                if (
                    changed and in_foreground()
                ):  # an agent may suspend only itself, but the shell waits for sift
                    os.kill(os.getpid(), signal.SIGSTOP)
                    os.kill(child, signal.SIGCONT)
                elif number := signals.take():
                    relay.pass_on(number)
