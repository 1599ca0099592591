#include "host/report/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "host/symbols/names.h"
#include "lib/log/log.h"
#include "lib/log/sample_columns.h"

#define MOST_MENDED                                                                                \
    (2 * ABI_MAX_FRAMES) /* of a chain of frame pointers, with what is recovered                   \
                          */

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

struct contexts {
    const json_t *threads; /* NULL if they are listed */
    struct column parents, frames;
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

static bool open_tree(struct contexts *contexts, const json_t *record)
{
    const struct column *const parents = &contexts->parents, *const frames = &contexts->frames;
    if (!column_read(record, sample_column_names[COLUMN_PARENT], &contexts->parents) ||
        !column_read(record, sample_column_names[COLUMN_FRAME], &contexts->frames) ||
        parents->count != frames->count)
        return false;
    uint16_t *const depths = g_new0(uint16_t, parents->count);
    bool sound = true;
    for (size_t i = 0; sound && i < parents->count; i++) {
        const uint64_t step = parents->values[i];
        sound = step ? step <= i : frames->values[i] < json_array_size(contexts->threads);
        if (sound && step)
            depths[i] = depths[i - step] + 1;
        sound &= depths[i] <= ABI_MOST_CALLERS + ABI_KERNEL_HINTS + 1;
    }
    g_free(depths);
    return sound;
}

struct contexts *contexts_open(const json_t *record)
{
    struct contexts *contexts = g_new0(struct contexts, 1);
    contexts->threads = json_object_get(record, "threads");
    if (contexts->threads ? open_tree(contexts, record) : open_listed(contexts, record))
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
    g_free(contexts->chains);
    g_free(contexts);
}

size_t contexts_count(const struct contexts *contexts)
{
    return contexts->threads ? contexts->frames.count : contexts->listed[NAME].count;
}

bool contexts_have_callers(const struct contexts *contexts)
{
    return contexts->listed[DEPTH].values ||
           contexts->frames.count > json_array_size(contexts->threads);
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

/* Writes the callers, and names the thread in `key`. */
static size_t climb(const struct contexts *contexts, const struct sample_scope *scope,
                    size_t context, uint64_t ip, struct stack *key, uint64_t *callers)
{
    size_t count = 0;
    for (; contexts->parents.values[context]; context -= contexts->parents.values[context])
        callers[count++] = contexts->frames.values[context];
    const json_t *thread = json_array_get(contexts->threads, contexts->frames.values[context]);
    const char *const name = log_get_text(thread, "name");
    key->thread_id = (uint32_t)log_get_count(thread, "id");
    key->cpu = (uint32_t)log_get_count(thread, "cpu");
    key->task = *name ? name_plain(name) : NULL;
    memcpy(key->tag, name, strnlen(name, sizeof key->tag));
    return count > ABI_KERNEL_HINTS && *callers == FRAME_AFTER_HINTS
               ? follow_hints(scope, ip, callers, count)
               : count;
}

struct stack contexts_key(const struct contexts *contexts, const struct sample_scope *scope,
                          size_t context, uint64_t ip, uint64_t addresses[CONTEXT_MOST_ADDRESSES])
{
    struct stack key = {.task_id = scope->task_id, .addresses = addresses};
    size_t callers;
    if (contexts->threads) {
        callers = climb(contexts, scope, context, ip, &key, addresses + 1);
    } else {
        struct unwind_sample chain = contexts->chains[context];
        const uint64_t name = GUINT64_TO_LE(contexts->listed[NAME].values[context]);
        chain.ip = ip;
        callers = mend_chain(scope, chain, addresses + 1);
        key.cpu = (uint32_t)value_or_0(&contexts->listed[CPU], context);
        memcpy(key.tag, &name, sizeof key.tag);
    }
    addresses[0] = ip;
    for (size_t i = 1; i <= callers; i++)
        addresses[i] -= addresses[i] != UNWIND_GAP;
    key.depth = (uint32_t)(1 + callers);
    return key;
}
