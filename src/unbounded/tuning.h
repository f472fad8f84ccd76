/* How deep and how finely a roll is solved. These are choices, and none can change a result. Times
 * are rough figures for one x86-64 core. */
#ifndef DICE_UNBOUNDED_TUNING_H
#define DICE_UNBOUNDED_TUNING_H

/* The first truncation only shows what kind of roll it is. */
#define FIRST_BITS 12.0
enum { FIRST_REACH = 48 };

/* Where even that is slow, and the phase-type chain will answer the questions, this is enough. */
#define TOKEN_BITS 0.5

/* It goes on to the first of these if that makes the roll exact, and to the second if its ends, its
 * conditions or its errors are then known. The analysis alone may go to the third. */
#define EAGER_BITS 100.0
#define PATIENT_BITS 8192.0
#define DEEPEST_BITS 0x1p40

/* A recursive roll has no such analysis, so it makes up to so many more levels instead. */
enum { MOST_FIRST_LEVELS = 6 };

/* Up to this precision the kernels use hardware floats. */
enum { FIRST_PRECISION = 80, SPARE_PRECISION = 24 };

/* The levels in MPFR together take about so many times as long as the first. */
#define ROUNDED_LEVELS 24.0

/* A chance that has underflowed tells nothing of its size, so the bits grow by this factor. */
#define UNDERFLOW_GROWTH 8.0

/* Beyond the digits asked for, so that most questions need one refinement. */
#define SPARE_BITS 8.0

/* A search for a quantile or a mode asks for up to so many bits, and half of them usually do. */
enum { SEARCH_BITS = 48 };

/* For the digits of a note. */
enum { NOTED_BITS = 56 };

/* A search goes on to larger outcomes, so its window is this much wider than its question. */
#define SPARE_WINDOW 1.25

/* A first request has many guard bits, and these are nearly always enough. */
#define GUARD_BITS_NEEDED 20.0

/* Nearer to the order at which a norm ends, a moment would need too deep a truncation. */
#define MOST_POLE_SHARE 0.95

/* The work grows about as this power of the depth. */
#define COST_EXPONENT 2.5
#define LEAST_SECONDS 3e-5

/* A phase-type chain may always be tried for this long. */
#define QUICK_SECONDS 4e-3

/* Once it has run out of time, it is tried again only with so many times as much. */
#define RETRY_FACTOR 4.0

/* It is also tried for as long as so many questions to a long sum would take. */
enum { LIKELY_QUESTIONS = 4 };

/* The search for an outcome that no truncation has shown ends with one that takes this long. */
#define SEARCH_SECONDS 0.1

/* The same for the search for a difference between two values that seem equal. */
#define TIE_SECONDS 0.05

/* A list of outcomes is made from a level with an error of 2^-42, and leaves out its rows up to
 * 2^-40.5 unless it is this short. Together that is below 10^-12. */
#define LISTED_BITS 42.0
#define UNLISTED_BITS 40.5
enum { SHORT_LIST = 200 };

/* A condition that holds with a chance below 2^-100, or 10^-30, may be taken never to hold. */
#define NEGLIGIBLE_BITS 100.0

/* A longer table leaves out the rows below 2^-67, or 10^-20, unless they are this quick to find. */
#define OMITTED_BITS 67.0
#define WHOLE_TABLE_SECONDS 0.05

/* The most work for something that the roll may be able to do without. */
#define PATIENT_SECONDS 1.0

/* The least for one pair of rows in the square of a sum. */
#define FOLDED_PAIR_SECONDS 1e-10

/* One term of a wait's tail. */
#define INTERVAL_TERM_SECONDS 4e-7

#endif
