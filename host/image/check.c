/* A slip would otherwise show only after a reboot, perhaps of a machine with no other console. */
#include "lib/stat/check.h"
#include "host/image/image.h"

#define MOST_KEY_BYTES 4000 /* the kernel keeps 4095, and a menu adds a few */

static const struct {
    const char *key, *pattern, *takes;
} boot_values[] = {
    {"end", "halt|reboot|poweroff", "halt, reboot or poweroff"},
    {"deadline", "[1-9][0-9]{0,8}", "a whole number of seconds"},
    {"save", "on|end|off", "on, end or off"},
    {"save-in", "[-\\w./]{1,63}", "a directory of the boot volume, such as EFI/logs"},
    {"serial", "auto|off|spcr|pci|com[1-4]|0x[0-9a-fA-F]{1,4}|mmio(32)?:0x[0-9a-fA-F]{1,12}",
     "auto, off, com1 to com4, spcr, pci, 0xPORT, mmio:0xADDRESS or mmio32:0xADDRESS"},
    {"baud", "keep|[1-9][0-9]{0,8}", "a whole number, or keep"},
    {"serial-clock", "[1-9][0-9]{0,8}", "a whole number of hertz"},
    {"input", "on|off", "on or off"},
    {"pmu", "on|off|force", "on, off or force"},
    {"text", "on|off", "on or off"},
};

static bool check_key(const char *text, struct error *err)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(boot_values); i++) {
        g_autofree char *key = g_strconcat(boot_values[i].key, "=", NULL);
        g_autofree char *right = g_strdup_printf("^%s(%s)\\z", key, boot_values[i].pattern);
        if (g_str_has_prefix(text, key))
            return g_regex_match_simple(right, text, G_REGEX_RAW, 0) ||
                   fail(err, "--boot %s: it takes %s", text, boot_values[i].takes);
        g_string_append_printf(keys, " %s", key);
    }
    return fail(err, "--boot %s: there is no such boot option; there are%s", text, keys->str);
}

bool image_check_keys(const struct job *options, const struct option_spec *boot, struct error *err)
{
    size_t bytes = 0;
    for (const struct setting *key = NULL; (key = job_next(options, boot, key));) {
        if (!check_key(key->text, err))
            return false;
        bytes += strlen(key->text) + 1;
    }
    return bytes <= MOST_KEY_BYTES ||
           fail(err, "the boot options are over %d bytes in all", MOST_KEY_BYTES);
}

bool image_check_jobs(const struct plan *plan, struct error *err)
{
    for (size_t i = 0; i < plan->jobs->len; i++) {
        const struct plan_job *entry = &g_array_index(plan->jobs, struct plan_job, i);
        if (!job_check_events(entry->job, plan->arch, err))
            return *entry->place && fail_within(err, "%s", entry->place);
    }
    return true;
}

bool image_has_job(const struct plan *plan, const char *command)
{
    for (size_t i = 0; i < plan->jobs->len; i++)
        if (g_str_equal(g_array_index(plan->jobs, struct plan_job, i).job->command->name, command))
            return true;
    return false;
}
