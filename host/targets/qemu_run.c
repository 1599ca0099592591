#include "host/targets/qemu_run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "host/os/memory_file.h"
#include "host/plan/paths.h"
#include "host/session/process.h"
#include "lib/job/options.h"

#define MIB            (UINT64_C(1) << 20)
#define DEFAULT_MEMORY (1024 * MIB)
#define SYSTEM_MEMORY  (16 * MIB)   /* the least that firmware, kernel and monitor need */
#define MAX_MODULES    (1536 * MIB) /* QEMU's loader keeps their size in 31 bits */

static char *program_of(const struct qemu *qemu, const struct boot *boot)
{
    const char *program = job_text(boot->options, &boot_options.qemu, qemu ? qemu->program : NULL);
    return program ? g_strdup(program) : g_strconcat("qemu-system-", boot->arch, NULL);
}

bool qemu_usable(const struct boot *boot, struct error *why)
{
    g_autofree char *program = program_of(NULL, boot);
    g_autofree char *found = g_find_program_in_path(program);
    return found ||
           fail(why, "cannot find %s: install QEMU (Debian's qemu-system-%s), or give --qemu PATH",
                program, g_str_equal(boot->arch, "x86_64") ? "x86" : "arm");
}

static bool add_size(GStrvBuilder *argv, const struct boot *boot, uint64_t module_bytes,
                     struct error *err)
{
    uint64_t memory =
        job_number(boot->options, &boot_options.memory, DEFAULT_MEMORY + module_bytes);
    if (module_bytes > MAX_MODULES)
        return fail(err, "the files of one boot may have at most 1.5 GiB in all");
    if (memory < module_bytes + SYSTEM_MEMORY)
        return fail(err, "the jobs' files do not fit in --memory: give %" PRIu64 "M or more",
                    (module_bytes + SYSTEM_MEMORY) / MIB + 1);
    g_autofree char *size = g_strdup_printf("%" PRIu64 "M", (memory - 1) / MIB + 1);
    g_autofree char *cpus =
        g_strdup_printf("%" PRIu64, job_number(boot->options, &boot_options.cpus, 1));
    g_strv_builder_add_many(argv, "-m", size, "-smp", cpus, NULL);
    return true;
}

static bool add_users_arguments(GStrvBuilder *argv, const struct boot *boot, struct error *err)
{
    for (const struct setting *more = NULL;
         (more = job_next(boot->options, &boot_options.qemu_args, more));) {
        g_auto(GStrv) words = words_split(more->text, err);
        if (!words)
            return fail_within(err, "--qemu-args");
        g_strv_builder_addv(argv, (const char **)words);
    }
    return true;
}

bool qemu_run(const struct qemu *qemu, const struct boot *boot, struct capture *capture,
              struct error *err)
{
    g_autofree char *image = product_image(boot->arch, err);
    if (!image)
        return false;
    g_autoptr(GBytes) module = plan_module(boot->plan, boot->first_job);

    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *program = program_of(qemu, boot);
    /* The image goes by descriptor, since a space in its path would split the boot command line. */
    g_strv_builder_add_many(argv, program, "-nodefaults", "-no-user-config", "-no-reboot",
                            "-display", "none", "-serial", "stdio", "-kernel", PROCESS_FILE(0),
                            "-initrd", PROCESS_FILE(1), "-append", boot->keys, NULL);
    if (g_str_equal(boot->arch, "aarch64"))
        g_strv_builder_add_many(argv, "-machine", "virt,gic-version=max", NULL);
    g_strv_builder_addv(argv, (const char **)qemu->arguments);
    if (qemu->emulated && job_number(boot->options, &boot_options.cpus, 1) == 1)
        g_strv_builder_add_many(argv, "-icount", "shift=0,sleep=off", NULL);
    if (!add_size(argv, boot, g_bytes_get_size(module), err) ||
        !add_users_arguments(argv, boot, err))
        return false;

    const int kernel = open(image, O_RDONLY | O_CLOEXEC);
    if (kernel < 0)
        return fail(err, "%s: %s", image, g_strerror(errno));
    g_auto(GStrv) words = g_strv_builder_end(argv);
    struct process process = {
        .argv = (const char *const *)words,
        .files = {kernel,
                  memory_file(g_bytes_get_data(module, NULL), g_bytes_get_size(module), err)},
        .started = qemu->started,
        .context = qemu->context,
    };
    return process_capture(&process, capture, err);
}
