/* For programs whose output is compared with Linux's: prints an expression and its result. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <string.h>

static inline long show(const char *what, long result)
{
    if (result == -1)
        printf("%s: %s\n", what, strerrorname_np(errno));
    else
        printf("%s: %ld\n", what, result);
    return result;
}

#define SHOW(expression) show(#expression, (long)(expression))
