/* RFC 4648's base64. The caller frees what these return. */
#pragma once

#include <stddef.h>
#include <stdint.h>

char *base64_encode(const uint8_t *bytes, size_t size);

/* Stops at the first character that is no digit. */
uint8_t *base64_decode(const char *text, size_t *size);
