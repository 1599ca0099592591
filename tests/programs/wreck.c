/* Ways for a job to take the machine with it. `panic` and `deaf` need ring 0. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc == 3 && !strcmp(argv[1], "print"))
        return puts(argv[2]) < 0;
    if (argc == 3 && !strcmp(argv[1], "sleep"))
        return (int)sleep((unsigned)strtoul(argv[2], NULL, 10));
    while (argc == 2 && !strcmp(argv[1], "sleep"))
        sleep(1000);
#ifdef __x86_64__
    if (argc == 2 && !strcmp(argv[1], "panic"))
        __asm__ volatile("int $18"); /* the vector of a machine check */
    while (argc == 2 && !strcmp(argv[1], "deaf"))
        __asm__ volatile("cli; hlt");
#endif
    return 2;
}
