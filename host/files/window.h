/* The memory that QEMU's guest shares with the tool, through which it gets files. */
#pragma once

#include "host/files/server.h"
#include "lib/files/protocol.h"

struct file_window {
    int fd;
    uint64_t size, used;
    struct file_mailbox *mailbox;
    GHashTable *placed; /* a reply's identity -> its offset */
};

/* `size` is a power of two. It takes memory only where it is written. */
bool file_window_open(struct file_window *window, uint64_t size, struct error *err);
void file_window_close(struct file_window *window);

/* Takes the bells out of what the serial port gave, and returns how much is left. */
size_t file_window_strip(char *bytes, size_t size);

/* Answers the guest's request, if one waits. */
void file_window_serve(struct file_window *window, struct file_server *server,
                       const struct job *job);
