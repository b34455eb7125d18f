"""`sift` and `sift run`."""

from __future__ import annotations

import os

from sift_cli.core.errors import SiftError
from sift_cli.core.source import BLOCK, encode
from sift_cli.hosts import hosts_around
from sift_cli.process.output import Output, emit, warn
from sift_cli.process.progress import Progress, byte_size
from sift_cli.settings import Settings, switched_off
from sift_cli.stash import open_stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sift_cli.cli.explain import Explanation
    from sift_cli.core.options import Options
    from sift_cli.core.pipeline import Outcome
    from sift_cli.engine.since import Since
    from sift_cli.process.output import Prepare


class Filter:
    def __init__(
        self,
        options: Options | None = None,
        *,
        stash_dir: str | None = None,
        since: str | None = None,
        follow: bool = False,
        stats: bool = False,
        as_json: bool = False,
        explain: bool = False,
    ) -> None:
        self._options = options
        self._stash = open_stash(stash_dir)
        self._since: Since | None = None
        if since is not None:
            from sift_cli.engine import since as earlier

            self._since = earlier.Since(since, self._stash, own_process=True)
        self._last: tuple[Options | None, str | None] = None, None  # the last view's options and key
        self._follow = follow
        self._stats = stats
        self._as_json = as_json
        self._explanation: Explanation | None = None
        if explain:
            from sift_cli.cli import explain as module

            self._explanation = module.Explanation(paged=not follow)
        self._prints_views = not (as_json or explain)

    def files(self, names: list[str], command: str | None = None) -> int:
        """Like `head`, go on after a file that can't be read."""
        status = 0
        try:
            for index, name in enumerate(names or ["-"]):
                head = ("\n" if index else "") + f"==> {name} <==\n" if len(names) > 1 else ""
                status = max(status, self._file(name, head, command))
                if status > 128:
                    break
        finally:
            self._finish()
        return status

    def _file(self, name: str, head: str, command: str | None) -> int:
        try:
            with open(0 if name == "-" else name, "rb", buffering=0, closefd=name != "-") as file:
                if head and self._explanation:
                    self._explanation.head(head)
                elif head and not self._as_json:
                    emit(encode(head))
                return self._stream(file.fileno(), None if name == "-" else name, command)
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
            warn(f"{name}: {error.strerror}")
            return 2

    def _stream(self, descriptor: int, name: str | None, command: str | None) -> int:
        from sift_cli.process.stream import read_to_end

        if switched_off() and self._prints_views:
            while chunk := os.read(descriptor, BLOCK):
                emit(chunk)
            return 0
        output = self._output(lambda: self._prepared(name, command))
        # Someone who is typing the input needs no report on it.
        with output, Progress(lambda: _activity(output, "reading"), wanted=not os.isatty(descriptor)):
            stopped_by = read_to_end(descriptor, output, live=self._follow or self._prints_views)
            over_limit, output.overflow = output.overflow, 0
            output.flush(final=True)
            self._remember(output, name, command)
        if over_limit:
            raise SiftError("the input is over the limit of 2 GiB; the view covers only that much")
        return 128 + stopped_by if stopped_by else 0

    def run(self, argv: list[str]) -> int:
        if os.name != "posix":
            raise SiftError("run needs Linux or macOS; pipe the command's output into sift instead")
        from sift_cli.process import child

        for host in hosts_around():
            if objection := host.objection(argv):
                warn(f"{objection} Run it without sift.")
                return 126
        if switched_off() and self._prints_views:
            child.replace_process(argv)

        status = 0
        output = self._output(lambda: self._prepared(None, argv, failed=status != 0))
        with output, Progress(lambda: _activity(output, "running")):
            status = child.run(argv, output, live=self._follow or self._prints_views)
            try:
                output.flush(status, final=True)
                self._remember(output, None, argv, status)
            except BrokenPipeError:
                pass  # the child's status still counts
            finally:
                self._finish()
        return status

    def _prepared(
        self, name: str | None, command: str | list[str] | None, failed: bool = False
    ) -> Options | None:
        """The options for a file or a command's output, or None if it must pass untouched."""
        if switched_off():
            return None
        options, settings = self._configured(name, failed)
        prepared: Options | None = options
        if command is not None:
            from sift_cli.calls.call import ToolCall
            from sift_cli.calls.policy import options_for

            prepared = options_for(ToolCall.of_command(command), options, settings)
        self._last = prepared, None
        return self._since.applied(prepared) if self._since and prepared else prepared

    def _remember(
        self, output: Output, name: str | None, command: str | list[str] | None, status: int = 0
    ) -> None:
        """For `--since last`: a command's run that is in the stash, and any input that had the option."""
        options, key = self._last
        if self._follow or self._explanation or not (self._since or (key and options and options.careful)):
            return
        from sift_cli.engine.since import remember_run

        if options := options or self._prepared(name, command):
            remember_run(options.replace(status=status), self._stash, key or output.intake)
        self._last = None, None

    def _observe(self, outcome: Outcome) -> None:
        self._last = self._last[0], outcome.stash_key
        if self._stats:
            _print_savings(outcome)

    def _configured(self, name: str | None, failed: bool) -> tuple[Options, Settings]:
        """The options with the configured budget, and the settings."""
        from sift_cli.core.options import Options

        # Ranking needs no threads, and numpy then starts sooner. `run` has started its child by now.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        options = self._options or Options()
        options = options.replace(path=options.path or name)
        for host in hosts_around()[:1]:
            options = options.replace(host_keeps=host.keeps[failed])
            if self._prints_views and not options.lossless and options.budget != 0:
                options = options.replace(max_bytes=host.view_cap(failed))
        try:
            settings = Settings()
            settings.words("exclude.commands"), settings.words("exclude.tools")
            return options.replace(budget=settings.budget(options.budget)), settings
        except SiftError as error:
            warn(f"{error}; using the defaults")  # a typo there must not cost a command its output
            return options, Settings(from_file=False)

    def _output(self, prepare: Prepare) -> Output:
        return Output(
            prepare,
            self._stash,
            observe=self._observe,
            present=self._explanation.show if self._explanation else _print_json if self._as_json else None,
            bursts=self._follow,
            observe_small=self._stats,
            counted=not self._explanation,
        )

    def _finish(self) -> None:
        if self._explanation:
            self._explanation.close()


def _activity(output: Output, doing: str) -> str:
    if output.printed and not output.pending:
        return ""  # nothing is held back, and the last thing printed may be a question
    size = byte_size(output.intake.size + output.overflow)
    return f"shortening {size}" if output.intake.finished else f"{doing}, {size} so far"


def _print_savings(outcome: Outcome) -> None:
    share = outcome.tokens_saved / max(1, outcome.tokens_in)
    warn(f"{outcome.type}: {outcome.tokens_in} -> {outcome.tokens_out} tokens, {share:.0%} saved")


def _print_json(outcome: Outcome, original: Iterator[bytes]) -> None:
    import json

    fields = ("type", "changed", "lossy", "stash_key", "tokens_in", "tokens_out", "tokens_saved")
    text = outcome.view.text if outcome.view else b"".join(original).decode("utf-8", "surrogateescape")
    emit(json.dumps({"text": text} | {name: getattr(outcome, name) for name in fields}).encode() + b"\n")
