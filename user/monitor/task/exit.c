#include "user/monitor/task/exit.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "lib/job/options.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/linux/calls.h"
#include "user/monitor/linux/opcodes.h"

/* value * times / over, without overflow on the way. */
static json_t *scaled(uint64_t value, uint64_t times, uint64_t over)
{
    return json_integer((json_int_t)((unsigned __int128)value * times / over));
}

void task_add_activity(json_t *fields, const struct abi_activity *activity)
{
    if (activity->has & ABI_HAS_SMIS)
        json_object_set_new(fields, "smis", json_integer((json_int_t)activity->smis));
    if (activity->has & ABI_HAS_CLOCK && activity->nominal)
        json_object_set_new(fields, "clock_hz",
                            scaled(monitor.machine.tick_hz, activity->actual, activity->nominal));
}

static bool ended_well(const struct abi_run *run)
{
    return run->state < ABI_EXITED || (run->state == ABI_EXITED && !run->code);
}

static void blame_extension(const struct abi_run *run, struct error *story)
{
    uint8_t code[OPCODE_BYTES];
    const char *extension =
        call_read(run->ip, code, sizeof code) == 0 ? opcode_extension(code) : NULL;
    if (extension)
        fail(story,
             "%s; this instruction is %s, which the target lacks: build the program without it, "
             "and with no -march=native",
             story->text, extension);
}

/* Returns `how`, and adds the keys that go with it. `story` continues the task's name. */
static const char *explain(const struct task *task, json_t *fields, struct error *story)
{
    const struct abi_run *run = &task->run;
    if (run->state < ABI_EXITED)
        return "stopped";
    if (run->state != ABI_TIMED_OUT)
        json_object_set_new(fields, "code", json_integer(run->code));
    if (run->state == ABI_EXITED) {
        fail(story, "exited with status %u", run->code);
        return "exited";
    }

    /* Linux gives no address for a thread other than the first, or where tracing is forbidden. */
    char place[32] = "";
    if (run->ip || run->state == ABI_FAULTED) {
        json_object_set_new(fields, "ip", log_hex(run->ip));
        snprintf(place, sizeof place, " at 0x%" PRIx64, run->ip);
    }
    if (run->state == ABI_TIMED_OUT) {
        fail(story, "timed out after %g s%s%s", (double)task->spawn.timeout_ns / 1e9,
             *place ? "," : "", place);
        return "timeout";
    }
    if (run->state == ABI_SIGNALLED) {
        const char *name = strsignal((int)run->code);
        json_object_set_new(fields, "cause", log_string(name));
        fail(story, "got signal %u (%s)%s", run->code, name, place);
        return "signalled";
    }

    char cause[sizeof run->cause + 1] = "";
    memcpy(cause, run->cause, sizeof run->cause);
    json_object_set_new(fields, "cause", log_string(cause));
    fail(story, "faulted%s: %s", place, cause);
    if (run->has_address) {
        json_object_set_new(fields, "address", log_hex(run->address));
        fail(story, "%s, address 0x%" PRIx64, story->text, run->address);
    }
    if (!strcmp(cause, "stack overflow") &&
        command_option(task->job->command, program_options.stack.name))
        fail(story, "%s (--stack gives it more)", story->text);
    if (run->code == SIGILL && !backend->host)
        blame_extension(run, story);
    return "faulted";
}

/* A task that ends badly after it was refused memory most likely ended of that. */
static const char *blame_memory(const struct abi_run *run, json_t *fields, struct error *story)
{
    json_object_set_new(
        fields, "cause",
        json_sprintf("a request for %" PRIu64 " bytes was refused", run->refused_bytes));
    json_object_set_new(fields, "ip", log_hex(run->refused_ip));
    fail(story,
         "ran out of memory: it was refused %" PRIu64 " bytes at 0x%" PRIx64
         ", and then %s (--memory sizes a virtual machine)",
         run->refused_bytes, run->refused_ip, story->text);
    return "out-of-memory";
}

bool task_log_exit(const struct task *task)
{
    const struct abi_run *run = &task->run;
    json_t *fields = json_pack("{sIsn}", "task", (json_int_t)task->id, "how");
    struct error story = {""};
    const char *how = explain(task, fields, &story);
    if (!ended_well(run) && run->refused_bytes && run->state != ABI_TIMED_OUT)
        how = blame_memory(run, fields, &story);
    json_object_set_new(fields, "how", json_string(how));
    if (monitor.machine.tick_hz)
        json_object_set_new(fields, "ns",
                            scaled(run->activity.ticks, 1000000000, monitor.machine.tick_hz));
    if (run->threads)
        json_object_set_new(fields, "threads", json_integer(run->threads));
    if (run->read_clock)
        json_object_set_new(fields, "read_clock", json_true());
    task_add_activity(fields, &run->activity);
    log_record(&monitor.log, "exit", fields);

    if (!ended_well(run) && !task->explains_exit)
        monitor_note("error", "%s %s", task->name, story.text);
    return ended_well(run);
}
