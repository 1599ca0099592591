/* Callgrind's format, for callgrind_annotate and KCachegrind. A cost is samples times period. */
#include <inttypes.h>
#include <string.h>

#include "host/report/describe.h"

#define NO_FILE "???"

/* What a line of a function cost by itself, or through its calls of one other function. */
struct cost {
    struct frame at;
    const struct function *callee; /* or NULL */
    uint64_t samples, events[];
};

struct costs {
    GHashTable *known;
    GPtrArray *list;   /* in the order first met */
    GPtrArray *events; /* their names */
};

static guint hash_cost(const void *key)
{
    const struct cost *cost = key;
    return g_direct_hash(cost->at.function) * 31 ^ g_direct_hash(cost->callee) ^
           (guint)cost->at.line * 7919u;
}

static gboolean same_cost(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    return a->at.function == b->at.function && a->at.line == b->at.line &&
           a->at.file == b->at.file && a->callee == b->callee;
}

static void add_cost(struct costs *costs, const struct cost *key, const struct stack *stack,
                     guint event, uint64_t period)
{
    struct cost *cost = g_hash_table_lookup(costs->known, key);
    if (!cost) {
        cost = g_malloc0(sizeof *cost + costs->events->len * sizeof *cost->events);
        *cost = *key;
        g_hash_table_add(costs->known, cost);
        g_ptr_array_add(costs->list, cost);
    }
    cost->samples += stack->samples;
    cost->events[event] += stack->samples * period;
}

/* Readers add up the calls into a function, so only the outermost of a recursion has the cost. */
static void add_stack(struct costs *costs, const struct stack *stack, guint event, uint64_t period)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (const struct call *call = stack->top; call; call = call->caller)
        for (unsigned i = 0; i < call->location->depth; i++)
            g_ptr_array_add(frames, (void *)&call->location->frames[i]);
    const struct frame *const *frame = (const struct frame *const *)frames->pdata;
    add_cost(costs, &(struct cost){.at = *frame[0]}, stack, event, period);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    for (guint i = frames->len - 1; i > 0; i--) {
        g_hash_table_add(entered, (void *)frame[i]->function);
        const struct function *callee = frame[i - 1]->function;
        add_cost(costs, &(struct cost){.at = *frame[i], .callee = callee}, stack, event,
                 g_hash_table_contains(entered, callee) ? 0 : period);
    }
}

static const char *file_of(const struct function *function)
{
    return function->identity.line && function->identity.file ? function->identity.file
                                                              : g_intern_string(NO_FILE);
}

/* Each name is written once, and from then on as its number. */
static void write_name(GHashTable *numbers, const char *key, const char *name, FILE *out)
{
    name = g_intern_string(name);
    const guint known = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (known) {
        fprintf(out, "%s=(%u)\n", key, known);
        return;
    }
    const guint number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(number));
    fprintf(out, "%s=(%u) %s\n", key, number, name);
}

struct numbers {
    GHashTable *modules, *files, *functions;
};

/* A function's lines in other files are booked on its first, or readers would split it in two. */
static void write_cost(const struct numbers *numbers, const struct cost *cost, guint events,
                       FILE *out)
{
    const struct function *function = cost->at.function, *callee = cost->callee;
    const bool own = cost->at.file && g_str_has_suffix(cost->at.file, file_of(function));
    const int line = own ? cost->at.line : function->identity.line;
    write_name(numbers->modules, "ob", function->module->name, out);
    write_name(numbers->files, "fl", file_of(function), out);
    write_name(numbers->functions, "fn", function->name, out);
    if (callee) {
        fprintf(out, "%d 0\n", line); /* callgrind_annotate shows only lines that have a cost */
        write_name(numbers->modules, "cob", callee->module->name, out);
        if (file_of(callee) != file_of(function))
            write_name(numbers->files, "cfi", file_of(callee), out);
        write_name(numbers->functions, "cfn", callee->name, out);
        fprintf(out, "calls=%" PRIu64 " %d\n", cost->samples, callee->identity.line);
    }
    fprintf(out, "%d", line);
    for (guint i = 0; i < events; i++)
        fprintf(out, " %" PRIu64, cost->events[i]);
    fputs("\n\n", out);
}

static void write_head(const GPtrArray *profiles, const GPtrArray *events, const uint64_t *totals,
                       FILE *out)
{
    const struct profile *first = profiles->pdata[0];
    fprintf(out, "# callgrind format\nversion: 1\ncreator: baremeter\ncmd: %s\n",
            describe_job(first->job));
    for (guint i = 0; i < profiles->len; i++) {
        g_autofree char *summary = describe_profile(profiles->pdata[i]);
        fprintf(out, "desc: Profile: %s\n", summary);
    }
    fputs("desc: Calls: a number of calls is that of the samples below them\n"
          "positions: line\nevents:",
          out);
    for (guint i = 0; i < events->len; i++) {
        g_autofree char *word = g_strdup(events->pdata[i]);
        fprintf(out, " %s", g_strcanon(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
    }
    fputs("\nsummary:", out);
    for (guint i = 0; i < events->len; i++)
        fprintf(out, " %" PRIu64, totals[i]);
    fputs("\n\n", out);
}

static bool write_callgrind(const struct report *report, const struct report_options *options,
                            FILE *out, struct error *err)
{
    (void)options;
    g_autoptr(GPtrArray) profiles = report_profiles(report, 0, err);
    if (!profiles)
        return false;
    g_autoptr(GPtrArray) events = g_ptr_array_new(), list = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < profiles->len; i++)
        if (!g_ptr_array_find(events, ((const struct profile *)profiles->pdata[i])->event, NULL))
            g_ptr_array_add(events, (void *)((const struct profile *)profiles->pdata[i])->event);

    g_autoptr(GHashTable) known = g_hash_table_new(hash_cost, same_cost);
    uint64_t *totals = g_new0(uint64_t, events->len);
    for (guint i = 0, event = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        const uint64_t period = MAX(profile->period, 1);
        g_ptr_array_find(events, profile->event, &event);
        totals[event] += profile->samples * period;
        for (guint j = 0; j < profile->stacks->len; j++)
            add_stack(&(struct costs){known, list, events}, profile->stacks->pdata[j], event,
                      period);
    }

    write_head(profiles, events, totals, out);
    g_free(totals);
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL),
                          files = g_hash_table_new(NULL, NULL),
                          functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < list->len; i++)
        write_cost(&(struct numbers){modules, files, functions}, list->pdata[i], events->len, out);
    return true;
}

static const struct report_format callgrind = {"callgrind", 0, write_callgrind};
REPORT_FORMAT(callgrind);
