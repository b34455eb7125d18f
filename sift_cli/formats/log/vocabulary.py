"""What tools say. The engine's knowledge of particular tools is in these tables and nowhere else."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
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
TICKS = ("✓ ", "✔ ")
# unittest gives a test with a docstring a line of its own.
DOCUMENTED_TEST = lazy(r"\w+ \([\w.]+\)$")
# A parallel worker names a test when it starts, and again with its result.
WORKER_RESULT = lazy(r"\[gw\d+\] (?:\[[ \d%/]+\] )?[A-Z]+ (.*\S)")
SKIP_WORDS = frozenset("SKIPPED SKIP XFAIL XPASS Skipped ignored ○ ↓".split())

# Words that come before the one that says what a line is about.
TAGS = frozenset("INFO info DEBUG debug npm remote go test of ==> -> > # ℹ <s>".split())
_ACTIVITIES = {
    "downloads": """Downloading Downloaded Download downloading Fetching Fetched Get Hit Ign Collecting
        Pulling Pull Receiving Resolving Requirement Retrieving Obtaining http Waiting Verifying Saving""",
    "installs": """Installing Unpacking Selecting Preparing Setting Processing Extracting Uninstalling
        Using Attempting Saved Stored Created Pouring
        update-alternatives Adding inflating extracting creating""",
    "build steps": """Compiling Building Built Linking Generating Checking checking Scanning Consolidate
        Detecting Performing Looking Check Copying copying Compiled compiling byte-compiling adding Task
        CC CXX LD AR cc c++ gcc g++ clang clang++ libtool ar ranlib cmake gmake
        Fresh Documenting Making running writing reading Reading
        Counting Compressing Enumerating Progress webpack.Progress Configuring Registering CACHED DONE""",
    "runs": "Running",
}
ACTIVITY_OF = {word: label for label, words in _ACTIVITIES.items() for word in words.split()}
# Any program may use these.
VAGUE_VERBS = frozenset(
    """Processing Preparing Selecting Using Attempting Saved Saving Stored Created Adding Waiting Verifying
    Receiving Resolving Reading Scanning Checking Performing Registering Generating Making Task""".split()
)
PREAMBLE = (
    "platform ",
    "rootdir: ",
    "configfile: ",
    "testpaths: ",
    "plugins: ",
    "cachedir: ",
    "● Console",
    "Shadow byte",
    "[INFO] --",
    "note: Some details are omitted",
    "note: run with `RUST_BACKTRACE",
)
MAKE_CHATTER = ("Entering directory", "Leaving directory")
MAKE_TARGET = lazy(r"g?make\[\d+\]: \*\*\* \[(?:\S+ )?(\S+)(?<!/all)\]")
METHODS = frozenset("GET POST PUT PATCH DELETE HEAD OPTIONS".split())
STATUS = lazy(r"""(?:" |(?i:status\w*|code)"?[=: ]+|-> |\| |[A-Z] |/\S* )([1-5]\d\d)(?![\w.:/]| ?ms)""")

# `path:line:column` or `path(line,column)` at the start of a diagnostic.
LOCATION = lazy(
    r"\s*(?:\[\w+\] +)?((?:[A-Z]:\\)?[^\s:()\[\]\"]*(?:\.[A-Za-z]\w{0,9}|file)"
    r"(?::\d+(?::\d+)?|\(\d+(?:,\d+)?\)|:\[\d+,\d+\]))(?::| -|$| (?=[A-Za-z]))\s*|\s+(\d+:\d+)\s\s*(?=\S)"
)
FRAME_FIRST = frozenset("at File from # ❯ by".split())
FRAME = lazy(
    r"""(?:at \S.*(?:[:\d)\]>{]|\.\w+)$|File "[^"]+", line \d|(?:from|#|❯|by) .*\.\w+:\d|#\d+ +\S)"""
)
# Any other frame: an indented place, after at most a few words that name the function.
BARE_FRAME = lazy(r"(?:\S+ ){0,3}\S*[\w>]:\d+(?::\d+)?\)?(?: \+0x.*)?$")
# Lines that go on with an error, whatever their indent.
CONTINUATIONS = (
    "Caused by", "During handling", "The above exception", "...", "goroutine ", "stack backtrace", "Stack",
    "- Expected", "+ Received", "Expected", "Received", "Actual", "Got", "Reason", "Call Stack",
)  # fmt: skip
# A diff in a log is what a check found wrong.
DIFF_STARTS = ("diff --git ", "diff -", "--- a/", "Diff in ")
DIFF_LINES = ("index ", "@@ ", "+", "-", " ", "new file", "deleted file", "\\ No")
REPORT_ENDS = ("====", "failures:", "##[", "The command")
LIBRARY_PATHS = (
    "site-packages", "dist-packages", "/lib/python", "<frozen ", "node_modules", "node:", "(internal/",
    "/usr/lib", "/usr/include", "/usr/local/", "/rustc/", "/.cargo/", "/gems/", "/vendor/", "/pkg/mod/",
    "/src/runtime/", "/src/testing/", "/lib/x86_64", "/lib/aarch64", "libsanitizer", "sysdeps/",
    "at java.", "at javax.", "at jdk.", "at sun.", "at com.sun.", "at scala.", "at kotlin.", "at System.",
    "at org.junit.", "at junit.", "at org.apache.", "at org.gradle.", "at org.springframework.", "(native)",
    "at org.codehaus.", "at org.mockito.", "at Microsoft.", " std::", " core::", "/library/", "<anonymous>)",
)  # fmt: skip
TEST_FILES = ("Test.java:", "Tests.java:", "Test.kt:")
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
TITLE_LEADS = ("ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of ")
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
CONCLUSIONS = (
    "Successfully installed", "Successfully built", "Successfully tagged", "BUILD ", "Finished ", "All files",
    "TOTAL ", "test result:", "After this operation", "Success:", "All checks passed", "Result:", "SUMMARY:",
    "Receiving objects: 100%", "Done in ", "total size is ", "ok  \t", "[INFO] BUILD ",
    "# PASS: ",
)  # fmt: skip

# Results that look alike and are still each wanted.
MEASUREMENTS = (" ns/op", " ns/iter", " ops/sec")

# A line with none of these words, and no alarming one, is plain unless its layout says otherwise.
CUE_WORDS = frozenset({"%", "directory"}).union(
    PASS_FIRST, PASS_ANYWHERE, PASS_LAST, SKIP_WORDS, METHODS, LEVELS, LEAD_IN_WORDS, NOTE_WORDS, TALLY_WORDS
)

# CI runners: where a step starts, in the raw line, and how its failure is reported.
STEP_STARTS = (
    "travis_time:start",
    "##[group]Run ",
    "section_start:",
    "##[section]Starting",
    "[Pipeline] { (",
)
STEP_FAILED = lazy(
    r"##\[error\]|The command .*(?:exited with [1-9]|failed)|.*\" (?:failed and )?exited with [1-9]"
    r"|ERROR: (?:Job failed|script returned)|No output has been received|The job exceeded"
)
STEP_FAILED_STARTS = ("##[error]", "The command ", "ERROR: Job", "ERROR: script", "No output", "The job")
RUNNER_CHATTER = ("##[endgroup]", "travis_", "section_end:", "::endgroup::", "[Pipeline] ")
