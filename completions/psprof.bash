# shellcheck shell=bash
# Completion of psrun, psprocess and psinv for bash. The options come from each command's --help.

# Prints a line for each spelling of an option: the spelling, and its value's name if it needs one.
_psprof_options() {
    "$1" --help 2>/dev/null | sed -nE \
        's/^  (-[[:alpha:]]|  )[, ] (--[[:alnum:]-]+)( [^ ]+)?.*/\2\3\n\1\3/p' | grep '^-'
}

# _psprof_words COMMAND OPTION: the words that the option takes, if they can be listed.
_psprof_words() {
    case ${1##*/}:$2 in
    psrun:--class) echo papi perf itimer ;;
    psrun:-d | psrun:--domain) echo user kernel all ;;
    psrun:-F | psrun:--format) echo xml text ;;
    psrun:-e | psrun:--event) "${1%psrun}psinv" -p 2>/dev/null | awk 'NR > 2 { print $1 }' ;;
    psprocess:--format) echo text json csv html folded pprof callgrind perf-script xml ;;
    psprocess:--by) echo thread process rank host program ;;
    psprocess:--lines) echo libdw bfd ;;
    psprocess:--units) echo samples amount ;;
    psinv:--format) echo text xml json ;;
    esac
}

_psprof() {
    local command=${COMP_WORDS[0]/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]}
    local options option='' i word
    options=$(_psprof_options "$command")

    # Afterwards, option is the one whose value is being typed.
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == = ]]; then
            option=${COMP_WORDS[i - 1]}
        elif [[ $option ]]; then
            option=
        elif [[ $word == -* && $'\n'$options == *$'\n'"$word "* ]]; then
            option=$word
        elif [[ $command == *psrun && ($word != -* || $word == --) ]]; then
            [[ $word != -- ]] || ((i++))
            declare -F _command_offset >/dev/null && _command_offset "$i"
            return
        fi
    done
    [[ $current != = ]] || current=

    if [[ $option ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(_psprof_words "$command" "$option")" -- "$current")
    elif [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(cut -d ' ' -f 1 <<<"$options")" -- "$current")
    elif [[ $command == *psrun && $current != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    fi
}

complete -o default -F _psprof psrun psprocess psinv
