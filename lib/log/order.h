/*
 * The order of a record's samples, as the site of each. Site n has samples[n] of them, and those
 * add up to `count`, from 1 to LOG_RECORD_SAMPLES.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LOG_RECORD_SAMPLES 32768

/* The caller frees the text. */
char *log_order(const uint16_t *order, size_t count, const uint64_t *samples, size_t sites);

/* The caller frees the order. NULL if the text is malformed, or the numbers are not as above. */
uint16_t *log_get_order(const char *text, size_t count, const uint64_t *samples, size_t sites);
