#include "kernel/pmu/sampler.h"

#include "kernel/cpu.h"
#include "kernel/pmu/unwind.h"

extern const char text_start[], text_end[];

/* What a frame pointer points at, on x86-64 and AArch64 alike. */
struct frame {
    uint64_t next, caller;
};

static uint32_t walk_kernel(const struct cpu *cpu, uint64_t at, uint64_t *callers)
{
    const uint64_t low = (uint64_t)cpu->worker_stack, high = (uint64_t)cpu->current->run_frame;
    uint32_t depth = 0;
    /* Half at most, to leave the task its share. */
    for (uint64_t below = low; at >= below && at < high && depth < ABI_MAX_FRAMES / 2;) {
        const struct frame *const frame = (const struct frame *)at;
        callers[depth++] = frame->caller;
        below = at + sizeof *frame;
        at = frame->next;
    }
    return depth;
}

static uint64_t code_or_0(uint64_t word)
{
    return word >= (uint64_t)text_start && word < (uint64_t)text_end ? word : 0;
}

/* The kernel has frame pointers throughout, so only a leaf or a prologue hides a caller. */
static void put_hints(uint64_t *hints, const struct cpu *cpu, const struct registers *interrupted)
{
    const uint64_t first = (registers_kernel_sp(interrupted) - (uint64_t)cpu->worker_stack) / 8;
    hints[0] = code_or_0(registers_link(interrupted));
    for (uint64_t i = 0; i < ABI_KERNEL_TOP_WORDS; i++)
        hints[1 + i] =
            first + i < COUNT(cpu->worker_stack) ? code_or_0(cpu->worker_stack[first + i]) : 0;
}

static bool in_call(const struct thread *thread, const struct registers *interrupted)
{
    return thread->in_kernel && interrupted != &thread->context.registers;
}

/* Writes the hints too, if it is in a system call. */
static uint32_t put_callers(uint64_t *hints, uint64_t *callers, uint32_t room,
                            const struct registers *task)
{
    const struct cpu *const cpu = this_cpu();
    uint32_t depth = 0;
    if (in_call(cpu->current, task)) {
        put_hints(hints, cpu, task);
        depth = walk_kernel(cpu, registers_fp(task), callers);
        task = &cpu->current->context.registers;
        callers[depth++] = registers_ip(task);
    }
    const struct unwind_start start = {registers_ip(task), registers_sp(task), registers_fp(task),
                                       registers_spare(task), registers_link(task)};
    return depth +
           (uint32_t)unwind(&start, callers + depth, room - depth, unwind_cache(cpu->index));
}

static struct abi_record *name_thread(struct ring *ring, struct abi_record *record,
                                      const struct thread *thread)
{
    *record = (struct abi_record){.value = ring->thread_id = thread->id,
                                  .words = (sizeof *record + ABI_THREAD_NAME_BYTES) / 8,
                                  .kind = ABI_RECORD_THREAD};
    memcpy(ring->thread_name, thread->name.text, ABI_THREAD_NAME_BYTES);
    memcpy(record->rest, thread->name.text, ABI_THREAD_NAME_BYTES);
    return (struct abi_record *)((uint64_t *)record + record->words);
}

void sampler_put(const struct counter *counter, const struct registers *interrupted, uint64_t ip,
                 const void *detail, uint32_t detail_bytes)
{
    struct ring *const ring = counter->ring;
    const struct thread *const thread = this_cpu()->current;
    void *const next = ring_next(ring);
    if (ring_outstanding(ring) >= ring->capacity) {
        sampler_lose(counter, 1);
    } else if (ring->stream) {
        struct abi_record *const record =
            ring_knows(ring, thread) ? next : name_thread(ring, next, thread);
        const uint16_t hints = ring->stacks && in_call(thread, interrupted) ? ABI_KERNEL_HINTS : 0;
        uint64_t *const callers = record->rest + hints;
        const uint32_t depth =
            ring->stacks ? put_callers(record->rest, callers, ABI_MOST_CALLERS, interrupted) : 0;
        copy_words(callers + depth, detail, detail_bytes / 8);
        const uint64_t bytes = sizeof *record + sizeof *callers * (hints + depth) + detail_bytes;
        *record = (struct abi_record){ip, (uint16_t)(bytes / 8), ABI_RECORD_SAMPLE, (uint16_t)depth,
                                      hints};
        ring_commit(ring, (uint64_t)((char *)record - (char *)next) + bytes);
    } else {
        struct abi_stack_sample *const record = next;
        record->sample.ip = ip;
        __builtin_memcpy(record->sample.task, thread->name.text, ABI_NAME_BYTES);
        if (ring->stacks)
            record->depth = put_callers(&record->kernel_link, record->callers,
                                        COUNT(record->callers), interrupted);
        ring_commit(ring, ring->record_bytes);
    }
}
