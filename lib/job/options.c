/* The options that commands share, and the values that options take. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"
#include "lib/base/number.h"
#include "lib/job/options.h"
#include "lib/job/tables.h"

const union task_options task_options = {
    .timeout = {"timeout", 0, OPTION_SECONDS, "S", "end a task after S seconds of its running time",
                1, 0},
    .cpu = {"cpu", 0, OPTION_NUMBER, "N", "run on CPU N", 0, ABI_MAX_CPUS - 1},
    .ring = {"ring", 0, OPTION_NUMBER, "0|3", "run privileged (0), or not (3)", 0, 3},
};

const union program_options program_options = {
    .file = {"file", 0, OPTION_FILE, "PATH",
             "send this file or directory in any case; may be repeated", 0, 0},
    .hermetic = {"hermetic", 0, OPTION_FLAG, NULL,
                 "show the task only --file and its own libraries", 0, 0},
    .keep = {"keep", 0, OPTION_TEXT, "PATH",
             "bring back what the task wrote there; may be repeated", 0, 0},
    .input = {"stdin", 0, OPTION_FILE, "PATH", "feed PATH to the task, in place of our own input",
              0, 0},
    .env = {"env", 0, OPTION_PAIR, "NAME=VALUE", "set a variable for the task; may be repeated", 0,
            0},
    .stack = {"stack", 0, OPTION_SIZE, "SIZE", "the first thread's stack (default 8M)", 1 << 20, 0},
    .name = {"name", 0, OPTION_TEXT, "NAME", "the task's name (default: the program's)", 0, 0},
};

const union boot_options boot_options = {
    .output = {"output", 'o', OPTION_TEXT, "LOG", "save the log here (default baremeter.log)", 0,
               0},
    .target = {"target", 0, OPTION_TEXT, "TARGET",
               "where to run (default auto); see baremeter help", 0, 0},
    .arch = {"arch", 0, OPTION_TEXT, "ARCH", "x86_64 or aarch64 (default: the program's)", 0, 0},
    .root = {"root", 0, OPTION_TEXT, "DIR", "another system's files, which a task finds first", 0,
             0},
    .cpus = {"cpus", 0, OPTION_NUMBER, "N", "CPUs of a virtual target (default 1)", 1,
             ABI_MAX_CPUS},
    .memory = {"memory", 0, OPTION_SIZE, "SIZE", "its memory (default 1G, plus the files)",
               32 << 20, 0},
    .qemu = {"qemu", 0, OPTION_TEXT, "PATH", "the QEMU to run", 0, 0},
    .qemu_args = {"qemu-args", 0, OPTION_TEXT, "WORDS", "more arguments for QEMU", 0, 0},
    .boot = {"boot", 0, OPTION_TEXT, "KEY=VALUE", "a boot option; may be repeated", 0, 0},
    .silence = {"silence", 0, OPTION_SECONDS, "S",
                "give up on a target that prints nothing for S seconds", 1, 0},
};

BOOT_OPTIONS(boot_options);

static bool parse_seconds(const char *text, uint64_t *ns)
{
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= 1e9))
        return false;
    *ns = (uint64_t)(seconds * 1e9);
    return true;
}

static bool fail_limit(const struct option_spec *option, const char *which, uint64_t limit,
                       const char *text, struct error *err)
{
    bool mib = option->kind == OPTION_SIZE && limit % (1 << 20) == 0;
    const char *unit = mib ? "M" : option->kind == OPTION_SECONDS ? " ns" : "";
    return fail(err, "--%s must be at %s %" PRIu64 "%s, not %s", option->name, which,
                mib ? limit >> 20 : limit, unit, text);
}

bool option_number(const struct option_spec *option, const char *text, uint64_t *number,
                   struct error *err)
{
    if (option->kind == OPTION_SECONDS && !parse_seconds(text, number))
        return fail(err, "--%s takes seconds, such as 2 or 0.5, not '%s'", option->name, text);
    if (option->kind == OPTION_SIZE && !number_parse_size(text, number))
        return fail(err, "--%s takes a size, such as 64M or 2G, not '%s'", option->name, text);
    if (option->kind == OPTION_NUMBER && !number_parse(text, number))
        return fail(err, "--%s takes a whole number, not '%s'", option->name, text);

    if (option == &task_options.ring && *number != 0 && *number != 3)
        return fail(err, "--ring is 0 or 3, not %s", text);
    if (*number < option->min)
        return fail_limit(option, "least", option->min, text, err);
    if (option->max && *number > option->max)
        return fail_limit(option, "most", option->max, text, err);
    return true;
}
