/* With AFTER, one function does four times the work, another none, and a third the same. */
#define SPIN(name)                                                                                 \
    static __attribute__((noipa)) void name(long millions)                                         \
    {                                                                                              \
        for (long left = 1000000 * millions; left; left--)                                         \
            __asm__ volatile("" : "+r"(left));                                                     \
    }

SPIN(grows)
SPIN(goes)
SPIN(stays)

int main(void)
{
#ifdef AFTER
    grows(4);
    goes(0);
#else
    grows(1);
    goes(1);
#endif
    stays(2);
    return 0;
}
