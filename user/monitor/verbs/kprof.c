/* Runs a `kprof` job for a task, which sends the rest of its line as one word. */
#include "user/monitor/kprof/kprof.h"

#include "lib/base/alloc.h"
#include "user/monitor/verbs/reply.h"

static void control(struct task *task, const char *text)
{
    char *copy = xstrdup(text), *words = copy;
    char *line = xasprintf("kprof --cpu %u %s", task->spawn.cpu, wire_take(&words));
    struct error err;
    struct job *job = job_parse_line(line, &err);
    if (job && kprof_control(job, task, &err) == STATUS_GOOD)
        reply_ok(task, "");
    else
        reply_error(task, "%s", err.text);
    job_free(job);
    free(line);
    free(copy);
}

static const struct channel_verb kprof = {"kprof", control};

CHANNEL_VERB(kprof);
