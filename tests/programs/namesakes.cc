// Functions that DWARF gives the same plain names. They do 1, 2, 3 and 4 tenths of the work.
#define INLINE __attribute__((always_inline))
#define TENTHS(count)                                                                              \
    for (long left = 200000L * (count); left; left--)                                              \
    __asm__ volatile("" : "+r"(left))

namespace
{
namespace one
{
INLINE inline void run()
{
    TENTHS(1);
}
} // namespace one

struct Two {
    INLINE static void run()
    {
        TENTHS(2);
    }
};
} // namespace

int main()
{
    const auto three = []() INLINE { TENTHS(3); };
    const auto four = []() INLINE { TENTHS(4); };
    one::run();
    Two::run();
    three();
    four();
}
