/* The lines of nanoBench's config files. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/alloc.h"
#include "lib/nanobench/x86_64/x86_64.h"

#define BLANKS " \t"

enum effect {
    SETS_BIT,
    SETS_BYTE,
    PINS,
    ISOLATES,
    WRITES_MSR,
};

static const struct modifier {
    const char *name;
    enum effect effect;
    uint32_t where; /* a bit of the event select, or an MSR */
    uint64_t most;  /* of its value; 0 if it takes none */
} modifiers[] = {
    {"CMSK", SETS_BYTE, 24, UINT8_MAX},
    {"INV", SETS_BIT, 23, 0},
    {"AnyT", SETS_BIT, 21, 0},
    {"EDG", SETS_BIT, 18, 0},
    {"CTR", PINS, 0, ABI_SLOT_TIMER - 1},
    {"TakenAlone", ISOLATES, 0, 0},
    {"MSR_3F6H", WRITES_MSR, 0x3f6, UINT64_MAX},
    {"MSR_PF", WRITES_MSR, 0x3f7, UINT64_MAX},
    {"MSR_RSP0", WRITES_MSR, 0x1a6, UINT64_MAX},
    {"MSR_RSP1", WRITES_MSR, 0x1a7, UINT64_MAX},
};

/* A base of 0 is C's notation. `text` may be NULL. */
static bool parse_number(const char *text, int base, uint64_t most, uint64_t *number)
{
    if (!text || !isxdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, base);
    return !*end && !errno && *number <= most;
}

/* Cuts off the first word, and leaves `*rest` at the next one. */
static char *take_word(char **rest)
{
    char *word = *rest, *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

static bool apply_modifier(char *text, struct event_bits *bits, struct error *err)
{
    const char *name = strsep(&text, "=");
    const struct modifier *modifier = modifiers;
    while (modifier < modifiers + COUNT(modifiers) && strcasecmp(modifier->name, name) != 0)
        modifier++;
    if (modifier == modifiers + COUNT(modifiers))
        return fail(err,
                    "unknown modifier '%s': there are CMSK=, INV, AnyT, EDG, CTR=, TakenAlone, "
                    "MSR_3F6H=, MSR_PF=, MSR_RSP0= and MSR_RSP1=",
                    name);

    uint64_t value = 1;
    if (text && !modifier->most)
        return fail(err, "%s takes no value", modifier->name);
    if (modifier->most && !parse_number(text, 0, modifier->most, &value))
        return fail(err, "%s= takes a number up to %#" PRIx64 ", such as 2 or 0x1f, not '%s'",
                    modifier->name, modifier->most, text ? text : "");

    switch (modifier->effect) {
    case SETS_BIT:
    case SETS_BYTE:
        bits->select &= ~((modifier->most | 1) << modifier->where);
        bits->select |= value << modifier->where;
        break;
    case PINS:
        bits->slots = EVENT_SLOT(value);
        break;
    case ISOLATES:
        bits->alone = true;
        break;
    case WRITES_MSR:
        if (bits->extra_register)
            return fail(err, "an event uses one MSR, and %s is a second", modifier->name);
        bits->extra_register = modifier->where;
        bits->extra_value = value;
        break;
    }
    return true;
}

/* EVENT.UMASK[.MODIFIER]... [NAME] */
bool x86_parse_event(char *line, struct config *config, struct error *err)
{
    char *fields = take_word(&line);
    struct event_bits *bits = &APPEND(config->events, config->event_count);
    *bits =
        (struct event_bits){.name = xstrdup(*line ? line : fields), .slots = EVENT_GENERAL_SLOTS};

    uint64_t event, umask;
    const char *event_text = strsep(&fields, "."), *umask_text = strsep(&fields, ".");
    if (!parse_number(event_text, 16, 0xfff, &event))
        return fail(err, "'%s' is no event number: a line is like C0.00 INST_RETIRED, in hex",
                    event_text);
    if (!parse_number(umask_text, 16, UINT8_MAX, &umask))
        return fail(err, "event %s needs a dot and a unit mask from 00 to FF, not '%s'", event_text,
                    umask_text ? umask_text : "");
    bits->select = (event >> 8) << 32 | umask << 8 | (event & UINT8_MAX);
    while (fields)
        if (!apply_modifier(strsep(&fields, "."), bits, err))
            return false;
    return true;
}

static bool parse_msr(const char *text, uint64_t *number, struct error *err)
{
    return (!strncasecmp(text, "msr_", 4) && parse_number(text + 4, 16, UINT32_MAX, number)) ||
           fail(err, "expected an MSR in hex, such as msr_611, not '%s'", text);
}

/* [msr_N=VALUE[.msr_N=VALUE]...] msr_N [NAME] */
bool x86_parse_register(char *line, struct config *config, struct error *err)
{
    struct register_line *entry = &APPEND(config->registers, config->register_count);
    *entry = (struct register_line){0};
    char *word = take_word(&line);
    if (strchr(word, '=')) {
        while (word) {
            char *value = strsep(&word, ".");
            const char *msr = strsep(&value, "=");
            struct register_write write = {0};
            if (!parse_msr(msr, &write.number, err))
                return false;
            if (!parse_number(value, 0, UINT64_MAX, &write.value))
                return fail(err, "%s= takes a number, such as 2 or 0x1f, not '%s'", msr,
                            value ? value : "");
            APPEND(entry->writes, entry->write_count) = write;
        }
        word = take_word(&line);
    }
    entry->name = xstrdup(*line ? line : word);
    return parse_msr(word, &entry->number, err);
}
