/* `list` and `encode`, which describe events and count nothing. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"
#include "lib/commands/event_options.h"
#include "lib/commands/list.h"
#include "lib/log/log.h"

const union list_options list_options = {
    .pmu = {"pmu", 0, OPTION_TEXT, "NAME", "a libpfm4 PMU, such as skl, in place of the target's",
            0, 0},
    .cpu = {"cpu", 0, OPTION_NUMBER, "N", "the target's CPU to describe (default 0)", 0,
            ABI_MAX_CPUS - 1},
};

static const struct command list = {
    .name = "list",
    .operands = "[PATTERN]",
    .summary = "show events, with their unit masks and modifiers",
    .details = "PATTERN is any part of a name or description, in any case; * and ? are wild.\n"
               "With --pmu, or --events and a file, nothing is booted.",
    .example = "list --pmu skl l2_rqsts",
    .flags = COMMAND_JOB,
    .max_operands = 1,
    .options = OPTION_TABLES(list_options.rows, event_file_options.rows),
};

static const struct command encode = {
    .name = "encode",
    .operands = "EVENT...",
    .summary = "show each event's full name, and its value as perf's raw config",
    .details = "With --pmu, or --events and a file, nothing is booted.",
    .example = "encode --pmu amd64_fam19h_zen4 cycles retired_sse_avx_flops:any",
    .flags = COMMAND_JOB,
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .options = OPTION_TABLES(list_options.rows, event_file_options.rows),
};

COMMAND(list);
COMMAND(encode);

struct listing {
    FILE *out;
    char *pattern;
    json_t *modifiers; /* their descriptions by name, for the legend */
    size_t shown;
};

static bool matches(const struct listing *listing, const char *text)
{
    return fnmatch(listing->pattern, text, FNM_CASEFOLD) == 0;
}

static bool mask_matches(const struct listing *listing, const struct event_entry *entry,
                         const struct event_detail *mask)
{
    char *name = xasprintf("%s.%s", entry->name, mask->name);
    bool found = matches(listing, name);
    free(name);
    return found;
}

static void show_heading(struct listing *listing, const struct event_entry *entry)
{
    fprintf(listing->out, "%s  [%s%s]\n", entry->name, entry->table,
            entry->node_wide ? ", node-wide" : "");
    if (*entry->description)
        fprintf(listing->out, "    %s\n", entry->description);
    if (entry->unsupported)
        fprintf(listing->out, "    <not supported>: %s\n", entry->unsupported);
    else if (entry->needs_records)
        fputs("    Only for precise samples: record -e NAME:p\n", listing->out);
    listing->shown++;
}

static void show_modifiers(struct listing *listing, const struct event_entry *entry)
{
    for (size_t i = 0; i < entry->modifier_count; i++) {
        const struct event_detail *modifier = &entry->modifiers[i];
        fprintf(listing->out, "%s%s%s", i ? " " : "    modifiers: ", modifier->name,
                i + 1 == entry->modifier_count ? "\n" : "");
        if (!json_object_get(listing->modifiers, modifier->name))
            json_object_set_new(listing->modifiers, modifier->name,
                                log_string(modifier->description));
    }
}

static void show_entry(void *context, const struct event_entry *entry)
{
    struct listing *listing = context;
    bool whole = matches(listing, entry->name) || matches(listing, entry->description);
    size_t shown_before = listing->shown;
    if (whole)
        show_heading(listing, entry);
    for (size_t i = 0; i < entry->mask_count; i++) {
        const struct event_detail *mask = &entry->masks[i];
        if (!whole && !mask_matches(listing, entry, mask))
            continue;
        if (listing->shown == shown_before)
            show_heading(listing, entry);
        fprintf(listing->out, "    .%-24s 0x%02" PRIx64 "  %s\n", mask->name, mask->code,
                mask->description);
    }
    if (listing->shown != shown_before && !entry->unsupported)
        show_modifiers(listing, entry);
}

static enum status show_list(const char *pattern, struct event_catalog *catalog, FILE *out,
                             struct error *err)
{
    struct listing listing = {out, xasprintf("*%s*", pattern), json_object(), 0};
    /* A colon may stand for the dot of a name. */
    for (char *colon = listing.pattern; (colon = strchr(colon, ':'));)
        *colon = '?';
    event_catalog_each(catalog, show_entry, &listing);
    if (json_object_size(listing.modifiers))
        fputs("\nModifiers follow a name, as in NAME:u or NAME:c=2.\n", out);
    const char *name;
    json_t *description;
    json_object_foreach (listing.modifiers, name, description)
        fprintf(out, "    %-9s %s\n", name, json_string_value(description));
    json_decref(listing.modifiers);
    free(listing.pattern);
    if (listing.shown)
        return STATUS_GOOD;
    fail(err, "no event matches '%s'", pattern);
    return STATUS_FAILED;
}

static void show_encoding(const struct event *event, FILE *out)
{
    if (event->unsupported)
        fprintf(out, "%s <not supported>: %s\n", event->canonical, event->unsupported);
    else if (event->slots == EVENT_SLOT(ABI_SLOT_TIMER))
        fprintf(out, "%s timer\n", event->canonical);
    else if (event->software)
        fprintf(out, "%s software\n", event->canonical);
    else if (event->extra_register)
        fprintf(out, "%s 0x%" PRIx64 " config1=0x%" PRIx64 "\n", event->canonical, event->select,
                event->extra_value);
    else
        fprintf(out, "%s 0x%" PRIx64 "\n", event->canonical, event->select);
}

static enum status show_encodings(char *const *names, struct event_catalog *catalog, FILE *out,
                                  struct error *err)
{
    enum status status = STATUS_GOOD;
    for (; *names && status != STATUS_REFUSED; names++) {
        struct event_list events = {0};
        bool parsed = events_parse(catalog, *names, &events, err);
        for (size_t i = 0; i < events.count; i++) {
            show_encoding(&events.events[i], out);
            if (events.events[i].unsupported)
                status = STATUS_FAILED;
        }
        status = parsed ? status : STATUS_REFUSED;
        event_list_free(&events);
    }
    return status;
}

enum status job_describe_events(const struct job *job, struct event_catalog *catalog, FILE *out,
                                struct error *err)
{
    if (job->command == &encode)
        return show_encodings(job->operands, catalog, out, err);
    return show_list(job->operand_count ? job->operands[0] : "", catalog, out, err);
}
