#pragma once

#include "lib/job/job.h"

OPTION_TABLE(selftest_options, cpu);
