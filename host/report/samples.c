/* Turns the columns of `samples` and `kprof` records into stacks. */
#include <stdlib.h>

#include "host/report/contexts.h"
#include "host/report/details.h"
#include "lib/base/alloc.h"
#include "lib/commands/kprof.h"
#include "lib/log/log.h"
#include "lib/log/order.h"
#include "lib/log/sample_columns.h"

#define MAX_SAMPLES  (1ull << 48) /* in one bucket: sums and products stay exact */
#define SITE_COLUMNS COLUMN_PARENT

static bool columns_agree(const struct column *columns, size_t contexts)
{
    const struct column *sites = &columns[COLUMN_CONTEXT];
    for (size_t i = 0; i < sites->count; i++)
        if (sites->values[i] >= contexts)
            return false;
    return sites->count == columns[COLUMN_IP_STEP].count &&
           sites->count == columns[COLUMN_SAMPLES].count;
}

struct site {
    uint64_t ip;
    size_t context;
    struct stack *stack; /* once a sample was at it */
};

/* With no `order`, each site has one sample. */
static void add_in_order(struct profile *profile, const struct sample_scope *scope,
                         const struct column *columns, struct contexts *contexts,
                         struct detail_columns *details, const uint16_t *order, size_t count)
{
    const struct column *steps = &columns[COLUMN_IP_STEP];
    struct site *sites = g_new0(struct site, steps->count + 1);
    for (uint64_t i = 0, ip = 0; i < steps->count; i++)
        sites[i] = (struct site){ip += steps->values[i], columns[COLUMN_CONTEXT].values[i], NULL};
    for (size_t i = 0; i < count; i++) {
        struct site *site = &sites[order ? order[i] : i];
        if (!site->stack)
            site->stack = contexts_stack(contexts, profile, scope, site->context, site->ip);
        if (details)
            details_count(details, profile, scope, site->stack);
        else
            profile_count(profile, site->stack, 1);
    }
    g_free(sites);
    profile->has_callers |= contexts_have_callers(contexts);
}

/* Format 1 gives each sample a site and a context of its own. */
static bool read_sites_of_format_1(const json_t *record, struct column *columns)
{
    struct column ips;
    if (!column_read(record, "ip", &ips) || !ips.values)
        return false;
    for (enum sample_column id = 0; id < SITE_COLUMNS; id++)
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
    struct column columns[SITE_COLUMNS];
    const bool format_1 = read_sites_of_format_1(record, columns);
    bool sound = true;
    for (size_t i = 0; i < SITE_COLUMNS && !format_1; i++)
        sound &= column_read(record, sample_column_names[i], &columns[i]);
    struct contexts *contexts = contexts_open(record);
    sound = sound && contexts && columns_agree(columns, contexts_count(contexts));
    const size_t count = log_get_count(record, "count");
    const struct column *samples = &columns[COLUMN_SAMPLES];
    uint16_t *order = format_1 ? NULL
                               : log_get_order(log_get_text(record, "order"), count,
                                               samples->values, samples->count);
    sound &= format_1 ? count == samples->count : order != NULL;
    struct detail_columns *details = sound ? details_open(record, count, &sound) : NULL;
    if (sound)
        add_in_order(profile, scope, columns, contexts, details, order, count);
    details_close(details);
    contexts_close(contexts);
    for (size_t i = 0; i < SITE_COLUMNS; i++)
        free(columns[i].values);
    free(order);
    return sound;
}

static void add_bucket(struct profile *profile, const struct sample_scope *scope, uint64_t address,
                       uint64_t samples)
{
    /* A bucket that begins in the padding between functions belongs to the next. */
    if (address != PROFILE_OUTSIDE) {
        const struct image image = scope_image(scope, address);
        if (image.module->file && !module_locate(image.module, address - image.base)->symbol.end)
            address += KPROF_BUCKET_BYTES - 1;
    }
    if (!samples)
        return;
    struct call *call = profile_call(profile, scope, NULL, address);
    profile_count(profile, profile_stack(profile, scope, &(struct stack){0}, call), samples);
}

bool profile_add_histogram(struct profile *profile, const struct sample_scope *scope,
                           const json_t *record)
{
    const uint64_t start = log_get_hex(json_object_get(record, "start"));
    const uint64_t end = log_get_hex(json_object_get(record, "end"));
    struct column buckets, samples;
    bool sound = column_read(record, "bucket", &buckets);
    sound &= column_read(record, "samples", &samples);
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
