"""Runs the commands that the benchmark times, one for each line of JSON on stdin.

It is a small process of its own, because a child's peak memory starts from its parent's.
"""

import json
import os
import signal
import sys
import time


def spawn(argv, env, streams):
    actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(streams)]
    return os.posix_spawnp(argv[0], argv, env, file_actions=actions, setpgroup=0, setsigdef=[signal.SIGPIPE])


def measure(argv, env, stdin, piped, stdout, stderr, timeout):
    with open(stdin, "rb") as source, open(stdout, "wb") as out, open(stderr, "wb") as err:
        start = time.perf_counter()
        reading, feeder = source.fileno(), None
        if piped:
            reading, writing = os.pipe()
            feeder = spawn(["cat"], env, [source.fileno(), writing])
            os.close(writing)
        child = spawn(argv, env, [reading, out.fileno(), err.fileno()])
        if feeder:
            os.close(reading)
        signal.signal(signal.SIGALRM, lambda *_: os.killpg(child, signal.SIGKILL))
        signal.alarm(timeout)
        _, status, usage = os.wait4(child, 0)
        seconds = time.perf_counter() - start
        timed_out = signal.alarm(0) == 0 and seconds >= timeout
    if feeder:
        os.waitpid(feeder, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak, os.waitstatus_to_exitcode(status), timed_out


for line in sys.stdin:
    print(json.dumps(measure(**json.loads(line))), flush=True)
