/* A task's standard input. */
#pragma once

#include "abi.h"
#include "lib/base/error.h"

enum input {
    INPUT_GIVEN, /* bytes that the monitor has */
    INPUT_FILE,  /* the tool's own, which is a file */
    INPUT_PIPE,  /* or a pipe or a terminal, which is left alone until the task reads */
};

bool input_open(enum input kind, struct abi_bytes given, struct error *err);
