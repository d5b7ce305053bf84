/* Runs the program many times for one loading of its libraries, which costs more than a small run.
 *
 * Each line of stdin asks for a run in a new process. Its words are parted by tabs: the file for
 * the run's stdout and stderr, any NAME=VALUE for its environment, "pawl", and the arguments.
 * Stdout gets a line with the process id, and later one with the wait status. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 16, MAX_LINE = 4096 };

/* The linker's --wrap=main gives these two their names. */
int program_main(int argc, char **argv) __asm__("__real_main");
int run_main(void) __asm__("__wrap_main");

static char *arguments[MAX_ARGUMENTS + 1];
static int argument_count;

static void prepare_run(char *line)
{
    int output = creat(strsep(&line, "\t\n"), 0666);

    if (output < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
        prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        abort();
    for (char *word; (word = strsep(&line, "\t\n")) && *word;) {
        if (argument_count == 0 && strchr(word, '='))
            putenv(word);
        else if (argument_count < MAX_ARGUMENTS)
            arguments[argument_count++] = word;
        else
            abort();
    }
}

/* Returns only in a new process. It comes before the shim's constructors, so that those read that
 * process's own environment. */
__attribute__((constructor(101))) static void fork_for_each_line(void)
{
    static char line[MAX_LINE];

    while (fgets(line, sizeof(line), stdin)) {
        pid_t child = fork();
        int status = 0;

        if (child == 0) {
            prepare_run(line);
            return;
        }
        if (child < 0 || dprintf(STDOUT_FILENO, "%d\n", child) < 0 ||
            waitpid(child, &status, 0) < 0 || dprintf(STDOUT_FILENO, "%d\n", status) < 0)
            abort();
    }
    _exit(0);
}

/* The libraries' destructors are left out, for speed. */
int run_main(void)
{
    int status = program_main(argument_count, arguments);

    fflush(stdout);
    _exit(status);
}
