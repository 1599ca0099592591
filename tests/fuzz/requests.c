/* What a target asks of the host's files, and what a stick holds of the answers. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/os/directories.h"
#include "lib/files/protocol.h"
#include "tests/files/rig.h"
#include "tests/fuzz/fuzz.h"

#define MOST_CLIMBS 4 /* even a broken server then stays within the scratch directory */
#define DEEP        "x/x/x/x/x/x"

static char *scratch, *here;

static void clean_up(void)
{
    scratch_remove(scratch);
}

static void set_up(void)
{
    scratch = g_dir_make_tmp(NULL, NULL);
    atexit(clean_up);
    g_autofree char *deep = g_build_filename(scratch, DEEP, NULL);
    const bool made = !g_mkdir_with_parents(deep, 0700) && !chdir(deep) && !mkdir("given", 0700) &&
                      !mkdir("kept", 0700) && g_file_set_contents("given/f", "shown", -1, NULL) &&
                      g_file_set_contents("f", "secret", -1, NULL) && !symlink("..", "given/up") &&
                      !symlink("..", "kept/up") && !symlink("../f", "kept/f");
    assert(made);
    here = getcwd(NULL, 0);
}

static size_t count_climbs(const uint8_t *data, size_t size)
{
    size_t count = 0;
    for (size_t i = 1; i < size; i++)
        count += (data[i - 1] == '.' && data[i] == '.') || (data[i - 1] == 'u' && data[i] == 'p');
    return count;
}

static void read_answers(struct abi_bytes rest)
{
    struct file_answer answer;
    struct file_entry entry;
    while (file_take_answer(&rest, &answer))
        while (file_take_entry(&answer.bytes, &entry))
            assert(!strchr(entry.name, '/'));
}

static void enter(const char *directory)
{
    if (chdir(directory))
        abort();
}

static void ask(const uint8_t *data, size_t size)
{
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "%co%s%s", *data, *data == FILE_KEEP ? "" : here,
                    *data == FILE_KEEP ? "" : "/");
    g_string_append_len(request, (const char *)data + 1, (gssize)size - 1);

    const struct job *job;
    struct file_server *server =
        rig_serve("exec --hermetic --file given --keep kept program", &job);
    struct file_reply reply = file_server_answer(server, job, request->str, request->len);
    if (*data == FILE_READ && !reply.error)
        assert(g_bytes_get_size(reply.bytes) == strlen("shown"));
    file_reply_clear(&reply);
    rig_end();

    g_autofree char *secret = NULL;
    g_autoptr(GDir) directory = g_dir_open(".", 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(directory))
        count++;
    assert(count == 3 && g_file_get_contents("f", &secret, NULL, NULL) &&
           !strcmp(secret, "secret"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_answers((struct abi_bytes){(uintptr_t)data, size});
    if (!size || *data == FILE_INPUT || count_climbs(data, size) > MOST_CLIMBS)
        return 0;
    /* libFuzzer reads its seeds from where it started. */
    g_autofree char *start = getcwd(NULL, 0);
    if (!scratch)
        set_up();
    enter(here);
    ask(data, size);
    enter(start);
    return 0;
}
