"""The kinds of lines in a log."""

from __future__ import annotations

# Routine kinds are named as a gap counts them.
PASSED, SKIPPED, STARTED, REQUEST, PROGRESS = "passed", "skipped", "started", "requests", "progress lines"
DOWNLOAD, INSTALL, BUILD_STEP, RUN = "downloads", "installs", "build steps", "runs"
SATISFIED = "already installed"
STEP = "steps"  # starts with a verb that any program may use
REFRESH = "refresh lines"  # what a tool reads before it makes a plan
MERGED = "changed files"
ACTIVITIES = frozenset({DOWNLOAD, INSTALL, BUILD_STEP, RUN, SATISFIED, STEP})
ROUTINE = ACTIVITIES | {PASSED, SKIPPED, STARTED, REQUEST, PROGRESS, REFRESH, MERGED}
BLANK, PLAIN, COMMAND, SUMMARY = "blank", "plain", "command", "summary"
BOILERPLATE = "boilerplate"  # what a tool prints with every run or every failure
TITLE = "title"  # heads one test's failure report
ERROR, WARNING = "error", "warning"
TROUBLE = "trouble"  # has a word that may or may not mean a failure
FRAME, EXCERPT, NOTE, LEAD_IN = "frame", "excerpt", "note", "lead-in"
CALL = "call"  # names the function of the frame below it
UNMARKED = (PLAIN, TROUBLE)  # of which only the context can say more
