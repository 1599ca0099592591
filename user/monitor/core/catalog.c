#include "user/monitor/core/catalog.h"

#include "user/monitor/core/files.h"

static const void *read_file(void *context, const char *path, size_t *size)
{
    (void)context;
    struct abi_bytes data;
    struct error absent;
    if (!files_find(path, &data, &absent))
        return NULL;
    *size = data.size;
    return data.size ? (const void *)data.address : "";
}

static void walk_files(void *context, const char *directory,
                       void (*found)(void *state, const char *path), void *state)
{
    (void)context;
    files_walk(directory, found, state);
}

const struct event_files archived_files = {read_file, walk_files, NULL};

struct event_catalog *job_catalog(const struct job *job, const struct abi_cpu *cpu,
                                  struct error *err)
{
    return job_load_events(job, event_catalog_new(cpu), &archived_files, err);
}
