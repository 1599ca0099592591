#include "kernel/upcall.h"

#include "kernel/scheduler.h"

static bool alarm_is_due(void)
{
    return job.ticks >= clock_ticks_for(job.watch.alarm_ns);
}

bool upcall_is_due(void)
{
    return thread_first_waiter(WAIT_UPCALL) || alarm_is_due();
}

static struct abi_upcall describe_call(const struct thread *thread)
{
    const struct fault *const fault = &thread->fault;
    struct abi_upcall call = {
        .number = ABI_UPCALL_FAULT,
        .arg = {fault->signal, fault->has_address, fault->address},
        .ip = registers_ip(&thread->context.registers),
        .deadline_ns = thread->wait.deadline_ns ?: clock_to_ns(thread->wait.deadline),
        .thread = thread->id,
        .again = thread->wait.again,
    };
    if (thread->calling)
        call.number = context_call(&thread->context, call.arg);
    return call;
}

bool upcall_take(struct abi_upcall *call)
{
    struct thread *const thread = thread_first_waiter(WAIT_UPCALL);
    if (thread) {
        thread->wait.key = WAIT_REPLY;
        *call = describe_call(thread);
        /* A task must not pass for the kernel. */
        if (thread->calling && call->number >= ABI_UPCALL_FAULT)
            call->number = ABI_UPCALL_FAULT - 1;
    } else if (alarm_is_due()) {
        job.watch.alarm_ns = ABI_NEVER;
        *call = (struct abi_upcall){.number = ABI_UPCALL_ALARM};
    } else {
        return false;
    }
    return true;
}

int64_t upcall_read(uint64_t address, uint64_t bytes, uint64_t size)
{
    return space_copy(&monitor.space, bytes, &job.space, address, size) ? 0 : -EFAULT;
}

int64_t upcall_write(uint64_t address, uint64_t bytes, uint64_t size)
{
    return space_copy(&job.space, address, &monitor.space, bytes, size) ? 0 : -EFAULT;
}

int64_t upcall_mapping(uint64_t address, uint64_t result)
{
    const struct abi_mapping *const mapping = mapping_above(&job.space, address);
    return mapping ? put(result, mapping, sizeof *mapping) : -ENOENT;
}

static struct thread *find_living(uint32_t id)
{
    struct thread *const thread = thread_find(id);
    return thread && thread->state != THREAD_ENDED && !job.ended ? thread : NULL;
}

int64_t upcall_reply(uint32_t id, int64_t result)
{
    struct thread *const thread = find_living(id);
    if (!thread || !thread->calling)
        return -ESRCH;
    thread_answer(thread, result);
    thread_resume(thread);
    return 0;
}

int64_t upcall_wait(uint32_t id, uint64_t bits, uint64_t wake_ns, uint64_t deadline_ns)
{
    struct thread *const thread = find_living(id);
    if (!thread || !thread->calling)
        return -ESRCH;
    if (wake_ns) {
        thread->wait.deadline = clock_ticks_for(wake_ns);
        thread->wait.deadline_ns = deadline_ns;
        job.run.read_clock |= wake_ns != ABI_NEVER;
        thread_wait(thread, WAIT_FILES, bits, true);
    } else {
        thread_resume(thread);
    }
    return 0;
}

int64_t upcall_wake(uint64_t bits)
{
    return job.ended ? 0 : threads_wake(WAIT_FILES, bits, UINT32_MAX);
}

int64_t upcall_get_thread(uint64_t which, uint64_t result)
{
    FOR_EACH_THREAD (thread) {
        if (which >= ABI_THREAD(0) ? ABI_THREAD(thread->id) != which
                                   : thread->id < which || thread->state == THREAD_ENDED)
            continue;
        struct abi_thread told = {
            .blocked_signals = thread->blocked_signals,
            .id = thread->id,
            .cpu = thread->cpu->index,
            .calling = thread->calling,
            .call = describe_call(thread),
            .progress = thread->wait.progress,
            .usage = thread->usage,
        };
        memcpy(told.name, thread->name.text, sizeof told.name);
        memcpy(told.affinity, thread->affinity, sizeof told.affinity);
        told.usage.cpu_ns = clock_to_ns(thread->ticks);
        return put(result, &told, sizeof told);
    }
    return -ESRCH;
}

int64_t upcall_set_thread(uint64_t address)
{
    struct abi_thread asked;
    copy_in(&asked, address, sizeof asked);
    struct thread *const thread = find_living(asked.id);
    bool has_cpu = false;
    FOR_EACH_CPU (cpu)
        has_cpu |= asked.affinity[cpu->index / 64] >> cpu->index % 64 & 1;
    if (!thread || !has_cpu)
        return thread ? -EINVAL : -ESRCH;
    memcpy(thread->name.text, asked.name, sizeof asked.name);
    thread->blocked_signals = asked.blocked_signals;
    if (memcmp(thread->affinity, asked.affinity, sizeof asked.affinity) != 0) {
        memcpy(thread->affinity, asked.affinity, sizeof asked.affinity);
        thread_place(thread);
    }
    return 0;
}

int64_t upcall_get_context(uint32_t id, uint64_t result)
{
    const struct thread *const thread = find_living(id);
    return thread ? put(result, &thread->context, sizeof thread->context) : -ESRCH;
}

int64_t upcall_set_context(uint32_t id, uint64_t address)
{
    struct thread *const thread = find_living(id);
    if (!thread)
        return -ESRCH;
    thread_answer(thread, 0);
    thread->fault.cause = NULL;
    thread_resume(thread);
    return copy_in(&thread->context, address, sizeof thread->context) ? 0 : -EFAULT;
}

int64_t upcall_watch(uint64_t address)
{
    return copy_in(&job.watch, address, sizeof job.watch) ? 0 : -EFAULT;
}

int64_t upcall_kill(uint32_t signal, uint32_t id)
{
    const struct thread *const thread = find_living(id);
    if (!thread)
        return -ESRCH;
    if (thread->fault.cause)
        job_end_by_fault(&thread->fault);
    else
        job_end(ABI_SIGNALLED, signal, registers_ip(&thread->context.registers));
    return 0;
}
