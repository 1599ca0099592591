#include "host/os/tool.h"

#include <glib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/os/system.h"

char *tool_name(const char *arch, const char *name)
{
    g_autofree char *host = system_arch();
    return g_str_equal(arch, host) ? g_strdup(name)
                                   : g_strdup_printf("%s-linux-gnu-%s", arch, name);
}

bool fail_with_status(const char *program, int status, struct error *err)
{
    if (WIFSIGNALED(status))
        return fail(err, "%s was killed by signal %d (%s)", program, WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    return fail(err, "%s exited with status %d", program, WEXITSTATUS(status));
}

static void output_to_stderr(void *unused)
{
    (void)unused;
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool tool_run(const struct tool *tool, struct error *err)
{
    g_auto(GStrv) environment = tool->output || tool->messages
                                    ? g_environ_setenv(g_get_environ(), "LC_ALL", "C", true)
                                    : NULL;
    g_autoptr(GError) error = NULL;
    int status;
    if (!g_spawn_sync(tool->directory, (char **)tool->argv, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                      tool->output ? NULL : output_to_stderr, NULL, tool->output, tool->messages,
                      &status, &error))
        return fail(err, "%s", error->message);
    return status == 0 || fail_with_status(tool->argv[0], status, err);
}
