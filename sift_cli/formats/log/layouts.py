"""How tools lay out what takes several lines: traces, diagnostics and the reports of failing tests."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

# Passing tests.
TICKS = ("✓ ", "✔ ")
CROSS, FAILED_FILE = "✕ ", "FAIL "  # Jest lists a file's tests under its verdict
PASS_HEADINGS = ("# ", "TASK [")  # of a group of results that aren't indented
PASS_DETAILS = ("---", "...", "duration_ms: ", "type: '")  # under a pass in TAP
GROUP_MARK = "▶ "  # with which even an outermost group is known for one
GROUP_INDENT = 2  # by which a group of ticked tests stands to their left
# unittest gives a test with a docstring a line of its own.
DOCUMENTED_TEST = lazy(r"\w+ \([\w.]+\)$")
PASS_HINTS = ("✓", "✔", "✕", "ok")  # a hint is a word without which a log needn't be searched
# A parallel worker names a test when it starts, and again with its result.
WORKER_RESULT, WORKER_HINT = lazy(r"\[gw\d+\] (?:\[[ \d%/]+\] )?[A-Z]+ (.*\S)"), "gw"
PENDING = "Pending: (Failures listed here are expected"
EXAMPLES = lazy(r"\n(\d{1,7}) examples, \d+ failures?")
AFTER_OUTLINE, MARKS_IN_OUTLINE = (
    ("Failures:", "Pending:", "Finished in ", "Top "),
    (" (FAILED - ", " (PENDING: "),
)
SUITE_HINTS = ("ok", "elapsed")
PASSED_SUITE = lazy(  # one of many is no summary
    r"ok  \t\S+\t(?:[\d.]+s|\(cached\))$"
    r"|(?:\[\w+\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: \d+, "
    r"Time elapsed: [\d.]+ s\w*(?: -+ in \S+)?$"
)
# Go says whose output follows, and prints it like diagnostics whether or not that test passes.
OWNER_STARTS, OWNER = ("=== ", "--- "), lazy(r"=== (?:RUN|CONT|NAME) +(\S+)| {0,40}--- (\w+): (\S+)")
TEST_STARTS = ("=== RUN ", "[ RUN ", "Start ")  # in Go, GoogleTest and CTest
AFTER_TEST, BARE_PASS, BARE_FAILURES = " ... ", "ok", ("FAIL", "FAILED", "ERROR")  # unittest and Cargo
CHECK_HINT, CHECK_TRACE = "Trace", "\tError Trace:\t"
EXPANSION, BARE_PASSED = "with expansion:", "PASSED:"  # of an assertion in Catch
PASSED_SUBTEST = "--- PASS: "
OWNER_HINT, OWN_LOG, OWNER_FAILED = "RUN", lazy(r"\s+\S+\.go:\d+: |\s{8}"), "FAIL"

# A sanitizer's memory map, APT's suggestions and Yarn's indirect packages: how they open, and go on.
APPENDICES = (
    "Shadow byte",
    "Suggested packages:",
    "Recommended packages:",
    "The following additional packages",
    "info All dependencies",
)
APPENDIX_LINES = ("  ", "=>", "├─ ", "└─ ")

LISTED_PLACE = lazy(r"\S+(?:::\S.*|:\d+|: \d+ warnings?)$")  # where a warning below it was raised

# Traces.
FRAME_BELOW_CALL, CALL_START, CALL_END = ".go:", "created by ", ")"
OUTERMOST_FIRST = "File "  # the frames of Python, each with its source below it
INNERMOST_FIRST = "(most recent call first)"
TRACE_HEAD = "Traceback"
HANDLING, WHILE_HANDLING = "During handling of the above exception", "During"
SLIPS = ("TypeError:", "AttributeError:", "NameError:", "UnboundLocalError:", "KeyError:", "IndexError:")
FRAME_OFFSET = " +0x"
LIBRARY_PATHS = (
    "site-packages", "dist-packages", "/lib/python", "<frozen ", "node_modules", "node:", "(internal/",
    "/usr/lib", "/usr/include", "/usr/local/", "/rustc/", "/.cargo/", "/gems/", "/vendor/", "/pkg/mod/",
    "/src/runtime/", "/src/testing/", "/lib/x86_64", "/lib/aarch64", "libsanitizer", "sysdeps/",
    "at java.", "at javax.", "at jdk.", "at sun.", "at com.sun.", "at scala.", "at kotlin.", "at System.",
    " org.junit.", " java.base/", "at junit.", "at org.apache.", "at org.gradle.",
    "at org.springframework.", "(native)", "/csu/", "/include/c++/", " in _start ", "(ext:", "/jsr.io/",
    "at org.codehaus.", "at org.mockito.", "at Microsoft.", "/library/", "<anonymous>)",
    ": std::", ": core::", " - std::", " - core::", " in std::", " - std[", " - core[", " [node]",
)  # fmt: skip
# Frames around all work, by their file and their call: an installed program's script, and RSpec's hooks.
WRAPPERS = (("/bin/", " sys.exit("), ("_helper.rb:", "levels) in <top (required)>"))
# Frames of the code that raises or reports any failure.
PLUMBING = (
    "/unittest/case.py", "node_modules/expect/", "node_modules/tape/",
    "/panicking.rs", "core::panicking", "/ops/function.rs",
    "node:internal/timers", "node:internal/process/", "(<anonymous>)", "::backtrace_rs::",
    "/src/testing/testing.go", "/src/runtime/panic.go", "/src/runtime/debug/stack.go",
)  # fmt: skip
BOXES = ("\n# TAP version ", "+ Exception Group Traceback ", "─ Traceback (most recent call last) ─")
LEAKS = (" are definitely lost ", "Direct leak of ")
CLOSURE = "::{{closure}}"
TRACE_HEADINGS = ("stack backtrace:", "stack: |-", "Call Stack:")
FRAME_PLACE = lazy(r'([^\s("\']+\.\w+)(?::|", line )(\d+)')
TEST_FILES = ("Test.java:", "Tests.java:", "Test.kt:")

# Diagnostics. Whatever stands above these is one, unless a test runner says that it was printed.
BELOW_DIAGNOSTIC, PRINTED = ("--> ", "at ", "#0 "), "console."
PLACE_DETAILS = ("Location: ", "File: ")  # in a list of details, whose heading is then a diagnostic
PLACE_ARROW = "--> "
IN_SECTION = ":(.text"  # after the file in a linker's place
INCLUDED_FROM = "                 from "
INSTANTIATION, NOTE_ON_A_NOTE = ": In instantiation of ", ": note:   "
REQUIRED_FROM = ":   required from "
ERROR_CODE = " E"
POINTERS = ">❯"  # at the line of an excerpt that is meant
UNDERLINE = " \t~^"
PROPOSED, SKIPPED_SOURCE = ("+", "-", "~"), ["...", "|"]
SPAN_START = "/ "  # at the first of several such lines
# Lines that go on with an error, whatever their indent.
CONTINUATIONS = (
    "Caused by", "During handling", "The above exception", "...", "goroutine ", "stack backtrace", "Stack",
    "- Expected", "+ Received", "Expected", "Received", "Actual", "Got", "Reason", "Call Stack",
    "Current thread ", "Thread 0x", EXPANSION,
)  # fmt: skip
FRAME_OF_WARNING = "!!"  # above and below the paragraphs of one by setuptools
LABELS = ("npm error", "npm ERR!")  # on every line of one message
DIFF_LEGENDS = ("+ Received", "+ actual - expected", "+ expected - actual")
DIFF_LINES = ("index ", "@@ ", "+", "-", " ", "new file", "deleted file", "\\ No")
# What differs between two reports of one cause. Any other value makes it another error.
INCIDENTAL = lazy(
    r"(?m)0x[0-9a-f]{9,}|\([\d.]+ ?m?s\)|^==\d+=="  # an address, a duration, a process
    r"|^(?:[^a-z\n]|[A-Z][a-z]{2}\b|time=){0,40}?\d\d:\d\d:\d\d[.,\d]*"  # the line's own timestamp,
    r"(?:Z|[+-]\d\d:?\d\d)?\]?"  # with its zone
    r"|^(?:\S+ld: )?\S+:\(\.\w[^) ]*\)|^g?make\[\d+\]: \*\*\* \S+ \S+"  # the linker's and make's places
    r"|^thread '.*' (?:\(\d+\) )?panicked at \S+:\d+:\d+:$"  # Rust's test and place
    r"| in loss record [\d,]+ of [\d,]+"  # Valgrind's numbering
    r"|^ +(?:duration_ms: [\d.]+|location: '.*')$"  # in the YAML of Node's TAP
    r"|^\s{1,40}\t(?:Error Trace|Test): *\t.*"  # Testify's place and test
    r"|Require stack:(?s:.*)"  # the way that Node came to a missing module
)
STOCK_ASSERTION = frozenset(
    """assertionerror assertion assert failed e traceback most recent call last expect expected received
    actual tobe tobetruthy tobefalsy tobedefined object.is equality // + - is not to be equal deeply
    unexpectedly true false truthy falsy none null nil undefined""".split()
) | {""}
VALUES = lazy(r"""'[^']*'|"[^"]*"|\d+""")
# What a build compiles only to see whether it can.
PROBE_FILES = (
    "conftest.c", "conftest.o", "CMakeTmp/", "CMakeScratch/", "cmTC_", "CheckSymbolExists.c",
    "CheckIncludeFile.c", "meson-private/tmp", "_configtest.", "/config-temp/",
)  # fmt: skip
PROBE_STARTS = (
    "checking ",
    "configure:",
    "-- Performing Test",
    "-- Looking for",
    "-- Check",
    "Checking for ",
)
GAVE_UP = lazy(r"configure:(?:\d+:)? error|CMake Error|.*ERROR: ")
# How a wrapper says that a failed command's output follows.
OUTPUT_WORDS = frozenset("output stdout stderr log logs".split())
OUTPUT_ENDS = (":", "---", "===", ">>>")
FAILED_OUTPUT, LIST_OF_WARNINGS = "FAILED: ", "warnings:"
FAILED_TARGET = lazy(r"g?make\[\d+\]: \*\*\* \[(?:\S+ )?(\S+)(?<!/all)\]")

# Reports of failing tests. One under a banner isn't indented, and runs to the next.
COMPILER_ERROR = lazy(r"\s*\S+:\d+:\d+(?: -|:) error\b")
BANNERS = ("_", "----", "FAIL:", "ERROR:", " FAIL ", "=== FAIL")
NUMBERED_TEST = lazy(r" *\d+/\d+ Test +#\d+: ")  # CTest's verdict, with the output of a failure below it
INDENTS_ALL = (" FAIL ", " Test #", " Test  #")  # in the titles of runners that indent their own lines too
VERDICT_TITLES = ("-", "not")  # with nothing indented below them, these are only a verdict
REPORT_LINES = (" ", "\t", "E ")
REPORT_ENDS = ("====", "failures:", "##[", "The command")
BARE_TITLES = ("Failure:", "Error:")  # the name follows
STAIRCASE = 5, 2  # Mocha gives a test's path below its number: the first step's indent, and the others'
# pytest marks the lines of a report.
MARKED_MESSAGE, MARKED_SOURCE, CAPTURED = "E", ">", "-----"
OF_THE_TEST = " call -"  # in the heading of what was captured, and not of a fixture
CONDITIONS = ("if ", "elif ", "except ")
OWN_TEST_CASE = " testMethod="  # `self`, which only repeats the title
SHORT_FRAME, ARGUMENT, OPAQUE_VALUE = ": in ", " = ", " at 0x"
# What runners put around a test's name, as words without their digits, and between its parts.
NAME_MARKS = "_-❯●✗✘✖✕×─"
BEFORE_NAME = frozenset(
    ["", *"[gw] [ %] [%] (fail) [fail]: FAILED FAIL FAIL: ERROR ERROR: ) collecting".split()]
)
NAME_LEADS = ("at setup of ", "at teardown of ", "not ok ", "test ", "rspec ")
AFTER_NAME = frozenset(
    ["", *"stdout ... FAILED FAIL ERROR [ %] [%] (FAILED ) ( ms ms) (ms) (.ms) (.s) [.ms]".split()]
)
REASONS_AFTER_NAME = (" Error thrown in test", " Rejected promise returned by test")
LIST_OF_TESTS = " failing tests:"
POINTED_TEST, IN_SUITE = "❯ ", " > "  # how Vitest lists a failed test
NAME_SEPARATORS = ":.›>/#"
BULLETS = " \t→ℹ"
TEST_ID, MESSAGE_AFTER_ID, TEST_MODULE = "::", " - ", ".py"
COULD_NOT_RUN, NAMES_TEST = "ERROR", (".py::", ".py - ", ".py\n", "... ERROR")

# Lines that open a part of a run, and those that close one.
SECTIONS = (
    "##[group]", "::group::", "==> ", "===> ", "--> ", "---> ", "=== RUN ", "=== CONT ", "=== NAME ",
    "> Task ", "[INFO] Building ", "TASK [", "************* Module ", "stdout | ", "stderr | ",
    "Step ", "STEP ",
)  # fmt: skip
# These do if they go on with the second string.
LIKELY_SECTIONS = {
    "==": " ==", "--": " --", "make": ": Entering directory", "gmake": ": Entering directory",
    "ninja: ": "Entering directory", "> ": "@", "#": "] RUN ",
}  # fmt: skip
NO_SECTIONS = ("##[group]Run ", "[INFO] Building jar", "--- FAIL", "--- PASS")
SECTION_ENDS, LEAVING = (
    ("##[endgroup]", "::endgroup::", "--- PASS", "--- FAIL", "--- SKIP"),
    ": Leaving directory",
)
FILE_NAME = lazy(r"(?<![\w.:/@-])(?!https?:)[\w./-]*\w\w\.[a-z][a-z0-9]{0,5}(?![\w.(-])")

# `git log`.
COMMIT, COMMIT_AUTHOR, COMMIT_MESSAGE = "commit ", "\nAuthor: ", "    "
