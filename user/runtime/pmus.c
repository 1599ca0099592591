/* On a machine with several types of core, each type is a PMU of its own to Linux. */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "user/runtime/perf_counters.h"

#define DEVICES "/sys/bus/event_source/devices"

static struct pmu {
    uint32_t type;
    char cpus[256];
} pmus[BMRT_MOST_PMUS];

static size_t pmu_count;

int bmrt_place_in(const char *list, int cpu)
{
    long before = 0;
    for (char *end; *list; list = end + (*end != '\0')) {
        long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (first <= cpu && cpu <= last)
            return (int)(before + cpu - first);
        before += last - first + 1;
    }
    return -1;
}

static bool read_line(const char *device, const char *name, char *line, size_t size)
{
    char path[512];
    snprintf(path, sizeof path, DEVICES "/%s/%s", device, name);
    FILE *file = fopen(path, "re");
    const bool got = file && fgets(line, (int)size, file) && *line != '\n';
    if (file)
        fclose(file);
    return got;
}

/* Only a core's PMU has the file `cpus`. */
static void find_pmus(void)
{
    DIR *devices = opendir(DEVICES);
    for (const struct dirent *device;
         devices && pmu_count < BMRT_MOST_PMUS && (device = readdir(devices));) {
        struct pmu *pmu = &pmus[pmu_count];
        char type[16];
        if (read_line(device->d_name, "cpus", pmu->cpus, sizeof pmu->cpus) &&
            read_line(device->d_name, "type", type, sizeof type)) {
            pmu->type = (uint32_t)strtoul(type, NULL, 10);
            pmu_count++;
        }
    }
    if (devices)
        closedir(devices);
}

uint32_t bmrt_perf_pmu(int cpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_pmus);
    for (size_t i = 0; pmu_count > 1 && i < pmu_count; i++)
        if (bmrt_place_in(pmus[i].cpus, cpu) >= 0)
            return pmus[i].type;
    return 0;
}
