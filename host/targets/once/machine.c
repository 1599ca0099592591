#include "host/targets/once/machine.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/embed.h"
#include "host/os/memory_file.h"
#include "host/os/tool.h"
#include "host/plan/command.h"

#define SSH_FAILED 255
#define ANSWER     "baremeter-once answers:\n"

const struct machine this_machine = {.name = "this machine"};

EMBED(steps_script, "host/targets/once/steps.sh");
extern const char steps_script[];

/* The script comes first on standard input, so the login shell has only this one line to parse. */
#define BOOTSTRAP                                                                                  \
    "script=$(dd bs=1 count=%zu 2>/dev/null); test $(id -u) = 0 || sudo=\"%s\"; "                  \
    "exec $sudo sh -c \"$script\" steps \"$@\""

static GBytes *contents(int fd)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

static char *as_text(GBytes *bytes)
{
    return g_strstrip(g_strndup(g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes)));
}

static enum reply spawn(const struct machine *machine, char **argv, const int streams[3],
                        struct error *err)
{
    g_autoptr(GError) error = NULL;
    GPid pid;
    int status = 0;
    if (!g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                NULL, NULL, &pid, streams[0], streams[1], streams[2], &error)) {
        fail(err, "%s", error->message);
        return REPLY_FAILED;
    }
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return REPLY_DONE;

    g_autoptr(GBytes) messages = contents(streams[2]);
    g_autofree char *said = as_text(messages);
    if (!*said)
        fail_with_status(argv[0], status, err);
    else
        fail(err, "%s%s", said,
             strstr(said, "sudo")
                 ? "\nThis needs root there, or sudo that asks no password over ssh"
                 : "");
    fail_within(err, "%s", machine->name);
    return machine->ssh && WEXITSTATUS(status) == SSH_FAILED ? REPLY_NONE : REPLY_FAILED;
}

static enum reply run(const struct machine *machine, char **command, const GString *input,
                      GBytes **output, struct error *err)
{
    g_autofree char *line = words_join(command);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)(machine->ssh ? machine->ssh : command));
    if (machine->ssh)
        g_strv_builder_add(builder, line);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    const int streams[] = {memory_file(input->str, input->len, err), memory_file("", 0, err),
                           memory_file("", 0, err)};
    const bool ready = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0;
    lseek(streams[0], 0, SEEK_SET);
    const enum reply reply = ready ? spawn(machine, argv, streams, err) : REPLY_FAILED;
    if (reply == REPLY_DONE)
        *output = contents(streams[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++)
        close(streams[i]);
    return reply;
}

enum reply machine_step(const struct machine *machine, const char *const *words, GBytes *input,
                        GBytes **output, struct error *err)
{
    g_autoptr(GString) stream = g_string_new(steps_script);
    g_autofree char *bootstrap =
        g_strdup_printf(BOOTSTRAP, stream->len, machine->ssh ? "sudo -n" : "sudo");
    if (input)
        g_string_append_len(stream, g_bytes_get_data(input, NULL), (gssize)g_bytes_get_size(input));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sh", "-c", bootstrap, "sh", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autoptr(GBytes) all = NULL;
    const enum reply reply = run(machine, command, stream, &all, err);
    if (reply != REPLY_DONE)
        return reply;

    size_t size;
    const char *bytes = g_bytes_get_data(all, &size);
    const char *mark = size ? memmem(bytes, size, ANSWER, strlen(ANSWER)) : NULL;
    if (!mark) {
        fail(err, "%s did not run our shell script: does its login give a shell?", machine->name);
        return REPLY_FAILED;
    }
    const size_t start = (size_t)(mark - bytes) + strlen(ANSWER);
    if (output)
        *output = g_bytes_new_from_bytes(all, start, size - start);
    return REPLY_DONE;
}

char *machine_boot_id(const struct machine *machine, struct error *err)
{
    g_autoptr(GString) nothing = g_string_new(NULL);
    g_autoptr(GBytes) output = NULL;
    const char *const command[] = {"cat", "/proc/sys/kernel/random/boot_id", NULL};
    run(machine, (char **)command, nothing, &output, err);
    if (!output)
        return NULL;
    /* A login script may print lines of its own first. */
    g_autofree char *text = as_text(output);
    const char *newline = strrchr(text, '\n');
    return g_strdup(newline ? newline + 1 : text);
}

GBytes *machine_fetch(const struct machine *machine, const char *boot_id, struct error *err)
{
    GBytes *log = NULL;
    machine_step(machine, (const char *[]){"fetch", boot_id, NULL}, NULL, &log, err);
    return log;
}

void machine_clean(const struct machine *machine, const char *boot_id)
{
    struct error why;
    if (machine_step(machine, (const char *[]){"clean", boot_id, NULL}, NULL, NULL, &why))
        complain("warning: the next run will have to clean up: %s", why.text);
}
