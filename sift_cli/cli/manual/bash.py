"""completions/sift.bash. It needs only bash 3.2, and not the bash-completion package."""

from __future__ import annotations

from shlex import quote

from sift_cli.cli.catalogue import Page, Parameter

_SCRIPT = r"""# Generated from the command definitions by: python -m sift_cli.cli.manual

# Sets the subcommands, options and operand of the command $1.
_sift_command() {
    case $1 in
@COMMANDS@
    esac
}

# Succeeds if the option $1 takes a value, and sets its kind.
_sift_value() {
    case $1 in
@VALUES@
        *) return 1 ;;
    esac
}

_sift() {
    local current=${COMP_WORDS[COMP_CWORD]} name= option= stash= kind= ended= operands=0
    local commands options operand at word words=
    _sift_command ''
    for ((at = 1; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $option ]]; then
            [[ $word == = ]] && continue # bash splits --type=log in three
            [[ $option == --stash-dir ]] && stash=${word//[\\\'\"]/}
            option=
        elif [[ ! $ended && $word == -- ]]; then
            ended=1
        elif [[ ! $ended && $word == -?* ]]; then
            _sift_value "$word" && option=$word
            commands=
        elif [[ " $commands " == *" $word "* ]]; then
            name=${name:+$name }$word
            _sift_command "$name"
        else
            commands= operands=$((operands + 1))
            [[ $operand == programs ]] && break
        fi
    done

    if [[ $operand == programs ]] && ((operands)); then
        if declare -F _command_offset >/dev/null; then
            _command_offset "$at"
            return
        fi
        kind=files
    elif [[ $option ]]; then
        [[ $current == = ]] && current=
        _sift_value "$option"
    elif [[ ! $ended && $current == -* ]]; then
        kind="words $options"
    elif [[ $operand == files ]] || ((!operands)); then
        kind=$operand words=$commands
    else
        kind=
    fi

    COMPREPLY=()
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
        compgen -W "$words" -- "$current"
        case $kind in
            words*) compgen -W "${kind#words}" -- "$current" ;;
            files) compgen -f -- "$current" ;;
            folders) compgen -d -- "$current" ;;
            programs) compgen -c -- "$current" ;;
            keys)
                words=$(command sift stash list --keys ${stash:+--stash-dir "$stash"} 2>/dev/null)
                compgen -W "last $words" -- "$current"
                ;;
        esac
    )
}

complete -o filenames -F _sift sift
"""


def script(root: Page) -> str:
    commands = [
        f"        {quote(page.name)})\n"
        f"            commands={quote(' '.join(child.word for child in page.children))}\n"
        f"            options={quote(' '.join(flag for option in page.options for flag in option.flags))}\n"
        f"            operand={_kind(page.operand)}\n"
        "            ;;"
        for page in root.walk()
    ]
    valued = [option for page in root.walk() for option in page.options if option.value]
    values = dict.fromkeys(
        f"        {' | '.join(option.flags)}) kind={_kind(option)} ;;" for option in valued
    )
    return _SCRIPT.replace("@COMMANDS@", "\n".join(commands)).replace("@VALUES@", "\n".join(values))


def _kind(parameter: Parameter | None) -> str:
    if parameter and parameter.words:
        return quote(" ".join(["words", *parameter.words]))
    return parameter.source if parameter else ""
