#include "kernel/scheduler.h"

#define TURN_NS      2000000
#define THREAD_BYTES align_up(sizeof(struct thread), PAGE_BYTES)

static struct thread *waiting; /* in the order of arrival */

static void enqueue(struct thread **queue, struct thread *thread)
{
    while (*queue)
        queue = &(*queue)->next;
    thread->next = NULL;
    *queue = thread;
}

static void dequeue(struct thread *thread)
{
    struct cpu *const cpu = thread->cpu;
    struct thread **queue = &waiting;
    if (thread->state == THREAD_READY) {
        queue = &cpu->ready;
        cpu->ready_count--;
        cpu->look = true;
    }
    while (*queue && *queue != thread)
        queue = &(*queue)->next;
    *queue = thread->next;
}

static bool may_use(const struct thread *thread, const struct cpu *cpu)
{
    return thread->affinity[cpu->index / 64] & BIT(cpu->index % 64);
}

/* An idle CPU first, then an empty one, then the job's core type, whose events mean the same. */
static struct cpu *best_cpu(const struct thread *thread)
{
    const struct cpu *const first = cpus[job.spawn.cpu];
    if (thread->cpu && thread->cpu->residents == 1 && may_use(thread, thread->cpu))
        return thread->cpu;
    struct cpu *best = cpus[0];
    uint64_t lowest = UINT64_MAX;
    for (uint32_t i = 0; i < cpu_count; i++) {
        struct cpu *const cpu = cpus[(first->index + i) % cpu_count];
        const bool unlike = cpu->info.core_type != first->info.core_type;
        const bool own = cpu == thread->cpu;
        const uint64_t cost = (uint64_t)cpu->ready_count << 32 |
                              (uint64_t)(cpu->residents - own) << 2 | (uint64_t)unlike << 1 | !own;
        if (cost < lowest && may_use(thread, cpu)) {
            lowest = cost;
            best = cpu;
        }
    }
    return best;
}

/* For a thread that is in no CPU's queue. */
static struct cpu *settle(struct thread *thread)
{
    struct cpu *const cpu = best_cpu(thread);
    if (thread->cpu)
        thread->cpu->residents--;
    cpu->residents++;
    if (!cpu->joined)
        STORE(cpu->joined, true);
    return thread->cpu = cpu;
}

static void make_ready(struct thread *thread, bool first)
{
    if (thread->cpu)
        dequeue(thread);
    struct cpu *const cpu = settle(thread);
    thread->state = THREAD_READY;
    if (first) {
        thread->next = cpu->ready;
        cpu->ready = thread;
    } else {
        enqueue(&cpu->ready, thread);
    }
    /* With more, the CPU is already taking turns. */
    if (++cpu->ready_count <= 2) {
        STORE(cpu->look, true);
        if (cpu != this_cpu() && !job.parked)
            arch_kick(cpu);
    }
}

void thread_make_ready(struct thread *thread)
{
    make_ready(thread, false);
}

void thread_resume(struct thread *thread)
{
    if (thread->state == THREAD_WAITING)
        make_ready(thread, !thread->wait.timed);
}

struct thread *thread_new(void)
{
    const uint64_t frame =
        memory_for_tasks() >= THREAD_BYTES ? memory_take_for_task(THREAD_BYTES, PAGE_BYTES) : 0;
    if (!frame)
        return NULL;
    struct thread *const thread = memset(physical(frame), 0, sizeof *thread), **end = &job.threads;
    thread->task = &job;
    thread->id = ++job.run.threads;
    thread->in_kernel = true;
    while (*end)
        end = &(*end)->younger;
    job.living++;
    return *end = thread;
}

void thread_end(struct thread *thread)
{
    dequeue(thread);
    thread->state = THREAD_ENDED;
    thread->cpu->residents--;
    job.living--;
}

void thread_free(struct thread *thread)
{
    struct thread **link = &job.threads;
    while (*link != thread)
        link = &(*link)->younger;
    *link = thread->younger;
    memory_give((uint64_t)thread - DIRECT_MAP, THREAD_BYTES);
}

int64_t thread_wait(struct thread *thread, uint64_t key, uint64_t bits, bool blocks)
{
    if (blocks && !thread->wait.again)
        COUNT_USAGE(thread, waits);
    dequeue(thread);
    thread->state = THREAD_WAITING;
    thread->wait.key = key;
    thread->wait.bits = bits;
    thread->wait.again |= blocks;
    thread->wait.timed = blocks;
    enqueue(&waiting, thread);
    return CALL_WAITS;
}

uint32_t threads_wake(uint64_t key, uint64_t bits, uint32_t most)
{
    uint32_t woken = 0;
    for (struct thread *thread = waiting, *next; thread && woken < most; thread = next) {
        next = thread->next;
        if (thread->wait.key == key && thread->wait.bits & bits) {
            thread_make_ready(thread);
            woken++;
        }
    }
    return woken;
}

struct thread *thread_first_waiter(uint64_t key)
{
    struct thread *thread = waiting;
    while (thread && thread->wait.key != key)
        thread = thread->next;
    return thread;
}

void thread_ask(struct thread *thread)
{
    thread_wait(thread, WAIT_UPCALL, 0, false);
    STORE(job.asks, true);
    job_kick_others(arch_kick);
}

static void place(struct thread *thread)
{
    if (thread->state == THREAD_READY)
        thread_make_ready(thread);
    else if (thread->state == THREAD_WAITING)
        settle(thread);
}

void thread_place(struct thread *thread)
{
    place(thread);
    FOR_EACH_THREAD (other)
        if (other != thread && other->cpu == thread->cpu)
            place(other);
}

/* Returns the first deadline that is still to come. */
static uint64_t wake_sleepers(const struct cpu *cpu, uint64_t now)
{
    uint64_t first = NEVER;
    for (struct thread *thread = waiting, *next; thread; thread = next) {
        next = thread->next;
        if (thread->cpu != cpu || !thread->wait.timed)
            continue;
        thread->wait.timed_out = thread->wait.deadline <= now;
        if (thread->wait.timed_out)
            thread_make_ready(thread);
        else
            first = min(first, thread->wait.deadline);
    }
    return first;
}

struct thread *scheduler_choose(struct cpu *cpu)
{
    const uint64_t now = task_ticks(&job), first_deadline = wake_sleepers(cpu, now);
    if (cpu->ready_count > 1 && cpu->ready->id == cpu->counted && now >= cpu->turn_end) {
        COUNT_USAGE(cpu->ready, preemptions);
        thread_make_ready(cpu->ready);
    }
    if (cpu->ready_count < 2)
        cpu->turn_end = NEVER;
    else if (cpu->turn_end == NEVER || cpu->ready->id != cpu->counted)
        cpu->turn_end = now + clock_from_ns(TURN_NS);
    STORE(cpu->look, false);
    clock_set(DUE_THREADS, clock_add(job.origin, min(first_deadline, cpu->turn_end)));
    return cpu->ready;
}

void scheduler_reset(void)
{
    while (job.threads)
        thread_free(job.threads);
    waiting = NULL;
    FOR_EACH_CPU (cpu) {
        cpu->ready = NULL;
        cpu->ready_count = cpu->residents = cpu->counted = 0;
        cpu->turn_end = NEVER;
        cpu->used = false;
        cpu->activity = (struct abi_activity){0};
    }
}
