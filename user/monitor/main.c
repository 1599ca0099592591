/* Reads what the boot brought: options and jobs on its command line, and its modules. */
#include <stdlib.h>
#include <string.h>

#include "abi/boot_line.h"
#include "lib/base/alloc.h"
#include "user/monitor/console/outlets.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/machine.h"
#include "user/monitor/core/monitor.h"

#define DEFAULT_JOB "record -n 2000 builtin:spin"

REGISTRY(boot_keys, boot_key);

/* The log cannot open until the options are known, so their errors wait. */
struct boot_options {
    struct error *errors;
    size_t error_count;
    size_t skipped; /* arguments that were meant for Linux */
};

static bool set_end(const char *value, struct error *err)
{
    static const char *const names[] = {
        [ABI_HALT] = "halt", [ABI_REBOOT] = "reboot", [ABI_POWER_OFF] = "poweroff"};
    for (size_t i = 0; i < COUNT(names); i++) {
        if (!strcmp(value, names[i])) {
            monitor.end = (enum abi_power)i;
            return true;
        }
    }
    return fail(err, "end= is halt, reboot or poweroff, not '%s'", value);
}

static bool set_text(const char *value, struct error *err)
{
    monitor.text = strcmp(value, "off") != 0;
    return !monitor.text || !strcmp(value, "on") ||
           fail(err, "text= is on or off, not '%s'", value);
}

/* The kernel has acted on it, and took any other word for "on". */
static bool check_pmu(const char *value, struct error *err)
{
    return !strcmp(value, "on") || !strcmp(value, "off") || !strcmp(value, "force") ||
           fail(err, "pmu= is on, off or force, not '%s'", value);
}

static const struct boot_key end = {.name = "end", .set = set_end};
static const struct boot_key text = {.name = "text", .set = set_text};
static const struct boot_key pmu = {.name = "pmu", .set = check_pmu};

BOOT_KEY(end);
BOOT_KEY(text);
BOOT_KEY(pmu);

static const struct boot_key *find_key(const char *name, struct error *err)
{
    for (size_t i = 0; i < REGISTRY_COUNT(boot_keys); i++)
        if (!strcmp(REGISTRY_AT(boot_keys, i)->name, name))
            return REGISTRY_AT(boot_keys, i);
    fail(err, "there is no boot option '%s'; there are", name);
    for (size_t i = 0; i < REGISTRY_COUNT(boot_keys); i++)
        fail(err, "%s %s=", err->text, REGISTRY_AT(boot_keys, i)->name);
    return NULL;
}

/* A Raspberry Pi's firmware, among others, puts arguments for Linux before the user's. */
static bool is_for_linux(const char *line)
{
    for (struct boot_word word; boot_line_next(&line, &word);)
        if (!word.value || memchr(word.key, '.', word.key_size) ||
            boot_word_among(&word, "coherent_pool console earlycon root "))
            return true;
    return false;
}

/* Returns what follows the options. */
static const char *read_options(const char *line, struct boot_options *options)
{
    const bool lenient = is_for_linux(line);
    for (struct boot_word word; boot_line_next(&line, &word);) {
        char *name = xstrndup(word.key, word.key_size);
        char *value = xstrndup(word.value ? word.value : "", word.value_size);
        struct error err;
        const struct boot_key *key = find_key(name, &err);
        if (!key && lenient)
            options->skipped++;
        else if (!key || (key->set && !key->set(value, &err)))
            APPEND(options->errors, options->error_count) = err;
        free(name);
        free(value);
    }
    return line;
}

/*
 * A module is archives, then jobs; either may be missing. Every archive is read before any job
 * runs, so the modules' order does not matter.
 */
static void run_boot_jobs(const char *line)
{
    struct abi_bytes rest[ABI_MAX_MODULES], *last = rest + monitor.machine.module_count;
    memcpy(rest, monitor.machine.modules, sizeof rest);
    struct error err;
    for (struct abi_bytes *module = rest; module < last; module++)
        while (files_is_archive((const void *)module->address, module->size))
            if (!files_add_archive(module, &err))
                monitor_refuse(&err);

    monitor_run_jobs(line, strlen(line));
    for (const struct abi_bytes *module = rest; module < last; module++)
        if (module->size)
            monitor_run_jobs((const void *)module->address, module->size);
}

int main(int argc, char **argv)
{
    (void)argc;
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    machine_init(argv);
    monitor.show_progress = outlets_begin_job;

    struct abi_bytes bytes = monitor.machine.command_line;
    char *line = xstrndup(bytes.size ? (const char *)bytes.address : "", bytes.size);
    struct boot_options options = {0};
    const char *jobs = read_options(line, &options);

    monitor_open_log(outlets_open());
    for (size_t i = 0; i < options.error_count; i++)
        monitor_refuse(&options.errors[i]);
    if (options.skipped)
        monitor_note("info", "%zu of the boot arguments are taken for Linux's, and skipped",
                     options.skipped);
    run_boot_jobs(jobs);
    if (!monitor.jobs && monitor.status == STATUS_GOOD)
        monitor_run_jobs(DEFAULT_JOB, strlen(DEFAULT_JOB));
    monitor_close_log();
    outlets_finish();
    free(options.errors);
    free(line);

    if (monitor.afterwards)
        monitor.afterwards();
    outlets_linger();
    backend->power(monitor.end);
}
