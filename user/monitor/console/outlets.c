#include "user/monitor/console/outlets.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/console/screen.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"

/* The copy takes at most a quarter of memory, since saving needs another. */
#define MEMORY_SHARE 4

static bool saving;

static struct {
    char *bytes;
    size_t size, room;
    bool cut;
} copy;

static bool set_save(const char *value, struct error *err)
{
    saving = !strcmp(value, "on");
    return saving || !strcmp(value, "off") || fail(err, "save= is on or off, not '%s'", value);
}

static const struct boot_key save_key = {.name = "save", .set = set_save};
BOOT_KEY(save_key);

/* Running out of memory cuts the copy, and leaves the jobs running. */
static void keep(const char *bytes, size_t size)
{
    if (!copy.cut && copy.size + size > copy.room) {
        const size_t room = copy.size + size + copy.size / 8 + (1 << 18);
        char *more =
            room <= monitor.machine.memory_bytes / MEMORY_SHARE ? realloc(copy.bytes, room) : NULL;
        copy.cut = !more;
        copy.bytes = more ? more : copy.bytes;
        copy.room = room;
    }
    if (copy.cut)
        return;
    memcpy(copy.bytes + copy.size, bytes, size);
    copy.size += size;
}

static ssize_t write_everywhere(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    fwrite(bytes, 1, size, stdout);
    fflush(stdout);
    if (saving && monitor.machine.can_save)
        keep(bytes, size);
    screen_write(bytes, size);
    return (ssize_t)size;
}

FILE *outlets_open(void)
{
    if (!monitor.machine.screen_columns && !monitor.machine.can_save)
        return stdout;
    return fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_everywhere});
}

static bool check_outcome(const struct abi_save *save, struct error *err)
{
    switch (save->outcome) {
    case ABI_SAVED:
        return !copy.cut || fail(err, "it outgrew a quarter of memory");
    case ABI_SAVE_NO_VOLUME:
        return fail(err, "the machine was not booted from a file system");
    case ABI_SAVE_READ_ONLY:
        return fail(err, "the boot medium is read-only");
    case ABI_SAVE_FULL:
        return fail(err, "the stick is full");
    default:
        return fail(err, "the firmware gave UEFI error %" PRIu32, save->firmware_error);
    }
}

/* Either way, it leaves a sentence. */
static bool save_copy(struct error *result)
{
    struct abi_save save = {.log = {(uintptr_t)copy.bytes, copy.size}};
    if (!monitor.machine.can_save)
        return fail(result, "No log was saved: that needs a UEFI boot.");
    screen_results("Saving the log: leave the stick in.", false);

    struct error why;
    if (!backend->save(&save, &why) || !check_outcome(&save, &why))
        return save.saved_bytes
                   ? fail(result, "Only the log's start was saved, as %s: %s.", save.name, why.text)
                   : fail(result, "No log was saved: %s.", why.text);
    snprintf(result->text, sizeof result->text, "The log is saved on the stick as %s.", save.name);
    return true;
}

void outlets_finish(void)
{
    struct error result = {""};
    const bool saved = saving && save_copy(&result);
    if (saving)
        log_text(&(struct log_writer){.out = stdout}, "%s", result.text);
    saving = false;
    free(copy.bytes);

    const char *port = machine_fact("serial"), *baud = machine_fact("baud");
    char *serial = !baud ? xstrdup("There is no serial port.")
                         : xasprintf("%s: %s, baud %s.",
                                     monitor.afterwards ? "Waiting for jobs on the serial port"
                                                        : "Serial port",
                                     port, baud);
    /* Switching off must not destroy the only copy of the results. */
    const bool only_here = monitor.machine.screen_columns && !saved && !baud;
    char *sentence =
        xasprintf("%s%s%s%s", result.text, result.text[0] ? " " : "", serial,
                  only_here && monitor.end != ABI_HALT ? " So the machine stays on." : "");
    if (only_here)
        monitor.end = ABI_HALT;
    screen_results(sentence, only_here);
    free(sentence);
    free(serial);
}
