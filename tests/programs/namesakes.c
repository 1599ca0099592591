/* Is linked with itself, once built with THREE. That copy's work() does three times as much. */
void three(void);

static inline __attribute__((always_inline)) void turn(long turns)
{
    for (long left = turns; left; left--)
        __asm__ volatile("" : "+r"(left));
}

static __attribute__((noipa)) void work(long turns)
{
    turn(turns);
}

#ifdef THREE
void three(void)
{
    work(1500000);
}
#else
int main(void)
{
    work(500000);
    three();
    return 0;
}
#endif
