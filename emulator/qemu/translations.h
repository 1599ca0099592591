/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Translated code that outlasts a run. speed.patch adds the calls. */
#pragma once

#include "qemu/osdep.h"

/* Within reach of a direct call to QEMU's own code, and above where its heap may start. */
#define CODE_BUFFER_ADDRESS ((void *)0x44000000)

/* A file that cannot be opened or written only costs time. */
void translations_keep_in(const char *path);

/* For the rest of this run, as when the code buffer is emptied. */
void translations_forget(void);

/*
 * Before a translation: an earlier run's block for the same code, with the address, flags and first
 * page of `wanted`; or NULL.
 */
TranslationBlock *translations_recall(CPUState *cs, const TranslationBlock *wanted,
                                      const void *guest_code);

/* After a translation, while the block is linked to nothing. */
void translations_note(const TranslationBlock *block, const void *guest_code);
