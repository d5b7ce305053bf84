#include "decode/stream/archive.h"

#include "base/body_limits.h"
#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <pthread.h>
#include <unistd.h>
#include <zlib.h>

#define LIBRARY "libarchive.so.13"

enum { BLOCK_BYTES = 128 * 1024, NAMES_SHOWN = 400, TAR_MARK_AT = 257 };

#define FUNCTIONS(each) \
    each(read_new) each(read_free) each(read_support_filter_zstd) each(read_support_filter_xz) \
        each(read_support_filter_bzip2) each(read_support_format_zip) \
            each(read_support_format_tar) each(read_support_format_raw) \
                each(read_support_format_empty) each(read_open) each(read_open_fd) \
                    each(read_open_memory) each(read_next_header) each(read_data) \
                        each(error_string) each(format) each(filter_bytes) each(entry_pathname) \
                            each(entry_filetype) each(entry_is_encrypted) each(entry_hardlink)
#define DECLARE(name) __typeof__(archive_##name) *(name);
#define LOOK_UP(name) \
    found = found && (library.name = (__typeof__(library.name))dlsym(handle, "archive_" #name));

static struct {
    FUNCTIONS(DECLARE)
    bool loaded;
} library;

static void load_library(void)
{
    void *handle = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    bool found = handle;

    FUNCTIONS(LOOK_UP)
    library.loaded = found;
}

struct archive_reader {
    struct archive_source source;
    struct archive *archive;
    locale_t utf8; /* libarchive gives names in the locale's charset. May be NULL */

    /* libarchive 3.6 does not check gzip's checksum, so zlib undoes that layer. */
    gzFile gzip;
    char block[BLOCK_BYTES];

    struct buffer name, names; /* the present file's, and the first few of all */
    int64_t files_read;
    uint64_t inflated;
};

static bool has_at(struct text text, size_t offset, struct text mark)
{
    return text.length >= offset + mark.length &&
           memcmp(text.data + offset, mark.data, mark.length) == 0;
}

bool archive_is(struct text start)
{
    const struct text marks[] = {
        TEXT("PK\3\4"),           TEXT("PK\5\6"),  TEXT("\x1f\x8b\x08"),
        TEXT("\x28\xb5\x2f\xfd"), TEXT("P*M\x18"), TEXT("\3757zXZ\0"),
    };

    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (has_at(start, 0, marks[i]))
            return true;
    }
    return (has_at(start, 0, TEXT("BZh")) && has_at(start, 4, TEXT("1AY&SY"))) ||
           has_at(start, TAR_MARK_AT, TEXT("ustar\0")) ||
           has_at(start, TAR_MARK_AT, TEXT("ustar  \0"));
}

static bool refuse_damage(struct archive_reader *reader, struct error *err)
{
    const char *cause = library.error_string(reader->archive);
    int problem = Z_OK;

    if (reader->gzip)
        gzerror(reader->gzip, &problem);
    if (problem != Z_OK)
        cause = problem == Z_BUF_ERROR ? "gzip: it ends early" : "gzip: the data is not valid";
    return error_set(err, PAWL_UNAVAILABLE, "the compressed body is damaged or was cut short (%s)",
                     cause ? cause : "it ends early");
}

static la_ssize_t read_gzip(struct archive *archive, void *context, const void **bytes)
{
    struct archive_reader *reader = context;
    int count = gzread(reader->gzip, reader->block, sizeof(reader->block));
    int problem = Z_OK;

    (void)archive;
    gzerror(reader->gzip, &problem);
    *bytes = reader->block;
    return problem == Z_OK ? count : -1;
}

static int open_source(struct archive_reader *reader)
{
    const struct archive_source *source = &reader->source;
    char start[2] = {0};

    if (source->bytes.data)
        return library.read_open_memory(reader->archive, source->bytes.data, source->bytes.length);
    if (pread(source->descriptor, start, sizeof(start), 0) < 0 || memcmp(start, "\x1f\x8b", 2) != 0)
        return library.read_open_fd(reader->archive, source->descriptor, BLOCK_BYTES);
    reader->gzip = gzdopen(fcntl(source->descriptor, F_DUPFD_CLOEXEC, 0), "r");
    if (!reader->gzip || gzbuffer(reader->gzip, BLOCK_BYTES / 2) != 0)
        return ARCHIVE_FATAL;
    return library.read_open(reader->archive, reader, NULL, read_gzip, NULL);
}

struct archive_reader *archive_open(const struct archive_source *source, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_library);
    if (!library.loaded) {
        error_format(err, PAWL_BAD_DATA,
                     "the body is an archive, and " LIBRARY " is needed to read it; install "
                     "libarchive");
        return NULL;
    }

    AUTO(archive_close_at) struct archive_reader *reader = memory_zeroed(sizeof(*reader));
    struct archive *archive = reader->archive = memory_check(library.read_new());

    reader->source = *source;
    reader->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);

    /* Anything but ARCHIVE_OK means that it would run another program. */
    if (library.read_support_filter_zstd(archive) || library.read_support_filter_xz(archive) ||
        library.read_support_filter_bzip2(archive) || library.read_support_format_zip(archive) ||
        library.read_support_format_tar(archive) || library.read_support_format_raw(archive) ||
        library.read_support_format_empty(archive) || open_source(reader)) {
        refuse_damage(reader, err);
        return NULL;
    }
    return TAKE(reader);
}

void archive_close(struct archive_reader *reader)
{
    if (!reader)
        return;
    library.read_free(reader->archive);
    if (reader->gzip)
        gzclose(reader->gzip);
    if (reader->utf8)
        freelocale(reader->utf8);
    buffer_done(&reader->name);
    buffer_done(&reader->names);
    free(reader);
}

const char *archive_name(const struct archive_reader *reader)
{
    return buffer_string(&reader->name);
}

static bool check_size(struct archive_reader *reader, struct error *err)
{
    size_t max_body = reader->source.max_body;
    uint64_t compressed = (uint64_t)MAX(
        reader->gzip ? gzoffset(reader->gzip) : library.filter_bytes(reader->archive, -1), 0);

    if (reader->inflated > body_limit_streamed(max_body))
        return error_set(err, PAWL_BAD_DATA,
                         "the body inflates to more than max_body (%llu bytes); raise \"max_body\"",
                         (unsigned long long)body_limit_streamed(max_body));
    if (reader->inflated > body_limit_inflated(max_body, compressed))
        return error_set(err, PAWL_BAD_DATA, OUT_OF_PROPORTION, (unsigned long long)compressed,
                         (unsigned long long)body_limit_inflated(max_body, compressed));
    return true;
}

bool archive_fill(struct archive_reader *reader, struct buffer *out, size_t wanted, bool *ended,
                  struct error *err)
{
    for (*ended = false; !*ended && out->length < wanted;) {
        size_t length = out->length;
        la_ssize_t count =
            library.read_data(reader->archive, buffer_extend(out, BLOCK_BYTES), BLOCK_BYTES);

        buffer_truncate(out, length + (size_t)MAX(count, 0));
        if (count < 0)
            return refuse_damage(reader, err);
        reader->inflated += (size_t)count;
        *ended = count == 0;
        if (!check_size(reader, err))
            return false;
    }
    return true;
}

static bool is_format(const struct archive_reader *reader, int format)
{
    return (library.format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

/* Only in ZIP can a file be passed without inflating it, and that must stay within the limits. */
static bool pass_file(struct archive_reader *reader, struct error *err)
{
    AUTO(buffer_done) struct buffer unused = {0};

    for (bool ended = is_format(reader, ARCHIVE_FORMAT_ZIP); !ended; buffer_truncate(&unused, 0)) {
        if (!archive_fill(reader, &unused, BLOCK_BYTES, &ended, err))
            return false;
    }
    return true;
}

/* Leaves *entry NULL after the last. A name that cannot be converted is only a warning. */
static bool read_entry(struct archive_reader *reader, struct archive_entry **entry,
                       struct error *err)
{
    locale_t usual = uselocale(reader->utf8);
    int status = library.read_next_header(reader->archive, entry);
    bool found = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const char *name = found ? library.entry_pathname(*entry) : NULL;

    buffer_truncate(&reader->name, 0);
    if (found && !is_format(reader, ARCHIVE_FORMAT_RAW))
        buffer_add_string(&reader->name, name ? name : "?");
    uselocale(usual);
    if (!found)
        *entry = NULL;
    return found || status == ARCHIVE_EOF || refuse_damage(reader, err);
}

/* A glob with no slash also matches in any folder. macOS packs a hidden twin beside each file. */
static bool is_wanted(struct archive_reader *reader, struct archive_entry *entry)
{
    const char *glob = reader->source.member;
    const char *path = archive_name(reader);
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;

    if (is_format(reader, ARCHIVE_FORMAT_RAW))
        return true;
    if (library.entry_filetype(entry) != AE_IFREG || library.entry_hardlink(entry) ||
        text_starts(text_of(base), "._") || strcmp(base, ".DS_Store") == 0)
        return false;
    if (reader->names.length < NAMES_SHOWN)
        buffer_printf(&reader->names, "%s%s", reader->names.length > 0 ? ", " : "", path);
    path += text_starts(text_of(path), "./") ? 2 : 0;
    return !glob || fnmatch(glob, path, 0) == 0 || fnmatch(glob, base, 0) == 0;
}

static bool check_choice(struct archive_reader *reader, struct archive_entry *entry,
                         struct error *err)
{
    const char *glob = reader->source.member;
    const char *names = buffer_string(&reader->names);

    if (!entry && reader->files_read == 0 && !names[0])
        return error_set(err, PAWL_BAD_DATA, "the archive holds no file");
    if (!entry && reader->files_read == 0)
        return error_set(err, PAWL_BAD_DATA, "\"member\" (%s) matches no file in the archive: %s",
                         glob, names);
    if (entry && !glob && reader->files_read > 0)
        return error_set(err, PAWL_BAD_DATA,
                         strstr(names, "[Content_Types].xml") || strstr(names, "mimetype,")
                             ? "the body is a spreadsheet or another office file (%s); use the URL "
                               "of its CSV export"
                             : "the archive holds several files (%s and perhaps more); say which "
                               "to read with \"member\", such as \"*.csv\"",
                         names);
    if (entry && library.entry_is_encrypted(entry))
        return error_set(err, PAWL_BAD_DATA, "%s in the archive needs a password",
                         archive_name(reader));
    return true;
}

bool archive_next(struct archive_reader *reader, bool *found, struct error *err)
{
    struct archive_entry *entry = NULL;

    for (bool passes = reader->files_read > 0;; passes = true) {
        if ((passes && !pass_file(reader, err)) || !read_entry(reader, &entry, err))
            return false;
        if (!entry || is_wanted(reader, entry))
            break;
    }
    if (!check_choice(reader, entry, err))
        return false;
    *found = entry != NULL;
    reader->files_read += *found;

    /* A tar ends before its gzip does, whose checksum is still to come. */
    for (la_ssize_t count = reader->gzip && !entry; count > 0;) {
        const void *unused = NULL;

        count = read_gzip(reader->archive, reader, &unused);
        if (count < 0)
            return refuse_damage(reader, err);
        reader->inflated += (size_t)count;
        if (!check_size(reader, err))
            return false;
    }
    return true;
}

bool archive_unpack(struct buffer *archive, struct archive_source source, size_t limit,
                    struct error *err)
{
    AUTO(buffer_done) struct buffer file = {0};
    bool found = false;
    bool ended = false;

    source.bytes = buffer_text(archive);

    AUTO(archive_close_at) struct archive_reader *reader = archive_open(&source, err);

    if (!reader || !archive_next(reader, &found, err) ||
        !archive_fill(reader, &file, limit, &ended, err) ||
        (ended && !archive_next(reader, &found, err)))
        return false;
    if (found)
        return error_set(err, PAWL_BAD_DATA, "the archive holds too much to be unpacked at once");

    struct buffer packed = *archive;

    *archive = file;
    file = packed;
    return true;
}
