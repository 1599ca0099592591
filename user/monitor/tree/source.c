#include "user/monitor/tree/source.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/log/log.h"
#include "user/monitor/core/files.h"

struct known {
    struct file_answer answer;
    char *request;
};

static const struct source *live;
static char view = FILE_VIEW_OPEN;
static void *answers; /* of struct known */
static bool has_index;
static json_t *fetched;
static uint64_t fetched_bytes;

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct known *)a)->request, ((const struct known *)b)->request);
}

static void free_known(void *known)
{
    free(((struct known *)known)->request);
    free(known);
}

/* Takes over `request`. */
static struct file_answer remember(char *request, struct file_answer answer)
{
    struct known *known = xcalloc(1, sizeof *known);
    known->answer = answer;
    known->request = request;
    struct known **found = tsearch(known, &answers, compare);
    if (!found || *found != known)
        free_known(known);
    return answer;
}

void source_use(const struct source *source)
{
    live = source;
}

bool source_is_live(void)
{
    return live;
}

void source_open(bool hermetic)
{
    view = hermetic ? FILE_VIEW_HERMETIC : FILE_VIEW_OPEN;
}

void source_close(void)
{
    tdestroy(answers, free_known);
    answers = NULL;
    has_index = false;
    json_decref(source_take_fetched());
    if (live && live->forget)
        live->forget();
}

static void read_index(void)
{
    struct abi_bytes rest = {0};
    struct file_answer answer;
    files_find(FILE_INDEX, &rest, &(struct error){""});
    for (const char *request; (request = file_take_answer(&rest, &answer));)
        remember(xstrdup(request), answer);
    has_index = true;
}

static struct file_answer ask_boot(enum file_request kind, const char *path)
{
    struct file_answer answer = {0};
    char *name = xasprintf(FILE_PREFIX "%s", path);
    if (kind == FILE_LOOK_UP)
        answer.error = ENOENT;
    if (kind == FILE_READ && !files_find(name, &answer.bytes, &(struct error){""}))
        answer.error = ENODATA;
    free(name);
    return answer;
}

struct file_answer source_ask(enum file_request kind, const char *text)
{
    if (!live && !has_index)
        read_index();
    char *request = xasprintf("%c%c%s", kind, view, text);
    struct known **found = tfind(&(struct known){.request = request}, &answers, compare);
    if (found) {
        free(request);
        return (*found)->answer;
    }

    const struct file_answer answer =
        live ? live->ask(request, strlen(request) + 1) : ask_boot(kind, text);
    if (kind == FILE_READ && !answer.error) {
        fetched = fetched ? fetched : json_array();
        json_array_append_new(fetched, log_string(text));
        fetched_bytes += answer.bytes.size;
    }
    return remember(request, answer);
}

int source_keep(const char *named, const char *below, uint32_t mode, struct abi_bytes contents)
{
    struct file_piece piece = {.file_bytes = contents.size, .mode = mode};
    int error;
    do {
        const size_t size = MIN(contents.size - piece.offset, FILE_PIECE_BYTES);
        struct text request;
        fprintf(text_open(&request), "%c%c%s%c%s%c", FILE_KEEP, view, named, 0, below, 0);
        fwrite(&piece, sizeof piece, 1, request.out);
        if (size)
            fwrite((const char *)contents.address + piece.offset, 1, size, request.out);
        text_close(&request);
        error = live->ask(request.bytes, request.size).error;
        free(request.bytes);
        piece.offset += size;
    } while (!error && piece.offset < contents.size);
    return error;
}

json_t *source_take_fetched(void)
{
    json_t *fields =
        fetched ? json_pack("{sIso}", "bytes", (json_int_t)fetched_bytes, "paths", fetched) : NULL;
    fetched = NULL;
    fetched_bytes = 0;
    return fields;
}
