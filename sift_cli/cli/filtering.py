"""`sift` and `sift run`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from sift_cli.core.errors import SiftError
from sift_cli.core.options import Options
from sift_cli.core.source import BLOCK, encode
from sift_cli.settings import Settings, switched_off
from sift_cli.shell.output import Output, Prepare, emit, warn
from sift_cli.stash import open_stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sift_cli.core.pipeline import Outcome


class Filter:
    def __init__(
        self,
        options: Options | None = None,
        *,
        stash_dir: str | None = None,
        follow: bool = False,
        stats: bool = False,
        as_json: bool = False,
    ) -> None:
        self.options = options or Options()
        self.stash = open_stash(stash_dir)
        self.follow = follow
        self.stats = stats
        self.as_json = as_json

    def files(self, names: list[str]) -> int:
        """Like `head`, go on after a file that can't be read."""
        status = 0
        for index, name in enumerate(names or ["-"]):
            try:
                with open(0 if name == "-" else name, "rb", buffering=0, closefd=name != "-") as file:
                    if len(names) > 1 and not self.as_json:
                        emit(encode("\n" * bool(index) + f"==> {name} <==\n"))
                    status = max(status, self._stream(file.fileno(), None if name == "-" else name))
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
                warn(f"{name}: {error.strerror}")
                status = 2
            if status > 128:
                break
        return status

    def _stream(self, descriptor: int, name: str | None) -> int:
        from sift_cli.shell.stream import read_to_end

        if switched_off() and not self.as_json:
            while chunk := os.read(descriptor, BLOCK):
                emit(chunk)
            return 0
        options = self._with_settings(self.options.replace(path=self.options.path or name))[0]
        with self._output(lambda: None if switched_off() else options) as output:
            stopped_by = read_to_end(descriptor, output, live=self.follow or not self.as_json)
            over_limit, output.overflow = output.overflow, 0
            output.flush(final=True)
        if over_limit:
            raise SiftError("the input is over the limit of 2 GiB; the view covers only that much")
        return 128 + stopped_by if stopped_by else 0

    def run(self, argv: list[str]) -> int:
        if os.name != "posix":
            raise SiftError("run needs Linux or macOS; pipe the command's output into sift instead")
        from sift_cli.shell import child

        if switched_off() and not self.as_json:
            child.replace_process(argv)

        def prepare() -> Options | None:
            from sift_cli.shell.line import from_argv
            from sift_cli.shell.policy import cautious

            options, excluded = self._with_settings(self.options)
            return None if switched_off() else cautious(from_argv(argv), options, excluded)

        with self._output(prepare) as output:
            status = child.run(argv, output, live=self.follow or not self.as_json)
            try:
                output.flush(status, final=True)
            except BrokenPipeError:
                pass  # the child's status still counts
        return status

    def _with_settings(self, options: Options) -> tuple[Options, list[str]]:
        """The options with the configured budget, and the excluded commands."""
        try:
            settings = Settings()
            return options.replace(budget=settings.budget(options.budget)), settings.words("exclude.commands")
        except SiftError as error:
            warn(f"{error}; using the defaults")  # a typo there must not cost a command its output
            return options, []

    def _output(self, prepare: Prepare) -> Output:
        present = _print_json if self.as_json else None
        observe = _print_savings if self.stats else None
        return Output(prepare, self.stash, observe, present, bursts=self.follow, observe_small=self.stats)


def _print_savings(outcome: Outcome) -> None:
    share = outcome.tokens_saved / max(1, outcome.tokens_in)
    warn(f"{outcome.type}: {outcome.tokens_in} -> {outcome.tokens_out} tokens, {share:.0%} saved")


def _print_json(outcome: Outcome, original: Iterator[bytes]) -> None:
    import json

    fields = ("type", "changed", "lossy", "stash_key", "tokens_in", "tokens_out", "tokens_saved")
    text = outcome.view.text if outcome.view else b"".join(original).decode("utf-8", "surrogateescape")
    emit(json.dumps({"text": text} | {name: getattr(outcome, name) for name in fields}).encode() + b"\n")
