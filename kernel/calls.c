/* The table of system calls. A task's call that has no entry here goes up to the monitor. */
#include <asm/unistd.h>

#include "kernel/job.h"
#include "kernel/linux/files.h"
#include "kernel/linux/mmap.h"
#include "kernel/linux/threads.h"
#include "kernel/linux/time.h"
#include "kernel/machine_calls.h"
#include "kernel/pmu/counter_calls.h"
#include "kernel/pmu/endpoint.h"
#include "kernel/pmu/registers.h"
#include "kernel/pmu/unwind.h"
#include "kernel/scheduler.h"
#include "kernel/turns.h"
#include "kernel/upcall.h"

/* Each function takes as many integers as it needs: both architectures pass them in registers. */
typedef int64_t call_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

#define CALL(function)      ((call_function *)(void (*)(void))(function))
#define ABI(name, function) [(name)-ABI_WHY] = CALL(function)

static int64_t process_id(void)
{
    return ABI_PROCESS_ID;
}

static int64_t user_id(void)
{
    return current_task()->spawn.user;
}

static int64_t no_parent(void)
{
    return 0;
}

/* For calls that glibc tries unasked at each thread's start, and does well without. */
static int64_t absent(void)
{
    return -ENOSYS;
}

static call_function *const linux_calls[] = {
    [__NR_read] = CALL(linux_read),
    [__NR_write] = CALL(linux_write),
    [__NR_readv] = CALL(linux_readv),
    [__NR_writev] = CALL(linux_writev),
    [__NR_pread64] = CALL(linux_pread),
    [__NR_pwrite64] = CALL(linux_pwrite),
    [__NR_preadv] = CALL(linux_preadv),
    [__NR_pwritev] = CALL(linux_pwritev),
    [__NR_preadv2] = CALL(linux_preadv2),
    [__NR_pwritev2] = CALL(linux_pwritev2),
    [__NR_lseek] = CALL(linux_lseek),
    [__NR_getrandom] = CALL(linux_getrandom),

    [__NR_brk] = CALL(linux_brk),
    [__NR_mmap] = CALL(linux_mmap),
    [__NR_munmap] = CALL(linux_munmap),
    [__NR_mremap] = CALL(linux_mremap),
    [__NR_mprotect] = CALL(linux_mprotect),
    [__NR_madvise] = CALL(linux_madvise),

    [__NR_clone] = CALL(linux_clone),
    [__NR_exit] = CALL(linux_exit),
    [__NR_exit_group] = CALL(linux_exit_group),
    [__NR_futex] = CALL(linux_futex),
    [__NR_sched_yield] = CALL(linux_sched_yield),
    [__NR_set_tid_address] = CALL(linux_set_tid_address),
    [__NR_gettid] = CALL(linux_gettid),
    [__NR_getcpu] = CALL(linux_getcpu),
    [__NR_rt_sigprocmask] = CALL(linux_sigprocmask),
    [__NR_clone3] = CALL(absent),
    [__NR_rseq] = CALL(absent),
    [__NR_set_robust_list] = CALL(absent),

    [__NR_clock_gettime] = CALL(linux_clock_gettime),
    [__NR_gettimeofday] = CALL(linux_gettimeofday),
    [__NR_nanosleep] = CALL(linux_nanosleep),
    [__NR_clock_nanosleep] = CALL(linux_clock_nanosleep),

    /* Programs time these as the cheapest call. */
    [__NR_getpid] = CALL(process_id),
    [__NR_getppid] = CALL(no_parent),
    [__NR_getuid] = CALL(user_id),
};

static call_function *const own_calls[] = {
    ABI(ABI_WHY, tell_why),
    ABI(ABI_CPU, describe_cpu),
    ABI(ABI_ACTIVITY, tell_activity),
    ABI(ABI_COUNTER_START, counter_start),
    ABI(ABI_COUNTER_STOP, counter_stop),
    ABI(ABI_COUNTER_READ, counter_read),
    ABI(ABI_COUNTER_WRITE, counter_write),
    ABI(ABI_ENDPOINT_CREATE, endpoint_create),
    ABI(ABI_ENDPOINT_DESTROY, endpoint_destroy),
    ABI(ABI_MAP_CONTIGUOUS, map_contiguous),
    ABI(ABI_REGISTER_READ, registers_read),
    ABI(ABI_REGISTER_WRITE, registers_write),
    ABI(ABI_PING, ping),
    ABI(ABI_USAGE, tell_usage),

    /* The monitor's alone. */
    ABI(ABI_MACHINE, describe_machine),
    ABI(ABI_SPAWN, job_spawn),
    ABI(ABI_CONSOLE_READ, read_console),
    ABI(ABI_POWER, set_power),
    ABI(ABI_DRAW, draw),
    ABI(ABI_SAVE, save),
    ABI(ABI_TICK_RATE, measure_ticks),
    ABI(ABI_REGISTER_ON, registers_access_on),
    ABI(ABI_MAP_PHYSICAL, map_physical),
    ABI(ABI_DEADLINE, set_deadline),

    /* These need the job's task. */
    ABI(ABI_RUN, job_run),
    ABI(ABI_REAP, job_reap),
    ABI(ABI_READ, upcall_read),
    ABI(ABI_WRITE, upcall_write),
    ABI(ABI_MAP, map_for_job),
    ABI(ABI_MAPPING, upcall_mapping),
    ABI(ABI_START, job_start),
    ABI(ABI_REPLY, upcall_reply),
    ABI(ABI_WAIT, upcall_wait),
    ABI(ABI_WAKE, upcall_wake),
    ABI(ABI_THREAD_GET, upcall_get_thread),
    ABI(ABI_THREAD_SET, upcall_set_thread),
    ABI(ABI_CONTEXT_GET, upcall_get_context),
    ABI(ABI_CONTEXT_SET, upcall_set_context),
    ABI(ABI_WATCH, upcall_watch),
    ABI(ABI_UNWIND_TABLE, unwind_add_table),
    ABI(ABI_KILL, upcall_kill),
};

static int64_t dispatch(const struct thread *thread, uint64_t number, const uint64_t *arg)
{
    call_function *function = NULL;
    if (number < COUNT(linux_calls)) {
        function = linux_calls[number];
    } else if (number - ABI_WHY < COUNT(own_calls)) {
        if (number >= ABI_MACHINE && thread->task != &monitor)
            return -ENOSYS;
        if (number >= ABI_RUN && !job.exists)
            return -ESRCH;
        function = own_calls[number - ABI_WHY];
    }
    return function ? function(arg[0], arg[1], arg[2], arg[3], arg[4], arg[5])
                    : arch_linux_call(number, arg);
}

void hook_call(struct thread *thread)
{
    uint64_t arg[6];
    const uint64_t number = context_call(&thread->context, arg);
    const int64_t result = dispatch(thread, number, arg);
    if (result == CALL_ASKS && thread->task == &job)
        thread_ask(thread);
    else if (result != CALL_WAITS)
        thread_answer(thread, result == CALL_ASKS ? -ENOSYS : result);
}
