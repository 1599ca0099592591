/* File locks. There is one process, so only flock's can stand in each other's way. */
#pragma once

#include "user/monitor/linux/opened.h"

/* fcntl's commands for them. */
int64_t locks_control(struct description *description, struct call *call);

void locks_release(struct opened *opened);
