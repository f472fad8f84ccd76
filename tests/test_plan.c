/* The planner: which methods it picks, and that large rolls reach one that is quick. */
#include "suites.h"

#include "chances.h"
#include "eval/parts.h"
#include "lang/lang.h"
#include "plan/methods.h"
#include "plan/parse.h"

static const struct {
    const char *arguments, *methods;
} plans[] = {
    {"--exact 100", "stream of fair counts"},
    {"'(10^12)d6/10^12' --sum 3.5..", "stream of fair counts"},
    {"'(10^6)d6cs>=5'", "generating function, for each question|table of faces"},
    {"'hypergeometric(10^9, 10^8, 10^6)' --sum 100000", "hypergeometric terms, for each question"},
    {"4d6kh3", "powers and keeps of independent dice"},
    {"'4d6kh3 * d4'", "each pair of outcomes|powers and keeps of independent dice|powers and keeps "
                      "of independent dice"},
    {"'straight(5d6)'", "fold over the faces"},
    {"100000d6kh3 --mean", "powers and keeps of independent dice"},
    {"2000d20kh1000 --mean", "linearity over the faces"},
    {"'(d4)d6' --mean", "moments of copies|moments of copies"},
    {"'let n = d4 in (n)d6' --mean", "moments of copies|moments of copies"},
    {"'let r = 900d10 in count(r, >= 6) - count(r, 1)'",
     "generating function, for each question|a branch for each outcome"},
    {"'let r = 1000d6 in r - highest(r)'", "powers and keeps of independent dice"},
    {"'let r = 1000d6, low = lowest(r) in r - low'", "powers and keeps of independent dice"},
    {"'def net(r) = count(r, >= 6) - count(r, 1); let r = 900d10 in net(r)'",
     "generating function, for each question|a branch for each outcome"},
    {"'let r = 900d10, h = count(r, >= 6), o = count(r, 1) in h - o'",
     "generating function, for each question|a branch for each outcome"},
    {"'def add(a, b) = a + b; add(add(900d6, 900d8), 900d4)'", "stream of fair counts"},
    {"'let (a, b) = (900d6, 900d8) in a + b'", "stream of fair counts"},
    {"'let a = (10^9)d6 in a + 2*(a - 9d8)' --variance", "generating function, for each question"},
    {"'let a = 900d6, b = 900d6 in a > 0.51*(a + b)' --sum 1",
     "generating function, for each question"},
    {"'binomial(100d6, 1/3)' --mean", "moments of copies|moments of copies|moments in closed form"},
    {"'let a = 30d6, b = 30d6, c = 30d6 in a > b and a > c'",
     "a branch for each order of the names|powers and keeps of independent dice"},
    {"'d9000 * d9000 > 10^7'",
     "a branch for each outcome|powers and keeps of independent dice|arrays of outcomes"},
};

START_TEST(typical_rolls_keep_their_plans) {
    const struct outcome outcome = shell(
        "dicecalc --explain %s | cut -f 2 | paste -s -d '|' - | tr -d '\\n'", plans[_i].arguments);
    ck_assert_str_eq(outcome.out, plans[_i].methods);
}
END_TEST

START_TEST(a_plan_is_shown_for_a_job_past_the_limits) {
    ck_assert_int_eq(shell("dicecalc --exact 'sorted(100d100)'").status, DICE_OVER_LIMIT);
    const struct outcome outcome = shell("dicecalc --exact --explain 'sorted(100d100)'");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.out, "years");
}
END_TEST

/* The table is far the cheaper way to the first two, and linearity over the faces to the others. */
static const struct {
    const char *roll;
    double mean;
} means[] = {{"100000d6kh3", 18},
             {"10000d20kl1 + d6", 4.5},
             {"count(sets(3000d6), >0)", 6},
             {"2001d20dl1", 21009.5}};

START_TEST(a_mean_takes_the_cheaper_way) {
    context->limits.seconds = 0.3;
    dice_roll *roll = NULL;
    ck_assert_msg(dice_roll_read(&roll, means[_i].roll, NULL, NEED_MEAN, context), "%s",
                  dice_message(context));
    mpq_t mean;
    mpq_init(mean);
    ck_assert_int_eq(dice_roll_statistic(mean, roll, DICE_STAT_MEAN, context), DICE_OK);
    ck_assert_double_eq_tol(mpq_get_d(mean), means[_i].mean, 1e-9);
    mpq_clear(mean);
    dice_roll_free(roll);
}
END_TEST

/* The table's parts are cheap, but its branches would take minutes. */
START_TEST(a_table_that_is_not_priced_displaces_no_plan) {
    context->limits.seconds = 2;
    dice_roll *roll = NULL;
    ck_assert_msg(
        dice_roll_read(&roll, "let a = 1000d6 in a * (a + 1000d8)", NULL, NEED_MOMENTS, context),
        "%s", dice_message(context));
    mpq_t variance;
    mpq_init(variance);
    ck_assert_int_eq(dice_roll_statistic(variance, roll, DICE_STAT_VARIANCE, context), DICE_OK);
    ck_assert_double_eq_tol(mpq_get_d(variance), 4050665840375.0 / 9, 1e-3);
    mpq_clear(variance);
    dice_roll_free(roll);
}
END_TEST

/* Few dice with many faces, where a method has least to gain on the definition. */
static const char *const narrow_wins[] = {
    "2d60kh1",
    "straight(2d60)",
    "sets(3d20)",
    "product(3d20)",
    "without(2d10, 2d10)",
    "draw(2, 1..60)",
    "let r = 2d40 in (straight(r), highest(sets(r)), r)",
    "let r = 3d15 in nth(r, 1) * nth(r, 2)",
    "let r = 3d15 in (highest(r), lowest(r), r)",
    "highest(runs(sequence(2, d60)))",
    "let t = sequence(3, d12) in (t[1], t[2], t[3], first(t, >6))",
    "pool(d20, d19, d18)kh2"};

static double work_of(const struct model *model, enum visiting visiting) {
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    evaluator.visiting = visiting;
    struct pmf *pmf = dice_evaluate(model->root, &evaluator);
    ck_assert_ptr_nonnull(pmf);
    const double seconds = evaluator.work.spent;
    dice_pmf_release(pmf, &evaluator);
    dice_evaluator_free(&evaluator);
    return seconds;
}

START_TEST(the_table_of_methods_is_in_order_of_cost) {
    struct model *model = NULL;
    ck_assert(dice_model_read(&model, narrow_wins[_i], NULL, context));
    ck_assert_msg(work_of(model, VISIT_NONE) < 2 * work_of(model, VISIT_ALL), "%s: %g, not %g",
                  narrow_wins[_i], work_of(model, VISIT_NONE), work_of(model, VISIT_ALL));
    dice_model_free(model);
}
END_TEST

static const char *const answers[][2] = {
    {"'let t = (1000d6, 1000d8) in t[1] + t[2]' --variance --exact", "24500/3"},
    {"'let r = 2000d6, h = count(r, >= 3), c = count(r, 6) in (h - c)d6cs4 + c' --variance", "375"},
    {"'let r = 3d300 in highest(r) - lowest(r)' --sum 299 --exact", "299/4500000"},
    {"'let a = d999, b = d999, c = d999, e = d999 in a + b + c + e - min(a, b, c, e)' --sum 2997 "
     "--exact",
     "1331/332001998667"},
    {"'let a = d2000, b = d2000, c = d2000, e = d2000 in a < b and b < c and c < e' --sum 1 "
     "--exact",
     "1329336999/32000000000"},
    /* The mean of 3.5 a (a - 1) / n is 3.5 (n^2 - 1) / 3n. */
    {"'let a = d30000 in if a > d30000 then (a)d6 else 0' --mean --exact", "6299999993/180000"},
    {"'100000d6 % 7' --sum 3", "0.142857142857143"},
    {"'product(300d6) % 5' --sum 1.. --digits 6", "1.76046e-24"},
    {"'0#(1, 1) + 0#(d2 / 2, 1) + (1, 2)' --sum '(1, 2)'", "1"},
    {"'let r = (d4 - 1)d{(1, 2), (3, 4)} in (r, count(distinct(r)))' --sum '((0, 0), 0)'", "0.25"},
    {"'each(x in only(2d6, >4), (x, 1))' --sum '(0, 0)' --exact", "4/9"},
    {"'draw(d2 - 1, deck{(1, 2), (3, 4)}) + (1, 1)' --sum '(1, 1)'", "0.5"},
    {"'each(i in 0#1, (d2, i))' --sum '(0, 0)'", "1"},
    {"'only((10^9)d20, >=15)' --mean", "5250000000"},
    {"'let a = (10^6)d6 in a*a' --mean --exact", "36750008750000/3"},
    {"'let a = d1000, b = d1000, c = d1000 in a + b + c - max(a, b, c) - min(a, b, c)' --sum 1 "
     "--exact",
     "1499/500000000"},
    /* The sums of d1 to d1002 are symmetric about 251752.5. */
    {"'each(i in 1..1002, d(i))' --sum 251753..", "0.5"},
    {"'each(i in 1..1002, d(i)) > 251752' --sum 1", "0.5"},
    {"'abs(min(max(0, (10^9)d6 - 10), 10^10))' --mean", "3499999990"},
    {"'max(4, 3d6) + min(2d6 - 1, 10) + abs(d4 - 2)' --mean --exact", "3775/216"},
    {"'max(1000001d6, 1000001d6)' --sum 3500004..", "0.75"},
    {"'if d2 = 1 then (10^9)d6 else (10^9)d8' --sum ..4000000000", "0.5"},
    {"'(10^5 + d2)d3' --sum ..100001", "1.24846618354557e-47713"},
    /* The sums over x of min(10^4, 10^6 // x), and of the y from x to 2x. */
    {"'d10000 * d10000' --sum ..1000000", "0.05595354"},
    {"'d10000 / d10000' --sum 1..2", "0.2501"},
    /* The German tank problem: the mean is k (N + 1) / (k + 1). */
    {"'highest(draw(5, deck{1..20003}))' --mean", "16670"},
    {"'each(x in only(8d10!, >=8), d6!)' --mean --exact", "56/5"},
    {"'let a = d6!, b = d6! in a*b + a' --variance --exact", "367878/625"},
    {"'def g(n) = if n = 0 then 1 else (g(n-1))#(count(d6!, >=5)); g(10)' --mean", "0.0001048576"},
    {"'10d6/10' --sum 3..4 --exact", "10384949/15116544"},
    {"'(10^12)d6/10^12' --sum 3.500002..", "0.120783352319376"},
    {"'2^d100' --mean --exact", "50706024009129176059868128215/2"},
    {"'hypergeometric(10^19, 50, 3)' --sum 3 --digits 5", "1.176e-52"},
    {"'{(10^9)d6, d6}' --mean", "3500000003.5"},
    {"'(10^18)d100' --mean --exact", "50500000000000000000"},
    {"'((((d4)d6)d8)d12)d20' --variance --exact", "2464129395/1024"},
    {"'let a = 2000d6, b = 2000d6 in a*b + a' --variance --exact", "5146041302500/9"},
    {"'let r = 100d6 in count(r, 6) > count(r, 1) and count(r, 5) > count(r, 2)' --sum 1",
     "0.21664084171829"},
    {"'draw(500, deck{1..10:500})' --variance --exact", "18562500/4999"},
    {"'let r = 1000d20 in highest(r) + lowest(r)' --mean --exact", "21"},
    {"'let x = d10000, y = d10000 in x*x + y*y <= 10^8' --sum 1", "0.78529763"},
    {"'let a = d200, b = d200, c = d200, e = d200 in a < b and b < c and c < e' --sum 1 --exact",
     "1293699/32000000"},
    {"'let x = 300d6, y = 300d6 in max(x, y) - min(x, y)' --sum 0 --digits 5", "0.009534"},
    {"'each(i in 1..1000, d6*i)' --variance --exact", "2921043125/3"},
    {"'each(i in deck{1:3, 4:2}, d(i) / 2)' --variance --exact", "5/8"},
    {"'mean(geometric(1/4))' --mean", "4"},
    {"'product(100d3) / 2^100' --mean --exact", "1"},
    {"'def v(n) = if n = 0 then d6 else max(d6, mean(v(n-1))); v(2)' --mean --exact", "14/3"},
    {"'mean(let x = d6 in x given x > 4) + d2' --mean", "7"},
};

START_TEST(known_values) {
    const struct outcome outcome = shell("dicecalc %s | tr -d '\\n'", answers[_i][0]);
    ck_assert_msg(strcmp(outcome.out, answers[_i][1]) == 0, "%s: %s%s", answers[_i][0], outcome.out,
                  outcome.err);
}
END_TEST

/* Counts are always those of the whole table. */
START_TEST(a_range_has_the_chance_that_the_table_gives_it) {
    static const char *const rolls[] = {"d6 * d8 - 5", "max(2d6, d12) / 2", "straight(4d6)",
                                        "let x = d6 in x * d6 given x > 2"};
    static const char *const ranges[] = {"3..", "..3", ">3", "<3", "3", "1..4", "5/2..7/2", "99"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        char *whole = dice_copy_string(
            shell("dicecalc '%s' --sum '%s' --exact --counts | cut -f 1", rolls[_i], ranges[i])
                .out);
        ck_assert_uint_gt(strlen(whole), 1);
        ck_assert_str_eq(shell("dicecalc '%s' --sum '%s' --exact", rolls[_i], ranges[i]).out,
                         whole);
        dice_free(whole);
    }
}
END_TEST

START_TEST(json_gives_the_total_of_the_whole_roll_or_none) {
    assert_contains(shell("dicecalc '(d2)d2' --sum 3.. --format json").out, "\"total\":\"8\"");
    const struct outcome outcome = shell("dicecalc 'd10000 * d10000' --sum 1 --format json");
    assert_contains(outcome.out, "1e-08");
    ck_assert_ptr_null(strstr(outcome.out, "total"));
}
END_TEST

START_TEST(a_sweep_gives_what_each_roll_gives_alone) {
    const struct outcome outcome =
        shell("for t in 140 141 142; do for k in 29 30; do dicecalc --exact \"60d6kh$k >= $t\" "
              "--sum 1; done | paste -s -; done >alone;"
              "dicecalc --exact --sweep t=140..142 --for k=29,30 '60d6kh(k) >= t' --sum 1 | cut -f "
              "2- | cmp - alone");
    ck_assert_int_eq(outcome.status, 0);
}
END_TEST

Suite *plan_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("plan", &tests);
    tcase_add_loop_test(tests, typical_rolls_keep_their_plans, 0, COUNT_OF(plans));
    tcase_add_test(tests, a_plan_is_shown_for_a_job_past_the_limits);
    tcase_add_loop_test(tests, a_mean_takes_the_cheaper_way, 0, COUNT_OF(means));
    tcase_add_loop_test(tests, the_table_of_methods_is_in_order_of_cost, 0, COUNT_OF(narrow_wins));
    tcase_add_test(tests, a_table_that_is_not_priced_displaces_no_plan);
    tcase_add_loop_test(tests, known_values, 0, COUNT_OF(answers));
    tcase_add_loop_test(tests, a_range_has_the_chance_that_the_table_gives_it, 0, 4);
    tcase_add_test(tests, json_gives_the_total_of_the_whole_roll_or_none);
    tcase_add_test(tests, a_sweep_gives_what_each_roll_gives_alone);
    return suite;
}
