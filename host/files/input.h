/* The bytes of open files, and of the tool's own standard input. */
#pragma once

#include "host/files/server.h"

/* A regular file from `offset` on. The descriptor stays the caller's. */
struct file_reply file_input_map(int fd, uint64_t offset);

/* Pieces come in order, and can be had again: each job and each run reads the same input. */
struct file_reply file_input_piece(uint64_t number);
