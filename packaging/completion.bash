# Completes flags, and their choices, from the program's own --help. All else is a file name.
_cgh_complete() {
    local word=$2 flag=$3 help words
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    help=$("$1" --help 2>/dev/null)
    if [[ $word == -* ]]; then
        words=$(grep -oE '^ {2,6}(-., )?--[a-z-]+' <<<"$help" | grep -oE -e '--.*')
    elif [[ $flag == --* ]]; then
        words=$(grep -oE -e "$flag=[a-z-]+(\|[a-z-]+)+" <<<"$help" | cut -d= -f2 | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _cgh_complete cgh-gen cgh-reconstruct hifft-bench
