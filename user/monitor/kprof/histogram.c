#include "user/monitor/kprof/histogram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/kprof.h"
#include "user/monitor/core/monitor.h"

/* Rounded up, so that the text's last bytes have a bucket. */
static size_t bucket_count(const struct histogram *histogram)
{
    return (histogram->end - histogram->start + KPROF_BUCKET_BYTES - 1) / KPROF_BUCKET_BYTES;
}

static void cover(struct histogram *histogram, uint64_t start, uint64_t end)
{
    histogram->start = start;
    histogram->end = end;
    histogram->buckets = xcalloc(bucket_count(histogram), sizeof *histogram->buckets);
}

void histogram_clear(struct histogram *histogram, bool of_kernel)
{
    free(histogram->buckets);
    json_decref(histogram->owner);
    *histogram = (struct histogram){.of_kernel = of_kernel};
}

void histogram_meet(struct histogram *histogram, const struct task *task)
{
    if (!histogram->buckets && histogram->of_kernel) {
        cover(histogram, monitor.machine.text_start, monitor.machine.text_end);
        histogram->owner = json_pack("{ss}", "name", "kernel");
    } else if (!histogram->buckets) {
        cover(histogram, task->spawn.code_start, task->spawn.code_end);
        histogram->owner = json_pack("{so so ss so}", "name", log_string(task->name), "path",
                                     log_string(task->argv[0]), "build_id", task->build_id, "base",
                                     log_hex(task->spawn.base));
    }
    const char *build_id = log_find_text(histogram->owner, "build_id");
    histogram->foreign = build_id && strcmp(build_id, task->build_id) != 0;
}

void histogram_add(void *context, const struct abi_sample *sample)
{
    struct histogram *histogram = context;
    if (histogram->foreign || sample->ip < histogram->start || sample->ip >= histogram->end)
        histogram->outside++;
    else
        histogram->buckets[(sample->ip - histogram->start) / KPROF_BUCKET_BYTES]++;
}

/* The buckets that are not empty. */
static json_t *columns_of(const struct histogram *histogram, uint64_t *inside)
{
    uint64_t *numbers = NULL, *samples = NULL;
    size_t count = 0, same_count = 0;
    for (size_t i = 0; i < bucket_count(histogram); i++) {
        if (histogram->buckets[i]) {
            APPEND(numbers, count) = i;
            APPEND(samples, same_count) = histogram->buckets[i];
            *inside += histogram->buckets[i];
        }
    }
    json_t *columns = json_pack("{soso}", "bucket", log_column(numbers, count), "samples",
                                log_column(samples, count));
    free(numbers);
    free(samples);
    return columns;
}

void histogram_log(struct histogram *histogram, json_t *fields)
{
    const char *text = histogram->of_kernel ? "kernel" : "task";
    uint64_t inside = 0;
    json_object_update(fields, histogram->owner);
    json_object_update_new(
        fields,
        json_pack("{ss so so sI sI sI sb so}", "text", text, "start", log_hex(histogram->start),
                  "end", log_hex(histogram->end), "ns", (json_int_t)histogram->ns, "outside",
                  (json_int_t)histogram->outside, "lost", (json_int_t)histogram->lost, "resumed",
                  histogram->logged, "columns", columns_of(histogram, &inside)));
    log_record(&monitor.log, "kprof", fields);
    histogram->logged = true;
    monitor_say("kprof: %" PRIu64 " samples in %s text and %" PRIu64 " outside, in %" PRIu64
                " ms; %" PRIu64 " lost",
                inside, text, histogram->outside, histogram->ns / 1000000, histogram->lost);
}
