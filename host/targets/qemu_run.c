#include "host/targets/qemu_run.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "host/os/memory_file.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/session/process.h"
#include "lib/job/options.h"

#define MIB            (UINT64_C(1) << 20)
#define GIB            (1024 * MIB)
#define DEFAULT_MEMORY (1024 * MIB)
#define SYSTEM_MEMORY  (16 * MIB)   /* the least that firmware, kernel and monitor need */
#define MAX_MODULES    (1536 * MIB) /* QEMU's loader keeps their size in 31 bits */

/* Where QEMU's `virt` board has PCI's 64-bit memory, and its configuration space. */
#define VIRT_PCI_MEMORY UINT64_C(0x8000000000)
#define VIRT_PCI_CONFIG UINT64_C(0x4010000000)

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

/*
 * A PC gets the window as a DIMM that firmware does not list, somewhere in the range for those
 * which follows its RAM. Without firmware Arm's board takes none, so there it is a PCI device.
 */
static char *add_window(GStrvBuilder *argv, const struct boot *boot, uint64_t memory, uint64_t size)
{
    g_autofree char *backend = g_strdup_printf(
        "memory-backend-file,id=files,share=on,mem-path=" PROCESS_WINDOW ",size=%" PRIu64, size);
    g_strv_builder_add_many(argv, "-object", backend, NULL);
    if (g_str_equal(boot->arch, "aarch64")) {
        g_strv_builder_add_many(argv, "-device", "ivshmem-plain,memdev=files,addr=0x1e", NULL);
        return g_strdup_printf("window=%#" PRIx64 ",%#" PRIx64 ",%#" PRIx64 " %s", VIRT_PCI_MEMORY,
                               size, VIRT_PCI_CONFIG + (0x1e << 15), boot->keys);
    }
    /* The user's own arguments may hold a larger -m. Old CPUs under KVM have only 36 address bits.
     */
    const uint64_t most =
        job_has(boot->options, &boot_options.qemu_args) ? MAX(memory, 64 * GIB) : memory;
    const uint64_t address = (most / GIB + 6) * GIB;
    g_autofree char *slots = g_strdup_printf("slots=1,maxmem=%" PRIu64 "M", (address + size) / MIB);
    g_autofree char *dimm = g_strdup_printf("pc-dimm,memdev=files,addr=%#" PRIx64, address);
    g_strv_builder_add_many(argv, "-m", slots, "-device", dimm, NULL);
    return g_strdup_printf("window=%#" PRIx64 ",%#" PRIx64 " %s", address, size, boot->keys);
}

static bool add_machine(GStrvBuilder *argv, const struct boot *boot, uint64_t module_bytes,
                        const struct file_window *window, struct error *err)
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
    g_autofree char *keys =
        window ? add_window(argv, boot, memory, window->size) : g_strdup(boot->keys);
    g_strv_builder_add_many(argv, "-m", size, "-smp", cpus, "-append", keys, NULL);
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

static bool run(const struct qemu *qemu, const struct boot *boot, struct capture *capture,
                struct file_window *window, struct error *err)
{
    g_autofree char *image = product_image(boot->arch, err);
    if (!image)
        return false;
    g_autoptr(GBytes) module = plan_local_module(boot->plan, boot->first_job);

    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_autofree char *program = program_of(qemu, boot);
    /* The image goes by descriptor, since a space in its path would split the boot command line. */
    g_strv_builder_add_many(argv, program, "-nodefaults", "-no-user-config", "-no-reboot",
                            "-display", "none", "-serial", "stdio", "-kernel", PROCESS_FILE(0),
                            "-initrd", PROCESS_FILE(1), NULL);
    if (g_str_equal(boot->arch, "aarch64"))
        g_strv_builder_add_many(argv, "-machine", "virt,gic-version=max", NULL);
    g_strv_builder_addv(argv, (const char **)qemu->arguments);
    if (qemu->emulated && job_number(boot->options, &boot_options.cpus, 1) == 1)
        g_strv_builder_add_many(argv, "-icount", "shift=0,sleep=off", NULL);
    if (!add_machine(argv, boot, g_bytes_get_size(module), window, err) ||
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
        .window = window,
        .started = qemu->started,
        .context = qemu->context,
    };
    return process_capture(&process, capture, err);
}

/* A PC without ACPI takes no DIMM, and the user's own would need its slot. */
static bool takes_window(const struct boot *boot)
{
    for (const struct setting *more = NULL;
         (more = job_next(boot->options, &boot_options.qemu_args, more));) {
        if (g_regex_match_simple("no-acpi|acpi=off|microvm|isapc|maxmem=|highmem\\S*=off",
                                 more->text, G_REGEX_RAW, 0)) {
            complain(
                "warning: with these --qemu-args, a task sees only the files that --file names");
            return false;
        }
    }
    return true;
}

/* QEMU spends 0.2 ms on each GiB, which the short run of a static program would notice. */
static uint64_t window_bytes(const struct boot *boot)
{
    return boot->plan->has_dynamic || job_has(boot->options, &boot_options.memory) ? 32 * GIB
                                                                                   : 4 * GIB;
}

bool qemu_run(const struct qemu *qemu, const struct boot *boot, struct capture *capture,
              struct error *err)
{
    struct file_window window;
    if (!boot->plan->has_programs || !takes_window(boot))
        return run(qemu, boot, capture, NULL, err);
    if (!file_window_open(&window, window_bytes(boot), err))
        return false;
    const bool ran = run(qemu, boot, capture, &window, err);
    file_window_close(&window);
    return ran;
}
