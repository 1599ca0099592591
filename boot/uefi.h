/*
 * Under UEFI the firmware stays alive, asleep, so that it can save the log. uefi.c and the kernel
 * take turns like coroutines, each with its own stack and page tables, and share only this.
 */
#pragma once

#include "abi.h"
#include "kernel/memory/ranges.h"

struct uefi {
    struct range ram[384]; /* what the firmware gave up */
    uint32_t ram_count;
    struct abi_save save; /* each later turn's request, with a physical address, and its answer */
};

#pragma GCC visibility push(hidden)

extern struct uefi uefi;

/* The firmware's side. It takes the Multiboot 2 information. */
noreturn void uefi_main(const void *info);

/* The architecture's: gives the kernel a turn, which the first time is its start. */
void uefi_yield(void);

#pragma GCC visibility pop
