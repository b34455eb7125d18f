"""What CI runners, shells and test runners add to the output of what they run."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

# GitHub and Azure write seven decimals, Jenkins brackets, GitLab a stream code. An application's own
# timestamps look different, and stay.
_DATE = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d"
TIME_HINTS = ("Z ", "Z]")
# Only a runner writes these, or stamps an empty line.
SIGNS = (
    "##[",
    "[Pipeline]",
    "section_start:",
    "Current runner version",
    "Started by ",
    "Z \n",
    "Z\n",
    "Z] \n",
    "Z]\n",
    "\ufeff",
)
TIMES = (
    lazy(rf"\ufeff?{_DATE}{{7}}Z ?|\[{_DATE}{{3}}Z\] ?|{_DATE}{{6}}Z \d\d[OE]\+? ?"),
    lazy(rf"([^\t]{{1,200}}\t[^\t]{{1,200}}\t)\ufeff?{_DATE}{{7}}Z ?"),  # after a job and a step
)

# What Compose, BuildKit, `gh run view`, task runners, Ant and Valgrind put before each line of another tool.
PREFIX = lazy(
    r"(?m)^(?:[A-Za-z][\w.-]{0,40} +\| ?|#\d+ \d+\.\d+ ?"
    r"|(?!ok  \t|FAIL\t|\?   \t| +\t)[^\t\n]{1,200}\t[^\t\n]{1,200}\t"
    r"|[@\w/.-]{1,40}:(?:build|test|lint)\w*: ?|==\d+== ?"
    rf"|{_DATE}{{7}}Z |\[{_DATE}{{3}}Z\] |[@\w/.-]{{1,60}} (?:build|test|lint)[\w:-]{{0,20}}[:$] "
    r"|\[(?:build|test|lint|fmt|check)[\w:-]{0,30}\] | {1,8}\[[a-z]{3,12}\] )"
)
PREFIX_HINTS = ("| ", "\t", ":build:", ":test:", ":lint:", "Z ", "Z]", " build: ", " test: ", " lint: ")
PREFIX_STARTS = ("#", "[test", "[lint", "[build", "    [", "     [", "      [")
SPARSE_PREFIX = "==    at 0x"  # Valgrind's lines stand among the program's own

# Command echoes. A shell's trace looks like a diff's added line, and npm names a script before it.
ECHO_STARTS = ("$ ", "+ ", "++", "PS ", "> ")
PROMPT, POWERSHELL = "$ ", lazy(r"PS [^>\n]{1,260}> \S")
GOES_ON, POWERSHELL_GOES_ON = "\\", " `"
TRACE = lazy(r"\++ (?![A-Z][a-z]+:|\d+ )(?:[\w./:~$'\"]\S*|\[\[?)(?: |$)")
ABOVE_ADDED_LINES = ("@@ ", "- ", "? ", "+++ b/", "--- ", "+ actual - ", "+ expected - ")
IN_HUNK = " +-?@"  # how its lines start
SCRIPT_NAME, SCRIPT = lazy(r"> \S+@\S*"), "> "

# Where a step starts, in the raw line, and how its failure is reported.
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
STEP_EXITED = '" exited with '
STEP_FAILED_STARTS = ("##[error]", "The command ", "ERROR: Job", "ERROR: script", "No output", "The job")
# How a quotation of a step's script and settings opens and closes, unless it is itself the verdict.
QUOTED_SCRIPTS = {"##[group]Run ": "##[endgroup]", 'The command "': " exited with "}
QUOTED_VERDICT = "failed"
JOB_NAME = "Complete job name: "
LAST_WORDS = ("##[error]Process completed", "The command ", "ERROR: ", "No output", "The job")  # of a step
ANNOTATION, SHELL = "##[error]", "shell: "
CANCELLED = "##[error]The operation was canceled"
CLEAN_UP = "Post job cleanup"
CHATTER = (
    CLEAN_UP,
    "[command]/usr/bin/git ",
    "##[endgroup]",
    "travis_",
    "section_end:",
    "::endgroup::",
    "[Pipeline] ",
)

# The starts of lines in which runners and builds give their result.
_RESULTS = (
    r"(?:Tests?|Test Suites|Test Files):? +\d",
    r"(?:Found |Summary \[.*\] )?\d+ (?:(?:pass|fail)(?:ed|ing)|(?:error|problem|example|run|test)s?)\b",
    r"(?:pass|fail) \d+$",
    r"test result: |Tests run: \d|\d+% tests passed|Result: (?:PASS|FAIL)|(?:Passed|Failed)! ",
    r"Ran \d+ tests? in \S+\nOK|OK \(\d+ tests?|FAILED(?: \(|$)|ok  ?\t|FAIL(?:\t|$)",
    r"error: (?:test failed|\d+ targets? failed)",
    r"BUILD FAIL|g?make(?:\[\d+\])?: \*\*\* |error: could not compile|ninja: build stopped",
)
RESULT = lazy(rf"(?m)^[ \t=ℹ#✖!]*(?:\[\w+\] )?(?:{'|'.join(_RESULTS)}).*")
CRASHED = lazy(
    r"(?i)\b(?:signal|SIG[A-Z]{3,4}\b|segmentation|abort|killed|core dumped|timed out|didn't exit)"
)
SHOW_OUTPUT = frozenset({"--nocapture", "--no-capture", "--show-output", "-s"})
NOTHING_RAN = ("Ran 0 tests", "no tests ran", "[no tests to run]", "! KeyboardInterrupt !")
FAILED_COUNT = lazy(r"\b(\d{1,9}) (?:failed|errors?|failures?)\b|[( ](?:failures|errors)=(\d{1,9})")
# Lines that name a failing test.
_FAILURES = (
    r"(?:FAILED|ERROR) (\S+\.py(?:::\S.*?)?)(?: - .*)?",
    r"(\S+::\S+) (?:FAILED|ERROR)\b.*",
    r"(?:FAIL|ERROR): (\S+ \(\S+\)).*",
    r"--- FAIL: (\S+).*",
    r"test (.+) \.\.\. FAILED",
    r"● (?!Console)(.+)",
    r"FAIL  ((?:\|\S+\| )?\S+ > .+)",
    r"not ok \d+ -? ?(.+)",
    r"\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout)\)",
    r"(\S+ > .+) FAILED",
    r"\[ERROR\] +(\S+) .*<<< (?:FAILURE|ERROR)!",
    r"rspec (\S+) #.*",
)
FAILING = lazy(rf"(?m)^[ \t]*(?:{'|'.join(_FAILURES)})$")
EXPECTED, MAKE_GAVE_UP = "expected failures", "***"
_WORK_SCRIPTS = ("build", "test", "lint", "typecheck", "check")


def is_work_banner(line: str) -> bool:
    """Make names its folder, and a package manager the script that it runs: `> shop@1.0.0 test`."""
    if line.startswith("make") and ": Entering directory " in line:
        return True
    words = line.split(None, 3) if line.startswith("> ") else []
    return len(words) > 2 and "@" in words[1] and words[2].startswith(_WORK_SCRIPTS)
