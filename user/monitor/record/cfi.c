#include "user/monitor/record/cfi.h"

#include <string.h>

#include "lib/base/alloc.h"

/* DW_EH_PE_*: the low half of an encoding is its format, and the high half what it counts from. */
#define FORMAT      0x0f
#define SIGNED      0x08
#define LEB128      0x01
#define PC_RELATIVE 0x10

struct cfi_cursor cfi_take(struct cfi_cursor *cursor, uint64_t bytes)
{
    const uint8_t *const start = cursor->at;
    cursor->spent |= bytes > (size_t)(cursor->end - start);
    cursor->at = cursor->spent ? cursor->end : start + bytes;
    return (struct cfi_cursor){start, cursor->at, cursor->spent};
}

uint64_t cfi_number(struct cfi_cursor *cursor, size_t bytes)
{
    const struct cfi_cursor field = cfi_take(cursor, bytes);
    uint64_t value = 0;
    if (!field.spent)
        memcpy(&value, field.at, bytes);
    return value;
}

uint64_t cfi_leb128(struct cfi_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = cfi_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte & 0x40 ? value | -(UINT64_C(0x80) << shift) : value;
    }
    cursor->spent = true;
    return 0;
}

static uint64_t read_encoded(struct cfi_cursor *cursor, uint8_t encoding)
{
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};
    const size_t size = sizes[encoding & FORMAT & ~SIGNED];
    if ((encoding & FORMAT & ~SIGNED) == LEB128)
        return cfi_leb128(cursor, encoding & SIGNED);
    cursor->spent |= !size;
    const uint64_t sign = encoding & SIGNED && size ? UINT64_C(1) << (8 * size - 1) : 0;
    return (cfi_number(cursor, size) ^ sign) - sign;
}

/* Takes an entry off the front. `*common` is its common entry, or NULL if it is one itself. */
static struct cfi_cursor take_entry(const struct cfi_section *section, struct cfi_cursor *cursor,
                                    const uint8_t **common)
{
    const uint64_t length = cfi_number(cursor, 4);
    const bool wide = length == UINT32_MAX;
    struct cfi_cursor entry = cfi_take(cursor, wide ? cfi_number(cursor, 8) : length);
    const uint64_t here = (uint64_t)(entry.at - section->bytes);
    const uint64_t id = cfi_number(&entry, wide && section->debug ? 8 : 4);
    const uint64_t offset = section->debug ? id : here - id;
    *common = offset != here && offset < section->size ? section->bytes + offset : NULL;
    return entry;
}

static bool read_augmentation(struct cfi_cursor letters, struct cfi_cursor data,
                              struct cfi_common *common)
{
    for (uint8_t letter; (letter = cfi_byte(&letters));) {
        if (letter == 'R')
            common->encoding = cfi_byte(&data);
        else if (letter == 'P')
            read_encoded(&data, cfi_byte(&data));
        else if (letter == 'L')
            cfi_byte(&data);
        else if (letter == 'S')
            common->signal = true;
        else if (letter != 'B' && letter != 'G') /* Arm's second key, and its tagged stacks */
            return false;
    }
    return !data.spent && (common->encoding & ~FORMAT & ~PC_RELATIVE) == 0;
}

bool cfi_read_common(const struct cfi_section *section, const uint8_t *entry,
                     struct cfi_common *common)
{
    if (common->entry == entry)
        return true;
    *common = (struct cfi_common){0};
    const uint8_t *parent;
    struct cfi_cursor rest = {entry, section->bytes + section->size, false};
    struct cfi_cursor cursor = take_entry(section, &rest, &parent);
    const uint8_t version = cfi_byte(&cursor);
    struct cfi_cursor letters =
        cfi_take(&cursor, strnlen((const char *)cursor.at, (size_t)(cursor.end - cursor.at)) + 1);
    cfi_take(&cursor, version >= 4 ? 2 : 0); /* the sizes of an address and of a segment */
    common->code_unit = cfi_leb128(&cursor, false);
    common->data_unit = (int64_t)cfi_leb128(&cursor, true);
    common->return_register = version == 1 ? cfi_byte(&cursor) : cfi_leb128(&cursor, false);
    const uint8_t first = cfi_byte(&letters);
    common->augmented = first == 'z';
    if (parent || (first && !common->augmented) ||
        (first &&
         !read_augmentation(letters, cfi_take(&cursor, cfi_leb128(&cursor, false)), common)))
        return false;
    common->program = cursor;
    common->entry = cursor.spent ? NULL : entry;
    return !cursor.spent;
}

void cfi_append(struct cfi_functions *functions, struct cfi_function function)
{
    struct cfi_function *const at = try_grow(functions->at, functions->count, sizeof function);
    functions->incomplete |= !at;
    if (at)
        (functions->at = at)[functions->count++] = function;
}

void cfi_list(const struct cfi_section *section, struct cfi_functions *functions)
{
    struct cfi_common common = {0};
    struct cfi_cursor rest = {section->bytes, section->bytes + section->size, false};
    while (rest.at < rest.end && !functions->incomplete) {
        const uint8_t *parent;
        struct cfi_cursor entry = take_entry(section, &rest, &parent);
        if (entry.spent && !section->debug)
            return; /* an entry of no length ends .eh_frame */
        if (!parent || !cfi_read_common(section, parent, &common))
            continue;
        const uint64_t here = section->address + (uint64_t)(entry.at - section->bytes);
        const uint64_t start =
            read_encoded(&entry, common.encoding) + (common.encoding & PC_RELATIVE ? here : 0);
        const uint64_t end = start + read_encoded(&entry, common.encoding);
        cfi_take(&entry, common.augmented ? cfi_leb128(&entry, false) : 0);
        if (!entry.spent && start < end)
            cfi_append(functions, (struct cfi_function){start, end, section, parent, entry});
    }
}
