/* A name's totals, for people and for the log. */
#include <inttypes.h>
#include <math.h>

#include "user/runtime/channel.h"
#include "user/runtime/summary.h"

/* Not finite if there is none. */
static double percentage(const struct bmrt_entries *entries, const struct bmrt_entry *entry)
{
    return entry->whole ? 100 * entry->value / entries->at[entry->whole - 1].value : NAN;
}

static const char *suffix(const struct bmrt_entry *entry)
{
    return entry->user_only ? ":u" : "";
}

static void print_entry(const struct bmrt_entries *entries, const struct bmrt_entry *entry,
                        FILE *out)
{
    if (entry->problem) {
        fprintf(out, "%20s  %s  # %s\n", "<not supported>", entry->name, entry->problem);
        return;
    }
    if (entry->derive)
        fprintf(out, "%20.3f  %s", entry->value, entry->name);
    else
        fprintf(out, "%20" PRId64 "  %s%s", entry->total, entry->name, suffix(entry));
    if (isfinite(percentage(entries, entry)))
        fprintf(out, "  # %.2f%% of %s", percentage(entries, entry),
                entries->at[entry->whole - 1].name);
    if (!entry->derive && entry->periods != entries->at[entries->ticks].periods)
        fprintf(out, "  # in %" PRIu64 " periods", entry->periods);
    fputs(entry->simulated ? "  # simulated\n" : "\n", out);
}

void bmrt_print_entries(const char *name, const struct bmrt_entries *entries, FILE *out)
{
    uint64_t periods = entries->at[entries->ticks].periods;
    fprintf(out, "%s (%" PRIu64 " period%s, source: %s)\n", name, periods, periods == 1 ? "" : "s",
            baremeter_source());
    for (size_t i = 0; i < entries->count; i++)
        print_entry(entries, &entries->at[i], out);
}

/* Its bits, since the program's locale may not write a decimal point. */
static void put_real(FILE *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    fprintf(out, " %#" PRIx64, bits);
}

static void put_entry(const struct bmrt_entries *entries, const struct bmrt_entry *entry, FILE *out)
{
    wire_put(out, entry->name);
    fputs(suffix(entry), out);
    if (entry->problem) {
        wire_put(out, "unsupported");
        wire_put(out, entry->problem);
    } else if (entry->derive) {
        wire_put(out, "derived");
        put_real(out, entry->value);
    } else {
        fprintf(out, " %s %" PRId64 ",%" PRId64, entry->unit, entry->total, entry->subtracted);
    }
    if (isfinite(percentage(entries, entry))) {
        wire_put(out, entry->name);
        fputs("/", out);
        wire_put_more(out, entries->at[entry->whole - 1].name);
        wire_put(out, "percent");
        put_real(out, percentage(entries, entry));
    }
}

void bmrt_log_entries(const char *name, const struct bmrt_entries *entries)
{
    char *words;
    size_t size;
    FILE *out = bmrt_open_text(&words, &size);
    wire_put(out, name);
    fprintf(out, " %" PRIu64, entries->at[entries->ticks].periods);
    for (size_t i = 0; i < entries->count; i++)
        put_entry(entries, &entries->at[i], out);
    fclose(out);
    free(bmrt_ask("region%s", words));
    free(words);
}
