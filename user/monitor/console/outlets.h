/* Where the log goes: the serial port, the screen, and with save=on a file on the boot volume. */
#pragma once

#include <stdio.h>

/* The stream for the boot's own log. */
FILE *outlets_open(void);

/* Once that has closed: shows the results, saves the log, and says where it is. */
void outlets_finish(void);
