/* Reads a saved capture into a report. */
#include <errno.h>
#include <inttypes.h>

#include "host/report/report.h"
#include "lib/log/log.h"

static bool read_capture(struct report *report, FILE *file)
{
    struct log_reader *reader = log_reader_new(&(struct log_handlers){
        .record = report_add_record, .damage = report_add_damage, .context = report});
    char bytes[1 << 16];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        log_reader_feed(reader, bytes, size);
    const int cause = errno;
    log_reader_finish(reader);
    errno = cause;
    return !ferror(file);
}

static bool keep_one_job(struct report *report, unsigned number, struct error *err)
{
    if (number > report->jobs->len)
        return fail(err, "there is no job %u: the last is %u", number, report->jobs->len);
    struct report_job *job = g_ptr_array_steal_index(report->jobs, number - 1);
    g_ptr_array_set_size(report->jobs, 0);
    g_ptr_array_add(report->jobs, job);
    return true;
}

static uint64_t newest_format(const struct report *report)
{
    uint64_t newest = 0;
    for (guint i = 0; i < report->boots->len; i++) {
        const struct report_boot *boot = report->boots->pdata[i];
        newest = MAX(newest, log_get_count(boot->header, "format"));
    }
    return newest;
}

bool report_load(struct report *report, const char *path, struct error *err)
{
    const bool piped = g_str_equal(path, "-");
    const char *const name = piped ? "standard input" : path;
    FILE *file = piped ? stdin : fopen(path, "rbe");
    const bool read = file && read_capture(report, file);
    if (!read)
        fail(err, "cannot read %s: %s", name, g_strerror(errno));
    if (file && !piped)
        fclose(file);
    if (!read)
        return false;
    if (report->boots->len == 0)
        return fail(err, "%s: %s", name, (const char *)report->damage->pdata[0]);
    if (newest_format(report) > LOG_FORMAT)
        return fail(err,
                    "%s has log format %" PRIu64 ", and this baremeter reads up to %d: upgrade it",
                    name, newest_format(report), LOG_FORMAT);
    return !report->settings.job || keep_one_job(report, report->settings.job, err);
}
