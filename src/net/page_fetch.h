/* Turns the caller's request into a fetch. */
#pragma once

#include "net/net.h"

struct known_site;

/* A request that cannot be set up gives a fetch that has failed. */
struct fetch *page_fetch_begin(struct net *net, const struct request *request);

/* Frees a site and those that were made before it. */
void page_fetch_free_sites(struct known_site *newest);
