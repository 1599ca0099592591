#include "host/compare/formats.h"

REGISTRY(compare_formats, compare_format);

const struct compare_format *compare_format_find(const char *name, struct error *err)
{
    for (size_t i = 0; i < REGISTRY_COUNT(compare_formats); i++)
        if (g_str_equal(REGISTRY_AT(compare_formats, i)->name, name))
            return REGISTRY_AT(compare_formats, i);
    fail(err, "unknown format '%s': compare writes " COMPARE_FORMAT_NAMES, name);
    return NULL;
}
