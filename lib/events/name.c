/* One event's name, with its unit masks and modifiers. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/base/number.h"
#include "lib/events/internal.h"

#define MAX_NAME_BYTES 1024

static uint32_t ring_of(char letter)
{
    switch (letter) {
    case 'u':
    case 'U':
        return ABI_COUNT_USER;
    case 'k':
    case 'K':
        return ABI_COUNT_KERNEL;
    case 'h':
        return ABI_COUNT_HYPERVISOR;
    default:
        return 0;
    }
}

bool event_apply_letters(const char *letters, struct event *event, struct error *err)
{
    for (const char *at = strcasecmp(letters, "hv") == 0 ? "h" : letters; *at; at++) {
        if (tolower((unsigned char)*at) == 'p')
            return fail(err, "modifier ':p' (precise sampling, by PEBS or IBS) is not supported");
        if (!ring_of(*at))
            return fail(err, "modifier '%s' is not supported: use u, k or h", letters);
        event->flags |= ring_of(*at);
        event->rings_given = true;
    }
    return true;
}

/* `key`, which means key=1, or `key=number`. */
bool event_apply_term(const struct event_catalog *catalog, const char *term, struct event *event,
                      struct error *err)
{
    const char *equals = strchrnul(term, '=');
    char *key = xstrndup(term, (size_t)(equals - term));
    uint64_t value = 1;
    bool done = true;
    if (*equals && !number_parse(equals + 1, &value))
        done = fail(err, "'%s' needs a number, in decimal or with 0x", term);
    else if (strcasecmp(key, "period") == 0)
        event->period = value;
    else
        done = catalog->arch->term(&catalog->cpu, key, value, event, err);
    free(key);
    return done;
}

static bool only(const char *word, const char *letters)
{
    return *word && !word[strspn(word, letters)];
}

/* libpfm4 writes rings as u=1, k=0 and hv=0. */
static bool is_ring_setting(const char *word)
{
    size_t letters = strncmp(word, "hv", 2) == 0 ? 2 : (ring_of(word[0]) & EVENT_BOTH_RINGS) != 0;
    return letters && (strcmp(word + letters, "=0") == 0 || strcmp(word + letters, "=1") == 0);
}

/* Applies the words that choose rings, and removes them from `name`. */
static bool take_rings(char *name, struct event *event, struct error *err)
{
    char *out = name + strcspn(name, ":.");
    for (char *at = out; *at;) {
        size_t length = strcspn(at + 1, ":.");
        char *word = xstrndup(at + 1, length);
        bool done = true;
        if (length == 0) {
            done = fail(err, "nothing follows '%c'", *at);
        } else if (is_ring_setting(word)) {
            event->flags |= word[length - 1] == '1' ? ring_of(word[0]) : 0;
            event->rings_given = true;
        } else if (only(word, "ukhpUKP") || strcasecmp(word, "hv") == 0) {
            done = event_apply_letters(word, event, err);
        } else {
            out = (char *)memmove(out, at, length + 1) + length + 1;
        }
        free(word);
        if (!done)
            return false;
        at += length + 1;
    }
    *out = '\0';
    return !event->rings_given || event->flags || fail(err, "it would count in no ring");
}

static bool is_modifier(const struct event_catalog *catalog, const char *word)
{
    size_t length = strcspn(word, "=");
    for (const struct event_detail *known = catalog->arch->modifiers; known->name; known++)
        if (strlen(known->name) == length && strncmp(word, known->name, length) == 0)
            return true;
    return strncmp(word, "period=", 7) == 0;
}

static enum lookup find_raw(const struct event_catalog *catalog, const char *key,
                            struct event *event, struct error *err)
{
    const char *digits = key + (strncmp(key, "r0x", 3) == 0 ? 3 : 1);
    if (key[0] != 'r' || !only(digits, "0123456789abcdef"))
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
    if (!is_modifier(catalog, dot + 1))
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

static bool find(struct event_catalog *catalog, const char *name, bool libpfm_first,
                 struct event *event, struct error *err)
{
    char *key = event_key(name);
    enum lookup found = libpfm_first ? LOOKUP_UNKNOWN : find_own(catalog, key, event, err);
    free(key);
    if (found == LOOKUP_FOUND && event->rings_given)
        name_rings(event);
    if (found == LOOKUP_UNKNOWN)
        found = libpfm_find(catalog, name, event, err);
    if (found == LOOKUP_UNKNOWN)
        return event_unknown(catalog, name, err);
    return found == LOOKUP_FOUND;
}

bool event_resolve(struct event_catalog *catalog, const char *text, struct event *event,
                   struct error *err)
{
    if (strlen(text) > MAX_NAME_BYTES)
        return fail(err, "the name is longer than %d bytes", MAX_NAME_BYTES);
    const char *prefix_end = strstr(text, "::");
    if (prefix_end) {
        size_t length = (size_t)(prefix_end - text);
        const char *own = catalog->pmu;
        if (!own || strlen(own) != length || strncasecmp(text, own, length) != 0)
            return fail(err, "it is for PMU '%.*s', but this CPU's is %s", (int)length, text,
                        own ? own : "unknown to libpfm4");
    }
    char *name = xstrdup(prefix_end ? prefix_end + 2 : text);
    bool found = take_rings(name, event, err) && find(catalog, name, prefix_end, event, err);
    free(name);
    return found;
}
