/* The boot command line is options, then jobs. The kernel and the monitor both read it with this.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct boot_word {
    const char *key, *value; /* neither is terminated; `value` is NULL for a flag of Linux's */
    size_t key_size, value_size;
};

static inline bool boot_line_is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Whether the word's key is one of `keys`, each of which has a space after it. */
static inline bool boot_word_among(const struct boot_word *word, const char *keys)
{
    for (size_t size = 0; keys[size]; keys += size + 1, size = 0) {
        while (keys[size] != ' ')
            size++;
        if (size == word->key_size && !__builtin_memcmp(keys, word->key, size))
            return true;
    }
    return false;
}

/* Takes the next option from *line. False once the jobs begin, which is then where *line points. */
static inline bool boot_line_next(const char **line, struct boot_word *word)
{
    while (boot_line_is_space(**line))
        ++*line;
    const char *end = *line;
    *word = (struct boot_word){.key = end};
    for (; *end && *end != ';' && !boot_line_is_space(*end); end++) {
        if (word->value)
            word->value_size++;
        else if (*end == '=')
            word->value = end + 1;
        else
            word->key_size++;
    }
    /* A board's firmware or loader may add these by itself. */
    if (!word->value && !boot_word_among(word, "earlycon quiet ro rootwait rw splash "))
        return false;
    *line = end;
    return true;
}
