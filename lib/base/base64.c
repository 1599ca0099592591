#include "lib/base/base64.h"

#include <string.h>

#include "lib/base/alloc.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static inline void put_group(char *text, const uint8_t *three)
{
    const uint32_t group = (uint32_t)(three[0] << 16 | three[1] << 8 | three[2]);
    text[0] = digits[group >> 18];
    text[1] = digits[group >> 12 & 63];
    text[2] = digits[group >> 6 & 63];
    text[3] = digits[group & 63];
}

char *base64_encode(const uint8_t *bytes, size_t size)
{
    const size_t groups = size / 3, rest = size % 3;
    char *const text = xreallocarray(NULL, groups + 2, 4);
    char *end = text;
    for (size_t i = 0; i < groups; i++, end += 4)
        put_group(end, bytes + 3 * i);
    if (rest) {
        uint8_t last[3] = {0};
        put_group(end, memcpy(last, bytes + 3 * groups, rest));
        memset(end + 1 + rest, '=', 3 - rest);
        end += 4;
    }
    *end = 0;
    return text;
}

uint8_t *base64_decode(const char *text, size_t *size)
{
    uint8_t digit_plus_one[256] = {0};
    for (uint8_t i = 0; i < 64; i++)
        digit_plus_one[(uint8_t)digits[i]] = i + 1;

    uint8_t *const bytes = xcalloc(strlen(text), 1);
    uint32_t group = 0, bits = 0;
    size_t length = 0;
    for (; digit_plus_one[(uint8_t)*text]; text++) {
        group = group << 6 | (digit_plus_one[(uint8_t)*text] - 1u);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            bytes[length++] = (uint8_t)(group >> bits);
        }
    }
    *size = length;
    return bytes;
}
