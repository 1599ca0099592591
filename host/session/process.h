/* A target that is a child process, and prints its log. */
#pragma once

#include "host/files/window.h"
#include "host/session/capture.h"

/* The paths at which the child finds its two files. */
#define PROCESS_FILE(n) "/proc/self/fd/10" #n
#define PROCESS_WINDOW  PROCESS_FILE(2)
#define PROCESS_SOCKET  99

struct process {
    const char *const *argv;
    int files[2]; /* descriptors, taken over; -1 for one that failed, and has set the error */
    struct file_window *window; /* may be NULL: it asks for files there */
    /* May be NULL. Talks to the child first, which has the other end as descriptor PROCESS_SOCKET.
     */
    bool (*started)(int socket, void *context, struct error *err);
    void *context;
};

/* Feeds the child's standard output to the capture, then kills it. It also dies if we do.
 * False if it ends before the log does. */
bool process_capture(const struct process *process, struct capture *capture, struct error *err);
