/*
 * Declares microbenchmarks for `baremeter bench FILE`, in C or C++. docs/benchmarks.md is the
 * manual.
 *
 *     BENCH("divide")
 *     {
 *         uint64_t x = 12345;      // set-up is not measured
 *         BENCH_LOOP {
 *             bench_opaque(x);
 *             bench_keep(x / 7);
 *         }
 *     }
 */
#ifndef BAREMETER_BENCH_H
#define BAREMETER_BENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A benchmark's function has `struct bench *bench`. It runs once for each parameter and thread. */
struct bench {
    int64_t parameter; /* of the sweep, or 0 */
    unsigned thread, threads;

    /* The benchmark may set these before its loop. */
    uint64_t ops;   /* operations in one turn of the loop; figures are per operation. 1 at first */
    uint64_t bytes; /* that one operation moves; adds a figure in GB/s */
};

#define BENCH_THREAD_SWEEP (~0u) /* 1, 2, 3, 4, 6, 8, 12... threads, up to one on every CPU */
#define BENCH_CPU_PAIRS    (~1u) /* two threads, on each pair of CPUs in turn */

#define BENCH_RING0  1u /* it runs privileged */
#define BENCH_LEVELS 2u /* also report the flat stretches of its sweep, as of caches */

/* What may follow the name in BENCH(), as `.sweep = "1..64"`. C++ needs them in this order. */
struct bench_definition {
    const char *name;
    const char *what;           /* its question, in one line */
    const char *sweep;          /* the values of bench->parameter: "1,2,5", "4K..64M", "0..64+8" */
    const char *axis;           /* what the parameter counts; "bytes" prints as KiB and MiB */
    const char *emulated_sweep; /* a shorter one for emulated targets */
    unsigned threads;           /* how many, BENCH_THREAD_SWEEP or BENCH_CPU_PAIRS */
    unsigned flags;
};

#define BENCH(...) BENCH_NUMBERED_(__COUNTER__, __VA_ARGS__)

/* Repeats the statement that follows, and measures it. A benchmark has one loop, and never leaves
 * it early. All its threads start each run together. */
#define BENCH_LOOP                                                                                 \
    while (bench_next_run_(bench, 0))                                                              \
    BENCH_RUN_

/* For work that uses up its input, such as a sort: a run is one turn, after the argument,
 * an expression that is not measured. */
#define BENCH_LOOP_AFTER(...)                                                                      \
    while (bench_next_run_(bench, 1) && ((void)(__VA_ARGS__), 1))                                  \
    BENCH_RUN_

/* The compiler must work out the value, and finish its stores. A pointer keeps its target too. */
#define bench_keep(...) BENCH_KEEP_((__VA_ARGS__))

/* The compiler forgets what it knows of the variable, so it cannot fold or hoist work on it. */
#define bench_opaque(...) BENCH_OPAQUE_((__VA_ARGS__))

#define BENCH_PAGE_4K ((size_t)1 << 12)
#define BENCH_PAGE_2M ((size_t)1 << 21)
#define BENCH_PAGE_1G ((size_t)1 << 30)

/* Zeroed memory, aligned to its pages, and freed once every thread has returned. It is physically
 * contiguous, except on Linux. If there is none to be had, the benchmark fails. */
void *bench_buffer(struct bench *bench, size_t bytes, size_t page_bytes);

/* Waits for all of the benchmark's threads, as when one of them sets up for the others. */
void bench_barrier(struct bench *bench);

/* These end the benchmark for this parameter, and give the reason. A failure also fails the job. */
__attribute__((noreturn, format(printf, 1, 2))) void bench_skip(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void bench_fail(const char *format, ...);

/* The rest serves the macros above. Do not use it directly. */

typedef void bench_function_(struct bench *bench);

void bench_register_(const struct bench_definition *definition, bench_function_ *body,
                     bench_function_ *empty);
int bench_next_run_(struct bench *bench, int single);
uint64_t bench_start_(struct bench *bench);
void bench_stop_(struct bench *bench);

/* The compiler must keep the count, so the loop is neither deleted nor vectorised. */
static inline __attribute__((always_inline)) uint64_t bench_one_less_(uint64_t turns)
{
    __asm__ __volatile__("" : : "r"(turns));
    return turns - 1;
}

#if defined(__x86_64__)
#define BENCH_VECTOR_ "x"
#else
#define BENCH_VECTOR_ "w"
#endif

#if defined(__clang__)
#define BENCH_NO_UNROLL_ _Pragma("nounroll")

/* Where a value may be. Given one list, Clang would always choose memory. */
#define BENCH_ANYWHERE_ "r," BENCH_VECTOR_ ",m"

/* It refuses to offer memory to a bit-field, so whole numbers get only a register. */
#define BENCH_IS_WHOLE_(value) ((unsigned)__builtin_classify_type(value) <= 4)
#define BENCH_EITHER_(value, use)                                                                  \
    do {                                                                                           \
        int bench_other_ = 0;                                                                      \
        if (BENCH_IS_WHOLE_(value))                                                                \
            use("r", __builtin_choose_expr(BENCH_IS_WHOLE_(value), value, bench_other_));          \
        else                                                                                       \
            use(BENCH_ANYWHERE_,                                                                   \
                __builtin_choose_expr(BENCH_IS_WHOLE_(value), bench_other_, value));               \
    } while (0)
#define BENCH_OPAQUE_(value) BENCH_EITHER_(value, BENCH_CHANGE_)
#ifdef __cplusplus /* where the value may hold a lambda, whose type cannot be asked for */
#define BENCH_KEEP_(value)                                                                         \
    do {                                                                                           \
        __extension__ const auto &bench_kept_ = value;                                             \
        BENCH_READ_(BENCH_ANYWHERE_, bench_kept_);                                                 \
    } while (0)
#else
#define BENCH_KEEP_(value) BENCH_EITHER_(value, BENCH_READ_)
#endif

#else
#define BENCH_NO_UNROLL_
#define BENCH_KEEP_(value)   BENCH_READ_("r" BENCH_VECTOR_ "m", value)
#define BENCH_OPAQUE_(value) BENCH_CHANGE_("r" BENCH_VECTOR_ "m", value)
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): a constraint is a bare string */
#define BENCH_READ_(where, value)   __asm__ __volatile__("" : : where(value) : "memory")
#define BENCH_CHANGE_(where, value) __asm__ __volatile__("" : "+" where(value))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Told that the loop is hot, the compiler moves spills and copies out of it. */
#define BENCH_RUN_                                                                                 \
    BENCH_NO_UNROLL_                                                                               \
    for (uint64_t bench_turns_ = bench_start_(bench);                                              \
         __builtin_expect_with_probability(bench_turns_ != 0, 1, 0.999) ||                         \
         (bench_stop_(bench), 0);                                                                  \
         bench_turns_ = bench_one_less_(bench_turns_))

/* The baseline is compiled here, with the same compiler and flags as the benchmarks. */
static inline __attribute__((aligned(64), unused)) void bench_empty_(struct bench *bench)
{
    BENCH_LOOP {
    }
}

/* Aligned, so that a change elsewhere in the file does not move the loop in its cache lines. */
#define BENCH_NUMBERED_(number, ...) BENCH_DEFINE_(number, __VA_ARGS__)
#define BENCH_DEFINE_(number, ...)                                                                 \
    static __attribute__((aligned(64))) bench_function_ bench_body_##number;                       \
    static __attribute__((constructor)) void bench_add_##number(void)                              \
    {                                                                                              \
        _Pragma("GCC diagnostic push");                                                            \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"");                        \
        __extension__ static const struct bench_definition definition = {.name = __VA_ARGS__};     \
        _Pragma("GCC diagnostic pop");                                                             \
        bench_register_(&definition, bench_body_##number, bench_empty_);                           \
    }                                                                                              \
    static void bench_body_##number(__attribute__((unused)) struct bench *bench)

#ifdef __cplusplus
}
#endif

#endif
