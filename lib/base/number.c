#include "lib/base/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns what follows the number, or NULL if there is none. */
static const char *take_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    return !errno && isdigit((unsigned char)*text) ? end : NULL;
}

bool number_parse(const char *text, uint64_t *number)
{
    const char *end = take_number(text, number);
    return end && !*end;
}

bool number_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    const char *end = take_number(text, bytes);
    if (!end || !*end)
        return end;
    const char *unit = strchr(units, toupper((unsigned char)*end++));
    return unit && (!*end || !strcasecmp(end, "B") || !strcasecmp(end, "iB")) &&
           !__builtin_mul_overflow(*bytes, UINT64_C(1) << 10 * (unit - units + 1), bytes);
}
