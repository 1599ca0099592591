#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(struct error *err, const char *format, ...)
{
    /* By way of a copy, since an argument may be the old text. */
    struct error next;
    va_list args;
    va_start(args, format);
    vsnprintf(next.text, sizeof next.text, format, args);
    va_end(args);
    *err = next;
    return false;
}

bool fail_within(struct error *err, const char *format, ...)
{
    struct error context;
    va_list args;
    va_start(args, format);
    vsnprintf(context.text, sizeof context.text, format, args);
    va_end(args);
    return fail(err, "%s: %s", context.text, err->text);
}
