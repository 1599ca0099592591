/* Scripts. A task cannot exec, so the tool names the interpreter itself. */
#pragma once

#include "lib/job/job.h"

/* If PROGRAM begins with #!, puts its interpreter before it, as Linux and env(1) would. */
bool scripts_unwrap(struct job *job, struct error *err);
