/* Whether one printed value is right. */
#ifndef DICE_VERIFY_COMPARE_H
#define DICE_VERIFY_COMPARE_H

#include "number/interval.h"
#include "verify/entries.h"
#include "verify/truth.h"

/* How a column was rounded. One model has to hold for all of it. */
enum model {
    MODEL_DIGITS,
    MODEL_PLACES,
    MODEL_SPREADSHEET, /* fixed places, but significant digits where there is an exponent */
    MODEL_LIMIT
};

struct rule {
    mpq_srcptr tolerance; /* relative */
    bool tolerates_all;   /* counts and fractions too */
    bool truncates;
    long underflow; /* if not 0, errors below 2^underflow pass */
};

struct comparison {
    bool right[MODEL_LIMIT];
    bool coarse;  /* a zero that stands for something else */
    double error; /* log10 of the relative error; -INFINITY for none */
};

static inline bool right_somehow(struct comparison result) {
    return result.right[MODEL_DIGITS] || result.right[MODEL_PLACES] ||
           result.right[MODEL_SPREADSHEET];
}

/* The values being compared, and scratch space. */
struct comparer {
    struct rule rule;
    struct numeral numeral;
    uint64_t found_offset; /* of the cell that `found` holds as it was written */
    struct exact found, expected, other;
    mpfr_t found_real, expected_real, error, bound, scratch;
    struct text digits;
};

void dice_comparer_init(struct comparer *comparer, struct rule rule);
void dice_comparer_free(struct comparer *comparer);

/* Compares the cell at `position` of the row, read as `column` says, with the truth. */
struct comparison dice_compare_cell(struct comparer *comparer, const struct reading *reading,
                                    const struct entry *entry, size_t position,
                                    const struct column *column, const struct truth *truth);

/* Whether the column's values are rounded at all, and whether they could be to fixed places. */
bool dice_column_is_rounded(const struct column *column);
bool dice_column_allows_places(const struct column *column);

#endif
