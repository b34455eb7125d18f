"""An agent loop on OpenAI's Responses API, with a shell tool that runs through sift.

    pip install openai
    OPENAI_API_KEY=... python examples/openai_agent.py MODEL "Why do the tests fail?"

It runs the model's commands without asking, so start it in a sandbox.
"""

import json
import subprocess
import sys
from typing import Any

from openai import OpenAI

from sift_cli import answer_retrieve, retrieve_tool_definition, sift_request

SHELL = {
    "type": "function",
    "name": "shell",
    "description": "Run a shell command, and get its output and exit status.",
    "parameters": {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
    "strict": False,
}


def shell(command: str) -> str:
    argv = ["sift", "run", "--", "sh", "-c", command]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return f"{done.stdout}{done.stderr}[exit status {done.returncode}]"


def main(model: str, task: str) -> None:
    client = OpenAI()
    tools = [SHELL, retrieve_tool_definition("responses")]
    items: list[Any] = [{"role": "user", "content": task}]
    while True:
        body = {"model": model, "tools": tools, "input": items}
        # sift_request covers any tool that you add. It leaves the shell's views as they are.
        reply = client.responses.create(**sift_request(body).body)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            print(reply.output_text)
            return
        items += reply.output
        for call in calls:
            arguments = json.loads(call.arguments)
            output = shell(arguments["command"]) if call.name == "shell" else answer_retrieve(arguments)
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
