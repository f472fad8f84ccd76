/* The ways for one step of a sweep to deal each number, for each number that may be left. */
#ifndef DICE_POOL_SWEEP_WAYS_H
#define DICE_POOL_SWEEP_WAYS_H

#include "distribution/vector.h"
#include "pool/generator.h"

/* The ways to deal each number of a span, the greatest first, for one number left. */
struct ways {
    struct deal_span span;
    size_t first; /* among the table's; SIZE_MAX until they are found */
};

struct ways_table {
    const struct deal *deal;
    struct ways *rows; /* by number left */
    size_t row_count;
    struct vector numbers;
    size_t used;
};

static inline size_t span_length(struct deal_span span) {
    return to_size(span.last - span.first) + 1;
}

static inline struct slice ways_to_deal(struct ways_table *table, const struct ways *row,
                                        uint64_t dealt) {
    return slice_at(&table->numbers, row->first + to_size(row->span.last - dealt));
}

static inline double ways_bytes(const struct ways_table *table) {
    return (double)table->numbers.length * dice_number_bytes(table->numbers.arithmetic);
}

/* For fewer than `radix` left. */
struct ways_table dice_ways_table_new(size_t radix);
void dice_ways_table_free(struct ways_table *table);

/* The rows stay if they are the same for this deal, as they are for the faces of a fair die. */
void dice_use_deal(struct ways_table *table, const struct deal *deal,
                   struct number_system arithmetic);

/* Finds the rows that are `missing`, by number left. The sweep holds `held` bytes. */
bool dice_find_ways(struct ways_table *table, const bool *missing, double held, struct work *work);

#endif
