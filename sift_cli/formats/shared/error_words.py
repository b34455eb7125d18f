"""The words that mean a failure, in each of the forms that a format looks for them."""

from __future__ import annotations

from sift_cli.core.patterns import lazy


def spellings(words: str) -> frozenset[str]:
    """Each word in three cases, and at the end of a sentence."""
    cases = [form for word in words.split() for form in (word, word.capitalize(), word.upper())]
    return frozenset(word + end for word in cases for end in ("", ".", "!"))


# What a failure is called, in prose or in the name of a field.
FAULT_NAMES = tuple("error errors err exception failure failures failed fault fatal traceback".split())

# To search for in lower-case text. A line without any of these rarely declares an error.
STEMS = ("error", "fatal", "fail", "panic", "exception", "traceback", "crit", "emerg", "err!", "not ok")

# How a tool's complaint starts, in lower case.
ERROR_LABELS = ("error:", "error[", "fatal:")
COMPLAINT_LABELS = (*ERROR_LABELS, "warning:")
# How a log's line starts, whatever its level.
LEVEL_STEMS = ("error", "fatal", "fail", "panic", "warn", "info", "debug")

# Words are compared whole, so `-Werror` and `test_error_path` are none of these.
ERROR_WORDS = spellings(
    """error errors err fatal fail fails failed failure failures failing panic panicked exception
    traceback abort aborted aborting segfault segmentation critical crit emerg emergency severe crash
    crashed killed deadlock errored 错误 失败 fehler erreur ошибка"""
) | frozenset("✗ ✘ ✖ ✕ × ❌ ⨯ 💥 SIGSEGV SIGABRT SIGKILL SIGBUS OOM OOMKilled ALERT RACE".split())
# These may or may not mean a failure.
TROUBLE_WORDS = spellings(
    """cannot can't couldn't unable denied refused rejected invalid illegal missing unexpected
    unexpectedly undefined unresolved unknown unsupported unrecognized unreachable unauthorized forbidden
    mismatch mismatched conflict conflicts conflicting timeout timed exceeded exceeds corrupt corrupted
    broken expected assertion violation violations leak leaked overflow lost terminated incorrect wrong
    incompatible insufficient exhausted vulnerabilities vulnerability disconnected differ differs"""
)
WARNING_WORDS = spellings("warning warnings warn deprecated deprecation") | frozenset(
    "⚠ ⚠️ console.warn console.error".split()
)

# An error word in the position where tools put their verdicts, not in passing.
DECLARED_ERROR = lazy(
    r"^\W*(?:[Ee]rror|Fail|fail\]|Traceback|Exception|Segm|Abort|Killed|Fatal)"
    r"|(?=[ECFPRS✗✘✖✕×❌⨯●*=\"]|er|fa|pa|ab|no|\.F| [Ee]rr)(?:"  # spares most characters all that follows
    r"(?:[Ee]rror|[Ff]atal|panic|[Ff]ail(?:ure|ed)|Exception|Sanitizer)(?: ?\[[\w-]+\]| [A-Z]*\d+)?[:!\]]"
    r"|\b(?:ERR|FAIL|FATAL|CRIT|EMERG|SEVERE|PANIC|RACE|SIG[A-Z]{3})|(?<=\w)(?:Error|Exception)\b|[✗✘✖✕×❌⨯●]"
    r"|\*\*\*|\.Failed|\*failed\*|panicked|aborted!|not ok "
    r"|=\"?(?:error|fatal)|\"(?:error|fatal)\"| Error (?:at|in|\d))"
    r"|\d +error  "
)
