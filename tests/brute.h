/* Random rolls, and their distributions by playing out every throw. It shares nothing with the
 * product: it has its own tree, writes the text itself, and rolls one die at a time. */
#ifndef DICE_TESTS_BRUTE_H
#define DICE_TESTS_BRUTE_H

#include "base/text.h"

enum { BRUTE_DEPTH = 2, BRUTE_MAX_ROWS = 2000 };

struct brute {
    struct text text;
    size_t rows;
    int64_t outcomes[BRUTE_MAX_ROWS]; /* ascending */
    mpq_t chances[BRUTE_MAX_ROWS];
};

/* Invents a roll. NULL if it has too many throws. Dice explode at most BRUTE_DEPTH times. */
struct brute *brute_new(int levels);
void brute_free(struct brute *brute);

#endif
