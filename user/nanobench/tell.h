/* The runner's line to the monitor. lib/channel/snippet.h has the protocol. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

/* A line of `word`, the numbers, and `text` unless that is NULL. It waits for tell_flush(). */
void tell(const char *word, const uint64_t *numbers, size_t count, const char *text);
void tell_flush(void);

#define TELL(word, ...)                                                                            \
    tell(word, (const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8, NULL)

/* `words` begins with the lowest. */
void tell_register(const char *name, const uint64_t *words, size_t count);

noreturn void give_up(const char *why);

/* The next bytes of the monitor's reply, in memory that lasts. */
void *receive(size_t size);
