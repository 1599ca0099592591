/* Strings and formatting. The architecture supplies memcpy and memset. */
#include "kernel/base.h"

void *memmove(void *to, const void *from, size_t size)
{
    uint8_t *const target = to;
    const uint8_t *const source = from;
    if (target <= source)
        return memcpy(to, from, size); /* ours copies upwards */
    for (; size && ((uint64_t)to | (uint64_t)from | size) % 8 == 0; size -= 8)
        *(uint64_t *)(target + size - 8) = *(const uint64_t *)(source + size - 8);
    while (size--)
        target[size] = source[size];
    return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
    const uint8_t *const left = a, *const right = b;
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return left[i] - right[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

bool text_equal(const char *a, const char *b)
{
    return memcmp(a, b, strlen(a) + 1) == 0;
}

static const char *digits(char *end, uint64_t value, unsigned base)
{
    *end = '\0';
    do
        *--end = "0123456789abcdef"[value % base];
    while (value /= base);
    return end;
}

size_t format_list(char *to, size_t size, const char *pattern, va_list args)
{
    size_t length = 0;
    for (; *pattern; pattern++) {
        char scratch[21] = {*pattern};
        const char *piece = scratch;
        if (*pattern == '%' && *++pattern == 's') {
            piece = va_arg(args, const char *);
        } else if (scratch[0] == '%') {
            const bool wide = *pattern == 'l';
            const uint64_t value = wide ? va_arg(args, uint64_t) : va_arg(args, uint32_t);
            pattern += wide;
            piece = digits(scratch + sizeof scratch - 1, value, *pattern == 'x' ? 16 : 10);
        }
        while (*piece && length + 1 < size)
            to[length++] = *piece++;
    }
    to[length] = '\0';
    return length;
}

size_t format(char *to, size_t size, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    const size_t length = format_list(to, size, pattern, args);
    va_end(args);
    return length;
}
