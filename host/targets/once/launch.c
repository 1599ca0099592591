#include "host/targets/once/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "abi/boot_line.h"
#include "host/image/image.h"
#include "host/os/signals.h"
#include "host/os/write_all.h"
#include "host/plan/command.h"
#include "lib/job/options.h"

#define HOME "EFI/baremeter-once" /* as in steps.sh */

#define USUAL_DEADLINE_S 600
#define SPARE_KIB        8192 /* for shim, and for the log */

const union once_options once_options = {
    .yes = {"yes", 0, OPTION_FLAG, NULL, "with --target ssh or reboot: reboot without asking", 0,
            0},
    .sign = {"sign", 0, OPTION_TEXT, "NAME", "their key for Secure Boot: NAME.key and NAME.crt", 0,
             0},
    .ssh_args = {"ssh-args", 0, OPTION_TEXT, "WORDS", "more arguments for ssh; may be repeated", 0,
                 0},
};

BOOT_OPTIONS(once_options);

/* What steps.sh found, and what follows from it. */
struct survey {
    GKeyFile *facts;
    struct signer *signer; /* NULL for an unsigned image */
    char *shim;            /* NULL if the firmware starts the image itself */
};

static char *fact(const struct survey *survey, const char *key)
{
    return g_key_file_get_value(survey->facts, "machine", key, NULL) ?: g_strdup("");
}

static bool is_so(const struct survey *survey, const char *key)
{
    return g_key_file_get_boolean(survey->facts, "machine", key, NULL);
}

bool launch_usable(const struct boot *boot, struct error *why)
{
    static const struct option_spec *const of_guests[] = {
        &boot_options.cpus, &boot_options.memory, &boot_options.qemu, &boot_options.qemu_args};
    if (!boot->plan)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(of_guests); i++)
        if (job_has(boot->options, of_guests[i]))
            return fail(why, "--%s is for a virtual machine, and this target is a real one",
                        of_guests[i]->name);
    for (const struct setting *key = NULL;
         (key = job_next(boot->options, &boot_options.boot, key));)
        if (g_regex_match_simple("^(end=|save-in=|save=off)", key->text, 0, 0))
            return fail(why, "--boot %s would keep the machine or its log from coming back",
                        key->text);
    if (image_has_job(boot->plan, "serve"))
        return fail(why, "serve never ends, so the machine would not come back");
    return image_check_keys(boot->options, &boot_options.boot, why) &&
           image_check_jobs(boot->plan, why);
}

/* A job's own --timeout should come first, since that costs no reboot. */
uint64_t launch_deadline_s(const struct boot *boot)
{
    uint64_t seconds = USUAL_DEADLINE_S;
    for (size_t i = 0; i < boot->plan->jobs->len; i++) {
        const struct job *job = g_array_index(boot->plan->jobs, struct plan_job, i).job;
        seconds = MAX(seconds, 2 * (job_number(job, &task_options.timeout, 0) / 1000000000));
    }
    const char *line = boot->keys;
    for (struct boot_word word; boot_line_next(&line, &word);)
        if (boot_word_among(&word, "deadline "))
            seconds = g_ascii_strtoull(word.value, NULL, 10);
    return seconds;
}

static bool probe(const struct machine *machine, struct survey *survey, struct error *err)
{
    g_autoptr(GBytes) output = NULL;
    if (machine_step(machine, (const char *[]){"probe", NULL}, NULL, &output, err))
        return false;
    return g_key_file_load_from_bytes(survey->facts, output, 0, NULL) ||
           fail(err, "%s gave no report on itself that can be read", machine->name);
}

static bool is_enrolled(const struct survey *survey, const char *list)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(survey->signer->certificate, &size);
    g_autoptr(GString) ours = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(ours, "%02x", bytes[i]);
    g_autofree char *theirs = fact(survey, list);
    return strstr(theirs, ours->str);
}

static bool explain_enrolling(const struct machine *machine, const struct signer *signer,
                              struct error *err)
{
    g_autofree char *certificate = words_join((char *[]){signer->certificate_path, NULL});
    return fail(err,
                "%s has Secure Boot on, and has not enrolled your key. Do that once:\n"
                "  openssl x509 -in %s -outform DER -out baremeter.cer\n"
                "  sudo mokutil --import baremeter.cer    # on that machine; choose a password\n"
                "Then reboot it, and at its console choose \"Enroll MOK\" and give that password",
                machine->name, certificate);
}

/* A refused image would leave the machine at a dialog on its console, so we find out first. */
static bool choose_trust(const struct machine *machine, const struct boot *boot,
                         struct survey *survey, struct error *err)
{
    if (!is_so(survey, "secure"))
        return true;
    survey->signer = signer_open(job_text(boot->options, &once_options.sign, NULL), err);
    if (!survey->signer)
        return fail_within(err, "%s", machine->name);
    if (is_enrolled(survey, "firmware_keys"))
        return true;
    survey->shim = fact(survey, "shim");
    if (!*survey->shim)
        return fail(err, "%s has Secure Boot on and no shim: add %s to its firmware's db",
                    machine->name, survey->signer->certificate_path);
    return is_enrolled(survey, "owner_keys") || explain_enrolling(machine, survey->signer, err);
}

static bool check_arch(const struct machine *machine, const struct boot *boot,
                       const struct survey *survey, struct error *err)
{
    g_autofree char *arch = fact(survey, "arch");
    return g_str_equal(arch, boot->arch) ||
           fail(err, "%s is %s, and these jobs are for %s: give --arch %s, and programs for it",
                machine->name, arch, boot->arch, arch);
}

static bool check_room(const struct machine *machine, const struct survey *survey, GBytes *image,
                       struct error *err)
{
    const uint64_t free_kib = g_key_file_get_uint64(survey->facts, "machine", "free_kib", NULL);
    const uint64_t needed_kib = g_bytes_get_size(image) / 1024 + SPARE_KIB;
    return free_kib >= needed_kib ||
           fail(err,
                "the EFI partition of %s has %" PRIu64 " KiB free, and this run needs %" PRIu64,
                machine->name, free_kib, needed_kib);
}

static void show(const struct machine *machine, const struct boot *boot,
                 const struct survey *survey, GBytes *image)
{
    const size_t jobs = boot->plan->jobs->len;
    g_autofree char *home = fact(survey, "home");
    g_autofree char *size = g_format_size_full(g_bytes_get_size(image), G_FORMAT_SIZE_IEC_UNITS);
    complain("this reboots %s, which ends all that runs there. It will:\n"
             "  write %s to %s%s\n"
             "  boot that once, by BootNext; the boot order stays as it is\n"
             "  run %zu job%s, and reset the machine if one takes over %" PRIu64
             " s (--boot deadline=S)\n"
             "  boot Linux again, and %s the log and remove what it added",
             machine->name, size, home, survey->signer ? ", signed with your key" : "", jobs,
             jobs == 1 ? "" : "s", launch_deadline_s(boot),
             machine->ssh ? "fetch" : "let baremeter report fetch");
    if (jobs > 1 && machine->ssh)
        fputs("  after a job that hangs, reboot again for the jobs that follow it\n", stderr);
}

/* On the terminal itself, since standard input may be the jobs' or the task's. */
static bool ask(struct capture *capture, struct error *err)
{
    const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return fail(err, "there is no terminal to ask on: give --yes to go ahead");
    static const char question[] = "Reboot it now? [y/N] ";
    char answer[64] = "";
    write_all(terminal, question, strlen(question));
    capture_read(capture, terminal, answer, sizeof answer - 1, err);
    close(terminal);
    return g_regex_match_simple("^\\s*y(es)?\\s*$", answer, G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
           fail(err, "nothing was changed");
}

/* After a power cut or a Ctrl-C. That run's log may be the only copy of hours of work. */
static bool clear_leftovers(const struct machine *machine, const struct boot *boot,
                            struct error *err)
{
    g_autoptr(GBytes) log = machine_fetch(machine, NULL, err);
    if (!log)
        return false;
    if (g_bytes_get_size(log)) {
        g_autofree char *directory =
            g_path_get_dirname(job_text(boot->options, &boot_options.output, "."));
        g_autofree char *path = g_build_filename(directory, "recovered-XXXXXX.log", NULL);
        const int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
        if (fd < 0 || !write_all(fd, g_bytes_get_data(log, NULL), g_bytes_get_size(log)) ||
            close(fd))
            return fail(err, "cannot save an earlier run's log as %s: %s", path, strerror(errno));
        complain("an earlier run left its log on %s: it is now %s", machine->name, path);
    }
    return !machine_step(machine, (const char *[]){"clean", NULL}, NULL, NULL, err);
}

static bool install(const struct machine *machine, const struct boot *boot,
                    const struct survey *survey, GBytes *image, struct error *err)
{
    if (is_so(survey, "leftovers") && !clear_leftovers(machine, boot, err))
        return false;
    g_autofree char *bytes = g_strdup_printf("%zu", g_bytes_get_size(image));
    /* shim starts what is beside it under GRUB's name. */
    g_autofree char *name = survey->shim
                                ? g_strdup_printf("grub%s.efi", image_efi_suffix(boot->arch))
                                : g_strdup("baremeter.efi");
    const char *const words[] = {"install", bytes, name, survey->shim, NULL};
    if (!machine_step(machine, words, image, NULL, err) &&
        (!signals_interrupts() || fail(err, "interrupted")))
        return true;
    g_autofree char *boot_id = fact(survey, "boot_id");
    machine_clean(machine, boot_id);
    return false;
}

/* NULL if the run cannot or must not go ahead. It changes nothing on the machine. */
static GBytes *agree_on_image(const struct machine *machine, const struct boot *boot,
                              struct survey *survey, struct capture *capture, struct error *err)
{
    if (!probe(machine, survey, err) || !check_arch(machine, boot, survey, err) ||
        !choose_trust(machine, boot, survey, err))
        return NULL;
    /* A UART with no cable would still take 90 s for each megabyte. */
    g_autofree char *keys =
        g_strdup_printf("serial=off save=on save-in=" HOME " end=reboot deadline=%" PRIu64 " %s",
                        launch_deadline_s(boot), boot->keys);
    g_autoptr(GBytes) image =
        image_application(boot->plan, boot->first_job, keys, survey->signer, err);
    if (!image || !check_room(machine, survey, image, err))
        return NULL;
    if (!boot->first_job)
        show(machine, boot, survey, image);
    const bool agreed =
        boot->first_job || job_has(boot->options, &once_options.yes) || ask(capture, err);
    return agreed ? g_steal_pointer(&image) : NULL;
}

char *launch_prepare(const struct machine *machine, const struct boot *boot,
                     struct capture *capture, struct error *err)
{
    struct survey survey = {.facts = g_key_file_new()};
    g_autoptr(GBytes) image = agree_on_image(machine, boot, &survey, capture, err);
    if (!image && !boot->first_job)
        capture_refuse(capture);
    char *boot_id =
        image && install(machine, boot, &survey, image, err) ? fact(&survey, "boot_id") : NULL;
    g_key_file_unref(survey.facts);
    signer_free(survey.signer);
    g_free(survey.shim);
    return boot_id;
}

/* The reboot may well cut the connection before the step has ended. */
bool launch_reboot(const struct machine *machine, const char *boot_id, struct error *err)
{
    if (machine_step(machine, (const char *[]){"reboot", NULL}, NULL, NULL, err) != REPLY_FAILED ||
        signals_interrupts())
        return true;
    machine_clean(machine, boot_id);
    return false;
}

bool launch_explain_no_log(const struct machine *machine, struct error *err)
{
    return fail(err,
                "%s is back, but baremeter saved no log: the firmware skipped or refused it, or it "
                "failed as it started. Watch the machine's screen, or its serial port with --boot "
                "serial=auto",
                machine->name);
}
