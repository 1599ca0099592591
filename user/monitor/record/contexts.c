#include "user/monitor/record/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/sample_columns.h"
#include "user/monitor/core/monitor.h"

#define TABLE_BITS 15
#define POOL_WORDS 65536
#define MOST_TOPS  (ABI_TOP_WORDS + ABI_KERNEL_TOP_WORDS + 2) /* and a link register for each */
#define MOST_WORDS (sizeof(struct context) / sizeof(uint64_t) + ABI_MAX_FRAMES + 2ul * MOST_TOPS)

_Static_assert(MOST_CONTEXTS < 1 << TABLE_BITS, "a search ends at a free slot");

struct context {
    uint64_t name;
    uint32_t cpu;
    uint16_t depth, tops;
    uint64_t words[]; /* the callers, then the slot and the value of each top */
};

struct contexts {
    bool stacks;
    size_t count, used_words;
    uint16_t table[1 << TABLE_BITS]; /* a context's number plus 1, or 0 */
    struct context *list[MOST_CONTEXTS];
    uint64_t pool[POOL_WORDS];
};

struct contexts *contexts_new(bool stacks)
{
    struct contexts *contexts = xcalloc(1, sizeof *contexts);
    contexts->stacks = stacks;
    return contexts;
}

static bool in_kernel(const struct abi_sample *sample)
{
    return sample->ip >= monitor.machine.text_start && sample->ip < monitor.machine.text_end;
}

bool contexts_same_stack(const struct abi_sample *a, const struct abi_sample *b)
{
    const struct abi_stack_sample *stack = (const struct abi_stack_sample *)a;
    return !in_kernel(a) && !in_kernel(b) &&
           !memcmp(a->task, b->task,
                   (size_t)((const char *)&stack->callers[stack->depth] - a->task));
}

static uint64_t *put_top(uint64_t *out, uint64_t slot, uint64_t value)
{
    out[0] = slot;
    out[1] = value;
    return out + 2;
}

static uint64_t *put_kernel_tops(uint64_t *out, const struct abi_stack_sample *stack)
{
    for (uint32_t i = 0; i < ABI_KERNEL_TOP_WORDS; i++)
        if (stack->kernel_top[i])
            out = put_top(out, LOG_KERNEL_SLOTS + i, stack->kernel_top[i]);
    return stack->kernel_link ? put_top(out, LOG_KERNEL_SLOTS + LOG_LINK_SLOT, stack->kernel_link)
                              : out;
}

/* Only a word that points into the task's code can be a return address. */
static uint64_t *put_task_tops(uint64_t *out, const struct abi_stack_sample *stack,
                               const struct task *task)
{
    const uint64_t start = task->spawn.code_start, span = task->spawn.code_end - start;
#pragma GCC unroll 64
    for (uint32_t i = 0; i < ABI_TOP_WORDS; i++)
        if (__builtin_expect(stack->top[i] - start <= span, 0) && i < stack->top_words)
            out = put_top(out, i, stack->top[i]);
    return stack->link - start <= span ? put_top(out, LOG_LINK_SLOT, stack->link) : out;
}

static void put_stack(struct context *context, const struct abi_stack_sample *stack,
                      const struct task *task)
{
    uint64_t *const tops = mempcpy(context->words, stack->callers, stack->depth * sizeof *tops);
    uint64_t *end = in_kernel(&stack->sample) && stack->depth ? put_kernel_tops(tops, stack) : tops;
    end = put_task_tops(end, stack, task);
    context->depth = (uint16_t)stack->depth;
    context->tops = (uint16_t)((end - tops) / 2);
}

uint32_t contexts_find(struct contexts *contexts, const struct task *task,
                       const struct abi_sample *sample, uint32_t cpu)
{
    /* It is built where it will stay if it is new. */
    uint64_t *const words = &contexts->pool[contexts->used_words];
    struct context *const context = (struct context *)words;
    *context = (struct context){.cpu = cpu};
    memcpy(&context->name, sample->task, sizeof context->name);
    if (contexts->stacks)
        put_stack(context, (const struct abi_stack_sample *)sample, task);

    const size_t count = context->depth + 2ul * context->tops;
    const size_t bytes = sizeof *context + count * sizeof *words;
    uint64_t hash = (context->name + cpu) * HASH_MULTIPLIER;
    for (size_t i = 0; i < count; i++)
        hash = (hash + context->words[i]) * HASH_MULTIPLIER;

    size_t slot = hash >> (64 - TABLE_BITS);
    for (; contexts->table[slot]; slot = (slot + 1) % COUNT(contexts->table))
        if (!memcmp(contexts->list[contexts->table[slot] - 1], context, bytes))
            return contexts->table[slot] - 1u;
    contexts->used_words += bytes / sizeof *words;
    contexts->list[contexts->count] = context;
    contexts->table[slot] = (uint16_t)(contexts->count + 1);
    return (uint32_t)contexts->count++;
}

bool contexts_full(const struct contexts *contexts)
{
    return contexts->count == MOST_CONTEXTS || contexts->used_words > POOL_WORDS - MOST_WORDS;
}

/* Writes the context's numbers of one column. */
static uint64_t *put_numbers(uint64_t *out, const struct context *context, enum sample_column id)
{
    const uint64_t *const tops = context->words + context->depth;
    if (id == COLUMN_CALLERS)
        return mempcpy(out, context->words, context->depth * sizeof *out);
    if (id == COLUMN_TOP_SLOT || id == COLUMN_TOP_VALUE) {
        for (size_t i = 0; i < context->tops; i++)
            *out++ = tops[2 * i + (id == COLUMN_TOP_VALUE)];
        return out;
    }
    const uint64_t single[COLUMNS] = {[COLUMN_NAME] = context->name,
                                      [COLUMN_CPU] = context->cpu,
                                      [COLUMN_DEPTH] = context->depth,
                                      [COLUMN_TOPS] = context->tops};
    *out = single[id];
    return out + 1;
}

void contexts_flush(struct contexts *contexts, json_t *columns)
{
    uint64_t *const numbers = xreallocarray(NULL, contexts->used_words, sizeof *numbers);
    for (enum sample_column id = COLUMN_NAME; id < (contexts->stacks ? COLUMNS : COLUMN_DEPTH);
         id++) {
        uint64_t *end = numbers;
        for (size_t i = 0; i < contexts->count; i++)
            end = put_numbers(end, contexts->list[i], id);
        json_object_set_new(columns, sample_column_names[id],
                            log_column(numbers, (size_t)(end - numbers)));
    }
    free(numbers);
    memset(contexts->table, 0, sizeof contexts->table);
    contexts->count = contexts->used_words = 0;
}
