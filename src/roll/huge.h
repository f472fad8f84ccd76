/* Rolls that need no table, however large they are. Each function returns a roll with no text, or
 * NULL with the error in the work's context. Where the table costs less than a few questions would,
 * the roll is held instead; otherwise it takes next to no time to make. Any `need` will do, but a
 * lazy roll's rows can fail, so the released dice_rows_next() must not meet one. If the work is
 * `uneven`, the total is the least common denominator. */
#ifndef DICE_ROLL_HUGE_H
#define DICE_ROLL_HUGE_H

#include "base/operation.h"
#include "roll/roll.h"
#include "sums/term.h"

/* `offset` plus independent terms, which are copied. Fair dice at scale 1 or -1 make a fair sum. A
 * sum past 64 bits fails as dice_work_overflow() does. */
dice_roll *dice_roll_of_copies(const struct term *terms, size_t count, int64_t offset,
                               enum need need, struct work *work);

/* 1 if `roll` compares so with `bound`, and otherwise 0. Takes over the roll, which may be of any
 * kind, or NULL. */
dice_roll *dice_roll_of_comparison(dice_roll *roll, enum operation op, int64_t bound,
                                   enum need need, struct work *work);

/* The same for a roll that it only borrows, with its notes, and any number. It has both rows,
 * though one may be impossible, and no total. NULL, with no error, if sums cannot tell the two
 * apart. */
dice_roll *dice_roll_of_threshold(const dice_roll *roll, enum operation op, const mpq_t number);

/* The marked ones among `drawn` of `all`, for marked, drawn <= all <= INT64_MAX. The total is
 * C(all, drawn). */
dice_roll *dice_roll_of_hypergeometric(uint64_t all, uint64_t marked, uint64_t drawn,
                                       enum need need, struct work *work);

#endif
