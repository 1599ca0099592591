#include "user/monitor/console/saving.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"

/* What waits takes at most a quarter of memory, since saving needs another. */
#define MEMORY_SHARE 4

static enum {
    OFF,
    AT_END,
    AFTER_EACH_JOB
} when;

static struct {
    char *bytes;
    size_t size, room;
    bool cut;
} waiting;

static struct abi_save saved; /* the latest answer */
static struct error loss;     /* the first reason why the file is not whole */
static bool failed;

static bool set_save(const char *value, struct error *err)
{
    when = !strcmp(value, "on") ? AFTER_EACH_JOB : !strcmp(value, "end") ? AT_END : OFF;
    return when || !strcmp(value, "off") || fail(err, "save= is on, end or off, not '%s'", value);
}

static const struct boot_key save_key = {.name = "save", .set = set_save};
static const struct boot_key save_in_key = {.name = "save-in"};

BOOT_KEY(save_key);
BOOT_KEY(save_in_key);

bool saving_is_wanted(void)
{
    return when != OFF;
}

/* Running out of memory cuts the copy, and leaves the jobs running. */
void saving_write(const char *bytes, size_t size)
{
    if (when == OFF || failed || waiting.cut || !monitor.machine.can_save)
        return;
    if (waiting.size + size > waiting.room) {
        const size_t room = waiting.size + size + waiting.size / 8 + (1 << 18);
        char *more = room <= monitor.machine.memory_bytes / MEMORY_SHARE
                         ? realloc(waiting.bytes, room)
                         : NULL;
        waiting.cut = !more;
        if (waiting.cut)
            return;
        waiting.bytes = more;
        waiting.room = room;
    }
    memcpy(waiting.bytes + waiting.size, bytes, size);
    waiting.size += size;
}

static bool check_outcome(struct error *err)
{
    switch (saved.outcome) {
    case ABI_SAVED:
        return true;
    case ABI_SAVE_NO_VOLUME:
        return fail(err, "the machine was not booted from a file system");
    case ABI_SAVE_READ_ONLY:
        return fail(err, "the boot medium is read-only");
    case ABI_SAVE_FULL:
        return fail(err, "the stick is full");
    default:
        return fail(err, "the firmware gave UEFI error %" PRIu32, saved.outcome);
    }
}

static void save_waiting(void)
{
    if (failed || !monitor.machine.can_save)
        return;
    saved.log = (struct abi_bytes){(uintptr_t)waiting.bytes, waiting.size};
    failed = !backend->save(&saved, &loss) || !check_outcome(&loss);
    const bool cut = waiting.cut;
    free(waiting.bytes);
    memset(&waiting, 0, sizeof waiting);
    if (cut && !failed) {
        fail(&loss, "it outgrew a quarter of memory");
        saving_write("\n", 1); /* so that later jobs' records begin a line */
    }
}

void saving_between_jobs(void)
{
    if (when == AFTER_EACH_JOB)
        save_waiting();
}

bool saving_finish(struct error *result)
{
    save_waiting();
    when = OFF;
    if (!monitor.machine.can_save)
        return fail(result, "No log was saved: that needs a UEFI boot.");
    if (!saved.saved_bytes)
        return fail(result, "No log was saved: %s.", loss.text);
    if (loss.text[0])
        return fail(result, "Only %s was saved, as %s: %s.",
                    failed ? "the log's start" : "part of the log", saved.name, loss.text);
    snprintf(result->text, sizeof result->text, "The log is saved on the stick as %s.", saved.name);
    return true;
}
