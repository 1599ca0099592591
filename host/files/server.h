/* Answers a target's requests for this host's files, which lib/files/protocol.h describes. */
#pragma once

#include "host/plan/plan.h"

struct file_server;

struct file_reply {
    int error;
    GBytes *bytes;  /* never NULL */
    char *identity; /* the same only for the same bytes; NULL for a small reply */
};

struct file_server *file_server_new(const struct plan *plan);
/* From now on it also shows each answer to `watch`. */
void file_server_watch(struct file_server *server,
                       void (*watch)(void *context, const char *request,
                                     const struct file_reply *reply),
                       void *context);
void file_server_free(struct file_server *server);

/* `job` is the one that asks, or NULL if none runs. */
struct file_reply file_server_answer(struct file_server *server, const struct job *job,
                                     const void *request, size_t size);
void file_reply_clear(struct file_reply *reply);

/* Prints the files that it has given out, after a sentence that begins with `who`. */
void file_server_tell(const struct file_server *server, const char *who);

/* A sorted map from paths, which it frees. */
GTree *file_paths_new(GDestroyNotify free_value);
