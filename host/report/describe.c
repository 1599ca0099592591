#include "host/report/describe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/log/log.h"

#define NOTABLE_PERCENT 1 /* of samples: a module with fewer may lack debug information */

static const struct source {
    const char *key, *name, *caveat;
} sources[] = {
    {"hardware", "hardware PMU", "A real machine's PMU counted these events."},
    {"virtual", "virtual PMU", "A hypervisor provided the PMU, and its own work may be counted."},
    {"emulated", "emulated PMU",
     "A model counted these events. Cycles and times describe no real CPU."},
    {"simulated", "simulated",
     "A model of caches and branch prediction counted these events. No real CPU did."},
    {"kernel", "the kernel", "The kernel counted these events, with no PMU."},
    {"timer", "timer", "No PMU was used. These figures come from a clock."},
    {"linux", "Linux perf events", "Linux counted these events, with its interrupts running."},
    {NULL, "unknown source", "The log does not say where these figures came from."},
};

static const struct source *find_source(const char *key)
{
    const struct source *source = sources;
    while (source->key && !g_str_equal(source->key, key))
        source++;
    return source;
}

const char *describe_source(const char *source)
{
    return find_source(source)->name;
}

const char *describe_caveat(const char *source)
{
    return find_source(source)->caveat;
}

const char *describe_status(const struct report_job *job)
{
    if (job->status == 0)
        return job->damaged ? "damaged" : "good";
    return job->status == REPORT_UNFINISHED ? "unfinished"
           : job->status == 2               ? "refused"
                                            : "failed";
}

const char *describe_job(const struct report_job *job)
{
    return *job->line ? job->line : "(its line was lost)";
}

char *describe_machine(const struct report_boot *boot)
{
    const json_t *machine = json_object_get(boot->header, "machine");
    if (!machine)
        return g_strdup("unknown");
    const size_t cpus = json_array_size(json_object_get(boot->header, "cpus"));
    return g_strdup_printf("%s (%s), %zu CPU%s", report_text(machine, "cpu"),
                           report_text(machine, "arch"), cpus, cpus == 1 ? "" : "s");
}

char *describe_profile(const struct profile *profile)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%" PRIu64 " sample%s of %s (%s)", profile->samples,
                    profile->samples == 1 ? "" : "s", profile->event,
                    describe_source(profile->source));
    if (profile->period)
        g_string_append_printf(text, ", one every %" PRIu64 " %s", profile->period, profile->unit);
    if (!json_object_get(profile->facts, "lost"))
        g_string_append(text, "; the totals are missing");
    else if (log_get_count(profile->facts, "lost"))
        g_string_append_printf(text, "; %s lost", report_text(profile->facts, "lost"));
    else
        g_string_append(text, "; none lost");

    if (profile->set_up)
        g_string_append_printf(text, "; %" PRIu64 " outside the loop are left out",
                               profile->set_up);
    const uint64_t taken = log_get_count(profile->facts, "taken");
    const uint64_t seen = profile->samples + profile->set_up;
    if (taken > seen)
        g_string_append_printf(text, "; %" PRIu64 " more were taken, and %s", taken - seen,
                               profile->job->damaged ? "are missing from the capture"
                                                     : "filtered out");
    return g_string_free(text, FALSE);
}

char *describe_cuts(const struct profile *profile)
{
    if (!profile->has_callers)
        return NULL;
    if (!profile->cut)
        return g_strdup("No stack was cut.");
    return g_strdup_printf(
        "%" PRIu64 " of %" PRIu64 " stacks (%.2f%%) %s cut, so totals may be too low (≥).",
        profile->cut, profile->samples, share_percent(profile->cut, profile->samples),
        profile->cut == 1 ? "was" : "were");
}

void describe_problems(const struct profile *profile, GPtrArray *problems)
{
    uint64_t *const samples = g_new0(uint64_t, profile->modules->len);
    for (guint i = 0, place; i < profile->stacks->len; i++) {
        const struct stack *stack = profile->stacks->pdata[i];
        if (g_ptr_array_find(profile->modules, location_module(stack->top->location), &place))
            samples[place] += stack->samples;
    }
    for (guint i = 0; i < profile->modules->len; i++) {
        struct module *module = profile->modules->pdata[i];
        const bool notable = share_percent(samples[i], profile->samples) >= NOTABLE_PERCENT;
        const char *problem = !module->file || notable ? module_problem(module) : NULL;
        if (problem && !g_ptr_array_find(problems, problem, NULL))
            g_ptr_array_add(problems, (void *)problem);
    }
    g_free(samples);
}

char *describe_output(const GString *output)
{
    if (memchr(output->str, '\0', output->len))
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(output->str, -1);
    GString *text = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar character = g_utf8_get_char(at);
        const bool shown = character == '\n' || character == '\t' || g_unichar_isprint(character);
        if (character != '\r')
            g_string_append_unichar(text, shown ? character : '?');
    }
    return g_string_free(text, FALSE);
}

/* With no more digits than people read. */
static char *describe_figure(const json_t *figure)
{
    const double number = json_number_value(figure);
    if (!json_is_number(figure))
        return g_strdup("not supported");
    if (json_is_integer(figure))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(figure));
    if (number != 0 && fabs(number) < 0.1)
        return g_strdup_printf("%.2g", number);
    return g_strdup_printf("%.*f", fabs(number) < 1e4 ? 2 : 0, number);
}

static void add_range(struct table *table, const json_t *runs)
{
    const json_t *low = json_array_get(runs, 0), *high = low, *run;
    size_t index;
    json_array_foreach (runs, index, run) {
        low = json_number_value(run) < json_number_value(low) ? run : low;
        high = json_number_value(run) > json_number_value(high) ? run : high;
    }
    g_autofree char *from = describe_figure(low), *to = describe_figure(high);
    if (index > 1 && low == high)
        table_cell(table, "the same in %zu runs", index);
    else if (index > 1)
        table_cell(table, "%s to %s in %zu runs", from, to, index);
    else
        table_cell(table, "%s", "");
}

/* `result` is NULL on its later rows. */
static void add_value(struct table *table, const json_t *result, const json_t *value)
{
    g_autofree char *figure = describe_figure(json_object_get(value, "value"));
    const char *unit = report_text(value, "unit");
    table_cell(table, "%s", report_text(result, "name"));
    table_cell(table, "%s", report_text(result, "parameter"));
    table_cell(table, "%s", report_text(result, "cpu"));
    table_cell(table, "%s", figure);
    table_cell(table, "%s", g_str_equal(unit, "events") ? "" : unit);
    table_cell(table, "%s", report_text(value, "name"));
    table_cell(table, "%s%s%s", report_text(value, "source"),
               log_get_flag(value, "estimated") ? ", estimated" : "",
               log_get_flag(value, "node_wide") ? ", node-wide" : "");
    add_range(table, json_object_get(value, "runs"));
    table_cell(table, "%s", report_text(value, "unsupported"));
}

struct table *describe_results(const json_t *results)
{
    struct table *table = table_new();
    table_column(table, "name", ALIGN_LEFT);
    table_column(table, "parameter", ALIGN_RIGHT);
    table_column(table, "cpu", ALIGN_RIGHT);
    table_column(table, "value", ALIGN_RIGHT);
    table_column(table, "unit", ALIGN_LEFT);
    table_column(table, "metric", ALIGN_LEFT);
    table_column(table, "source", ALIGN_LEFT);
    table_column(table, "range", ALIGN_LEFT);
    table_column(table, "why", ALIGN_LEFT);
    table_may_sink(table);
    size_t i, j;
    const json_t *result, *value;
    json_array_foreach (results, i, result)
        json_array_foreach (json_object_get(result, "values"), j, value)
            add_value(table, j == 0 ? result : NULL, value);
    return table;
}
