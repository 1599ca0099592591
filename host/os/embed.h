/* Builds a file of the sources into the tool. A rule in mk/ makes the object depend on it. */
#pragma once

/* Defines `const char name[]`: the file's text, and a NUL. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n"                                 \
            ".incbin \"" path "\"\n.byte 0\n.popsection")
