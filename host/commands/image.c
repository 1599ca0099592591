#include "host/image/image.h"

#include <string.h>

#include "host/os/directories.h"
#include "host/os/input.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "lib/job/options.h"

#define DEFAULT_WAIT_S 5

OPTION_TABLE(image_options, output, netboot, arch, boot, entry, wait);
const union image_options image_options = {
    .output = {"output", 'o', OPTION_TEXT, "FILE", "write an image for a USB stick or a CD", 0, 0},
    .netboot = {"netboot", 0, OPTION_TEXT, "DIR", "write the same for PXE, in DIR/" IMAGE_HOME, 0,
                0},
    .arch = {"arch", 0, OPTION_TEXT, "ARCH",
             "aarch64 writes U-Boot's files in DIR (default: the programs')", 0, 0},
    .boot = {"boot", 0, OPTION_TEXT, "KEY=VALUE",
             "a boot option, such as end=poweroff or serial=com2", 0, 0},
    .entry = {"default", 0, OPTION_TEXT, "ENTRY",
              "the menu's: jobs (default), selftest, serve or unsaved", 0, 0},
    .wait = {"wait", 0, OPTION_NUMBER, "S", "show the menu for S seconds (default 5)", 0, 3600},
};

/* A slip would otherwise show only after a reboot, perhaps of a machine with no other console. */
static const struct {
    const char *key, *pattern, *takes;
} boot_values[] = {
    {"end", "halt|reboot|poweroff", "halt, reboot or poweroff"},
    {"save", "on|off", "on or off"},
    {"serial", "auto|off|spcr|pci|com[1-4]|0x[0-9a-fA-F]{1,4}|mmio(32)?:0x[0-9a-fA-F]{1,12}",
     "auto, off, com1 to com4, spcr, pci, 0xPORT, mmio:0xADDRESS or mmio32:0xADDRESS"},
    {"baud", "keep|[1-9][0-9]{0,8}", "a whole number, or keep"},
    {"serial-clock", "[1-9][0-9]{0,8}", "a whole number of hertz"},
    {"pmu", "on|off|force", "on, off or force"},
    {"text", "on|off", "on or off"},
};

static bool check_boot_key(const char *text, struct error *err)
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

static bool check(const struct job *job, struct error *err)
{
    const char *entry = job_text(job, &image_options.entry, "jobs");
    if (!job_has(job, &image_options.output) && !job_has(job, &image_options.netboot))
        return fail(err, "give -o FILE for a stick or CD, or --netboot DIR for PXE");
    if (!*job_text(job, &image_options.output, "x") ||
        !*job_text(job, &image_options.netboot, "x") ||
        g_str_equal(job_text(job, &image_options.output, ""), "-"))
        return fail(err, "-o takes the name of a file, and --netboot that of a directory");
    if (!g_strv_contains((const char *[]){"jobs", "selftest", "serve", "unsaved", NULL}, entry))
        return fail(err, "--default is jobs, selftest, serve or unsaved, not '%s'", entry);
    for (const struct setting *key = NULL; (key = job_next(job, &image_options.boot, key));)
        if (!check_boot_key(key->text, err))
            return false;
    return true;
}

static bool check_plan(struct plan *plan, const char *output, struct error *err)
{
    if (!g_str_equal(plan_arch(plan), "x86_64") &&
        (output || job_has(plan->options, &image_options.entry)))
        return fail(err, "-o and --default are for PCs: for %s give only --netboot DIR",
                    plan->arch);
    return !output || image_check_output(output, err);
}

static bool write_outputs(const struct job *job, const struct image *image, struct error *err)
{
    const char *output = job_text(job, &image_options.output, NULL),
               *netboot = job_text(job, &image_options.netboot, NULL);
    if (output) {
        if (!image_write_stick(image, output, err))
            return false;
        g_autofree char *quoted = words_join((char *[]){(char *)output, NULL});
        complain("wrote %s. To copy it over a stick (lsblk names it), erasing all that is there:\n"
                 "  sudo dd if=%s of=/dev/sdX bs=4M conv=fsync",
                 output, quoted);
    }
    if (netboot) {
        if (!image_write_netboot(image, netboot, err))
            return false;
        complain("wrote %s/" IMAGE_HOME ". Serve it by TFTP; the boot file is " IMAGE_HOME
                 "/bios.0 or " IMAGE_HOME "/uefi.efi",
                 netboot);
    }
    return true;
}

static bool write_board(const struct plan *plan, struct error *err)
{
    const char *directory = job_text(plan->options, &image_options.netboot, NULL);
    if (!image_write_board(plan, directory, err))
        return false;
    complain("wrote %s/" IMAGE_HOME ". Copy it to the board's card or TFTP server; U-Boot's menu "
             "file is " IMAGE_HOME "/extlinux.conf",
             directory);
    return true;
}

static bool write_plan(const struct plan *plan, struct error *err)
{
    if (!g_str_equal(plan->arch, "x86_64"))
        return write_board(plan, err);
    g_autofree char *kernel_path = product_image(plan->arch, err);
    g_autoptr(GBytes) kernel = kernel_path ? input_read(kernel_path, err) : NULL;
    if (!kernel)
        return false;
    g_autofree char *work = scratch_make(err);
    if (!work)
        return false;

    g_autoptr(GBytes) archive = plan_archive(plan);
    g_autoptr(GBytes) jobs = image_job_text(plan);
    g_autofree char *options = plan_boot_keys(plan);
    const struct image image = {
        .work = work,
        .kernel = kernel,
        .archive = archive,
        .jobs = jobs,
        .options = options,
        .entry = job_text(plan->options, &image_options.entry, "jobs"),
        .wait_s = job_number(plan->options, &image_options.wait, DEFAULT_WAIT_S),
    };
    const bool ok = write_outputs(plan->options, &image, err);
    scratch_remove(work);
    return ok;
}

static enum status run(struct job *job, struct error *err)
{
    struct plan *plan = plan_new(job, err);
    enum status status = STATUS_REFUSED;
    if (plan && plan_add_job_file(plan, job->operands[0], err) &&
        check_plan(plan, job_text(job, &image_options.output, NULL), err))
        status = write_plan(plan, err) ? STATUS_GOOD : STATUS_FAILED;
    plan_free(plan);
    return status;
}

static const struct command command = {
    .name = "image",
    .operands = "JOBFILE",
    .summary = "make a bootable stick, CD or PXE directory that runs the jobs of a file",
    .details =
        "It boots on BIOS and UEFI PCs, with Secure Boot off. Results stay on the screen, and\n"
        "under UEFI the log is saved on the stick. Task options are the jobs' defaults.",
    .example = "image nightly.jobs -o usb.img",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTION_TABLES(image_options.rows, task_options.rows, program_options.rows),
    .check = check,
};

static const struct host_command host = {.name = "image", .main = run};

COMMAND(command);
HOST_COMMAND(host);
