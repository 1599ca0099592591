#include "kernel/pmu/sampler.h"

#include "kernel/cpu.h"
#include "kernel/task.h"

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
static void copy_kernel_top(struct abi_stack_sample *record, const struct cpu *cpu,
                            const struct registers *interrupted)
{
    const uint64_t first = (registers_kernel_sp(interrupted) - (uint64_t)cpu->worker_stack) / 8;
    for (uint64_t i = 0; i < ABI_KERNEL_TOP_WORDS; i++)
        record->kernel_top[i] =
            first + i < COUNT(cpu->worker_stack) ? code_or_0(cpu->worker_stack[first + i]) : 0;
    record->kernel_link = code_or_0(registers_link(interrupted));
}

/* Copies what is there of the words above SP. Returns the kernel's pointer to SP, or NULL. */
static const char *copy_top(struct abi_stack_sample *record, uint64_t sp)
{
    const char *const at_sp = sp % 8 ? NULL : space_peek(&job.space, sp, MAP_READ);
    const uint64_t near = at_sp ? min(ABI_TOP_WORDS, (PAGE_BYTES - sp % PAGE_BYTES) / 8) : 0;
    copy_words(record->top, at_sp, near);
    record->top_words = (uint32_t)near;
    if (UNLIKELY(near && near < ABI_TOP_WORDS)) {
        const char *const beyond = space_peek(&job.space, sp + 8 * near, MAP_READ);
        copy_words(record->top + near, beyond, beyond ? ABI_TOP_WORDS - near : 0);
        record->top_words = beyond ? ABI_TOP_WORDS : (uint32_t)near;
    }
    return at_sp;
}

static void walk_task(struct abi_stack_sample *record, uint32_t depth, uint64_t sp, uint64_t at)
{
    const char *const at_sp = copy_top(record, sp);
    uint64_t *caller = record->callers + depth;
    /* `shift` turns an address of the page that ends at `page_end` into the kernel's. */
    uint64_t shift = (uint64_t)at_sp - sp, page_end = align_down(sp, PAGE_BYTES) + PAGE_BYTES;

    /* Frames are aligned and climb the stack, so a chain cannot loop. */
    for (uint64_t below = sp; at_sp && at >= below && at % 8 == 0 &&
                              caller < record->callers + COUNT(record->callers);) {
        const uint64_t *next = (const uint64_t *)(at + shift), *returns_to = next + 1;
        if (UNLIKELY(at > page_end - sizeof(struct frame))) {
            next = space_peek(&job.space, at, MAP_READ);
            returns_to = space_peek(&job.space, at + 8, MAP_READ);
            if (!next || !returns_to)
                break;
            shift = (uint64_t)returns_to - (at + 8);
            page_end = align_down(at + 8, PAGE_BYTES) + PAGE_BYTES;
        }
        *caller++ = *returns_to;
        below = at + sizeof(struct frame);
        at = *next;
    }
    record->depth = (uint32_t)(caller - record->callers);
}

static void record_stack(struct abi_stack_sample *record, const struct cpu *cpu,
                         const struct registers *interrupted)
{
    const struct registers *task = interrupted;
    uint32_t depth = 0;
    if (cpu->current->in_kernel && interrupted != &cpu->current->context.registers) {
        task = &cpu->current->context.registers;
        copy_kernel_top(record, cpu, interrupted);
        depth = walk_kernel(cpu, registers_fp(interrupted), record->callers);
        record->callers[depth++] = registers_ip(task);
    }
    record->link = registers_link(task);
    walk_task(record, depth, registers_sp(task), registers_fp(task));
}

void sampler_record(struct ring *ring, const struct registers *interrupted)
{
    const struct cpu *const cpu = this_cpu();
    struct abi_sample *const record = ring_reserve(ring);
    if (!record)
        return;
    record->ip = registers_ip(interrupted);
    __builtin_memcpy(record->task, &cpu->current->name.tag, sizeof record->task);
    if (ring->stacks)
        record_stack((struct abi_stack_sample *)record, cpu, interrupted);
    if (ring_commit(ring))
        threads_stop();
}

void sampler_take(const struct counter *counter, const struct registers *interrupted)
{
    sampler_record(counter->ring, interrupted);
}

void sampler_lose(const struct counter *counter, uint64_t overflows)
{
    counter->ring->shared->lost += overflows;
}
