/* Stands in for libFuzzer: runs a target once on each file in a folder. */
#include "base/file.h"
#include "base/memory.h"
#include "fuzz.h"

#include <glob.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);

    AUTO(free_at) char *pattern = memory_printf("%s/*", argv[1]);
    AUTO(globfree) glob_t files = {0};

    REQUIRE(glob(pattern, 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        AUTO(buffer_done) struct buffer input = {0};

        fprintf(stderr, "%s\n", files.gl_pathv[i]);
        REQUIRE(file_read(files.gl_pathv[i], SIZE_MAX, &input));
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_string(&input), input.length);
    }
    return 0;
}
