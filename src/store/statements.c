#include "store/statements.h"

#include "base/memory.h"

struct prepared {
    const char *sql;
    const struct member *members;
    sqlite3_stmt *statement;
};

void statements_done(struct statements *statements)
{
    for (size_t i = 0; i < statements->count; i++)
        sqlite3_finalize(statements->prepared[i].statement);
    free(statements->prepared);
}

static sqlite3_stmt *prepare(struct statements *statements, const char *sql,
                             const struct member *members, struct error *err)
{
    AUTO(buffer_done) struct buffer columns = {0};
    AUTO(buffer_done) struct buffer values = {0};

    for (size_t i = 0; i < statements->count; i++) {
        if (statements->prepared[i].sql == sql && statements->prepared[i].members == members)
            return statements->prepared[i].statement;
    }
    members_add_columns(members, &columns);
    members_add_parameters(members, &values);

    sqlite3_stmt *statement =
        db_prepare(statements->db, err, sql, buffer_string(&columns), buffer_string(&values));

    if (!statement)
        return NULL;
    db_bind_string(statement, 1, statements->table);
    statements->prepared =
        memory_resize(statements->prepared, statements->count + 1, sizeof(struct prepared));
    statements->prepared[statements->count++] = (struct prepared){sql, members, statement};
    return statement;
}

sqlite3_stmt *statements_get(struct statements *statements, const char *sql,
                             const struct member *members, const struct parameter *parameters,
                             struct error *err)
{
    sqlite3_stmt *statement = prepare(statements, sql, members, err);

    for (int i = 0; statement && parameters && parameters[i].kind != PARAMETER_NONE; i++) {
        if (parameters[i].kind == PARAMETER_INTEGER)
            sqlite3_bind_int64(statement, i + 2, parameters[i].integer);
        else
            db_bind_string(statement, i + 2, parameters[i].string);
    }
    return statement;
}

bool statements_run(struct statements *statements, const char *sql,
                    const struct parameter *parameters, struct error *err)
{
    sqlite3_stmt *statement = statements_get(statements, sql, NULL, parameters, err);

    return statement && db_step(statement, err);
}

bool statements_write(struct statements *statements, const char *sql,
                      const struct parameter *parameters, const struct member *members,
                      const void *object, struct error *err)
{
    sqlite3_stmt *statement = statements_get(statements, sql, members, parameters, err);

    if (statement)
        members_bind(statement, members, object);
    return statement && db_step(statement, err);
}

bool statements_read(struct statements *statements, const char *sql,
                     const struct parameter *parameters, const struct member *members,
                     struct arena *arena, void *object, struct error *err)
{
    sqlite3_stmt *query = statements_get(statements, sql, members, parameters, err);

    if (query && db_next(query))
        members_read(query, members, arena, object);
    return query && db_finish(query, err);
}
