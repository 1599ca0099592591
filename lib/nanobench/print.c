/* A snippet's result as text. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/commands/nanobench.h"
#include "lib/events/events.h"
#include "lib/log/log.h"
#include "lib/nanobench/nanobench.h"

char *nanobench_name(const struct job *job)
{
    if (job_has(job, &snippet_options.name))
        return xstrdup(job_text(job, &snippet_options.name, ""));
    struct text name;
    FILE *out = text_open(&name);
    for (enum part part = 0; part < PARTS; part++) {
        const char *file = job_text(job, part_names[part].file, "");
        const char *given = job_text(job, part_names[part].source, file);
        if (part == PART_BODY)
            fputs(*given ? given : "(empty)", out);
        else if (*given)
            fprintf(out, " [%s: %s]", part_names[part].phrase, given);
    }
    return text_close(&name);
}

/* Its one value gives it a row in every report. */
json_t *nanobench_failure(const struct job *job, const char *why)
{
    char *name = nanobench_name(job);
    json_t *result =
        json_pack("{ss so so s[{ssso}]}", "kind", "nanobench", "name", log_string(name), "failure",
                  log_string(why), "values", "name", "FAILED", "unsupported", log_string(why));
    free(name);
    return result;
}

static void print_text(const char *text, FILE *out)
{
    char *flat = text_flatten(xstrdup(text ? text : ""));
    fputs(flat, out);
    free(flat);
}

void nanobench_print_title(const struct job *job, FILE *out)
{
    char *name = nanobench_name(job);
    fputs("# ", out);
    print_text(name, out);
    fputc('\n', out);
    free(name);
}

/* Halves round away from zero, and nothing prints as -0. */
static double rounded(const json_t *number, int decimals)
{
    double scale = decimals ? 100 : 1;
    return round(json_number_value(number) * scale) / scale + 0.0;
}

static void print_readings(const json_t *value, FILE *out)
{
    const json_t *readings = json_object_get(value, "readings");
    const json_t *base = json_object_get(readings, "base");
    for (size_t i = 0; i < json_array_size(base); i++)
        fprintf(out, "\trun %zu: base %lld, main %lld\n", i,
                json_integer_value(json_array_get(base, i)),
                json_integer_value(json_array_get(json_object_get(readings, "main"), i)));
}

static void print_value(const struct job *job, const json_t *value, FILE *out)
{
    int decimals = job_has(job, &nanobench_options.no_normalization) ? 0 : 2;
    const json_t *figure = json_object_get(value, "value");
    const json_t *range = json_object_get(value, "range");
    if (figure && rounded(figure, decimals) == 0 &&
        job_has(job, &nanobench_options.remove_empty_events))
        return;

    print_text(log_find_text(value, "name"), out);
    if (figure)
        fprintf(out, ": %.*f", decimals, rounded(figure, decimals));
    else
        fputs(": <not supported>", out);
    if (range)
        fprintf(out, " [%.*f;%.*f]", decimals, rounded(json_array_get(range, 0), decimals),
                decimals, rounded(json_array_get(range, 1), decimals));
    fputs(log_get_flag(value, "estimated") ? " (estimated)\n" : "\n", out);
    print_readings(value, out);
}

void nanobench_print(const struct job *job, const json_t *result, FILE *out)
{
    if (log_find_text(result, "failure")) {
        fputs("FAILED: ", out);
        print_text(log_find_text(result, "failure"), out);
        fputc('\n', out);
        return;
    }
    const char *name;
    size_t i;
    json_t *value;
    json_object_foreach (json_object_get(result, "registers"), name, value)
        fprintf(out, "\t%-8s%s\n", name, json_is_string(value) ? json_string_value(value) : "");
    json_array_foreach (json_object_get(result, "values"), i, value)
        print_value(job, value, out);
}

json_t *nanobench_remarks(const json_t *result)
{
    json_t *remarks = json_object(), *reasons = json_object(), *value;
    const json_t *values =
        log_find_text(result, "failure") ? NULL : json_object_get(result, "values");
    size_t i;
    json_array_foreach (values, i, value) {
        const char *reason = log_find_text(value, "unsupported"),
                   *name = log_find_text(value, "name");
        if (!strcmp(log_get_text(value, "source"), EVENT_SIMULATED))
            reason = "simulated by the emulator's models";
        if (reason && !json_object_get(reasons, reason))
            json_object_set_new(reasons, reason, json_array());
        if (reason && name)
            json_array_append_new(json_object_get(reasons, reason), json_string(name));
        if (log_get_flag(value, "estimated"))
            json_object_set_new(remarks,
                                "with no PMU, core cycles are estimated from the time that a chain "
                                "of dependent additions takes",
                                json_true());
    }

    const char *reason;
    json_object_foreach (reasons, reason, value) {
        const char *first = json_string_value(json_array_get(value, 0));
        size_t others = json_array_size(value) - 1;
        char *sentence = !first   ? xstrdup(reason)
                         : others ? xasprintf("%s and %zu more: %s", first, others, reason)
                                  : xasprintf("%s: %s", first, reason);
        json_object_set_new(remarks, sentence, json_true());
        free(sentence);
    }
    json_decref(reasons);
    return remarks;
}
