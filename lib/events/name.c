/* One event's name, with its unit masks and modifiers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"

#define MAX_NAME_BYTES 1024

bool event_is_modifier(const struct event_catalog *catalog, const char *word)
{
    size_t length = strcspn(word, "=");
    for (const struct event_detail *known = catalog->arch->modifiers; known->name; known++)
        if (strlen(known->name) == length && strncmp(word, known->name, length) == 0)
            return true;
    return strncmp(word, "period=", 7) == 0;
}

/* The hex digits of a raw event, or NULL. */
static const char *raw_digits(const char *key)
{
    const char *digits = key + (strncmp(key, "r0x", 3) == 0 ? 3 : 1);
    return key[0] == 'r' && event_only(digits, "0123456789abcdef") ? digits : NULL;
}

bool event_is_perfs(const struct event_catalog *catalog, const char *key)
{
    struct event trial = {0};
    const bool generic = !strchr(key, '.') && generic_find(catalog, key, &trial);
    event_clear(&trial);
    return generic || raw_digits(key);
}

static enum lookup find_raw(const struct event_catalog *catalog, const char *key,
                            struct event *event, struct error *err)
{
    const char *digits = raw_digits(key);
    if (!digits)
        return LOOKUP_UNKNOWN;
    errno = 0;
    uint64_t config = strtoull(digits, NULL, 16);
    if (errno) {
        fail(err, "the number has more than 64 bits");
        return LOOKUP_FAILED;
    }
    event->canonical = xstrdup(key);
    return catalog->arch->raw(&catalog->cpu, config, event, err) ? LOOKUP_FOUND : LOOKUP_FAILED;
}

/* Looks everywhere but in libpfm4, peeling modifiers off the end of `key`. */
static enum lookup find_own(const struct event_catalog *catalog, char *key, struct event *event,
                            struct error *err)
{
    if (event_files_find(catalog, key, event) || generic_find(catalog, key, event) ||
        common_find(catalog, key, event))
        return LOOKUP_FOUND;
    char *dot = strrchr(key, '.');
    if (!dot)
        return find_raw(catalog, key, event, err);
    if (!event_is_modifier(catalog, dot + 1))
        return LOOKUP_UNKNOWN;

    *dot = '\0';
    enum lookup found = find_own(catalog, key, event, err);
    if (found != LOOKUP_FOUND)
        return found;
    char *base = event->canonical;
    event->canonical = xasprintf("%s:%s", base, dot + 1);
    free(base);
    return event_apply_term(catalog, dot + 1, event, err) ? LOOKUP_FOUND : LOOKUP_FAILED;
}

static void name_rings(struct event *event)
{
    char *base = event->canonical;
    event->canonical = xasprintf("%s:%s%s%s", base, event->flags & ABI_COUNT_USER ? "u" : "",
                                 event->flags & ABI_COUNT_KERNEL ? "k" : "",
                                 event->flags & ABI_COUNT_HYPERVISOR ? "h" : "");
    free(base);
}

/* A name that is right, but not for this CPU. */
static bool find_absent(struct event_catalog *catalog, const char *name, const char *key,
                        struct event *event)
{
    const char *reason = perf_foreign_reason(key);
    const char *elsewhere = reason ? NULL : libpfm_pmu_with(name);
    event->foreign = reason != NULL;
    if (reason)
        event_refuse(event, "%s", reason);
    else if (elsewhere)
        event_refuse(event, "it is an event of other CPUs, such as %s%s", elsewhere,
                     catalog->pmu ? "" : ": give this one's event file with --events");
    else if (catalog->any_name)
        event_refuse(event, "the CPU is not known yet");
    else
        return false;
    event->canonical = xstrdup(name);
    return true;
}

static bool find(struct event_catalog *catalog, const char *name, bool libpfm_first,
                 struct event *event, struct error *err)
{
    char *key = event_key(name);
    enum lookup found = libpfm_first ? LOOKUP_UNKNOWN : find_own(catalog, key, event, err);
    if (found == LOOKUP_FOUND && event->rings_given)
        name_rings(event);
    if (found == LOOKUP_UNKNOWN)
        found = libpfm_find(catalog, name, event, err);
    if (found == LOOKUP_UNKNOWN && find_absent(catalog, name, key, event))
        found = LOOKUP_FOUND;
    free(key);
    return found == LOOKUP_UNKNOWN ? event_unknown(catalog, name, err) : found == LOOKUP_FOUND;
}

static bool refuse_other_pmu(const struct event_catalog *catalog, const char *pmu, const char *text,
                             struct event *event, struct error *err)
{
    if (!catalog->any_name && !libpfm_has_pmu(pmu) && !event_pmu_elsewhere(pmu))
        return fail(err, "libpfm4 has no core PMU '%s'; this CPU's is %s", pmu,
                    catalog->pmu ?: "unknown to it");
    event->canonical = xstrdup(text);
    event_refuse(event, "it is for PMU '%s', but this CPU's is %s", pmu,
                 catalog->pmu ?: "unknown to libpfm4");
    return true;
}

bool event_resolve(struct event_catalog *catalog, const char *text, struct event *event,
                   struct error *err)
{
    if (strlen(text) > MAX_NAME_BYTES)
        return fail(err, "the name is longer than %d bytes", MAX_NAME_BYTES);
    char *copy = xstrdup(text), *prefix_end = strstr(copy, "::");
    char *name = prefix_end ? prefix_end + 2 : copy;
    if (prefix_end)
        *prefix_end = '\0';
    const bool found = prefix_end && strcasecmp(copy, catalog->pmu ?: "::") != 0
                           ? refuse_other_pmu(catalog, copy, text, event, err)
                           : event_take_modifiers(catalog, name, event, err) &&
                                 find(catalog, name, prefix_end, event, err);
    free(copy);
    return found;
}
