#include "host/report/profile.h"

#include <errno.h>
#include <string.h>

#include "host/symbols/names.h"
#include "lib/log/log.h"

static guint hash_stack(const void *key)
{
    const struct stack *stack = key;
    uint64_t hash = stack->task_id << 16 ^ stack->cpu;
    for (uint32_t i = 0; i < stack->depth; i++)
        hash = (hash ^ hash >> 32 ^ stack->addresses[i]) * 0x9e3779b97f4a7c15;
    return (guint)(hash >> 32);
}

/* A stored stack's key is all its addresses. It shows fewer where some lie beyond main. */
struct entry {
    struct stack key, shown;
    uint64_t addresses[];
};

static gboolean same_stack(const void *left, const void *right)
{
    const struct stack *a = left, *b = right;
    return a->depth == b->depth && a->cpu == b->cpu && a->task_id == b->task_id &&
           memcmp(a->tag, b->tag, sizeof a->tag) == 0 &&
           memcmp(a->addresses, b->addresses, a->depth * sizeof *a->addresses) == 0;
}

static const char *text_or_unknown(const json_t *facts, const char *key)
{
    return json_object_get(facts, key) ? report_text(facts, key) : name_plain("unknown");
}

struct profile *profile_new(const struct report_job *job, json_t *facts, const char *only_task,
                            FILE *order)
{
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){
        .job = job,
        .facts = json_incref(facts),
        .event = text_or_unknown(facts, "event"),
        .source = text_or_unknown(facts, "source"),
        .unit = report_text(facts, "unit"),
        .period = log_get_count(facts, "period"),
        .stacks = g_ptr_array_new(),
        .modules = g_ptr_array_new(),
        .only_task = only_task,
        .order = order,
        .order_start = order ? ftell(order) : 0,
        .known = g_hash_table_new_full(hash_stack, same_stack, g_free, NULL),
    };
    return profile;
}

void profile_free(struct profile *profile)
{
    g_hash_table_unref(profile->known);
    g_ptr_array_unref(profile->modules);
    g_ptr_array_unref(profile->stacks);
    json_decref(profile->facts);
    g_free(profile);
}

static const char *task_name(const struct sample_scope *scope, const char tag[ABI_NAME_BYTES])
{
    if (!*tag || strncmp(scope->task_name, tag, ABI_NAME_BYTES) == 0)
        return name_plain(scope->task_name);
    g_autofree char *name = g_strndup(tag, ABI_NAME_BYTES);
    return name_plain(name);
}

static const struct location *locate(struct profile *profile, const struct sample_scope *scope,
                                     uint64_t address)
{
    const bool in_kernel = address >= scope->kernel_text.start && address < scope->kernel_text.end;
    const struct image *image = in_kernel ? &scope->kernel : &scope->task;
    if (address == UNWIND_GAP || address == PROFILE_OUTSIDE)
        return module_placeholder(image->module, address ? PROFILE_OUTSIDE_NAME : MODULE_UNKNOWN);
    if (!g_ptr_array_find(profile->modules, image->module, NULL))
        g_ptr_array_add(profile->modules, image->module);
    return module_locate(image->module, address - image->base);
}

static bool is_main(const struct location *location)
{
    const struct function *holder = location->frames[location->depth - 1].function;
    return !holder->module->kernel && strcmp(holder->name, "main") == 0;
}

static struct entry *add_entry(struct profile *profile, const struct sample_scope *scope,
                               const struct stack *key)
{
    const size_t address_bytes = key->depth * sizeof(uint64_t);
    struct entry *entry = g_malloc(sizeof *entry + address_bytes + key->depth * sizeof(void *));
    const struct location **locations = (void *)(entry->addresses + key->depth);
    entry->key = *key;
    entry->key.addresses = memcpy(entry->addresses, key->addresses, address_bytes);
    entry->shown = entry->key;
    entry->shown.locations = locations;
    entry->shown.task = task_name(scope, key->tag);
    g_hash_table_add(profile->known, entry);
    if (profile->only_task && strcmp(profile->only_task, entry->shown.task) != 0) {
        entry->shown.depth = 0;
        return entry;
    }

    /* How much of libc's start-up a stack shows is chance, and would split main in a graph. */
    for (uint32_t i = 0; i < key->depth; i++) {
        locations[i] = locate(profile, scope, key->addresses[i]);
        if (is_main(locations[i]))
            entry->shown.depth = i + 1;
    }
    entry->shown.index = profile->stacks->len;
    g_ptr_array_add(profile->stacks, &entry->shown);
    return entry;
}

struct stack *profile_stack(struct profile *profile, const struct sample_scope *scope,
                            const struct stack *key)
{
    struct entry *entry = g_hash_table_lookup(profile->known, key);
    if (!entry)
        entry = add_entry(profile, scope, key);
    return &entry->shown;
}

void profile_count(struct profile *profile, struct stack *stack, uint64_t samples)
{
    if (stack->depth == 0) /* it is another task's */
        return;
    stack->samples += samples;
    profile->samples += samples;
    for (uint64_t i = 0; profile->order && i < samples; i++)
        fwrite_unlocked(&stack->index, sizeof stack->index, 1, profile->order);
}

bool profile_replay(const struct profile *profile,
                    void (*visit)(const struct profile *, const struct stack *, void *context),
                    void *context, struct error *err)
{
    if (fflush(profile->order) != 0 || ferror(profile->order))
        return fail(err, "cannot write a temporary file: %s", g_strerror(errno));
    fseek(profile->order, profile->order_start, SEEK_SET);
    uint32_t index;
    for (uint64_t i = 0; i < profile->samples; i++) {
        if (fread(&index, sizeof index, 1, profile->order) != 1)
            return fail(err, "cannot read a temporary file: %s", g_strerror(errno));
        visit(profile, profile->stacks->pdata[index], context);
    }
    return true;
}
