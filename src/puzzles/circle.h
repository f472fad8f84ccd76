/* The Josephus circle played out in memory, one removal at a time. */
#ifndef DICE_PUZZLES_CIRCLE_H
#define DICE_PUZZLES_CIRCLE_H

#include "base/cost.h"

enum circle_kind {
    CIRCLE_LIST, /* a circular linked list, walked person by person */
    CIRCLE_TREE  /* a Fenwick tree, which finds the k-th person left in O(log n) */
};

struct circle {
    enum circle_kind kind;
    size_t people, left;
    size_t position; /* the list's last person counted; the tree's rank of the next to count */
    size_t *cells;   /* the list's links; the tree's counts */
};

void dice_circle_init(struct circle *circle, enum circle_kind kind, size_t people);
void dice_circle_clear(struct circle *circle);

/* Removes the step-th person and returns their number. */
size_t dice_circle_remove(struct circle *circle, const mpz_t step);

struct cost dice_circle_cost(enum circle_kind kind, double people, double step);

#endif
