#include "user/monitor/record/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"
#include "lib/log/sample_columns.h"

#define TABLE_BITS    16
#define MOST_CONTEXTS 32768
#define MOST_DEPTH    (ABI_MOST_CALLERS + ABI_KERNEL_HINTS)

struct known_thread {
    struct sample_thread thread;
    uint32_t context;
};

struct contexts {
    uint32_t count;
    struct known_thread *known;
    size_t known_count;
    json_t *threads;

    /* The latest stack, from its thread down. The next one mostly begins the same. */
    uint32_t depth;
    uint16_t path[1 + MOST_DEPTH];

    uint16_t table[1 << TABLE_BITS]; /* a call's number, or 0, which is a thread's */
    uint16_t parents[MOST_CONTEXTS]; /* a thread is its own */
    uint64_t frames[MOST_CONTEXTS];  /* a thread's is its place in `threads` */
};

struct contexts *contexts_new(void)
{
    struct contexts *contexts = xcalloc(1, sizeof *contexts);
    contexts->threads = json_array();
    return contexts;
}

void contexts_free(struct contexts *contexts)
{
    json_decref(contexts->threads);
    free(contexts->known);
    free(contexts);
}

static uint16_t add(struct contexts *contexts, uint32_t parent, uint64_t frame)
{
    contexts->parents[contexts->count] = (uint16_t)parent;
    contexts->frames[contexts->count] = frame;
    return (uint16_t)contexts->count++;
}

uint32_t contexts_of_thread(struct contexts *contexts, const struct sample_thread *thread,
                            const char *name)
{
    for (size_t i = contexts->known_count; i--;) {
        const struct sample_thread *const known = &contexts->known[i].thread;
        if (known->id == thread->id && known->cpu == thread->cpu &&
            !strcmp(known->name, thread->name))
            return contexts->known[i].context;
    }
    const uint32_t context = add(contexts, contexts->count, contexts->known_count);
    APPEND(contexts->known, contexts->known_count) = (struct known_thread){*thread, context};
    json_array_append_new(contexts->threads,
                          json_pack("{sI so si}", "id", (json_int_t)thread->id, "name",
                                    log_string(name), "cpu", (int)thread->cpu));
    return context;
}

static uint16_t find_call(struct contexts *contexts, uint32_t parent, uint64_t frame)
{
    size_t slot = (frame + ((uint64_t)parent << 48)) * HASH_MULTIPLIER >> (64 - TABLE_BITS);
    for (uint16_t call; (call = contexts->table[slot]); slot = (slot + 1) % COUNT(contexts->table))
        if (contexts->frames[call] == frame && contexts->parents[call] == parent)
            return call;
    return contexts->table[slot] = add(contexts, parent, frame);
}

uint32_t contexts_of_stack(struct contexts *contexts, uint32_t of_thread,
                           const struct abi_record *sample)
{
    const size_t depth = (size_t)sample->hints + sample->callers;
    const uint64_t *frame = sample->rest + depth;
    uint16_t *path = contexts->path;
    const size_t earlier = *path == of_thread ? contexts->depth : 0;
    *path = (uint16_t)of_thread;
    for (const uint16_t *const end = path + (depth < earlier ? depth : earlier);
         path != end && contexts->frames[path[1]] == frame[-1]; frame--)
        path++;
    for (; frame != sample->rest; path++)
        path[1] = find_call(contexts, *path, *--frame);
    contexts->depth = (uint32_t)depth;
    return sample->hints ? find_call(contexts, *path, FRAME_AFTER_HINTS) : *path;
}

bool contexts_full(const struct contexts *contexts)
{
    return contexts->count > MOST_CONTEXTS - MOST_DEPTH - 2;
}

json_t *contexts_flush(struct contexts *contexts, json_t *columns)
{
    uint64_t *const steps = xreallocarray(NULL, contexts->count, sizeof *steps);
    for (uint32_t i = 0; i < contexts->count; i++)
        steps[i] = i - contexts->parents[i];
    json_object_set_new(columns, sample_column_names[COLUMN_PARENT],
                        log_column(steps, contexts->count));
    json_object_set_new(columns, sample_column_names[COLUMN_FRAME],
                        log_column(contexts->frames, contexts->count));
    free(steps);

    if (contexts->count > contexts->known_count)
        memset(contexts->table, 0, sizeof contexts->table);
    contexts->count = contexts->depth = 0;
    contexts->known_count = 0;
    json_t *const threads = contexts->threads;
    contexts->threads = json_array();
    return threads;
}
