/* Numbers as other programs print them. */
#ifndef DICE_VERIFY_NUMERAL_H
#define DICE_VERIFY_NUMERAL_H

#include "base/text.h"

#define DIGITS "0123456789"

enum {
    MAX_NUMBER_LENGTH = 4000000,
    MAX_EXPONENT = 10000000,
    QUOTED_COMMA = 0x1E, /* stands for a comma in a quoted number, as CSV has them */
    NARROW_SPACE = 0x1F  /* stands for the no-break spaces, which may separate thousands */
};

struct dialect {
    char point;
    char thousands; /* or 0; with any, apostrophes, underscores and no-break spaces count too */
};

enum numeral_kind { NUMERAL_DECIMAL, NUMERAL_FRACTION, NUMERAL_INFINITE, NUMERAL_UNDEFINED };

/* What can be told about a number without arithmetic. Positions count from its first byte. */
struct numeral {
    enum numeral_kind kind;
    size_t length;
    size_t mantissa_start, mantissa_end, divisor_start, divisor_end;
    long digits; /* significant ones, as written; none in a zero */
    long place;  /* the power of ten of the last digit */
    bool negative, percent, has_exponent;
    bool one_in;       /* "1 in 7.2", of which the mantissa is the 7.2 */
    bool power_of_ten; /* a one followed by zeros */
    bool whole;        /* an integer that fits in `integer` */
    bool too_large;    /* beyond the limits above */
    int64_t integer;
};

/* numerator / denominator * 10^tens. A denominator of 0 stands for infinity or NaN. */
struct exact {
    mpz_t numerator, denominator;
    long tens;
};

/* Most numbers are short, and then this beats strspn(), which long ones need. */
static inline size_t count_digits(const char *at) {
    size_t count = 0;
    while (count < 8 && is_digit(at[count]))
        count++;
    return count < 8 ? count : count + strspn(at + count, DIGITS);
}

static inline bool is_triple(const char *at) {
    return is_digit(at[0]) && is_digit(at[1]) && is_digit(at[2]) && !is_digit(at[3]);
}

/* False if no number starts at `text`. */
bool dice_numeral_scan(struct numeral *numeral, const char *text, struct dialect dialect);

/* The value of a numeral that is not too large, without regard to `percent` and `one_in`. */
void dice_numeral_value(struct exact *value, const struct numeral *numeral, const char *text,
                        struct text *scratch);

#endif
