#include "net/page.h"

#include "base/memory.h"
#include "net/fetch.h"
#include "net/random.h"

#include <inttypes.h>
#include <stdio.h>

struct table_site {
    struct table_site *older;
    const struct table *table;
    struct site site;
};

static const char *const accept_for[] = {
    [FORMAT_JSON] = "application/json, */*;q=0.8",
    [FORMAT_JSONL] = "application/x-ndjson, application/jsonl, */*;q=0.8",
    [FORMAT_CSV] = "text/csv, */*;q=0.8",
    [FORMAT_XML] = "application/xml, text/xml, */*;q=0.8",
    [FORMAT_HTML] = "text/html, application/xhtml+xml, */*;q=0.8",
};

void page_free_sites(struct table_site *newest)
{
    while (newest) {
        struct table_site *known = newest;

        newest = known->older;
        site_done(&known->site);
        free(known);
    }
}

/* All of the table's secrets are read now, so that any of them is recognised in a saved link and
 * in whatever a server echoes. */
static struct site *open_site(struct net *net, const struct table *table,
                              const struct bindings *bindings, struct error *err)
{
    struct table_site *known = net->sites;
    struct text value;

    while (known && known->table != table)
        known = known->older;
    if (known)
        return &known->site;
    for (size_t i = 0; i < table->secrets.count; i++) {
        if (!secrets_get(bindings->secrets, table->secrets.names[i], &value, err))
            return NULL;
    }
    known = memory_zeroed(sizeof(*known));
    if (!site_init(&known->site, &table->transport, bindings, err)) {
        page_free_sites(known);
        return NULL;
    }
    known->table = table;
    known->older = net->sites;
    net->sites = known;
    return &known->site;
}

static bool draft_page(struct fetch *fetch, struct error *err)
{
    struct request request = fetch->request;
    const struct table *table = request.table;

    request.bindings.token = NULL;
    if (fetch->plan.session)
        fetch->credentials =
            session_take(fetch->plan.session, &fetch->view, &fetch->arena, &request.bindings.token);

    /* A job that places the token itself does not get it a second time in a header. */
    if (request.bindings.token && (table_request_uses(table) & PLACEHOLDER_TOKEN))
        fetch->credentials.authorization = NULL;
    if (!draft_build(&table->request, &request, fetch->plan.site, true, &fetch->arena,
                     &fetch->draft, err))
        return false;
    fetch->draft.accept = accept_for[table->decoding.format];
    if (fetch->idempotency_key[0])
        draft_add_header(&fetch->draft, "Idempotency-Key", fetch->idempotency_key, &fetch->arena);
    return true;
}

/* A version 4 UUID, which is what servers expect. */
static void make_idempotency_key(struct fetch *fetch)
{
    uint64_t high = random_bits();
    uint64_t low = random_bits();

    snprintf(fetch->idempotency_key, sizeof(fetch->idempotency_key),
             "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-%04" PRIx64 "-%012" PRIx64, high >> 32,
             high >> 16 & 0xFFFF, high & 0xFFF, low >> 50 | 0x8000, low & 0xFFFFFFFFFFFF);
}

struct fetch *page_begin(struct net *net, const struct request *request)
{
    const struct table *table = request->table;
    const struct auth *auth = table->transport.auth;
    bool repeatable = table->request.idempotent != IDEMPOTENT_NO;
    struct fetch *fetch = fetch_begin(net, &(struct plan){
                                               .repeatable = repeatable,
                                               .once = !repeatable || request->single_use,
                                               .draft = draft_page,
                                           });
    const struct bindings *bindings = &fetch->request.bindings;
    struct plan *plan = &fetch->plan;

    fetch->request = *request;
    fetch->request.bindings.secrets = net->options.secrets;
    if (table->request.idempotent == IDEMPOTENT_KEY)
        make_idempotency_key(fetch);
    plan->site = open_site(net, table, bindings, &fetch->result.error);
    if (plan->site && auth)
        plan->session = session_open(net, auth, bindings, &fetch->result.error);
    if (!plan->site || (auth && !plan->session))
        fetch_finish(fetch, FETCH_FAILED);
    return fetch;
}
