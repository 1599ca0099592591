#include "kernel/console.h"

#include "boot/boot.h"
#include "kernel/arch.h"

/* Each poll takes a microsecond or so, and a full FIFO at 300 baud drains in half a second. */
#define MOST_POLLS 5000000

static const struct serial_ops *serial;
static bool wait_for_ever;
static bool sealed; /* a signed image must run nothing that its signature does not cover */
struct screen screen;

void console_attach(const struct serial_ops *ops, bool patient)
{
    serial = ops;
    wait_for_ever = patient;
    sealed = boot_option_is("input", "off");
}

static void send(const char *bytes, size_t size)
{
    for (uint32_t polls = 0; size && serial; polls++) {
        const size_t sent = serial->send(bytes, size);
        bytes += sent;
        size -= sent;
        if (sent)
            polls = 0;
        else if (polls == MOST_POLLS && !wait_for_ever)
            serial = NULL; /* a stuck port must not stop the jobs */
    }
}

void console_write(const char *text, size_t size)
{
    while (size) {
        size_t line = 0;
        while (line < size && text[line] != '\n')
            line++;
        send(text, line);
        if (line == size)
            return;
        send("\r\n", 2);
        text += line + 1;
        size -= line + 1;
    }
}

size_t console_read(char *bytes, size_t size)
{
    return serial && !sealed ? serial->receive(bytes, size) : 0;
}

void console_flush(void)
{
    for (uint32_t polls = 0; serial && polls < MOST_POLLS && !serial->idle(); polls++)
        spin_pause();
}

noreturn void panic(const char *pattern, ...)
{
    static bool panicked;
    static char text[256];
    interrupts_off();
    /* A machine check may reach every CPU at once, and their texts would mix. */
    if (SWAP(panicked, true))
        arch_power(ABI_HALT);
    size_t length = format(text, sizeof text, "\nbaremeter: panic: ");
    va_list args;
    va_start(args, pattern);
    length += format_list(text + length, sizeof text - length, pattern, args);
    va_end(args);
    for (uint32_t row = 0, at = 1; row < screen.rows && at < length; row++, at += screen.columns)
        screen.draw(row, text + at, min(length - at, screen.columns), 0xffffff, 0xb00000);
    text[length++] = '\n';
    console_write(text, length);
    console_flush();
    if (boot.last_words)
        boot.last_words(text, length);
    arch_power(boot_option_number("deadline", 0) ? ABI_REBOOT : ABI_HALT);
}
