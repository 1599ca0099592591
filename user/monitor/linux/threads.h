/* A task's threads, as the kernel tells of them. */
#pragma once

#include <stdbool.h>

#include "abi.h"

/* False if there is no such thread. */
bool thread_get(uint64_t id, struct abi_thread *thread);
int64_t thread_set(const struct abi_thread *thread);

/* Steps to the next thread. Start with an `id` of 0. */
bool thread_next(struct abi_thread *thread);
