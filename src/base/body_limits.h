/* How large a body may get. */
#pragma once

#include "base/common.h"

/* A body of this size or more is read in parts, if its format allows. */
#define LARGE_BODY ((size_t)8 << 20)

/* Each of these takes the job's max_body, which is 0 unless the job sets it. */

/* For what is in memory all at once. */
static inline size_t body_limit_held(size_t max_body)
{
    return max_body ? max_body : (size_t)256 << 20;
}

/* For a body that is read in parts. */
static inline uint64_t body_limit_streamed(size_t max_body)
{
    return max_body ? max_body : (uint64_t)64 << 30;
}

/* For what so many compressed bytes inflate to. Real data seldom shrinks to under a hundredth, and
 * gzip makes a thousandth of a run of one byte. */
static inline uint64_t body_limit_inflated(size_t max_body, uint64_t compressed)
{
    return max_body ? max_body : ((uint64_t)32 << 20) + compressed * 400;
}

/* For printf, with the numbers of compressed and of inflated bytes as unsigned long long. */
#define OUT_OF_PROPORTION \
    "the body inflates out of all proportion, like a compression bomb: %llu bytes give over " \
    "%llu. If it is real data, set \"max_body\" to its size or more"
