#include "user/monitor/task/streams.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "user/monitor/core/backend.h"
#include "user/monitor/core/monitor.h"
#include "user/monitor/core/task_memory.h"

#define OUTPUT_BYTES    (64 << 10)
#define MAX_PLAIN_BYTES 200 /* longer output is shorter compressed */
#define MAX_LINE_BYTES  (16 << 20)
#define GRANTED_BYTES   (256 << 10) /* a buffer may take so much of the monitor's own */

REGISTRY(channel_verbs, channel_verb);

struct buffer {
    char *bytes;
    size_t size, room;
};

struct task_channel {
    struct buffer line;  /* of the channel, until its newline comes */
    bool overlong;       /* that line is being dropped */
    struct buffer reply; /* not yet asked for */
    struct buffer sent;  /* the task may still be reading it */
};

/* False if the task has no memory for it, and for the copies that a verb makes. */
static bool buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->size + size >= buffer->room) {
        const size_t room = 2 * (buffer->size + size) + 1;
        if (room > GRANTED_BYTES && !task_memory_has(2 * room))
            return false;
        buffer->bytes = xreallocarray(buffer->bytes, buffer->room = room, 1);
    }
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

void streams_open(struct task *task)
{
    static char output[OUTPUT_BYTES];
    task->spawn.output = (struct abi_bytes){(uintptr_t)output, sizeof output};
    task->channel = xcalloc(1, sizeof *task->channel);
}

void streams_close(struct task *task)
{
    free(task->channel->line.bytes);
    free(task->channel->reply.bytes);
    free(task->channel->sent.bytes);
    free(task->channel);
    task->channel = NULL;
}

void task_reply(struct task *task, const void *bytes, size_t size)
{
    if (!buffer_add(&task->channel->reply, bytes, size))
        task_note_once(task, "warning", "%s has no memory left for the monitor's replies",
                       task->name);
}

struct abi_bytes streams_take_reply(struct task *task)
{
    static const char unasked[] = "error nothing was asked\n";
    struct task_channel *channel = task->channel;
    /* Linux cannot tell who waits, and replies that nobody reads would fill its socket. */
    if (!channel->reply.size && !backend->asks_blindly)
        task_reply(task, unasked, strlen(unasked));
    free(channel->sent.bytes);
    channel->sent = channel->reply;
    channel->reply = (struct buffer){0};
    return (struct abi_bytes){(uintptr_t)channel->sent.bytes, channel->sent.size};
}

static void answer(struct task *task, char *line)
{
    static const char unknown[] = "error this monitor does not know the request\n";
    const char *verb = strsep(&line, " ");
    for (size_t i = 0; i < REGISTRY_COUNT(channel_verbs); i++) {
        if (!strcmp(REGISTRY_AT(channel_verbs, i)->name, verb)) {
            REGISTRY_AT(channel_verbs, i)->handle(task, line ? line : "");
            return;
        }
    }
    if (task->channel->reply.size < MAX_LINE_BYTES)
        task_reply(task, unknown, strlen(unknown));
}

static void read_channel(struct task *task, const char *bytes, size_t size)
{
    struct task_channel *const channel = task->channel;
    struct buffer *const line = &channel->line;
    while (size) {
        const char *newline = memchr(bytes, '\n', size);
        size_t length = newline ? (size_t)(newline - bytes) + 1 : size;
        if (!channel->overlong &&
            (line->size > MAX_LINE_BYTES || !buffer_add(line, bytes, length))) {
            task_note_once(
                task, "warning",
                "%s sent the monitor a line of over 16 MiB, or one that its memory cannot hold",
                task->name);
            channel->overlong = true;
        }
        if (newline) {
            line->bytes[channel->overlong ? 0 : line->size - 1] = 0;
            line->size = 0;
            channel->overlong = false;
            answer(task, line->bytes);
        }
        bytes += length;
        size -= length;
    }
}

static void log_output(const struct task *task, uint32_t stream, const char *bytes, size_t size)
{
    if (task->drop_output)
        return;
    bool binary = memchr(bytes, 0, size);
    json_t *text = !binary && size <= MAX_PLAIN_BYTES ? json_stringn(bytes, size) : NULL;
    log_record(&monitor.log, "output",
               json_pack("{sIsiso}", "task", (json_int_t)task->id, "stream", (int)stream,
                         text ? "text" : "data", text ? text : log_bytes(bytes, size)));
    if (binary)
        monitor_say("(%zu bytes of output that is not text)", size);
    else
        monitor_say("%.*s", (int)size, bytes);
}

static void take(struct task *task, uint32_t stream, const char *bytes, size_t size)
{
    if (stream == ABI_STDOUT || stream == ABI_STDERR)
        log_output(task, stream, bytes, size);
    else if (stream == ABI_CHANNEL)
        read_channel(task, bytes, size);
}

void streams_drain(struct task *task)
{
    char *at = (char *)task->spawn.output.address, *end = at + task->run.output_bytes;
    while (at < end) {
        /* Joins a run of chunks in place, so that many small writes cost one record. */
        char *bytes = at;
        size_t size = 0;
        struct abi_chunk chunk;
        memcpy(&chunk, at, sizeof chunk);
        uint32_t stream = chunk.stream;
        do {
            memmove(bytes + size, at + sizeof chunk, chunk.size);
            size += chunk.size;
            at += sizeof chunk + chunk.size;
            if (at < end)
                memcpy(&chunk, at, sizeof chunk);
        } while (at < end && chunk.stream == stream);
        if (size)
            take(task, stream, bytes, size);
    }
}
