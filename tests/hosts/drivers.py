"""Keep a real host running for several turns, through its own protocol."""

import contextlib
import itertools
import json
import queue
import threading
import time

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import unix_connect

PATIENCE = 90


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the host never got there"
        time.sleep(0.1)


class Driver:
    def __init__(self, host, lines):
        self.host = host
        self.seen = []
        self._messages = queue.Queue()
        threading.Thread(target=self._read, args=[lines], daemon=True).start()

    def _read(self, lines):
        with contextlib.suppress(ConnectionClosed):
            for line in lines:
                self._messages.put(json.loads(line))

    def until(self, wanted):
        while True:
            self.seen.append(self._messages.get(timeout=PATIENCE))
            if wanted(self.seen[-1]):
                return self.seen[-1]

    def turn(self, prompt, *steps):
        """Returns the requests that the model got."""
        first = len(self.host.model.requests)
        self.host.model.steps += steps
        self.say(prompt)
        self.until(self.ends_turn)
        assert not self.host.model.steps, self.seen[-5:]
        return self.host.model.requests[first:]


class PipeDriver(Driver):
    def __init__(self, host):
        self.process = host.start(*self.arguments.split())
        super().__init__(host, self.process.stdout)

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)


class ClaudeCode(PipeDriver):
    arguments = (
        "-p --input-format stream-json --output-format stream-json --verbose --permission-mode default"
    )

    def say(self, prompt):
        self.send({"type": "user", "message": {"role": "user", "content": prompt}})

    def ends_turn(self, message):
        return message["type"] == "result"

    @staticmethod
    def asks_for_summary(request):
        return "CRITICAL: Respond with TEXT ONLY" in json.dumps(request.body["messages"][-2:])

    def await_compaction(self):
        self.until(lambda message: message.get("subtype") == "compact_boundary")
        self.until(self.ends_turn)


class Pi(PipeDriver):
    arguments = "--mode rpc --provider mock --model m"

    def say(self, prompt):
        self.send({"type": "prompt", "message": prompt})

    def ends_turn(self, message):
        return message["type"] == "agent_settled"

    @staticmethod
    def asks_for_summary(request):
        return not request.body.get("tools")

    def await_compaction(self):
        assert "result" in self.until(lambda message: message["type"] == "compaction_end")


class Codex(Driver):
    def __init__(self, host):
        path = host.home / ".codex/app-server-control/app-server-control.sock"
        host.start("app-server", "--listen", "unix://")
        wait_for(path.exists)
        connection = unix_connect(str(path.resolve()), compression=None, max_size=None)
        self._socket = connection.__enter__()  # it closes when the harness ends the server
        self._ids = itertools.count()
        super().__init__(host, self._socket)
        self.call("initialize", clientInfo={"name": "test", "version": "1"})
        self._socket.send(json.dumps({"method": "initialized"}))
        hooks = self.call("hooks/list", cwds=[str(host.project)])["data"][0]["hooks"]
        trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted}
        self.call("config/batchWrite", edits=[edit], reloadUserConfig=True)
        # The sandbox would refuse the commit that the scenario makes in its own scratch repository.
        settings = {"cwd": str(host.project), "sandbox": "danger-full-access", "approvalPolicy": "never"}
        self.thread = self.call("thread/start", **settings)["thread"]["id"]

    def call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        return self.until(lambda message: message.get("id") == number and "method" not in message)["result"]

    def say(self, prompt):
        self.call("turn/start", threadId=self.thread, input=[{"type": "text", "text": prompt}])

    def ends_turn(self, message):
        return message.get("method") == "turn/completed"

    @staticmethod
    def asks_for_summary(request):
        return '"request_kind":"compaction"' in request.headers.get("x-codex-turn-metadata", "")

    def await_compaction(self):
        self.until(self.ends_turn)


DRIVERS = {"claude-code": ClaudeCode, "codex": Codex, "pi": Pi}
