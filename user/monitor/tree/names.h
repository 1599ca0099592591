/* Making, removing and moving the entries of directories, with Linux's checks and errors. */
#pragma once

#include "user/monitor/tree/path.h"

/* Sets place->inode. A link needs its `target`. The umask is applied here. */
int names_make(struct place *place, uint32_t mode, const char *target);

/* Another name for a file. */
int names_link(struct inode *inode, const struct place *place);

int names_remove(const struct place *place, bool directory);

/* `flags` are renameat2's. */
int names_move(const struct place *from, const struct place *to, unsigned flags);
