/* What HTTP allows as the name of a header. */
#pragma once

#include "base/text.h"

static inline bool header_name_is_valid(struct text name)
{
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] <= ' ' || name.data[i] > '~' ||
            strchr("\"(),/:;<=>?@[\\]{}", name.data[i]))
            return false;
    }
    return name.length > 0;
}
