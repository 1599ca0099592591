#include "host/serial/pack.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zstd.h>

#include "host/os/directories.h"
#include "host/os/input.h"
#include "lib/base/executable.h"
#include "lib/serial/moves.h"

#define DIGEST_DIGITS 32
#define CACHE_PART    "sent"
#define CACHE_DAYS    30
/* The best level takes about a second a megabyte, the base's included. */
#define LARGE_BYTES (8 << 20)
#define BEST_LEVEL  19
#define FAST_LEVEL  7

/* A loader reads only the segments. Without a build ID, reports know a file by all of it. */
GBytes *pack_strip(const struct plan_file *file)
{
    size_t size;
    const char *bytes = g_bytes_get_data(file->data, &size);
    struct executable executable;
    if (!file->executable ||
        !executable_inspect(bytes, size, NULL, &executable, &(struct error){""}) ||
        g_str_has_prefix(executable.build_id, "crc"))
        return g_bytes_ref(file->data);

    Elf64_Ehdr header;
    memcpy(&header, bytes, sizeof header);
    size_t end = MAX(sizeof header, header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_filesz)
            end = MAX(end, segment.p_offset + segment.p_filesz);
    }
    end = MIN(end, size);
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    return g_bytes_new_take(memcpy(g_memdup2(bytes, end), &header, sizeof header), end);
}

GBytes *pack_difference(GBytes *data, GBytes *base)
{
    size_t size, base_size = 0;
    const void *prefix = base ? g_bytes_get_data(base, &base_size) : NULL;
    const void *whole = g_bytes_get_data(data, &size);
    g_autofree void *bytes = moves_take_out(whole, &size, prefix, base_size);

    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel,
                           size + base_size > LARGE_BYTES ? FAST_LEVEL : BEST_LEVEL);
    ZSTD_CCtx_refPrefix(context, prefix, base_size);
    void *packed = g_malloc(ZSTD_compressBound(size));
    size_t packed_size = ZSTD_compress2(context, packed, ZSTD_compressBound(size), bytes, size);
    ZSTD_freeCCtx(context);
    if (ZSTD_isError(packed_size))
        g_error("cannot compress: %s", ZSTD_getErrorName(packed_size));
    return g_bytes_new_take(packed, packed_size);
}

char *pack_digest(GBytes *data)
{
    char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, data);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

static void forget_old(const char *directory)
{
    g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        GStatBuf status;
        if (!g_stat(path, &status) && time(NULL) - status.st_mtime > CACHE_DAYS * 24 * 3600)
            g_remove(path);
    }
}

void pack_remember(const char *digest, GBytes *data)
{
    static bool tidied;
    g_autofree char *directory = cache_path(CACHE_PART, "");
    g_autofree char *path = cache_path(CACHE_PART, digest);
    g_mkdir_with_parents(directory, 0700);
    if (!tidied)
        forget_old(directory);
    tidied = true;
    size_t size;
    const char *bytes = g_bytes_get_data(data, &size);
    if (size)
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

GBytes *pack_recall(const char *digest)
{
    g_autofree char *path = cache_path(CACHE_PART, digest);
    g_autoptr(GBytes) data = input_read(path, &(struct error){""});
    g_autofree char *actual = data ? pack_digest(data) : NULL;
    return g_strcmp0(actual, digest) ? NULL : g_steal_pointer(&data);
}
