/* Saves a log. The earlier one stays in place until this one has proved worth keeping. */
#pragma once

#include <glib.h>

#include "lib/base/error.h"

struct log_file {
    const char *path;
    GString *held; /* the bytes so far, until log_file_keep() */
    int fd;
    bool rotated;
    int failure; /* the first errno; nothing is written after it */
};

/* Fails early if the log could not be written. */
bool log_file_init(struct log_file *file, const char *path, struct error *err);
void log_file_write(struct log_file *file, const void *bytes, size_t size);

/* Moves the earlier log to PATH.old, and starts to write. May be called again. */
void log_file_keep(struct log_file *file);

/* Bytes that are still held are saved only where they replace nothing. Tells of any failure. */
bool log_file_close(struct log_file *file, struct error *err);
