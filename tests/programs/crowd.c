/*
 * Twelve threads that all at once take a lock, map memory, pass bytes through a pipe, move, signal
 * each other and start threads, under a timer. The sums are the same in any order.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define THREADS 12
#define ROUNDS  20
#define BYTES   (64 << 10)

static pthread_t threads[THREADS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static atomic_long piped, signalled, children;
static long locked;
static int ends[2];

static void count_signal(int signal)
{
    signalled += signal == SIGRTMIN;
}

static void *count_child(void *unused)
{
    children++;
    return unused;
}

static void move_to(size_t cpu)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0 && sched_getcpu() != (int)cpu)
        abort();
}

static void take_turn(size_t index, size_t round)
{
    pthread_mutex_lock(&lock);
    const long before = locked;
    sched_yield();
    locked = before + 1;
    pthread_mutex_unlock(&lock);

    unsigned char *const area =
        mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    area[0] = 1;
    if (write(ends[1], area, 1) != 1 || read(ends[0], area + BYTES - 1, 1) != 1)
        abort();
    piped += area[BYTES - 1];
    munmap(area, BYTES);

    pthread_kill(threads[(index + 1) % THREADS], SIGRTMIN);
    if (round % 5 == 4)
        move_to((index + round) % 4);
    if (round == index) {
        pthread_t child;
        pthread_create(&child, NULL, count_child, NULL);
        pthread_join(child, NULL);
    }
}

static void *work(void *index)
{
    pthread_barrier_wait(&barrier);
    for (size_t round = 0; round < ROUNDS; round++)
        take_turn((size_t)index, round);
    pthread_barrier_wait(&barrier);
    return NULL;
}

int main(void)
{
    const struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESTART};
    sigaction(SIGRTMIN, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    if (pipe(ends) != 0)
        return 1;
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%ld %ld %ld %ld\n", locked, (long)piped, (long)signalled, (long)children);
    return 0;
}
