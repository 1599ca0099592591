#include "user/monitor/record/rows.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static size_t strides_of(uint64_t size)
{
    return howmany(size, ABI_UNWIND_STRIDE);
}

static void make_room(struct rows *rows, uint64_t size, size_t used, size_t room)
{
    const size_t index_bytes = strides_of(size) * sizeof *rows->table->index;
    struct abi_unwind_table *const old = rows->table;
    rows->table = realloc(old, sizeof *old + index_bytes + room * sizeof *rows->first);
    if (!rows->table) {
        free(old);
        return;
    }
    rows->first = (struct abi_unwind_row *)(rows->table->index + strides_of(size));
    rows->next = rows->first + used;
    rows->limit = rows->first + room;
}

struct rows rows_begin(uint64_t start, uint64_t size, size_t expected)
{
    struct rows rows = {0};
    make_room(&rows, size, 0, MAX(expected, 1));
    if (rows.table)
        *rows.table = (struct abi_unwind_table){.start = start, .size = size};
    return rows;
}

void rows_add(struct rows *rows, uint32_t offset, const struct abi_unwind_rule *rule)
{
    if (!rows->table)
        return;
    rows->next -= rows->next != rows->first && rows->next[-1].start == offset;
    if (rows->next != rows->first && !memcmp(&rows->next[-1].rule, rule, sizeof *rule))
        return;
    *rows->next++ = (struct abi_unwind_row){offset, *rule};
    if (rows->next == rows->limit) {
        const size_t used = (size_t)(rows->next - rows->first);
        make_room(rows, rows->table->size, used, 2 * used);
    }
}

struct abi_unwind_table *rows_finish(struct rows *rows)
{
    struct abi_unwind_table *const table = rows->table;
    if (!table)
        return NULL;
    *rows->next = (struct abi_unwind_row){.start = (uint32_t)table->size};
    table->bytes = (uint64_t)((char *)(rows->next + 1) - (char *)table);
    const struct abi_unwind_row *row = rows->first;
    for (size_t i = 0; i < strides_of(table->size); i++) {
        while (row[1].start <= i * ABI_UNWIND_STRIDE)
            row++;
        table->index[i] = (uint32_t)((const uint32_t *)row - table->index);
    }
    return table;
}
