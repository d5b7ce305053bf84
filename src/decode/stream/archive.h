/* Reads the files in an archive. A file that is only compressed is an archive of one. libarchive is
 * loaded when it is first needed, so that other runs do not pay for it. */
#pragma once

#include "base/buffer.h"

struct archive_reader;

/* Whether a body that starts so is ZIP, tar, gzip, zstd, xz or bzip2. */
bool archive_is(struct text start);

struct archive_source {
    struct text bytes;  /* borrowed. If data is NULL, the archive is read from descriptor */
    int descriptor;     /* borrowed, and at its start */
    const char *member; /* a glob for the files to read; NULL if there is to be just one */
    size_t max_body;    /* the job's */
};

/* All of these fail with PAWL_UNAVAILABLE if the archive is damaged or cut short, and else with
 * PAWL_BAD_DATA. Messages may quote the names of its files. */
MUST_USE struct archive_reader *archive_open(const struct archive_source *source,
                                             struct error *err);
void archive_close(struct archive_reader *reader);
DEFINE_AUTO(struct archive_reader, archive_close)

/* Moves to the next file that is to be read, and sets *found. Fails if there is none at all. */
MUST_USE bool archive_next(struct archive_reader *reader, bool *found, struct error *err);

/* Of that file; empty if it has none. Valid until the next. */
const char *archive_name(const struct archive_reader *reader);

/* Adds more of that file to out until that holds wanted bytes, or else sets *ended. */
MUST_USE bool archive_fill(struct archive_reader *reader, struct buffer *out, size_t wanted,
                           bool *ended, struct error *err);

/* Replaces an archive by its one file. Fails, and leaves it, if there are several to read or that
 * file has limit bytes or more. Of source, only member and max_body are used. */
MUST_USE bool archive_unpack(struct buffer *archive, struct archive_source source, size_t limit,
                             struct error *err);
