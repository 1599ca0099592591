#include "user/monitor/serve/requests.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "lib/base/alloc.h"
#include "lib/serial/link.h"
#include "lib/serial/service.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/serve/asking.h"
#include "user/monitor/serve/port.h"
#include "user/monitor/serve/uploads.h"
#include "user/monitor/task/task.h"

/* What is left of a request. A NUL follows it. */
struct request {
    const char *at, *end;
};

static bool tool_runs_jobs, tool_has_files;

static void serve(const char *message, size_t size);

static const char *next_text(struct request *request)
{
    const char *text = request->at;
    request->at += strlen(text);
    request->at += request->at < request->end;
    return text;
}

static char *unpack_rest(const struct request *request, const char *base, size_t *size,
                         struct error *err)
{
    return uploads_unpack(base, request->at, (size_t)(request->end - request->at), size, err);
}

static char *hello(struct request *request)
{
    tool_has_files = !strcmp(next_text(request), SERVICE_HAS_FILES);
    json_t *facts = json_pack("{sisssI}", "version", SERVICE_VERSION, "arch", monitor.arch,
                              "memory_bytes", (json_int_t)monitor.machine.memory_bytes);
    uploads_describe(facts);
    char *text = json_dumps(facts, JSON_COMPACT);
    json_decref(facts);
    return text;
}

static bool put(struct request *request, struct error *err)
{
    const char *path = next_text(request);
    const char *digest = next_text(request);
    const char *base = next_text(request);
    size_t size;
    char *bytes = unpack_rest(request, base, &size, err);
    if (bytes)
        uploads_put(path, digest, bytes, size);
    return bytes;
}

/* Waits until the tool has it all: nothing is kept for later, and a hang loses no record. */
static ssize_t write_log(void *cookie, const char *bytes, size_t size)
{
    z_stream *stream = cookie;
    stream->next_in = (const Bytef *)bytes;
    stream->avail_in = (uInt)size;
    do {
        Bytef message[LINK_SEGMENT_BYTES] = {MESSAGE_LOG};
        stream->next_out = message + 1;
        stream->avail_out = sizeof message - 1;
        deflate(stream, Z_SYNC_FLUSH);
        port_send(message, sizeof message - stream->avail_out);
    } while (!stream->avail_out);
    return (ssize_t)size;
}

static void run_lines(char *jobs, FILE *log)
{
    const bool text = monitor.text;
    monitor.text = false;
    tool_runs_jobs = true;
    source_use(tool_has_files ? asking_source(serve) : NULL);
    monitor_open_log(log);
    for (const char *line; port_in_session() && (line = strsep(&jobs, "\n"));)
        monitor_run_jobs(line, strlen(line));
    monitor_close_log();
    source_use(NULL);
    tool_runs_jobs = false;
    monitor.text = text;
}

static bool run(const struct request *request, struct error *err)
{
    size_t size;
    char *jobs = unpack_rest(request, "", &size, err);
    if (!jobs)
        return false;
    z_stream stream = {0};
    FILE *log = fopencookie(&stream, "w", (cookie_io_functions_t){.write = write_log});
    if (!log || deflateInit(&stream, Z_DEFAULT_COMPRESSION) != Z_OK)
        errx(1, "out of memory");
    run_lines(jobs, log);
    fclose(log);
    deflateEnd(&stream);
    free(jobs);
    return true;
}

/* Once the tool has left, nobody wants the rest of a task. */
static void stop_if_abandoned(struct task *task)
{
    task->stop |= tool_runs_jobs && !port_in_session();
}

static const struct task_hooks observer = {.drain = stop_if_abandoned};

TASK_OBSERVER(observer);

static void serve(const char *message, size_t size)
{
    struct request request = {message + (size > 0), message + size};
    struct error err;
    char *text = NULL;
    bool ok = true;
    if (*message == REQUEST_HELLO)
        text = hello(&request);
    else if (*message == REQUEST_PUT)
        ok = put(&request, &err);
    else if (*message == REQUEST_FORGET)
        uploads_forget(strtoul(next_text(&request), NULL, 10));
    else if (*message == REQUEST_RUN)
        ok = run(&request, &err);
    else
        ok = fail(&err, "it knows no such request: boot an image from this release of the tool");

    char *reply = ok ? xasprintf("%c%s", REPLY_GOOD, text ? text : "")
                     : xasprintf("%c%s", REPLY_ERROR, err.text);
    free(text);
    port_send(reply, strlen(reply));
    free(reply);
}

void requests_serve(void)
{
    size_t size;
    uploads_show_hosts(true);
    for (char *message; (message = port_receive(&size));) {
        serve(message, size);
        free(message);
    }
    uploads_show_hosts(false);
}
