/* What a sampler has counted, and the two records that stand around its samples. */
#pragma once

#include "user/monitor/record/event.h"
#include "user/monitor/record/stream.h"

struct task_total {
    char *name;
    uint64_t samples;
};

/* Starts zeroed. */
struct totals {
    uint32_t index; /* among the events that are logged together */
    uint64_t overflows, taken, filtered, total, early_drains;
    struct task_total *tasks, *current;
    size_t task_count;
};

/* The `sampling` record, which sets `index`; and the `sampled` record. */
void totals_log_start(struct totals *totals, const struct sampler_config *config,
                      const struct stream *stream);
void totals_log_end(const struct totals *totals, const struct sampler_config *config,
                    const struct stream *stream);

/* Makes the task of that name the current one. */
void totals_meet(struct totals *totals, const char *name);

void totals_free(struct totals *totals);
