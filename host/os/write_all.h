/* write(), past short counts and signals. On failure, errno says why. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool write_all(int fd, const void *bytes, size_t size);
