/* The files that the tool has sent. They stay for later sessions, as the bases of differences. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "lib/base/error.h"

/* Adds `monitor` and `files` to the reply to REQUEST_HELLO. */
void uploads_describe(json_t *hello);
void uploads_list(FILE *out);

/* Applies a difference. The caller frees the result, which a NUL follows. */
char *uploads_unpack(const char *base, const void *packed, size_t packed_size, size_t *size,
                     struct error *err);

/* Takes over `bytes`, and replaces the file that has this path. */
void uploads_put(const char *path, const char *digest, char *bytes, size_t size);
void uploads_forget(size_t position);

/* The host's own files serve the tool's jobs alone. A typed job sees those of the boot. */
void uploads_show_hosts(bool shown);
