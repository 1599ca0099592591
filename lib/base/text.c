#include "lib/base/text.h"

#include <ctype.h>
#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/alloc.h"

FILE *text_open(struct text *text)
{
    text->out = open_memstream(&text->bytes, &text->size);
    if (!text->out)
        errx(1, "out of memory");
    return text->out;
}

char *text_close(struct text *text)
{
    if (fclose(text->out) != 0 || !text->bytes)
        errx(1, "out of memory");
    return text->bytes;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]); end--)
        end[-1] = '\0';
    return text;
}

char *text_flatten(char *text)
{
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    return text;
}

static char *put_utf8(char *out, uint32_t c)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *out++ = (char)(leads[more] | c >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (c >> 6 * more & 0x3f));
    return out;
}

/* iconv loads its converters from files, which the monitor has none of. */
static char *put_utf16(char *out, const uint8_t *in, size_t size, bool big_endian)
{
    uint32_t high = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t unit = (uint32_t)in[i + !big_endian] << 8 | in[i + big_endian];
        if ((unit & 0xfc00) == 0xd800)
            high = unit - 0xd7c0;
        else
            out = put_utf8(out, (unit & 0xfc00) == 0xdc00 ? high << 10 | (unit & 0x3ff) : unit);
    }
    return out;
}

char *text_decode(const void *file, size_t size, struct error *err)
{
    const uint8_t *bytes = file;
    char *text = xcalloc(size + 1, 2), *end = text;
    if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)))
        end = put_utf16(text, bytes, size, bytes[0] == 0xfe);
    else if (size)
        end = mempcpy(text, bytes, size);
    if (strlen(text) != (size_t)(end - text)) {
        free(text);
        fail(err, "this is no text file: it holds a NUL byte");
        return NULL;
    }

    char *out = text;
    for (const char *in = text; *in; in++) {
        /* Files that were joined have a byte-order mark at the start of each. */
        if ((out == text || out[-1] == '\n') && !strncmp(in, "\xef\xbb\xbf", 3))
            in += 2;
        else if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    strcpy(out, "\n"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy): sized above
    return text;
}
