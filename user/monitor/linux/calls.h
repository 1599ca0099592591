/* The Linux calls that the kernel passes up. The task is parked, and none of this is counted. */
#pragma once

#include <asm/unistd.h>
#include <stdbool.h>
#include <stddef.h>

#include "abi.h"
#include "lib/base/error.h"
#include "lib/base/registry.h"

struct task;

/* include/abi/upcall.h has the fields. */
struct call {
    struct task *task; /* NULL for the self-test's */
    uint64_t number, arg[6];
    uint64_t ip, deadline_ns;
    uint64_t now_ns; /* the job's running time */
    uint32_t thread;
    bool again;
};

/* A result that leaves the thread with no reply: it waits, or has been sent elsewhere. */
#define CALL_LATER INT64_MIN

struct linux_call {
    uint64_t number;
    int64_t (*serve)(struct call *call); /* a value, a negated errno, or CALL_LATER */
};

#define LINUX_UPCALL(upcall, function)       LINUX_UPCALL_AT(upcall, function, __COUNTER__)
#define LINUX_UPCALL_AT(upcall, function, n) LINUX_UPCALL_NAMED(upcall, function, n)
#define LINUX_UPCALL_NAMED(upcall, function, n)                                                    \
    static const struct linux_call entry_##n = {upcall, function};                                 \
    REGISTER(linux_calls, entry_##n)

/* Heads the function that serves a call: LINUX_CALL(getuid) { return ...; } */
#define LINUX_CALL(name)                                                                           \
    static int64_t serve_##name(struct call *call);                                                \
    LINUX_UPCALL(__NR_##name, serve_##name);                                                       \
    static int64_t serve_##name(__attribute__((unused)) struct call *call)

/* Serves the upcall of a run that is ABI_CALLING, and replies. */
void calls_serve(const struct abi_run *run);

/* Serves it as another call, with these arguments. */
#define CALL_AS(call, name, ...) call_as(call, __NR_##name, (const uint64_t[6]){__VA_ARGS__})
int64_t call_as(const struct call *call, uint64_t number, const uint64_t *arg);

/* The call's name, as in "openat". */
const char *call_name(uint64_t number);

/* The task's memory. Each returns 0 or -EFAULT. */
int call_read(uint64_t address, void *bytes, size_t size);
int call_write(uint64_t address, const void *bytes, size_t size);
/* Or -ENAMETOOLONG, if there is no NUL within `size` bytes. */
int call_string(uint64_t address, char *text, size_t size);

/* Warns the user, once a job. The sentence continues the task's name. */
__attribute__((format(printf, 1, 2))) void call_warn(const char *format, ...);
