#include "user/monitor/serve/terminal.h"

#include <string.h>

#include "lib/serial/frame.h"
#include "lib/serial/service.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/serve/uploads.h"

#define CONTROL(letter) ((letter) - '@')
#define ESCAPE          0x1b
#define DELETE          0x7f
#define MAX_LINE_BYTES  4095

struct line {
    char text[MAX_LINE_BYTES + 1];
    size_t length;
    bool too_long;
};

static struct line line, previous;

static void help(const char *name)
{
    const struct command *command = name ? command_find(name) : NULL;
    if (command) {
        command_help(command, stdout);
        return;
    }
    puts("Type a job as on the tool's command line, without \"baremeter\":");
    command_list(stdout);
    puts("Or one of these:\n"
         "  help JOB     show a job's options\n"
         "  files        list the files that the tool has sent\n"
         "  reboot\n"
         "  poweroff\n"
         "For example: record -n 2000 builtin:spin");
}

static bool asks_for_help(char *const *words)
{
    struct job *job = job_parse(words, &(struct error){""});
    const bool asks = job && job->wants_help;
    job_free(job);
    return asks;
}

static void run_words(char *const *words)
{
    if (!strcmp(words[0], "help") || !strcmp(words[0], "?")) {
        help(words[1]);
    } else if (!strcmp(words[0], "files")) {
        uploads_list(stdout);
    } else if (!strcmp(words[0], "reboot") || !strcmp(words[0], "poweroff")) {
        backend->power(*words[0] == 'r' ? ABI_REBOOT : ABI_POWER_OFF);
    } else if (!command_find(words[0]) && !strchr(words[0], ';')) {
        puts("There is no such job: type help.");
    } else if (asks_for_help(words)) {
        help(words[0]);
    } else {
        monitor_open_log(stdout);
        monitor_run_jobs(line.text, line.length);
        monitor_close_log();
    }
}

static void run_line(void)
{
    putchar('\n');
    fflush(stdout);
    line.text[line.length] = '\0';
    struct error err;
    char **words = words_split(line.text, &err);
    if (line.too_long)
        printf("A typed line may have at most %d bytes.\n", MAX_LINE_BYTES);
    else if (!words)
        log_text(&(struct log_writer){.out = stdout}, "%s", err.text);
    else if (words[0] && *words[0] != '#')
        run_words(words);
    if (words)
        words_free(words);
    if (line.length)
        previous = line;
    line = (struct line){0};
    fputs(SERVICE_PROMPT, stdout);
}

static void erase_character(void)
{
    if (!line.length)
        return;
    while (--line.length && (line.text[line.length] & 0xc0) == 0x80)
        continue;
    fputs("\b \b", stdout);
}

static void replace_line(const struct line *with)
{
    while (line.length)
        erase_character();
    line = *with;
    fwrite(line.text, 1, line.length, stdout);
}

/* Takes the bytes of a cursor or function key. Up recalls the previous line. */
static bool in_escape(char byte)
{
    static size_t length;
    if (byte == ESCAPE || !length || (uint8_t)byte < ' ') {
        length = byte == ESCAPE;
        return length;
    }
    if (length++ == 1 ? byte == '[' || byte == 'O' : byte < '@')
        return true;
    if (length > 2 && byte == 'A')
        replace_line(&previous);
    length = 0;
    return true;
}

static void edit(char byte)
{
    if (byte == '\r' || byte == '\n') {
        run_line();
    } else if (byte == '\b' || byte == DELETE) {
        erase_character();
    } else if (byte == CONTROL('U') || byte == CONTROL('C')) {
        replace_line(&(struct line){0});
    } else if ((uint8_t)byte >= ' ' || byte == '\t') {
        line.too_long |= line.length == MAX_LINE_BYTES;
        if (!line.too_long)
            putchar(line.text[line.length++] = (char)(byte == '\t' ? ' ' : byte));
    }
}

/* The tool's frames pass here until one is whole. */
static bool in_frame;

void terminal_key(char byte)
{
    static char last;
    const bool ends_crlf = last == '\r' && byte == '\n';
    last = byte;
    if (in_frame || (byte == FRAME_START && !line.length))
        in_frame = byte != '\r' && byte != '\n';
    else if (!ends_crlf && !in_escape(byte))
        edit(byte);
    fflush(stdout);
}

void terminal_prompt(void)
{
    line = (struct line){0};
    in_frame = false;
    fputs("\n" SERVICE_PROMPT, stdout);
    fflush(stdout);
}
