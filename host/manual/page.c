/* The manual page, baremeter(1). */
#include <string.h>

#include "host/manual/manual.h"
#include "host/session/target.h"

static const char opening[] =
    ".TH BAREMETER 1 \"\" \"baremeter " BAREMETER_VERSION "\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "baremeter \\- measure code with the CPU's counters, on a tiny kernel\n"
    ".SH SYNOPSIS\n"
    ".B baremeter\n.I COMMAND\n.RI [ OPTION ...]\n.RI [ OPERAND ...]\n"
    ".SH DESCRIPTION\n"
    "baremeter boots a kernel with no timer tick, runs your Linux program\n"
    "on it, and reports what the CPU's performance counters saw.\n"
    "Each run saves a log, from which every report is made.\n"
    "Each number names its source: hardware, virtual, emulated, simulated, kernel, timer "
    "or linux.\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.BR CC \", \" CXX \", \" CFLAGS \", \" LDLIBS\n"
    "How a PROGRAM that is a source file is compiled.\n"
    ".TP\n.B COLUMNS\n"
    "The width of tables, in place of the terminal's.\n"
    ".TP\n.B DEBUGINFOD_URLS\n"
    "Servers that reports ask for missing debug information.\n"
    ".TP\n.B XDG_CACHE_HOME\n"
    "Where the emulator, programs' symbols and uploaded files are kept; by default\n"
    ".IR \\(ti/.cache .\n"
    ".SH EXIT STATUS\n"
    "0 if all went well, 1 if a job failed or the log is damaged, 2 for bad usage or input.\n"
    ".SH SEE ALSO\n"
    ".BR perf (1),\n.BR qemu\\-system (1),\n"
    "and the pages in\n.I share/doc/baremeter\nunder the installation's prefix.\n";

/* Every character stays itself, so that an example can be pasted into a shell. */
static void print_text(const char *text)
{
    static const char special[] = "\\-'`~^.";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha", "\\&."};
    for (const char *at = text; *at; at++) {
        const char *found = strchr(special, *at);
        if (found && (*at != '.' || at == text || at[-1] == '\n'))
            fputs(escapes[found - special], stdout);
        else
            putchar(*at);
    }
}

/* `before` and `after` are roff. */
static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_options(const struct command *command, bool boot)
{
    const struct option_spec *option;
    for (size_t i = 0; (option = command_shown_option(command, boot, i)); i++) {
        puts(".TP");
        if (option->letter)
            printf("\\fB\\-%c\\fR, ", option->letter);
        print_between("\\fB", command_dashes(command, boot), "");
        print_between("", option->name, "\\fR");
        if (option->kind != OPTION_FLAG)
            print_between(" \\fI", option->value, "\\fR");
        print_between("\n", option->help, "\n");
    }
}

static void print_command(const struct command *command)
{
    printf(".SS \"%s [OPTION...]", command->name);
    print_between(command->operands ? " " : "", command->operands ? command->operands : "", "\"\n");
    putchar(g_ascii_toupper(*command->summary));
    print_between("", command->summary + 1, ".\n");
    if (command_shown_option(command, true, 0))
        puts("It takes the options of the boot.");
    if (command->details)
        print_between(".PP\n", command->details, "\n");
    print_options(command, false);
    print_between(".PP\nExample:\n\\fBbaremeter ", command->example, "\\fR\n");
}

void manual_print_page(void)
{
    fputs(opening, stdout);
    puts(".SH COMMANDS");
    for (const struct command *command = NULL; (command = command_after(command));)
        print_command(command);

    puts(".SH OPTIONS OF THE BOOT");
    print_options(&(struct command){.flags = COMMAND_BOOTS}, true);

    print_between(".SH TARGETS\n.TP\n.B auto\n", MANUAL_AUTO, "\n");
    const struct target *target;
    for (size_t i = 0; (target = target_at(i)); i++) {
        printf(".TP\n\\fB%s\\fR%s\n", target->name, target->argument ? target->argument : "");
        print_between("", target->summary, "\n");
    }
    fputs(closing, stdout);
}
