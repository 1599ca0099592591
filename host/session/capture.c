#include "host/session/capture.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "host/os/signals.h"
#include "host/os/write_all.h"
#include "host/session/viewer.h"
#include "lib/base/text.h"
#include "lib/job/options.h"
#include "lib/log/log.h"
#include "lib/serial/service.h"

#define LAST_WORDS_BYTES 2048
#define MOST_UNREAD      16 /* records of output, once its reader has gone */
#define ANSWER_S         5  /* of silence, after Ctrl-C has asked a `record` to end */
#define ASK_AGAIN_S      2  /* since a line may drop the request */

struct capture {
    struct log_file *file;
    struct log_reader *reader;
    struct viewer viewer;
    struct file_server *files;
    void (*diverted)(const struct job *job, const char *type, json_t *record);
    GString *last_words;        /* the text since the latest record */
    struct log_writer position; /* what the monitor would stamp on its next record */
    bool closed;                /* the `end` record came */
    bool ended;
    bool panicked;
    unsigned unread;
    bool silenced; /* the cause of a cut is known, so the reader need not name it */

    int input;        /* or -1 */
    size_t asked_job; /* the viewer's next_job at Ctrl-C; 0 if we have not asked */
    int64_t first_ask_us, ask_us;
};

/* A task that would print for ever ends with its reader, as it would on Linux. */
static bool is_interrupted(const struct capture *capture)
{
    return signals_interrupts() || capture->unread > MOST_UNREAD;
}

/* A job that the monitor refuses has measured nothing. */
static bool worth_keeping(const char *type, const json_t *record)
{
    if (!strcmp(type, "done"))
        return log_get_count(record, "status") != STATUS_REFUSED;
    return !g_strv_contains((const char *[]){"log", "job", "note", "task", "end", NULL}, type);
}

static void on_record(void *context, const char *type, json_t *record)
{
    struct capture *capture = context;
    g_string_truncate(capture->last_words, 0);
    capture->position.seq = log_get_count(record, "seq") + 1;
    capture->position.job = log_get_count(record, "job");
    if (worth_keeping(type, record))
        log_file_keep(capture->file);
    if (capture->diverted)
        capture->diverted(capture_job(capture), type, record);
    else
        viewer_record(&capture->viewer, type, record);
    capture->unread += signals_reader_has_gone() && !strcmp(type, "output");
    if (!strcmp(type, "end")) {
        capture->closed = true;
        capture->ended = !log_get_flag(record, "last_word");
    }
}

static void on_damage(void *context, const char *what)
{
    struct capture *capture = context;
    capture->viewer.status = MAX(capture->viewer.status, STATUS_FAILED);
    if (!capture->silenced)
        complain("%s", what);
}

static void on_text(void *context, const char *line)
{
    struct capture *capture = context;
    const bool panic = text_begins(line, LOG_PANIC);
    viewer_text(&capture->viewer, line);
    if (*line && (panic || capture->last_words->len < LAST_WORDS_BYTES))
        g_string_append_printf(capture->last_words, "\n  %s", line);
    capture->panicked |= panic;
    capture->ended |= capture->closed && *line;
}

struct capture *capture_new(const struct plan *plan, const char *target, size_t first_job,
                            struct log_file *file)
{
    struct capture *capture = g_new(struct capture, 1);
    *capture = (struct capture){
        .file = file,
        .files = file_server_new(plan),
        .input = -1,
        .reader = log_reader_new(&(struct log_handlers){on_record, on_damage, on_text, capture}),
        .viewer = {.plan = plan, .target = target, .first_job = first_job, .next_job = first_job},
        .last_words = g_string_new(NULL),
    };
    return capture;
}

void capture_feed(struct capture *capture, const void *bytes, size_t size)
{
    log_file_write(capture->file, bytes, size);
    log_reader_feed(capture->reader, bytes, size);
}

bool capture_ended(const struct capture *capture)
{
    return capture->ended || capture->file->failure;
}

struct file_server *capture_files(const struct capture *capture)
{
    return capture->files;
}

const struct job *capture_job(const struct capture *capture)
{
    const GArray *jobs = capture->viewer.plan->jobs;
    const uint64_t number = capture->position.job, first = capture->viewer.first_job;
    return number && number <= jobs->len - first
               ? g_array_index(jobs, struct plan_job, first + number - 1).job
               : NULL;
}

void capture_divert(struct capture *capture,
                    void (*record)(const struct job *job, const char *type, json_t *record))
{
    capture->diverted = record;
}

void capture_refuse(struct capture *capture)
{
    capture->viewer.status = STATUS_REFUSED;
}

static double silence_limit(const struct viewer *viewer)
{
    if (job_has(viewer->plan->options, &boot_options.silence) || !viewer->in_job)
        return (double)job_number(viewer->plan->options, &boot_options.silence, 0) / 1e9;
    return g_array_index(viewer->plan->jobs, struct plan_job, viewer->next_job - 1).silence_s;
}

void capture_set_input(struct capture *capture, int fd)
{
    capture->input = fd;
}

/* The first Ctrl-C asks a `record` to end. Returns whether its end is still worth waiting for. */
static bool ask_to_end(struct capture *capture, double silent_s)
{
    const struct viewer *viewer = &capture->viewer;
    const int64_t now_us = g_get_monotonic_time();
    if (signals_interrupts() != 1 || capture->input < 0)
        return false;
    if (!capture->asked_job) {
        if (!viewer->in_job || strcmp(viewer->view.job->command->name, "record") != 0)
            return false;
        complain("ending the recording; Ctrl-C again cuts it short");
        capture->asked_job = viewer->next_job;
        capture->first_ask_us = now_us;
    }
    if (viewer->in_job && now_us >= capture->ask_us) {
        write_all(capture->input, SERVICE_INTERRUPT, strlen(SERVICE_INTERRUPT));
        capture->ask_us = now_us + (int64_t)ASK_AGAIN_S * G_USEC_PER_SEC;
    }
    return viewer->next_job == capture->asked_job &&
           MIN(silent_s, (double)(now_us - capture->first_ask_us) / G_USEC_PER_SEC) < ANSWER_S;
}

bool capture_may_wait(struct capture *capture, double silent_s, struct error *err)
{
    const double limit = silence_limit(&capture->viewer);
    if (is_interrupted(capture) && !ask_to_end(capture, silent_s))
        return fail(err, "interrupted");
    if (capture->panicked)
        return fail(err, "the kernel panicked");
    return limit <= 0 || silent_s <= limit ||
           fail(err, "the target printed nothing for %g s", limit);
}

ssize_t capture_read(struct capture *capture, int fd, void *bytes, size_t size, struct error *err)
{
    const int64_t start = g_get_monotonic_time();
    for (double silent_s = 0; capture_may_wait(capture, silent_s, err);) {
        /* In slices, so that a signal just before the poll is still seen. */
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 100) > 0) {
            ssize_t count = read(fd, bytes, size);
            if (count >= 0)
                return count;
            if (errno != EINTR && errno != EAGAIN) {
                fail(err, "cannot read from the target: %s", strerror(errno));
                return -1;
            }
        }
        silent_s = (double)(g_get_monotonic_time() - start) / 1e6;
    }
    return -1;
}

/* Gives the job its result and the log its end, so that reports show a row and no damage. */
static void close_wrecked(struct capture *capture, const char *why)
{
    const struct viewer *viewer = &capture->viewer;
    struct log_writer log = capture->position;
    struct text records;
    log.out = text_open(&records);
    fputc('\n', log.out);
    log_record(&log, "result", viewer->host->wrecked(viewer->view.job, why));
    log_record(&log, "done", json_pack("{si}", "status", STATUS_FAILED));
    log.job = 0;
    log_record(
        &log, "end",
        json_pack("{sisb}", "status", (int)MAX(viewer->status, STATUS_FAILED), "wrecked", 1));
    text_close(&records);
    capture_feed(capture, records.bytes, records.size);
    free(records.bytes);
}

struct capture_outcome capture_finish(struct capture *capture, const char *failure)
{
    struct viewer *viewer = &capture->viewer;
    const bool cut_in_job = viewer->in_job;
    const bool wrecked = failure && cut_in_job && !is_interrupted(capture);
    g_autofree char *last_words = g_strdup(capture->last_words->str);

    capture->silenced = failure || capture->file->failure;
    if (wrecked && viewer->host->wrecked)
        close_wrecked(capture, failure);
    const bool whole = log_reader_finish(capture->reader) && !failure;
    if (cut_in_job)
        log_file_keep(capture->file);
    viewer_close(viewer);

    const char *introduction = *last_words ? ". Its last words:" : "";
    if (failure && cut_in_job && viewer->plan->jobs->len > 1)
        complain("job %zu: %s%s%s", viewer->next_job, failure, introduction, last_words);
    else if (failure)
        complain("%s%s%s", failure, introduction, last_words);

    const struct capture_outcome outcome = {
        .status = MAX(viewer->status, whole ? STATUS_GOOD : STATUS_FAILED),
        .wrecked = wrecked,
        .next_job = viewer->next_job,
    };
    file_server_free(capture->files);
    g_string_free(capture->last_words, true);
    g_free(capture);
    return outcome;
}
