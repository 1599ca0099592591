/* The screen, where there is one: a status bar, the lines for people, and a last word below. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes the log as it is written, in pieces of any size, and leaves the records out. */
void screen_write(const char *bytes, size_t size);

/* A job is about to start. Those that come by serial, after the results, leave them alone. */
void screen_progress(uint64_t job, uint64_t jobs, const char *line);

/* The log has closed: shows the first page of the results, above this sentence. */
void screen_results(const char *sentence, bool warns);

/* Whether those results fill more than a page; and shows the next, or the first again. */
bool screen_has_pages(void);
void screen_turn_page(void);
