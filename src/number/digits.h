/* Limbs below 10^12 to text: 12 digits each, from the last limb to the first. */
#ifndef DICE_NUMBER_DIGITS_H
#define DICE_NUMBER_DIGITS_H

#include <stddef.h>
#include <stdint.h>

/* Bytes past the end that may be overwritten. */
enum { DIGITS_SLACK = 4 };

/* Uses AVX2 if the processor has it, and the portable version otherwise. */
void dice_digits(char *out, const int64_t *limbs, size_t count);
void dice_digits_portable(char *out, const int64_t *limbs, size_t count);

#endif
