"""completions/sift.fish."""

from __future__ import annotations

from collections.abc import Iterator

from sift_cli.cli.catalogue import FILES, FOLDERS, KEYS, PROGRAMS, Page, Parameter

_HEAD = r"""# Generated from the command definitions by: python -m sift_cli.cli.manual

# Succeeds if the line is for the command $argv, and not for one below it.
function __sift_in
    set -l name
    for word in (commandline -opc)[2..-1]
        contains -- (string join ' ' -- $name $word) @NAMES@; or break
        set -a name $word
    end
    test "$name" = "$argv"
end

function __sift_word_count
    test (count (commandline -opc)) -eq $argv[1]
end

function __sift_keys
    set -l stash (commandline -opc | string join \t | string match -rg -- '\t--stash-dir[\t=]([^\t]+)')
    echo last
    command sift stash list --keys --stash-dir=$stash 2>/dev/null
end

complete -c sift -f
"""


def script(root: Page) -> str:
    names = " ".join(_quoted(page.name) for page in root.walk() if page.name)
    rules = ["\n".join(_rules(page)) for page in root.walk()]
    return "\n".join([_HEAD.replace("@NAMES@", names), "\n\n".join(rules), ""])


def _rules(page: Page) -> Iterator[str]:
    here = f"__sift_in {page.name}".strip()
    first = f"{here}; and __sift_word_count {len(page.name.split()) + 1}"
    for child in page.children:
        yield f"complete -c sift -n {_quoted(first)} -a {child.word} -d {_quoted(child.summary)}"
    if page.operand and (offer := _offer(page, page.operand)):
        yield f"complete -c sift -n {_quoted(here)}{offer}"
    if page.operand and page.operand.source == PROGRAMS:
        here += "; and not contains -- -- (commandline -opc)"
    for option in page.options:
        flags = " ".join(
            f"-{'l' if flag.startswith('--') else 's'} {flag.lstrip('-')}" for flag in option.flags
        )
        value = (" -r" if option.source == FILES else " -x") + _offer(page, option) if option.value else ""
        yield f"complete -c sift -n {_quoted(here)} {flags}{value} -d {_quoted(option.help)}"


def _offer(page: Page, parameter: Parameter) -> str:
    if parameter.source == FILES:
        return " -F"
    valued = " ".join(flag for option in page.options if option.value for flag in option.flags)
    sources = {
        FOLDERS: "(__fish_complete_directories)",
        KEYS: "(__sift_keys)",
        PROGRAMS: f"(__fish_complete_subcommand --fcs-skip={len(page.name.split()) + 1} {valued})",
    }
    offered = " ".join(parameter.words) or sources.get(parameter.source)
    return f" -a {_quoted(offered)}" if offered else ""


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
