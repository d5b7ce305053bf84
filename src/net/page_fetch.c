#include "net/page_fetch.h"

#include "base/memory.h"
#include "net/fetch.h"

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

void page_fetch_free_sites(struct table_site *newest)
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
        page_fetch_free_sites(known);
        return NULL;
    }
    known->table = table;
    known->older = net->sites;
    net->sites = known;
    return &known->site;
}

static bool build_page(struct fetch *fetch, struct error *err)
{
    struct request request = fetch->request;
    const struct table *table = request.table;

    request.bindings.token = NULL;
    if (fetch->spec.session)
        fetch->credentials =
            session_take(fetch->spec.session, &fetch->view, &fetch->arena, &request.bindings.token);

    /* A job that places the token itself does not get it a second time in a header. */
    if (request.bindings.token && (table_request_uses(table) & PLACEHOLDER_TOKEN))
        fetch->credentials.authorization = NULL;
    if (!request_build(&table->request, &request, fetch->spec.site, true, &fetch->arena,
                       &fetch->built, err))
        return false;
    fetch->built.accept = accept_for[table->decoding.format];
    return true;
}

struct fetch *page_fetch_begin(struct net *net, const struct request *request)
{
    const struct table *table = request->table;
    const struct auth *auth = table->transport.auth;
    enum idempotent idempotent = table->request.idempotent;
    bool once = idempotent == IDEMPOTENT_NO || request->single_use;
    struct fetch *fetch = fetch_begin(
        net, &(struct fetch_spec){.idempotent = idempotent, .once = once, .build = build_page});
    const struct bindings *bindings = &fetch->request.bindings;
    struct fetch_spec *spec = &fetch->spec;

    fetch->request = *request;
    fetch->request.bindings.secrets = net->options.secrets;
    spec->site = open_site(net, table, bindings, &fetch->result.error);
    if (spec->site && auth)
        spec->session = session_open(net, auth, bindings, &fetch->result.error);
    if (!spec->site || (auth && !spec->session))
        fetch_finish(fetch, FETCH_FAILED);
    return fetch;
}
