/* What `perf script` prints, which speedscope, Firefox Profiler and FlameGraph read. */
#include <inttypes.h>
#include <string.h>

#include "host/report/describe.h"

#define DECIMALS 9 /* of a time in seconds */

struct script {
    FILE *out;
    uint64_t ns;
    GHashTable *texts; /* struct stack -> struct sample_text */
};

/* What stands before and after a sample's time. */
struct sample_text {
    char *before, *after;
};

static void free_text(void *data)
{
    struct sample_text *text = data;
    g_free(text->before);
    g_free(text->after);
    g_free(text);
}

/* Readers split the first line at spaces, and take a module from between parentheses. */
static char *one_word(const char *text)
{
    return g_strdelimit(g_strdup(text), " ()", '_');
}

static void add_location(GString *text, uint64_t address, const struct location *location)
{
    g_autofree char *module = one_word(location_module(location)->name);
    for (unsigned i = 0; i < location->depth; i++)
        g_string_append_printf(
            text, "\t%16" PRIx64 " %s+0x%" PRIx64 " (%s)\n", address,
            location->frames[i].function->name,
            location->symbol.end ? location->address - location->symbol.start : 0, module);
}

static struct sample_text *new_text(const struct profile *profile, const struct stack *stack)
{
    g_autofree char *task = one_word(stack->task), *event = one_word(profile->event);
    GString *after = g_string_new("");
    g_string_printf(after, ": %" PRIu64 " %s:\n", profile->period, event);
    for (const struct call *call = stack->top; call; call = call->caller)
        add_location(after, call->address, call->location);
    g_string_append_c(after, '\n');

    /* They also want a command of two characters, and take '#' for a comment. */
    const bool padded = strlen(task) < 2 || task[0] == '#';
    struct sample_text *text = g_new(struct sample_text, 1);
    text->before =
        g_strdup_printf("%s%s %" PRIu64 " [%03" PRIu32 "] ", padded ? "_" : "", task,
                        stack->thread_id ? stack->thread_id : stack->task_id, stack->cpu);
    text->after = g_string_free(after, FALSE);
    return text;
}

/* With printf, this took most of a large report's time. */
static void write_time(uint64_t ns, FILE *out)
{
    char digits[24], *const end = digits + sizeof digits, *at = end;
    for (; ns || end - at <= DECIMALS; ns /= 10) {
        if (end - at == DECIMALS)
            *--at = '.';
        *--at = (char)('0' + ns % 10);
    }
    fwrite_unlocked(at, 1, (size_t)(end - at), out);
}

static void write_sample(const struct sample *sample, void *context)
{
    const struct profile *profile = sample->profile;
    const struct stack *stack = sample->stack;
    struct script *script = context;
    struct sample_text *text = g_hash_table_lookup(script->texts, stack);
    if (!text) {
        text = new_text(profile, stack);
        g_hash_table_insert(script->texts, (void *)stack, text);
    }
    script->ns += MAX(profile->period, 1);
    fputs_unlocked(text->before, script->out);
    write_time(script->ns, script->out);
    fputs_unlocked(text->after, script->out);
}

static bool write_perf_script(const struct report *report, const struct report_options *options,
                              FILE *out, struct error *err)
{
    (void)options;
    g_autoptr(GPtrArray) profiles = report_profiles(report, NEED_ALIKE | NEED_SAMPLES, err);
    if (!profiles)
        return false;
    const struct profile *first = profiles->pdata[0];
    /* Firefox Profiler knows the format by the first line. */
    fprintf(out,
            "# ========\n# source: %s\n"
            "# Samples have no clock: a time here is the sum of the periods.\n# ========\n#\n",
            describe_source(first->source));
    g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, free_text);
    struct script script = {out, 0, texts};
    for (guint i = 0; i < profiles->len; i++)
        if (!profile_replay(profiles->pdata[i], write_sample, &script, err))
            return false;
    return true;
}

static const struct report_format perf_script = {"perf-script", FORMAT_ORDER, write_perf_script};
REPORT_FORMAT(perf_script);
