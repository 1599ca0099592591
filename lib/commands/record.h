#pragma once

#include "lib/job/job.h"

OPTION_TABLE(record_options, event, period, call_graph, samples, endpoint, no_jitter, task);
