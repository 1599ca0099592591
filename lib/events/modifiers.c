/* The words after a name that choose rings and the like: perf's letters, and libpfm4's u=1. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/base/alloc.h"
#include "lib/events/internal.h"
#include "lib/events/precise.h"

#define RING_LETTERS "ukhUK"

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

/* perf-list(1) has the meanings. D, I, b and X ask for what is always so here. */
bool event_apply_letters(const char *letters, struct event *event, struct error *err)
{
    for (const char *at = strcasecmp(letters, "hv") == 0 ? "h" : letters; *at; at++) {
        if (!ring_of(*at) && !strchr(EVENT_LETTERS, *at))
            return fail(err, "unknown modifier '%s': the letters are " EVENT_LETTERS, letters);
        if (*at == 'p' && ++event->precise > MOST_PRECISE)
            return fail(err, "the most precise is ':ppp'");
        event->flags |= ring_of(*at);
        event->rings_given |= ring_of(*at) != 0;
        event->most_precise |= *at == 'P';
        event->weak |= *at == 'W';
        event->alone |= *at == 'e' && !event->group;
        event->in_guests |= *at == 'G';
        event->in_host |= *at == 'H';
        if (*at == 'S')
            event->idle_term = ":S";
        if (*at == 'R')
            event_refuse(event, "':R' asks for the latency of retirement, which is not read");
    }
    return true;
}

bool event_only(const char *word, const char *letters)
{
    return *word && !word[strspn(word, letters)];
}

/* libpfm4 writes rings as u=1, k=0 and hv=0. */
static bool is_ring_setting(const char *word)
{
    size_t letters = strncmp(word, "hv", 2) == 0 ? 2 : (ring_of(word[0]) & EVENT_BOTH_RINGS) != 0;
    return letters && (strcmp(word + letters, "=0") == 0 || strcmp(word + letters, "=1") == 0);
}

/*
 * Whether a word of perf's letters means something else after `before`: a unit mask such as SW, or
 * libpfm4's edge and invert. A lone e is edge wherever it can be, as users' jobs expect.
 */
static bool belongs_to_name(const struct event_catalog *catalog, const char *before,
                            const char *word, bool has_counter_mask)
{
    const bool edge = strcmp(word, "e") == 0 && event_is_modifier(catalog, word);
    if (has_counter_mask && (edge || strcmp(word, "I") == 0))
        return true;
    char *whole = xasprintf("%s.%s", before, word), *key = event_key(whole);
    bool found = json_object_get(catalog->entries, key) != NULL;
    key[strlen(before)] = '\0';
    if (event_is_perfs(catalog, key))
        found |= edge;
    else if (!found)
        found = edge ? json_object_get(catalog->entries, key) || libpfm_takes(catalog, whole)
                     : libpfm_has_mask(catalog, before, word);
    free(key);
    free(whole);
    return found;
}

bool event_take_modifiers(const struct event_catalog *catalog, char *name, struct event *event,
                          struct error *err)
{
    const bool has_counter_mask = strcasestr(name, ":c=") || strcasestr(name, ".c=");
    char *out = name + strcspn(name, ":.");
    for (char *at = out; *at;) {
        const size_t length = strcspn(at + 1, ":.");
        char *word = xstrndup(at + 1, length), *before = xstrndup(name, (size_t)(out - name));
        bool done = true;
        if (length == 0) {
            done = fail(err, "nothing follows '%c'", *at);
        } else if (is_ring_setting(word)) {
            event->flags |= word[length - 1] == '1' ? ring_of(word[0]) : 0;
            event->rings_given = true;
        } else if (event_only(word, RING_LETTERS) || strcasecmp(word, "hv") == 0 ||
                   (*at == ':' && event_only(word, EVENT_LETTERS) &&
                    !belongs_to_name(catalog, before, word, has_counter_mask))) {
            done = event_apply_letters(word, event, err);
        } else {
            out = (char *)memmove(out, at, length + 1) + length + 1;
        }
        free(before);
        free(word);
        if (!done)
            return false;
        at += length + 1;
    }
    *out = '\0';
    return !event->rings_given || event->flags || fail(err, "it would count in no ring");
}
