#include "store/members.h"

#include "base/instant.h"
#include "base/memory.h"

void members_add_columns(const struct member *members, struct buffer *sql)
{
    for (int i = 0; members && members[i].column; i++)
        buffer_printf(sql, "%s%s", i > 0 ? ", " : "", members[i].column);
}

void members_add_parameters(const struct member *members, struct buffer *sql)
{
    for (int i = 0; members && members[i].column; i++)
        buffer_printf(sql, "%s?%d", i > 0 ? ", " : "", FIRST_MEMBER_PARAMETER + i);
}

static void bind_time(sqlite3_stmt *statement, int parameter, int64_t instant)
{
    char iso[INSTANT_ISO_SIZE];

    instant_iso(instant, iso);

    /* Copying the text is all that can fail. */
    if (sqlite3_bind_text(statement, parameter, instant ? iso : NULL, -1, SQLITE_TRANSIENT))
        memory_exhausted();
}

void members_bind(sqlite3_stmt *statement, const struct member *members, const void *object)
{
    int parameter = FIRST_MEMBER_PARAMETER;

    for (const struct member *member = members; member->column; member++, parameter++) {
        const void *field = (const char *)object + member->offset;

        if (member->kind == MEMBER_INTEGER)
            sqlite3_bind_int64(statement, parameter, *(const int64_t *)field);
        else if (member->kind == MEMBER_BOOL)
            sqlite3_bind_int(statement, parameter, *(const bool *)field);
        else if (member->kind == MEMBER_STRING)
            db_bind_string(statement, parameter, *(const char *const *)field);
        else if (member->kind == MEMBER_TIME)
            bind_time(statement, parameter, *(const int64_t *)field);
        else
            db_bind_string(statement, parameter, member->words[*(const int *)field]);
    }
}

static int64_t read_time(struct text text)
{
    int64_t instant = 0;

    return text.data && instant_parse(text, &instant) ? instant : 0;
}

/* Null reads as the first. */
static int read_word(struct text text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (text_is(text, words[i]))
            return i;
    }
    return 0;
}

void members_read(sqlite3_stmt *query, const struct member *members, struct arena *arena,
                  void *object)
{
    for (int column = 0; members[column].column; column++) {
        const struct member *member = &members[column];
        void *field = (char *)object + member->offset;

        if (member->kind == MEMBER_INTEGER)
            *(int64_t *)field = sqlite3_column_int64(query, column);
        else if (member->kind == MEMBER_BOOL)
            *(bool *)field = sqlite3_column_int64(query, column) != 0;
        else if (member->kind == MEMBER_STRING)
            *(const char **)field = db_copy_string(arena, query, column);
        else if (member->kind == MEMBER_TIME)
            *(int64_t *)field = read_time(db_text(query, column));
        else
            *(int *)field = read_word(db_text(query, column), member->words);
    }
}
