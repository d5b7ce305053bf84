#include "engine/walk/lists.h"

#include "base/json.h"
#include "base/lookup.h"
#include "decode/nested.h"

#include <endian.h>

/* One record's list, while it is read. */
struct list {
    struct pipeline *parent, *pipeline;
    int64_t position, rows;
    uint64_t hash;       /* of its rows so far */
    struct lookup *keys; /* where the child names a key: the record that had each */
};

/* *repeats if the list has had this very record. Gives what is wrong with it, or NULL. */
static const char *check_key(struct list *list, const struct page_record *row, bool *repeats)
{
    const struct table *table = list->pipeline->table;
    struct arena *arena = &list->parent->arena;
    AUTO(buffer_done) struct buffer key = {0};

    for (size_t i = table->inherited_count; i < table->key_count; i++) {
        struct text part = json_plain(arena, row->columns[i]);

        buffer_printf(&key, "%zu:", part.length);
        buffer_add(&key, part);
    }

    const struct value **earlier =
        (const struct value **)lookup_slot(&list->keys, buffer_text(&key), arena);
    struct text record =
        row->whole->source.length > 0 ? row->whole->source : json_print(arena, row->whole);

    if (!*earlier) {
        *earlier = value_integer(arena, (int64_t)text_hash(record, 0));
        return NULL;
    }
    *repeats =
        text_equal((*earlier)->text, value_integer(arena, (int64_t)text_hash(record, 0))->text);
    if (*repeats)
        return NULL;
    return arena_printf(arena,
                        "another record of the list has the same key: %s. Remove the child's "
                        "\"key\", and it goes by position",
                        table_run_quote(list->parent->page->run, record, arena));
}

static bool add_child(struct list *list, const struct record *record, struct error *err)
{
    struct pipeline *pipeline = list->pipeline;
    const struct table *table = pipeline->table;
    struct piped_row piped;
    bool repeats = false;
    uint64_t hash = 0;

    pipeline->position = list->position;
    if (!pipeline_take(pipeline, record, &piped, err))
        return false;
    if (piped.row.left_out)
        return true;

    const char *flaw = piped.row.rejected || table->keyed_by_position
                           ? piped.row.rejected
                           : check_key(list, &piped.row, &repeats);

    if (flaw)
        return error_set(err, PAWL_BAD_DATA, "%s", flaw);
    if (repeats)
        return true;
    if (!page_add_child(pipeline->page->run->stored, table, &piped.row, &hash, err))
        return false;
    list->rows++;

    /* A row's hash is a sum over its cells, so a sum of rows would miss values that change rows. */
    hash = htole64(hash);
    list->hash = text_hash((struct text){(const char *)&hash, sizeof(hash)}, list->hash);
    return true;
}

static bool take_child(void *context, const struct record *record, struct error *err)
{
    struct list *list = context;

    if (!add_child(list, record, err))
        return err->status == PAWL_BAD_DATA &&
               error_wrap(err, "%s[%lld]", list->pipeline->table->name, (long long)list->position);
    list->position++;
    return true;
}

static bool take_list(struct pipeline *parent, size_t index, const struct record *record,
                      struct error *err)
{
    static const struct value key_to_come = {VALUE_STRING, .text = TEXT(PAGE_KEY_TO_COME)};
    const struct table *table = parent->table;
    struct list list = {parent, .pipeline = &parent->children[index]};
    const struct table *child = list.pipeline->table;
    const struct value **hash = &parent->columns[table->column_count - table->child_count + index];
    bool has_list = false;

    for (size_t i = 0; i < child->inherited_count; i++)
        list.pipeline->columns[i] = table->key_count > 0 ? parent->columns[i] : &key_to_come;
    if (!nested_records(record, &child->decoding, take_child, &list, &has_list, err))
        return false;
    if (list.rows > 0)
        *hash = value_integer(&parent->arena, (int64_t)list.hash);
    else
        *hash = has_list ? value_new(&parent->arena, VALUE_NULL) : NULL;
    return true;
}

bool lists_take(struct pipeline *pipeline, const struct record *record, struct page_record *row,
                struct error *err)
{
    const struct table *table = pipeline->table;

    /* Where rows go by content, it takes the lists to tell which row is to be deleted. */
    bool needs_lists = row->has_key && (table->key_count == 0 || !(row->deleted || row->left_out));

    for (size_t i = 0; i < table->child_count; i++) {
        pipeline->columns[table->column_count - table->child_count + i] = NULL;
        if (!needs_lists || take_list(pipeline, i, record, err) ||
            (row->left_out && err->status == PAWL_BAD_DATA))
            continue;
        if (err->status != PAWL_BAD_DATA || !table->reject_bad_records)
            return false;
        row->rejected = arena_copy(&pipeline->arena, text_of(err->message)).data;
        break;
    }
    return true;
}
