#include "user/runtime/channel.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

#include "lib/base/executable.h"

/* Tells `stat` that this program wants counters of its own. */
static const struct {
    Elf64_Nhdr header;
    char name[(sizeof EXECUTABLE_NOTE_NAME + 3) / 4 * 4];
} note __attribute__((used, section(".note.baremeter"), aligned(4))) = {
    {sizeof EXECUTABLE_NOTE_NAME, 0, EXECUTABLE_NOTE_LIBRARY},
    EXECUTABLE_NOTE_NAME,
};

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t greeted = PTHREAD_ONCE_INIT;
static int descriptor = -1;

/* No second reply is ever on its way, so reading ahead takes nothing that is another's. */
static char *read_line(void)
{
    char *line = NULL, block[512];
    size_t length = 0;
    FILE *out = open_memstream(&line, &length);
    if (!out)
        return NULL;
    ssize_t got;
    do {
        got = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block));
        fwrite(block, 1, got > 0 ? (size_t)got : 0, out);
    } while (got > 0 && block[got - 1] != '\n');
    if (fclose(out) != 0 || got <= 0) {
        free(line);
        return NULL;
    }
    line[length - 1] = '\0';
    return line;
}

static char *exchange(const char *request)
{
    pthread_mutex_lock(&turn);
    char *reply = dprintf(descriptor, "%s\n", request) > 0 ? read_line() : NULL;
    pthread_mutex_unlock(&turn);
    if (!reply) {
        bmrt_fail("the monitor does not answer on descriptor %d", descriptor);
        return NULL;
    }
    const char *words = strchrnul(reply, ' ');
    words += *words == ' ';
    if (strncmp(reply, "ok", 2) == 0)
        return memmove(reply, words, strlen(words) + 1);
    bmrt_fail("%s", words);
    free(reply);
    return NULL;
}

static void greet(void)
{
    const char *number = getenv(WIRE_VARIABLE);
    if (!number || !isdigit((unsigned char)*number))
        return;
    descriptor = (int)strtol(number, NULL, 10);
    char request[16];
    snprintf(request, sizeof request, "hello %d", WIRE_VERSION);
    char *reply = exchange(request), *rest = reply;
    if (wire_take_number(&rest) != WIRE_VERSION)
        descriptor = -1;
    free(reply);
}

bool bmrt_has_monitor(void)
{
    pthread_once(&greeted, greet);
    return descriptor >= 0;
}

char *bmrt_ask(const char *format, ...)
{
    if (!bmrt_has_monitor()) {
        bmrt_fail("this needs the monitor: run the program with baremeter");
        return NULL;
    }
    char *request;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&request, format, args);
    va_end(args);
    if (length < 0) {
        bmrt_fail("out of memory");
        return NULL;
    }
    char *reply = exchange(request);
    free(request);
    return reply;
}
