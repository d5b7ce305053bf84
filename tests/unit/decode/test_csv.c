#include "sample.h"

#include <stdlib.h>

#define CSV .format = FORMAT_CSV, .body =
#define CLEAN "{'id':'1','name':'a'} {'id':'2','name':'b'}"

static const struct sample files[] = {
    {CSV "id,name\n1,a\n2,b", CLEAN},
    {CSV "\r\nid;name\r\n1;a\r\n\r\n;\r\n2;b\r\n", CLEAN},
    {CSV "id\tname\r1\ta\r2\tb\r", CLEAN},
    {CSV " id | name \n 1 | a \n2| \"b\"\n", CLEAN},
    {CSV "sep=:\r\nid:name\n1:a\n2:b\n", CLEAN},
    {CSV "id:name\n1:a\n2:b\n", CLEAN, .delimiter = ':'},
    {CSV "Report\nby us\nfor you\nin May\nid,name\n1,a\n2,b\n", CLEAN},
    {CSV "Report,\n,\nid,name\n1,a\n2,b\n", CLEAN},
    {CSV "Report, May\nid;name\n1;a\n2;b\n", CLEAN},
    {CSV "id,name,\n1,a,\n2,b,,\n", CLEAN},
    {CSV "id,name\n1,a\nid,name\n2,b\n", CLEAN},
    {CSV "1;a\n2;b\n", CLEAN, .fields = {"id", "name"}},
    {CSV "id,name\n1,a\n2,b\n", CLEAN, .fields = {"id", "name"}},
    {CSV "Made:,today\n\na,b,c\n1,2,3\n", "{'a':'1','b':'2','c':'3'}"},
    {CSV "a;b\n1,5;2,5\n", "{'a':'1,5','b':'2,5'}"},
    {CSV "a,b\n1,x|y|z\n2\n", "{'a':'1','b':'x|y|z'} {'a':'2','b':null}"},
    {CSV "a\nx\ny;z\nw\n", "{'a':'x'} {'a':'y;z'} {'a':'w'}"},
    {CSV ",a,a\n1,2,3\n", "{'column_1':'1','a':'2','a_2':'3'}"},
    {CSV "a,b,\n1,2,3\n", "{'a':'1','b':'2','column_3':'3'}"},
    {CSV "a,b,c\n1,2\n3,,\"\"\n", "{'a':'1','b':'2','c':null} {'a':'3','b':null,'c':null}"},
    {CSV "a,b\n7,-1.50\n007,2e3\n", "{'a':'7','b':'-1.50'} {'a':'007','b':'2e3'}"},
    {CSV "a,b\n5\" disk,\" x,\"\"\n\ny\"\n", "{'a':'5\\' disk','b':' x,\\'\\n\\ny'}"},
    {CSV "<A>,<B>\n1,2\n", "{'<A>':'1','<B>':'2'}"},
    {CSV "[a],[b]\n1,[2]\n", "{'[a]':'1','[b]':'[2]'}"},
    {CSV "1,2,3\n", "{'a':'1','column_2':'2','column_3':'3'}", .fields = {"a"}},
    {CSV "a,b\n", ""},
    {CSV "a,b\n1,2\nTotal,2\n\n", "'2'", .column = "b",
     .warning = "line 3 looks like a row of totals. It is left"},
    {CSV "a,b\nShell,1\nTotal,2\n", "{'a':'Shell','b':'1'} {'a':'Total','b':'2'}",
     .warning = "totals. It is kept"},
    {CSV "", "!empty"},
    {CSV "", "", .empty = true},
    {CSV "a,b\n1,2\n\"x\ny\",2\n3,4,5\n", "!line 5 has 3 cells but the header has 2"},
    {CSV "a,b\n1,2\nMade today\n", "!line 3 has one cell"},
    {CSV "a,b\n1,\"x\n2,y\n", "!line 2: a quoted cell is never closed"},
    {CSV "a,b\n1,\"x\n2,\"y\"\n", "!line 2: a quoted cell has a quote"},
    {CSV "<!doctype html>\n<p>a,b", "!HTML"},
    {CSV "{\"error\": 1, \"a\": 2}", "!JSON"},
    {CSV "id,name\n1,a\n2,b", "'2'", .select = "$[-1].id"},
};
SAMPLE_TEST(files)

#define WEATHER "year,mean,unc\n1959,301.25,x\n1960,302.5,y\n"
#define NAMES "'Ann' 'Bob'", .column = "name"

static const struct sample layouts[] = {
    {CSV "12.5,7.25,x\n13.5,7.5,y\n", "'y'", .column = "x",
     .warning = "line 1 is taken for the header, but looks like data"},
    {CSV "2026-01-02,Ann\n2026-01-03,Bob\n", "'Bob'", .column = "Ann", .warning = "\"fields\""},
    {CSV "name,2025,2026\nAnn,1,2\nBob,3,4\n", NAMES},
    {CSV "name,2026-01-02\nAnn,1\nBob,3\n", NAMES},
    {CSV "code,name,\n\n1,Ann,x\n2,Bob,y\n", NAMES},
    {CSV "code,kind,\n\nc,name,x\nd,Ann,y\ne,Bob,z\n", NAMES,
     .warning = "line 3 is taken for the header, and line 1 for a title"},
    {CSV "# Source: Weather Office, Hill Station, 2026\n" WEATHER, "'x' 'y'", .column = "unc"},
    {CSV "# a, b, c\n# d\n# e, f, g\n" WEATHER, "'x' 'y'", .column = "unc"},
    {CSV "Who,,Score,\nid,name,a,b\n1,Ann,2,3\n2,Bob,4,5\n", NAMES},
    {CSV "name,n\nAnn,$\nBob,1\n", NAMES,
     .warning = "line 2 looks like a second row of the header"},
    {CSV "#id,name\n1,Ann\n2,Bob\n", NAMES},
    {CSV "id,name\nm,Ann\n1,Bob\n", NAMES,
     .warning = "line 2 looks like a second row of the header"},
    {CSV "id,name\nNA,Ann\n1,Bob\n", NAMES},
    {CSV "id,name\n1,Ann\n2,Bob\n,\nSource: our survey,\nMay,\n", NAMES,
     .warning = "line 5 looks like a note below the table. It is left out"},
    {CSV "name,n\nAnn,1\nBob,2\n,\nSource: our survey,\n", NAMES, .warning = "left out"},
    {CSV "name,n\nAnn,1\n\nBob,\n", NAMES, .warning = "It is kept"},
    {CSV "name,n\nAnn,1\nBob,\n", NAMES},
    {CSV "id,name,n\n1,Ann,5\n2,Bob,6\n,Grand total:,11\nMade today,,\n", NAMES,
     .warning = "line 4 looks like a row of totals"},
    {CSV "n,name\nTotal,Ann\nShell,Bob\n", NAMES},
    {CSV "id,name\n1,Ann\n2,Bo\0b\n\0\0", NAMES, .length = 23, .warning = "line 3 has a NUL"},
    {CSV "i\0d\0\n\0", "!UTF-16", .length = 6},
    {CSV "id\tt\tn\n1\t\"a\t5\n2\tb\t6\n3\tc\"\t7\n", "'\\'a' 'b' 'c\\''", .column = "t",
     .warning = "line 2 starts with a quote"},
    {CSV "id\tt\n1\t\"a\" b\n2\t\"c\n", "'\\'a\\' b' '\\'c'", .column = "t", .warning = "line 2"},
    {CSV "id\tt\tn\n1\t\"a\tb\nc\"\t5\n2\t\"d\"\t6\n", "'a\\u0009b\\nc' 'd'", .column = "t"},
    {CSV "id\tt\tn\n1\t\"a\n", "!never closed"},
};
SAMPLE_TEST(layouts)

static void add_random_cell(unsigned *seed, struct buffer *file, struct buffer *expected)
{
    AUTO(buffer_done) struct buffer cell = {0};
    static const char alphabet[] = ",;\t|\"\r\n a1";

    buffer_add_string(file, "\"x");
    buffer_add_char(&cell, 'x');
    for (int length = rand_r(seed) % 6; length > 0; length--) {
        char c = alphabet[(size_t)rand_r(seed) % strlen(alphabet)];

        buffer_add_char(&cell, c);
        buffer_add(file, c == '"' ? TEXT("\"\"") : (struct text){&c, 1});
    }
    buffer_add_char(file, '"');
    json_write_string(expected, buffer_text(&cell));
}

START_TEST(random_tables_read_back_with_any_separator)
{
    for (unsigned round = 0, seed = 1; round < 2000; round++) {
        AUTO(buffer_done) struct buffer file = {0};
        AUTO(buffer_done) struct buffer expected = {0};
        AUTO(buffer_done) struct buffer got = {0};
        char separator = ",;\t|"[round % 4];

        buffer_printf(&file, "a%cb\r\n", separator);
        for (int rows = 1 + rand_r(&seed) % 4; rows > 0; rows--) {
            buffer_add_string(&expected, "{\"a\":");
            add_random_cell(&seed, &file, &expected);
            buffer_add_char(&file, separator);
            buffer_add_string(&expected, ",\"b\":");
            add_random_cell(&seed, &file, &expected);
            buffer_add_string(&file, round % 3 ? "\n" : "\r\n");
            buffer_add_string(&expected, rows > 1 ? "} " : "}");
        }
        decode(&(struct sample){.format = FORMAT_CSV, .body = file.data}, &got);
        ck_assert_str_eq(buffer_string(&got), expected.data);
    }
}
END_TEST

START_TEST(a_row_has_a_limit_on_its_cells)
{
    AUTO(buffer_done) struct buffer file = {0};

    for (int i = 0; i < 20000; i++)
        buffer_add_string(&file, "a,");
    check_sample(&(struct sample){FORMAT_CSV, file.data, .expected = "!limit of 16384 cells"});
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SAMPLES(tests, files);
    ADD_SAMPLES(tests, layouts);
    tcase_add_test(tests, random_tables_read_back_with_any_separator);
    tcase_add_test(tests, a_row_has_a_limit_on_its_cells);
}
