/* A machine with no host must bring along the files that its jobs will open. */
#pragma once

#include "host/plan/plan.h"

/* Learns them from a run on a virtual target, adds them to the plan, and prints their list. */
bool session_gather(struct plan *plan, struct error *err);
