/* The right answers, for sums asked in ascending order. */
#ifndef DICE_VERIFY_TRUTH_H
#define DICE_VERIFY_TRUTH_H

#include "number/normal.h"
#include "verify/columns.h"

/* How a program's integers lose their high bits. {0} loses nothing. */
struct overflow {
    unsigned bits;
    bool is_signed, saturates;
};

struct truth {
    const dice_roll *roll;
    dice_rows *rows;
    mpz_srcptr modulus; /* 0 if there is none */
    struct overflow count_overflow, total_overflow;
    bool has_next, has_normal;
    int64_t sum, next_sum;
    mpz_t total, count, below, next_count; /* `below` counts the ways to roll less than `sum` */
    uint64_t visited;                      /* possible sums that were asked for */
    bool skipped;
    int64_t first_skipped;
    struct normal normal;
};

/* After a failure there is nothing to free. */
bool dice_truth_init(struct truth *truth, const dice_roll *roll, dice_context *context);
void dice_truth_free(struct truth *truth);

/* Moves to a sum above the last one asked for. */
void dice_truth_seek(struct truth *truth, int64_t sum);

/* Whether a column may hold the normal approximation, which this prepares. */
bool dice_truth_allows_normal(struct truth *truth, dice_context *context);

/* What the column should hold at the current sum. */
void dice_truth_value(struct exact *value, const struct truth *truth, const struct column *column);

#endif
