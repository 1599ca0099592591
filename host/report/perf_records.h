/* The data section of a perf.data file: threads, mappings and samples, as Linux records them. */
#pragma once

#include <linux/perf_event.h>

#include "host/report/profile.h"

struct perf_event_attr perf_attribute(const struct profile *profile);

/* Each profile's samples have its index, from 1, as their ID. With no `out` it only measures. */
bool perf_write_records(const GPtrArray *profiles, FILE *out, uint64_t *bytes, struct error *err);

/* A path that ends in the module's name, and at which perf finds its file. It is interned. */
const char *perf_path_of(const struct module *module);

/* Both append. Text ends with NUL, and is padded to a multiple of `alignment` bytes. */
#define PERF_PUT(bytes, type, ...)                                                                 \
    g_byte_array_append(bytes, (const void *)(const type[]){__VA_ARGS__},                          \
                        sizeof((const type[]){__VA_ARGS__}))
void perf_put_text(GByteArray *bytes, const char *text, size_t alignment);
