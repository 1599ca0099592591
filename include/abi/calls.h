/* The numbers of the calls, and what their arguments share. */
#pragma once

#include <stdint.h>

enum abi_call {
    ABI_WHY = 0x4200,     /* (char *text, size): why this thread's last own call failed */
    ABI_CPU,              /* (cpu or ABI_THIS_CPU, struct abi_cpu *) -> the CPU's number */
    ABI_ACTIVITY,         /* (struct abi_activity *): this CPU's running totals */
    ABI_COUNTER_START,    /* (struct abi_counter *): zeroes the counter, then starts it */
    ABI_COUNTER_STOP,     /* (slot): frees it; its count stays readable until the next start */
    ABI_COUNTER_READ,     /* (slot, cpu, struct abi_count *); a task's `cpu` is ignored */
    ABI_COUNTER_WRITE,    /* (slot, value): tasks only, and not on a sampling counter */
    ABI_ENDPOINT_CREATE,  /* (struct abi_endpoint *) -> its ID; it ends with its creator */
    ABI_ENDPOINT_DESTROY, /* (ID): also unmaps it */
    ABI_MAP_CONTIGUOUS,   /* (size, page size) -> zeroed memory; munmap frees it */
    ABI_REGISTER_READ,    /* (MSR, uint64_t *); EIO if it faults. Needs ABI_SPAWN_REGISTERS */
    ABI_REGISTER_WRITE,   /* (MSR, value): likewise; undone when the task ends */
    ABI_PING, /* (cpu or ABI_THIS_CPU, count): interrupts it and awaits its answer, so many times */
    ABI_USAGE, /* (struct abi_usage *): this thread's */

    /* The monitor's alone. It is part of the same image, so the kernel checks few arguments. */
    ABI_MACHINE = 0x4280, /* (struct abi_machine *) */
    ABI_SPAWN,            /* (struct abi_spawn *): makes the job's task, with only a stack */
    ABI_CONSOLE_READ,     /* (bytes, size) -> how many; it does not wait */
    ABI_POWER,            /* (enum abi_power) */
    ABI_DRAW,             /* (struct abi_row *): draws text on the screen */
    ABI_SAVE,             /* (struct abi_save *): adds to this boot's file on the boot volume */
    ABI_TICK_RATE,    /* (n, char *name) -> tick_hz by the n-th other clock; 0 if it is absent */
    ABI_REGISTER_ON,  /* (cpu, MSR, uint64_t *, whether to write): nothing is undone */
    ABI_MAP_PHYSICAL, /* (address, size) -> where RAM that the kernel does not manage now is */
    ABI_DEADLINE,     /* (seconds): the machine resets unless called again by then; 0: never */

    /* The monitor's, on the job's task. */
    ABI_RUN,   /* (struct abi_run *): runs it until it ends or needs the monitor */
    ABI_REAP,  /* (): frees it, ending it first if need be */
    ABI_READ,  /* (task's address, bytes, size): all of them, or EFAULT */
    ABI_WRITE, /* (task's address, bytes, size): likewise, and it heeds the pages' rights */
    /* As mmap, with a struct abi_node * for the descriptor. With MAP_DENYWRITE it never becomes
     * writable. */
    ABI_MAP,
    ABI_MAPPING, /* (address, struct abi_mapping *): the first that ends above it, or ENOENT */
    ABI_START,   /* (ip, sp, where brk starts): makes the first thread */
    ABI_REPLY,   /* (thread, result): ends its call */
    /* (thread, bits, wake_ns, deadline_ns): its call is made again on a wake or at `wake_ns`; with
     * 0, at once and as if new. The deadline is only kept, for the next upcall. */
    ABI_WAIT,
    ABI_WAKE, /* (bits): wakes those that wait with one of them, in a pipe or by ABI_WAIT */
    /* (ID, struct abi_thread *): the first living one with that ID or a higher, or ESRCH. With
     * ABI_THREAD(ID), that very one, even if it has ended, once its counters were read. */
    ABI_THREAD_GET,
    ABI_THREAD_SET,   /* (struct abi_thread *) */
    ABI_CONTEXT_GET,  /* (thread, struct context *) */
    ABI_CONTEXT_SET,  /* (thread, struct context *), unchecked: it also leaves any call */
    ABI_WATCH,        /* (struct abi_watch *) */
    ABI_UNWIND_TABLE, /* (struct abi_unwind_table *, its bytes): how to unwind a span of its code */
    ABI_KILL,         /* (signal, thread): ends the job as ABI_SIGNALLED */
};

#define ABI_MAX_CPUS   256
#define ABI_NAME_BYTES 8
#define ABI_THIS_CPU   UINT64_MAX
#define ABI_ALL_CPUS   UINT64_MAX

struct abi_bytes {
    uint64_t address, size;
};
