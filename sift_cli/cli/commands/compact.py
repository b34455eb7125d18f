"""`sift compact`."""

from typing import Annotated

import typer

from sift_cli.core.errors import SiftError

app = typer.Typer(
    help="Compact an agent's conversation when work is finished. Needs `sift install HOST --compact`.",
    no_args_is_help=True,
)

Session = Annotated[
    str | None,
    typer.Option("--session", metavar="ID", help="The conversation. Default: the newest in this folder."),
]


def register(parent: typer.Typer) -> None:
    parent.add_typer(app, name="compact")


def _show(text: str) -> None:
    from sift_cli.process.output import emit

    emit(f"{text}\n".encode("utf-8", "replace"))


def _perform(name: str, session: str | None) -> None:
    from sift_cli.hosts import compact_commands

    _show(compact_commands.perform(compact_commands.ACTIONS[name], session))


@app.command()
def status(session: Session = None) -> None:
    """Show the three lines, the size now, and what the rule decides and why."""
    from sift_cli.hosts import compact_commands

    if session is None and compact_commands.current_session() is None:
        _show(compact_commands.status_without_conversation())
    else:
        _perform("status", session)


@app.command()
def checkpoint(
    goal: Annotated[str | None, typer.Option("--goal", metavar="TEXT", help="What the task is for.")] = None,
    decision: Annotated[
        list[str] | None,
        typer.Option("--decision", metavar="TEXT", help="What was chosen, and why. Repeatable."),
    ] = None,
    next_step: Annotated[str | None, typer.Option("--next", metavar="TEXT", help="The next step.")] = None,
    milestone: Annotated[bool, typer.Option("--milestone", help="A piece of work is finished.")] = False,
    session: Session = None,
) -> None:
    """Record what the notes should say after a compaction."""
    from sift_cli.hosts import checkpoint_tool, compact_commands

    given = {"goal": goal, "decision": decision, "next": next_step, "milestone": milestone}
    _show(
        compact_commands.perform(
            lambda recorder: checkpoint_tool.record(recorder, given), session, create=True
        )
    )


@app.command()
def notes(session: Session = None) -> None:
    """Print the notes that the model would get after a compaction."""
    _perform("notes", session)


@app.command()
def report(
    replay: Annotated[
        str | None,
        typer.Option("--replay", metavar="TRANSCRIPT", help="Run the rule over an agent's transcript."),
    ] = None,
    window: Annotated[
        int | None,
        typer.Option("--window", metavar="TOKENS", min=1, help="The model's window, for --replay."),
    ] = None,
    session: Session = None,
) -> None:
    """List milestones and compactions, and estimate the saving."""
    if replay is None:
        if window:
            raise SiftError("--window needs --replay")
        return _perform("report", session)
    from sift_cli.replay.rule import replay as replay_transcript
    from sift_cli.settings import Settings

    return _show(replay_transcript(replay, window, Settings()))


@app.command()
def pause(session: Session = None) -> None:
    """Stop sift from compacting this conversation. Notes are still kept."""
    _perform("pause", session)


@app.command()
def resume(session: Session = None) -> None:
    """Let sift compact this conversation again."""
    _perform("resume", session)
