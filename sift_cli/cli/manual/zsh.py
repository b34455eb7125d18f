"""completions/_sift: one function for each command."""

from __future__ import annotations

import re
from shlex import quote

from sift_cli.cli.catalogue import FILES, FOLDERS, KEYS, PROGRAMS, Page, Parameter

_ACTIONS = {FILES: "_files", FOLDERS: "_files -/", KEYS: "_sift_keys", PROGRAMS: "_sift_program"}
_HEAD = r"""#compdef sift
# Generated from the command definitions by: python -m sift_cli.cli.manual

_sift_keys() {
    local stash=${(Q)opt_args[--stash-dir]} expl
    local -a keys=(${(f)"$(command sift stash list --keys ${stash:+--stash-dir=$stash} 2>/dev/null)"})
    _wanted keys expl 'stash key' compadd -- last $keys
}

_sift_program() {
    if ((CURRENT > 1)) && [[ $words[1] == -- ]]; then
        shift words
        ((CURRENT--))
    fi
    _normal
}
"""
_TAIL = """if [[ $funcstack[1] == _sift ]]; then
    _sift "$@"
else
    compdef _sift sift
fi
"""


def script(root: Page) -> str:
    return "\n".join([_HEAD, *map(_function, root.walk()), _TAIL])


def _name(page: Page) -> str:
    return "_".join(["_sift", *page.name.split()])


def _function(page: Page) -> str:
    lines = ["local result=1"]
    if page.children:
        lines += [
            "if ((CURRENT > 2)); then",
            "    case $words[2] in",
            *(
                f"        {child.word}) shift words; ((CURRENT--)); {_name(child)}; return ;;"
                for child in page.children
            ),
            "    esac",
            "elif [[ $PREFIX != -* ]]; then",
            "    local -a subcommands=(",
            *(f"        {quote(f'{child.word}:{child.summary}')}" for child in page.children),
            "    )",
            "    _describe command subcommands && result=0",
            "fi",
        ]
    specs = [spec for option in page.options for spec in _option_specs(option)]
    if page.operand:
        # With two colons, the action sees only the words of the command to run.
        place = "*:" if page.operand.source == PROGRAMS else "*" * page.operand.repeats
        specs.append(place + _value(page.operand))
    lines += ["_arguments -s -S \\", *(f"    {quote(spec)} \\" for spec in specs), "    && result=0"]
    return "\n    ".join([f"{_name(page)}() {{", *lines, "return result"]) + "\n}\n"


def _option_specs(option: Parameter) -> list[str]:
    start = "*" if option.repeats else f"({' '.join(option.flags)})"
    rest = f"[{_escaped(option.help)}]{_value(option) if option.value else ''}"
    joints = {flag: "=" if flag.startswith("--") else "+" for flag in option.flags}
    return [start + flag + (joint if option.value else "") + rest for flag, joint in joints.items()]


def _value(parameter: Parameter) -> str:
    action = f"({' '.join(parameter.words)})" if parameter.words else _ACTIONS.get(parameter.source, " ")
    return f":{_escaped(parameter.value)}:{action}"


def _escaped(text: str) -> str:
    return re.sub(r"[][:\\]", r"\\\g<0>", text)
