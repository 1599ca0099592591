/*
 * Prepares a relinked program for compression. An edit moves code, and that changes thousands of
 * addresses in it by the same few amounts. Each would break a compressor's match, so the stretches
 * that only moved are taken out first, and just their corrections are left in.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Both sizes are below 4 GiB. Changes `*size` to that of the result, which the caller frees. */
uint8_t *moves_take_out(const uint8_t *bytes, size_t *size, const uint8_t *base, size_t base_size);

/* The inverse, followed by a NUL. NULL if the bytes do not fit this base, or memory runs out. */
uint8_t *moves_put_back(const uint8_t *bytes, size_t *size, const uint8_t *base, size_t base_size);
