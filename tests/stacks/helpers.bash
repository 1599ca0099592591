# What the tests of call graphs share.

# The distinct stacks that match a pattern, without their counts.
stacks() {
    baremeter report --format folded "${@:2}" 2>/dev/null | sed 's/ [0-9]*$//' | grep -E "$1"
}

# holds_hard_stacks NAME [OPTION...]: spin() of hard_stacks.c has these callers, and no others.
holds_hard_stacks() {
    same "$(stacks ';spin$' --no-inline "${@:2}" |
        sed -E '/never_returns/!s/;.*;in_thread/;THREAD;in_thread/
            s/(recurse;){151}/DEEP;/; s/(signalled|interrupted);.*;on_signal/\1;SIGNAL;on_signal/' |
        LC_ALL=C sort -u)" "$(printf "$1;%s;spin\n" 'THREAD;in_thread' 'main;DEEP' 'main;growing' \
        'main;interrupted;SIGNAL;on_signal' 'main;interrupted' 'main;large' \
        'main;never_returns;in_thread' 'main;realigned' 'main;recurse;recurse;recurse;recurse' \
        'main;signalled;SIGNAL;on_signal')"
}
