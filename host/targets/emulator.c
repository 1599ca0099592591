/* QEMU with the PMU model of emulator/, whose script builds and caches it. */
#include "host/os/tool.h"
#include "host/plan/paths.h"
#include "host/targets/qemu_run.h"
#include "lib/job/options.h"

#define DEFAULT_PART "intel"

/* The build asks the script for EMULATOR_IN_CACHE, since that takes a tenth of a short run. */
static char *binary(void)
{
    return g_build_filename(g_get_user_cache_dir(), EMULATOR_IN_CACHE, NULL);
}

static bool is_x86(const struct boot *boot, struct error *err)
{
    return g_str_equal(boot->arch, "x86_64") ||
           fail(err, "the emulator models x86 PMUs; for %s use --target qemu", boot->arch);
}

static bool usable(const struct boot *boot, struct error *why)
{
    g_autofree char *path = binary();
    if (job_has(boot->options, &boot_options.qemu) && target_is_auto(boot))
        return fail(why, "--qemu names another QEMU");
    return is_x86(boot, why) && (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ||
                                 fail(why, "it is not built yet: --target emulator builds it"));
}

static bool set_up(const struct boot *boot, struct error *err)
{
    g_autofree char *script = product_path("pmu-model/build.sh"), *built = NULL, *path = binary();
    if (!is_x86(boot, err))
        return false;
    if (!tool_run(&(struct tool){.argv = (const char *[]){script, NULL}, .output = &built}, err))
        return built &&
               fail(err, "there is no emulator; --target qemu samples by timer without it");
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ||
           fail(err, "the emulator's sources have changed since this tool was built: run make");
}

/* "amd,skid=5,dirty" becomes "baremeter-pmu,part=amd,skid=5,dirty=on". */
static char *device_of(const struct boot *boot)
{
    const char *const argument = boot->argument;
    g_auto(GStrv) words = g_strsplit(argument && *argument ? argument : DEFAULT_PART, ",", 0);
    GString *device = g_string_new("baremeter-pmu,part=");
    g_string_append(device, words[0]);
    if (!job_has(boot->options, &boot_options.qemu)) {
        g_autofree char *program = binary();
        g_autoptr(GString) path = g_string_new(program);
        g_string_replace(path, ",", ",,", 0);
        g_string_append_printf(device, ",translations=%s.translations", path->str);
    }
    for (char **word = words + 1; *word; word++)
        g_string_append_printf(device, ",%s%s", *word, strchr(*word, '=') ? "" : "=on");
    return g_string_free(device, false);
}

static bool run(const struct boot *boot, struct capture *capture, struct error *err)
{
    g_autofree char *device = device_of(boot), *program = binary();
    struct qemu qemu = {
        .program = program,
        /* It borrows the firmware of the system's QEMU. SeaBIOS would add half to a short run. */
        .arguments = (const char *[]){"-L", "/usr/share/seabios", "-L", "/usr/share/qemu", "-bios",
                                      "qboot.rom", "-cpu", "max", "-device", device, NULL},
        .emulated = true,
    };
    return qemu_run(&qemu, boot, capture, err);
}

static const struct target target = {
    .name = "emulator",
    .argument = "[:PART]",
    .summary = "QEMU with a model of an x86 PMU: exact counts and simulated misses, on any host",
    .preference = 20,
    .usable = usable,
    .set_up = set_up,
    .run = run,
};

TARGET(target);
