/* The operations on two numbers. */
#ifndef DICE_BASE_OPERATION_H
#define DICE_BASE_OPERATION_H

#include "dicecalc.h"

/* The message for a division that may be by 0. */
#define ZERO_DIVISOR "this divisor can be 0; rule that out with max() or if"

enum operation {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE, /* rounding down */
    OP_DIVIDE_UP,
    OP_DIVIDE_NEAREST, /* halves go up */
    OP_MODULO,         /* with the divisor's sign */
    OP_RATIO,          /* exact */
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_AND,
    OP_OR,
    OP_EQUAL, /* the comparisons come last */
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST
};

static inline bool is_comparison(enum operation op) {
    return op >= OP_EQUAL;
}

/* Whether the result for multiples of a unit is that for their numbers, times the unit. */
static inline bool keeps_unit(enum operation op) {
    return op == OP_ADD || op == OP_SUBTRACT || op == OP_MODULO || op == OP_MIN || op == OP_MAX;
}

static inline bool is_division(enum operation op) {
    return op >= OP_DIVIDE && op <= OP_RATIO;
}

static inline bool adds_or_subtracts(enum operation op) {
    return op == OP_ADD || op == OP_SUBTRACT;
}

static inline bool is_ring_operation(enum operation op) {
    return adds_or_subtracts(op) || op == OP_MULTIPLY;
}

bool dice_compares(int64_t a, enum operation comparison, int64_t b);

/* False unless the result is a whole number within 64 bits. A divisor is not 0. */
bool dice_apply(int64_t *result, int64_t a, enum operation op, int64_t b);

/* The same for any numbers. A divisor is not 0. An exponent is whole, and negative only for a base
 * that is not 0; the caller has afforded dice_result_bits(). `result` may be either operand. */
void dice_apply_exactly(mpq_t result, const mpq_t a, enum operation op, const mpq_t b);

/* At most how long that result is. */
double dice_result_bits(const mpq_t a, enum operation op, const mpq_t b);

#endif
