/* Numbers as people type them, read exactly. */
#ifndef DICE_NUMBER_PARSE_H
#define DICE_NUMBER_PARSE_H

#include "base/context.h"

/* A signed integer: 12, 010 (ten), 0x1F, 0b11, 10^30, 1e30. `name` is what errors call it. */
bool dice_parse_integer(mpz_t value, const char *text, const char *name, dice_context *context);

/* A signed rational: 0.95, 95%, 19/20, 1e-6. */
bool dice_parse_rational(mpq_t value, const char *text, const char *name, dice_context *context);

/* Whether dice_parse_integer() would recognise the text, however large the number. */
bool dice_is_integer(const char *text);

/* Reads digits with an optional point at *cursor, and moves past them. False if there are none. */
bool dice_scan_decimal(mpq_t value, const char **cursor);

/* value *= 10^exponent. */
void dice_scale_by_ten(mpq_t value, long exponent);

#endif
