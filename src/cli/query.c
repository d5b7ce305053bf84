/* pawl query */
#include "base/json.h"
#include "cli/command.h"
#include "engine/run.h"
#include "store/read/reader.h"

#include <stdio.h>
#include <unistd.h>
#include <uniwidth.h>

/* Widths are taken from the first rows, so that memory stays flat however many follow. A cell
 * wider than WIDEST pushes the rest of its row along. */
enum { HELD_ROWS = 1000, HELD_BYTES = 4 << 20, WIDEST = 60 };

struct cell {
    struct text text; /* printable */
    int width;
    bool numeric;
};

struct grid {
    size_t columns;
    int *widths;
    struct cell *rows[1 + HELD_ROWS]; /* the heading, then those that are held */
    size_t row_count, bytes;
    bool started; /* the widths are settled, and the heading is out */
    bool clipped; /* long cells are cut short */
    struct arena arena;
};

static void grid_done(struct grid *grid)
{
    arena_done(&grid->arena);
}

static int width_of(struct text text)
{
    return u8_width((const uint8_t *)text.data, text.length, "UTF-8");
}

static struct cell make_cell(const struct grid *grid, const struct value *value,
                             struct arena *arena)
{
    AUTO(buffer_done) struct buffer shown = {0};

    buffer_add_printable(&shown, value->type == VALUE_NULL ? TEXT("") : value->text);

    struct text text = buffer_text(&shown);

    if (grid->clipped && width_of(text) > WIDEST) {
        text = text_head(text, (size_t)WIDEST * 4);
        while (width_of(text) > WIDEST - 3)
            text = text_head(text, text.length - 1);
        buffer_truncate(&shown, text.length);
        buffer_add_string(&shown, "...");
    }
    text = arena_copy(arena, buffer_text(&shown));
    return (struct cell){text, width_of(text), value->type == VALUE_NUMBER};
}

static void print_cells(const struct grid *grid, const struct cell *cells)
{
    int owed = 0; /* spaces, which are not printed at the end of a line */

    for (size_t i = 0; i < grid->columns; i++) {
        int padding = MAX(grid->widths[i] - cells[i].width, 0);

        owed += cells[i].numeric ? padding : 0;
        if (cells[i].text.length > 0) {
            printf("%*s%s", owed, "", cells[i].text.data);
            owed = 0;
        }
        owed += 2 + (cells[i].numeric ? 0 : padding);
    }
    putchar('\n');
}

static void start_printing(struct grid *grid)
{
    struct cell *heading = grid->rows[0];

    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t i = 0; i < grid->columns; i++) {
            grid->widths[i] = MAX(grid->widths[i], MIN(grid->rows[row][i].width, WIDEST));
            heading[i].numeric |= grid->rows[row][i].numeric;
        }
    }
    print_cells(grid, heading);
    for (size_t i = 0; i < grid->columns; i++) {
        for (int dashes = 0; dashes < grid->widths[i]; dashes++)
            putchar('-');
        fputs(i + 1 < grid->columns ? "  " : "\n", stdout);
    }
    for (size_t row = 1; row < grid->row_count; row++)
        print_cells(grid, grid->rows[row]);
    grid->started = true;
}

static void begin_grid(void *context, const char *const *names, size_t count)
{
    struct grid *grid = context;
    struct cell *heading = ARENA_NEW(&grid->arena, struct cell, count);

    grid->columns = count;
    grid->widths = ARENA_NEW(&grid->arena, int, count);
    grid->clipped = count > 1 && isatty(STDOUT_FILENO);
    for (size_t i = 0; i < count; i++)
        heading[i] = make_cell(grid, value_string(&grid->arena, text_of(names[i])), &grid->arena);
    grid->rows[grid->row_count++] = heading;
}

static bool add_to_grid(void *context, const struct value *row)
{
    AUTO(arena_done) struct arena passing = {0};
    struct grid *grid = context;
    struct arena *arena = grid->started ? &passing : &grid->arena;
    struct cell *cells = ARENA_NEW(arena, struct cell, grid->columns);
    size_t count = 0;

    VALUE_FOR_EACH(value, row) {
        cells[count++] = make_cell(grid, value, arena);
        grid->bytes += sizeof(*cells) + value->text.length;
    }
    if (grid->started) {
        print_cells(grid, cells);
    } else {
        grid->rows[grid->row_count++] = cells;
        if (grid->row_count == COUNT_OF(grid->rows) || grid->bytes > HELD_BYTES)
            start_printing(grid);
    }
    return !ferror(stdout);
}

static bool print_grid(struct store_reader *reader, const char *sql, struct error *err)
{
    AUTO(grid_done) struct grid grid = {0};

    if (!reader_query(reader, sql, &(struct row_visitor){begin_grid, add_to_grid, &grid}, err))
        return false;
    if (!grid.started)
        start_printing(&grid);
    return true;
}

static bool add_to_array(void *context, const struct value *row)
{
    AUTO(buffer_done) struct buffer json = {0};
    bool *opened = context;

    json_write(&json, row);
    printf("%s%s", *opened ? ",\n " : "[", json.data);
    *opened = true;
    return !ferror(stdout);
}

/* After a failure the array stays open, so that no program takes it for the whole result. */
static bool print_array(struct store_reader *reader, const char *sql, struct error *err)
{
    bool opened = false;

    if (!reader_query(reader, sql, &(struct row_visitor){NULL, add_to_array, &opened}, err))
        return false;
    puts(opened ? "]" : "[]");
    return true;
}

static bool query(const struct arguments *arguments, struct error *err)
{
    AUTO(pawl_job_free_at) struct pawl_job *job = job_load(arguments->operands[0], err);
    AUTO(reader_close_at) struct store_reader *reader = NULL;
    struct pawl_options options = arguments_options(arguments);

    if (!job || !reader_open(run_database(job, &options), &reader, err))
        return false;
    if (!reader)
        return error_set(
            err, PAWL_STORAGE,
            "there is no %s yet. Collect it with \"pawl run %s\", or name the database "
            "with --db",
            run_database(job, &options), job->path);
    return (arguments_value(arguments, "json") ? print_array
                                               : print_grid)(reader, arguments->operands[1], err);
}

const struct command QUERY_COMMAND = {
    "query",
    "JOB SQL",
    "Run read-only SQL on the job's database",
    (const struct flag[]){
        {"json", 0, NULL, "Print an array of objects instead of a table"},
        FLAG_DB,
        FLAG_HELP,
        {0},
    },
    query,
};
