/* Rounded kernels against exact ones: each chance must lie within the bound that they report. */
#include "distribution/vector.h"
#include "eval/evaluator.h"
#include "lang/lang.h"
#include "plan/methods.h"
#include "suites.h"
#include "sums/moments.h"
#include "support.h"

/* Whether a / b is within exp(error) of c / d, for a tiny error. */
static bool within(const mpz_t a, const mpz_t b, const mpz_t c, const mpz_t d, double error) {
    mpz_t gap, scale;
    mpz_inits(gap, scale, NULL);
    mpz_mul(scale, c, b);
    mpz_mul(gap, a, d);
    mpz_sub(gap, gap, scale);
    mpz_abs(gap, gap);
    const bool holds =
        mpz_sgn(gap) == 0 || (mpz_sgn(scale) > 0 && log2_of(gap) - log2_of(scale) <= log2(error));
    mpz_clears(gap, scale, NULL);
    return holds;
}

/* Long runs of ones and zeros, which end at the joints of a pair and make ties and carries. */
static void hard_number(mpz_t number, double bits) {
    static const unsigned long runs[] = {1, 1, 25, 26, 27, 28, 51, 52, 53, 54, 105, 106, 107, 400};
    mpz_set_ui(number, 0);
    for (uint64_t parts = random_below(7), ones = 1; parts-- > 0; ones ^= 1) {
        const unsigned long length = runs[random_below(COUNT_OF(runs))];
        mpz_add_ui(number, number, (unsigned long)ones);
        mpz_mul_2exp(number, number, length);
        mpz_sub_ui(number, number, (unsigned long)ones);
        if (random_below(3) == 0) {
            mpz_mul_2exp(number, number, 30);
            mpz_add_ui(number, number, (unsigned long)random_below(1 << 30));
        }
    }
    if (random_below(8) == 0)
        mpz_mul_2exp(number, number, (unsigned long)random_below(3000));
    if (bits_of(number) > bits)
        mpz_tdiv_q_2exp(number, number, to_ulong(bits_of(number) - bits));
}

enum { LENGTH = 21, HARD_BITS = 20000 };

/* The same numbers in two vectors, of at most so many bits. */
static void fill_both(struct vector both[2], struct number_system rounded, double bits) {
    both[0] = dice_vector_new(exact_arithmetic(HARD_BITS), 3 * (size_t)LENGTH);
    both[1] = dice_vector_new(rounded, both[0].length);
    mpz_t number;
    mpz_init(number);
    for (size_t i = 0; i < both[0].length; i++) {
        hard_number(number, bits);
        dice_slice_set(slice_at(&both[0], i), number);
        dice_slice_set(slice_at(&both[1], i), number);
    }
    mpz_clear(number);
}

/* The error must be within that of the roundings counted, with none of the later margins. */
START_TEST(each_operation_keeps_its_bound) {
    const struct number_system systems[] = {
        {NUMBERS_PAIRS, HARD_BITS, PAIR_PRECISION, dice_portable_pair_loops(true)},
        {NUMBERS_PAIRS, HARD_BITS, PAIR_PRECISION, dice_pair_loops(true)},
        {NUMBERS_PAIRS, PLAIN_PAIR_BITS, PAIR_PRECISION, dice_portable_pair_loops(false)},
        {NUMBERS_PAIRS, PLAIN_PAIR_BITS, PAIR_PRECISION, dice_pair_loops(false)},
        {NUMBERS_PAIRS, EXACT_PAIR_BITS, 0, dice_portable_pair_loops(false)},
        {NUMBERS_PAIRS, EXACT_PAIR_BITS, 0, dice_pair_loops(false)},
        {NUMBERS_MPFR, HARD_BITS, .precision = PAIR_PRECISION}};
    const double bits = systems[_i].bits - 5; /* room for the sums */
    mpz_t one;
    mpz_init_set_ui(one, 1);
    for (int run = 0; run < 600; run++) {
        struct vector to[2], from[2], factors[2];
        const double factor_bits = run % 2 ? (double)random_below((uint64_t)bits) : 0;
        fill_both(to, systems[_i], bits);
        fill_both(from, systems[_i], bits - factor_bits);
        fill_both(factors, systems[_i], factor_bits);
        const size_t length = random_below(2) ? 1 : 1 + (size_t)random_below(LENGTH);
        const size_t width = 1 + (size_t)random_below(LENGTH);
        const size_t places[] = {2, 3, 4, (size_t)random_below(LENGTH), 5};
        struct dist *results[2];
        struct work work = {.context = context};
        for (int side = 0; side < 2; side++) {
            const struct slice sums = slice_at(&to[side], 1);
            const struct slice terms = slice_at(&from[side], 2);
            if (run % 4 == 0)
                dice_slice_add(sums, terms, length);
            else if (run % 4 == 1)
                dice_slice_add_products(sums, terms, slice_at(&factors[side], 0), length);
            else if (run % 4 == 2)
                dice_slice_moving_sum(sums, terms, length, width);
            else
                dice_slice_add_multiples(sums, places, slice_at(&factors[side], 0),
                                         COUNT_OF(places), terms, length);
            results[side] = dice_vector_finish(&to[side], NULL, 0, 1, &work);
            dice_vector_free(&from[side]);
            dice_vector_free(&factors[side]);
        }
        bool holds = results[0]->length == results[1]->length;
        for (size_t row = 0; holds && row < results[0]->length; row++)
            holds = results[0]->outcomes[row] == results[1]->outcomes[row] &&
                    within(results[1]->weights[row], one, results[0]->weights[row], one,
                           work.error / 8);
        ck_assert_msg(holds, "run %d", run);
        dice_dist_free(results[0]);
        dice_dist_free(results[1]);
    }
    mpz_clear(one);
}
END_TEST

/* |a - b| 2^bits, for fractions that need not be in lowest terms. */
static double ratio_gap(const mpq_t a, const mpq_t b, double bits) {
    mpz_t gap;
    mpz_init(gap);
    mpz_mul(gap, mpq_numref(a), mpq_denref(b));
    mpz_submul(gap, mpq_numref(b), mpq_denref(a));
    mpz_abs(gap, gap);
    const double size = exp2(log2_of(gap) - log2_of(mpq_denref(a)) - log2_of(mpq_denref(b)) + bits);
    mpz_clear(gap);
    return size;
}

/* The sum of what the chances are off by beyond their relative error, in units of 2^-bits. */
static double excess_of(const struct pmf *rounded, const struct pmf *exact, double error,
                        double bits) {
    const struct pmf *both[] = {rounded, exact};
    mpq_t chances[2];
    mpq_inits(chances[0], chances[1], NULL);
    double excess = 0;
    for (size_t row = 0; row < exact->dist->length; row++) {
        for (int side = 0; side < 2; side++) {
            mpz_set(mpq_numref(chances[side]), both[side]->dist->weights[row]);
            mpz_set(mpq_denref(chances[side]), both[side]->dist->total);
            if (!both[side]->kept)
                continue;
            mpz_mul(mpq_numref(chances[side]), mpq_numref(chances[side]),
                    mpq_numref(both[side]->kept));
            mpz_mul(mpq_denref(chances[side]), mpq_denref(chances[side]),
                    mpq_denref(both[side]->kept));
        }
        if (!within(mpq_numref(chances[0]), mpq_denref(chances[0]), mpq_numref(chances[1]),
                    mpq_denref(chances[1]), 2 * error))
            excess += ratio_gap(chances[0], chances[1], bits);
    }
    mpq_clears(chances[0], chances[1], NULL);
    return excess;
}

static bool is_within(const struct pmf *rounded, const struct pmf *exact, double error) {
    const struct dist *a = rounded->dist;
    const struct dist *b = exact->dist;
    bool holds = !exact->kept || within(mpq_numref(rounded->kept), mpq_denref(rounded->kept),
                                        mpq_numref(exact->kept), mpq_denref(exact->kept), error);
    for (size_t row = 0; holds && row < a->length; row++)
        holds = within(a->weights[row], a->total, b->weights[row], b->total, error);
    return holds;
}

/* Returns the error that was reported. Both pmfs come from one evaluator, and so one memo. With
 * `underflow_bits` above 0, the roll has to underflow. */
static double compare_underflowing(const char *roll, uint64_t bits, double underflow_bits) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, roll, NULL, context), "%s", dice_message(context));
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    evaluator.work.bits = bits;
    evaluator.truncation.underflow_bits = underflow_bits;
    struct pmf *rounded = dice_evaluate_rounded(model->root, &evaluator);
    const double error = evaluator.work.error;
    struct pmf *exact = dice_evaluate(model->root, &evaluator);
    ck_assert_msg(rounded && exact, "%s: %s", roll, dice_message(context));
    ck_assert_msg(evaluator.work.error <= error * (1 + 1e-9), "%s was not exact when it had to be",
                  roll);
    ck_assert_msg((evaluator.truncation.saved_bytes > 0) == (underflow_bits > 0), "%s", roll);
    const struct dist *a = rounded->dist;
    const struct dist *b = exact->dist;
    ck_assert_msg(a->length == b->length && !rounded->kept == !exact->kept &&
                      memcmp(a->outcomes, b->outcomes, a->length * sizeof *a->outcomes) == 0,
                  "%s has other outcomes", roll);
    ck_assert_msg(underflow_bits > 0 ? excess_of(rounded, exact, error, underflow_bits) <= 2 * error
                                     : is_within(rounded, exact, error),
                  "%s is off by more than %g", roll, error);
    ck_assert_msg(error < exp2(10 - (double)bits), "%s has the error %g", roll, error);
    dice_pmf_release(rounded, &evaluator);
    dice_pmf_release(exact, &evaluator);
    dice_evaluator_free(&evaluator);
    dice_model_free(model);
    return error;
}

static double compare_with_exact(const char *roll, uint64_t bits) {
    return compare_underflowing(roll, bits, 0);
}

/* Weights so far apart that most chances are below the least double, and too long to be exact. */
#define WIDE "d{1:3^2900, 2:7, 3:5^1500+1, 4:2^53-1, 5:7^1700}"
#define SIGNED "d{-3:3^2900, -1:1, 2:5^1500, 3:5^1500, 4:5^1500, 5:5^1500}"

/* Each has to round, in pairs and in MPFR. */
static const char *const hard_rolls[] = {
    "12" WIDE "kh6",
    "12" WIDE "kl5",
    "40" WIDE "kh1",
    "40" WIDE "kl3",
    "nth(900d{1:3^90, 2:7, 3:5^50, 4..40}, 4)",
    "nth(900d{1:3^90, 2:7, 3:5^50, 4..40}, 895)",
    "12" SIGNED "dl3dh4",
    "pool(5" WIDE ", 6" SIGNED ", 4d4)kh7",
    "count(highest(12" WIDE ", 7), >= 3)",
    "8d{1:3^2900, 100:1, 10^6:5^2000, 10^9:2}kh4",
    "5d{1:3^2900, 2:5^1000, 3:7^1600}!kh4",
    "(d7)#9d{1/2:3^2900, 2/3:1, 3:5^2000}kh4 + 9d{1/2:3^2900, 2/3:1, 3:5^2000}kh4",
    "(4d4)" WIDE,
    "(3d4)" SIGNED,
    "(3d4 - 3)d{-7:3^2900, -5:1, -3:5^2000}",
    "(10 * d3)" WIDE,
    "((d3)" WIDE ")" WIDE,
    "4" WIDE " * 3" SIGNED,
    "4" WIDE " % 3" WIDE,
    "max(" WIDE ", " SIGNED ")",
    "min(" WIDE ", " SIGNED ")",
    WIDE " > " SIGNED,
    WIDE " != " SIGNED,
    "let a = 4" WIDE " in (a)#(d3 - 1) + a * 2" WIDE,
    "let a = 4" WIDE " in (a * 3" WIDE " given a + d4 > 20)",
    "(let k = 9" WIDE "kh4 in k given k % 7 = 3) - 9" WIDE "kh4",
    "let r = 9" WIDE " in (highest(sets(r)), straight(r), r)",
    "let r = 9" WIDE " in (nth(r, 1), nth(r, 3))",
    "without(4" WIDE ", 4" SIGNED ")",
    "product(6" WIDE ") * " WIDE,
    "def k = 9" WIDE "kh4; k + k + k",
    "let a = d12 in ((a > 3" WIDE ") + (a > 2" SIGNED " + 6)) / 3",
    "let a = d12 in ((a > 3" WIDE ") + (a > 2" SIGNED " + 6) given a + d4 > 4)",
};

START_TEST(hard_rolls_keep_their_bounds) {
    dice_set_depth(2, context);
    ck_assert_double_gt(compare_with_exact(hard_rolls[_i], 80), 0);
    ck_assert_double_gt(compare_with_exact(hard_rolls[_i], 130), 0);
}
END_TEST

#define TILTED "d{1:3^60, 2:7^30, 3:1}"

static const char *const underflowing_rolls[] = {
    "4" WIDE " * 3" SIGNED,
    "let a = 4" WIDE " in (a)#(d3 - 1) + a * 2" WIDE,
    "let a = 4" WIDE " in (a * 3" WIDE " given a + d4 > 20)",
    "(let k = 9" WIDE "kh4 in k given k % 7 = 3) - 9" WIDE "kh4",
    "def k = 9" WIDE "kh4; k + k + k",
    "(200" TILTED " / 2) // 3",
    "abs(200" TILTED " - 210) - max(190" TILTED ", 300)",
    "max(100" TILTED " - 90" TILTED ", 5) + max(180" TILTED ", 1)",
    "highest(3#(180" TILTED "))",
    "lowest(30000d40) + highest(20000" TILTED ")",
    "count(4#(180" TILTED "), > 190)",
    "let x = 180" TILTED " in if x % 2 then x else 180" TILTED " // 9",
};

START_TEST(underflow_keeps_its_bound) {
    compare_underflowing(underflowing_rolls[_i], 80, 256);
    compare_underflowing(underflowing_rolls[_i], 130, 1000);
}
END_TEST

#define LAST_COLUMN "dicecalc -q '%s' %s --decimal %s | awk '{ print $NF }'"

/* A column of fractions beside the decimals keeps the roll exact. */
START_TEST(underflow_changes_no_digit) {
    static const char *const rolls[] = {
        "max(200" TILTED ", 190" TILTED ")", "let x = 200" TILTED " in x // 2 given x > 330",
        "def f(n) = if n = 0 then d9 else (-1)^n * max(f(n-1), f(n-1)); f(15)"};
    static const char *const questions[] = {"--at-least",
                                            "--places 9",
                                            "--places 4 --round up",
                                            "--sum ..3,260..",
                                            "--quantile 1e-300,0.5",
                                            "--mean",
                                            "--variance --digits 40",
                                            "--rows 5..205"};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        char *exact = dice_copy_string(shell(LAST_COLUMN, rolls[_i], "--exact", questions[i]).out);
        ck_assert_msg(*exact, "%s", questions[i]);
        ck_assert_str_eq(shell(LAST_COLUMN, rolls[_i], "", questions[i]).out, exact);
        dice_free(exact);
    }
}
END_TEST

/* The greater of two like sums exceeds their mean by half their distance. */
START_TEST(weights_too_long_to_hold_underflow) {
    char *excess = dice_copy_string(shell("dicecalc 'abs(80000d6 - 80000d6) / 2' --mean").out);
    assert_dicecalc_prints("'max(80000d6, 80000d6) - 280000' --mean", excess);
    dice_free(excess);
    const struct outcome whole =
        shell("dicecalc 'def f(n) = if n = 0 then 0 else d6 + max(f(n-1), f(n-1)); f(100)'");
    ck_assert_int_eq(whole.status, 3);
    assert_contains(whole.err, "the least chance of this roll");
}
END_TEST

START_TEST(moments_of_long_weights_are_enclosed) {
    struct dist *dist = dice_dist_new(6);
    mpz_t weight;
    mpz_init(weight);
    for (int64_t outcome = -9; dist->length < 6; outcome += 1 + (int64_t)random_below(5)) {
        mpz_ui_pow_ui(weight, 3, (unsigned long)random_below(_i % 2 ? 4 : 400));
        dice_dist_push(dist, outcome, weight);
    }
    struct bounds bounds;
    mpq_t exact;
    dice_bounds_init(&bounds);
    mpq_init(exact);
    for (unsigned order = 1; order <= HIGHEST_ORDER; order++) {
        dice_dist_moment(exact, dist, order);
        dice_enclose_dist_moment(&bounds, dist, order, 30);
        ck_assert(mpq_cmp(bounds.low, exact) <= 0 && mpq_cmp(exact, bounds.high) <= 0);
        mpq_sub(bounds.high, bounds.high, bounds.low);
        ck_assert(order % 2 || mpq_get_d(bounds.high) <= 1e-6 * mpq_get_d(exact));
    }
    mpq_clear(exact);
    dice_bounds_clear(&bounds);
    mpz_clear(weight);
    dice_dist_free(dist);
}
END_TEST

START_TEST(an_extreme_of_many_dice_needs_no_exact_table) {
    /* It is below 100 with the chance 0.99^(10^6), and then nearly always 99. */
    assert_contains(shell("dicecalc 'highest((10^6)d100)' --stats").out,
                    "variance\t1.56529987267253e-4365\n");
    /* The sum over k of (k / 10^4)^(10^6), whose last term is 1. */
    assert_dicecalc_prints("'lowest((10^6)d(10^4))' --mean --places 48",
                           "1.000000000000000000000000000000000000000000037015\n");
}
END_TEST

/* In max() each needs a table, which is rounded. Alone, it needs none. */
START_TEST(rounded_tables_match_their_formulas) {
    static const char *const rolls[][3] = {
        {"max(geometric(1/1000), 0)", "geometric(1/1000)", "30000.."},
        {"max(negbinomial(40, 2/333), 0)", "negbinomial(40, 2/333)", "..45,15000.."},
        {"binomial(binomial(5000, 1/2), 3/10)", "binomial(5000, 3/20)", "..600"},
        {"9000d{0:999999, 1} % 1000", "binomial(9000, 1/10^6)", "7"}};
    char *plain = dice_copy_string(
        shell("dicecalc '%s' --sum %s --digits 25", rolls[_i][1], rolls[_i][2]).out);
    ck_assert_uint_gt(strlen(plain), 20);
    ck_assert_str_eq(shell("dicecalc '%s' --sum %s --digits 25", rolls[_i][0], rolls[_i][2]).out,
                     plain);
    dice_free(plain);
}
END_TEST

static const char *const everyday_rolls[] = {
    "90d8kh45",
    "pool(25d6, 25d8, 25d10)kh30",
    "700d{1..40, 41:3}kh4",
    "70d6dl20dh20",
    "(((d4)d6)d8)d6",
    "(40d6)d6",
    "matched(130d5, 2)",
    "count(sets(150d8), 2)",
    "count(distinct(700d900))",
    "let a = 90d6, b = 70d8, c = 90d6 in (a > b) + 2*(b >= c) + 4*(a = c)",
    "count(distinct(900d700))",
    "let r = 70d16 in count(sets(r), 2) - straight(r)",
    "draw(140, deck{1..4:120})",
    "(90d6kh40 + 90d8kl40) * 2",
    "let n = 30d6 in (n)d6cs>=3 + n",
};

START_TEST(everyday_rolls_keep_their_bounds) {
    ck_assert_double_gt(compare_with_exact(everyday_rolls[_i], 80), 0);
}
END_TEST

/* The error of a die would count once for each copy, so it must have none. */
START_TEST(what_is_rolled_many_times_is_exact) {
    static const char *const rolls[] = {"1#(9" WIDE "kh4 > 12)", "mean(9" WIDE "kh4) > d20",
                                        "each(x in 1d2, (x + 7)" WIDE "kh4 > 12)"};
    ck_assert_double_eq(compare_with_exact(rolls[_i], 80), 0);
}
END_TEST

START_TEST(a_remembered_part_counts_each_time) {
    const double once = compare_with_exact("def k = 9" WIDE "kh4 > 12; k", 80);
    ck_assert_double_gt(once, 0);
    ck_assert_double_ge(compare_with_exact("def k = 9" WIDE "kh4 > 12; k and k and k", 80),
                        2.99 * once);
}
END_TEST

Suite *rounding_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("rounding", &tests);
    tcase_add_loop_test(tests, each_operation_keeps_its_bound, 0, 7);
    tcase_add_loop_test(tests, hard_rolls_keep_their_bounds, 0, COUNT_OF(hard_rolls));
    tcase_add_loop_test(tests, underflow_keeps_its_bound, 0, COUNT_OF(underflowing_rolls));
    tcase_add_loop_test(tests, underflow_changes_no_digit, 0, 3);
    tcase_add_test(tests, weights_too_long_to_hold_underflow);
    tcase_add_loop_test(tests, moments_of_long_weights_are_enclosed, 0, 20);
    tcase_add_test(tests, an_extreme_of_many_dice_needs_no_exact_table);
    tcase_add_loop_test(tests, rounded_tables_match_their_formulas, 0, 4);
    tcase_add_loop_test(tests, everyday_rolls_keep_their_bounds, 0, COUNT_OF(everyday_rolls));
    tcase_add_loop_test(tests, what_is_rolled_many_times_is_exact, 0, 3);
    tcase_add_test(tests, a_remembered_part_counts_each_time);
    return suite;
}
