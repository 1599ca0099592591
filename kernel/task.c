#include "kernel/task.h"

#include "boot/boot.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/elf.h"
#include "kernel/endpoint.h"
#include "kernel/syscall.h"

#define DEFAULT_STACK_BYTES (8 * MIB)
#define MONITOR_STACK_BYTES MIB
#define STACK_GUARD_BYTES   GIB
#define MAX_ADDRESS_HOLES   16384

extern const char monitor_elf[], monitor_elf_end[];

struct task monitor, job = {.deadline = NEVER};

/* `source` is the space that the spawn's addresses are in. */
static int64_t load(struct task *task, const struct space *source, struct thread *thread)
{
    static struct range holes[2][MAX_ADDRESS_HOLES];
    task->free_addresses = (struct ranges){holes[task == &job], 0, MAX_ADDRESS_HOLES};
    ranges_add(&task->free_addresses, USER_START,
               STACK_TOP - task->spawn.stack_bytes - STACK_GUARD_BYTES);
    task->space.privileged = task->privileged;
    if (!space_create(&task->space))
        return refuse(ENOMEM, "no memory is left for a task");
    files_init(task);

    uint64_t ip, sp;
    const int64_t status = elf_load(task, source, &ip, &sp);
    if (status < 0)
        return status;
    *thread = (struct thread){.task = task, .id = ++task->last_thread_id};
    memcpy(thread->name.text, task->spawn.name, ABI_THREAD_NAME_BYTES - 1);
    memset(&thread->affinity, 0xff, sizeof thread->affinity);
    arch_context_init(&thread->context, ip, sp, task->privileged);
    task->exists = true;
    return 0;
}

noreturn void monitor_start(void)
{
    static struct thread thread;
    static const char name[] = "monitor";
    /* Through the direct map, from which pages can be lent. */
    const void *const elf = physical(boot.image.start + ((uint64_t)monitor_elf - IMAGE_BASE));
    monitor.spawn = (struct abi_spawn){
        .flags = ABI_SPAWN_IN_PLACE,
        .executable = {(uint64_t)elf, (uint64_t)monitor_elf_end - (uint64_t)monitor_elf},
        .arguments = {(uint64_t)name, sizeof name},
        .stack_bytes = MONITOR_STACK_BYTES,
    };
    if (load(&monitor, NULL, &thread) < 0)
        panic("cannot load the monitor: %s", this_cpu()->thread.why);
    machine_show_monitor();
    thread_run_monitor(&thread);
}

static int64_t check_spawn(struct abi_spawn *spawn)
{
    if (spawn->cpu >= cpu_count)
        return refuse(EINVAL, "there is no CPU %u: this machine has CPUs 0 to %u", spawn->cpu,
                      cpu_count - 1);
    if (spawn->output.size < PAGE_BYTES)
        return refuse(EINVAL, "the output buffer is under 4 KiB");
    if (spawn->stack_bytes > 64 * GIB)
        return refuse(EINVAL, "the stack is over 64 GiB");
    spawn->stack_bytes = align_up(spawn->stack_bytes ?: DEFAULT_STACK_BYTES, PAGE_BYTES);
    return 0;
}

static void destroy_job(void)
{
    endpoints_destroy(&job);
    files_destroy(&job);
    space_destroy(&job.space);
    job.exists = false;
}

int64_t job_spawn(uint64_t spawn_address)
{
    if (job.exists)
        return refuse(EBUSY, "the last task has not been reaped");
    memset(&job, 0, sizeof job);
    job.deadline = NEVER;
    if (!copy_in(&job.spawn, spawn_address, sizeof job.spawn))
        return bad_address();
    job.privileged = job.spawn.flags & ABI_SPAWN_RING0;
    job.ticks_left =
        job.spawn.timeout_ns ? min(clock_from_ns(job.spawn.timeout_ns), NEVER / 2) : NEVER;

    int64_t status = check_spawn(&job.spawn);
    if (status == 0)
        status = load(&job, &monitor.space, &cpus[job.spawn.cpu]->thread);
    if (status < 0) {
        destroy_job();
        return status;
    }
    FOR_EACH_CPU (cpu) {
        cpu->thread.state = THREAD_FREE; /* the last job may have ended during a move */
        cpu->used = false;
        cpu->activity = (struct abi_activity){0};
    }
    counters_prepare();
    thread_launch(cpus[job.spawn.cpu]);
    return put(spawn_address, &job.spawn, sizeof job.spawn);
}

int64_t job_run(uint64_t run_address)
{
    struct abi_run request;
    if (!job.exists)
        return refuse(ESRCH, "there is no task to run");
    if (!copy_in(&request, run_address, sizeof request))
        return bad_address();
    if (request.reply.size)
        job.run.reply = request.reply;
    if (!job.ended)
        job.run.state = ABI_PARKED;
    job.run.output_bytes = 0;

    threads_run();

    FOR_EACH_CPU (cpu) {
        job.run.cpus_used[cpu->index / 64] |= (uint64_t)cpu->used << cpu->index % 64;
        if (cpu->activity.ticks > job.run.activity.ticks)
            job.run.activity = cpu->activity;
    }
    return put(run_address, &job.run, sizeof job.run);
}

int64_t job_reap(void)
{
    if (!job.exists)
        return refuse(ESRCH, "there is no task to reap");
    STORE(job.ended, true);
    threads_run();
    destroy_job();
    return 0;
}

bool job_end(enum abi_state state, uint32_t code, uint64_t ip)
{
    if (SWAP(job.ended, true))
        return false;
    job.run.state = state;
    job.run.code = code;
    job.run.ip = ip;
    job.run.cpu = this_cpu()->index;
    threads_stop();
    return true;
}

void job_check_deadline(const struct registers *interrupted)
{
    if (clock_ticks() < job.deadline)
        return;
    const struct thread *const thread = &this_cpu()->thread;
    job_end(ABI_TIMED_OUT, 0,
            thread->state != THREAD_LIVE
                ? 0
                : registers_ip(thread->in_kernel ? &thread->context.registers : interrupted));
}

void task_fault(const char *cause, uint32_t signal, uint64_t ip, const uint64_t *address)
{
    if (this_cpu()->current->task == &monitor)
        panic("the monitor took a %s at 0x%lx, address 0x%lx", cause, ip, address ? *address : 0);
    if (!job_end(ABI_FAULTED, signal, ip))
        return;
    const uint64_t stack_bottom = STACK_TOP - job.spawn.stack_bytes;
    if (address && *address < stack_bottom && *address >= stack_bottom - STACK_GUARD_BYTES)
        cause = "stack overflow";
    format(job.run.cause, sizeof job.run.cause, "%s", cause);
    job.run.has_address = address != NULL;
    job.run.address = address ? *address : 0;
}

void job_notice(enum notice kind, const char *pattern, ...)
{
    if (job.notices & BIT(kind))
        return;
    job.notices |= BIT(kind);
    char text[256];
    va_list args;
    va_start(args, pattern);
    const size_t length = format_list(text, sizeof text, pattern, args);
    va_end(args);
    stream_write(ABI_NOTICE, NULL, (uint64_t)text, length);
}
