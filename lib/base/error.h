/* How hosted code fails: it returns false or NULL, and leaves a sentence for the user. */
#pragma once

#include <stdbool.h>

struct error {
    char text[1024];
};

/* Sets the text, and returns false. */
__attribute__((format(printf, 2, 3))) bool fail(struct error *err, const char *format, ...);

/* Puts "<context>: " before the text already there, and returns false. */
__attribute__((format(printf, 2, 3))) bool fail_within(struct error *err, const char *format, ...);
