#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# QEMU's compiler, tuned for a quick first build. Ninja ends its commands with
# -MD -MQ OBJECT -MF DEPENDENCIES -o OBJECT -c SOURCE; any other command passes through.
[[ $# -gt 9 && ${*: -9:1} == -MD ]] || exec gcc "$@" -no-pie

# QEMU guards against hostile guests at the price of time, and ours run the user's own programs.
plain=(-fzero-call-used-regs=skip -ftrivial-auto-var-init=uninitialized)

case ${*: -1} in
../tcg/tcg-op-*vec.c | */tcg/translate.c | ../fpu/* | ../system/memory.c | ../system/physmem.c | ../qom/object.c | \
    ../hw/char/serial.c | ../hw/core/irq.c | ../hw/intc/i*.c | */x86-common.c | ../system/ioport.c)
    exec gcc "$@" "${plain[@]}" -O1
    ;;
*/tcg/* | */baremeter.c | ../util/qht.c | ../util/*tree.c | ../util/qemu-t*.c | ../util/bit*.c | \
    ../system/cpu*.c | ../cpu-common.c)
    exec gcc "$@" "${plain[@]}"
    ;;
esac

# The rest hardly runs while a guest computes, and most of its compile time goes on one header.
quick=("${plain[@]}" -O0 -U_FORTIFY_SOURCE -w -pipe)
header=precompiled/qemu/osdep.h.gch
[[ $* != *-DCOMPILING_PER_TARGET* ]] || exec gcc "$@" "${quick[@]}"
if mkdir precompiled 2>/dev/null; then
    mkdir "${header%/*}" && ln -sr ../include/qemu/osdep.h "${header%/*}" &&
        gcc "${@:1:$#-9}" "${quick[@]}" -x c-header ../include/qemu/osdep.h -o $header.new &&
        mv $header.new $header
fi
exec gcc -iquote precompiled "$@" "${quick[@]}"
