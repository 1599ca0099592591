#include "kernel/job.h"

#include "kernel/pmu/counter_calls.h"
#include "kernel/pmu/endpoint.h"
#include "kernel/scheduler.h"
#include "kernel/turns.h"
#include "kernel/upcall.h"

/* The monitor keeps a quarter of what is free at a task's start, up to this. */
#define MOST_RESERVE_BYTES (32 * MIB)

static void destroy_job(void)
{
    endpoints_destroy(&job);
    scheduler_reset();
    mappings_destroy(&job.space);
    job.exists = false;
}

int64_t job_spawn(uint64_t spawn_address)
{
    struct abi_spawn spawn;
    copy_in(&spawn, spawn_address, sizeof spawn);
    spawn.hwcap[0] = arch_hwcap(1);
    spawn.hwcap[1] = arch_hwcap(2);

    /* Other CPUs may look at it meanwhile, but go no further than their own `joined`. */
    job = (struct task){
        .space.files = &monitor.space,
        .spawn = spawn,
        .exists = true,
        .parked = true,
        .privileged = spawn.flags & ABI_SPAWN_RING0,
        .timeout = spawn.timeout_ns ? min(clock_from_ns(spawn.timeout_ns), NEVER / 2) : NEVER,
        .deadline = NEVER,
        .watch.alarm_ns = ABI_NEVER,
    };
    memory_prefer(spawn.cpu);
    memory_reserve = min(memory_free_bytes() / 4, MOST_RESERVE_BYTES);
    if (!task_create(&job)) {
        destroy_job();
        return -ENOMEM;
    }
    scheduler_reset();
    counters_prepare();
    return put(spawn_address, &job.spawn, sizeof job.spawn);
}

int64_t job_start(uint64_t ip, uint64_t sp, uint64_t heap)
{
    struct thread *const thread = thread_new();
    if (!thread)
        return -ENOMEM;
    job.heap_start = job.heap_end = max(heap, USER_START);
    memcpy(thread->name.text, job.spawn.name, sizeof thread->name.text - 1);
    memset(thread->affinity, 0xff, sizeof thread->affinity);
    arch_context_init(&thread->context, ip, sp, job.privileged);
    thread_make_ready(thread);
    return 0;
}

static void sum_up(struct abi_run *run)
{
    uint64_t most = 0;
    FOR_EACH_CPU (cpu) {
        run->cpus_used[cpu->index / 64] |= (uint64_t)cpu->used << cpu->index % 64;
        if (cpu->activity.ticks > most) {
            most = cpu->activity.ticks;
            run->activity = cpu->activity;
        }
    }
    /* A lone thread's CPU time is the better measure, since it has nothing of parking in it. */
    run->activity.ticks = run->threads == 1 && !run->usage.waits ? job.cpu_ticks : job.ticks;
    run->now_ns = clock_to_ns(job.ticks);
    run->usage.cpu_ns = clock_to_ns(job.cpu_ticks);
}

int64_t job_run(uint64_t run_address)
{
    struct abi_run request;
    copy_in(&request, run_address, offsetof(struct abi_run, code));
    if (request.reply.size)
        job.run.reply = request.reply;
    if (request.state != ABI_CALLING)
        job.run.output_bytes = 0;
    job.run.park_after_ns = request.park_after_ns;
    if (!job.ended) {
        job.run.state = ABI_PARKED;
        threads_wake(WAIT_DRAIN, ALL_BITS, UINT32_MAX);
    }

    job.asks = upcall_is_due();
    bool drain = false;
    if (!job.asks || job.ended || job_is_in_call())
        drain = job_take_turn(clock_ticks_for(
            min(request.park_after_ns ?: NEVER, job.asks ? NEVER : job.watch.alarm_ns)));
    if (!drain && !job.ended && upcall_take(&job.run.call))
        job.run.state = ABI_CALLING;
    sum_up(&job.run);
    return put(run_address, &job.run, sizeof job.run);
}

int64_t job_reap(void)
{
    STORE(job.stop, true);
    STORE(job.ended, true);
    job_take_turn(NEVER);
    destroy_job();
    return 0;
}
