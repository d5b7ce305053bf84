#include "base/memory.h"
#include "net/net.h"

#include <cjson/cJSON.h>
#include <libxml/xmlmemory.h>

/* These libraries report a lack of memory as bad input, or leave out what they had no room for. */
void pawl_on_out_of_memory(void (*handler)(void))
{
    memory_set_handler(handler);
    cJSON_InitHooks(&(cJSON_Hooks){MEMORY_ALLOCATOR.allocate, free});
    xmlMemSetup(free, MEMORY_ALLOCATOR.allocate, MEMORY_ALLOCATOR.reallocate, memory_strdup);
    net_use_allocator();
}
