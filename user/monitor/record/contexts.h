/* Numbers the distinct contexts of samples: all that they hold but the address. */
#pragma once

#include "user/monitor/task/task.h"

#define MOST_CONTEXTS 16384

/* 2^64 over the golden ratio. A hash is the high bits of a product with it. */
#define HASH_MULTIPLIER 0x9e3779b97f4a7c15

struct contexts;

/* With `stacks`, every sample is an abi_stack_sample. */
struct contexts *contexts_new(bool stacks);

/* True if two samples of one CPU surely have one context. It is quicker than finding that. */
bool contexts_same_stack(const struct abi_sample *a, const struct abi_sample *b);

/* The number of the sample's context, which is added if it is new. It must not be full. */
uint32_t contexts_find(struct contexts *contexts, const struct task *task,
                       const struct abi_sample *sample, uint32_t cpu);

bool contexts_full(const struct contexts *contexts);

/* Sets their columns in `columns`, and starts afresh. */
void contexts_flush(struct contexts *contexts, json_t *columns);
