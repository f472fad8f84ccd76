/* Whole processes, timed from outside. */
#ifndef DICE_BENCH_MEASURE_H
#define DICE_BENCH_MEASURE_H

#include <stdint.h>

struct measurement {
    double seconds, mebibytes;
};

struct fingerprint {
    uint64_t bytes, hash;
};

double now(void);

/* The best time and the worst peak memory of several runs, with the output discarded. A command
 * that fails ends the benchmark. */
struct measurement measure(const char *const *command);

struct fingerprint fingerprint(const char *const *command);

/* Seconds to fill a buffer with this many bytes, piece by piece, and write them to /dev/null. */
double seconds_to_write(uint64_t bytes);

#endif
