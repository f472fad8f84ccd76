/* wait4(), for one child's peak memory, is not POSIX. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "measure.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A command is repeated until it has had this long, or this many runs. */
#define SECONDS_EACH 8.0
enum { MOST_RUNS = 40, PIECE = 1 << 18 };

static char piece[PIECE];

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static pid_t start(const char *const *command, int output) {
    const pid_t child = fork();
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        execvp(command[0], (char *const *)command);
        _exit(127);
    }
    close(output);
    return child;
}

/* Returns the peak memory in MiB. */
static double finish(pid_t child, const char *const *command) {
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
        (void)fprintf(stderr, "bench: %s failed; scripts/bench installs the peers\n", command[0]);
        exit(EXIT_FAILURE);
    }
    return (double)usage.ru_maxrss / 1024;
}

struct measurement measure(const char *const *command) {
    struct measurement best = {INFINITY, 0};
    const double deadline = now() + SECONDS_EACH;
    for (int run = 0; run < MOST_RUNS && now() < deadline; run++) {
        const double started = now();
        const double memory = finish(start(command, open("/dev/null", O_WRONLY)), command);
        best =
            (struct measurement){fmin(best.seconds, now() - started), fmax(best.mebibytes, memory)};
    }
    return best;
}

struct fingerprint fingerprint(const char *const *command) {
    struct fingerprint print = {0, 14695981039346656037U}; /* FNV-1a */
    int ends[2];
    if (pipe(ends) != 0)
        exit(EXIT_FAILURE);
    const pid_t child = start(command, ends[1]);
    for (ssize_t got; (got = read(ends[0], piece, sizeof piece)) > 0; print.bytes += (uint64_t)got)
        for (ssize_t i = 0; i < got; i++)
            print.hash = (print.hash ^ (unsigned char)piece[i]) * 1099511628211U;
    close(ends[0]);
    finish(child, command);
    return print;
}

double seconds_to_write(uint64_t bytes) {
    const int output = open("/dev/null", O_WRONLY);
    const double started = now();
    for (uint64_t done = 0; done < bytes; done += PIECE) {
        const size_t length = bytes - done < PIECE ? (size_t)(bytes - done) : PIECE;
        if (write(output, memset(piece, '7', length), length) < 0)
            exit(EXIT_FAILURE);
    }
    const double seconds = now() - started;
    close(output);
    return seconds;
}
