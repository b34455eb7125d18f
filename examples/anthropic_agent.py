"""An agent loop on Anthropic's Messages API, with a shell tool that runs through sift.

    pip install anthropic
    ANTHROPIC_API_KEY=... python examples/anthropic_agent.py MODEL "Why do the tests fail?"

It runs the model's commands without asking, so start it in a sandbox.
"""

import subprocess
import sys
from typing import Any

from anthropic import Anthropic

from sift_cli import answer_retrieve, retrieve_tool_definition, sift_request

SHELL = {
    "name": "shell",
    "description": "Run a shell command, and get its output and exit status.",
    "input_schema": {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
    },
}


def shell(command: str) -> str:
    argv = ["sift", "run", "--", "sh", "-c", command]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return f"{done.stdout}{done.stderr}[exit status {done.returncode}]"


def main(model: str, task: str) -> None:
    client = Anthropic()
    tools = [SHELL, retrieve_tool_definition("anthropic")]
    messages: list[Any] = [{"role": "user", "content": task}]
    while True:
        body = {"model": model, "max_tokens": 4096, "tools": tools, "messages": messages}
        # sift_request covers any tool that you add. It leaves the shell's views as they are.
        reply = client.messages.create(**sift_request(body).body, cache_control={"type": "ephemeral"})
        results = []
        for block in reply.content:
            if block.type == "text":
                print(block.text)
            elif block.type == "tool_use":
                arguments = block.input
                output = shell(arguments["command"]) if block.name == "shell" else answer_retrieve(arguments)
                results.append({"type": "tool_result", "tool_use_id": block.id, "content": output})
        if not results:
            return
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
