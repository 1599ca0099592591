/* plugins LIBRARY...: runs each, and unloads it. With -DNAME, it is such a library. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#ifdef NAME
#define TEXT(name)  #name
#define BYTES(name) (100 * sizeof TEXT(name)) /* so that two libraries differ in their frames */

void run(void);

static __attribute__((noipa)) void NAME(void)
{
    for (uint64_t left = 1500000; left; left--)
        __asm__ volatile("" : "+r"(left));
}

void run(void)
{
    char frame[BYTES(NAME)];
    NAME();
    __asm__ volatile("" : : "r"(frame) : "memory");
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void (*run)(void) = library ? dlsym(library, "run") : NULL;
        if (!run)
            return 1;
        run();
        dlclose(library);
    }
    return 0;
}
#endif
