"""Configuration keeps its settings and loses its comments."""

import configparser
import random
import tomllib

import pytest
import yaml
from support import FIXTURES, gaps, sift, view

CONFIGS = FIXTURES / "config"
COMMENTED = [CONFIGS / name for name in ("compose.yaml", "shop.env", "shop.ini", "shop.toml")]
each_dialect = pytest.mark.parametrize("path", COMMENTED, ids=lambda path: path.name)


def read_ini(text):
    parser = configparser.ConfigParser()
    parser.read_string(text)
    return {name: dict(section) for name, section in parser.items()}


def read_env(text):
    return [line for line in text.splitlines() if line and (line[0] != "#" or "Welcome" in line)]


READERS = {".yaml": yaml.safe_load, ".toml": tomllib.loads, ".ini": read_ini, ".env": read_env}


def padded(path):
    """A view must save 100 tokens, so a long comment follows the settings."""
    return path.read_text() + "\n" + "# Nothing much is said in this line of filler.\n" * 40


def without_footer(shown):
    return shown[: shown.rindex("«stash:")]


@each_dialect
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
def test_the_view_means_what_the_file_means(path, saved):
    text = padded(path)
    read = READERS[path.suffix]
    assert sift("detect", stdin=saved(text)).stdout == b"config\n"
    shown = view(saved(text))
    assert read(without_footer(shown)) == read(text)
    assert not any(word in shown for word in ("Visitors", "filler"))


@each_dialect
def test_the_comment_that_the_query_asks_about_stays_with_its_setting(path):
    shown = view(padded(path), "-q", "visitors get signed out too early")
    assert "idle seconds" in shown and "unwise anywhere else" in shown and "900" in shown
    assert "terminates" not in shown


def test_a_commented_out_setting_comes_with_its_commented_out_section():
    text = (CONFIGS / "shop.ini").read_text() + (
        "\n;[cache]\n" + "".join(f";size_{n} = {n}  ; how much of part {n} is held\n" for n in range(30))
    )
    shown = view(text + ";evict = oldest  ; what to discard first\n", "-q", "discard")
    assert ";[cache]\n" in shown and ";evict = oldest" in shown and "size_9" not in shown


@each_dialect
def test_bare_carriage_returns_and_a_fence_lose_no_setting(path):
    text = padded(path)
    for variant in (text.replace("\n", "\r"), f"```\n{text}```\n"):
        assert sift("detect", stdin=variant).stdout == b"config\n"
        assert "8080" in view(variant).partition("«stash:")[0]


def test_comments_that_a_program_reads_stay():
    shown = view("#cloud-config\n" + padded(CONFIGS / "compose.yaml"))
    assert shown.startswith("#cloud-config\n") and gaps(shown)


def test_strings_that_look_like_comments_survive_in_any_yaml_style():
    rng = random.Random(1)
    words = [
        "# a remark that is long enough to be worth a gap of its own",
        "it's",
        '"',
        "\n",
        "\n",
        "|",
        ": ",
        "\\",
    ]
    data = {
        f"key{n}": ["".join(rng.choices(words, k=6)), {"inner": "".join(rng.choices(words, k=6))}]
        for n in range(40)
    }
    for style in (None, "|", ">", '"', "'"):
        text = "# Nothing much is said here.\n" * 400 + yaml.dump(data, default_style=style, width=30)
        assert yaml.safe_load(without_footer(view(text, "--path", "a.yaml", "--budget", "0"))) == data


def test_settings_without_comments_pass_whole():
    text = "".join(f"KEY_{n}=value {n}\n" for n in range(300))
    assert view(text) == text


def test_past_the_budget_every_gap_has_its_range_and_count():
    lines = [f"KEY_{n}=value {n}" for n in range(300)]
    shown = view("\n".join(lines) + "\n", "--budget", "300", "-q", "KEY_222")
    assert "KEY_222=value 222\n" in shown
    hidden = {row for first, last in gaps(shown) for row in range(first - 1, last)}
    kept = [line for line in without_footer(shown).splitlines() if not gaps(line)]
    assert kept == [line for row, line in enumerate(lines) if row not in hidden]
    assert all(f"{first}:{last} omitted: {last - first + 1} line" in shown for first, last in gaps(shown))


def test_past_the_budget_the_odd_record_and_the_one_asked_for_stay():
    pods = [
        {
            "metadata": {"name": f"web-{n}"},
            "spec": {"env": {f"V{index}": "x" for index in range(30)}, "node": f"rack{n}"},
            "status": {"phase": "Pending" if n == 77 else "Running"},
        }
        for n in range(150)
    ]
    shown = view(yaml.dump({"items": pods}), "-q", "where does web-131 run?", "--budget", "1000")
    assert "name: web-77\n" in shown and "phase: Pending" in shown
    assert "node: rack131\n" in shown


def test_a_credential_in_a_comment_stays():
    line = "# old_password = q8Zr2LmX9vTb41KdW7sY\n"
    shown = view(line + padded(CONFIGS / "shop.toml"))
    assert shown.startswith(line) and gaps(shown)


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"INFO: served request {n}\nWARNING: slow request {n}\n" for n in range(40)),
        "".join(f"time={n} level=info msg=served\n" for n in range(40)),
        "".join(f"./flag.go:{n}:2: undefined: name{n}\n" for n in range(40)),
        "".join(f"src/a.ts({n},2): error TS2304: no name\n" for n in range(40)),
        "# Shopping\n\n" + "".join(f"- item number {n}\n" for n in range(40)),
    ],
    ids=["levels", "logfmt", "go", "tsc", "markdown"],
)
def test_look_alikes_are_not_config(text):
    assert sift("detect", stdin=text).stdout != b"config\n"


def sections(count):
    return "".join(
        f"[worker_{n}]\nthreads = {n}\nqueue = jobs-{n}\nlog = /var/log/w{n}.log\n\n" for n in range(count)
    )


def test_a_query_keeps_its_sections_and_those_that_they_name():
    text = sections(30) + "[mailer]\nrelay = smtp.example.org\npolicy = patient\n\n" + sections(5)
    text += "[patient]\ntries = 9\n\n[uploads]\nceiling = 20M\n"
    shown = view(
        text, "--path", "a.ini", "-q", "Which relay does the mailer use, and how big may uploads be?"
    )
    assert all(line in shown for line in ("relay = smtp", "[patient]\ntries = 9", "ceiling = 20M"))
    assert "jobs-17" not in shown and "lines of settings]" in shown
    for query in ("review the mailer", "is the disk nearly full?"):
        assert "jobs-17" in view(text, "--path", "a.ini", "-q", query)


def test_a_query_narrows_xml_settings_to_a_dependency_and_its_property():
    entry = "    <dependency>\n      <name>{}</name>\n      <version>{}</version>\n    </dependency>\n"
    text = "<project>\n  <properties>\n    <parser.release>2.15</parser.release>\n  </properties>\n"
    text += "  <dependencies>\n" + "".join(entry.format(f"part{n}", n) for n in range(40))
    text += entry.format("jackson", "${parser.release}") + "  </dependencies>\n</project>\n"
    shown = view(text, "-q", "which jackson?")
    assert entry.format("jackson", "${parser.release}") in shown and ">2.15<" in shown
    assert "part17" not in shown


@pytest.mark.parametrize("sign", ["#", "##"])
def test_a_commented_out_setting_keeps_its_alternatives(sign):
    others = [f"{sign} How many {n} slots the cache keeps warm.\n#CacheSlots{n} {n}\n\n" for n in range(60)]
    asked = f"{sign} Listen on this interface only.\n#Interface eth0\n{sign} Or by address.\n#Address ::1\n"
    shown = view("".join([*others[:30], asked, "\n", *others[30:]]), "-q", "listen on one interface")
    assert asked in shown and "CacheSlots12 " not in shown


def test_a_query_finds_its_setting_with_the_whole_remark_beside_it():
    def setting(name, *remark):
        return f"#{name} = 0\t\t# " + "\n\t\t\t\t\t# ".join(remark) + "\n"

    others = [setting(f"pool_{n}", "the default value of this setting", "in any unit") for n in range(80)]
    wanted = setting("trace_after", "records each call", *["and goes on to say when that is of use"] * 18)
    text = "port = 5432\n" + "\n".join([*others[:40], wanted, *others[40:]])
    shown = view(
        text, "--path", "db.conf", "--query", "find the setting that records calls, its default and unit"
    )
    assert wanted in shown and "pool_" not in shown
