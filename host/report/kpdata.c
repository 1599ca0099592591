#include "host/report/kpdata.h"

#include <inttypes.h>
#include <math.h>

#include "host/report/rows.h"
#include "lib/commands/kprof.h"
#include "lib/log/log.h"

#define CELL_TOTAL    0
#define CELL_OUTSIDE  1
#define FIRST_BUCKET  2
#define PAGE_KIB      4
#define MOST_TEXT_MIB 256

static uint64_t address_of(const struct profile *profile, const char *key)
{
    return log_get_hex(json_object_get(profile->facts, key));
}

/* Each sample stands for an equal part of the time that the profiler ran. */
static uint64_t milliseconds(const struct profile *profile, uint64_t samples)
{
    const double all_ms = (double)log_get_count(profile->facts, "ns") / 1e6;
    return (uint64_t)round(all_ms * share_percent(samples, profile->samples) / 100);
}

static uint64_t samples_outside(const struct profile *profile)
{
    return MIN(log_get_count(profile->facts, "outside"), profile->samples);
}

static uint32_t cell_of(uint64_t value)
{
    return GUINT32_TO_BE((uint32_t)MIN(value, UINT32_MAX));
}

bool kpdata_write(const struct profile *profile, FILE *out, struct error *err)
{
    const uint64_t start = address_of(profile, "start"), size = address_of(profile, "end") - start;
    if (size > MOST_TEXT_MIB << 20)
        return fail(err, "kpdata covers at most %d MiB of text: use another format", MOST_TEXT_MIB);
    const size_t count =
        MAX((size + KPROF_BUCKET_BYTES - 1) / KPROF_BUCKET_BYTES, FIRST_BUCKET + 1);
    uint64_t *samples = g_new0(uint64_t, count);
    samples[CELL_TOTAL] = profile->samples;
    samples[CELL_OUTSIDE] = samples_outside(profile);
    for (guint i = 0; i < profile->stacks->len; i++) {
        const struct stack *stack = profile->stacks->pdata[i];
        /* Cell n is for the text's nth 8 bytes. The first two are taken, so the third stands in. */
        const uint64_t bucket = (stack->top->address - start) / KPROF_BUCKET_BYTES;
        if (stack->top->address != PROFILE_OUTSIDE)
            samples[MAX(bucket, FIRST_BUCKET)] += stack->samples;
    }

    uint32_t *cells = g_new0(uint32_t, count);
    cells[CELL_TOTAL] = cell_of(milliseconds(profile, samples[CELL_TOTAL]));
    /* Rounding a running sum keeps the many buckets under half a millisecond from vanishing. */
    uint64_t sum = 0;
    for (size_t i = CELL_OUTSIDE; i < count; i++) {
        if (!samples[i])
            continue;
        cells[i] = cell_of(milliseconds(profile, sum + samples[i]) - milliseconds(profile, sum));
        sum += samples[i];
    }
    fwrite(cells, sizeof *cells, count, out);
    g_free(cells);
    g_free(samples);
    return true;
}

unsigned kpdata_write_table(const struct profile *profile, unsigned top, FILE *out)
{
    const char *text = report_text(profile->facts, "text");
    const uint64_t outside = samples_outside(profile), inside = profile->samples - outside;
    const uint64_t all_ms = milliseconds(profile, profile->samples);
    const uint64_t outside_ms = milliseconds(profile, outside);
    fprintf(out, "total: %" PRIu64 "\tin %s text: %" PRIu64 "\toutside %s text: %" PRIu64 "\n",
            all_ms, text, all_ms - outside_ms, text, outside_ms);
    fprintf(out, "KTZERO %" PRIx64 " PGSIZE %dKb\nms\t  %%\tsym\n", address_of(profile, "start"),
            PAGE_KIB);

    g_autoptr(GPtrArray) rows = rows_new(profile, BY_FUNCTION);
    unsigned count = 0;
    for (guint i = 0; inside && i < rows->len; i++) {
        const struct row *row = rows->pdata[i];
        if (!g_str_equal(row->name, PROFILE_OUTSIDE_NAME) && (++count <= top || !top))
            fprintf(out, "%" PRIu64 "\t%5.1f\t%s\n", milliseconds(profile, row->self),
                    floor(10 * share_percent(row->self, inside)) / 10, row->name);
    }
    return top && count > top ? count - top : 0;
}
