/*
 * A job is one command line. The host and the monitor parse it with the same tables.
 *
 * A command that runs on the target is three files, each of which registers itself:
 *   lib/commands/NAME.c       COMMAND: its options and help
 *   user/monitor/jobs/NAME.c  MONITOR_JOB: runs it (user/monitor/core/monitor.h)
 *   host/commands/NAME.c      HOST_COMMAND: prepares files, presents records (host/plan/command.h)
 * A command of the host alone has both COMMAND and HOST_COMMAND in host/commands/NAME.c.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/error.h"
#include "lib/base/registry.h"

#define JOB_FILE_MAX_JOBS 100000

/* Of a job, of a log and of the tool. */
enum status {
    STATUS_GOOD,
    STATUS_FAILED,
    STATUS_REFUSED, /* bad usage or input */
};

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_FILE,    /* text: a file that the host sends to the target under the same path */
    OPTION_PAIR,    /* text: NAME=VALUE */
    OPTION_NUMBER,  /* decimal, or hex with 0x */
    OPTION_SIZE,    /* a number of bytes, with K, M or G for powers of 1024 */
    OPTION_SECONDS, /* decimal seconds; its number is nanoseconds */
};

struct option_spec {
    const char *name; /* without dashes */
    char letter;      /* or 0 */
    enum option_kind kind;
    const char *value; /* what help calls the value */
    const char *help;  /* NULL hides the option: the host adds it when it rewrites a line */
    uint64_t min, max; /* of a number; a `max` of 0 sets no limit */
};

/*
 * Declares a table with a member for each option, in the order of the help. Code names an option as
 * `&TABLE.member`, so a misspelt one does not compile. The parser walks `TABLE.rows`.
 */
#define OPTION_TABLE(table, ...)                                                                   \
    extern const union table {                                                                     \
        struct {                                                                                   \
            struct option_spec __VA_ARGS__, end;                                                   \
        };                                                                                         \
        struct option_spec rows[sizeof(struct { char __VA_ARGS__, end; })];                        \
    } table

/* What --help says of it. */
#define PROGRAM_DETAILS                                                                            \
    "PROGRAM is an executable, a script, or a .c, .cc or .S file to compile with CC\n"             \
    "or CXX, CFLAGS and LDLIBS. It reads this host's files; what it writes stays on\n"             \
    "the target, but for --keep."

/* Options of a whole boot (-o, --target...). The host uses them; a job file may not hold them. */
#define BOOT_OPTIONS(table)                                                                        \
    static const struct option_spec *const registered_##table                                      \
        __attribute__((used, section("boot_option_tables"))) = (table).rows

#define COMMAND_IN_FILE 1u /* may stand in a job file */
#define COMMAND_BOOTS   2u /* takes the boot options */
#define COMMAND_JOB     (COMMAND_IN_FILE | COMMAND_BOOTS)
#define COMMAND_PROGRAM 4u /* the operands are PROGRAM [ARG...]: the first one ends the options */
/* Long options also take one dash, and any unique prefix, as with getopt_long_only. */
#define COMMAND_ONE_DASH 8u
/* Takes the boot options, so that a script can pass it a run's, but its help leaves them out. */
#define COMMAND_IGNORES_BOOT 16u

#define OPTION_TABLES(...) ((const struct option_spec *const[]){__VA_ARGS__, NULL})
#define ANY_OPERANDS       SIZE_MAX

struct job;

struct command {
    const char *name;
    const char *operands; /* for help: "PROGRAM [ARG...]" */
    const char *summary;  /* one line, lower case */
    const char *details;  /* more lines for --help, with no last newline; or NULL */
    const char *example;  /* without "baremeter " */
    unsigned flags;
    size_t min_operands, max_operands;
    const struct option_spec *const *options; /* OPTION_TABLES(...), or NULL; earlier ones win */
    bool (*check)(const struct job *job, struct error *err); /* after parsing; may be NULL */
};

#define COMMAND(object) REGISTER(commands, object)

const struct command *command_find(const char *name);
const struct option_spec *command_option(const struct command *command, const char *name);
void command_help(const struct command *command, FILE *out);
void command_list(FILE *out); /* a row each, sorted */
void help_print_row(const char *name, unsigned name_columns, const char *text, FILE *out);

/* For other forms of help: the commands by name, from NULL; and the options that help shows, the
 * command's own or the boot's. Both end with NULL. */
const struct command *command_after(const struct command *previous);
const struct option_spec *command_shown_option(const struct command *command, bool boot,
                                               size_t index);
const char *command_dashes(const struct command *command, bool boot);

struct setting {
    const struct option_spec *option;
    char *text; /* as given; NULL for a flag */
    uint64_t number;
    bool of_boot;
};

struct job {
    const struct command *command;
    char *line;               /* as the user wrote it, also after the host's rewriting */
    struct setting *settings; /* in the order given */
    size_t setting_count;
    char **operands; /* then NULL; each is malloc'ed, and the host may replace it */
    size_t operand_count;
    bool wants_help; /* -h or --help: nothing else was checked */
};

/* `words` ends with NULL, and begins with the command's name. */
struct job *job_parse(char *const *words, struct error *err);
/* A line of a job file, quoted as in the shell, with no expansion. Needs COMMAND_IN_FILE. */
struct job *job_parse_line(const char *line, struct error *err);
void job_free(struct job *job);

/* The last setting of an option wins. Options of one name are the same, in any table. */
bool job_has(const struct job *job, const struct option_spec *option);
const char *job_text(const struct job *job, const struct option_spec *option,
                     const char *otherwise);
uint64_t job_number(const struct job *job, const struct option_spec *option, uint64_t otherwise);
/* Walks a repeated option: the setting after `previous`, which is NULL at first. */
const struct setting *job_next(const struct job *job, const struct option_spec *option,
                               const struct setting *previous);

/* Rewriting. job_add() fails as the same option would on a command line. */
bool job_add(struct job *job, const struct option_spec *option, const char *text,
             struct error *err);
void job_remove(struct job *job, const struct option_spec *option);
/* One line for the monitor, without the boot options. It parses back to the same job. */
char *job_format(const struct job *job);

/* Words. Both lists end with NULL. */
char **words_split(const char *line, struct error *err);
char *words_join(char *const *words);
void words_free(char **words);

/*
 * Job files: a job a line, or several split by `;`. `#` begins a comment, and `\` at the end of a
 * line continues it. UTF-8 or, with a byte-order mark, UTF-16; any line ends.
 */
struct job_line {
    char *text;
    size_t number;
};

struct job_file {
    struct job_line *lines;
    size_t count;
};

bool job_file_read(struct job_file *file, const void *bytes, size_t size, struct error *err);
void job_file_free(struct job_file *file);
