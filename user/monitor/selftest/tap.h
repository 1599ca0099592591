/* The Test Anything Protocol, as a job's standard output. */
#pragma once

#include <stdbool.h>

void tap_begin(void);
__attribute__((format(printf, 1, 2))) void tap_comment(const char *format, ...);
__attribute__((format(printf, 2, 3))) void tap_check(bool ok, const char *format, ...);
void tap_skip(const char *what, const char *why);

/* Prints again, as comments, each check that failed. */
void tap_repeat_failures(void);

/* Prints the plan, and returns how many checks failed. */
unsigned tap_end(void);
