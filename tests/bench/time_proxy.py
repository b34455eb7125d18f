"""Long conversations, in a running program and through `sift proxy` to a mock on loopback."""

import http.client
import json
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import in_process
import inputs
import psutil
from bodies import FORMATS, Talk, shell_tool
from lab import MB
from provider import Handler, Provider, proxy
from tables import Table, duration, peak_of

from sift_cli.process.progress import byte_size

# A fifth of the 84 ms that Headroom's proxy was measured to add at best.
_TURN_SECONDS = 0.0168
_CHUNK_PAUSE = 0.005
_USAGE = json.dumps({"usage": {"input_tokens": 10, "output_tokens": 1}}).encode()


def conversations(lab):
    """Requests of 100,000 and 1,000,000 tokens with one new result, and their compaction."""
    table = Table("Long conversations", "Request", "Call", "Time", "Peak memory", judged=lab.scale == 1)
    small = max(10_000, int(100_000 * lab.scale))
    tenths = None
    for format, tokens in [*[(each, small) for each in FORMATS[::-1]], ("anthropic", 10 * small)]:
        timings = in_process.measure(
            lab, in_process.long_request, format, tokens, count=4, before=lab.empty_stash
        )
        calls = [("a dict", 0.015), ("JSON", 0.015), ("JSON, its compaction", 0.5), ("JSON, compacted", None)]
        for at, ((call, limit), timing) in enumerate(zip(calls, timings, strict=True)):
            if tokens > small:
                targets = {"≤ 12× a tenth's time": timing.seconds <= 12 * tenths[at].seconds}
            else:
                targets = {f"≤ {duration(limit)}": timing.seconds <= limit} if limit else {}
            cells = f"{tokens:,} tokens, {format}", call, duration(timing.seconds), peak_of(timing)
            table.row(*cells, targets=targets, timing=timing)
        tenths = timings


class _Upstream(Handler):
    """It answers at once. Each chunk of its stream holds the time when it was sent."""

    def do_POST(self):
        self.server.last_size = len(self.read_body())
        if not self.path.endswith("?stream"):
            return self.answer(200, _USAGE)
        self.start_stream()
        while not self.server.stream_ends.wait(_CHUNK_PAUSE):
            self.chunk(b"data: %f\n" % time.perf_counter())
        return self.chunk(b"")


@contextmanager
def _upstream():
    with Provider(("127.0.0.1", 0), _Upstream) as server:
        server.url, server.stream_ends = f"http://127.0.0.1:{server.server_port}", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def _connect(port):
    return http.client.HTTPConnection("127.0.0.1", port, timeout=120)


def _post(connection, data):
    start = time.perf_counter()
    connection.request("POST", "/v1/messages", data)
    assert connection.getresponse().read() == _USAGE
    return time.perf_counter() - start


def _data(talk):
    return json.dumps(talk.body | shell_tool("anthropic")).encode()


def _added_to_a_turn(upstream, port, tokens, rounds):
    talk, added = in_process.work(tokens), []
    direct, through = _connect(upstream.server_port), _connect(port)
    _post(through, _data(talk))
    for number in range(rounds):
        data = _data(talk.turn(inputs.text("test log", 5000, tokens + number), command=f"pytest -k {number}"))
        added.append(-_post(direct, data) + _post(through, data))
        assert upstream.last_size < len(data)
    return statistics.median(added)


def _chunk_delays(upstream, port, meanwhile):
    connection, delays = _connect(port), []
    upstream.stream_ends.clear()
    connection.request("POST", "/v1/messages?stream", b"{}")
    reply = connection.getresponse()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(meanwhile)
        other.add_done_callback(lambda _: upstream.stream_ends.set())
        for line in reply:
            delays.append(time.perf_counter() - float(line[6:]))
        other.result()
    return delays


def _memory(process):
    family = psutil.Process(process.pid)
    return sum(each.memory_info().rss for each in [family, *family.children()])


def _many_requests(port, first, count):
    """Conversations of ten turns, fifty at once."""

    def converse(number):
        talk, connection = Talk("anthropic", f"Task {number}"), _connect(port)
        for turn in range(10):
            _post(connection, _data(talk.turn(inputs.text("test log", 1500, 10 * number + turn))))
        connection.close()

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(converse, range(first // 10, (first + count) // 10)))


def through_proxy(lab):
    """What `sift proxy` adds to a turn and to a streamed chunk, its start, and its memory."""
    table = Table("The proxy", "Measure", "When", "Figure", judged=lab.scale == 1)

    def timed(measure, when, seconds, limit):
        table.row(measure, when, duration(seconds), targets={f"≤ {duration(limit)}": seconds <= limit})

    def weighed(when, size):
        table.row("memory", when, byte_size(size), targets={"< 150 MB": size < 150 * MB})

    lab.empty_stash()
    small, requests = max(10_000, int(100_000 * lab.scale)), max(100, int(10_000 * lab.scale))
    with _upstream() as upstream:
        start = time.perf_counter()
        with proxy(upstream.url, lab.home, PATH=lab.env["PATH"]) as process:
            timed("start", "until it listens", time.perf_counter() - start, 1)
            turn = _added_to_a_turn(upstream, process.port, small, lab.rounds)
            timed("added to a turn", f"{small:,} tokens", turn, _TURN_SECONDS)
            weighed("after that", _memory(process))
            direct, relayed = (
                statistics.median(_chunk_delays(upstream, port, lambda: time.sleep(0.5)))
                for port in (upstream.server_port, process.port)
            )
            timed("added to a chunk", "otherwise idle", relayed - direct, 0.002)
            _many_requests(process.port, 0, requests // 2)
            halfway = _memory(process)
            _many_requests(process.port, requests // 2, requests // 2)
            weighed(f"after {requests:,} requests, 50 at once", end := _memory(process))
            growth = f"{(end - halfway) / MB:.1f} MB"
            table.row("its growth", "in their second half", growth, targets={"≤ 5%": end <= 1.05 * halfway})
            large = _added_to_a_turn(upstream, process.port, 10 * small, lab.rounds)
            timed("added to a turn", f"{10 * small:,} tokens", large, 12 * turn)
            weighed("after that, with its worker", _memory(process))
            data = _data(Talk("anthropic").turn(lab.input("server log", 10 * MB).read_text()))
            delays = _chunk_delays(upstream, process.port, lambda: _post(_connect(process.port), data))
            timed("longest wait for a chunk", f"while {byte_size(len(data))} is shortened", max(delays), 0.05)
