#include "host/report/calls.h"

#include <string.h>

#define BLOCK_BYTES 16384

struct calls {
    struct call above_spaces;
    GPtrArray *outermost;
    GPtrArray *blocks;
    size_t room; /* in the last of them */
};

struct calls *calls_new(void)
{
    struct calls *calls = g_new0(struct calls, 1);
    calls->outermost = g_ptr_array_new();
    calls->blocks = g_ptr_array_new_with_free_func(g_free);
    return calls;
}

void calls_free(struct calls *calls)
{
    g_ptr_array_unref(calls->outermost);
    g_ptr_array_unref(calls->blocks);
    g_free(calls);
}

const GPtrArray *calls_outermost(const struct calls *calls)
{
    return calls->outermost;
}

void *calls_keep(struct calls *calls, const void *small, size_t size)
{
    if (calls->room < size) {
        g_ptr_array_add(calls->blocks, g_malloc(BLOCK_BYTES));
        calls->room = BLOCK_BYTES;
    }
    calls->room -= size;
    return memcpy((char *)calls->blocks->pdata[calls->blocks->len - 1] + calls->room, small, size);
}

/* Most callers make few calls, so one table of them all would miss the cache far more often. */
struct call *calls_enter(struct calls *calls, struct call *outer, uint64_t address)
{
    struct call **place = &outer->inner;
    for (uint64_t bits = address * 0x9e3779b97f4a7c15; *place; bits <<= 1) {
        if ((*place)->address == address)
            return *place;
        place = &(*place)->beside[bits >> 63];
    }
    return *place = calls_keep(calls, &(struct call){.address = address}, sizeof(struct call));
}

struct call *calls_space(struct calls *calls, uint64_t space)
{
    return calls_enter(calls, &calls->above_spaces, space);
}

/* What lies beyond these is libc's start-up, or the harness of a BENCH(). */
static bool is_root(const struct function *holder, const struct call *outer)
{
    const char *name = holder->identity.name;
    return !holder->module->kernel &&
           (g_str_has_prefix(name, "bench_body_") || (!outer->rooted && strcmp(name, "main") == 0));
}

void calls_complete(struct calls *calls, struct call *call, const struct call *outer,
                    const struct location *location)
{
    const bool root = is_root(location_holder(location), outer);
    call->location = location;
    call->caller = root || !outer->location ? NULL : outer;
    call->rooted = root || outer->rooted;
    call->cut = call->address == UNWIND_GAP || (call->caller && outer->cut);
    if (!call->caller)
        g_ptr_array_add(calls->outermost, call);
}

void calls_list_functions(const struct call *call, GPtrArray *functions)
{
    g_ptr_array_set_size(functions, 0);
    for (; call; call = call->caller)
        for (unsigned i = 0; i < call->location->depth; i++)
            g_ptr_array_add(functions, (void *)call->location->frames[i].function);
}
