#include "host/compare/measures.h"

#include "host/bench/words.h"
#include "lib/commands/stat.h"
#include "lib/log/log.h"

static void free_measure(void *data)
{
    struct measure *measure = data;
    json_decref(measure->result);
    g_free(measure->label);
    g_free(measure->line);
    g_free(measure->operands);
    g_free(measure->arguments);
    g_free(measure);
}

/* A benchmark is the same on any CPU, but `stat --per-cpu` has a result for each. */
static char *label_of(const json_t *result)
{
    const bool is_bench = g_str_equal(report_text(result, "kind"), "bench");
    GString *label = g_string_new(is_bench ? "" : report_text(result, "kind"));
    g_string_append_printf(label, "%s%s", is_bench ? "" : " ", report_text(result, "name"));
    if (json_object_get(result, "parameter"))
        g_string_append_printf(label, " %s", words_parameter(result).text);
    if (!is_bench && json_object_get(result, "cpu"))
        g_string_append_printf(label, " on CPU %s", report_text(result, "cpu"));
    return g_string_free(label, FALSE);
}

/* One emulated CPU keeps time by its instructions. Several follow the host's clock, and race. */
static bool job_repeats(const struct report_job *job)
{
    const json_t *header = job->boot->header, *task;
    if (!g_str_equal(report_text(header, "source"), "emulated"))
        return false;
    bool alone = json_array_size(job->tasks) > 0;
    size_t index;
    json_array_foreach (job->tasks, index, task) {
        const json_t *exit = json_object_get(task, "exit");
        alone &= log_get_count(exit, "threads") == 1 && !log_get_flag(exit, "read_clock");
    }
    return alone || json_array_size(json_object_get(header, "cpus")) == 1;
}

static struct measure measure_of_job(const struct report_job *job)
{
    /* As a command line, since it may hold options of the boot. */
    g_auto(GStrv) words = words_split(job->line, &(struct error){""});
    struct job *parsed = words && *words ? job_parse(words, &(struct error){""}) : NULL;
    const bool has_program = parsed && parsed->command->flags & COMMAND_PROGRAM;
    if (parsed) /* job_format() would quote the line as it was typed, with those options */
        *parsed->line = '\0';
    const struct measure measure = {
        .job = job,
        .line = parsed ? job_format(parsed) : g_strdup(job->line),
        .operands = parsed ? g_strjoinv(" ", parsed->operands) : g_strdup(job->line),
        .arguments = has_program && parsed->operand_count ? g_strjoinv(" ", parsed->operands + 1)
                                                          : g_strdup(""),
        .named_events =
            parsed && g_str_equal(job->command, "stat") && job_has(parsed, &stat_options.event),
        .repeats = job_repeats(job),
    };
    job_free(parsed);
    return measure;
}

/* It takes `result` over. */
static void add(GPtrArray *measures, const struct measure *of_job, json_t *result,
                const struct profile *profile)
{
    struct measure *measure = g_memdup2(of_job, sizeof *of_job);
    measure->profile = profile;
    measure->result = result;
    measure->label = label_of(result);
    measure->line = g_strdup(of_job->line);
    measure->operands = g_strdup(of_job->operands);
    measure->arguments = g_strdup(of_job->arguments);
    g_ptr_array_add(measures, measure);
}

double events_per_sample(const struct profile *profile)
{
    const double taken = log_get_number(profile->facts, "taken");
    const double total = log_get_number(profile->facts, "total");
    return taken > 0 && total > 0 ? total / taken : (double)MAX(profile->period, 1);
}

bool profile_was_stopped(const struct profile *profile)
{
    const json_t *exit = json_object_get(json_array_get(profile->job->tasks, 0), "exit");
    return g_str_equal(report_text(exit, "how"), "stopped");
}

/* The counter's own total where the profile is of all of it, or else an estimate. */
static json_t *result_of(const struct profile *profile)
{
    const json_t *task = json_array_get(profile->job->tasks, 0);
    const bool whole = !profile_was_stopped(profile) && log_get_count(profile->facts, "total") &&
                       log_get_count(profile->facts, "taken") == profile->samples;
    const double events = whole ? log_get_number(profile->facts, "total")
                                : (double)profile->samples * events_per_sample(profile);
    return json_pack("{ss ss s[{ss sf ss ss so*}]}", "kind",
                     profile->is_histogram ? "kprof" : "record", "name", report_text(task, "name"),
                     "values", "name", profile->event, "value", events, "unit", profile->unit,
                     "source", profile->source, "estimated", whole ? NULL : json_true());
}

GPtrArray *measures_new(const struct report *report)
{
    GPtrArray *measures = g_ptr_array_new_with_free_func(free_measure);
    for (guint i = 0; i < report->jobs->len; i++) {
        const struct report_job *job = report->jobs->pdata[i];
        const struct measure of_job = measure_of_job(job);
        size_t index;
        json_t *result;
        json_array_foreach (job->results, index, result)
            if (!json_object_get(result, "level_of"))
                add(measures, &of_job, json_incref(result), NULL);
        for (guint j = 0; j < job->profiles->len; j++) {
            const struct profile *profile = job->profiles->pdata[j];
            if (!profile->superseded && (profile->samples || !report_is_filtered(report)))
                add(measures, &of_job, result_of(profile), profile);
        }
        g_free(of_job.line);
        g_free(of_job.operands);
        g_free(of_job.arguments);
    }
    return measures;
}

const json_t *measure_counterpart(const struct measure *other, const struct measure *own,
                                  const json_t *value)
{
    const json_t *name = json_object_get(value, "name"), *candidate;
    size_t index, earlier = 0;
    json_array_foreach (json_object_get(own->result, "values"), index, candidate) {
        if (candidate == value)
            break;
        earlier += json_equal(json_object_get(candidate, "name"), name) != 0;
    }
    json_array_foreach (other ? json_object_get(other->result, "values") : NULL, index, candidate)
        if (json_equal(json_object_get(candidate, "name"), name) && earlier-- == 0)
            return candidate;
    return NULL;
}

bool value_is_measured(const json_t *value)
{
    return json_is_number(json_object_get(value, "value"));
}
