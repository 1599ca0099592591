#include "host/report/calls.h"

#include <string.h>

#define BLOCK_BYTES 16384

struct calls {
    struct call *outermost;
    GPtrArray *blocks;
    size_t room; /* in the last of them */
    GHashTable *known;
    GPtrArray *latest; /* its space, then the latest stack from the outermost call in */
};

static guint hash_call(const void *key)
{
    const struct call *call = key;
    return (guint)(((call->address << 20 ^ g_direct_hash(call->outer)) * 0x9e3779b97f4a7c15) >> 32);
}

static gboolean same_call(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->outer == b->outer && a->address == b->address;
}

struct calls *calls_new(void)
{
    struct calls *calls = g_new0(struct calls, 1);
    calls->known = g_hash_table_new(hash_call, same_call);
    calls->blocks = g_ptr_array_new_with_free_func(g_free);
    calls->latest = g_ptr_array_new();
    return calls;
}

void calls_free(struct calls *calls)
{
    g_hash_table_unref(calls->known);
    g_ptr_array_unref(calls->latest);
    g_ptr_array_unref(calls->blocks);
    g_free(calls);
}

const struct call *calls_outermost(const struct calls *calls)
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

/* What lies beyond these is libc's start-up, or the harness of a BENCH(). */
static bool is_root(const struct call *call)
{
    const struct function *holder = call->location->frames[call->location->depth - 1].function;
    const char *name = holder->identity.name;
    return !holder->module->kernel && (g_str_has_prefix(name, "bench_body_") ||
                                       (!call->outer->rooted && strcmp(name, "main") == 0));
}

static void complete(struct calls *calls, struct call *call, struct call *outer,
                     const struct location *location)
{
    call->location = location;
    const bool root = is_root(call);
    call->caller = root || !call->outer->location ? NULL : call->outer;
    call->rooted = root || call->outer->rooted;
    call->cut = call->caller && call->caller->cut;
    struct call **list = call->caller ? &outer->callees : &calls->outermost;
    call->next = *list;
    *list = call;
}

struct call *calls_find(struct calls *calls, uint64_t space, const uint64_t *addresses,
                        uint32_t depth, calls_locator *locate, void *context)
{
    GPtrArray *latest = calls->latest;
    struct call *outer = NULL;
    for (uint32_t i = 0; i <= depth; i++) {
        const uint64_t address = i ? addresses[depth - i] : space;
        struct call *call = i < latest->len ? latest->pdata[i] : NULL;
        if (!call || call->address != address || call->outer != outer) {
            const struct call key = {.address = address, .outer = outer};
            if (!(call = g_hash_table_lookup(calls->known, &key))) {
                g_hash_table_add(calls->known, call = calls_keep(calls, &key, sizeof key));
                if (outer)
                    complete(calls, call, outer, locate(address, context));
                call->cut |= outer && address == UNWIND_GAP;
            }
            if (i == latest->len)
                g_ptr_array_add(latest, NULL);
            latest->pdata[i] = call;
        }
        outer = call;
    }
    return outer;
}

void calls_list_functions(const struct call *call, GPtrArray *functions)
{
    g_ptr_array_set_size(functions, 0);
    for (; call; call = call->caller)
        for (unsigned i = 0; i < call->location->depth; i++)
            g_ptr_array_add(functions, (void *)call->location->frames[i].function);
}
