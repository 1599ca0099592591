#include "host/plan/command.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/fold.h"

REGISTRY(host_commands, host_command);

const struct host_command *host_command_find(const char *name)
{
    static const struct host_command no_hooks;
    for (size_t i = 0; i < REGISTRY_COUNT(host_commands); i++)
        if (!strcmp(REGISTRY_AT(host_commands, i)->name, name))
            return REGISTRY_AT(host_commands, i);
    return &no_hooks;
}

void complain(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    /* A sentence may quote names from a file or a log, which must not drive the terminal. */
    for (char *c = text; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n')
            *c = '?';
    fflush(stdout);
    fold_write("baremeter: ", text, 2, terminal_columns(stderr), stderr);
}

bool output_flush(struct error *err)
{
    const bool written = !fflush(stdout) && !ferror(stdout);
    clearerr(stdout); /* so that it is said once */
    return written || fail(err, "cannot write to standard output: %s", strerror(errno));
}
