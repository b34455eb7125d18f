"""Headroom's default `compress` as a filter, for its own venv's Python.

through_headroom.py [QUERY]      stdin is one tool result
through_headroom.py --request    stdin is a request body
through_headroom.py --many       each line of stdin is [text, query], and of stdout a result, in JSON
"""

import json
import sys

from headroom import compress


def shortened(text, query):
    call = {"id": "1", "type": "function", "function": {"name": "shell", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": query or "Run it."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": text},
    ]
    return compress(messages, model="gpt-4o").messages[-1]["content"]


argument = "".join(sys.argv[1:])
if argument == "--request":
    print(json.dumps(compress(json.load(sys.stdin)["messages"], model="gpt-4o").messages))
elif argument == "--many":
    for line in sys.stdin:
        print(json.dumps(shortened(*json.loads(line))))
else:
    print(shortened(sys.stdin.read(), argument))
