/* As much of SQL's lexical rules as it takes to tell code from what is quoted. */
#pragma once

#include "base/text.h"

struct sql_token {
    enum {
        SQL_END,
        SQL_WORD,
        SQL_PARAMETER, /* :name */
        SQL_STRING,    /* with its quotes */
        SQL_OTHER,     /* one character, or a quoted name */
    } kind;
    struct text text;
};

/* Takes the next token off rest, passing over white space and comments. */
struct sql_token sql_take_token(struct text *rest);
