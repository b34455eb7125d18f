"""The words and phrases by which one line shows its kind. See also `layouts` and `runners`."""

from __future__ import annotations

from sift_cli.core.patterns import lazy
from sift_cli.formats.log import kinds as k
from sift_cli.formats.shared import error_words
from sift_cli.formats.shared.error_words import spellings

NEGATIONS = spellings("not no never doesn't didn't isn't")
NEGATED = (
    "not found", "not exist", "not be ", "not a valid", "not allowed", "not permitted", "not defined",
    "not installed", "not match", "not support", "not recogni", "could not", "can not", "did not", "no such",
    "no space", "no rule", "no match", "no module", " found for", "n't exist", "n't match", "never ",
)  # fmt: skip
CLASS_ENDINGS = ("Warning", "Error", "Exception", "Failure", "Sanitizer", "Fault", "Interrupt")

LOUD_STARTS, ERROR_CLASSES = ("ERR", "FAIL", "FATAL"), ("Error", "Exception")
# A look ahead, or a literal at the start of each alternative, lets `re` pass quickly over other text.
NOTHING_WRONG = lazy(
    r"(?=[0nwzef])(?:(?<![\w.:#/-])(?:0|no|without|zero) (?:\w+ )?(?:error|fail|warn)\w*"
    r"|(?:err|fail|warn)\w*\"? ?[:=]? *(?:0(?![\w.])|null|nil|none|false)|expected fail\w*)"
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
ALWAYS_ERRORS, STRESS = ("DATA RACE", "being treated as errors"), "***"
# Failures that have no error word.
SILENT_ERRORS = (
    "undefined reference", "multiple definition", "command not found", "Undefined symbols",
    "definitely lost", "Invalid read", "Invalid write", "Permission denied", "No space left",
    *ALWAYS_ERRORS,
)  # fmt: skip
# One member of a printed object, whose name or value only sounds alarming.
MEMBER = lazy(r"\w+: (?:\{ \w+: )?(?:undefined|\[Function: \w+\])(?: \})?,")
FAILED_TEST = "(fail) "  # Bun
ERROR_STARTS = (
    FAILED_TEST,
    "E  ",
    "E: ",
    "** (",
    "e: ",
    "! ",
    "Caused by",
    "npm error code ",
    "npm ERR! code ",
)

LEVELS = spellings("info error err warn warning npm debug")
DEBUG_LEVELS = frozenset("DEBUG TRACE DBG TRC debug trace".split())
MILD_LEVELS = spellings("info debug")
PLACED_PASSES = ("SUCCESS: ", "PASSED:", "passed: ")  # an assertion that held
COUNT_OF_PASSES = lazy(r"passed: \d+[;,] ")
QUIET_LEVELS = ("NOTICE", "INFO", "LOG", "DEBUG", "PASS", "installing ")
PASS_FIRST = frozenset(
    "ok OK PASS PASSED Passed pass ✓ ✔ √ ✅ RUN RUNS PAUSE CONT NAME Start Subtest".split()
)
PASS_ANYWHERE = frozenset("PASSED PASS Passed ✓ ✔".split())
PASS_LAST = frozenset("ok OK Ok pass passed Success SUCCESS UP-TO-DATE NO-SOURCE FROM-CACHE".split())
STARTED = frozenset("RUN RUNS PAUSE CONT NAME Start Subtest".split())
TIME_UNITS = (".s", "s", "ms", ".ms")  # what is left of a duration after the verdict
BEFORE_GO_NAME = ("--- PASS: ", "=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ")
BARE_START = "Start"  # CTest's, which is followed by no more than a name
LEADER = "..."  # between a name and its verdict
FAILED_AFTER_PASS = frozenset("FAILED FAIL ✗ ✘ ✖ ✕ ❌".split())
LEADING_FAILURES = FAILED_AFTER_PASS | {"ERROR", "FAILURE", "FATAL"}
DENIED_PASS = lazy(r"(?i)\b(?:not|never|no longer) +(?:ok|pass|success)")
BEFORE_PASS = lazy(r"^.*?(?:PASS|Passed|✓|✔|(?=\S+$))")
PARAMETERS = lazy(r"(?<=\w)\[.{0,400}?\](?=\s|$)")
NOT_PASSED, NOT_SKIPPED, VAGUE_SKIP = "Failed", "Failures", "ignored"
TEST_DOTS = lazy(r"(?:\S+ )?[.sSxXFEIRW*]+ *(?:\[ *\d+%\]|\d+ / \d+ \( *\d+%\))?$")
FAILED_DOTS = (".F", "F.", ".E", "E.")
PERCENT, TIME_LEFT, BARS = "%", "ETA", "━█"
SPEEDS = ("/s ", "/s]", "/s,", "/s)", "/sec")
DIVIDERS, DIVIDER_ENDS = ("⎯⎯⎯⎯", "_ _ _ _"), ("]⎯", "_ _")
RULER = "-=_*~#+─━═⎯ "
REASON_FOR_SKIPS = "SKIPPED ["  # which pytest gives only when asked
SKIP_WORDS = frozenset("SKIPPED SKIP XFAIL Skipped ignored ○ ↓".split())

# Words that come before the one that says what a line is about.
TAGS = frozenset("INFO info DEBUG debug npm remote go test of ==> -> > # ℹ <s>".split())
_ACTIVITIES = {
    k.DOWNLOAD: """Downloading Downloaded Download downloading Fetching Fetched Get Hit Ign Collecting
        Pulling Pull Retrieving Obtaining http""",
    k.INSTALL: """Installing Unpacking Extracting Uninstalling Pouring update-alternatives inflating
        extracting""",
    k.BUILD_STEP: """Compiling Building Built Linking Generating Checking checking Detecting
        Compiled compiling byte-compiling copying adding creating running writing reading Task
        CC CXX LD AR cc c++ gcc g++ clang clang++ libtool ar ranlib cmake gmake
        Fresh Documenting Counting Compressing Enumerating webpack.Progress Configuring CACHED DONE""",
    k.SATISFIED: "Requirement",
    k.RUN: "Running",
    k.STEP: """Processing Preparing Selecting Setting Using Attempting Saved Saving Stored Created Adding
        Waiting Verifying Receiving Resolving Reading Scanning Performing Registering Making Looking Check
        Copying Consolidate Progress Found Successfully""",
}
# A program's own debugging may start so too, so these are steps only where a file follows.
STEPS_ON_FILES = """Rendering Writing Parsing Examining Analyzing Analysing Transforming Bundling Minifying
    Optimizing Indexing Packing Converting Linting""".split()
PLAIN_VERBS = frozenset("copying adding creating running writing reading checking".split())  # any program's
ENDS_IN_FILE = lazy(r"\w\.[A-Za-z]\w{0,5}\W{0,4}$")
ACTIVITY_OF = {word: kind for kind, words in _ACTIVITIES.items() for word in words.split()}
ACTIVITY_OF |= dict.fromkeys(STEPS_ON_FILES, k.STEP)
_PHRASES = {
    k.DOWNLOAD: "Using cached, Receiving objects, Resolving deltas, Verifying Checksum, Progress resolved",
    k.INSTALL: """Selecting previously, Preparing to, Preparing metadata, Setting up, Processing triggers,
        Attempting uninstall, Found existing, Successfully uninstalled,
        Created wheel, Stored in, Reading database""",
    k.BUILD_STEP: """Scanning dependencies, Consolidate compiler,
        Performing Test, Looking for, Check for, Check size, Making all, Making check, Making install""",
}
ACTIVITY_OF_PHRASE = {
    tuple(phrase.split()): kind for kind, text in _PHRASES.items() for phrase in text.split(",")
}
ONLY_IN_PHRASES = ("Found", "Successfully")
# A build's question about its machine, with an answer that may be no.
PROBE_STARTS = ("-- ", "checking ", "Checking ")
PROBE = lazy(
    r"-- (?:Looking|Performing|Check|Detecting)|[Cc]hecking (?:for|whether|if|that|how|what|size) "
    r"(?!.*(?:[Ee]rror:|ERROR|NOT OK|FAIL|denied))"
)
REFRESH_WORDS = frozenset({"Refreshing", "Reading", "Read", "Still"})
REFRESH = lazy(r": (?:Refreshing state\.\.\.|Reading\.\.\.|Read complete after |Still \w+\.\.\. \[)")
# A build tool's command line under any name, and a step that Ninja counts.
COMPILER_OUTPUT, COMPILER_OPTIONS = " -o ", (" -c ", " -I", " --mode=")
SUB_MAKE = "make  "
BUILD_STEP = lazy(r"\[\d+/\d+\] (?:Building|Linking|Compiling|Generating|/|: )")
FULL_COMMANDS = ("/usr/", "cd /")
WARNING_WITHIN = "WARNING: "
MAKE_WORDS = frozenset({"directory", "Nothing"})
MAKE_CHATTER = ("Entering directory", "Leaving directory", "]: Nothing to be done for ")
METHODS = frozenset("GET POST PUT PATCH DELETE HEAD OPTIONS".split())
STATUS = lazy(
    r"""(?=["sc|A-Z/-])(?:" |(?i:status\w*|code)"?[=: ]+|-> |\| |[A-Z] |/\S*+ )([1-5]\d\d)(?![\w.:/]| ?ms)"""
)

# `path:line:column` or `path(line,column)` at the start of a diagnostic.
LOCATION = lazy(
    r"\s*(?:\[\w+\] +|/usr/bin/ld: )?"
    r"((?:[A-Z]:\\)?[^\s:()\[\]\"]*(?:\.[A-Za-z][\w+]{0,9}|file|/[a-z_]+(?=:\d+:\d+: ))"
    r"(?::\d+(?::\d+){0,3}|\(\d+(?:,\d+)?\)|:\[\d+,\d+\]))(?::| -|$| (?=[A-Za-z]))\s*|\s+(\d+:\d+)\s\s*(?=\S)"
)
BARE_FILE = "file:"  # as in `Makefile:3`
FRAME_FIRST = frozenset("at File from # ❯ by @".split())
FRAME = lazy(
    r"""(?:(?:# +)?at \S.*(?:[:\d)\]>{]|\.\w+)$|File "[^"]+", line \d|(?:from|#|❯|by) .*\.\w+:\d|#\d+ +\S"""
    r"|@ \S+ \d+:\d+-\d)"  # webpack's chain of imports
)
# Any other frame: an indented place, after at most a few words that name the function.
BARE_FRAME = lazy(r"(?:\S+ ){0,3}\S*[\w>]:\d+(?::\d+)?\)?(?: \+0x.*)?$")
BARE_FRAME_HINTS, FRAME_MESSAGE, RAISED = ("/", "node:", ".java:"), "in ", "': "
NUMBERED_CALL = lazy(r" +\d+: +(?:0x\w+ - |.*::|\w+$)")
EXCERPT = lazy(r"[>❯ ]*\d* *(?:\d+ )?[|│╷╵](?![ │]*[├└]─[─┬]? )(?: |$)|[\^~][\^~\s-]*$")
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
WARNING_MARK = "(!) "  # Rollup's and Vite's
POINTERS_TO_HELP = ("More info", "Suggestion: ")
CUT_WORDS = frozenset({"elided", "truncated"})  # where something before sift left lines out
# Advice that a tool prints with every failure.
OWN_MESSAGES = ("error: ", "error[", "warning: ")  # with one, "in function" is a message's wording
NOT_REMADE = "not remade because of errors"
ADVICE = (
    NOT_REMADE, "Waiting for unfinished jobs", "A complete log of this run",
    "This is probably not a problem with npm", "To see the full stack trace", "Re-run Maven using",
    "For more information about", "[Help 1] http", "Run with --", "Get more help at", "RUST_BACKTRACE=",
    "Some errors have detailed explanations", "Please refer to dump files",
    "for the individual test results", ": Recompile with -Xlint", "-> [Help 1]",
    "There is likely additional logging", "Please include the following file with", "/.npm/_logs/",
)  # fmt: skip

# The heading of one test's failure report.
TITLE = lazy(
    r"_{2,} (?!coverage: ).*\S _{2,}$|_ \S.{50,} _$|-{3,} \S+ stdout -{3,}$"
    r"|\s+● (?!Console)|● .*(?: › |failed to run)|\s*(?:\d{1,3}\) \S|--- FAIL|=== FAIL: |not ok )"
    r"|(?:FAIL|ERROR): \S+ \(| FAIL  (?:\|\S+\| )?\S+ > | {0,4}(?:Failure|Error):$"
)
TITLE_STARTS = ("FAIL", "ERROR:", "not ok", "Failure:", "Error:", "_", "●", "---", "=== FAIL")
BEFORE_A_TEST_ID = ("JUnit Jupiter:", "JUnit Vintage:")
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
    r"|\b(?:tests?(?: run)?|pass(?:ed)?|fail(?:ed|ures)?|errors|coverage|suites|total)[:= ] *\d+(?![\w/:-])"
)
NO_TALLY = (": error", "ssertion", "xpected", "ttempt ", "etry ")
CONCLUSIONS = (
    "Successfully installed", "Successfully built", "Successfully tagged", "Successfully compiled",
    "BUILD ", "Finished ", "All files",
    "TOTAL ", "test result:", "After this operation", "Success:", "All checks passed", "SUMMARY:",
    "Receiving objects: 100%", "Done in ", "total size is ", "ok  \t", "[INFO] BUILD ",
    "OK (", "OK, but ", "# PASS: ", "webpack 5", "webpack compiled", "Result: PASS", "Result: FAIL",
    "✓ built in ", "⚡ Done in ", "All tests passed",
)  # fmt: skip

NO_TESTS, NO_TEST_MATCHED = "?   \t", " [no tests to run]"  # of a Go package

PLANNED_SKIPS = (NO_TESTS, NO_TEST_MATCHED, "XFAIL")

ADDED_PACKAGE = " + "
CONFIGURED = "Conf "  # in APT's dry run, where the `Inst` line also has the version that is replaced

# What a run did to things that exist. Each such line names one, however many there are.
CHANGES = spellings(
    "changed delete deleted deleting removed removing destroyed dropped rename renamed replaced would"
)
MIGRATES = frozenset({"Applying", "Unapplying", "Migrating", "Reverting"})

# A line that says which package, library or document a build made.
MADE = lazy(
    r"\b(?i:build|built|creat|install|wrot|writ|link|generat|packag|sav|output|(?<= -)o ).{0,300}?"
    r"([\w+-]\.(?:jar|war|whl|deb|rpm|apk|gem|crate|nupkg|tgz|tar\.\w+|zip"
    r"|a|so(?:\.\d+)*+|dylib|dll|exe|pdf)|target | Makefile| to directory)\b(?![./!])"
)
ASSET = "asset "  # webpack lists the largest first

# Results that look alike and are still each wanted.
MEASUREMENTS = (" ns/op", " ns/iter", " ops/sec", " call     ", " setup    ", " teardown ")

# A line with none of these words, and no alarming one, is plain unless its layout says otherwise.
CUE_WORDS = frozenset({PERCENT}).union(
    MAKE_WORDS,
    PASS_FIRST,
    PASS_ANYWHERE,
    PASS_LAST,
    SKIP_WORDS,
    METHODS,
    LEVELS,
    LEAD_IN_WORDS,
    NOTE_WORDS,
    TALLY_WORDS,
    REFRESH_WORDS,
    CUT_WORDS,
)

# Signs that text is a log of work: a time or a level early in its lines, a count of steps, or a result.
TIME = lazy(r"\d:\d\d:\d\d")
EPOCH = lazy(r"\[?1[5-9]\d{8}(?:\.\d+)?[]:] ")
EVENT_LEVELS = frozenset("INFO DEBUG TRACE WARN WARNING ERROR NOTICE LOG INF DBG TRC WRN ERR".split())
SURE_RESULTS = (
    "test result:",
    "Test Suites:",
    "Test Files ",
    "ok  \t",
    "[INFO] BUILD ",
    "Successfully installed",
)
EVENT = lazy(
    r"^\W?(?:info|debug|warn)\b|\[(?:info|debug|trace|notice|warn)\w*\]|\w\[\d+\]: |^\[?[IWE] ?\d{4,6} "
    r"|level\W{1,3}(?:info|debug|warn)|^\[ *\d+(?:\.\d{3,}|%|/\d+)\]|(?i:\b(?:epoch|step|iter\w*) \d)"
    r"|^\d+:[MCSX] \d\d [A-Z]"  # Redis
)
DIAGNOSTIC = lazy(
    r"(?i)[\d)]:? (?:- )?(?:fatal )?(?:error|warning)\b|^(?:error|warning)(?:\[\w+\])?: "
    r"|\w:\d+:\d+: |\d:\d+  |^>> Issue: | error near line \d|^\W{0,3}\[(?:error|warning)\]"
)
RESULT_COUNT = lazy(
    r"\d (?:\w+ )?(?:passed|failed|failures?)(?:,| and) \d|\d (?:specs?|examples?|tests?|runs?), \d"
    r"|ERROR SUMMARY: |Failed: \d+\W+Skipped: \d"
)
WORK_DONE = lazy(
    r"(?m)^\W*(?:Successfully (?:installed|built|tagged|compiled)|"
    r"(?:INFO\] )?BUILD |Finished `|added \d+ packages"
    r"|Done in \d|npm (?:ERR!|error) |ELIFECYCLE|(?:built|created \S+) in \d|"
    r"collect2: error: ld |clang\S*: error: linker |"
    r"Build failed in \d|error during build|gyp (?:info ok|ERR!)|"
    r"(?:[\d: -]{21})?webpack .* compiled"
    r"|Setting up \S+ \(|Resolving deltas: |total size is (?!.*DRY RUN)|rsync error: |.* saved \[\d)"
)
TOOK = lazy(r"(?i:ed|built|done)\b.{0,80} in \d[\d.:]* ?(?:m?s|min|sec|$)")
BUILT_IN = lazy(r"built in [\d.]+ ?\w+\s*$")
LOUD_LABELS = frozenset("ERROR WARNING Error Warning error warning".split())
SUCCESSES = ("succeeded", "successful", "success", "passed")  # in the last line of a green run
LOG_SUFFIX = ".log"
# Signs that it isn't, whatever else it holds.
PLAN_HEADINGS = ("will perform the following actions", "Previewing update (", "Previewing destroy (")
