#include "host/serial/upload.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#include "host/os/input.h"
#include "host/plan/command.h"
#include "host/plan/paths.h"
#include "host/plan/surroundings.h"
#include "host/serial/pack.h"
#include "host/serial/request.h"
#include "lib/log/log.h"

/* What may stay on the machine besides the plan's files. */
#define SPARE_FILES        32
#define SPARE_FETCHED      128
#define SPARE_MEMORY_SHARE 8
/* A smaller executable has no libc to share with another. */
#define LIBC_BYTES (64 << 10)

/* A file, and the smallest form of it so far. */
struct parcel {
    GBytes *data, *packed;
    const char *base;
};

/* To the monitor, "./a" and "a" are one file. */
static const char *path_of(const struct plan_file *file)
{
    const char *path = file->path;
    while (g_str_has_prefix(path, "./"))
        path += 2;
    return path;
}

static json_t *files_of(const struct uploader *uploader)
{
    return json_object_get(uploader->hello, "files");
}

/* `wanted` has the plan's files by path_of(). */
static bool make_room(struct uploader *uploader, GHashTable *wanted, struct error *err)
{
    uint64_t named = 0, fetched = 0, bytes = 0;
    for (size_t i = json_array_size(files_of(uploader)); i--;) {
        const json_t *file = json_array_get(files_of(uploader), i);
        const char *path = log_get_text(file, "path");
        if (g_hash_table_contains(wanted, path))
            continue;
        bytes += log_get_count(file, "size");
        if ((g_str_has_prefix(path, FILE_PREFIX) ? ++fetched <= SPARE_FETCHED
                                                 : ++named <= SPARE_FILES) &&
            bytes <= log_get_count(uploader->hello, "memory_bytes") / SPARE_MEMORY_SHARE)
            continue;
        g_autofree char *position = g_strdup_printf("%zu", i);
        GBytes *request = request_new(REQUEST_FORGET, (const char *[]){position, NULL}, NULL);
        g_autofree char *reply = request_ask(uploader->line, request, NULL, err);
        if (!reply)
            return false;
        json_array_remove(files_of(uploader), i);
    }
    return true;
}

/* The start of the machine's monitor, if ours is the same. */
static GBytes *shared_monitor(const struct uploader *uploader)
{
    const json_t *theirs = json_object_get(uploader->hello, "monitor");
    size_t size = log_get_count(theirs, "size");
    g_autofree char *path = product_path("%s/monitor.elf", uploader->boot->arch);
    g_autoptr(GBytes) ours = input_read(path, &(struct error){""});
    if (!ours || g_bytes_get_size(ours) < size ||
        crc32_z(0, g_bytes_get_data(ours, NULL), size) != log_get_count(theirs, "crc"))
        return NULL;
    return g_bytes_new_from_bytes(ours, 0, size);
}

/* Takes over `base`, which may be NULL. */
static void try_base(struct parcel *parcel, const char *name, GBytes *base)
{
    if (!base)
        return;
    g_autoptr(GBytes) packed = pack_difference(parcel->data, base);
    g_bytes_unref(base);
    if (parcel->packed && g_bytes_get_size(parcel->packed) <= g_bytes_get_size(packed))
        return;
    g_bytes_unref(parcel->packed);
    parcel->packed = g_steal_pointer(&packed);
    parcel->base = name;
}

static bool is_small(const struct parcel *parcel)
{
    return parcel->packed && g_bytes_get_size(parcel->packed) < g_bytes_get_size(parcel->data) / 32;
}

/* The digest of the machine's file that is most like this one; the latest among equals. */
static const char *closest(const struct uploader *uploader, const struct plan_file *wanted,
                           const char *digest)
{
    g_autofree char *name = g_path_get_basename(wanted->path);
    const char *best = NULL;
    int best_score = 1;
    size_t i;
    const json_t *file;
    json_array_foreach (files_of(uploader), i, file) {
        g_autofree char *its_name = g_path_get_basename(log_get_text(file, "path"));
        int score = !strcmp(log_get_text(file, "digest"), digest)          ? 4
                    : !strcmp(log_get_text(file, "path"), path_of(wanted)) ? 3
                    : !strcmp(its_name, name)
                        ? 2
                        : wanted->executable && log_get_count(file, "size") > LIBC_BYTES;
        if (score >= best_score) {
            best = log_get_text(file, "digest");
            best_score = score;
        }
    }
    return best;
}

static GBytes *put_request(const struct uploader *uploader, const struct plan_file *file,
                           GBytes *data, const char *digest)
{
    struct parcel parcel = {.data = data, .base = ""};
    const char *base = closest(uploader, file, digest);
    if (base)
        try_base(&parcel, base, pack_recall(base));
    if (file->executable && g_bytes_get_size(data) > LIBC_BYTES && !is_small(&parcel))
        try_base(&parcel, SERVICE_BASE_MONITOR, shared_monitor(uploader));
    g_autoptr(GBytes) packed = parcel.packed ? parcel.packed : pack_difference(data, NULL);
    return request_new(REQUEST_PUT, (const char *[]){path_of(file), digest, parcel.base, NULL},
                       packed);
}

static size_t index_of(const json_t *files, const char *path)
{
    size_t i = 0;
    while (i < json_array_size(files) &&
           strcmp(log_get_text(json_array_get(files, i), "path"), path) != 0)
        i++;
    return i;
}

bool upload_file(struct uploader *uploader, const struct plan_file *file, struct error *err)
{
    g_autoptr(GBytes) data = pack_strip(file);
    g_autofree char *digest = pack_digest(data);
    size_t index = index_of(files_of(uploader), path_of(file)), size = g_bytes_get_size(data);
    if (!strcmp(log_get_text(json_array_get(files_of(uploader), index), "digest"), digest))
        return true;

    /* The machine holds the earlier file, two forms of the difference, and the result at once. */
    uint64_t most = log_get_count(uploader->hello, "memory_bytes") / 5;
    if (size > most)
        return fail(err, "a file may have a fifth of the machine's memory: %" PRIu64 " MiB",
                    most >> 20);
    g_autofree char *reply =
        request_ask(uploader->line, put_request(uploader, file, data, digest), file->path, err);
    if (!reply)
        return false;
    pack_remember(digest, data);
    json_array_remove(files_of(uploader), index);
    json_array_append_new(files_of(uploader),
                          json_pack("{sosssI}", "path", log_string(path_of(file)), "digest", digest,
                                    "size", (json_int_t)size));
    uploader->sent++;
    return true;
}

/* It is no file of the user's, and so is not counted. */
static bool upload_surroundings(struct uploader uploader, struct error *err)
{
    g_autofree char *path = g_strdup(SURROUNDINGS_FILE);
    g_autoptr(GBytes) data = surroundings_of(uploader.boot->plan, REACH_ELSEWHERE);
    return !data || upload_file(&uploader, &(struct plan_file){path, data, false}, err);
}

bool upload_plan(struct uploader *uploader, struct error *err)
{
    const GPtrArray *files = uploader->boot->plan->files;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < files->len; i++) {
        struct plan_file *file = files->pdata[i];
        if (!file->executable || !g_hash_table_contains(wanted, path_of(file)))
            g_hash_table_insert(wanted, (char *)path_of(file), file);
    }
    if (!make_room(uploader, wanted, err))
        return false;
    for (size_t i = 0; i < files->len; i++) {
        const struct plan_file *file = files->pdata[i];
        if (g_hash_table_lookup(wanted, path_of(file)) == file && !upload_file(uploader, file, err))
            return fail_within(err, "cannot send %s", file->path);
    }
    const struct line *line = uploader->line;
    if (uploader->sent)
        complain("sent %zu file%s in %" PRIu64 " bytes, with %" PRIu64 " retr%s", uploader->sent,
                 uploader->sent == 1 ? "" : "s", line->written, line->link.retries,
                 line->link.retries == 1 ? "y" : "ies");
    return upload_surroundings(*uploader, err);
}
