/* Weights gathered by outcome, in any order, on the way to a dist. */
#ifndef DICE_DISTRIBUTION_TALLY_H
#define DICE_DISTRIBUTION_TALLY_H

#include "distribution/keys.h"
#include "distribution/vector.h"

/* {0} is empty. */
struct tally {
    struct tally_entry {
        int64_t outcome;
        mpz_t weight;
    } * entries;
    size_t length;
    int64_t greatest;
    struct hash_table table;
    size_t entered; /* see hash_catch_up() */
};

/* Seconds to find a weight, which grow as the table leaves the cache. */
static inline double tally_seconds(double rows) {
    return rows < CACHED_ROWS ? TALLY_SECONDS : FAR_TALLY_SECONDS;
}

/* The outcome's weight, 0 at first. It may move at the next call. */
mpz_ptr dice_tally_at(struct tally *tally, int64_t outcome);

/* Both leave the tally empty. */
struct dist *dice_tally_finish(struct tally *tally);
void dice_tally_free(struct tally *tally);

/* The same for weights in a vector. {.weights.arithmetic = a} is empty. */
struct vector_tally {
    struct keys outcomes;
    struct vector weights;
};

/* The place of the outcome's weight, which is 0 at first. */
size_t dice_vector_tally_place(struct vector_tally *tally, int64_t outcome);

/* As dice_vector_finish(). */
struct dist *dice_vector_tally_finish(struct vector_tally *tally, struct work *work);
void dice_vector_tally_free(struct vector_tally *tally);

#endif
