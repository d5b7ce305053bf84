/* The parts of a table's settings. Each list is read by read_members, and each finish function then
 * checks its part against the rest of loader->merged and fills in what depends on that. */
#pragma once

#include "job/loader.h"

/* For a struct request_spec. */
extern const struct setting request_settings[];
MUST_USE bool finish_request(struct loader *loader, const struct value *object,
                             struct request_spec *request);

/* Whether a URL template says by itself where it goes, so that base_url plays no part. */
bool url_is_absolute(const struct template *url);

/* Fails unless the URL is http or https, by itself or with base_url. */
MUST_USE bool check_url(struct loader *loader, const struct template *url, const char *base_url);
reader read_base_url; /* const char *, with environment variables filled in */
reader read_auth;     /* const struct auth * */

/* The URL that the auth fetches its token from; NULL if it fetches none. */
const struct template *auth_url(const struct auth *auth);

/* These are for a struct table. */
extern const struct setting record_settings[], transport_settings[], paging_settings[],
    round_settings[];
extern const struct transport default_transport;
MUST_USE bool finish_records(struct loader *loader, struct table *table);
MUST_USE bool finish_transport(struct loader *loader, struct table *table);
MUST_USE bool finish_paging(struct loader *loader, const struct table *table);
MUST_USE bool finish_rounds(struct loader *loader, const struct table *table);

/* Both take the whole table as their field. */
reader read_columns, read_key;

/* Checks that something stands behind each placeholder, and lists the names that they use. */
MUST_USE bool finish_placeholders(struct loader *loader, struct table *table);

/* Sets fingerprint and item_fingerprint. */
void finish_fingerprints(const struct loader *loader, struct table *table);

/* Equal for values that differ only in layout and the order of members. */
uint64_t value_digest(const struct value *value);

/* Checks the top of the file, as defaults and by top_settings. */
MUST_USE bool read_top(struct loader *loader, const struct setting *top_settings, void *base);

/* Reads one member of "tables", over the defaults. Sets loader's own, merged and table. */
MUST_USE bool read_table(struct loader *loader, const struct value *own, struct table *table);
