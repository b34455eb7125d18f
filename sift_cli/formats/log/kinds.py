"""The kinds of lines in a log."""

from __future__ import annotations

from sift_cli.formats.shared.error_words import STEMS

# Routine kinds are named as a gap counts them.
PASSED, SKIPPED, STARTED, REQUEST, PROGRESS = "passed", "skipped", "started", "requests", "progress lines"
DOWNLOAD, INSTALL, BUILD_STEP, RUN = "downloads", "installs", "build steps", "runs"
ACTIVITIES = frozenset({DOWNLOAD, INSTALL, BUILD_STEP, RUN})
ROUTINE = ACTIVITIES | {PASSED, SKIPPED, STARTED, REQUEST, PROGRESS}
BLANK, PLAIN, COMMAND, SUMMARY = "blank", "plain", "command", "summary"
BOILERPLATE = "boilerplate"  # what a tool prints with every run or every failure
TITLE = "title"  # heads one test's failure report
ERROR, WARNING = "error", "warning"
TROUBLE = "trouble"  # has a word that may or may not mean a failure
FRAME, EXCERPT, NOTE, LEAD_IN = "frame", "excerpt", "note", "lead-in"
CALL = "call"  # names the function of the frame below it

TROUBLE_STEMS = STEMS
