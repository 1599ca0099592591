/* Says which targets and tools work on this host, and what to do about the others. */
#include <string.h>

#include "abi.h"
#include "host/image/image.h"
#include "host/os/system.h"
#include "host/os/tool.h"
#include "host/plan/command.h"
#include "host/plan/packages.h"
#include "host/plan/paths.h"
#include "host/session/target.h"
#include "lib/base/fold.h"

OPTION_TABLE(doctor_options, target, arch, cpus, qemu);
const union doctor_options doctor_options = {
    .target = {"target", 0, OPTION_TEXT, "TARGET", "examine only this one", 0, 0},
    .arch = {"arch", 0, OPTION_TEXT, "ARCH", "for programs of x86_64 (default) or aarch64", 0, 0},
    .cpus = {"cpus", 0, OPTION_NUMBER, "N", "for a guest of N CPUs (default 1)", 1, ABI_MAX_CPUS},
    .qemu = {"qemu", 0, OPTION_TEXT, "PATH", "with this QEMU", 0, 0},
};

struct helper {
    const char *name; /* with '-' first, it follows the architecture's triple */
    const char *package, *purpose;
};

static const struct helper tools[] = {
    {"-gcc", "gcc", "compiles C programs"},
    {"-g++", "g++", "compiles C++ programs"},
    {"-as", "binutils", "assembles for nanobench"},
    {"-objdump", "binutils", "disassembles for report"},
    {"grub-mkimage", IMAGE_GRUB_PACKAGES, "makes the loader for image"},
    {"mformat", "mtools", "makes the FAT partition for image"},
    {"xorriso", "xorriso", "writes the stick for image"},
    {"sbsign", "sbsigntool", "signs for Secure Boot"},
};

static void print_row(const char *name, const char *verdict, const char *text)
{
    g_autofree char *lead = g_strdup_printf("  %-12s  %-4s  ", name, verdict);
    fold_write(lead, text, (unsigned)strlen(lead), terminal_columns(stdout), stdout);
}

static bool has_image(const struct boot *boot, struct error *why)
{
    g_autofree char *image = product_image(boot->arch, why);
    return image;
}

/* One that needs an argument can be judged only with it. */
static bool examine(const struct target *target, const struct boot *boot)
{
    bool open_question = target_needs_argument(target) && !boot->argument;
    struct error why;
    bool works = open_question || ((!target->usable || target->usable(boot, &why)) &&
                                   (!target->preference || has_image(boot, &why)));
    print_row(target->name,
              open_question ? "-"
              : works       ? "yes"
                            : "no",
              works ? target->summary : why.text);

    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    if (works && target->advise)
        target->advise(sentences);
    for (size_t i = 0; i < sentences->len; i++)
        print_row("", "note", sentences->pdata[i]);
    return works;
}

static void examine_tool(const struct helper *tool, const char *arch)
{
    g_autofree char *host = system_arch();
    const bool of_arch = *tool->name == '-', cross = of_arch && strcmp(arch, host) != 0;
    g_autofree char *program = of_arch ? tool_name(arch, tool->name + 1) : g_strdup(tool->name);
    g_autofree char *found =
        g_str_has_prefix(program, "grub") ? image_grub_tool() : g_find_program_in_path(program);
    if (found) {
        print_row(tool->name + of_arch, "yes", tool->purpose);
        return;
    }
    g_autofree char *suffix = g_strdelimit(g_strconcat("-", arch, "-linux-gnu", NULL), "_", '-');
    g_autofree char *package = g_strconcat(tool->package, cross ? suffix : "", NULL);
    g_autofree char *advice = packages_advice(package);
    g_autofree char *remedy = g_strdup_printf("%s %s: %s", program, tool->purpose, advice);
    print_row(tool->name + of_arch, "no", remedy);
}

static enum status examine_all(const struct boot *boot)
{
    const struct target *target, *chosen = NULL;
    printf("Targets for %s:\n", boot->arch);
    for (size_t i = 0; (target = target_at(i)); i++)
        if (examine(target, boot) && target->preference && !chosen)
            chosen = target;
    puts("\nTools:");
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        examine_tool(&tools[i], boot->arch);
    printf("\n--target auto chooses %s.\n", chosen ? chosen->name : "nothing, since none works");
    return chosen ? STATUS_GOOD : STATUS_FAILED;
}

static enum status doctor(struct job *job, struct error *err)
{
    if (!plan_check_arch(job, err))
        return STATUS_REFUSED;
    /* With no plan, which would build what another architecture lacks. */
    struct boot boot = {.options = job, .arch = job_text(job, &doctor_options.arch, "x86_64")};
    if (target_is_auto(&boot))
        return examine_all(&boot);
    const struct target *target = target_named(&boot, err);
    return !target ? STATUS_REFUSED : examine(target, &boot) ? STATUS_GOOD : STATUS_FAILED;
}

static const struct command command = {
    .name = "doctor",
    .summary = "say which targets work on this host, and how to mend the others",
    .details = "It starts nothing and changes nothing. The status is 0 if the --target, or else\n"
               "one for auto, works.",
    .example = "doctor --target kvm",
    .flags = COMMAND_IGNORES_BOOT,
    .options = OPTION_TABLES(doctor_options.rows),
};

static const struct host_command host = {.name = "doctor", .main = doctor};

COMMAND(command);
HOST_COMMAND(host);
