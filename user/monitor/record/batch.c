/*
 * Most samples repeat an earlier one. So a sample costs a look-up of its site and a number in the
 * order, and only the distinct sites and contexts are coded as columns.
 */
#include "user/monitor/record/batch.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/order.h"
#include "lib/log/sample_columns.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/record/contexts.h"

/* Larger records compress better; smaller ones lose less to a damaged line or a cut log. */
#define BATCH_SAMPLES 16384
#define TABLE_BITS    15

_Static_assert(BATCH_SAMPLES <= LOG_RECORD_SAMPLES && BATCH_SAMPLES < 1 << TABLE_BITS,
               "every sample may be at a new site");

struct site {
    uint64_t ip;
    uint32_t context;
    uint16_t samples;
    uint16_t number; /* in `order` */
};

struct sample_batch {
    uint32_t index;
    struct details *details;
    struct contexts *contexts;
    size_t count, site_count;
    uint16_t order[BATCH_SAMPLES];
    uint16_t table[1 << TABLE_BITS];      /* a site's number, or 0 */
    struct site sites[1 + BATCH_SAMPLES]; /* from 1 */
};

struct sample_batch *sample_batch_new(uint32_t index, struct details *details)
{
    struct sample_batch *batch = xcalloc(1, sizeof *batch);
    batch->index = index;
    batch->details = details;
    batch->contexts = contexts_new();
    return batch;
}

void sample_batch_free(struct sample_batch *batch)
{
    if (!batch)
        return;
    details_free(batch->details);
    contexts_free(batch->contexts);
    free(batch);
}

static struct site *find_site(struct sample_batch *batch, uint64_t ip, uint32_t context)
{
    size_t slot = (ip + ((uint64_t)context << 32)) * HASH_MULTIPLIER >> (64 - TABLE_BITS);
    for (; batch->table[slot]; slot = (slot + 1) % COUNT(batch->table)) {
        struct site *const site = &batch->sites[batch->table[slot]];
        if (site->ip == ip && site->context == context)
            return site;
    }
    const uint16_t number = batch->table[slot] = (uint16_t)++batch->site_count;
    batch->sites[number] = (struct site){ip, context, 0, number};
    return &batch->sites[number];
}

/* Takes samples off the run until the record is full. Returns whether it is. */
static bool fill(struct sample_batch *batch, struct sample_run *run, const char *name)
{
    const uint32_t of_thread = contexts_of_thread(batch->contexts, run->thread, name);
    bool full = contexts_full(batch->contexts);
    do {
        const struct abi_record *const sample = run->first;
        uint32_t context = of_thread;
        if (sample->callers) {
            context = contexts_of_stack(batch->contexts, of_thread, sample);
            full = contexts_full(batch->contexts);
        }
        if (batch->details)
            full |= details_add(batch->details, sample->rest + sample->hints + sample->callers);
        struct site *const site = find_site(batch, sample->value, context);
        site->samples++;
        batch->order[batch->count++] = site->number;
        full |= batch->count == BATCH_SAMPLES;
        run->first = record_after(sample);
    } while (--run->count && !full);
    return full;
}

void sample_batch_add(struct sample_batch *batch, const struct task *task, struct sample_run run,
                      const char *name)
{
    while (run.count)
        if (fill(batch, &run, name))
            sample_batch_flush(batch, task);
}

/* So that the steps between sites are short. */
static int in_log_order(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    if (a->ip != b->ip)
        return a->ip < b->ip ? -1 : 1;
    return (int)a->context - (int)b->context;
}

static void sort_sites(struct sample_batch *batch)
{
    struct site *const sites = batch->sites + 1;
    qsort(sites, batch->site_count, sizeof *sites, in_log_order);
    uint16_t *const sorted = xcalloc(1 + batch->site_count, sizeof *sorted);
    for (size_t i = 0; i < batch->site_count; i++)
        sorted[sites[i].number] = (uint16_t)i;
    for (size_t i = 0; i < batch->count; i++)
        batch->order[i] = sorted[batch->order[i]];
    free(sorted);
}

/* Sets the sites' columns, and returns the order's text. */
static char *code_sites(const struct sample_batch *batch, json_t *columns)
{
    const struct site *const sites = batch->sites + 1;
    const size_t count = batch->site_count;
    uint64_t *const numbers = xreallocarray(NULL, count, COLUMN_PARENT * sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        numbers[COLUMN_IP_STEP * count + i] = sites[i].ip - (i ? sites[i - 1].ip : 0);
        numbers[COLUMN_CONTEXT * count + i] = sites[i].context;
        numbers[COLUMN_SAMPLES * count + i] = sites[i].samples;
    }
    for (enum sample_column id = 0; id < COLUMN_PARENT; id++)
        json_object_set_new(columns, sample_column_names[id],
                            log_column(numbers + id * count, count));
    char *order = log_order(batch->order, batch->count, numbers + COLUMN_SAMPLES * count, count);
    free(numbers);
    return order;
}

void sample_batch_flush(struct sample_batch *batch, const struct task *task)
{
    if (!batch || !batch->count)
        return;
    sort_sites(batch);
    json_t *columns = json_object();
    char *order = code_sites(batch, columns);
    json_t *threads = contexts_flush(batch->contexts, columns);
    if (batch->details)
        details_flush(batch->details, columns);
    log_record_with(&monitor.log, "samples",
                    json_pack("{so* sI sI so so}", "index", sample_index(batch->index), "task",
                              (json_int_t)task->id, "count", (json_int_t)batch->count, "threads",
                              threads, "columns", columns),
                    "order", order);
    free(order);
    memset(batch->table, 0, sizeof batch->table);
    batch->count = batch->site_count = 0;
}
