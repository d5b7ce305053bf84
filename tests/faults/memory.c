/* Allocation, which fails for the callers that the plan names. */
#include "shim.h"

#include <errno.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALLER ((uintptr_t)__builtin_return_address(0))

struct span {
    uintptr_t start, size;
};

/* The code whose allocations count. */
static struct span spans[16];
static size_t span_count;

static int note_code(struct dl_phdr_info *object, size_t size, void *wanted)
{
    const char *file = *object->dlpi_name ? basename(object->dlpi_name) : "pawl";
    char name[64];

    (void)size;
    snprintf(name, sizeof(name), "%.*s,", (int)strcspn(file, "."), file);
    for (int i = 0; strstr(wanted, name) && i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            spans[span_count++] =
                (struct span){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    }
    return span_count == sizeof(spans) / sizeof(*spans);
}

__attribute__((constructor)) static void find_callers(void)
{
    char *wanted = getenv("FAULT_CALLERS");

    if (wanted)
        dl_iterate_phdr(note_code, wanted);
}

static bool strikes(uintptr_t caller)
{
    for (size_t i = 0; plan_kind() == FAULT_MEMORY && i < span_count; i++) {
        if (caller - spans[i].start < spans[i].size && plan_strikes("allocate")) {
            errno = ENOMEM;
            return true;
        }
    }
    return false;
}

void *malloc(size_t size)
{
    return strikes(CALLER) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return strikes(CALLER) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *pointer, size_t size)
{
    return strikes(CALLER) ? NULL : REAL(realloc)(pointer, size);
}

/* These two are here so that they count for their caller, and not for the C library. */

void *reallocarray(void *pointer, size_t count, size_t size)
{
    return strikes(CALLER) ? NULL : REAL(reallocarray)(pointer, count, size);
}

char *strdup(const char *string)
{
    return strikes(CALLER) ? NULL : REAL(strdup)(string);
}
