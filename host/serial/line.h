/* The tool's end of a serial line: finds the machine, and exchanges messages with it. */
#pragma once

#include "host/session/capture.h"
#include "lib/serial/link.h"

struct line {
    int fd; /* does not block */
    const char *name;
    struct capture *capture; /* says when to stop waiting */
    bool lost;               /* the other end of `fd` has gone */
    uint64_t written;        /* characters so far */

    struct link link;
    struct frame_scanner scanner;
    bool prompted;
    int64_t menu_seen_us; /* when an escape sequence last came */
    GString *text;        /* the latest of what was no frame */
    bool in_frame;
};

void line_open(struct line *line, int fd, const char *name, uint64_t baud, struct capture *capture);

/* Waits until the machine shows its prompt. */
bool line_connect(struct line *line, struct error *err);

/* Waits until the message has arrived. A `label` puts a progress bar on a terminal. */
bool line_send(struct line *line, GBytes *message, const char *label, struct error *err);

/* `in_job` lifts the limit on how long the machine may take. A NUL follows the bytes. */
GBytes *line_receive(struct line *line, bool in_job, struct error *err);

/* Sends the machine back to its prompt. The descriptor stays open. */
void line_close(struct line *line);
