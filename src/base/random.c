#include "base/random.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

uint64_t random_bits(void)
{
    uint64_t bits = 0;

    /* Linux always grants a request this small. */
    if (TEMP_FAILURE_RETRY(getrandom(&bits, sizeof(bits), 0)) != sizeof(bits))
        abort();
    return bits;
}
