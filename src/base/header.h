/* What HTTP allows in a header. */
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

/* Other than a tab. libcurl sends headers as they are, so a line end would start another. */
static inline bool has_control_character(struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (((unsigned char)text.data[i] < ' ' && text.data[i] != '\t') || text.data[i] == 0x7F)
            return true;
    }
    return false;
}
