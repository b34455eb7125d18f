"""Events recorded from real hosts by tests/hosts/record.py, and ways to replay them."""

import json
import re
from pathlib import Path

from support import ROOT, sift

HOSTS = ["claude-code", "codex", "pi", "opencode", "dsh"]
LAST_ERROR = "src/cart.c:88:5: error: 'total' undeclared (first use in this function)"


def steps(first, last):
    return "".join(f"Compiling src/module_{n}.c -> obj/module_{n}.o\n" for n in range(first, last + 1))


def recorded(host, name, root):
    """The event, with the files that it names laid out under `root`."""
    text = (ROOT / f"tests/payloads/{host}.json").read_text("utf-8").replace("<<root>>", str(root))
    text = json.dumps(json.loads(text)[name])
    record = json.loads(
        re.sub(r"<<lines (\d+):(\d+)>>", lambda run: json.dumps(steps(int(run[1]), int(run[2])))[1:-1], text)
    )
    for path, content in record["files"].items():
        write(Path(path), content)
    return record["event"]


def changed(event, old, new):
    """The event with a text replaced in all of its strings."""
    text, old, new = json.dumps(event), json.dumps(old)[1:-1], json.dumps(new)[1:-1]
    assert old in text
    return json.loads(text.replace(old, new))


def reply(host, event):
    return json.loads(sift("hook", host, stdin=json.dumps(event)).stdout or "null")


def shown(host, event):
    """The text that the hook gives the model, or None if the host keeps its own."""
    answer = reply(host, event)
    if answer is None or host != "claude-code":
        return answer and answer["stopReason" if host == "codex" else "text"]
    output = answer["hookSpecificOutput"]["updatedToolOutput"]
    return output["stdout"] if isinstance(output, dict) else output[0]["text"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def tree(folder):
    """Every file's bytes and every folder, by relative path."""
    return {str(p.relative_to(folder)): p.is_dir() or p.read_bytes() for p in folder.rglob("*")}
