/* Intel's and AMD's events. Codes are written as perf's raw config: unit mask, then event. */
#pragma once

#include "lib/events/internal.h"

/* IA32_PERFEVTSELx (Intel SDM vol. 3B) and AMD's PERF_CTL. */
#define SELECT_EVENT      UINT64_C(0xff)
#define SELECT_UMASK      UINT64_C(0xff00)
#define SELECT_CODE       (SELECT_UMASK | SELECT_EVENT)
#define SELECT_CONTROL    UINT64_C(0x530000) /* rings, interrupt and enable: the kernel's */
#define SELECT_EDGE       (UINT64_C(1) << 18)
#define SELECT_ANY_THREAD (UINT64_C(1) << 21)
#define SELECT_INVERT     (UINT64_C(1) << 23)
#define SELECT_CMASK      (UINT64_C(0xff) << 24)
#define SELECT_IN_TX      (UINT64_C(1) << 32)
#define SELECT_IN_TX_CP   (UINT64_C(1) << 33)
#define SELECT_EQUAL      (UINT64_C(1) << 36)
#define SELECT_UMASK2     (UINT64_C(0xff) << 40)
#define SELECT_AMD_EVENT  (UINT64_C(0xf) << 32) /* bits 11:8 of the event */
#define SELECT_AMD_SVM    (UINT64_C(3) << 40)   /* guest only, host only */

#define FIXED(n) EVENT_SLOT(ABI_SLOT_FIXED + (n))

#define MSR_OFFCORE_RSP_0 0x1a6
#define MSR_OFFCORE_RSP_1 0x1a7
#define MSR_LOAD_LATENCY  0x3f6
#define MSR_FRONTEND      0x3f7

/* Kinds of core, as bits, so that a table's row can name several. */
enum core {
    CORE2 = 1 << 0,
    NEHALEM = 1 << 1,
    WESTMERE = 1 << 2,
    SANDY = 1 << 3,
    IVY = 1 << 4,
    HASWELL = 1 << 5,
    BROADWELL = 1 << 6,
    SKYLAKE = 1 << 7,
    ICELAKE = 1 << 8,
    GOLDEN = 1 << 9, /* and Raptor and Redwood Cove */
    LION = 1 << 10,
    EARLY_ATOM = 1 << 11,
    GOLDMONT = 1 << 12,
    TREMONT = 1 << 13,
    GRACEMONT = 1 << 14, /* and later */
    OTHER_INTEL = 1 << 15,
    K8 = 1 << 16, /* to family 14h */
    BULLDOZER = 1 << 17,
    JAGUAR = 1 << 18,
    ZEN1 = 1 << 19,
    ZEN2 = 1 << 20, /* and 3 */
    ZEN4 = 1 << 21,
    ZEN5 = 1 << 22,   /* and later */
    NO_CPU = 1 << 23, /* only event files are known */

    ATOM = EARLY_ATOM | GOLDMONT | TREMONT | GRACEMONT,
    INTEL = K8 - 1,
    OLD_AMD = K8 | BULLDOZER | JAGUAR,
    ZEN = ZEN1 | ZEN2 | ZEN4 | ZEN5,
    AMD = OLD_AMD | ZEN,
};

/* cpus.c */
enum core x86_core(const struct abi_cpu *cpu);
bool x86_knows(const struct abi_cpu *cpu);
const char *x86_pmu_name(const struct abi_cpu *cpu);
bool x86_example_cpu(const char *pmu, struct abi_cpu *cpu);
char *x86_map_key(const struct abi_cpu *cpu, bool with_stepping);

/* generic.c. The second is for the emulated PMU: whether its models make the event up. */
bool x86_generic(const struct abi_cpu *cpu, const char *name, struct event *event);
bool x86_is_simulated(enum core core, uint64_t select);

/* encode.c */
bool x86_term(const struct abi_cpu *cpu, const char *key, uint64_t value, struct event *event,
              struct error *err);

/* corrections.c: for an event as libpfm4 has encoded and named it. */
void x86_correct(const struct abi_cpu *cpu, const char *written, struct event *event);

/* json.c */
bool x86_from_json(const struct abi_cpu *cpu, const json_t *entry, struct event *event,
                   struct error *err);

/* place.c */
void x86_place(const struct abi_cpu *cpu, struct event *event);
uint64_t x86_extra_register(uint64_t select); /* the one that this event reads, or 0 */
