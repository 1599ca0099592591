/* repeat_samples TIMES <LOG: writes the log again, with each `samples` record that many times. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "lib/log/log.h"

struct copier {
    struct log_writer log;
    long times;
};

static void copy(void *context, const char *type, json_t *record)
{
    struct copier *copier = context;
    json_object_del(record, "crc");
    for (long left = strcmp(type, "samples") ? 1 : copier->times; left > 0; left--)
        log_record(&copier->log, type, json_incref(record));
}

static void refuse(void *context, const char *what)
{
    (void)context;
    errx(1, "%s", what);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: repeat_samples TIMES <LOG");
    struct copier copier = {{.out = stdout}, strtol(argv[1], NULL, 10)};
    struct log_reader *reader = log_reader_new(
        &(struct log_handlers){.record = copy, .damage = refuse, .context = &copier});
    char bytes[1 << 16];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        log_reader_feed(reader, bytes, size);
    return !log_reader_finish(reader);
}
