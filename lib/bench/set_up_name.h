#pragma once

/* A profiled benchmark's threads have this name outside its loop, and reports leave it out. */
#define BENCH_SET_UP_NAME "(set-up)"
