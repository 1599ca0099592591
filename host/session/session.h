/* Runs a plan on the target that its options name, saves the log, and shows the results. */
#pragma once

#include "host/plan/plan.h"

enum status session_run(struct plan *plan, struct error *err);

/* The same for a plan of one job, which also holds the boot options. */
enum status session_run_job(struct job *job, struct error *err);
