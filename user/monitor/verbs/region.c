/* Logs the totals of a task's measurement groups. */
#include "lib/base/alloc.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/verbs/events.h"
#include "user/monitor/verbs/reply.h"

/* NULL if it is malformed. What is derived may rest on any value before it. */
static json_t *take_value(const struct task *task, char **words, bool *simulated)
{
    const char *name = wire_take(words), *unit = wire_take(words), *figure = wire_take(words);
    if (!*figure)
        return NULL;
    if (strcmp(unit, "unsupported") == 0)
        return json_pack("{s:o, s:o}", "name", log_string(name), "unsupported", log_string(figure));

    const char *source = task_event_source(task->spawn.cpu, name);
    *simulated |= strcmp(source, EVENT_SIMULATED) == 0;
    json_t *number, *subtracted = NULL;
    if (strcmp(unit, "derived") == 0 || strcmp(unit, "percent") == 0) {
        union {
            uint64_t bits;
            double real;
        } sent = {strtoull(figure, NULL, 16)};
        number = json_real(sent.real);
        source = *simulated ? EVENT_SIMULATED : source;
    } else {
        char *end;
        number = json_integer(strtoll(figure, &end, 10));
        subtracted = *end == ',' ? json_integer(strtoll(end + 1, NULL, 10)) : NULL;
    }
    bool timed = strcmp(unit, "ticks") == 0 || strcmp(unit, "ns") == 0;
    return json_pack("{s:o, s:o, s:o, s:s, s:o*}", "name", log_string(name), "value", number,
                     "unit", log_string(unit), "source", timed ? "timer" : source, "subtracted",
                     subtracted);
}

static void log_region(struct task *task, const char *text)
{
    char *copy = xstrdup(text), *words = copy;
    const char *name = wire_take(&words);
    json_int_t periods = (json_int_t)wire_take_number(&words);
    json_t *values = json_array();
    bool good = words != NULL, simulated = false;
    while (good && words)
        good = json_array_append_new(values, take_value(task, &words, &simulated)) == 0;
    if (good) {
        log_record(&monitor.log, "result",
                   json_pack("{s:s, s:o, s:I, s:O}", "kind", "region", "name", log_string(name),
                             "periods", periods, "values", values));
        reply_ok(task, "");
    } else {
        reply_error(task, "region takes a name, its periods, and three words for each value");
    }
    json_decref(values);
    free(copy);
}

static const struct channel_verb region = {"region", log_region};

CHANNEL_VERB(region);
