/*
 * Where the host's files come from: the tool, if it is there, or else the boot's own files. A job
 * asks each thing once, so all of its runs see the same.
 */
#pragma once

#include <jansson.h>

#include "lib/files/protocol.h"

struct source {
    struct file_answer (*ask)(const char *request, size_t size);
    void (*forget)(void); /* its answers are no longer in use; may be NULL */
};

/* NULL when the tool has gone. */
void source_use(const struct source *source);

/* Around each job. Answers stay in place in between. */
void source_open(bool hermetic);
void source_close(void);

struct file_answer source_ask(enum file_request kind, const char *text);

/* Sends a file or an empty directory to `below` in what --keep named. Returns 0 or an errno. */
int source_keep(const char *named, const char *below, uint32_t mode, struct abi_bytes contents);

/* Whether there is a tool to ask. */
bool source_is_live(void);

/* The fields of a `fetched` record for the files read since the last call, or NULL for none. */
json_t *source_take_fetched(void);
