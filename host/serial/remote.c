#include "host/serial/remote.h"

#include <errno.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "host/plan/command.h"
#include "host/serial/pack.h"
#include "host/serial/request.h"
#include "host/serial/upload.h"
#include "lib/files/protocol.h"
#include "lib/job/options.h"
#include "lib/log/log.h"

#define DEFAULT_BAUD 115200

OPTION_TABLE(line_options, baud);
const union line_options line_options = {
    .baud = {"baud", 0, OPTION_NUMBER, "N", "the speed of a serial target's line (default 115200)",
             300, 4000000},
};

BOOT_OPTIONS(line_options);

bool remote_usable(const struct boot *boot, struct error *why)
{
    static const struct option_spec *const options[] = {&boot_options.cpus, &boot_options.memory,
                                                        &boot_options.boot, &boot_options.qemu,
                                                        &boot_options.qemu_args};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (job_has(boot->options, options[i]))
            return fail(why, "--%s cannot change a machine that is already booted",
                        options[i]->name);
    return true;
}

uint64_t remote_baud(const struct boot *boot)
{
    return job_number(boot->options, &line_options.baud, DEFAULT_BAUD);
}

static bool suits(const json_t *hello, const struct boot *boot, struct error *err)
{
    if (log_get_count(hello, "version") != SERVICE_VERSION)
        return fail(err, "the machine runs another release of baremeter: boot it from an image "
                         "that this one wrote");
    const char *arch = log_find_text(hello, "arch");
    return !g_strcmp0(arch, boot->arch) ||
           fail(err, "the jobs are built for %s, and the machine is %s: give --arch", boot->arch,
                arch ? arch : "unknown");
}

static bool prepare(struct uploader *uploader, struct error *err)
{
    GBytes *hello = request_new(REQUEST_HELLO, (const char *[]){SERVICE_HAS_FILES, NULL}, NULL);
    g_autofree char *reply = request_ask(uploader->line, hello, NULL, err);
    uploader->hello = reply ? json_loads(reply, 0, NULL) : NULL;
    return reply && suits(uploader->hello, uploader->boot, err) && upload_plan(uploader, err);
}

/* A file goes as an upload, so that the machine has it for later runs too. */
static bool answer(struct uploader *uploader, const char *request, size_t size, struct error *err)
{
    struct capture *capture = uploader->line->capture;
    struct file_reply reply =
        file_server_answer(capture_files(capture), capture_job(capture), request, size);
    if (!reply.error && *request == FILE_READ) {
        g_autofree char *path = g_strconcat(FILE_PREFIX, request + FILE_TEXT_AT, NULL);
        const bool sent = upload_file(uploader, &(struct plan_file){path, reply.bytes, false}, err);
        g_bytes_unref(reply.bytes);
        reply.bytes = g_bytes_new(NULL, 0);
        if (!sent) {
            fail_within(err, "cannot send %s", request + FILE_TEXT_AT);
            /* No other message can follow one that is half sent. */
            if (uploader->line->link.sending) {
                file_reply_clear(&reply);
                return false;
            }
            complain("%s", err->text);
            reply.error = EIO;
        }
    }
    g_autofree char *error = g_strdup_printf("%d", reply.error);
    g_autoptr(GBytes) packed = pack_difference(reply.bytes, NULL);
    g_autoptr(GBytes) message = request_new(REQUEST_ANSWER, (const char *[]){error, NULL}, packed);
    file_reply_clear(&reply);
    return line_send(uploader->line, message, NULL, err);
}

static bool take_log(z_stream *stream, GBytes *message, struct capture *capture, struct error *err)
{
    size_t size;
    const Bytef *bytes = g_bytes_get_data(message, &size);
    if (!size || *bytes != MESSAGE_LOG)
        return request_reply(message, err) && fail(err, "the machine did not close its log");
    stream->next_in = bytes + 1;
    stream->avail_in = (uInt)size - 1;
    do {
        Bytef text[1 << 14];
        stream->next_out = text;
        stream->avail_out = sizeof text;
        int status = inflate(stream, Z_SYNC_FLUSH);
        if (status != Z_OK && status != Z_BUF_ERROR)
            return fail(err, "the machine's log cannot be decompressed");
        capture_feed(capture, text, sizeof text - stream->avail_out);
    } while (!stream->avail_out);
    return true;
}

static bool run_jobs(struct uploader *uploader, struct error *err)
{
    struct line *line = uploader->line;
    const struct boot *boot = uploader->boot;
    g_autoptr(GBytes) jobs = plan_job_text(boot->plan, boot->first_job);
    g_autoptr(GBytes) packed = pack_difference(jobs, NULL);
    g_autoptr(GBytes) request = request_new(REQUEST_RUN, NULL, packed);
    z_stream stream = {0};
    bool ok = (inflateInit(&stream) == Z_OK || fail(err, "out of memory")) &&
              line_send(line, request, "jobs", err);
    while (ok && !capture_ended(line->capture)) {
        g_autoptr(GBytes) message = line_receive(line, true, err);
        size_t size = 0;
        const char *bytes = message ? g_bytes_get_data(message, &size) : NULL;
        ok = size && *bytes == MESSAGE_ASK
                 ? answer(uploader, bytes + 1, size - 1, err)
                 : message && take_log(&stream, message, line->capture, err);
    }
    inflateEnd(&stream);
    return ok;
}

bool remote_run(int fd, const char *name, const struct boot *boot, struct capture *capture,
                struct error *err)
{
    struct line line;
    line_open(&line, fd, name, remote_baud(boot), capture);
    struct uploader uploader = {.line = &line, .boot = boot};
    bool ok = line_connect(&line, err) && prepare(&uploader, err) && run_jobs(&uploader, err);
    json_decref(uploader.hello);
    file_server_tell(capture_files(capture), "the machine got");
    line_close(&line);
    return ok;
}
