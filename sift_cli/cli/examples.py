"""The examples that each command's help starts with, by command. A test parses every one."""

from sift_cli.hosts import HOSTS

_FIRST, _SECOND, _THIRD, *_ = HOSTS

EXAMPLES: dict[str, list[tuple[str, str]]] = {
    "": [
        ("pytest -v 2>&1 | sift", "keep the failures and the summary"),
        ("sift run -- make", "the same, with make's exit status"),
        ("sift -q 'refund rules' terms.html", "keep what answers a question"),
        ("sift retrieve last --lines 40:60", "get a gap back"),
        ("sift --explain build.log", "see what is dropped, and why"),
        (f"sift install {_FIRST}", "let an agent use sift by itself"),
    ],
    "run": [
        ("sift run -- make", "shorten a build's output"),
        ("sift run -b 2000 -- cargo test", "in at most 2,000 tokens"),
        ("sift run --since last -- pytest", "only what changed since its last run here"),
        ("sift run -- sh -c 'make && make test'", "a shell line needs a shell"),
    ],
    "retrieve": [
        ("sift retrieve 8f1c2e9ab07d --lines 2:214", "one gap"),
        ("sift retrieve last --grep timeout -C 3", "search this folder's newest original"),
        ("sift retrieve 8f1c --lines 2:90000 -q deadlock -b 2000", "a view of a large gap"),
        ("sift retrieve 8f1c --pointer /items/3", "one value of JSON"),
    ],
    "detect": [("git diff | sift detect", "prints diff")],
    "request": [("sift request body.json", "print the body, with its tool results shortened")],
    "proxy": [
        (f"sift proxy -- {_SECOND}", "run an agent through the proxy"),
        ("sift proxy --compact -- python agent.py", "your own, and compact its history too"),
        ("sift proxy --port 8787", "serve until stopped"),
    ],
    "replay": [
        ("sift replay transcripts/", "every conversation in a folder"),
        ("sift replay --json session.jsonl", "one, as JSON"),
    ],
    "stash list": [("sift stash list", "what is stored")],
    "stash path": [("sift stash path last", "the newest original's file")],
    "stash prune": [("sift stash prune", "remove expired entries now")],
    "stats": [("sift stats", "all that is recorded"), ("sift stats --days 7 --json", "one week, as JSON")],
    "install": [
        (f"sift install {_FIRST}", "for all of your projects"),
        (f"sift install {_SECOND} --project --dry-run", "see what would change in this one"),
    ],
    "uninstall": [(f"sift uninstall {_THIRD}", "take sift out again")],
    "doctor": [("sift doctor", "check each installed adapter")],
    "hook": [(f"cat event.json | sift hook {_SECOND}", "see the reply to a saved event")],
    "mcp": [("sift mcp", "the command to give an MCP client")],
    "compact status": [("sift compact status", "would sift compact now, and why?")],
    "compact checkpoint": [("sift compact checkpoint --decision 'Keep the v1 API'", "note a decision")],
    "compact notes": [("sift compact notes", "what the model would be told")],
    "compact report": [("sift compact report --replay saved.jsonl", "what it would have saved")],
    "compact pause": [("sift compact pause", "leave this conversation alone")],
    "compact resume": [("sift compact resume", "undo a pause")],
}
