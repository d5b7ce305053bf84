/* Descriptors 0 to 2. If one is closed, the next file that is opened takes its number, and what is
 * printed then lands in that file. */
#pragma once

/* Opens /dev/null on each that is closed, as SQLite does before it opens a database. This happens
 * by itself when the program or the library is loaded. */
void descriptors_fill_standard(void);
