/* Codes a column of numbers. A few distinct numbers recur, so it lists those, and then indices. */
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"

#define MAX_LEB128_BYTES 10
#define MAX_CODE_BYTES   (1u << 26)

struct seen {
    uint64_t value;
    uint32_t uses; /* 0: the slot is free */
    uint32_t index;
};

static uint8_t *put_leb128(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline bool get_leb128(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
        const uint8_t byte = *(*at)++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* The slot that holds `value`, or the free one where it belongs. */
static struct seen *find(struct seen *table, unsigned bits, uint64_t value)
{
    size_t slot = value * 0x9e3779b97f4a7c15 >> (64 - bits);
    while (table[slot].uses && table[slot].value != value)
        slot = (slot + 1) & (((size_t)1 << bits) - 1);
    return &table[slot];
}

static struct seen *doubled(struct seen *table, unsigned bits)
{
    struct seen *larger = xcalloc((size_t)2 << bits, sizeof *larger);
    for (size_t slot = 0; slot < (size_t)1 << bits; slot++)
        if (table[slot].uses)
            *find(larger, bits + 1, table[slot].value) = table[slot];
    free(table);
    return larger;
}

/* Frequent numbers get the short indices. Among those about as frequent, near ones follow each
 * other, so their differences are short too. */
static int in_list_order(const void *left, const void *right)
{
    const struct seen *a = left, *b = right;
    const int order = __builtin_clz(a->uses) - __builtin_clz(b->uses);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

/* Writes the list of distinct numbers, and gives each its index. */
static uint8_t *put_list(uint8_t *out, struct seen *table, unsigned bits, size_t distinct)
{
    struct seen *const list = xcalloc(distinct, sizeof *list);
    for (size_t slot = 0, i = 0; i < distinct; slot++)
        if (table[slot].uses)
            list[i++] = table[slot];
    qsort(list, distinct, sizeof *list, in_list_order);

    out = put_leb128(out, distinct);
    for (uint32_t i = 0; i < distinct; i++) {
        const uint64_t difference = list[i].value - (i ? list[i - 1].value : 0);
        out = put_leb128(out, difference << 1 ^ -(difference >> 63));
        find(table, bits, list[i].value)->index = i;
    }
    free(list);
    return out;
}

json_t *log_column(const uint64_t *values, size_t count)
{
    unsigned bits = 8;
    struct seen *table = xcalloc((size_t)1 << bits, sizeof *table);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        struct seen *seen = find(table, bits, values[i]);
        seen->value = values[i];
        if (seen->uses++ == 0 && ++distinct >> (bits - 1))
            table = doubled(table, bits++);
    }

    uint8_t *const codes = xreallocarray(NULL, 1 + distinct + count, MAX_LEB128_BYTES);
    uint8_t *end = put_list(codes, table, bits, distinct);
    for (size_t i = 0; i < count; i++)
        end = put_leb128(end, find(table, bits, values[i])->index);
    json_t *field = log_bytes(codes, (size_t)(end - codes));
    free(codes);
    free(table);
    return field;
}

/* `list` and `values` each have room for a number a byte. */
static bool decode(const uint8_t *at, const uint8_t *end, uint64_t *list, uint64_t *values,
                   size_t *count)
{
    uint64_t distinct, code;
    if (!get_leb128(&at, end, &distinct))
        return false;
    for (uint64_t i = 0, value = 0; i < distinct; i++) {
        if (!get_leb128(&at, end, &code))
            return false;
        list[i] = value += code >> 1 ^ -(code & 1);
    }
    size_t decoded = 0;
    while (at < end) {
        if (*at < 0x80) /* nearly always */
            code = *at++;
        else if (!get_leb128(&at, end, &code))
            return false;
        if (code >= distinct)
            return false;
        values[decoded++] = list[code];
    }
    *count = decoded;
    return true;
}

uint64_t *log_get_column(const json_t *field, size_t *count)
{
    size_t size;
    *count = 0;
    uint8_t *codes = log_get_bytes(field, &size);
    uint64_t *values = NULL;
    if (codes && size <= MAX_CODE_BYTES) {
        uint64_t *list = xreallocarray(NULL, size, sizeof *list);
        values = xreallocarray(NULL, size, sizeof *values);
        if (!decode(codes, codes + size, list, values, count)) {
            free(values);
            values = NULL;
        }
        free(list);
    }
    free(codes);
    return values;
}
