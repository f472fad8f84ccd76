/* Turns the notations of particular languages into ones that the scanner knows. */
#ifndef DICE_VERIFY_REWRITE_H
#define DICE_VERIFY_REWRITE_H

#include "base/text.h"

/* R and MATLAB wrap a vector over several lines, which belong together as one. */
enum line_kind {
    LINE_PLAIN,
    LINE_STARTS_VECTOR, /* R */
    LINE_STARTS_BLOCKS, /* MATLAB's "Columns 1 through 8" */
    LINE_CONTINUES_VECTOR,
    LINE_BEFORE_BLOCK, /* a later heading, or a blank line after any heading */
    LINE_AFTER_BLOCK   /* a block's values, or a blank line after them */
};

static inline bool joins_previous(enum line_kind kind) {
    return kind >= LINE_CONTINUES_VECTOR;
}

/* Appends the line in its new form. */
enum line_kind dice_rewrite_line(struct text *out, const char *line, enum line_kind previous);

#endif
