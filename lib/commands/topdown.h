#pragma once

#include "lib/job/job.h"

/* For `stat` and `bench`. */
OPTION_TABLE(topdown_options, topdown, level);
