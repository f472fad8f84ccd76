/* The estimates and thresholds of src/distribution. They decide whether and how a distribution is
 * computed, never the result. The times are those of one x86-64 core, and the estimates of
 * `make bench` show them beside measurements. */
#ifndef DICE_DISTRIBUTION_TUNING_H
#define DICE_DISTRIBUTION_TUNING_H

#define TABLE_SECONDS 1e-7  /* allocating and freeing a table, apart from its rows */
#define ROW_SECONDS 4e-8    /* the same for one row's weight */
#define CALL_SECONDS 1e-8   /* a call of GMP on small numbers */
#define ENGINE_SECONDS 1e-6 /* starting one of the engines for fair dice */

/* Memory beyond what the allocator keeps has to be mapped and cleared. */
#define FRESH_BYTE_SECONDS 6e-10
#define REUSED_BYTES 4e6

/* Finding a weight in a tally takes longer once the tally has left the cache. */
#define TALLY_SECONDS 1e-8
#define FAR_TALLY_SECONDS 1.5e-7
#define CACHED_ROWS 1e5
#define TALLY_ENTRY_BYTES 96.0 /* an entry and its slots, while the table doubles */

/* A factor of up to this many bits is costed as one pass over the other for each of its limbs. */
#define SHORT_FACTOR_BITS 512

/* One number of a vector, in a long loop. */
#define SCALED_ADD_SECONDS 1.05e-9
#define SCALED_MULTIPLY_SECONDS 1.25e-9
#define PLAIN_ADD_SECONDS 4e-10
#define PLAIN_MULTIPLY_SECONDS 5e-10
#define MPFR_SECONDS 2e-8           /* a call, apart from its limbs */
#define WORD_ADD_SECONDS 4e-10      /* for each 64 bits */
#define WORD_MULTIPLY_SECONDS 7e-10 /* for each 64 bits of both factors */
#define VECTOR_SECONDS 1e-6         /* setting up a few vectors */

/* A choice: a rounded table is dearer to read, and has to be made again if a chance lies on a
 * rounding boundary. So a kernel rounds only if it saves this much on each row. */
#define ROUNDED_ROW_SECONDS 1e-7
#define USUAL_PRODUCTS 40.0 /* for each row */

enum {
    WIDE_LIMBS = 12,      /* from here a call for each number costs less than its leading zeros */
    CACHED_NUMBERS = 256, /* so many numbers and their sums stay in the first cache */
    LEAST_RUN = 4         /* of faces, for a moving sum to pay */
};

/* A choice: a die whose faces are this far apart on average may have a sum that stays sparse. */
#define SPARSE_GAP 64

/* In a multiplication table that could fit in memory, a quarter to all of the entries differ. */
#define DISTINCT_PRODUCTS 0.5

#endif
