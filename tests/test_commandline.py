"""What sift makes of a command line, and of a call to a tool."""

import json

import pytest
from support import passes, sift, view

from sift_cli import sift_text
from sift_cli.calls import effects, policy
from sift_cli.calls.call import ToolCall
from sift_cli.commandline.steps import steps_of
from sift_cli.core.options import Options
from sift_cli.settings import Settings


def told(steps):
    """Each step in a few words."""
    fields = [
        (s.argv[0], s.role, s.type, s.path, s.text and repr(s.text), s.most_lines, s.narrowed and "narrowed")
        for s in steps
    ]
    return [" ".join(str(field) for field in each if field) for each in fields]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "cd api && export A=1 && mkdir -p x && sed -i s/a/b/ x.py && uv run pytest -q",
            ["pytest by-product"],
        ),
        ("cat > a.py <<'E'\ncat b.py\nE\npython a.py > out.txt; { ls; pwd; } > list", []),
        ("make 2>&1 >/dev/null; ./deploy.sh", ["make by-product", "./deploy.sh unknown"]),
        ("git -C api diff main; git diff --stat", ["git product diff", "git product"]),
        ("nl -ba a.py | sed -n '10,29p;40p'", ["nl product a.py 21 narrowed"]),
        (
            "head -n 5 a.py b.py; tail a.py; cat *.py",
            ["head product narrowed", "tail product a.py 10 narrowed", "cat product"],
        ),
        (
            "cat a.py b.go; cat a b | head",
            ["cat product a.py", "cat product b.go", "cat product 10 narrowed"],
        ),
        ("git show HEAD:a.py", ["git product a.py"]),
        ("pytest 2>&1 | tail -50", ["pytest by-product 50 narrowed"]),
        ("go test -v ./... | grep PASS", ["go product narrowed"]),
        ("go test -v ./... | grep -v RUN", ["go by-product narrowed"]),
        (
            "pytest --collect-only; make -n test; make help",
            ["pytest product", "make unknown", "make product"],
        ),
        ("python test_probe.py; bin/test", ["test_probe.py unknown", "bin/test by-product"]),
        (
            "rg -n x | head -20; rg -l x; grep x a",
            ["rg product search 20 narrowed", "rg product listing", "grep product"],
        ),
        ("kubectl -n a get pods; kubectl logs a", ["kubectl product", "kubectl by-product"]),
        ("gh pr view 1; gh run view 1 --log-failed", ["gh product", "gh by-product"]),
        ("cat a.json | jq .b; cat a | ./tool", ["cat product narrowed", "./tool unknown"]),
        ("yes | sudo apt-get install jq", ["apt-get by-product"]),
        ("pnpm --filter web exec eslint .; mise run test:ci", ["pnpm by-product", "mise by-product"]),
        (r"echo '-- a'; printf '\n%s\n' b", [r"echo unknown '-- a\n'", r"printf unknown '\nb\n'"]),
        ("echo $a; echo $b; for a in b c; do echo d; done", ["echo unknown"] * 3),
        ("cat a.log; echo status $?", ["cat product a.log", "echo product 1"]),
        (
            "bash -lc 'ls; (make; make test) | tail -3'",
            ["ls product listing", *["make by-product 3 narrowed"] * 2],
        ),
    ],
)
def test_the_steps_of_a_line(line, expected):
    assert told(steps_of(line)) == expected


LOGS = """
    ctest -V; ./gradlew :app:testDebugUnitTest; arm-none-eabi-gcc-13 -c a.c; pip3.11 install x; npx c8 mocha;
    node --import tsx --test; node node_modules/jest/bin/jest.js; ruby -Itest test/a_test.rb; flutter analyze;
    docker compose exec web pytest; ssh ci make test; flask --app a run; ansible-lint;
    yarn workspace web test; prettier --check .; ./scripts/build.sh
"""
NO_LOGS = """
    prettier a.js; xmllint a.xml; gcc -E a.c; go test -bench .; mvn dependency:tree; flask routes; node build;
    ssh build ls; docker exec api cat pytest; xargs grep make; ruby a.rb make; ./mytool check;
    deno run test_a.ts
"""


def test_commands_that_print_a_log_are_told_from_their_neighbours():
    assert {step.role for step in steps_of(LOGS)} == {"by-product"}
    assert [step.argv for step in steps_of(NO_LOGS) if step.role == "by-product"] == []


def script(*lines):
    calls = [f"text((await tools.exec_command({{cmd: {json.dumps(line)}}})).output);" for line in lines]
    return "\n".join(calls)


@pytest.mark.parametrize(
    ("tool", "arguments", "kind", "read", "edited"),
    [
        ("Read", {"file_path": "/a/b.py"}, "read", ["/a/b.py"], []),
        ("Edit", {"file_path": "/a/b.py", "old_string": "x"}, "edit", [], ["/a/b.py"]),
        ("str_replace_editor", {"command": "view", "path": "b.py"}, "read", ["b.py"], []),
        ("str_replace_editor", {"command": "create", "path": "b.py"}, "edit", [], ["b.py"]),
        ("apply_patch", "*** Begin Patch\n*** Update File: b.py\n@@\n", "edit", [], ["b.py"]),
        ("Agent", {"prompt": "look"}, "message", [], []),
        ("mcp__sift__sift_retrieve", {"key": "ab"}, "retrieval", [], []),
        ("write_stdin", {"chars": ""}, "output", [], []),
        (
            "exec_command",
            {"cmd": "cd s && cat a b | head; cat c | wc", "workdir": "/w"},
            "output",
            ["/w/s/a", "/w/s/b"],
            [],
        ),
        (
            "bash",
            {"command": "sed -i -e s/a/b/ a.py; echo x >> b; make >/dev/null"},
            "output",
            [],
            ["a.py", "b"],
        ),
        ("exec", script('cat "a b.py"', "make"), "output", ["a b.py"], []),
        ("exec", {"input": script("ls", "sift retrieve ab --lines 1:2")}, "retrieval", [], []),
        ("exec", script("SIFT_OFF=1 make"), "exempt", [], []),
        ("python", {"code": "subprocess.run(['sift', 'retrieve', key])"}, "retrieval", [], []),
        ("write_stdin", {"chars": "SIFT_OFF=1 make\n"}, "exempt", [], []),
        ("exec", script("make | sift"), "exempt", [], []),
        (
            "exec",
            "for (const cmd of ['sift retrieve ab']) text(await tools.exec_command({cmd}))",
            "retrieval",
            [],
            [],
        ),
        ("exec", "text(await tools.mcp__sift__sift_retrieve({key: 'ab'}))", "retrieval", [], []),
        ("exec", r'await tools.apply_patch("*** Begin Patch\n*** Add File: c.py\n+x")', "edit", [], ["c.py"]),
    ],
)
def test_what_a_call_does(tool, arguments, kind, read, edited):
    call = ToolCall(tool, arguments)
    assert policy.kind_of(call, Settings()) == kind
    assert (effects.files_read(call), effects.files_edited(call)) == (read, edited)


def test_a_script_has_the_steps_of_its_commands():
    options = policy.options_for(ToolCall("exec", script("cat a.py", "npm test")), Options(), Settings())
    assert told(options.steps) == ["cat product a.py", "npm by-product"]
    assert options.program == "npm"
    indirect = "const c = 'cat a.log'; text('log: ' + (await tools.exec_command({cmd: c})).output)"
    assert policy.options_for(ToolCall("exec", indirect), Options(), Settings()).is_read


@pytest.mark.parametrize(
    ("line", "program"),
    [
        ("sed -i s/a/b/ x.py && git status && python -m pytest | tail", "pytest"),
        ("cat a; uv run python3 acme_payroll.py", "python3"),
        ("echo a; rg b", "rg"),
    ],
)
def test_stats_credit_the_program_with_most_to_save(line, program):
    assert policy.described(ToolCall.of_command(line), Options()).program == program


def test_command_gives_piped_text_the_view_of_run(tmp_path):
    source = "".join(f"def step_{n}(x):\n" + f"    x = scale(x, {n})\n" * 12 + "\n" for n in range(20))
    (tmp_path / "steps.py").write_text(source)
    ran = sift("run", "--", "cat", "steps.py", cwd=tmp_path).stdout.decode()
    assert view(source, "--path", "steps.py") != source
    assert view(source, "--command", "cat steps.py") == ran == source
    assert sift_text(source, command="cat steps.py").text == source


def test_command_keeps_to_the_policy():
    log = passes(300)
    assert "omitted" in view(log, "--command", "pytest -v")
    assert view(log, "--command", "SIFT_OFF=1 pytest -v") == log
    assert sift_text(log, command="sift retrieve 0123").text == log


@pytest.mark.parametrize("unit", ["npm ", "sift run -a -b c ", "cd a && ", "for a in b; do ", "eval ", "("])
def test_a_huge_line_is_read_to_its_end(unit):
    call = ToolCall("Bash", {"command": unit * 1500 + "x; sift retrieve 12"})
    assert policy.kind_of(call, Settings()) == "retrieval"
    assert policy.described(call, Options()).careful
