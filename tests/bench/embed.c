/* embed JOB: runs a job through the shared library, as another program would. */
#include <pawl/pawl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return PAWL_USAGE;

    struct pawl_error error = {0};
    struct pawl_job *job = pawl_job_load(argv[1], &error);
    enum pawl_status status = job ? pawl_run(job, NULL, &error) : error.status;
    if (status != PAWL_OK)
        fprintf(stderr, "%s\n", error.message);
    pawl_job_free(job);
    return (int)status;
}
