/* Hears the runner. A snippet may have scribbled on it, so no number is taken on trust. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"
#include "user/monitor/nanobench/snippet.h"
#include "user/monitor/verbs/reply.h"

static struct snippet_job *heard;

void snippet_listen(struct snippet_job *snippet)
{
    heard = snippet;
}

/* An empty part has no address to copy from. */
static void reply(struct task *task, const void *bytes, size_t size)
{
    if (size)
        task_reply(task, bytes, size);
}

static void send_plan(const struct snippet_job *snippet, struct task *task)
{
    const struct snippet_request *request = &snippet->request;
    reply(task, request, sizeof *request);
    reply(task, snippet->probes, request->probe_count * sizeof *snippet->probes);
    reply(task, snippet->writes, request->write_count * sizeof *snippet->writes);
    for (enum part part = 0; part < PARTS; part++)
        reply(task, (const void *)snippet->parts[part].address, snippet->parts[part].size);
}

static void take_span(struct snippet_job *snippet, char *words)
{
    struct span span;
    uint64_t *const fields[] = {&span.part, &span.offset, &span.address,
                                &span.size, &span.stride, &span.copies};
    for (size_t i = 0; i < COUNT(fields); i++)
        *fields[i] = wire_take_number(&words);
    if (span.part < PARTS && span.stride)
        APPEND(snippet->spans, snippet->span_count) = span;
}

static void take_readings(struct snippet_job *snippet, char *words)
{
    uint64_t index = wire_take_number(&words), side = wire_take_number(&words);
    if (index >= snippet->line_count || side >= SIDES)
        return;
    struct line *line = &snippet->lines[index];
    if (!line->readings[side])
        line->readings[side] = xcalloc(snippet->request.measurements, sizeof(int64_t));
    while (words && line->reading_count[side] < snippet->request.measurements)
        line->readings[side][line->reading_count[side]++] = (int64_t)wire_take_number(&words);
}

static void take_word(struct snippet_job *snippet, struct task *task, char *words)
{
    const char *word = wire_take(&words);
    if (!strcmp(word, "plan")) {
        send_plan(snippet, task);
    } else if (!strcmp(word, "program")) {
        free(snippet->spans);
        snippet->spans = NULL;
        snippet->span_count = 0;
    } else if (!strcmp(word, "span")) {
        take_span(snippet, words);
    } else if (!strcmp(word, "readings")) {
        take_readings(snippet, words);
    } else if (!strcmp(word, "unsupported")) {
        uint64_t index = wire_take_number(&words);
        if (index < snippet->line_count && words)
            line_refuse(&snippet->lines[index], words);
    } else if (!strcmp(word, "clock")) {
        uint64_t ticks = wire_take_number(&words);
        if (!snippet->clock_ticks || ticks < snippet->clock_ticks)
            snippet->clock_ticks = ticks;
    } else if (!strcmp(word, "register")) {
        const char *name = wire_take(&words);
        json_object_set_new(snippet->registers, name, log_string(wire_take(&words)));
    } else if (!strcmp(word, "error") && words && !snippet->error) {
        snippet->error = xstrdup(words);
    } else if (!strcmp(word, "done")) {
        snippet->done = true;
    }
}

static void hear(struct task *task, const char *text)
{
    if (!heard) {
        reply_error(task, "only nanobench's runner may ask that");
        return;
    }
    char *words = xstrdup(text);
    take_word(heard, task, words);
    free(words);
}

static const struct channel_verb verb = {"snippet", hear};

CHANNEL_VERB(verb);
