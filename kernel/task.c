#include "kernel/task.h"

#include <linux/mman.h>

struct task monitor, job = {.parked = true, .deadline = NEVER};

struct thread *thread_find(uint64_t id)
{
    FOR_EACH_THREAD (thread)
        if (thread->id == id)
            return thread;
    return NULL;
}

bool task_create(struct task *task)
{
    const struct abi_mapping stack = {
        .start = ABI_STACK_TOP - task->spawn.stack_bytes,
        .end = ABI_STACK_TOP,
        .protection = PROT_READ | PROT_WRITE,
        .flags = ABI_MAPPING_STACK,
    };
    task->space.privileged = task->privileged;
    return mappings_create(&task->space) && mapping_add(&task->space, &stack);
}

uint64_t memory_lend(struct task *task, uint64_t frame, uint64_t size, unsigned flags)
{
    const uint64_t offset = frame % PAGE_BYTES, span = align_up(offset + size, PAGE_BYTES);
    const unsigned level = (frame | size) % level_bytes(1) == 0;
    const uint64_t start = mappings_find_gap(&task->space, MAP_AREA, span, level);
    const struct abi_mapping mapping = {
        .start = start,
        .end = start + span,
        .protection = PROT_READ | (flags & MAP_WRITE ? PROT_WRITE : 0),
        .flags = ABI_MAPPING_LENT,
    };
    return start && mapping_add_frames(&task->space, &mapping, frame - offset, level)
               ? start + offset
               : 0;
}

void memory_recall(struct task *task, uint64_t address, uint64_t size)
{
    mappings_remove(&task->space, address, address + size);
}

void job_kick_others(void (*kick)(const struct cpu *cpu))
{
    FOR_EACH_CPU (cpu)
        if (cpu != this_cpu() && (cpu->index == 0 || LOAD(cpu->joined)))
            kick(cpu);
}

void threads_stop(void)
{
    STORE(job.stop, true);
    job_kick_others(arch_kick);
    arch_kick(this_cpu()); /* an NMI never switches tasks: this interrupt does */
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

void job_end_by_fault(const struct fault *fault)
{
    if (!job_end(ABI_FAULTED, fault->signal, fault->ip))
        return;
    job.run.has_address = fault->has_address;
    job.run.address = fault->has_address ? fault->address : 0;
    format(job.run.cause, sizeof job.run.cause, "%s", fault->cause);
}

void job_check_deadline(const struct registers *interrupted)
{
    if (clock_ticks() < job.deadline)
        return;
    const struct thread *const thread = job_thread(this_cpu());
    job_end(ABI_TIMED_OUT, 0,
            thread ? registers_ip(thread->in_kernel ? &thread->context.registers : interrupted)
                   : 0);
}
