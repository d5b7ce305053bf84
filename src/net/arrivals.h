/* Large bodies, which net_wait hands to its caller while they arrive. Private to this layer. */
#pragma once

#include "net/fetch.h"

/* A fetch that has enough of a large body to be offered; NULL if there is none. While there is one,
 * nothing more is to be read, so that bytes cannot pile up. */
struct fetch *arrivals_find(const struct net *net);

/* Makes it ready for net_wait to return, and gives it back. */
struct fetch *arrivals_offer(struct fetch *fetch);

/* Finishes a recalled fetch again. */
void arrivals_return(struct fetch *fetch);
