#include "user/monitor/serve/asking.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/serial/service.h"
#include "user/monitor/core/files.h"
#include "user/monitor/serve/port.h"
#include "user/monitor/serve/uploads.h"

static void (*serve_request)(const char *message, size_t size);
static char **answers;
static size_t answer_count;

static struct file_answer unpack(const char *message, size_t size)
{
    struct abi_bytes rest = {(uintptr_t)message + 1, size - 1};
    const char *error = file_take_text(&rest);
    char *bytes = error ? uploads_unpack("", (const void *)rest.address, rest.size, &size,
                                         &(struct error){""})
                        : NULL;
    if (!bytes)
        return (struct file_answer){.error = ENOMEM};
    APPEND(answers, answer_count) = bytes;
    return (struct file_answer){(int)strtol(error, NULL, 10), {(uintptr_t)bytes, size}};
}

static struct file_answer await_answer(void)
{
    size_t size;
    char *message;
    while ((message = port_receive(&size)) && *message == REQUEST_PUT) {
        serve_request(message, size);
        free(message);
    }
    const struct file_answer answer = message && *message == REQUEST_ANSWER
                                          ? unpack(message, size)
                                          : (struct file_answer){.error = EIO};
    free(message);
    return answer;
}

static struct file_answer ask(const char *request, size_t size)
{
    char *message = xcalloc(1 + size, 1);
    message[0] = MESSAGE_ASK;
    memcpy(message + 1, request, size);
    port_send(message, 1 + size);
    free(message);

    struct file_answer answer = await_answer();
    if (*request != FILE_READ || answer.error)
        return answer;
    char *path = xasprintf(FILE_PREFIX "%s", request + FILE_TEXT_AT);
    answer.error = files_find(path, &answer.bytes, &(struct error){""}) ? 0 : EIO;
    free(path);
    return answer;
}

static void forget(void)
{
    while (answer_count)
        free(answers[--answer_count]);
    free(answers);
    answers = NULL;
}

const struct source *asking_source(void (*serve)(const char *message, size_t size))
{
    static const struct source source = {ask, forget};
    serve_request = serve;
    return &source;
}
