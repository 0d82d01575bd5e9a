/* What the sketch uses of Arduino. The test serves print_line(). */
#include <string.h>

extern "C" {
void setup();
void loop();
__attribute__((noipa)) inline void print_line(const char *)
{
}
}

inline long random(long limit)
{
    static long count;
    return count++ % limit;
}

inline unsigned long micros()
{
    return 0;
}

static const struct {
    void begin(long) const
    {
    }
    void print(const char *) const
    {
    }
    void println(const char *text) const
    {
        print_line(text);
    }
    void println(unsigned long) const
    {
    }
    operator bool() const
    {
        return true;
    }
} Serial = {};
