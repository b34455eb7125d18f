"""Request bodies in each format, built a turn at a time."""

import json

from support import passes

FORMATS = ["anthropic", "chat_completions", "responses"]


def log(number=0, lines=300):
    """A test run that sift shortens a lot."""
    failure = f"tests/test_cart.py::test_total_{number} FAILED\n"
    return f"$ pytest -v\n{passes(lines, number * 1000)}{failure}=== 1 failed, {lines} passed in 2.1s ===\n"


def history(body):
    return body["input"] if "input" in body else body["messages"]


class Talk:
    def __init__(self, format, question="Why does the build fail?"):
        self.format = format
        self.calls = 0
        self.body = {
            "anthropic": {"model": "some-model", "max_tokens": 100, "system": "Be brief.", "messages": []},
            "chat_completions": {
                "model": "some-model",
                "messages": [{"role": "system", "content": "Be brief."}],
            },
            "responses": {"model": "some-model", "instructions": "Be brief.", "input": []},
        }[format]
        self.say(question)

    def say(self, text, role="user"):
        history(self.body).append({"role": role, "content": text})
        return self

    def turn(self, output, tool="bash", blocks=False, **arguments):
        """Add a call and its result."""
        self.calls += 1
        call_id, arguments = f"call_{self.calls}", arguments or {"command": "pytest -v"}
        if blocks:
            output = [{"type": "input_text" if self.format == "responses" else "text", "text": output}]
        function = {"name": tool, "arguments": json.dumps(arguments)}
        if self.format == "anthropic":
            call = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
            added = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        elif self.format == "chat_completions":
            call = {"id": call_id, "type": "function", "function": function}
            added = [
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "content": output},
            ]
        else:
            added = [
                {"type": "function_call", "call_id": call_id, **function},
                {"type": "function_call_output", "call_id": call_id, "output": output},
            ]
        history(self.body).extend(added)
        return self


def results(body):
    """Each tool result's object."""
    blocks = [
        block for item in history(body) if isinstance(item.get("content"), list) for block in item["content"]
    ]
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    return [
        node for node in history(body) + blocks if node.get("role") == "tool" or node.get("type") in kinds
    ]


def outputs(body):
    """Each tool result's text."""
    contents = [result.get("content") or result.get("output") for result in results(body)]
    return [content if isinstance(content, str) else content[0]["text"] for content in contents]
