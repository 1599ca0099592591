/* Work whose misses are known, for the emulator's models. The argument chooses which. */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>

#define LINE  64
#define BYTES (1 << 20)

static _Alignas(4096) uint8_t buffer[BYTES], model[BYTES];

/* 16 passes over twice the L2: each load misses it. */
static __attribute__((noinline)) void far_apart(void)
{
    for (size_t i = 0; i < 16 * BYTES / LINE; i++)
        (void)((volatile uint8_t *)buffer)[i * LINE % BYTES];
}

/* As many loads and instructions, and no misses. */
static __attribute__((noinline)) void close_together(void)
{
    for (size_t i = 0; i < 16 * BYTES / LINE; i++)
        (void)((volatile uint8_t *)buffer)[i * LINE % 4096];
}

/* Does it with a REP in `buffer`, and by plain loads and stores in `model`. */
static void move(size_t to, size_t from, size_t count, size_t size)
{
    uint8_t *target = buffer + to, *source = buffer + from;
    for (size_t i = 0; i < count * size; i += size)
        memmove(model + to + i, model + from + i, size);
    if (size == 1)
        __asm__ volatile("rep movsb" : "+D"(target), "+S"(source), "+c"(count) : : "memory");
    else
        __asm__ volatile("rep movsq" : "+D"(target), "+S"(source), "+c"(count) : : "memory");
}

static void fill(size_t to, size_t count, uint32_t value)
{
    uint8_t *target = buffer + to;
    for (size_t i = 0; i < count; i++)
        memcpy(model + to + i * sizeof value, &value, sizeof value);
    __asm__ volatile("rep stosl" : "+D"(target), "+c"(count) : "a"(value) : "memory");
}

/* Across pages, unaligned, and overlapping in both directions. */
static int strings(void)
{
    static const size_t distances[] = {1, 3, 8, 100, 4096, 30001};
    for (size_t i = 0; i < BYTES; i++)
        buffer[i] = model[i] = (uint8_t)(i * i >> 5);
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        const size_t at = 4093 + i * 160000, other = at + distances[i];
        move(other, at, 20000, 1);
        move(at + 40000, other + 40000, 20000, 1);
        move(other + 80000, at + 80000, 2500, 8);
        fill(at + 140000, 3000 + i, 0x01020304);
    }
    return memcmp(buffer, model, BYTES) != 0;
}

/* Two threads take turns, each writing only its own word, and waiting on a third line. */
#define TURNS 200

static _Alignas(LINE) volatile unsigned turn;

static void *take_turns(void *word)
{
    const unsigned me = word != buffer;
    for (unsigned i = me; i < 2 * TURNS; i += 2) {
        while (turn != i)
            sched_yield();
        for (size_t line = 0; line < 64; line++)
            ((volatile uint8_t *)word)[line * 2 * LINE]++;
        turn = i + 1;
    }
    return NULL;
}

static int share(size_t distance)
{
    pthread_t other;
    if (pthread_create(&other, NULL, take_turns, buffer + distance))
        return 1;
    take_turns(buffer);
    return pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    const char *what = argc > 1 ? argv[1] : "";
    if (!strcmp(what, "strings"))
        return strings();
    if (!strcmp(what, "same-lines"))
        return share(8);
    if (!strcmp(what, "own-lines"))
        return share(LINE);
    far_apart();
    close_together();
    return 0;
}
