/* The HTTP transport: exchanges on libcurl's multi interface, with their timeouts. It follows no
 * redirect and makes no retry. */
#pragma once

#include "net/http/exchange.h"

struct transfers;
struct transfer;

void transfers_use_allocator(void);

/* NULL on failure. */
MUST_USE struct transfers *transfers_new(struct error *err);

/* End every transfer first. */
void transfers_free(struct transfers *transfers);

/* Borrows request and exchange until transfer_end. Nothing is sent before transfers_work. */
struct transfer *transfer_start(struct transfers *transfers, const struct outgoing *request,
                                struct exchange *exchange);

/* Abandons it unless its exchange is done. Does nothing for NULL. */
void transfer_end(struct transfer *transfer);

/* timeout.request counts from now. */
void transfer_restart_clock(struct transfer *transfer);

/* Does what can be done without waiting, and marks the exchanges that are done. */
void transfers_work(struct transfers *transfers);

/* Waits until there may be work, the clock_steady time until, or cancellation. */
void transfers_wait(struct transfers *transfers, double until, const struct pawl_cancel *cancel);
