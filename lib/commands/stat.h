#pragma once

#include "lib/job/job.h"

OPTION_TABLE(stat_options, event, repeat, field_separator, json, metric, per_cpu, detailed,
             interval_print);
