/* The little Unicode that reading pasted text and laying out labels needs. */
#ifndef DICE_BASE_UTF8_H
#define DICE_BASE_UTF8_H

#include "base/text.h"

enum { UTF8_INVALID = 0xFFFD, UTF8_NO_BREAK_SPACE = 0xA0 };

/* Reads one character of a terminated string. A byte that is not UTF-8 gives UTF8_INVALID. */
uint32_t dice_utf8_next(const char **cursor);
void dice_utf8_put(struct text *text, uint32_t code);

/* Appends `code`, in its ASCII form if it has one: full-width forms, dashes, spaces, signs. */
void dice_utf8_put_folded(struct text *text, uint32_t code);
void dice_utf8_fold(struct text *text, const char *string);

/* Appends `string` as valid UTF-8 with each control character replaced by a space. */
void dice_utf8_put_printable(struct text *text, const char *string);

/* The terminal columns that the first `length` bytes take. */
size_t dice_utf8_width(const char *string, size_t length);

#endif
