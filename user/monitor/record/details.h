/* What `record` adds to samples with :p, -b and -d: chooses it, and turns it into columns. */
#pragma once

#include <jansson.h>

#include "lib/events/events.h"
#include "lib/job/job.h"

const char *details_default_event(const struct job *job, const struct abi_cpu *cpu);

/* For each parsed event, before it is seated. It fails if the CPU cannot give what is asked. */
bool details_choose(const struct job *job, const struct abi_cpu *cpu, struct event *event,
                    struct error *err);

/* Adds keys to the counter's `sampling` record. */
void details_describe(const struct abi_counter *counter, json_t *sampling);

struct details;

/* NULL for a counter whose samples have no columns of ours. details_free() takes that too. */
struct details *details_new(const struct abi_counter *counter, const struct abi_cpu *cpu);
void details_free(struct details *details);

/* Takes each sample's struct abi_detail in turn. True: it is time to flush. */
bool details_add(struct details *details, const void *detail);
void details_flush(struct details *details, json_t *columns);
