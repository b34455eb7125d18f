# Generated from the command definitions by: python -m sift_cli.cli.manual

# Sets the subcommands, options and operand of the command $1.
_sift_command() {
    case $1 in
        '')
            commands='run retrieve detect request proxy replay stats install uninstall doctor hook mcp stash compact'
            options='-q --query -t --type --path -b --budget --keep --since --lossless --file-hints --follow --stash-dir --stats --tokenizer --json --explain --command --version -h --help'
            operand=files
            ;;
        run)
            commands=''
            options='-q --query -t --type --path -b --budget --keep --since --lossless --file-hints --follow --stash-dir --stats --tokenizer --json --explain -h --help'
            operand=programs
            ;;
        retrieve)
            commands=''
            options='--lines --grep -C --context --count --pointer -q --query -b --budget --stash-dir -h --help'
            operand=keys
            ;;
        detect)
            commands=''
            options='--path --json -h --help'
            operand=files
            ;;
        request)
            commands=''
            options='-q --query --compact --all-turns --keep-recent -b --budget --keep --stash-dir --tokenizer --json -h --help'
            operand=files
            ;;
        proxy)
            commands=''
            options='--port --upstream --compact --host --allow-host -b --budget --stash-dir -h --help'
            operand=
            ;;
        replay)
            commands=''
            options='--json -h --help'
            operand=files
            ;;
        stats)
            commands=''
            options='--days --stash-dir --json -h --help'
            operand=
            ;;
        install)
            commands=''
            options='--project --dry-run --compact -h --help'
            operand='words claude-code codex pi opencode dsh'
            ;;
        uninstall)
            commands=''
            options='--project --dry-run -h --help'
            operand='words claude-code codex pi opencode dsh'
            ;;
        doctor)
            commands=''
            options='-h --help'
            operand=
            ;;
        hook)
            commands=''
            options='--events -h --help'
            operand='words claude-code codex pi opencode dsh'
            ;;
        mcp)
            commands=''
            options='--compact -h --help'
            operand=
            ;;
        stash)
            commands='list path prune'
            options='-h --help'
            operand=
            ;;
        'stash list')
            commands=''
            options='--keys --stash-dir --json -h --help'
            operand=
            ;;
        'stash path')
            commands=''
            options='--stash-dir -h --help'
            operand=keys
            ;;
        'stash prune')
            commands=''
            options='--stash-dir -h --help'
            operand=
            ;;
        compact)
            commands='status checkpoint notes report pause resume'
            options='-h --help'
            operand=
            ;;
        'compact status')
            commands=''
            options='--session -h --help'
            operand=
            ;;
        'compact checkpoint')
            commands=''
            options='--goal --decision --next --milestone --session -h --help'
            operand=
            ;;
        'compact notes')
            commands=''
            options='--session -h --help'
            operand=
            ;;
        'compact report')
            commands=''
            options='--replay --window --session -h --help'
            operand=
            ;;
        'compact pause')
            commands=''
            options='--session -h --help'
            operand=
            ;;
        'compact resume')
            commands=''
            options='--session -h --help'
            operand=
            ;;
    esac
}

# Succeeds if the option $1 takes a value, and sets its kind.
_sift_value() {
    case $1 in
        -q | --query) kind= ;;
        -t | --type) kind='words notebook json html xml mixed diff log search listing code config table text binary' ;;
        --path) kind= ;;
        -b | --budget) kind= ;;
        --keep) kind= ;;
        --since) kind= ;;
        --stash-dir) kind=folders ;;
        --tokenizer) kind= ;;
        --command) kind= ;;
        --lines) kind= ;;
        --grep) kind= ;;
        -C | --context) kind= ;;
        --pointer) kind= ;;
        --keep-recent) kind= ;;
        --port) kind= ;;
        --upstream) kind= ;;
        --host) kind= ;;
        --allow-host) kind= ;;
        --days) kind= ;;
        --session) kind= ;;
        --goal) kind= ;;
        --decision) kind= ;;
        --next) kind= ;;
        --replay) kind=files ;;
        --window) kind= ;;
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
