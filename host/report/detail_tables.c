/* The tables of hot branches and of data accesses. */
#include <inttypes.h>
#include <string.h>

#include "host/report/details.h"
#include "host/report/table.h"
#include "host/report/tallies.h"
#include "lib/log/log.h"

#define LINES_SHOWN 5 /* unless every row is asked for */

static int hottest_first(const void *left, const void *right)
{
    const struct tally *a = *(struct tally *const *)left, *b = *(struct tally *const *)right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return a->serial < b->serial ? -1 : 1;
}

static GPtrArray *sorted(const struct profile_details *details, enum tally_kind kind)
{
    GPtrArray *tallies = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, details->tallies[kind]);
    for (void *tally; g_hash_table_iter_next(&each, &tally, NULL);)
        g_ptr_array_add(tallies, tally);
    g_ptr_array_sort(tallies, hottest_first);
    return tallies;
}

/* Code with no symbol has its address for a name. */
static char *place(const struct location *location)
{
    if (!location->symbol.end || location->address == location->symbol.start)
        return g_strdup(location_holder(location)->name);
    return g_strdup_printf("%s+0x%" PRIx64, location_holder(location)->name,
                           location->address - location->symbol.start);
}

static void place_cell(struct table *table, const struct location *location)
{
    g_autofree char *text = place(location);
    table_cell(table, "%s", text);
}

static void source_cell(struct table *table, const struct location *location)
{
    const struct frame *frame = &location->frames[0];
    const char *slash = frame->file ? strrchr(frame->file, '/') : NULL;
    if (frame->file)
        table_cell(table, "%s:%d", slash ? slash + 1 : frame->file, frame->line);
    else
        table_cell(table, "%s", "");
}

static double mean_cycles(const struct tally *tally)
{
    return (double)tally->cycles / (double)tally->timed;
}

static struct table *new_table(enum tally_kind kind, unsigned width)
{
    static const char *const names[TALLY_KINDS][5] = {
        [TALLY_BRANCH] = {"From", "To", "Source"},
        [TALLY_LEVEL] = {"Found in"},
        [TALLY_ACCESS] = {"Access", "Found in", "Code", "Source"},
        [TALLY_LINE] = {"Cache line"},
    };
    struct table *table = table_new();
    table_column(table, "Share", ALIGN_RIGHT);
    table_column(table, kind == TALLY_BRANCH ? "Taken" : "Samples", ALIGN_RIGHT);
    if (kind == TALLY_BRANCH)
        table_column(table, "Missed", ALIGN_RIGHT);
    table_column(table, kind == TALLY_BRANCH ? "Cycles" : "Latency", ALIGN_RIGHT);
    for (const char *const *name = names[kind]; *name; name++) {
        table_column(table, *name, ALIGN_LEFT);
        if (!strcmp(*name, "Source"))
            table_may_drop(table, 1);
        else
            table_may_shorten(table);
    }
    table_fit(table, width);
    return table;
}

static void add_row(struct table *table, enum tally_kind kind, const struct tally *tally,
                    uint64_t all)
{
    const struct tally_key *key = &tally->key;
    table_cell(table, "%.2f%%", share_percent(tally->count, all));
    table_bar(table, share_percent(tally->count, all));
    table_cell(table, "%" PRIu64, tally->count);
    if (kind == TALLY_BRANCH)
        table_cell(table, "%.1f%%", share_percent(tally->mispredicted, tally->count));
    if (tally->timed)
        table_cell(table, "%.1f", mean_cycles(tally));
    else
        table_cell(table, "%s", "");
    if (kind == TALLY_ACCESS)
        table_cell(table, "%s", key->store ? "store" : "load");
    if (kind == TALLY_ACCESS || kind == TALLY_LEVEL)
        table_cell(table, "%s", key->level ? key->level : "");
    if (kind == TALLY_LINE)
        table_cell(table, "0x%" PRIx64, key->line);
    if (key->code)
        place_cell(table, key->code);
    if (key->target)
        place_cell(table, key->target);
    if (key->code)
        source_cell(table, key->code);
}

static void write_table(const struct profile_details *details, enum tally_kind kind, unsigned top,
                        unsigned width, bool html, FILE *out)
{
    g_autoptr(GPtrArray) tallies = sorted(details, kind);
    struct table *table = new_table(kind, width);
    const guint shown = top ? MIN(top, tallies->len) : tallies->len;
    for (guint i = 0; i < shown; i++)
        add_row(table, kind, tallies->pdata[i],
                kind == TALLY_BRANCH ? details->branches : details->accesses);
    if (!html && (kind == TALLY_ACCESS || kind == TALLY_LINE) && shown)
        fputc('\n', out);
    (html ? table_finish_html : table_finish_text)(table, out);
    if (shown < tallies->len)
        fprintf(out, html ? "<p>and %u more</p>\n" : "  and %u more\n", tallies->len - shown);
}

void details_write(const struct profile *profile, const struct report_options *options, bool html,
                   FILE *out)
{
    const struct profile_details *details = profile->details;
    if (!details)
        return;
    const char *const before = html ? "<p>" : "\n", *const after = html ? "</p>\n" : "\n";
    const char *const simulated =
        !strcmp(profile->source, "emulated") || !strcmp(profile->source, "simulated")
            ? " (simulated)"
            : "";
    if (*log_get_text(profile->facts, "branches")) {
        fprintf(out, "%s%" PRIu64 " taken branches, of which %" PRIu64 " were mispredicted%s%s",
                before, details->branches, details->mispredicted, simulated, after);
        write_table(details, TALLY_BRANCH, options->top, options->width, html, out);
    }
    if (log_get_flag(profile->facts, "data")) {
        fprintf(out, "%s%" PRIu64 " samples have a data address; latency is in cycles%s%s", before,
                details->accesses, simulated, after);
        write_table(details, TALLY_LEVEL, 0, options->width, html, out);
        write_table(details, TALLY_ACCESS, options->top, options->width, html, out);
        write_table(details, TALLY_LINE, MIN(options->top, LINES_SHOWN), options->width, html, out);
    }
}

static json_t *location_json(const struct location *location)
{
    if (!location)
        return NULL;
    const struct frame *frame = &location->frames[0];
    g_autofree char *text = place(location);
    return json_pack("{ss ss so ss* so*}", "place", text, "module", location_module(location)->name,
                     "address", log_hex(location->address), "file", frame->file, "line",
                     frame->file ? json_integer(frame->line) : NULL);
}

static json_t *tally_json(enum tally_kind kind, const struct tally *tally)
{
    const struct tally_key *key = &tally->key;
    json_t *const cycles = tally->timed ? json_real(mean_cycles(tally)) : NULL;
    if (kind == TALLY_BRANCH)
        return json_pack("{so so sI sI so*}", "from", location_json(key->code), "to",
                         location_json(key->target), "taken", (json_int_t)tally->count,
                         "mispredicted", (json_int_t)tally->mispredicted, "cycles", cycles);
    return json_pack("{so* ss* ss* so* sI so*}", "code", location_json(key->code), "access",
                     !key->code   ? NULL
                     : key->store ? "store"
                                  : "load",
                     "level", key->level, "address", kind == TALLY_LINE ? log_hex(key->line) : NULL,
                     "samples", (json_int_t)tally->count, "latency", cycles);
}

json_t *details_json(const struct profile *profile)
{
    static const char *const keys[TALLY_KINDS] = {"branches", "levels", "accesses", "cache_lines"};
    json_t *const object = profile->details ? json_object() : NULL;
    for (enum tally_kind kind = 0; object && kind < TALLY_KINDS; kind++) {
        g_autoptr(GPtrArray) tallies = sorted(profile->details, kind);
        json_t *const list = json_array();
        for (guint i = 0; i < tallies->len; i++)
            json_array_append_new(list, tally_json(kind, tallies->pdata[i]));
        json_object_set_new(object, keys[kind], list);
    }
    return object;
}
