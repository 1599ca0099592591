/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PEBS: Intel SDM vol. 3B, "Processor Event Based Sampling". An overflow arms its counter, and the
 * next event writes a record in the debug store and reloads the counter from there.
 */
#include "pmu.h"

#include <string.h>

#define MSR_PEBS_ENABLE   0x3f1
#define MSR_PEBS_DATA_CFG 0x3f2
#define MSR_LOAD_LATENCY  0x3f6
#define MSR_DS_AREA       0x600

#define DS_PEBS_BUFFER 0x20
#define DS_RESETS      0x40

#define GROUP_MEMORY    bit(0)
#define GROUP_REGISTERS bit(1)
#define GROUP_XMM       bit(2)
#define GROUP_BRANCHES  bit(3)
#define GROUP_BITS      (0xf | UINT64_C(0xff) << 24)

#define STATUS_PEBS_BUFFER bit(62)
#define L1_HIT_CYCLES      4
#define PEBS_MOST_WORDS    (4 + 4 + 18 + 32 + 3 * 256)

unsigned pebs_format(const struct config *config)
{
    static const uint8_t formats[GENERATION_ZEN4 + 1] = {
        [GENERATION_HASWELL] = 2,     [GENERATION_SKYLAKE] = 3,   [GENERATION_ICE_LAKE] = 4,
        [GENERATION_GOLDEN_COVE] = 4, [GENERATION_LION_COVE] = 6,
    };

    return formats[config_generation(config)];
}

bool pebs_times_loads(uint64_t select)
{
    return (uint16_t)select == 0x01cd || (uint16_t)select == 0x05d0;
}

/* Loads that take longer than the threshold, and only while they can be recorded. */
enum signal pebs_latency_signal(const struct pmu *pmu, unsigned counter)
{
    static const enum signal reaching[LEVELS] = {SIGNAL_LOADS, SIGNAL_L1_LOAD_MISSES,
                                                 SIGNAL_L2_LOAD_MISSES, SIGNAL_LLC_LOAD_MISSES};

    for (enum level level = 0; level < LEVELS; level++) {
        if (L1_HIT_CYCLES + level_latency(level) > platform_stored(pmu, MSR_LOAD_LATENCY))
            return pmu->pebs.enabled & bit(counter) ? reaching[level] : SIGNAL_NONE;
    }
    return SIGNAL_NONE;
}

/* The address, the source and the latency. */
static void pebs_memory_words(const struct pmu *pmu, unsigned counter, uint64_t *words)
{
    static const uint8_t sources[2][LEVELS] = {{1, 3, 4, 0xa}, {1, 5, 8, 0x11}};
    const enum generation generation = config_generation(pmu->config);
    const enum signal signal = pmu_signal(pmu, counter);
    const uint16_t code = counter < FIRST_FIXED ? (uint16_t)pmu->select[counter] : 0;
    const bool lion = generation == GENERATION_LION_COVE && pmu_has_metrics(pmu);
    const struct access *access =
        &pmu->step.access[signal == SIGNAL_STORES ? ACCESS_STORE : ACCESS_LOAD];
    const uint64_t latency = L1_HIT_CYCLES + level_latency(access->level);

    if ((uint8_t)code < 0xcd)
        return;
    words[0] = access->address;
    if (code == 0x82d0)
        words[1] = access->level == LEVEL_L1;
    if (!pebs_times_loads(code))
        return;
    words[1] = sources[lion][access->level];
    words[2] = generation >= GENERATION_GOLDEN_COVE ? latency << 32 | (latency + 1) : latency;
}

static size_t pebs_fixed_record(struct pmu *pmu, unsigned counter, uint64_t *words)
{
    /* RAX, RBX, RCX, RDX, RSI, RDI, RBP and RSP, by their numbers. */
    static const uint8_t order[] = {0, 3, 1, 2, 6, 7, 5, 4};
    uint64_t registers[18];

    machine_registers(pmu, registers);
    memcpy(words, registers, sizeof registers);
    for (size_t i = 0; i < sizeof order; i++)
        words[2 + i] = registers[2 + order[i]];
    words[18] = pebs_format(pmu->config) == 2 ? pmu->status : bit(counter);
    pebs_memory_words(pmu, counter, &words[19]);
    words[22] = pmu->step.ip;
    words[24] = machine_clock_ns();
    return 22 + pebs_format(pmu->config);
}

/* The vector registers' group is there, and holds zeros. */
static size_t pebs_adaptive_record(struct pmu *pmu, unsigned counter, uint64_t *words)
{
    const bool adaptive = counter < FIRST_FIXED
                              ? pmu->select[counter] & SELECT_ADAPTIVE
                              : pmu->fixed_control & bit(32 + 4 * (counter - FIRST_FIXED));
    const uint64_t groups = adaptive ? pmu->pebs.data_config : 0;
    size_t count = 4;

    if (groups & GROUP_MEMORY) {
        pebs_memory_words(pmu, counter, &words[count]);
        count += 4;
    }
    if (groups & GROUP_REGISTERS) {
        machine_registers(pmu, &words[count]);
        count += 18;
    }
    count += groups & GROUP_XMM ? 32 : 0;
    for (unsigned age = 0; groups & GROUP_BRANCHES && age <= groups >> 24; age++, count += 3) {
        const struct lbr_entry entry = lbr_entry_of_age(pmu, age);
        memcpy(&words[count], &entry, sizeof entry);
    }
    words[0] = (uint64_t)count * 8 << 48 | groups;
    words[1] = pmu->step.ip;
    words[2] = bit(counter);
    words[3] = machine_clock_ns();
    return count;
}

/* With no room, or no debug store that can be reached, nothing is written and nothing reloaded. */
static void pebs_write_record(struct pmu *pmu, unsigned counter)
{
    const unsigned format = pebs_format(pmu->config);
    const uint64_t area = pmu->pebs.area;
    const uint64_t nth = counter >= FIRST_FIXED && format < 5 ? counter - FIRST_FIXED + 8 : counter;
    uint64_t words[PEBS_MOST_WORDS] = {0}, reset;
    const size_t bytes =
        8 * (format < 4 ? pebs_fixed_record : pebs_adaptive_record)(pmu, counter, words);
    struct {
        uint64_t base, index, most, threshold;
    } buffer;

    if (!machine_access(pmu, area + DS_PEBS_BUFFER, &buffer, sizeof buffer, false) ||
        !machine_access(pmu, area + DS_RESETS + 8 * nth, &reset, sizeof reset, false) ||
        buffer.index < buffer.base || buffer.index + bytes > buffer.most ||
        !machine_access(pmu, buffer.index, words, bytes, true))
        return;
    buffer.index += bytes;
    machine_access(pmu, area + DS_PEBS_BUFFER, &buffer, sizeof buffer, true);
    pmu_trace(pmu, "pebs", counter, pmu->step.ip, false);
    pmu->value[counter] = reset & pmu_width_mask(pmu);
    pmu->status &= ~bit(counter);
    if (buffer.index >= buffer.threshold && !(pmu->status & STATUS_PEBS_BUFFER)) {
        pmu->status |= STATUS_PEBS_BUFFER;
        pmu_request_pmi(pmu);
    }
}

/* Before Ice Lake only events of retirement write records; load latency needs a second bit. */
static bool pebs_can_record(const struct pmu *pmu, unsigned counter)
{
    if (pebs_format(pmu->config) >= 4)
        return true;
    const uint16_t code = (uint16_t)pmu->select[counter];
    if (code == 0x01cd)
        return pmu->pebs.enable_msr & bit(32 + counter);
    return code == 0x01c0 ? counter == 1 : (uint8_t)code >= 0xc0;
}

/* A counter that has been given a new period is no longer armed. */
uint64_t pebs_armed(const struct pmu *pmu)
{
    uint64_t armed = pmu->pebs.armed & pmu->pebs.enabled;

    for (uint64_t rest = armed; rest; rest &= rest - 1) {
        if (pmu->value[__builtin_ctzll(rest)] > pmu_width_mask(pmu) / 2)
            armed &= ~(rest & -rest);
    }
    return armed ? armed & pmu_running(pmu, pmu->user, 0) : 0;
}

void pebs_count(struct pmu *pmu, unsigned counter, uint64_t amount)
{
    const uint64_t full = pmu_width_mask(pmu);
    const bool armed = pebs_armed(pmu) & bit(counter);
    const bool overflows = amount > full - pmu->value[counter];

    pmu->value[counter] = (pmu->value[counter] + amount) & full;
    if (armed && amount) {
        pmu->pebs.armed &= ~bit(counter);
        pebs_write_record(pmu, counter);
    } else if (overflows) {
        pmu->status |= bit(counter);
        pmu->pebs.armed |= pebs_can_record(pmu, counter) ? bit(counter) : 0;
    }
}

enum msr_result pebs_msr(struct pmu *pmu, struct msr_access *access)
{
    struct pebs *pebs = &pmu->pebs;
    const unsigned format = pebs_format(pmu->config);
    const uint64_t counters = format >= 4 ? pmu_counters(pmu) : pmu->core.general & 0xf;
    const int64_t address = (int64_t)access->value;

    if (access->index == MSR_DS_AREA)
        return access->write && (int64_t)((uint64_t)address << 16) >> 16 != address
                   ? MSR_FAULT
                   : msr_register(access, &pebs->area, UINT64_MAX);
    if (access->index == MSR_PEBS_DATA_CFG && format >= 4)
        return msr_register(access, &pebs->data_config, GROUP_BITS);
    if (access->index != MSR_PEBS_ENABLE || !format)
        return MSR_NOT_OURS;

    const enum msr_result result =
        msr_register(access, &pebs->enable_msr, counters | (format < 4 ? counters << 32 : 0));
    pebs->enabled = pebs->enable_msr & counters;
    return result;
}
