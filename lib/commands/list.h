#pragma once

#include "lib/job/job.h"

OPTION_TABLE(list_options, pmu, cpu);
