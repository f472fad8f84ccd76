/* Users' text, made to stay text in each format. Control characters become spaces. */
#ifndef DICE_FORMAT_ESCAPE_H
#define DICE_FORMAT_ESCAPE_H

#include "base/text.h"

/* For JSON the quotes are included; for SVG the text suits content and attributes. */
void dice_escape(struct text *out, const char *string, dice_format format);

/* pdfLaTeX's default fonts stop with an error at anything but ASCII and some accented letters. */
bool dice_latex_has_glyph(uint32_t code);

/* Whether dice_escape() leaves the string as it is in tab-separated text. */
bool dice_is_plain_cell(const char *string);

#endif
