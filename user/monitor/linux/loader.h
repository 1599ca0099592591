/* Loads an executable and its dynamic loader, as Linux's execve does. */
#pragma once

#include "abi.h"
#include "lib/base/error.h"

/* Makes the task from process.program, and leaves its first thread parked at the entry point. */
bool loader_start(struct abi_spawn *spawn, struct error *err);
