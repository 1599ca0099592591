#include "host/report/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "host/symbols/names.h"
#include "lib/log/log.h"
#include "lib/log/sample_columns.h"

/* Of a sample, with those that are recovered here. */
#define MOST_CALLERS (ABI_MOST_CALLERS + ABI_MAX_FRAMES)
#define MOST_MENDED  (2 * ABI_MAX_FRAMES)

/* Formats 1 and 2 list each context whole, with a chain of frame pointers and the stack's top. */
enum listed_column {
    NAME,
    CPU,
    DEPTH,
    CALLERS,
    TOPS,
    TOP_SLOT,
    TOP_VALUE,
    LISTED_COLUMNS
};

static const char *const listed_names[LISTED_COLUMNS] = {"name", "cpu",      "depth",    "callers",
                                                         "tops", "top_slot", "top_value"};

/* A context of format 3. */
struct node {
    struct call *call; /* once a sample has needed it; never for a thread */
    uint32_t thread, depth;
};

struct contexts {
    bool is_tree; /* or else they are listed */
    struct stack *threads;
    size_t thread_count;
    struct column parents, frames;
    struct node *nodes;
    struct column listed[LISTED_COLUMNS];
    struct unwind_sample *chains;
};

bool column_read(const json_t *record, const char *name, struct column *column)
{
    const json_t *field = json_object_get(json_object_get(record, "columns"), name);
    column->values = log_get_column(field, &column->count);
    return column->values || !field;
}

static uint64_t value_or_0(const struct column *column, size_t i)
{
    return column->values ? column->values[i] : 0;
}

static const uint64_t *values_from(const struct column *column, size_t i)
{
    return column->values ? column->values + i : NULL;
}

static bool shares_out(const struct column *lengths, const struct column *items)
{
    size_t left = items->count;
    for (size_t i = 0; i < lengths->count; i++) {
        if (value_or_0(lengths, i) > left)
            return false;
        left -= value_or_0(lengths, i);
    }
    return left == 0;
}

static bool open_listed(struct contexts *contexts, const json_t *record)
{
    static const enum listed_column one_each[] = {CPU, DEPTH, TOPS};
    struct column *const columns = contexts->listed;
    bool sound = true;
    for (size_t i = 0; i < LISTED_COLUMNS; i++)
        sound &= column_read(record, listed_names[i], &columns[i]);
    const size_t count = columns[NAME].count;
    for (size_t i = 0; i < G_N_ELEMENTS(one_each); i++)
        sound &= !columns[one_each[i]].values || columns[one_each[i]].count == count;
    if (!sound || !shares_out(&columns[DEPTH], &columns[CALLERS]) ||
        !shares_out(&columns[TOPS], &columns[TOP_SLOT]) ||
        columns[TOP_SLOT].count != columns[TOP_VALUE].count)
        return false;

    contexts->chains = g_new0(struct unwind_sample, count);
    for (size_t i = 0, callers = 0, tops = 0; i < count; i++) {
        contexts->chains[i] = (struct unwind_sample){
            .chain = values_from(&columns[CALLERS], callers),
            .chain_count = value_or_0(&columns[DEPTH], i),
            .top_slots = values_from(&columns[TOP_SLOT], tops),
            .top_values = values_from(&columns[TOP_VALUE], tops),
            .top_count = value_or_0(&columns[TOPS], i),
        };
        callers += contexts->chains[i].chain_count;
        tops += contexts->chains[i].top_count;
    }
    return true;
}

static void read_threads(struct contexts *contexts, const json_t *threads)
{
    contexts->thread_count = json_array_size(threads);
    contexts->threads = g_new(struct stack, contexts->thread_count);
    for (size_t i = 0; i < contexts->thread_count; i++) {
        const json_t *thread = json_array_get(threads, i);
        const char *const name = log_get_text(thread, "name");
        contexts->threads[i] = (struct stack){.thread_id = (uint32_t)log_get_count(thread, "id"),
                                              .cpu = (uint32_t)log_get_count(thread, "cpu"),
                                              .task = *name ? name_plain(name) : NULL};
    }
}

static bool open_tree(struct contexts *contexts, const json_t *record)
{
    const struct column *const parents = &contexts->parents, *const frames = &contexts->frames;
    if (!column_read(record, sample_column_names[COLUMN_PARENT], &contexts->parents) ||
        !column_read(record, sample_column_names[COLUMN_FRAME], &contexts->frames) ||
        parents->count != frames->count)
        return false;
    read_threads(contexts, json_object_get(record, "threads"));
    struct node *const nodes = contexts->nodes = g_new0(struct node, parents->count);
    for (size_t i = 0; i < parents->count; i++) {
        const uint64_t step = parents->values[i];
        if (step ? step > i : frames->values[i] >= contexts->thread_count)
            return false;
        nodes[i].thread = step ? nodes[i - step].thread : (uint32_t)frames->values[i];
        nodes[i].depth = step ? nodes[i - step].depth + 1 : 0;
        if (nodes[i].depth > ABI_MOST_CALLERS + ABI_KERNEL_HINTS + 1)
            return false;
    }
    return true;
}

struct contexts *contexts_open(const json_t *record)
{
    struct contexts *contexts = g_new0(struct contexts, 1);
    contexts->is_tree = json_object_get(record, "threads");
    if (contexts->is_tree ? open_tree(contexts, record) : open_listed(contexts, record))
        return contexts;
    contexts_close(contexts);
    return NULL;
}

void contexts_close(struct contexts *contexts)
{
    if (!contexts)
        return;
    for (size_t i = 0; i < LISTED_COLUMNS; i++)
        free(contexts->listed[i].values);
    free(contexts->parents.values);
    free(contexts->frames.values);
    g_free(contexts->threads);
    g_free(contexts->nodes);
    g_free(contexts->chains);
    g_free(contexts);
}

size_t contexts_count(const struct contexts *contexts)
{
    return contexts->is_tree ? contexts->frames.count : contexts->listed[NAME].count;
}

bool contexts_have_callers(const struct contexts *contexts)
{
    return contexts->listed[DEPTH].values || contexts->frames.count > contexts->thread_count;
}

static bool in_kernel(const struct sample_scope *scope, uint64_t address)
{
    return address >= scope->kernel_text.start && address < scope->kernel_text.end;
}

static size_t callers_in(const struct image *image, const struct unwind_sample *sample,
                         uint64_t *callers, size_t room)
{
    if (image->module->unwinder && sample->top_slots)
        return unwind(image->module->unwinder, image->base, sample, callers, room);
    const size_t count = MIN(sample->chain_count, room);
    for (size_t i = 0; i < count; i++)
        callers[i] = sample->chain[i];
    return count;
}

/* Takes the kernel's links off the chain, and writes the callers that they stand for. */
static size_t walk_kernel(const struct sample_scope *scope, struct unwind_sample *sample,
                          uint64_t *callers)
{
    struct unwind_sample part = *sample;
    part.first_slot = LOG_KERNEL_SLOTS;
    for (part.chain_count = 0; sample->chain_count && in_kernel(scope, *sample->chain);
         sample->chain_count--, sample->chain++)
        part.chain_count++;
    const size_t count = callers_in(&scope->kernel, &part, callers, ABI_MAX_FRAMES);
    /* The kernel's outermost frame has no link, and that is no gap. */
    return count - (count && callers[count - 1] == UNWIND_GAP);
}

static size_t mend_chain(const struct sample_scope *scope, struct unwind_sample sample,
                         uint64_t *callers)
{
    const bool cut = sample.chain_count >= ABI_MAX_FRAMES - 1;
    size_t depth = 0;
    if (in_kernel(scope, sample.ip) && sample.chain_count) {
        depth = walk_kernel(scope, &sample, callers);
        if (sample.chain_count) {
            sample.ip = callers[depth++] = *sample.chain++;
            sample.chain_count--;
        }
    }
    if (!in_kernel(scope, sample.ip))
        depth += callers_in(&scope->task, &sample, callers + depth, MOST_MENDED - 2 - depth);
    if (cut)
        callers[depth++] = UNWIND_GAP;
    return depth;
}

/* Of `count` frames that begin with the hints, makes callers in their place. */
static size_t follow_hints(const struct sample_scope *scope, uint64_t ip, uint64_t *frames,
                           size_t count)
{
    static const uint64_t slots[ABI_KERNEL_HINTS] = {LOG_KERNEL_SLOTS + LOG_LINK_SLOT,
                                                     LOG_KERNEL_SLOTS, LOG_KERNEL_SLOTS + 1};
    struct unwind_sample sample = {.ip = ip,
                                   .chain = frames + 1 + ABI_KERNEL_HINTS,
                                   .chain_count = count - 1 - ABI_KERNEL_HINTS,
                                   .top_slots = slots,
                                   .top_values = frames + 1,
                                   .top_count = ABI_KERNEL_HINTS};
    uint64_t kernel[ABI_MAX_FRAMES];
    const size_t depth = walk_kernel(scope, &sample, kernel);
    const size_t rest = MIN(sample.chain_count, ABI_MOST_CALLERS - 1);
    memmove(frames + depth, sample.chain, rest * sizeof *frames);
    memcpy(frames, kernel, depth * sizeof *frames);
    return depth + rest;
}

static struct call *enter(struct profile *profile, const struct sample_scope *scope,
                          struct call *outer, uint64_t return_address)
{
    return profile_call(profile, scope, outer, return_address - (return_address != UNWIND_GAP));
}

/* `callers` has the innermost first, and that is returned. NULL if there is none. */
static struct call *enter_all(struct profile *profile, const struct sample_scope *scope,
                              const uint64_t *callers, size_t count)
{
    struct call *call = NULL;
    while (count--)
        call = enter(profile, scope, call, callers[count]);
    return call;
}

/* NULL for a thread. */
static struct call *call_of(struct contexts *contexts, struct profile *profile,
                            const struct sample_scope *scope, size_t context)
{
    struct node *const node = &contexts->nodes[context];
    if (!node->call && node->depth) {
        const size_t parent = context - contexts->parents.values[context];
        node->call = enter(profile, scope, call_of(contexts, profile, scope, parent),
                           contexts->frames.values[context]);
    }
    return node->call;
}

static struct call *caller_in_tree(struct contexts *contexts, struct profile *profile,
                                   const struct sample_scope *scope, size_t context, uint64_t ip)
{
    const size_t depth = contexts->nodes[context].depth;
    if (depth <= ABI_KERNEL_HINTS || contexts->frames.values[context] != FRAME_AFTER_HINTS)
        return call_of(contexts, profile, scope, context);
    /* What the hints mean depends on `ip`. */
    uint64_t callers[MOST_CALLERS];
    for (size_t i = 0; i < depth; context -= contexts->parents.values[context])
        callers[i++] = contexts->frames.values[context];
    return enter_all(profile, scope, callers, follow_hints(scope, ip, callers, depth));
}

static struct call *caller_in_list(const struct contexts *contexts, struct profile *profile,
                                   const struct sample_scope *scope, size_t context, uint64_t ip)
{
    struct unwind_sample chain = contexts->chains[context];
    chain.ip = ip;
    uint64_t callers[MOST_MENDED];
    return enter_all(profile, scope, callers, mend_chain(scope, chain, callers));
}

static struct stack thread_of(const struct contexts *contexts, size_t context)
{
    if (contexts->is_tree)
        return contexts->threads[contexts->nodes[context].thread];
    struct stack thread = {.cpu = (uint32_t)value_or_0(&contexts->listed[CPU], context)};
    const uint64_t name = GUINT64_TO_LE(contexts->listed[NAME].values[context]);
    memcpy(thread.tag, &name, sizeof thread.tag);
    return thread;
}

struct stack *contexts_stack(struct contexts *contexts, struct profile *profile,
                             const struct sample_scope *scope, size_t context, uint64_t ip)
{
    struct call *caller = contexts->is_tree ? caller_in_tree(contexts, profile, scope, context, ip)
                                            : caller_in_list(contexts, profile, scope, context, ip);
    const struct stack thread = thread_of(contexts, context);
    return profile_stack(profile, scope, &thread, profile_call(profile, scope, caller, ip));
}
