/* Turns the columns of `samples` and `kprof` records into stacks. */
#include <stdlib.h>
#include <string.h>

#include "host/report/profile.h"
#include "lib/base/alloc.h"
#include "lib/commands/kprof.h"
#include "lib/log/log.h"
#include "lib/log/order.h"
#include "lib/log/sample_columns.h"

#define MAX_DEPTH   (2 * ABI_MAX_FRAMES) /* the kernel's frames, and those recovered here */
#define MAX_SAMPLES (1ull << 48)         /* in one bucket: sums and products stay exact */

struct column {
    uint64_t *values; /* NULL if the record lacks it */
    size_t count;
};

static bool read_column(const json_t *record, const char *name, struct column *column)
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

static bool columns_agree(const struct column *columns)
{
    static const enum sample_column one_a_context[] = {COLUMN_CPU, COLUMN_DEPTH, COLUMN_TOPS};
    const struct column *sites = &columns[COLUMN_CONTEXT];
    const size_t contexts = columns[COLUMN_NAME].count;
    for (size_t i = 0; i < G_N_ELEMENTS(one_a_context); i++)
        if (columns[one_a_context[i]].values && columns[one_a_context[i]].count != contexts)
            return false;
    for (size_t i = 0; i < sites->count; i++)
        if (sites->values[i] >= contexts)
            return false;
    return sites->count == columns[COLUMN_IP_STEP].count &&
           sites->count == columns[COLUMN_SAMPLES].count && contexts <= sites->count &&
           shares_out(&columns[COLUMN_DEPTH], &columns[COLUMN_CALLERS]) &&
           shares_out(&columns[COLUMN_TOPS], &columns[COLUMN_TOP_SLOT]) &&
           columns[COLUMN_TOP_SLOT].count == columns[COLUMN_TOP_VALUE].count;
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

/* Fills `addresses` as struct stack has them, and returns their number. */
static uint32_t walk(const struct sample_scope *scope, struct unwind_sample sample,
                     uint64_t addresses[MAX_DEPTH])
{
    const bool cut = sample.chain_count >= ABI_MAX_FRAMES - 1;
    size_t depth = 0;
    addresses[depth++] = sample.ip;
    if (in_kernel(scope, sample.ip) && sample.chain_count) {
        depth += walk_kernel(scope, &sample, addresses + depth);
        if (sample.chain_count) {
            sample.ip = addresses[depth++] = *sample.chain++;
            sample.chain_count--;
        }
    }
    if (!in_kernel(scope, sample.ip))
        depth += callers_in(&scope->task, &sample, addresses + depth, MAX_DEPTH - 1 - depth);
    if (cut)
        addresses[depth++] = UNWIND_GAP;
    for (size_t i = 1; i < depth; i++)
        addresses[i] -= addresses[i] != UNWIND_GAP;
    return (uint32_t)depth;
}

/* What the unwinder takes of each context. */
static struct unwind_sample *split_contexts(const struct column *columns)
{
    struct unwind_sample *contexts = g_new0(struct unwind_sample, columns[COLUMN_NAME].count);
    for (size_t i = 0, callers = 0, tops = 0; i < columns[COLUMN_NAME].count; i++) {
        contexts[i] = (struct unwind_sample){
            .chain = values_from(&columns[COLUMN_CALLERS], callers),
            .chain_count = value_or_0(&columns[COLUMN_DEPTH], i),
            .top_slots = values_from(&columns[COLUMN_TOP_SLOT], tops),
            .top_values = values_from(&columns[COLUMN_TOP_VALUE], tops),
            .top_count = value_or_0(&columns[COLUMN_TOPS], i),
        };
        callers += contexts[i].chain_count;
        tops += contexts[i].top_count;
    }
    return contexts;
}

struct site {
    uint64_t ip;
    size_t context;
    struct stack *stack; /* once a sample was at it */
};

static struct stack *stack_at(struct profile *profile, const struct sample_scope *scope,
                              const struct column *columns, const struct unwind_sample *contexts,
                              const struct site *site)
{
    struct unwind_sample sample = contexts[site->context];
    sample.ip = site->ip;
    uint64_t addresses[MAX_DEPTH];
    struct stack key = {.task_id = scope->task_id,
                        .cpu = (uint32_t)value_or_0(&columns[COLUMN_CPU], site->context),
                        .depth = walk(scope, sample, addresses),
                        .addresses = addresses};
    const uint64_t name = GUINT64_TO_LE(columns[COLUMN_NAME].values[site->context]);
    memcpy(key.tag, &name, sizeof key.tag);
    return profile_stack(profile, scope, &key);
}

/* With no `order`, each site has one sample. */
static void add_in_order(struct profile *profile, const struct sample_scope *scope,
                         const struct column *columns, const uint16_t *order, size_t count)
{
    const struct column *steps = &columns[COLUMN_IP_STEP];
    struct unwind_sample *contexts = split_contexts(columns);
    struct site *sites = g_new(struct site, steps->count);
    for (uint64_t i = 0, ip = 0; i < steps->count; i++)
        sites[i] = (struct site){ip += steps->values[i], columns[COLUMN_CONTEXT].values[i], NULL};
    for (size_t i = 0; i < count; i++) {
        struct site *site = &sites[order ? order[i] : i];
        if (!site->stack)
            site->stack = stack_at(profile, scope, columns, contexts, site);
        profile_count(profile, site->stack, 1);
    }
    g_free(sites);
    g_free(contexts);
    profile->has_callers |= columns[COLUMN_DEPTH].values != NULL;
}

/* Format 1 gives each sample a site and a context of its own. */
static bool read_sites_of_format_1(const json_t *record, struct column *columns)
{
    struct column ips;
    if (!read_column(record, "ip", &ips) || !ips.values)
        return false;
    for (enum sample_column id = 0; id < COLUMN_NAME; id++)
        columns[id] = (struct column){xcalloc(ips.count, sizeof *ips.values), ips.count};
    for (size_t i = 0; i < ips.count; i++) {
        columns[COLUMN_IP_STEP].values[i] = ips.values[i] - (i ? ips.values[i - 1] : 0);
        columns[COLUMN_CONTEXT].values[i] = i;
        columns[COLUMN_SAMPLES].values[i] = 1;
    }
    free(ips.values);
    return true;
}

bool profile_add_samples(struct profile *profile, const struct sample_scope *scope,
                         const json_t *record)
{
    struct column columns[COLUMNS];
    const bool format_1 = read_sites_of_format_1(record, columns);
    bool sound = true;
    for (size_t i = format_1 ? COLUMN_NAME : 0; i < COLUMNS; i++)
        sound &= read_column(record, sample_column_names[i], &columns[i]);
    sound = sound && columns_agree(columns);
    const size_t count = log_get_count(record, "count");
    const struct column *samples = &columns[COLUMN_SAMPLES];
    uint16_t *order = format_1 ? NULL
                               : log_get_order(log_get_text(record, "order"), count,
                                               samples->values, samples->count);
    sound &= format_1 ? count == samples->count : order != NULL;
    if (sound)
        add_in_order(profile, scope, columns, order, count);
    for (size_t i = 0; i < COLUMNS; i++)
        free(columns[i].values);
    free(order);
    return sound;
}

static void add_bucket(struct profile *profile, const struct sample_scope *scope, uint64_t address,
                       uint64_t samples)
{
    /* A bucket that begins in the padding between functions belongs to the next. */
    if (address != PROFILE_OUTSIDE) {
        const struct image *image = in_kernel(scope, address) ? &scope->kernel : &scope->task;
        if (image->module->file && !module_locate(image->module, address - image->base)->symbol.end)
            address += KPROF_BUCKET_BYTES - 1;
    }
    const struct stack key = {.task_id = scope->task_id, .depth = 1, .addresses = &address};
    if (samples)
        profile_count(profile, profile_stack(profile, scope, &key), samples);
}

bool profile_add_histogram(struct profile *profile, const struct sample_scope *scope,
                           const json_t *record)
{
    const uint64_t start = log_get_hex(json_object_get(record, "start"));
    const uint64_t end = log_get_hex(json_object_get(record, "end"));
    struct column buckets, samples;
    bool sound = read_column(record, "bucket", &buckets);
    sound &= read_column(record, "samples", &samples);
    sound &= buckets.count == samples.count && start <= end && end - start <= UINT32_MAX;
    for (size_t i = 0; sound && i < buckets.count; i++)
        sound = buckets.values[i] < (end - start + KPROF_BUCKET_BYTES - 1) / KPROF_BUCKET_BYTES &&
                samples.values[i] < MAX_SAMPLES;

    profile->is_histogram = sound;
    for (size_t i = 0; sound && i < buckets.count; i++)
        add_bucket(profile, scope, start + buckets.values[i] * KPROF_BUCKET_BYTES,
                   samples.values[i]);
    if (sound)
        add_bucket(profile, scope, PROFILE_OUTSIDE, log_get_count(record, "outside"));
    free(buckets.values);
    free(samples.values);
    return sound;
}
