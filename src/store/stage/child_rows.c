#include "store/stage/child_rows.h"

#include "base/memory.h"
#include "store/private.h"
#include "store/stage/page_builder.h"

struct child_rows *child_rows_of(struct page *page, size_t number)
{
    if (number >= page->child_count) {
        page->children = memory_resize(page->children, number + 1, sizeof(*page->children));
        memset(page->children + page->child_count, 0,
               (number + 1 - page->child_count) * sizeof(*page->children));
        page->child_count = number + 1;
    }
    return &page->children[number];
}

void child_rows_clear(struct page *page)
{
    for (size_t i = 0; i < page->child_count; i++) {
        rows_clear(&page->children[i].page.rows);
        buffer_truncate(&page->children[i].owners, 0);
    }
}

void child_rows_free(struct page *page)
{
    for (size_t i = 0; i < page->child_count; i++) {
        rows_done(&page->children[i].page.rows);
        buffer_done(&page->children[i].owners);
    }
    free(page->children);
}

size_t child_rows_size(const struct page *page)
{
    size_t size = 0;

    for (size_t i = 0; i < page->child_count; i++)
        size += rows_size(&page->children[i].page.rows);
    return size;
}

size_t child_rows_capacity(const struct page *page)
{
    size_t size = 0;

    for (size_t i = 0; i < page->child_count; i++)
        size += page_capacity(&page->children[i].page) + page->children[i].owners.capacity;
    return size;
}

/* What a first key cell with that text adds to a row's hash. */
static uint64_t hash_of_key(const struct fields *fields, struct text key)
{
    AUTO(rows_done) struct rows rows = {0};

    rows_begin(&rows);
    rows_set_text(&rows, rows_add_cell(&rows, 0), key);
    return rows_hash(&rows, fields, 1, 0);
}

void child_rows_take_content_key(struct page *page, const struct store_round *round)
{
    size_t owner = page->rows.count - 1;
    struct text key = cell_text(&page->rows, &page->rows.cells[page->rows.rows[owner].first_cell]);

    for (size_t i = 0; i < MIN(page->child_count, round->table->descendant_count); i++) {
        const struct fields *fields = &round->children[i].destination.fields;
        struct rows *rows = &page->children[i].page.rows;
        uint64_t shift = hash_of_key(fields, key) - hash_of_key(fields, TEXT(PAGE_KEY_TO_COME));

        for (size_t at = rows->count;
             at-- > 0 && child_rows_owner(&page->children[i], at) == owner;) {
            memcpy(rows->texts.data + rows->cells[rows->rows[at].first_cell].offset, key.data,
                   key.length);
            rows->rows[at].hash += shift;
        }
    }
}

bool page_add_child(struct store_round *round, const struct table *table,
                    const struct page_record *record, uint64_t *hash, struct error *err)
{
    struct page_builder *root = round->builder;
    struct child_table *child = &round->children[table->descendant_number];
    struct child_rows *rows = child_rows_of(root->page, table->descendant_number);
    size_t owner = root->page->rows.count;

    child->builder->page = &rows->page;
    child->builder->secrets = root->secrets;
    *hash = page_builder_add(child->builder, &child->destination, record)->hash;
    root->scrubbed |= child->builder->scrubbed;
    buffer_add(&rows->owners, (struct text){(const char *)&owner, sizeof(owner)});
    return rows->page.rows.texts.length <= PAGE_MAX_ROW_BYTES ||
           error_set(err, PAWL_BAD_DATA, "a list is larger than the limit of 900 MB");
}
