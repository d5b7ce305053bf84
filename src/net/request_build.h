/* A request with its templates filled in, before it is known what its origin may see of it. */
#pragma once

#include "net/net.h"
#include "net/site.h"

struct built_request {
    const char *method;
    const char *url;       /* absolute and valid */
    struct value *headers; /* an object */
    struct text body;      /* data is NULL if there is none */
    const char *content_type, *accept;
    const char *etag, *last_modified;  /* make it conditional */
    const struct resume_point *resume; /* see struct request */
    bool secret_body; /* the body holds a credential, even if a search finds none */
};

/* Builds spec's request as request directs, in arena. request's table is not used, and its
 * bindings are complete. Teaches site the url's origin if the job's own text fixes that; is_tables
 * is as for site_add_url. */
MUST_USE bool request_build(const struct request_spec *spec, const struct request *request,
                            struct site *site, bool is_tables, struct arena *arena,
                            struct built_request *built, struct error *err);

/* Sets the body to an object's members as a form. */
void request_set_form(struct built_request *built, const struct value *form, struct arena *arena);

/* Adds a header. Borrows name. */
void request_add_header(struct built_request *built, const char *name, const char *value,
                        struct arena *arena);

/* Fills in a setting that is plain text; empty if template is NULL or unset. */
MUST_USE bool request_fill_text(const struct template *template, const struct bindings *bindings,
                                struct arena *arena, struct text *text, struct error *err);
