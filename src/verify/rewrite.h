/* Turns the notations of particular languages into ones that the scanner knows. */
#ifndef DICE_VERIFY_REWRITE_H
#define DICE_VERIFY_REWRITE_H

#include "base/text.h"

/* R wraps a vector over several lines, which belong together as one. */
enum line_kind { LINE_PLAIN, LINE_STARTS_VECTOR, LINE_CONTINUES_VECTOR };

/* Appends the line in its new form. */
enum line_kind dice_rewrite_line(struct text *out, const char *line, enum line_kind previous);

#endif
