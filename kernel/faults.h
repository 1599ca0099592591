/* A task's faults. */
#pragma once

#include "kernel/thread.h"

/* From a trap, which then takes the thread out of its task. */
void fault_note(const struct fault *fault);

/* Under the job's lock: brings the page in, or asks the monitor for a handler, or ends the job. */
void fault_serve(struct thread *thread);
