#include "distribution/tally.h"

#include <stdlib.h>

static uint64_t entry_hash(const void *entries, size_t number) {
    return hash_step(0, ((const struct tally_entry *)entries)[number].outcome);
}

static bool has_outcome(const void *entries, size_t number, const void *outcome) {
    return ((const struct tally_entry *)entries)[number].outcome == *(const int64_t *)outcome;
}

static mpz_ptr append(struct tally *tally, int64_t outcome) {
    tally->entries = dice_reserve(tally->entries, tally->length + 1, sizeof *tally->entries);
    struct tally_entry *entry = &tally->entries[tally->length++];
    entry->outcome = outcome;
    mpz_init(entry->weight);
    return entry->weight;
}

mpz_ptr dice_tally_at(struct tally *tally, int64_t outcome) {
    if (tally->length == 0 || outcome > tally->greatest)
        return append(tally, tally->greatest = outcome);
    hash_catch_up(&tally->table, &tally->entered, tally->length, entry_hash, tally->entries);
    size_t *slot =
        hash_slot(&tally->table, hash_step(0, outcome), has_outcome, tally->entries, &outcome);
    if (*slot)
        return tally->entries[*slot - 1].weight;
    *slot = ++tally->entered;
    return append(tally, outcome);
}

static int by_outcome(const void *left, const void *right) {
    return compare_i64(((const struct tally_entry *)left)->outcome,
                       ((const struct tally_entry *)right)->outcome);
}

struct dist *dice_tally_finish(struct tally *tally) {
    struct dist *dist = dice_dist_new(tally->length);
    size_t ascending = 1;
    while (ascending < tally->length &&
           tally->entries[ascending - 1].outcome < tally->entries[ascending].outcome)
        ascending++;
    if (ascending < tally->length)
        qsort(tally->entries, tally->length, sizeof *tally->entries, by_outcome);
    for (size_t i = 0; i < tally->length; i++)
        dice_dist_push(dist, tally->entries[i].outcome, tally->entries[i].weight);
    dice_tally_free(tally);
    return dist;
}

void dice_tally_free(struct tally *tally) {
    for (size_t i = 0; i < tally->length; i++)
        mpz_clear(tally->entries[i].weight);
    dice_free(tally->entries);
    dice_free(tally->table.slots);
    *tally = (struct tally){0};
}

size_t dice_vector_tally_place(struct vector_tally *tally, int64_t outcome) {
    tally->outcomes.width = 1;
    const size_t place = dice_keys_add(&tally->outcomes, &outcome);
    dice_vector_reserve(&tally->weights, place + 1);
    return place;
}

struct dist *dice_vector_tally_finish(struct vector_tally *tally, struct work *work) {
    struct dist *dist = dice_vector_finish(&tally->weights, tally->outcomes.words, 0, 0, work);
    dice_keys_free(&tally->outcomes);
    return dist;
}

void dice_vector_tally_free(struct vector_tally *tally) {
    dice_keys_free(&tally->outcomes);
    dice_vector_free(&tally->weights);
}
