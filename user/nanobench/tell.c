/* It does without stdio, which would cost an emulator more to translate than most snippets do. */
#include "user/nanobench/tell.h"

#include <errno.h>
#include <unistd.h>

#include "lib/channel/wire.h"

static char pending[4096];
static size_t pending_bytes;

static int channel(void)
{
    static int descriptor;
    const char *number = descriptor ? NULL : getenv(WIRE_VARIABLE);
    for (; number && *number; number++)
        descriptor = descriptor * 10 + (*number - '0');
    return descriptor;
}

void tell_flush(void)
{
    for (size_t done = 0; done < pending_bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(channel(), pending + done, pending_bytes - done));
        if (count <= 0)
            _exit(1);
        done += (size_t)count;
    }
    pending_bytes = 0;
}

static void put_text(const char *text)
{
    for (; *text; text++) {
        if (pending_bytes == sizeof pending)
            tell_flush();
        pending[pending_bytes++] = *text;
    }
}

static void put_hex(uint64_t value, size_t least_digits)
{
    char text[17] = "", *at = text + 16;
    for (size_t digits = 0; value || digits < least_digits; digits++, value /= 16)
        *--at = "0123456789abcdef"[value % 16];
    put_text(at);
}

void tell(const char *word, const uint64_t *numbers, size_t count, const char *text)
{
    put_text("snippet ");
    put_text(word);
    for (size_t i = 0; i < count; i++) {
        put_text(" 0x");
        put_hex(numbers[i], 1);
    }
    if (text) {
        put_text(" ");
        put_text(text);
    }
    put_text("\n");
}

void tell_register(const char *name, const uint64_t *words, size_t count)
{
    put_text("snippet register ");
    put_text(name);
    put_text(" 0x");
    while (count--)
        put_hex(words[count], 16);
    put_text("\n");
}

void give_up(const char *why)
{
    tell("error", NULL, 0, why);
    tell_flush();
    _exit(1);
}

void *receive(size_t size)
{
    char *bytes = malloc(size + 1);
    if (!bytes)
        give_up("no memory is left for the snippet's code");
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(channel(), bytes + done, size - done));
        if (count <= 0)
            give_up("the monitor's plan is cut short");
        done += (size_t)count;
    }
    return bytes;
}
