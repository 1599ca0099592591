/* Words on the line between a task and the monitor. All inline, since libbaremeter has no lib/. */
#pragma once

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIRE_VERSION  1
#define WIRE_VARIABLE "BAREMETER_FD"

/* Ends the last number of a planned counter, where a program linked earlier passes over it. */
#define WIRE_SIMULATED ",simulated"

/* Adds any text to the word under way: blanks, controls and % become %XX. */
static inline void wire_put_more(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at <= ' ' || *at == '%')
            fprintf(out, "%%%02X", *at);
        else
            fputc(*at, out);
    }
}

/* Begins a word. */
static inline void wire_put(FILE *out, const char *text)
{
    fputc(' ', out);
    wire_put_more(out, text);
}

/* Cuts the next word off `*rest`, and decodes it in place. Past the last word, `*rest` is NULL and
 * words are empty. */
static inline const char *wire_take(char **rest)
{
    char *word = strsep(rest, " "), *out = word;
    if (!word)
        return "";
    for (const char *at = word; *at; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return word;
}

/* Decimal, or hex with 0x. */
static inline unsigned long long wire_take_number(char **rest)
{
    return strtoull(wire_take(rest), NULL, 0);
}
