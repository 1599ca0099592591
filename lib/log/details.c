#include "lib/log/details.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/log/log.h"

static const char *const names[DETAIL_COLUMNS] = {
    [DETAIL_ADDRESS] = "data_address", [DETAIL_LATENCY] = "data_latency",
    [DETAIL_SOURCE] = "data_source",   [DETAIL_BRANCHES] = "branches",
    [DETAIL_FROM] = "branch_from",     [DETAIL_TO] = "branch_to",
    [DETAIL_FLAGS] = "branch_flags",
};

static bool has(const struct detail_columns *details, enum detail_column id)
{
    return id < DETAIL_BRANCHES ? details->has_data : details->has_branches;
}

static void put(struct detail_columns *details, enum detail_column id, uint64_t value)
{
    if (has(details, id))
        APPEND(details->column[id].values, details->column[id].count) = value;
}

void detail_columns_add(struct detail_columns *details, const struct sample_detail *detail)
{
    put(details, DETAIL_ADDRESS, detail->address);
    put(details, DETAIL_LATENCY, detail->latency);
    put(details, DETAIL_SOURCE, detail->source);
    put(details, DETAIL_BRANCHES, detail->branch_count);
    for (size_t i = 0; i < detail->branch_count; i++) {
        put(details, DETAIL_FROM, detail->branches[i].from);
        put(details, DETAIL_TO, detail->branches[i].to);
        put(details, DETAIL_FLAGS, detail->branches[i].flags);
    }
}

void detail_columns_write(struct detail_columns *details, json_t *columns)
{
    for (enum detail_column id = 0; id < DETAIL_COLUMNS; id++)
        if (has(details, id))
            json_object_set_new(columns, names[id],
                                log_column(details->column[id].values, details->column[id].count));
    detail_columns_clear(details);
}

bool detail_columns_read(struct detail_columns *details, const json_t *columns, size_t samples)
{
    *details = (struct detail_columns){
        .has_data = json_object_get(columns, names[DETAIL_ADDRESS]),
        .has_branches = json_object_get(columns, names[DETAIL_BRANCHES]),
    };
    bool sound = true;
    size_t branches = 0;
    for (enum detail_column id = 0; sound && id < DETAIL_COLUMNS; id++) {
        if (!has(details, id))
            continue;
        size_t *const count = &details->column[id].count;
        const uint64_t *values = details->column[id].values =
            log_get_column(json_object_get(columns, names[id]), count);
        sound = values && *count == (id < DETAIL_FROM ? samples : branches);
        for (size_t i = 0; sound && id == DETAIL_BRANCHES && i < samples; i++) {
            sound = values[i] <= ABI_MAX_BRANCHES;
            branches += values[i];
        }
    }
    if (!sound)
        detail_columns_clear(details);
    return sound;
}

static uint64_t take(struct detail_columns *details, enum detail_column id)
{
    return has(details, id) ? details->column[id].values[details->column[id].taken++] : 0;
}

void detail_columns_next(struct detail_columns *details, struct sample_detail *detail)
{
    detail->address = take(details, DETAIL_ADDRESS);
    detail->latency = take(details, DETAIL_LATENCY);
    detail->source = take(details, DETAIL_SOURCE);
    detail->branch_count = take(details, DETAIL_BRANCHES);
    for (size_t i = 0; i < detail->branch_count; i++)
        detail->branches[i] = (struct branch){take(details, DETAIL_FROM), take(details, DETAIL_TO),
                                              take(details, DETAIL_FLAGS)};
}

void detail_columns_clear(struct detail_columns *details)
{
    for (enum detail_column id = 0; id < DETAIL_COLUMNS; id++)
        free(details->column[id].values);
    memset(details->column, 0, sizeof details->column);
}
