/* Holds a table against a roll. */
#ifndef DICE_VERIFY_JUDGE_H
#define DICE_VERIFY_JUDGE_H

#include "verify/compare.h"

enum { MAX_FAULTS = 5, VALUE_BYTES = 72 };

enum fault_kind { FAULT_WRONG, FAULT_MISSING, FAULT_EXTRA, FAULT_DUPLICATE, FAULT_KINDS };

struct fault {
    enum fault_kind kind;
    int64_t sum;
    uint64_t line;
    size_t column;
    char found[VALUE_BYTES], expected[VALUE_BYTES];
};

struct finding {
    uint64_t rows, right, coarse;
    uint64_t faults[FAULT_KINDS]; /* rows of each kind */
    struct fault first[MAX_FAULTS];
    size_t first_count;
    double worst_error; /* log10 of the relative error, leaving out rows that are too coarse */
    int64_t worst_sum;
    enum model models[MAX_WIDTH];
    uint64_t wrong_cells[MAX_WIDTH];
};

/* The question put to a table: as it stands, or as a faulty program would have printed it. */
struct trial {
    struct reading *reading;
    struct entries *entries;
    const dice_roll *roll;
    struct rule rule;
    struct overflow count_overflow, total_overflow;
    int64_t shift; /* by which their sums are too large */
};

static inline bool is_clean(const struct finding *finding) {
    return finding->first_count == 0;
}

/* Finds the meaning of each ROLE_VALUE column, from a sample of the rows. */
bool dice_identify_columns(const struct trial *trial, dice_context *context);

bool dice_judge(struct finding *finding, const struct trial *trial, dice_context *context);

/* Whether every value is right, whatever rows are missing. It stops at the first that is not. */
bool dice_reproduces(const struct trial *trial, dice_context *context);

/* Appends the likely cause of the faults, if a hypothesis reproduces the table. */
void dice_find_cause(struct text *cause, const struct finding *finding, const struct trial *trial,
                     dice_context *context);

/* A walk over the rows with the truth alongside. */
struct walk {
    const struct trial *trial;
    struct truth truth;
    struct comparer comparer;
    struct entry entry;
    uint64_t rows;
    bool duplicate; /* of the row before */
};

/* After a failure there is nothing to free. */
bool dice_walk_start(struct walk *walk, const struct trial *trial, dice_context *context);
bool dice_walk_next(struct walk *walk);
void dice_walk_free(struct walk *walk);

static inline struct comparison compare_as(struct walk *walk, size_t position,
                                           const struct column *column) {
    return dice_compare_cell(&walk->comparer, walk->trial->reading, &walk->entry, position, column,
                             &walk->truth);
}

#endif
