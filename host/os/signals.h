/* The signals of a run, which must end it with its log saved. */
#pragma once

#include <stdbool.h>

void signals_catch(void);

/* How often Ctrl-C, SIGTERM or SIGHUP has come. The third kills, in case a pipe has us stuck. */
int signals_interrupts(void);

/* Nobody reads our output any more, as after `| head`. */
bool signals_reader_has_gone(void);

/* Dies of SIGPIPE if the reader has gone, as other tools do. */
void signals_follow_reader(void);
