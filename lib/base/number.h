/* Whole numbers as users write them. Each is false unless all of the text is one that fits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decimal, or hex after 0x. As in perf, a leading 0 does not mean octal. */
bool number_parse(const char *text, uint64_t *number);

/* The same, which K, M, G or T may follow, and then B or iB. All are powers of 1024. */
bool number_parse_size(const char *text, uint64_t *bytes);
