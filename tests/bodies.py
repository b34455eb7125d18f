"""Request bodies in each format, built a turn at a time."""

import json

from support import passes

# The first three write content as typed blocks.
FORMATS = ["anthropic", "chat_completions", "responses", "gemini", "converse"]
TYPED_FORMATS = FORMATS[:3]


def log(number=0, lines=300):
    """A test run that sift shortens a lot."""
    failure = f"tests/test_cart.py::test_total_{number} FAILED\n"
    return f"$ pytest -v\n{passes(lines, number * 1000)}{failure}=== 1 failed, {lines} passed in 2.1s ===\n"


def history(body):
    return next(body[key] for key in ("input", "contents", "messages") if key in body)


def reply(format, call_id, tool, arguments, signature=None):
    """The entries of a reply that calls a tool, after signed reasoning if there is a `signature`."""
    function = {"name": tool, "arguments": json.dumps(arguments)}
    if format == "responses":
        thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": signature}
        call = {"type": "function_call", "call_id": call_id, **function}
        return [thought, call] if signature else [call]
    if format == "chat_completions":
        calls = [{"id": call_id, "type": "function", "function": function}]
        signed = {"reasoning_details": [{"signature": signature}]} if signature else {}
        return [{"role": "assistant", "content": None, "tool_calls": calls, **signed}]
    if format == "gemini":
        signed = {"thoughtSignature": signature} if signature else {}
        return [{"role": "model", "parts": [{"functionCall": {"name": tool, "args": arguments}, **signed}]}]
    if format == "converse":
        thought = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": signature}}}
        call = {"toolUse": {"toolUseId": call_id, "name": tool, "input": arguments}}
    else:
        thought = {"type": "thinking", "thinking": "Hm.", "signature": signature}
        call = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
    return [{"role": "assistant", "content": [thought, call] if signature else [call]}]


def answer(format, call_id, tool, output, blocks=False):
    """The entry with a call's result."""
    if format == "converse":
        result = {"toolUseId": call_id, "content": [{"text": output}]}
        return {"role": "user", "content": [{"toolResult": result}]}
    if blocks:
        output = [{"type": "input_text" if format == "responses" else "text", "text": output}]
    if format == "gemini":
        result = {"name": tool, "response": {"content" if blocks else "output": output}}
        return {"role": "user", "parts": [{"functionResponse": result}]}
    if format == "responses":
        return {"type": "function_call_output", "call_id": call_id, "output": output}
    if format == "chat_completions":
        return {"role": "tool", "tool_call_id": call_id, "content": output}
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": output}]}


def shell_tool(format, name="bash"):
    """The part of a body that offers a tool which takes a command."""
    schema = {"type": "object", "properties": {"command": {"type": "string"}}}
    function = {"name": name, "parameters": schema}
    return {
        "anthropic": {"tools": [{"name": name, "input_schema": schema}]},
        "chat_completions": {"tools": [{"type": "function", "function": function}]},
        "responses": {"tools": [{"type": "function", **function}]},
        "gemini": {"tools": [{"functionDeclarations": [function]}]},
        "converse": {
            "toolConfig": {"tools": [{"toolSpec": {"name": name, "inputSchema": {"json": schema}}}]}
        },
    }[format]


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
            "gemini": {"systemInstruction": {"parts": [{"text": "Be brief."}]}, "contents": []},
            "converse": {"modelId": "some-model", "system": [{"text": "Be brief."}], "messages": []},
        }[format]
        self.say(question)

    def say(self, text, role="user"):
        if self.format == "gemini":
            entry = {"role": "model" if role == "assistant" else role, "parts": [{"text": text}]}
        else:
            entry = {"role": role, "content": [{"text": text}] if self.format == "converse" else text}
        history(self.body).append(entry)
        return self

    def turn(self, output, tool="bash", blocks=False, signature=None, **arguments):
        """Add a call and its result."""
        self.calls += 1
        call_id, arguments = f"call_{self.calls}", arguments or {"command": "pytest -v"}
        history(self.body).extend(reply(self.format, call_id, tool, arguments, signature))
        history(self.body).append(answer(self.format, call_id, tool, output, blocks))
        return self


def results(body):
    """Each tool result's object."""
    found = []
    for entry in history(body):
        blocks = entry.get("parts") or entry.get("content")
        for node in [entry, *(blocks if isinstance(blocks, list) else [])]:
            kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
            if node.get("role") == "tool" or node.get("type") in kinds:
                found.append(node)
            elif inner := node.get("toolResult") or node.get("functionResponse", {}).get("response"):
                found.append(inner)
    return found


def outputs(body):
    """Each tool result's text."""
    contents = [result.get("content") or result.get("output") for result in results(body)]
    return [content if isinstance(content, str) else content[0]["text"] for content in contents]
