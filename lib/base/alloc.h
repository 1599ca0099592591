/* Allocation that ends the program with a message when memory runs out. */
#pragma once

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *old, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *xasprintf(const char *format, ...);
__attribute__((returns_nonnull)) char *xstrdup(const char *text);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);

/* Makes room for element `count` of an array that only this function has sized. */
__attribute__((returns_nonnull)) void *xgrow(void *array, size_t count, size_t size);
/* Likewise, for a count that a task decides: NULL if memory is out, and `array` then stays. */
void *try_grow(void *array, size_t count, size_t size);

/* Appends an element to `array`, which holds `count`, and is that element. */
#define APPEND(array, count)                                                                       \
    (*((array) = xgrow((array), (count), sizeof(__typeof__(*(array)))), &(array)[(count)++]))
