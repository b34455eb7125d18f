"""The words and phrases by which one line shows its kind. See also `layouts` and `runners`."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.shared import error_words
from sift_cli.formats.shared.error_words import spellings

DECLARED_ERROR = error_words.DECLARED_ERROR
NEGATIONS = spellings("not no never doesn't didn't isn't")
NEGATED = (
    "not found", "not exist", "not be ", "not a valid", "not allowed", "not permitted", "not defined",
    "not installed", "not match", "not support", "not recogni", "could not", "can not", "did not", "no such",
    "no space", "no rule", "no match", "no module", " found for", "n't exist", "n't match", "never ",
)  # fmt: skip
CLASS_ENDINGS = ("Warning", "Error", "Exception", "Failure", "Sanitizer", "Fault", "Interrupt")

NOTHING_WRONG = lazy(
    r"(?<![\w.:#/-])(?:0|no|without|zero) (?:\w+ )?(?:error|fail|warn)\w*"
    r"|(?:err|fail|warn)\w*\"? ?[:=]? *(?:0(?![\w.])|null|nil|none|false)|expected fail\w*"
)
NOTHING_HINTS = (
    " 0",
    "=0",
    ":0",
    "0 ",
    "no ",
    "without",
    "zero",
    "null",
    "nil",
    "none",
    "false",
    "expected f",
)
RED_TALLY, EXPECTED_FAILURE = ("fail", "error", "***", "stopped"), "xfail"
ALARM_STEMS = (*error_words.STEMS, "denied", "cannot", "warn")
ALWAYS_ERROR, STRESS = "RACE", "***"
# Failures that have no error word.
SILENT_ERRORS = (
    "undefined reference", "multiple definition", "command not found", "Undefined symbols",
    "definitely lost", "Invalid read", "Invalid write", "Permission denied", "No space left",
)  # fmt: skip
ERROR_STARTS = ("E  ", "E: ", "** (", "e: ", "! ", "Caused by")

LEVELS = spellings("info error err warn warning npm debug")
QUIET_LEVELS = ("NOTICE", "INFO", "LOG", "DEBUG", "PASS")
PASS_FIRST = frozenset("ok OK PASS PASSED Passed pass ✓ ✔ √ ✅ RUN RUNS PAUSE CONT Start Subtest".split())
PASS_ANYWHERE = frozenset("PASSED PASS Passed ✓ ✔".split())
PASS_LAST = frozenset("ok OK Ok passed Success SUCCESS UP-TO-DATE NO-SOURCE FROM-CACHE".split())
STARTED = frozenset("RUN RUNS PAUSE CONT Start Subtest".split())
BARE_START = "Start"  # CTest's, which is followed by no more than a name
LEADER = "..."  # between a name and its verdict
LEADING_FAILURES = frozenset("FAILED FAIL ERROR".split())
NOT_PASSED, NOT_SKIPPED, VAGUE_SKIP = "Failed", "Failures", "ignored"
TEST_DOTS = lazy(r"(?:\S+ )?[.sxXFE]+ *(?:\[ *\d+%\])?$")
PERCENT, SPEED, TIME_LEFT, BARS = "%", "/s", "ETA", "━█"
RULER = "-=_*~#+─━═⎯ "
SKIP_WORDS = frozenset("SKIPPED SKIP XFAIL XPASS Skipped ignored ○ ↓".split())

# Words that come before the one that says what a line is about.
TAGS = frozenset("INFO info DEBUG debug npm remote go test of ==> -> > # ℹ <s>".split())
_ACTIVITIES = {
    k.DOWNLOAD: """Downloading Downloaded Download downloading Fetching Fetched Get Hit Ign Collecting
        Pulling Pull Receiving Resolving Requirement Retrieving Obtaining http Waiting Verifying Saving""",
    k.INSTALL: """Installing Unpacking Selecting Preparing Setting Processing Extracting Uninstalling
        Using Attempting Saved Stored Created Pouring
        update-alternatives Adding inflating extracting creating""",
    k.BUILD_STEP: """Compiling Building Built Linking Generating Checking checking Scanning Consolidate
        Detecting Performing Looking Check Copying copying Compiled compiling byte-compiling adding Task
        CC CXX LD AR cc c++ gcc g++ clang clang++ libtool ar ranlib cmake gmake
        Fresh Documenting Making running writing reading Reading
        Counting Compressing Enumerating Progress webpack.Progress Configuring Registering CACHED DONE""",
    k.RUN: "Running",
}
ACTIVITY_OF = {word: label for label, words in _ACTIVITIES.items() for word in words.split()}
# Any program may use these.
VAGUE_VERBS = frozenset(
    """Processing Preparing Selecting Using Attempting Saved Saving Stored Created Adding Waiting Verifying
    Receiving Resolving Reading Scanning Checking Performing Registering Generating Making Task""".split()
)
PROBES = ("-- ", "checking ", "Checking ")
# A build tool's command line under any name, and a step that Ninja counts.
COMPILER_OUTPUT, COMPILER_OPTIONS = " -o ", (" -c ", " -I", " --mode=")
BUILD_STEP = lazy(r"make  |\[\d+/\d+\] (?:Building|Linking|Compiling|Generating|/|: )")
FULL_COMMANDS = ("/usr/", "cd /")
PREAMBLE = (
    "platform ", "rootdir: ", "configfile: ", "testpaths: ", "plugins: ", "cachedir: ", "● Console",
    "Shadow byte", "[INFO] --", "note: Some details are omitted", "note: run with `RUST_BACKTRACE",
)  # fmt: skip
MAKE_WORD, MAKE_CHATTER = "directory", ("Entering directory", "Leaving directory")
METHODS = frozenset("GET POST PUT PATCH DELETE HEAD OPTIONS".split())
STATUS = lazy(r"""(?:" |(?i:status\w*|code)"?[=: ]+|-> |\| |[A-Z] |/\S* )([1-5]\d\d)(?![\w.:/]| ?ms)""")

# `path:line:column` or `path(line,column)` at the start of a diagnostic.
LOCATION = lazy(
    r"\s*(?:\[\w+\] +)?((?:[A-Z]:\\)?[^\s:()\[\]\"]*(?:\.[A-Za-z]\w{0,9}|file)"
    r"(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)|:\[\d+,\d+\]))(?::| -|$| (?=[A-Za-z]))\s*|\s+(\d+:\d+)\s\s*(?=\S)"
)
BARE_FILE = "file:"  # as in `Makefile:3`
FRAME_FIRST = frozenset("at File from # ❯ by".split())
FRAME = lazy(
    r"""(?:at \S.*(?:[:\d)\]>{]|\.\w+)$|File "[^"]+", line \d|(?:from|#|❯|by) .*\.\w+:\d|#\d+ +\S)"""
)
# Any other frame: an indented place, after at most a few words that name the function.
BARE_FRAME = lazy(r"(?:\S+ ){0,3}\S*[\w>]:\d+(?::\d+)?\)?(?: \+0x.*)?$")
BARE_FRAME_HINTS, FRAME_MESSAGE = ("/", "node:"), "in "
NUMBERED_CALL = lazy(r" +\d+: .*::")
EXCERPT = lazy(r"[>❯ ]*\d* *[|│](?: |$)|[\^~][\^~\s-]*$")
# A diff in a log is what a check found wrong.
DIFF_STARTS = ("diff --git ", "diff -", "--- a/", "Diff in ")
# Lines that introduce the diagnostic after them.
LEAD_INS = (
    "In function",
    "in function",
    "In member",
    "In file included",
    "In instantiation",
    "required from",
)
LEAD_IN_WORDS = frozenset("function member included instantiation required".split())
NOTE_WORDS = frozenset("note help hint Hint Note HINT".split())
NOTE_STARTS, PLACED_NOTES = ("--> ", "::: ", "= note", "= help", "┌─"), ("note", "Note", "help", "info")
# Advice that a tool prints with every failure.
ADVICE = (
    "not remade because of errors", "Waiting for unfinished jobs", "A complete log of this run",
    "This is probably not a problem with npm", "To see the full stack trace", "Re-run Maven using",
    "For more information about", "[Help 1] http", "Run with --", "Get more help at", "RUST_BACKTRACE=",
    "Some errors have detailed explanations", "Please refer to dump files", "-> [Help 1]",
)  # fmt: skip

# The heading of one test's failure report.
TITLE = lazy(
    r"_{2,} (?!coverage: ).*\S _{2,}$|_ \S.{50,} _$|-{3,} \S+ stdout -{3,}$"
    r"|\s*(?:● (?!Console)|\d{1,3}\) \S|--- FAIL|not ok )"
    r"|(?:FAIL|ERROR): \S+ \(| FAIL  \S+ > |\s*(?:Failure|Error):$"
)
TITLE_STARTS = ("FAIL", "ERROR:", "not ok", "Failure:", "Error:", "_", "●", "---")
# Words with which a line names a failing test.
FAILED_MARKS = frozenset("FAILED FAIL FAILURE! ERROR! Failed ✗ ✘ ✕ × ✖".split())

TALLY_WORDS = spellings(
    """passed passing failed failing failures failure errors error warnings warning tests test problems
    problem examples specs packages installed vulnerabilities assertions offenses issues files suites
    pass fail skipped coverage total"""
)
TALLY = lazy(
    r"(?<![\w.:#/-])\d+%? (?:\w+ )?(?:pass|fail|error|warning|test|problem|example|spec|package|install"
    r"|vuln|assertion|offense|issue|total|(?:source )?files? (?:ch|in|wo|re))"
    r"|(?:tests?(?: run)?|pass(?:ed)?|fail(?:ed|ures)?|errors|coverage|suites|total)[:= ] *\d+(?![\w/:-])"
)
NO_TALLY = ": error"
CONCLUSIONS = (
    "Successfully installed", "Successfully built", "Successfully tagged", "BUILD ", "Finished ", "All files",
    "TOTAL ", "test result:", "After this operation", "Success:", "All checks passed", "Result:", "SUMMARY:",
    "Receiving objects: 100%", "Done in ", "total size is ", "ok  \t", "[INFO] BUILD ",
    "# PASS: ",
)  # fmt: skip

# Results that look alike and are still each wanted.
MEASUREMENTS = (" ns/op", " ns/iter", " ops/sec")

# A line with none of these words, and no alarming one, is plain unless its layout says otherwise.
CUE_WORDS = frozenset({PERCENT, MAKE_WORD}).union(
    PASS_FIRST, PASS_ANYWHERE, PASS_LAST, SKIP_WORDS, METHODS, LEVELS, LEAD_IN_WORDS, NOTE_WORDS, TALLY_WORDS
)

# What marks a line as an event, and not an item of a list.
EVENT = lazy(r"\d\d:\d\d|\b(?:INFO|DEBUG|TRACE|info|debug)\b")
DEFAULT_LEVEL = "INFO"
