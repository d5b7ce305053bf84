/* Randomness for jitter and idempotency keys. */
#pragma once

#include "base/common.h"

uint64_t random_bits(void);
