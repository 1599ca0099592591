/* Where the log goes: the serial port, the screen, and with save= a file on the boot volume. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* The stream for the boot's own log. */
FILE *outlets_open(void);

/* Before each job: shows it, saves the log so far, and starts its deadline. */
void outlets_begin_job(uint64_t job, uint64_t jobs, const char *line);

/* Once the log has closed: shows the results, saves the rest, and says where it is. */
void outlets_finish(void);

/* Returns when the machine may halt, reset or switch off with no loss of results. */
void outlets_linger(void);
