/* Runs one loop under each of four thread names, two of which share their first 14 bytes. */
#include <pthread.h>
#include <stdint.h>

static void *work(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), name);
    for (uint64_t left = 1500000; left; left--)
        __asm__ volatile("" : "+r"(left));
    return NULL;
}

int main(void)
{
    static char names[][16] = {"worker-number-1", "worker-number-2", "renamed"};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        if (pthread_create(&threads[i], NULL, work, names[i]))
            return 1;
    work(NULL);
    work(names[2]);
    return pthread_join(threads[0], NULL) || pthread_join(threads[1], NULL);
}
