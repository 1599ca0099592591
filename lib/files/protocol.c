#include "lib/files/protocol.h"

#include <limits.h>
#include <string.h>

#define MAX_ERRNO 4095

struct answer_header {
    uint64_t error, size;
};

static const void *skip(struct abi_bytes *rest, uint64_t size)
{
    if (size > rest->size)
        return NULL;
    rest->address += size;
    rest->size -= size;
    return (const void *)(rest->address - size);
}

bool file_take(struct abi_bytes *rest, void *out, size_t size)
{
    const void *bytes = skip(rest, size);
    return bytes && memcpy(out, bytes, size);
}

const char *file_take_text(struct abi_bytes *rest)
{
    return rest->size ? skip(rest, strnlen((const char *)rest->address, rest->size) + 1) : NULL;
}

bool file_take_entry(struct abi_bytes *rest, struct file_entry *entry)
{
    if (!file_take(rest, &entry->status, sizeof entry->status))
        return false;
    entry->name = file_take_text(rest);
    entry->target = file_take_text(rest);
    return entry->name && entry->target && file_is_name(entry->name);
}

void file_put_entry(FILE *out, const struct file_entry *entry)
{
    fwrite(&entry->status, sizeof entry->status, 1, out);
    fprintf(out, "%s%c%s%c", entry->name, 0, entry->target, 0);
}

bool file_is_name(const char *name)
{
    return *name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !strchr(name, '/') &&
           strlen(name) <= NAME_MAX;
}

const char *file_take_answer(struct abi_bytes *rest, struct file_answer *answer)
{
    struct answer_header header;
    const char *request = file_take_text(rest);
    if (!request || !file_take(rest, &header, sizeof header) || header.error > MAX_ERRNO)
        return NULL;
    *answer = (struct file_answer){(int)header.error, {rest->address, header.size}};
    return skip(rest, header.size) ? request : NULL;
}

void file_put_answer(FILE *out, const char *request, const struct file_answer *answer)
{
    const struct answer_header header = {(uint64_t)answer->error, answer->bytes.size};
    fprintf(out, "%s%c", request, 0);
    fwrite(&header, sizeof header, 1, out);
    if (header.size)
        fwrite((const void *)answer->bytes.address, 1, header.size, out);
}
