/* Finds the values in a request's settings that may be credentials, though the job does not
 * declare them as secrets: those that are written out, or come from the environment, under a name
 * such as api_key. */
#pragma once

#include "job/job.h"

struct guess {
    const char *label; /* "env.NAME" for a variable's value, else "job.NAME" */
    const char *name;  /* of the parameter, header, cookie or variable */
    struct text value;
    const struct guess *next;
};

/* In arena; NULL if there are none. A value that needs an unset variable is passed over. */
const struct guess *guesses_find(const struct request_spec *request, struct arena *arena);

/* Makes them known as guessed secrets. That must precede unsealing a link or a cursor that holds
 * one. Doing it again changes nothing. */
void guesses_register(const struct request_spec *request, struct secrets *secrets);
