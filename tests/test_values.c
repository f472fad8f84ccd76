/* Short fractions against GMP. */
#include "suites.h"

#include "eval/parts.h"
#include "lang/lang.h"
#include "plan/methods.h"
#include "support.h"

/* Small, or on either side of the longest that a value holds. */
static int64_t awkward_size(void) {
    return random_below(2) ? 1 + (int64_t)random_below(12)
                           : SHORT_LIMIT - 3 + (int64_t)random_below(6);
}

static struct value awkward_number(mpq_t number, struct store *store) {
    const int64_t top = ((int64_t)random_below(3) - 1) * awkward_size();
    const int64_t bottom = random_below(4) ? awkward_size() : -1;
    set_i64(mpq_numref(number), top);
    set_i64(mpq_denref(number), bottom);
    mpq_canonicalize(number);
    const struct value value = dice_ratio_value(store, top, bottom);
    ck_assert(same_value(value, dice_number_value(store, number)));
    return value;
}

START_TEST(operations_on_fractions_match_gmp) {
    static const enum operation operations[] = {
        OP_ADD,    OP_SUBTRACT, OP_MULTIPLY, OP_RATIO, OP_DIVIDE, OP_DIVIDE_UP, OP_DIVIDE_NEAREST,
        OP_MODULO, OP_MIN,      OP_MAX,      OP_AND,   OP_OR,     OP_EQUAL,     OP_AT_MOST};
    struct model *model = NULL;
    ck_assert(dice_model_read(&model, "1", NULL, context));
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    struct store *store = &evaluator.store;
    mpq_t left, right, found;
    mpq_inits(left, right, found, NULL);
    for (int i = 0; i < 20000; i++) {
        const struct value a = awkward_number(left, store);
        const struct value b = awkward_number(right, store);
        const enum operation op = operations[random_below(COUNT_OF(operations))];
        bool holds = dice_value_order(store, a, b) == compare_i64(mpq_cmp(left, right), 0) &&
                     same_value(a, dice_unbox(store, dice_box(store, a)));
        struct value result;
        if (holds && (!is_division(op) || is_true(b))) {
            holds = dice_operate(&result, a, op, b, NULL, &evaluator);
            dice_apply_exactly(left, left, op, right);
            dice_get_number(found, store, result);
            holds &= mpq_equal(found, left) && same_value(result, dice_number_value(store, left));
        }
        ck_assert_msg(holds, "run %d", i);
    }
    mpq_clears(left, right, found, NULL);
    dice_evaluator_free(&evaluator);
    dice_model_free(model);
}
END_TEST

Suite *values_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("values", &tests);
    tcase_add_test(tests, operations_on_fractions_match_gmp);
    return suite;
}
