/* The operations on single values. Short fractions and whole numbers within 64 bits take a fast
 * path. */
#include "eval/parts.h"

bool dice_overflow_at(const char *at, struct evaluator *evaluator) {
    dice_work_overflow(&evaluator->work);
    fault_at(evaluator, at);
    return false;
}

static bool operate_on_parts(struct value *result, struct value a, enum operation op,
                             struct value b, const char *at, struct evaluator *evaluator) {
    const struct list left = items_of(&evaluator->store, a);
    const struct list right = items_of(&evaluator->store, b);
    if (left.length != right.length)
        return FAULT(evaluator, at, "these tuples have %zu and %zu parts; give them one length",
                     left.length, right.length);
    struct item *parts = dice_alloc(left.length, sizeof *parts);
    bool ok = dice_step(evaluator, LIST_SECONDS + (double)left.length * ITEM_SECONDS);
    for (size_t i = 0; ok && i < left.length; i++) {
        parts[i].count = 1;
        ok = dice_operate(&parts[i].value, left.items[i].value, op, right.items[i].value, at,
                          evaluator);
    }
    if (ok)
        *result = tuple_value(&evaluator->store, parts, left.length);
    dice_free(parts);
    return ok;
}

static bool refuse_kinds(struct value a, enum operation op, struct value b, const char *at,
                         struct evaluator *evaluator) {
    if (a.kind == VALUE_TEXT && b.kind == VALUE_TEXT && op == OP_ADD)
        return FAULT(
            evaluator, at,
            "texts have no sum; count them, as in count(r, \"%s\"), or list them with sorted(r)",
            evaluator->model->texts[a.id]);
    const bool text = a.kind == VALUE_TEXT || b.kind == VALUE_TEXT;
    return FAULT(evaluator, at, "this needs numbers, and it can meet %s and %s; %s",
                 dice_kind_name(a.kind), dice_kind_name(b.kind),
                 text ? "compare text with = or !=, or count it, as in count(r, \"hit\")"
                      : "take a tuple apart with let (a, b) = ... in ...");
}

static bool operate_exactly(struct value *result, struct value a, enum operation op, struct value b,
                            const char *at, struct evaluator *evaluator) {
    mpq_t left, right;
    mpq_inits(left, right, NULL);
    dice_get_number(left, &evaluator->store, a);
    dice_get_number(right, &evaluator->store, b);
    bool ok = op != OP_POWER || is_whole(right) ||
              FAULT(evaluator, at, "an exponent must be a whole number; " ROUNDING_ADVICE);
    if (ok) {
        const double bits = dice_result_bits(left, op, right);
        const bool reduces = op == OP_RATIO || !is_whole(left) || !is_whole(right);
        const double seconds = reduces ? gcd_seconds(bits) : dice_product_seconds(bits, bits);
        ok = dice_work_afford(&evaluator->work, seconds, dice_number_cost(bits).memory) &&
             dice_afford_step(seconds, evaluator->work.context) &&
             dice_step(evaluator, RATIONAL_SECONDS + seconds);
    }
    if (ok) {
        dice_apply_exactly(left, left, op, right);
        *result = dice_number_value(&evaluator->store, left);
    } else {
        fault_at(evaluator, at);
    }
    mpq_clears(left, right, NULL);
    return ok;
}

/* Over their common denominator they are whole numbers, and nothing overflows. */
static struct value operate_on_short(struct short_fraction a, enum operation op,
                                     struct short_fraction b, struct store *store) {
    const int64_t common = a.bottom * b.bottom;
    if (op == OP_MULTIPLY)
        return dice_ratio_value(store, a.top * b.top, common);
    if (op == OP_RATIO)
        return dice_ratio_value(store, a.top * b.bottom, b.top * a.bottom);
    int64_t result = 0;
    (void)dice_apply(&result, a.top * b.bottom, op, b.top * a.bottom);
    return keeps_unit(op) ? dice_ratio_value(store, result, common) : integer_value(result);
}

static bool is_negative(struct value number, const struct store *store) {
    return number.kind == VALUE_INTEGER ? number.id < 0 : mpq_sgn(rational_of(store, number)) < 0;
}

bool dice_operate(struct value *result, struct value a, enum operation op, struct value b,
                  const char *at, struct evaluator *evaluator) {
    if (op == OP_EQUAL || op == OP_UNEQUAL) {
        *result = integer_value(same_value(a, b) == (op == OP_EQUAL));
        return true;
    }
    if (a.kind == VALUE_TUPLE && b.kind == VALUE_TUPLE && adds_or_subtracts(op))
        return operate_on_parts(result, a, op, b, at, evaluator);
    if (!is_number(a) || !is_number(b))
        return refuse_kinds(a, op, b, at, evaluator);
    if (is_division(op) && !is_true(b))
        return FAULT(evaluator, at, ZERO_DIVISOR);
    if (op == OP_POWER && !is_true(a) && is_negative(b, &evaluator->store))
        return FAULT(evaluator, at, "this can be 0 to a negative power; rule that out with if");
    int64_t small = 0;
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER && dice_apply(&small, a.id, op, b.id)) {
        *result = integer_value(small);
        return true;
    }
    if (op == OP_POWER || !is_short_number(a) || !is_short_number(b))
        return operate_exactly(result, a, op, b, at, evaluator);
    *result = operate_on_short(short_fraction_of(a), op, short_fraction_of(b), &evaluator->store);
    return dice_step(evaluator, SHORT_FRACTION_SECONDS);
}

bool dice_operate_on(struct value *result, const struct node *node, struct value value,
                     struct evaluator *evaluator) {
    if (!is_number(value))
        return FAULT(evaluator, node->at, "this needs a number, and it can meet %s",
                     dice_kind_name(value.kind));
    if (node->kind == NODE_NEGATE ||
        (node->kind == NODE_ABS && is_negative(value, &evaluator->store)))
        return dice_operate(result, integer_value(0), OP_SUBTRACT, value, node->at, evaluator);
    *result = node->kind == NODE_NOT ? integer_value(!is_true(value)) : value;
    return true;
}

bool dice_check_number(struct value value, const char *what, const char *at,
                       struct evaluator *evaluator) {
    return is_number(value) || FAULT(evaluator, at, "%s must be a number, and this can be %s", what,
                                     dice_kind_name(value.kind));
}

bool dice_check_integer(struct value value, const char *what, const char *at,
                        struct evaluator *evaluator) {
    enum { LONGEST_SHOWN_BITS = 128 };
    if (value.kind != VALUE_RATIONAL)
        return dice_check_number(value, what, at, evaluator);
    mpq_srcptr number = rational_of(&evaluator->store, value);
    if (is_whole(number))
        return FAULT(evaluator, at, "%s must fit in 64 bits; use a smaller number", what);
    if (fraction_bits(number) > LONGEST_SHOWN_BITS)
        return FAULT(evaluator, at, "%s must be a whole number; " ROUNDING_ADVICE, what);
    char top[LONGEST_SHOWN_BITS / 2], bottom[LONGEST_SHOWN_BITS / 2];
    mpz_get_str(top, 10, mpq_numref(number));
    mpz_get_str(bottom, 10, mpq_denref(number));
    return FAULT(evaluator, at,
                 "%s must be a whole number, and this can be %s/%s; round it down, as in %s//%s, "
                 "or use ceil() or round()",
                 what, top, bottom, top, bottom);
}
