#include "user/monitor/serve/uploads.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "lib/base/alloc.h"
#include "lib/base/text.h"
#include "lib/files/protocol.h"
#include "lib/log/log.h"
#include "lib/serial/moves.h"
#include "lib/serial/service.h"
#include "user/monitor/core/files.h"
#include "user/monitor/core/monitor.h"

struct upload {
    struct upload *next; /* a later one */
    char *path, *digest, *bytes;
    size_t size;
    struct abi_bytes covered; /* the boot's file of that path, if there is one */
};

static struct upload *uploads;

/* The linker's name for this program's own ELF header. */
extern const Elf64_Ehdr __ehdr_start;

/* Our own code and constants hold most of the libc of any static program. */
static struct abi_bytes own_start(void)
{
    const uintptr_t start = (uintptr_t)&__ehdr_start;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(start + __ehdr_start.e_phoff);
    struct abi_bytes bytes = {start, 0};
    for (size_t i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_LOAD && !(segments[i].p_flags & PF_W))
            bytes.size = segments[i].p_offset + segments[i].p_filesz;
    return bytes;
}

void uploads_describe(json_t *hello)
{
    const struct abi_bytes own = own_start();
    json_object_set_new(hello, "monitor",
                        json_pack("{sIsI}", "size", (json_int_t)own.size, "crc",
                                  (json_int_t)crc32_z(0, (const Bytef *)own.address, own.size)));
    json_t *files = json_array();
    for (const struct upload *file = uploads; file; file = file->next)
        json_array_append_new(files,
                              json_pack("{sososI}", "path", log_string(file->path), "digest",
                                        log_string(file->digest), "size", (json_int_t)file->size));
    json_object_set_new(hello, "files", files);
}

/* What a task opened on the host, or inherits from there. The others are named by jobs. */
static bool is_hosts(const struct upload *file)
{
    return text_begins(file->path, FILE_PREFIX);
}

void uploads_list(FILE *out)
{
    for (const struct upload *file = uploads; file; file = file->next)
        if (!is_hosts(file))
            log_text(&(struct log_writer){.out = out}, "%10zu  %s", file->size, file->path);
    if (!uploads)
        fputs("The tool has sent no files yet.\n", out);
}

static struct abi_bytes find_base(const char *base)
{
    for (const struct upload *file = uploads; file; file = file->next)
        if (!strcmp(file->digest, base))
            return (struct abi_bytes){(uintptr_t)file->bytes, file->size};
    return strcmp(base, SERVICE_BASE_MONITOR) ? (struct abi_bytes){0} : own_start();
}

static uint8_t *decompress(struct abi_bytes prefix, const void *packed, size_t *size)
{
    const size_t packed_size = *size;
    *size = ZSTD_getFrameContentSize(packed, packed_size);
    uint8_t *bytes = *size < monitor.machine.memory_bytes ? malloc(*size) : NULL;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    const bool ok =
        bytes && context &&
        !ZSTD_isError(ZSTD_DCtx_refPrefix(context, (const void *)prefix.address, prefix.size)) &&
        ZSTD_decompressDCtx(context, bytes, *size, packed, packed_size) == *size;
    ZSTD_freeDCtx(context);
    if (!ok)
        free(bytes);
    return ok ? bytes : NULL;
}

char *uploads_unpack(const char *base, const void *packed, size_t packed_size, size_t *size,
                     struct error *err)
{
    const struct abi_bytes from = find_base(base);
    *size = packed_size;
    uint8_t *moves = decompress(from, packed, size);
    uint8_t *bytes =
        moves ? moves_put_back(moves, size, (const void *)from.address, from.size) : NULL;
    free(moves);
    if (!bytes)
        fail(err, "its memory is full, or a ring-0 task has overwritten its files: reboot it");
    return (char *)bytes;
}

static void show(const struct upload *file, bool shown)
{
    if (shown)
        files_add(file->path, file->bytes, file->size);
    else if (file->covered.address)
        files_add(file->path, (const void *)file->covered.address, file->covered.size);
    else
        files_remove(file->path);
}

void uploads_show_hosts(bool shown)
{
    for (const struct upload *file = uploads; file; file = file->next)
        if (is_hosts(file))
            show(file, shown);
}

static void drop(struct upload **at)
{
    struct upload *file = *at;
    if (!file)
        return;
    *at = file->next;
    show(file, false);
    free(file->path);
    free(file->digest);
    free(file->bytes);
    free(file);
}

void uploads_put(const char *path, const char *digest, char *bytes, size_t size)
{
    struct upload **at = &uploads;
    while (*at && strcmp((*at)->path, path) != 0)
        at = &(*at)->next;
    drop(at);
    while (*at)
        at = &(*at)->next;
    struct upload *file = *at = xcalloc(1, sizeof *file);
    file->path = xstrdup(path);
    file->digest = xstrdup(digest);
    file->bytes = bytes;
    file->size = size;
    files_find(path, &file->covered, &(struct error){""});
    show(file, true);
}

void uploads_forget(size_t position)
{
    struct upload **at = &uploads;
    while (*at && position--)
        at = &(*at)->next;
    drop(at);
}
