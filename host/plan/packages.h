/* Advice on installing what this host lacks. */
#pragma once

/* "run sudo apt install ...", or this distribution's like, for Debian's names with spaces between.
 * The caller frees it. */
char *packages_advice(const char *names);
