/* What the fuzz targets share. Each is linked with libFuzzer, or with replay.c. */
#pragma once

#include "base/json.h"

/* The target. It aborts if input shows a fault. */
void fuzz_one(struct text input);

/* Gives fuzz_one a copy of data that has no NUL after it, so that a read past it is caught. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Takes what comes before the first separator off input, and gives a copy that ends in a NUL. */
struct text fuzz_take(struct arena *arena, struct text *input, char separator);

bool fuzz_is_utf8(struct text text);

/* UTF-8 with no NUL, as every setting of a job file is. */
bool fuzz_is_setting(struct text text);

/* Compares names, types and texts all the way down, whether or not the values are folded. */
bool fuzz_same_value(const struct value *a, const struct value *b);

/* Whether libxml2 compiles it. */
bool fuzz_is_xpath(const char *expression);
