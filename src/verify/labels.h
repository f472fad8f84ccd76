/* What the words around a table say: headers, labels inside the rows, and titles. */
#ifndef DICE_VERIFY_LABELS_H
#define DICE_VERIFY_LABELS_H

#include "verify/columns.h"

/* Sets the preamble, and whatever the labels tell of each column. */
void dice_read_labels(struct reading *reading);

/* The roll that the nearest title names, or NULL. It fails only if that roll is too costly. */
bool dice_roll_of_title(dice_roll **roll, bool *lone_die, const struct reading *reading,
                        dice_context *context);

#endif
