"""What Claude Code's shell prefix from release 0.1.0 runs: it is upgraded, and then does its job."""

from sift_cli.core.errors import SiftError
from sift_cli.core.faults import tolerate
from sift_cli.hosts.claude_code import prefix
from sift_cli.stash.files import home

_OLD = "from sift_cli.agents.prefix import run"
_NEW = 'from sift_cli.cli.main import shell_prefix; run = shell_prefix("claude-code")'


def _is_on_record() -> bool:
    """Otherwise, as in a sandbox, every command would pay for the installer's imports."""
    try:
        with open(home("installs.json"), "r+b") as receipts:
            return _OLD.encode() in receipts.read()
    except OSError:
        return False


def run(argv: list[str]) -> int:
    if _is_on_record():
        try:
            from sift_cli.install.installer import replace_in_own_files

            replace_in_own_files(_OLD, _NEW)
        except SiftError:
            pass  # `sift doctor` names the file, and the old script still works
        except Exception as error:
            tolerate(error)
    return prefix.run(argv)
