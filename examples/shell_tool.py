"""A shell tool for an agent of your own, with no SDK: its definition, and the answer to a call.

    python examples/shell_tool.py
    python examples/shell_tool.py '{"command": "make test", "purpose": "Find the failing test"}'

The model gets text back by running `sift retrieve` through this same tool, and that isn't shortened again.
The tool runs whatever it is given, so use it in a sandbox.
"""

import json
import subprocess
import sys

DEFINITION = {
    "name": "shell",
    "description": (
        "Run a shell command. Long output is shortened, and each gap is marked [... A:B omitted]. "
        "To read a gap, run the command on the output's last line, with --lines A:B."
    ),
    "input_schema": {
        "type": "object",
        "properties": {
            "command": {"type": "string"},
            "purpose": {
                "type": "string",
                "description": "What you are looking for. Lines about it are kept.",
            },
        },
        "required": ["command"],
    },
}


def shell(command: str, purpose: str = "") -> str:
    argv = ["sift", "run", "--query", purpose, "--", "sh", "-c", command]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return f"{done.stdout}{done.stderr}[exit status {done.returncode}]"


if __name__ == "__main__":
    print(shell(**json.loads(sys.argv[1])) if sys.argv[1:] else json.dumps(DEFINITION, indent=2))
