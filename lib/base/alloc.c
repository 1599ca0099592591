#include "lib/base/alloc.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
    if (!memory)
        errx(1, "out of memory");
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size));
}

char *xasprintf(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
    return checked(strndup(text, length));
}

void *try_grow(void *array, size_t count, size_t size)
{
    /* The capacity is implied: it doubles whenever the count reaches a power of two. */
    if (array && (count & (count - 1)) != 0)
        return array;
    return reallocarray(array, count ? 2 * count : 1, size);
}

void *xgrow(void *array, size_t count, size_t size)
{
    return checked(try_grow(array, count, size));
}
