/* A profile's branch records and data accesses, added up. */
#pragma once

#include <linux/perf_event.h>

#include "host/report/format.h"
#include "lib/log/details.h"

/* NULL if the record has no such columns, or if they are malformed, which clears `*sound`. */
struct detail_columns *details_open(const json_t *record, size_t samples, bool *sound);
void details_close(struct detail_columns *columns); /* takes NULL too */

/* In place of profile_count() for the record's next sample. It keeps a struct sample_detail. */
void details_count(struct detail_columns *columns, struct profile *profile,
                   const struct sample_scope *scope, struct stack *stack);

void details_free(struct profile_details *details); /* takes NULL too */

/* The tables that follow the profile's own; nothing, or NULL, if it has no details. */
void details_write(const struct profile *profile, const struct report_options *options, bool html,
                   FILE *out);
json_t *details_json(const struct profile *profile);

/* Sets what says that samples are precise, and have branches, addresses, weights and sources. */
void details_perf_attr(const struct profile *profile, struct perf_event_attr *attr);
