# Generated from the command definitions by: python -m sift_cli.cli.manual

# Succeeds if the line is for the command $argv, and not for one below it.
function __sift_in
    set -l name
    for word in (commandline -opc)[2..-1]
        contains -- (string join ' ' -- $name $word) 'run' 'retrieve' 'detect' 'request' 'proxy' 'replay' 'stats' 'install' 'uninstall' 'doctor' 'hook' 'mcp' 'stash' 'stash list' 'stash path' 'stash prune' 'compact' 'compact status' 'compact checkpoint' 'compact notes' 'compact report' 'compact pause' 'compact resume'; or break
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

complete -c sift -n '__sift_in; and __sift_word_count 1' -a run -d 'Run a command, shorten its stdout and stderr, and exit with its status'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a retrieve -d 'Print an original, or part of it'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a detect -d 'Print the content type of stdin or of each file'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a request -d 'Shorten the tool results in an Anthropic, OpenAI, Gemini or Bedrock request body'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a proxy -d 'Shorten an agent\'s requests on their way to Anthropic, OpenAI or Google'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a replay -d 'Estimate what sift would have saved on an agent\'s saved conversations'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a stats -d 'Estimate the tokens saved, by day, command and type'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a install -d 'Make an agent shorten its tool output, and give it sift_retrieve'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a uninstall -d 'Remove what `install` added to an agent'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a doctor -d 'Send a sample through each installed adapter and the proxy, and say how to mend what is wrong'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a hook -d 'Answer one event of an agent, given as JSON on stdin'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a mcp -d 'Serve sift_retrieve over the Model Context Protocol, on stdin and stdout'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a stash -d 'Look after the stored originals'
complete -c sift -n '__sift_in; and __sift_word_count 1' -a compact -d 'Compact an agent\'s conversation when work is finished'
complete -c sift -n '__sift_in' -F
complete -c sift -n '__sift_in' -s q -l query -x -d 'What the reader is trying to do; ranks what is kept.'
complete -c sift -n '__sift_in' -s t -l type -x -a 'notebook json html xml mixed diff log search listing code config table text binary' -d 'Skip detection: notebook, json, html, xml, mixed, diff, log, search, listing, code, config, table, text, binary.'
complete -c sift -n '__sift_in' -l path -x -d 'The file name of stdin, as a hint for type and grammar.'
complete -c sift -n '__sift_in' -s b -l budget -x -d 'Ceiling on the output. Default 8000; 0 for none.'
complete -c sift -n '__sift_in' -l keep -x -d 'Pin matching lines. May be repeated.'
complete -c sift -n '__sift_in' -l since -x -d 'The reader knows this earlier output; show what differs.'
complete -c sift -n '__sift_in' -l lossless -d 'Only rewrites that omit nothing; no budget, no stash.'
complete -c sift -n '__sift_in' -l file-hints -d 'Each gap names the stash file and its first line.'
complete -c sift -n '__sift_in' -l follow -d 'For streams that don\'t end: print a view of each burst.'
complete -c sift -n '__sift_in' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in' -l stats -d 'Print one line of savings on stderr.'
complete -c sift -n '__sift_in' -l tokenizer -x -d 'Exact tiktoken counts, such as o200k_base. May download once.'
complete -c sift -n '__sift_in' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in' -l explain -d 'Show the whole input, with what is kept, what is dropped and why.'
complete -c sift -n '__sift_in' -l command -x -d 'The shell line that printed the input; view as by run.'
complete -c sift -n '__sift_in' -l version -d 'Print the version and exit.'
complete -c sift -n '__sift_in' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in run' -a '(__fish_complete_subcommand --fcs-skip=2 -q --query -t --type --path -b --budget --keep --since --stash-dir --tokenizer)'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -s q -l query -x -d 'What the reader is trying to do; ranks what is kept.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -s t -l type -x -a 'notebook json html xml mixed diff log search listing code config table text binary' -d 'Skip detection: notebook, json, html, xml, mixed, diff, log, search, listing, code, config, table, text, binary.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l path -x -d 'The file name of stdin, as a hint for type and grammar.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -s b -l budget -x -d 'Ceiling on the output. Default 8000; 0 for none.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l keep -x -d 'Pin matching lines. May be repeated.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l since -x -d 'The reader knows this earlier output; show what differs.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l lossless -d 'Only rewrites that omit nothing; no budget, no stash.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l file-hints -d 'Each gap names the stash file and its first line.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l follow -d 'For streams that don\'t end: print a view of each burst.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l stats -d 'Print one line of savings on stderr.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l tokenizer -x -d 'Exact tiktoken counts, such as o200k_base. May download once.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -l explain -d 'Show the whole input, with what is kept, what is dropped and why.'
complete -c sift -n '__sift_in run; and not contains -- -- (commandline -opc)' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in retrieve' -a '(__sift_keys)'
complete -c sift -n '__sift_in retrieve' -l lines -x -d 'Only these lines: A:B, A:, :B or A.'
complete -c sift -n '__sift_in retrieve' -l grep -x -d 'Only matching lines, with their numbers.'
complete -c sift -n '__sift_in retrieve' -s C -l context -x -d 'Lines around each --grep match.'
complete -c sift -n '__sift_in retrieve' -l count -d 'Only the number of lines that match --grep.'
complete -c sift -n '__sift_in retrieve' -l pointer -x -d 'Only this value of a JSON or XML original.'
complete -c sift -n '__sift_in retrieve' -s q -l query -x -d 'Print a view of the part, ranked by this.'
complete -c sift -n '__sift_in retrieve' -s b -l budget -x -d 'Print a view of the part if it is larger.'
complete -c sift -n '__sift_in retrieve' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in retrieve' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in detect' -F
complete -c sift -n '__sift_in detect' -l path -x -d 'The file name of stdin, as a hint for type and grammar.'
complete -c sift -n '__sift_in detect' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in detect' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in request' -F
complete -c sift -n '__sift_in request' -s q -l query -x -d 'What the reader is trying to do; ranks what is kept.'
complete -c sift -n '__sift_in request' -l compact -d 'Replace the history by a digest whenever that will pay.'
complete -c sift -n '__sift_in request' -l all-turns -d 'Shorten old results before a cache breakpoint too.'
complete -c sift -n '__sift_in request' -l keep-recent -x -d 'Send the last N turns whole, now and from then on.'
complete -c sift -n '__sift_in request' -s b -l budget -x -d 'Ceiling on the output. Default 8000; 0 for none.'
complete -c sift -n '__sift_in request' -l keep -x -d 'Pin matching lines. May be repeated.'
complete -c sift -n '__sift_in request' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in request' -l tokenizer -x -d 'Exact tiktoken counts, such as o200k_base. May download once.'
complete -c sift -n '__sift_in request' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in request' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in proxy' -l port -x -d 'Default 8787, or with a command any free one, as for 0.'
complete -c sift -n '__sift_in proxy' -l upstream -x -d 'Where requests go. Default: each API\'s provider.'
complete -c sift -n '__sift_in proxy' -l compact -d 'Replace the history by a digest whenever that will pay.'
complete -c sift -n '__sift_in proxy' -l host -x -d 'Where to listen. Default 127.0.0.1.'
complete -c sift -n '__sift_in proxy' -l allow-host -x -d 'A name that clients call it by. May be repeated.'
complete -c sift -n '__sift_in proxy' -s b -l budget -x -d 'Ceiling on the output. Default 8000; 0 for none.'
complete -c sift -n '__sift_in proxy' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in proxy' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in replay' -F
complete -c sift -n '__sift_in replay' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in replay' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in stats' -l days -x -d 'Only the last N days, today included.'
complete -c sift -n '__sift_in stats' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in stats' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in stats' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in install' -a 'claude-code codex pi opencode dsh'
complete -c sift -n '__sift_in install' -l project -d 'For the project in this folder, not for the user.'
complete -c sift -n '__sift_in install' -l dry-run -d 'Say what would change, and change nothing.'
complete -c sift -n '__sift_in install' -l compact -d 'Also compact the conversation when some work is finished.'
complete -c sift -n '__sift_in install' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in uninstall' -a 'claude-code codex pi opencode dsh'
complete -c sift -n '__sift_in uninstall' -l project -d 'For the project in this folder, not for the user.'
complete -c sift -n '__sift_in uninstall' -l dry-run -d 'Say what would change, and change nothing.'
complete -c sift -n '__sift_in uninstall' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in doctor' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in hook' -a 'claude-code codex pi opencode dsh'
complete -c sift -n '__sift_in hook' -l events -d 'The event is for compaction.'
complete -c sift -n '__sift_in hook' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in mcp' -l compact -d 'Also serve sift_checkpoint.'
complete -c sift -n '__sift_in mcp' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in stash; and __sift_word_count 2' -a list -d 'List each entry\'s key, age, size, type and first line'
complete -c sift -n '__sift_in stash; and __sift_word_count 2' -a path -d 'Print where an entry is stored'
complete -c sift -n '__sift_in stash; and __sift_word_count 2' -a prune -d 'Remove entries unused for 30 days, and the oldest past 5 GiB'
complete -c sift -n '__sift_in stash' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in stash list' -l keys -d 'Print only the keys.'
complete -c sift -n '__sift_in stash list' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in stash list' -l json -d 'Print JSON.'
complete -c sift -n '__sift_in stash list' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in stash path' -a '(__sift_keys)'
complete -c sift -n '__sift_in stash path' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in stash path' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in stash prune' -l stash-dir -x -a '(__fish_complete_directories)' -d 'A folder or s3://bucket/prefix for originals. Default SIFT_STASH_DIR, else ~/.sift/stash.'
complete -c sift -n '__sift_in stash prune' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a status -d 'Show the three lines, the size now, and what the rule decides and why'
complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a checkpoint -d 'Record what the notes should say after a compaction'
complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a notes -d 'Print the notes that the model would get after a compaction'
complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a report -d 'List milestones and compactions, and estimate the saving'
complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a pause -d 'Stop sift from compacting this conversation'
complete -c sift -n '__sift_in compact; and __sift_word_count 2' -a resume -d 'Let sift compact this conversation again'
complete -c sift -n '__sift_in compact' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact status' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact status' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact checkpoint' -l goal -x -d 'What the task is for.'
complete -c sift -n '__sift_in compact checkpoint' -l decision -x -d 'What was chosen, and why. Repeatable.'
complete -c sift -n '__sift_in compact checkpoint' -l next -x -d 'The next step.'
complete -c sift -n '__sift_in compact checkpoint' -l milestone -d 'A piece of work is finished.'
complete -c sift -n '__sift_in compact checkpoint' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact checkpoint' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact notes' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact notes' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact report' -l replay -r -F -d 'Run the rule over an agent\'s transcript.'
complete -c sift -n '__sift_in compact report' -l window -x -d 'The model\'s window, for --replay.'
complete -c sift -n '__sift_in compact report' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact report' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact pause' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact pause' -s h -l help -d 'Show help and exit.'

complete -c sift -n '__sift_in compact resume' -l session -x -d 'The conversation. Default: the newest in this folder.'
complete -c sift -n '__sift_in compact resume' -s h -l help -d 'Show help and exit.'
