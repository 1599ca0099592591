#pragma once

#include "lib/job/job.h"

OPTION_TABLE(perfmontest_options, period, samples, task);
