/* Writes the files that --keep brings back. Nothing else lets a target change this host. */
#pragma once

#include "abi/calls.h"
#include "lib/job/job.h"

/* A file that is on its way, under a temporary name. It starts zeroed. */
struct file_keeper {
    char *temporary; /* NULL if there is none */
    int directory, fd;
    uint64_t size;
};

/* `rest` follows `named` in a FILE_KEEP request. Returns 0 or an errno. */
int file_keep(struct file_keeper *keeper, const struct job *job, const char *named,
              struct abi_bytes rest);

/* Removes a file that never became whole. */
void file_keeper_abandon(struct file_keeper *keeper);
