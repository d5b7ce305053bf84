#include "base/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

/* open gives the lowest free number, so no descriptor that is in use can be replaced. */
__attribute__((constructor)) void descriptors_fill_standard(void)
{
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++) {
        int opened = fcntl(standard, F_GETFD) < 0 ? open("/dev/null", O_RDWR) : -1;

        if (opened > STDERR_FILENO) /* another thread took the number first */
            close(opened);
    }
}
