/* What the files of pawl init share. */
#pragma once

#include "decode/document.h"
#include "engine/context.h"
#include "init/draft.h"
#include "init/init.h"

/* One run of pawl init: the draft, and what it needs to try the draft on the server. Values live
 * as long as the probe. */
struct probe {
    struct context context; /* for its log, secrets and network */
    struct draft draft;
    const char *url;              /* as it was given */
    const struct pawl_job *job;   /* the draft, as of the last probe_compile */
    struct compiled_job *earlier; /* every job so far, since net may still refer to them */
    struct arena arena;
};

/* Of a page's records, only this many are looked at. */
enum { SAMPLE_RECORDS = 20000 };

/* One reply. */
struct sample {
    struct fetch *fetch;
    struct response *response;
    struct document *document;
    struct value *records; /* an array of objects, each with the draft's columns as members too */
    int64_t count;
    struct arena arena;
};

/* sample.c: compiles the draft into probe->job, by which pages are then fetched and read. */
MUST_USE bool probe_compile(struct probe *probe, struct error *err);
void probe_free_jobs(struct probe *probe);

/* sample.c: gets the page that request names; the draft gives the rest. sample starts as all zero.
 * PAWL_REFUSED and the like mean that the server did not want the request. */
MUST_USE bool sample_fetch(struct probe *probe, struct request request, struct sample *sample,
                           struct error *err);

/* sample.c: decodes the reply, in place of any earlier reading; and then reads its records. */
MUST_USE bool sample_open(struct probe *probe, struct sample *sample, struct error *err);
MUST_USE bool sample_read(struct probe *probe, struct sample *sample, struct error *err);
void sample_done(struct sample *sample);

/* target.c: sets the draft's table, url, headers and auth. Credentials become secrets, whose
 * names are logged. */
MUST_USE bool target_read(struct probe *probe, const struct init_options *options,
                          struct error *err);

/* format.c: sets the draft's format, and leaves the first page open in it. */
MUST_USE bool format_find(struct probe *probe, struct sample *first, struct error *err);

/* layout.c, layout_html.c: set the draft's records, and its fields or columns if it needs them. */
void layout_find(struct probe *probe, struct document *document);
void layout_find_in_html(struct probe *probe, struct document *document);

/* key.c: the selector of a field that is named as keys are, and that tells the records of both
 * samples apart; NULL if there is none. second may be empty. *certain says that its name means a
 * key, where another may be unique in these records by chance. */
const char *key_find(struct probe *probe, const struct sample *first, const struct sample *second,
                     bool *certain);

/* key.c: how many of later's records are also in earlier, going by key, or if that is NULL by
 * their content. */
int64_t key_count_shared(const char *key, const struct sample *earlier, const struct sample *later);

/* paging_guesses.c: tries the ways to page two that first suggests. If one gives new records, it
 * sets the draft's paginate, and second is that page. key is as for key_count_shared. */
MUST_USE bool paging_guesses_try(struct probe *probe, const char *key, struct sample *first,
                                 struct sample *second, struct error *err);

/* paging_guesses.c: names what in the reply shows more pages; NULL if nothing does. */
const char *paging_guesses_hint(struct probe *probe, struct sample *first);
