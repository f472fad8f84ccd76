/* Rolls too large for any table: known values, identities, moments, and the host's MPFR. */
#include "suites.h"

#include <mpfr.h>
#include <stdlib.h>

#include "plan/parse.h"
#include "roll/query.h"
#include "support.h"

static const struct {
    const char *arguments, *expected;
} answers[] = {
    {"'binomial(8, 0.7)' --sum 5 --exact", "3176523/12500000"},
    {"'hypergeometric(52, 13, 5)' --sum 5 --exact", "33/66640"},
    {"10^12 --sum 3500000000000", "2.3359668032757e-07"},
    {"10^12 --sum 3500002000000..", "0.120783352319376"},
    {"10^9 --sum 3000000000", "9.067952470502e-18784641"},
    {"1000000d6+1000000d8 --sum 8000000", "0.000139600705934447"},
    {"'(10^9)d6 > max(d6, d6)' --exact --sum 1", "1"},
    {"'((10^9)d6 > max(d6, d6)) + d2' --mean", "2.5"},
    {"'(10^9)d6 % 7' --sum 3", "0.142857142857143"},
    {"20000000d2 --sum 30000000..", "0.500089206204693"},
    {"'315672d6cs>=5' --sum 106602..", "1.02083752983144e-07"},
    {"'binomial(10^4, 4e-5)' --sum 17..", "3.26849224233273e-22"},
    {"'(10^9)d{1..5,6:2}' --sum 3857200000..", "0.158657371214707"},
    {"'100000d6 > 100000d6' --sum 1", "0.499738831178804"},
    {"'2*1000000d6 + 100000d{0:0.99,1:0.01}' --mean --exact", "7001000"},

    /* Counted digit by digit; and Ramanujan's series for a Poisson tail from a whole mean. */
    {"'300d{1,10,100,1000,10^4,10^5,10^6,10^7,10^8}' --sum 3703703700", "6.61231130551639e-09"},
    {"10^12 --sum 3500000000000.. --poisson --digits 40",
     "0.5000000710812062076411397633868526659908"},

    /* Impossible and certain sums, and those that are nearly so. */
    {"10^9 --sum 5", "0"},
    {"'2*(10^9)d6' --sum 7000000001", "0"},
    {"'(10^9)d{0,3,5}' --sum 1,2,4,7,4999999999", "0"},
    {"'1000000*(10^9)d6 + d6' --sum 3500000000000007..3500000001000000", "0"},
    {"'(10^9)d{0,3,5}' --sum ..6,8.. --round down", "1"},
    {"'(10^9)d{0,3,5}' --sum ..7,9.. --round down --digits 5", "0.99999"},
    {"10^12 --sum 1000000000000 --places 3 --round up", "0.001"},

    /* Ties, and values that end. */
    {"1000000001d2 --sum ..1500000001 --places 0 --round half-up", "1"},
    {"1000000001d2 --sum ..1500000001 --places 0", "0"},
    {"'binomial(10^9, 0.3) - binomial(10^9, 0.3) + d2 > 1' --sum 1 --round down", "0.5"},
    {"'hypergeometric(10^12, 10^12/2, 10^9+1)' --sum ..500000000 --round up", "0.5"},
    {"'binomial(10^8, 0.1)' --sum 10^8", "1e-100000000"},
    {"'binomial(10^5, 0.1)' --sum 99999 --round down", "9e-99995"},

    /* (1 - 1/n)^n is 1/e to 18 digits, and the mean of 10^18 is past a double's. */
    {"'binomial(10^18, 1 - 1/10^18)' --sum 10^18", "0.367879441171442"},
    {"'binomial(10^18, 1e-18)' --sum 2..", "0.264241117657115"},
    {"'(10^18)d{0:1, 1:1e-1000, 2:1e-18}' --sum 1", "3.67879441171442e-983"},
};

START_TEST(answers_are_right) {
    struct text command = {0}, expected = {0};
    dice_text_printf(&command, "dicecalc %s", answers[_i].arguments);
    dice_text_printf(&expected, "%s\n", answers[_i].expected);
    assert_prints(dice_text_string(&command), dice_text_string(&expected));
    dice_text_free(&command);
    dice_text_free(&expected);
}
END_TEST

/* Each pair is one value, reached by different dice or different methods. */
static const char *const twins[][2] = {
    {"'(10^12)d6' --sum 3499990000000 --digits 100",
     "'2*(10^12)d3 + (10^12)d2 - 2*10^12' --sum 3499990000000 --digits 100"},
    {"'(10^15)d4' --sum ..2000000000000000 --digits 40",
     "'(10^15)d{0,2} + binomial(10^15, 1/2)' --sum ..1000000000000000 --digits 40"},
    {"'(10^9)d{0:49, 1:42, 2:9}' --sum 600100000..", "'binomial(2*10^9, 0.3)' --sum 600100000.."},
    {"'(10^9)d{0:49, 1:42, 2:9}' --stats", "'binomial(2*10^9, 0.3)' --stats"},
    {"'(10^9)d{0:49, 1:42, 2:9}' --rows 599990000..600010000 --at-least",
     "'binomial(2*10^9, 0.3)' --rows 599990000..600010000 --at-least"},
    {"'1000*(10^9)d6 + d1000 - 1' --sum ..3500000100999", "10^9 --sum ..3500000100"},
    {"'(10^9)d{0,1,10^9,10^9+1}' --sum 500000000500000000..",
     "'10^9*binomial(10^9, 1/2) + binomial(10^9, 1/2)' --sum 500000000500000000.."},
    {"'hypergeometric(10^18, 10^18/2, 10^17+1)' --sum ..49999999999999999,50000000000000000 "
     "--digits 12",
     "d2 --sum 1"},
    {"'(10^6)#(d5000 + d{0:2, 5000:1})' --sum 4168000000..",
     "'(10^6)d{1..5000:2, 5001..10000}' --sum 4168000000.."},
    {"20000 --rows 30000..30100 --at-most", "20000 --at-most | sed -n '10001,10101p'"},
    {"30000 --quantile 1e-500", "30000 --quantile 1e-500 --method formula"},
    {"'hypergeometric(10^5, 3*10^4, 2*10^4)' --sum 6200.. --digits 50",
     "'hypergeometric(10^5, 3*10^4, 2*10^4)' --sum 6200.. --digits 50 --decimal --counts | cut "
     "-f1"},
};

START_TEST(two_ways_agree) {
    const struct outcome first = shell("dicecalc %s", twins[_i][0]);
    ck_assert_msg(first.status == 0 && *first.out, "%s", first.err);
    char *expected = dice_copy_string(first.out);
    ck_assert_msg(strcmp(shell("dicecalc %s", twins[_i][1]).out, expected) == 0, "%s",
                  twins[_i][1]);
    dice_free(expected);
}
END_TEST

/* C(n, k) 0.3^k 0.7^(n-k) by MPFR's log-gamma, which shares nothing with the contour. */
START_TEST(a_huge_binomial_matches_log_gamma) {
    const double n = 1e15;
    const double k = 3e14 + (double)random_below(100000000) * (_i == 0 ? 1 : 1e6);
    const double counts[] = {n, k, n - k};
    mpfr_t sum, term;
    mpfr_inits2(1000, sum, term, (mpfr_ptr)NULL);
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        mpfr_set_d(term, counts[i] + 1, MPFR_RNDN);
        mpfr_lngamma(term, term, MPFR_RNDN);
        (i == 0 ? mpfr_add : mpfr_sub)(sum, sum, term, MPFR_RNDN);
        mpfr_set_str(term, i == 0 ? "1" : i == 1 ? "0.3" : "0.7", 10, MPFR_RNDN);
        mpfr_log(term, term, MPFR_RNDN);
        mpfr_mul_d(term, term, counts[i], MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_exp(sum, sum, MPFR_RNDN);
    const struct outcome result =
        shell("dicecalc 'binomial(10^15, 0.3)' --sum %.0f --digits 200", k);
    if (mpfr_zero_p(sum)) { /* past the exponents of a 32-bit long */
        ck_assert_int_eq(result.status, DICE_OVER_LIMIT);
    } else {
        char expected[300];
        mpfr_snprintf(expected, sizeof expected, "%.200Rg\n", sum);
        ck_assert_str_eq(result.out, expected);
    }
    mpfr_clears(sum, term, (mpfr_ptr)NULL);
}
END_TEST

START_TEST(a_chance_past_the_exponents_is_never_zero) {
    const struct outcome result = shell("dicecalc 'binomial(10^18, 1e-9)' --sum 10^18");
    ck_assert_int_eq(result.status, DICE_OVER_LIMIT);
    ck_assert_str_eq(result.out, "");
    assert_contains(result.err, "is not 0");
}
END_TEST

static const char *const compounds[] = {
    "3d6*2d4 - d8*(d3-2)",
    "(2d6)d8 + 1",
    "(d4-1)#(d6*d{-1,2})",
    "-(d6)d10cs>=8",
    "if d20 >= 15 then 8d6 else if d2 = 1 then 2d4! else -3",
    "let a = d6 in let b = 2d4 in (a)d(b) * (a - b)",
    "binomial(d10, 1/3) * hypergeometric(20, 7, 5)",
    "def hit(n) = (n)d6 * d2; hit(d3) + hit(2)",
};

START_TEST(moments_match_the_table) {
    dice_roll *moments = NULL;
    dice_set_depth(9, context);
    dice_roll *table = parsed(compounds[_i]);
    ck_assert(dice_roll_read(&moments, compounds[_i], NULL, NEED_MOMENTS, context));
    ck_assert_ptr_nonnull(moments->lazy);
    mpq_t found, expected;
    mpq_inits(found, expected, NULL);
    for (dice_statistic which = DICE_STAT_MIN; which <= DICE_STAT_FOURTH_MOMENT; which++) {
        const bool needs_table = which == DICE_STAT_MEDIAN || which == DICE_STAT_MODE;
        ck_assert_int_eq(dice_roll_statistic(found, moments, which, context),
                         needs_table ? DICE_OVER_LIMIT : DICE_OK);
        ck_assert_int_eq(dice_roll_statistic(expected, table, which, context), DICE_OK);
        ck_assert(needs_table || mpq_equal(found, expected));
    }
    mpq_clears(found, expected, NULL);
    dice_roll_free(moments);
    dice_roll_free(table);
}
END_TEST

START_TEST(moments_need_no_table) {
    assert_prints("dicecalc '1000000d6 * 1000000d6' '(1000000d6)d6' "
                  "'if d20 = 20 then (10^9)d6 else 0' --mean --exact",
                  "12250000000000\t12250000\t175000000\n");
    assert_contains(shell("dicecalc --stats '2*1000000d6'").out, "mode\t7000000\n");
    assert_contains(shell("dicecalc --stats '100000d{0:0.99,1:0.01}'").out, "variance\t990\n");
    assert_contains(shell("dicecalc --stats '(10^9)d{0:1,1:1e-30,2:1}'").out, "mode\t1000000000\n");
    assert_contains(shell("dicecalc --stats '5000d6!' --depth 9").out, "max\t300000\n");
}
END_TEST

/* What the public calls that reach MPFR give, as one text. */
static char *library_output(void) {
    static const dice_column columns[] = {DICE_COLUMN_DECIMAL, DICE_COLUMN_ONE_IN};
    dice_roll *roll = plain(1000, 6);
    dice_roll *huge = plain(UINT64_C(100000000), 6);
    char *bytes = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&bytes, &length);
    ck_assert_int_eq(
        dice_write_table(out, roll, DICE_EXACTLY, columns, 1, DICE_FORMAT_TEXT, context), DICE_OK);
    ck_assert_int_eq(fflush(out), 0);
    FILE *in = fmemopen(bytes, length, "r");
    bool matches = false;
    char *text = NULL;
    ck_assert_int_eq(dice_verify(&matches, &text, in, roll, context), DICE_OK);
    ck_assert_msg(matches, "%s", text);
    ck_assert_int_eq(fclose(in), 0);
    dice_free(text);
    ck_assert_int_eq(
        dice_write_table(out, roll, DICE_AT_MOST, columns, 2, DICE_FORMAT_CSV, context), DICE_OK);
    ck_assert_int_eq(
        dice_write_table(out, roll, DICE_EXACTLY, columns, 1, DICE_FORMAT_SVG, context), DICE_OK);
    ck_assert_int_eq(dice_write_template(out, roll, DICE_AT_LEAST, "{percent}", context), DICE_OK);

    mpq_t level;
    mpq_init(level);
    mpq_set_ui(level, 1, 1);
    mpq_div_2exp(level, level, 5000);
    int64_t sum = 0;
    ck_assert_int_eq(dice_roll_quantile(&sum, huge, level, context), DICE_OK);
    ck_assert_int_eq(
        dice_value_text(&text, DICE_COLUMN_DECIMAL, mpq_numref(level), mpq_denref(level), context),
        DICE_OK);
    ck_assert_int_gt(fprintf(out, "%ld %s", (long)sum, text), 0);
    dice_free(text);
    mpq_clear(level);
    ck_assert_int_eq(fclose(out), 0);
    dice_roll_free(roll);
    dice_roll_free(huge);
    return bytes;
}

START_TEST(the_hosts_mpfr_neither_matters_nor_changes) {
    char *expected = library_output();
    mpfr_set_emin(-1073);
    mpfr_set_emax(64);
    mpfr_set_default_prec(2);
    mpfr_set_default_rounding_mode(MPFR_RNDZ);
    mpfr_clear_flags();
    mpfr_set_erangeflag();
    char *found = library_output();
    ck_assert_msg(strcmp(found, expected) == 0, "the output changed");
    ck_assert_int_eq(mpfr_get_emin(), -1073);
    ck_assert_int_eq(mpfr_get_emax(), 64);
    ck_assert_uint_eq(mpfr_flags_save(), MPFR_FLAGS_ERANGE);
    free(found);
    free(expected);
}
END_TEST

Suite *size_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("size", &tests);
    tcase_add_loop_test(tests, answers_are_right, 0, COUNT_OF(answers));
    tcase_add_loop_test(tests, two_ways_agree, 0, COUNT_OF(twins));
    tcase_add_loop_test(tests, a_huge_binomial_matches_log_gamma, 0, 2);
    tcase_add_test(tests, a_chance_past_the_exponents_is_never_zero);
    tcase_add_loop_test(tests, moments_match_the_table, 0, COUNT_OF(compounds));
    tcase_add_test(tests, moments_need_no_table);
    tcase_add_test(tests, the_hosts_mpfr_neither_matters_nor_changes);
    return suite;
}
