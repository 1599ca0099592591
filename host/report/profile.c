#include "host/report/profile.h"

#include <string.h>

#include "host/report/details.h"
#include "host/symbols/names.h"
#include "lib/bench/set_up_name.h"
#include "lib/log/log.h"

#define THREAD_NAME_BYTES 15 /* the most that Linux keeps */

static bool is_same_thread(const struct stack *a, const struct stack *b)
{
    return a->cpu == b->cpu && a->thread_id == b->thread_id &&
           memcmp(a->tag, b->tag, sizeof a->tag) == 0 && (*a->tag || a->task == b->task);
}

static const char *text_or_unknown(const json_t *facts, const char *key)
{
    return json_object_get(facts, key) ? report_text(facts, key) : name_plain("unknown");
}

struct profile *profile_new(const struct report_job *job, json_t *facts)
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
        .images = g_array_new(FALSE, FALSE, sizeof(struct task_image)),
        .first_event = profile,
        .calls = calls_new(),
    };
    return profile;
}

void profile_free(struct profile *profile)
{
    details_free(profile->details);
    g_array_unref(profile->images);
    calls_free(profile->calls);
    g_ptr_array_unref(profile->modules);
    g_ptr_array_unref(profile->stacks);
    json_decref(profile->facts);
    g_free(profile);
}

static const char *name_of_tag(const struct sample_scope *scope, const char tag[ABI_NAME_BYTES])
{
    if (strncmp(scope->task_name, tag, ABI_NAME_BYTES) == 0)
        return name_plain(scope->task_name);
    g_autofree char *name = g_strndup(tag, ABI_NAME_BYTES);
    return name_plain(name);
}

/* A name that fills its room may have been longer. */
static bool goes_by(const struct stack *stack, const char *wanted)
{
    const size_t room = *stack->tag ? ABI_NAME_BYTES : THREAD_NAME_BYTES;
    return g_str_equal(stack->task, wanted) ||
           (strlen(stack->task) == room && g_str_has_prefix(wanted, stack->task));
}

static void note_image(struct profile *profile, const struct task_image *used)
{
    for (guint i = profile->images->len; i-- > 0;)
        if (memcmp(&g_array_index(profile->images, struct task_image, i), used, sizeof *used) == 0)
            return;
    g_array_append_vals(profile->images, used, 1);
    if (!g_ptr_array_find(profile->modules, used->image.module, NULL))
        g_ptr_array_add(profile->modules, used->image.module);
}

const struct location *profile_locate(struct profile *profile, const struct sample_scope *scope,
                                      uint64_t address)
{
    if (address == UNWIND_GAP || address == PROFILE_OUTSIDE)
        return module_placeholder(scope->task.module,
                                  address ? PROFILE_OUTSIDE_NAME : MODULE_UNKNOWN);
    const struct image image = scope_image(scope, address);
    if (!image.module->file && image.module != scope->task.module &&
        g_str_equal(image.module->name, MODULE_UNKNOWN))
        return module_placeholder(image.module, MODULE_UNKNOWN);
    note_image(profile, &(struct task_image){scope->task_id, image});
    return module_locate(image.module, address - image.base);
}

struct call *profile_call(struct profile *profile, const struct sample_scope *scope,
                          struct call *outer, uint64_t address)
{
    if (!outer) /* a later library may lie where an earlier one did */
        outer = calls_space(profile->calls, scope->task_id << 32 | scope->libraries->len);
    struct call *call = calls_enter(profile->calls, outer, address);
    if (!call->location)
        calls_complete(profile->calls, call, outer, profile_locate(profile, scope, address));
    return call;
}

struct stack *profile_stack(struct profile *profile, const struct sample_scope *scope,
                            const struct stack *thread, struct call *top)
{
    struct stack wanted = *thread;
    wanted.task_id = scope->task_id;
    if (!wanted.task && !*wanted.tag)
        wanted.task = name_plain(scope->task_name);
    for (struct stack *known = top->stacks; known; known = known->next)
        if (is_same_thread(known, &wanted))
            return known;

    wanted.top = top;
    wanted.next = top->stacks;
    struct stack *stack = top->stacks = calls_keep(profile->calls, &wanted, sizeof wanted);
    if (!stack->task)
        stack->task = name_of_tag(scope, stack->tag);
    if (profile->only_task && !goes_by(stack, profile->only_task)) {
        stack->index = STACK_FILTERED;
    } else if (!profile->only_task && g_str_equal(stack->task, BENCH_SET_UP_NAME)) {
        stack->index = STACK_SET_UP;
    } else {
        stack->index = profile->stacks->len;
        g_ptr_array_add(profile->stacks, stack);
    }
    return stack;
}

static bool count(struct profile *profile, struct stack *stack, uint64_t samples,
                  const void *detail, size_t bytes)
{
    profile->set_up += stack->index == STACK_SET_UP ? samples : 0;
    if (stack->index >= STACK_SET_UP)
        return false;
    stack->samples += samples;
    profile->samples += samples;
    profile->cut += stack->top->cut ? samples : 0;
    for (uint64_t i = 0; profile->sequence && i < samples; i++)
        sequence_add(profile->sequence,
                     &(struct sequence_item){profile->number, stack->index, detail, bytes});
    return true;
}

void profile_count(struct profile *profile, struct stack *stack, uint64_t samples)
{
    count(profile, stack, samples, NULL, 0);
}

bool profile_count_detailed(struct profile *profile, struct stack *stack, const void *detail,
                            size_t bytes)
{
    return count(profile, stack, 1, detail, bytes);
}

struct replay {
    const struct profile *profile;
    void (*visit)(const struct sample *, void *context);
    void *context;
};

static void replay_item(const struct sequence_item *item, void *context)
{
    const struct replay *replay = context;
    replay->visit(&(struct sample){replay->profile, replay->profile->stacks->pdata[item->stack],
                                   item->detail},
                  replay->context);
}

bool profile_replay(const struct profile *profile,
                    void (*visit)(const struct sample *, void *context), void *context,
                    struct error *err)
{
    return sequence_replay(profile->sequence, profile->number, replay_item,
                           &(struct replay){profile, visit, context}, err);
}
