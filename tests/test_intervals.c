/* Long sums that are only compared: the chances of their intervals, against their whole tables. */
#include "suites.h"

#include "support.h"

static const char *const sums[] = {
    "(1600d6 - 5600)",    "(800d6/2 - 800d6/2)",          "(2*4001d2 - 12003)",
    "(4000d3cs3 - 1333)", "(binomial(4000, 1/4) - 1000)", "(700d6 - 900d8 + 1600)"};

/* Each $ is the sum's name, and @ is the sum. */
static const char *const questions[] = {
    "let x = @ in $ > -7 and $ <= 30.5",
    "let x = @ in ($ = 1) + 2*(-3 >= $) + 4*($ != 1) + 8*($ < 600) + 16*($ > 10^30)",
    "let x = @ in if $ < 0 then d4 else if $ < 0.5 then 7 else 2#(d2 * ($ >= 9))",
    "let x = @ in $ > 20 given $ > 0",
    "let x = @ in 9 >= abs($)",
    "let x = @ in (abs(3 - $/2) < 9) + 2*(abs($ + 40) >= abs(2*$)) + 4*(abs($) = $)",
    "def ok(m, t) = m >= 0 - t and m - 1 < t; let x = @, m = $/4 in ok(m + $, 9) + 2*ok(3, m)",
    "let x = @, y = d3 in (y*($ > 5) + ($ > y) + y, let z = $ in z*$ > 900)",
    "let x = @ in if $ < -10^9 then $/0 > 1 else $ > 3",
    "let x = @ in ($ >= 1) + d2"};

static char *answer(const char *question, const char *sum, const char *name, const char *options) {
    struct text roll = {0};
    for (const char *at = question; *at; at++) {
        if (*at == '$' || *at == '@')
            text_put(&roll, *at == '$' ? name : sum);
        else
            text_char(&roll, *at);
    }
    char *out = dice_copy_string(shell("dicecalc '%s' %s", dice_text_string(&roll), options).out);
    dice_text_free(&roll);
    return out;
}

/* max() with a number below every sum changes nothing, but needs the table. */
START_TEST(intervals_match_the_table) {
    static const char *const options[] = {"--digits 40", "--exact", "--stats"};
    const char *question = questions[_i];
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        const char *option = options[(i + (size_t)_i) % COUNT_OF(options)];
        char *quick = answer(question, sums[i], "x", option);
        char *slow = answer(question, sums[i], "max(x, -99999)", option);
        ck_assert_msg(*slow && strcmp(quick, slow) == 0, "%s of %s", question, sums[i]);
        dice_free(quick);
        dice_free(slow);
    }
}
END_TEST

static const char *const same[][2] = {
    {"'let x = (10^9)d6 in x > 35*10^8 and x < 35001*10^5' --sum 1",
     "'(10^9)d6' --sum 3500000001..3500099999"},
    {"'abs(binomial(10^6, 0.3) - 300000) <= 99' --mean",
     "'binomial(10^6, 0.3)' --sum 299901..300099"},
    {"'if 30000d6 + 30000d8 > 240000 then 7 else d6' --sum 7",
     "'30000d6 + 30000d8' --sum 240001.."},
    {"'let x = 2000d6 in x > 6990 and x < 7020' --counts --sum 1",
     "2000d6 --counts --sum 6991..7019"},
    /* The skewness is near 0, so it needs more bits than rounding has. */
    {"'if 3000dF >= -1900 then d3 else 5' --stats",
     "'if max(3000dF, -9999) >= -1900 then d3 else 5' --stats"}};

START_TEST(phrasings_agree) {
    char *first = dice_copy_string(shell("dicecalc %s", same[_i][0]).out);
    ck_assert_uint_gt(strlen(first), 10);
    ck_assert_str_eq(first, shell("dicecalc %s", same[_i][1]).out);
    dice_free(first);
}
END_TEST

START_TEST(sharp_bounds_are_not_taken_for_counts) {
    const char *out = shell("dicecalc '(4001d2 > 6001) + d2' --format json").out;
    ck_assert_ptr_nonnull(strstr(out, "\"0.25\""));
    ck_assert_ptr_null(strstr(out, "total"));
}
END_TEST

Suite *intervals_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("intervals", &tests);
    tcase_add_loop_test(tests, intervals_match_the_table, 0, COUNT_OF(questions));
    tcase_add_loop_test(tests, phrasings_agree, 0, COUNT_OF(same));
    tcase_add_test(tests, sharp_bounds_are_not_taken_for_counts);
    return suite;
}
