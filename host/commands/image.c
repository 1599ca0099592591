#include "host/image/image.h"

#include <string.h>

#include "host/os/directories.h"
#include "host/os/input.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/session/gather.h"
#include "lib/job/options.h"

#define DEFAULT_WAIT_S 5

OPTION_TABLE(image_options, output, netboot, efi, sign, shim, arch, tree, boot, entry, wait);
const union image_options image_options = {
    .output = {"output", 'o', OPTION_TEXT, "FILE", "write an image for a USB stick or a CD", 0, 0},
    .netboot = {"netboot", 0, OPTION_TEXT, "DIR",
                "write files for PXE or U-Boot, in DIR/" IMAGE_HOME, 0, 0},
    .efi = {"efi", 0, OPTION_TEXT, "FILE", "write it all as one UEFI application", 0, 0},
    .sign = {"sign", 0, OPTION_TEXT, "NAME", "sign for Secure Boot, with NAME.key and NAME.crt", 0,
             0},
    .shim = {"shim", 0, OPTION_TEXT, "FILE", "the shim of a signed stick (default: this host's)", 0,
             0},
    .arch = {"arch", 0, OPTION_TEXT, "ARCH", "x86_64 or aarch64 (default: the programs')", 0, 0},
    .tree = {"device-tree", 0, OPTION_TEXT, "FILE", "for an Arm board whose U-Boot needs one named",
             0, 0},
    .boot = {"boot", 0, OPTION_TEXT, "KEY=VALUE",
             "a boot option, such as end=poweroff or serial=com2", 0, 0},
    .entry = {"default", 0, OPTION_TEXT, "ENTRY",
              "the menu's: jobs (default), selftest, serve or unsaved", 0, 0},
    .wait = {"wait", 0, OPTION_NUMBER, "S", "show the menu for S seconds (default 5)", 0, 3600},
};

static const char *given(const struct job *job, const struct option_spec *option)
{
    return job_text(job, option, NULL);
}

static bool check(const struct job *job, struct error *err)
{
    static const struct option_spec *const outputs[] = {&image_options.output,
                                                        &image_options.netboot, &image_options.efi};
    bool any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
        const char *name = given(job, outputs[i]);
        if (name && (!*name || (outputs[i] != &image_options.netboot && g_str_equal(name, "-"))))
            return fail(err,
                        "-o and --efi take the name of a file, and --netboot that of a directory");
        any |= name != NULL;
    }
    if (!any)
        return fail(err, "give -o FILE for a stick or CD, --netboot DIR for PXE, or --efi FILE");
    const char *entry = job_text(job, &image_options.entry, "jobs");
    if (!g_strv_contains((const char *[]){"jobs", "selftest", "serve", "unsaved", NULL}, entry))
        return fail(err, "--default is jobs, selftest, serve or unsaved, not '%s'", entry);
    if (given(job, &image_options.sign) &&
        (given(job, &image_options.netboot) || given(job, &image_options.entry)))
        return fail(err, "a signed image has no menu: --sign goes with -o or --efi alone");
    if (given(job, &image_options.shim) && !given(job, &image_options.sign))
        return fail(err, "--shim is for a stick made with --sign");
    return image_check_keys(job, &image_options.boot, err);
}

static bool is_pc(const struct plan *plan)
{
    return g_str_equal(plan->arch, "x86_64");
}

static bool check_plan(struct plan *plan, struct error *err)
{
    const struct job *job = plan->options;
    const char *output = given(job, &image_options.output), *efi = given(job, &image_options.efi);
    plan_arch(plan);
    if (!is_pc(plan) && given(job, &image_options.entry))
        return fail(err, "--default is for PCs: an image for %s has no menu", plan->arch);
    if (given(job, &image_options.tree) && (is_pc(plan) || !given(job, &image_options.netboot)))
        return fail(err, "--device-tree goes with --arch aarch64 and --netboot DIR");
    if (given(job, &image_options.sign) && image_has_job(plan, "serve"))
        return fail(err, "a signed image takes no jobs from the serial line, so it cannot serve");
    return image_check_jobs(plan, err) && (!output || image_check_output(output, err)) &&
           (!efi || image_check_output(efi, err));
}

static bool announce_stick(const char *path)
{
    g_autofree char *quoted = words_join((char *[]){(char *)path, NULL});
    complain("wrote %s. To copy it over a stick (lsblk names it), erasing all that is there:\n"
             "  sudo dd if=%s of=/dev/sdX bs=4M conv=fsync",
             path, quoted);
    return true;
}

/* These boot through GRUB and its menu. Either may be NULL. */
static bool write_for_pc(const struct plan *plan, const char *work, const char *stick,
                         const char *netboot, struct error *err)
{
    g_autofree char *kernel_path = product_image(plan->arch, err);
    g_autoptr(GBytes) kernel = kernel_path ? input_read(kernel_path, err) : NULL;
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
    if (!kernel || (stick && !(image_write_stick(&image, stick, err) && announce_stick(stick))) ||
        (netboot && !image_write_netboot(&image, netboot, err)))
        return false;
    if (netboot)
        complain("wrote %s/" IMAGE_HOME ". Serve it by TFTP; the boot file is " IMAGE_HOME
                 "/bios.0 or " IMAGE_HOME "/uefi.efi",
                 netboot);
    return true;
}

static bool write_for_board(const struct plan *plan, const char *directory, struct error *err)
{
    g_autofree char *keys = plan_boot_keys(plan);
    if (!image_write_board(plan, keys, given(plan->options, &image_options.tree), directory, err))
        return false;
    complain("wrote %s/" IMAGE_HOME ". Copy it to the board's card or TFTP server; U-Boot's menu "
             "file is " IMAGE_HOME "/extlinux.conf",
             directory);
    return true;
}

/* These hold the one UEFI application. Either may be NULL. */
static bool write_for_uefi(const struct plan *plan, const char *work, const struct signer *signer,
                           const char *stick, const char *file, struct error *err)
{
    g_autofree char *user_keys = plan_boot_keys(plan);
    g_autofree char *keys = g_strconcat("save=on ", user_keys, NULL);
    g_autoptr(GBytes) application = image_application(plan, 0, keys, signer, err);
    const struct uefi_stick disk = {work, plan->arch, application, signer,
                                    given(plan->options, &image_options.shim)};
    if (!application ||
        (stick && !(image_write_uefi_stick(&disk, stick, err) && announce_stick(stick))))
        return false;
    if (!file)
        return true;
    g_autofree char *directory = g_path_get_dirname(file), *name = g_path_get_basename(file);
    if (!image_put(directory, name, application, err))
        return false;
    complain("wrote %s. Start it from a UEFI shell, a boot entry, or the network", file);
    return true;
}

static bool write_plan(const struct plan *plan, const struct signer *signer, struct error *err)
{
    const char *stick = given(plan->options, &image_options.output);
    const char *netboot = given(plan->options, &image_options.netboot);
    const char *efi = given(plan->options, &image_options.efi);
    const char *grub_stick = is_pc(plan) && !signer ? stick : NULL;
    const char *uefi_stick = grub_stick ? NULL : stick;
    g_autofree char *work = scratch_make(err);
    if (!work)
        return false;
    bool ok = !(uefi_stick || efi) || write_for_uefi(plan, work, signer, uefi_stick, efi, err);
    if (ok && (grub_stick || netboot))
        ok = is_pc(plan) ? write_for_pc(plan, work, grub_stick, netboot, err)
                         : write_for_board(plan, netboot, err);
    scratch_remove(work);
    return ok;
}

static enum status run(struct job *job, struct error *err)
{
    const char *key = given(job, &image_options.sign);
    struct signer *signer = key ? signer_open(key, err) : NULL;
    struct plan *plan = !key || signer ? plan_new(job, err) : NULL;
    enum status status = STATUS_REFUSED;
    if (plan)
        plan->efi_output = given(job, &image_options.efi);
    if (plan && plan_add_job_file(plan, job->operands[0], err) && check_plan(plan, err))
        status = session_gather(plan, err) && write_plan(plan, signer, err) ? STATUS_GOOD
                                                                            : STATUS_FAILED;
    plan_free(plan);
    signer_free(signer);
    return status;
}

static const struct command command = {
    .name = "image",
    .operands = "JOBFILE",
    .summary = "make a bootable stick, CD or PXE directory that runs the jobs of a file",
    .details = "It boots on BIOS and UEFI PCs, and on Arm under UEFI or U-Boot. Under UEFI the\n"
               "log is saved on the stick after each job. Task options are the jobs' defaults.",
    .example = "image nightly.jobs -o usb.img",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTION_TABLES(image_options.rows, task_options.rows, program_options.rows),
    .check = check,
};

static const struct host_command host = {.name = "image", .main = run};

COMMAND(command);
HOST_COMMAND(host);
