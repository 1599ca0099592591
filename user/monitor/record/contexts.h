/* Numbers the contexts of one `samples` record: its threads, and the tree of calls below each. */
#pragma once

#include <jansson.h>

#include "user/monitor/record/stream.h"

/* 2^64 over the golden ratio. A hash is the high bits of a product with it. */
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15

struct contexts;

struct contexts *contexts_new(void);
void contexts_free(struct contexts *contexts);

/* Each gives a context's number, and adds those that are new. A thread and one stack fit unless it
 * is full. `name` is the one to log. */
uint32_t contexts_of_thread(struct contexts *contexts, const struct sample_thread *thread,
                            const char *name);
uint32_t contexts_of_stack(struct contexts *contexts, uint32_t of_thread,
                           const struct abi_record *sample);
bool contexts_full(const struct contexts *contexts);

/* Sets their columns, returns the record's `threads`, and starts afresh. */
json_t *contexts_flush(struct contexts *contexts, json_t *columns);
