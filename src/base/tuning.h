/* The numbers that set limits and speed. None of them can change a result. */
#ifndef DICE_BASE_TUNING_H
#define DICE_BASE_TUNING_H

/* The default limits are choices, not measurements: what a laptop gives without harm. */
#define DEFAULT_MEMORY_BYTES 0x1p32
#define DEFAULT_SECONDS 600
#define DEFAULT_OUTPUT_BYTES 20e9
#define DEFAULT_CANCEL_SECONDS 1

/* Of a resource limit; the rest is for code, stacks and the allocator's slack. */
#define USABLE_MEMORY_SHARE 0.75

enum {
    MAX_THREADS = 64,
    THREAD_STACK_BYTES = 2 << 20,
    /* A turn usually comes sooner than a sleeping thread can be woken. */
    YIELDS_BEFORE_SLEEP = 2000,
    WAIT_NANOSECONDS = 50000000, /* between asking whether to go on */
};

/* A step may take this many times its estimate. */
#define STEP_MARGIN 1.5

/* The slowest operation on one number, a gcd, in products of its length. */
#define SLOWEST_OPERATION_PRODUCTS 30

/* The rest of a loop is projected once its turns, the costliest aside, have taken this long, or
 * half of them have gathered this much. They are shuffled in so many blocks. */
#define SAMPLE_SECONDS 0.1
#define SAMPLE_BYTES 1e7
enum { MOST_BLOCKS = 1 << 14 };

#define OVERLAP_DEVIATIONS 2.0

/* A loop takes no turn twice, so its rest finds less than random turns would, by at most this. */
#define WITHOUT_REPLACEMENT 0.78

/* Starting a thread has to be worth at least this much work. */
#define SECONDS_PER_THREAD 1e-3

/* GMP's speed on one core of a 64-bit machine. `make bench PARTS=estimates` sets the estimates that
 * are built from these beside measured times. */
#define PASS_SECONDS 8e-9 /* an addition or the like, before its first bit */
#define PASS_SECONDS_PER_BIT 6e-12
#define PRODUCT_SECONDS 1e-8
#define PRODUCT_SECONDS_PER_STEP 1.2e-9
#define PRINT_SECONDS 3e-8
#define PRINT_SECONDS_PER_BIT 2.5e-10

/* A product's steps for each limb of the larger factor, when the smaller has n limbs. */
#define SCHOOLBOOK_STEPS 0.5 /* times n */
#define TOOM_STEPS 2.2       /* times sqrt(n) */
#define FFT_STEPS 11         /* times log2(n) */

/* Printing n bits takes log2(n) levels of division; this many cost as much as one product. */
#define PRINT_LEVELS_PER_PRODUCT 7

/* A choice: below this many factors, a quadratic binomial coefficient is still quick. */
enum { FEW_BINOMIAL_FACTORS = 2000 };

/* An mpz_t, and the allocator's header and rounding. */
#define INTEGER_OVERHEAD_BYTES 48

/* Choices too: progress is reported this often, in estimated seconds, and is never shown as nearer
 * the end than one long step. */
#define REPORT_SECONDS 0.02
#define LONG_STEP_SECONDS 0.25

/* Work that overruns its forecasts by this share has an unknown end. Its progress goes back only by
 * more than that. */
#define FORESIGHT_SHARE 0.1

#endif
