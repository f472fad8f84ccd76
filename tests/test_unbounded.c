/* Unbounded rolls against bounded ones that go so deep that the difference cannot be seen. */
#include "suites.h"

#include <inttypes.h>
#include <pthread.h>

#include "chances.h"
#include "number/environment.h"
#include "roll/outcomes.h"

/* In a form, each @ becomes a roll, each & one that may use a new name, and $ is that name. */
struct grammar {
    const char *const *leaves, *const *forms;
    size_t leaf_count, form_count;
};

static void put_random(struct text *text, const struct grammar *grammar, int depth, int names) {
    text_char(text, '(');
    const char *pattern = "";
    if (depth > 0 && random_below(5) > 0)
        pattern = grammar->forms[random_below(grammar->form_count)];
    else if (names > 0 && random_below(2))
        dice_text_printf(text, "v%d", (int)random_below((uint64_t)names));
    else
        pattern = grammar->leaves[random_below(grammar->leaf_count)];
    for (; *pattern; pattern++) {
        if (*pattern == '@' || *pattern == '&')
            put_random(text, grammar, depth - 1, names + (*pattern == '&'));
        else if (*pattern == '$')
            dice_text_printf(text, "v%d", names);
        else
            text_char(text, *pattern);
    }
    text_char(text, ')');
}

static const char *const ANY_LEAVES[] = {"d3!!+0",
                                         "d2!!+0",
                                         "d3!+0",
                                         "2d3!kh2+0",
                                         "2d3!kl1+0",
                                         "2d3!dl1+0",
                                         "2d3!cs>1",
                                         "2d3!cs1",
                                         "2d3!cs3f1",
                                         "d4+0",
                                         "dF+0",
                                         "2",
                                         "60",
                                         "d{0,70}+0",
                                         "nth(2d3!, 2)",
                                         "highest(sets(1d3!))+0",
                                         "straight(1d3!)",
                                         "count(matched(1d3!, 9))",
                                         "without(1d3!, 2d3)+0",
                                         "distinct(1d3!2)+0",
                                         "d3!2+0",
                                         "2d4!>2kh2+0",
                                         "2d3!cs1f3",
                                         "(d2!!)d2cs1",
                                         "let t = 2d2 in (count(t, 1) + 1)#(d3!!+0) + 0",
                                         "let t = 1d4!>2 in count(t, 4) - lowest(t)",
                                         "each(x in 1d2, (x)#(d3!!+0) + 0) + 0",
                                         "dF!(-1)+0",
                                         "d{-1,0,1,1}!!>0+0",
                                         "d{0.5,1}!!+0",
                                         "d3!p+0",
                                         "product(2d3!!)",
                                         "(d3!!)rr<2+0",
                                         "d(d2+1)!+0",
                                         "sorted(1d3!) = sorted(2d3)"};
static const char *const ANY_FORMS[] = {"@ + @",
                                        "@ - @",
                                        "@ * d{0,2}",
                                        "-2 * @",
                                        "@ // 3",
                                        "ceil(@ / 2)",
                                        "@ % 3",
                                        "@ / 2",
                                        "d3!! * @",
                                        "6 / max(1, @)",
                                        "min(@, @)",
                                        "max(@, @)",
                                        "abs(@)",
                                        "@ >= @",
                                        "@ = @",
                                        "@ + d2 > 2 and @ != d2",
                                        "not @",
                                        "{@, @}kh1 + 0",
                                        "{@, @, @}kl2 + 0",
                                        "{@, @}cs>50",
                                        "2#@ + 0",
                                        "if @ > 50 then @ else @",
                                        "let $ = @ in &",
                                        "let $ = @ in & given $ != 2",
                                        "let $ = @ in if $ < 55 then $ else &",
                                        "let $ = @ in if $ > 5 then $ - @ else &"};

/* What the manual promises exact rows for. */
static const char *const EXACT_LEAVES[] = {
    "d3!!+0",
    "2d3!+0",
    "d4+0",
    "2d3!kh2+0",
    "2d3!dl1+0",
    "2d4!>2kh3+0",
    "2d4!<3kl2+0",
    "2d4!>2dh1kh1+0",
    "2d4!>2cs4",
    "2d4!>2kh2cs4",
    "nth(2d4!>2, 3)",
    "count(pool(1d3!, 1d4!), 3)",
    "count(pool(1d4!>2, 2d3), 3)",
    "highest(pool(1d4!>2, 1d3!), 2)+0",
    "(d2!!)d3kh2+0",
    "(d2!!)d3cs1",
    "(d2!! - 1)#d{0,2}+0",
    "let t = 1d4!>2 in highest(t) + lowest(t)",
    "let t = 1d4!>2 in count(t, 4) > 2",
    "straight(1d4!>2)",
    "{d3!!, (let t = 1d4!>2 in count(t, 4) > 2), -d2}kl2 + 0",
    "distinct(1d4!>2)+0",
    "let t = 2d2 in (count(t, 1) + 1)#(d3!!+0) + 0"};
static const char *const EXACT_FORMS[] = {
    "@ + @",         "@ - d4",           "2#@ + 0",    "3 * @",    "min(@, @)", "max(@, @)",
    "{@, @}kh1 + 0", "{@, @, @}kl2 + 0", "{@, @}cs>4", "@ >= 2d4", "@ = 3"};

/* What it promises exact rows and moments for. */
static const char *const PHASE_LEAVES[] = {
    "d3!!+0", "d4!>2+0",    "2d3!+0",     "d4+0",      "3",           "dF!(-1)+0", "d{0.5,1}!+0",
    "d3!p+0", "2d3!!kl1+0", "3d3!!kh2+0", "2d3!dl1+0", "2d4!>2kh2+0", "2d3!cs3f1", "(d2)d3!+0"};
static const char *const PHASE_FORMS[] = {"@ + @",
                                          "@ - @",
                                          "-2 * @",
                                          "@ / 3",
                                          "@ // 2",
                                          "round(@ / 3)",
                                          "@ % 3",
                                          "min(@, @)",
                                          "max(@, @)",
                                          "abs(@)",
                                          "@ > @",
                                          "@ = @",
                                          "{@, @}kh1 + 0",
                                          "{@, @}cs>4",
                                          "if @ > 4 then @ else @",
                                          "let $ = @ in if $ > 3 then $ - d2 else 0",
                                          "let $ = @ in $ - $ % 2 given $ != 2"};

/* Whether the reference is within 2^-bits of a claim. */
static bool is_near(const struct bounds *claim, const mpq_t reference, int bits) {
    mpq_t gap;
    mpq_init(gap);
    mpq_sub(gap, claim->low, reference);
    const double over = mpq_get_d(gap);
    mpq_sub(gap, reference, claim->high);
    const double under = mpq_get_d(gap);
    mpq_clear(gap);
    return fmax(over, under) < ldexp(1, -bits);
}

/* For an event of outcomes, not of sums. */
static bool chance_of(struct bounds *chance, const dice_roll *roll, struct event event,
                      mpfr_prec_t bits) {
    struct number_range range;
    dice_range_init(&range);
    range.has_low = event.has_low;
    range.has_high = event.has_high;
    set_whole(range.low, event.low);
    set_whole(range.high, event.high);
    const struct outcome_set outcomes = {.ranges = &range, .range_count = 1};
    struct event_set events;
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok = dice_sums_in_set(&events, roll, &outcomes, context) &&
                    dice_roll_chance(&row, roll, events, bits, context);
    if (ok && row.form == ROW_BOUNDED) {
        mpfr_get_q(chance->low, row.chance.low);
        mpfr_get_q(chance->high, row.chance.high);
    } else if (ok) {
        set_fraction(chance->low, row.count, row_total(&row));
        mpq_set(chance->high, chance->low);
    }
    dice_row_clear(&row);
    dice_free((void *)events.parts);
    dice_range_clear(&range);
    return ok;
}

/* The reference's depth leaves out 2^-81 of d2!. */
enum { DEEP = 80, NEAR_BITS = 62, ROUGH_BITS = 20 };

/* An end that is stated is the reference's too, and one that is missing lies beyond a shallow one.
 */
static void check_ends(const char *notation, const dice_roll *endless, const dice_roll *deep) {
    mpq_t claim, truth;
    mpq_inits(claim, truth, NULL);
    for (int side = 0; side < 2 && !endless->inexact_ends; side++) {
        const dice_statistic which = side ? DICE_STAT_MAX : DICE_STAT_MIN;
        const bool missing = side ? endless->unbounded_above : endless->unbounded_below;
        if (side ? deep->unbounded_above : deep->unbounded_below) {
            ck_assert_msg(missing, "an end of %s", notation);
            continue;
        }
        dice_roll *other = missing ? solved(notation, NEED_COUNTS, DEEP / 2) : NULL;
        ck_assert_int_eq(dice_roll_statistic(truth, deep, which, context), DICE_OK);
        ck_assert_int_eq(dice_roll_statistic(claim, other ? other : endless, which, context),
                         DICE_OK);
        /* A die with small faces may need more rolls to reach a bound. */
        if (!missing && (side ? 1 : -1) * mpq_cmp(truth, claim) < 0) {
            other = solved(notation, NEED_COUNTS, 3 * (uint64_t)DEEP);
            ck_assert(other && dice_roll_statistic(truth, other, which, context) == DICE_OK);
        }
        /* The cap on a die's depth gives it outcomes that it does not have without one. */
        const int beyond = (side ? 1 : -1) * mpq_cmp(truth, claim);
        ck_assert_msg(missing ? beyond > 0 : beyond >= 0, "an end of %s", notation);
        dice_roll_free(other);
    }
    mpq_clears(claim, truth, NULL);
}

/* Checks every bound and exact value that is given for the events, the mean and the variance.
 * Returns how many of those were exact. Each way of asking has a roll of its own. */
static size_t check_against_deep(const char *notation, const struct event *events, size_t count) {
    const struct environment host = enter_mpfr();
    size_t exact = 0;
    struct bounds claim, truth;
    dice_bounds_init(&claim);
    dice_bounds_init(&truth);
    dice_roll *deep = solved(notation, NEED_COUNTS, DEEP);
    for (int exactly = 0; deep && exactly < 2; exactly++) {
        const mpfr_prec_t bits = exactly ? EXACTLY : ROUGH_BITS;
        dice_roll *endless =
            solved(notation, exactly ? NEED_FRACTIONS : NEED_DECIMALS, DICE_DEPTH_ENDLESS);
        for (size_t i = 0; endless && i < count + 2; i++) {
            const unsigned order = i < count ? 0 : (unsigned)(i - count + 1);
            if (!(order ? dice_roll_moment(&claim, endless, order, bits, context)
                        : chance_of(&claim, endless, events[i], bits)))
                continue;
            exact += (size_t)exactly;
            ck_assert(order ? dice_roll_moment(&truth, deep, order, EXACTLY, context)
                            : chance_of(&truth, deep, events[i], EXACTLY));
            ck_assert_msg(is_near(&claim, truth.low, NEAR_BITS - 15 * (int)order),
                          "%s: question %zu", notation, i);
        }
        if (endless)
            check_ends(notation, endless, deep);
        dice_roll_free(endless);
    }
    dice_roll_free(deep);
    dice_bounds_clear(&claim);
    dice_bounds_clear(&truth);
    leave_mpfr(host);
    return exact;
}

/* A refusal claims nothing, but few are allowed. */
START_TEST(endless_explosions_agree_with_deep_ones) {
    enum { ROUNDS = 50, EVENTS = 6 };
    static const struct grammar grammar = {ANY_LEAVES, ANY_FORMS, COUNT_OF(ANY_LEAVES),
                                           COUNT_OF(ANY_FORMS)};
    size_t exact = 0;
    dice_set_limits(2e8, 0.2, 1e9, context);
    for (int round = 0; round < ROUNDS; round++) {
        struct text text = {0};
        put_random(&text, &grammar, 2, 0);
        struct event events[EVENTS];
        for (int64_t i = 0; i < EVENTS; i++)
            events[i] = event_of_row(i * i * i - 4 * i - 2, (dice_view)((i + round) % 3));
        exact += check_against_deep(dice_text_string(&text), events, EVENTS);
        dice_text_free(&text);
    }
    ck_assert_uint_gt(exact, 4UL * ROUNDS);
}
END_TEST

/* With `moments`, the mean and the variance have to be exact too. */
static void check_exact(const char *notation, bool moments) {
    const struct event events[] = {event_between(1, 1), event_of_row(4, DICE_AT_MOST),
                                   event_of_row(6, DICE_AT_LEAST)};
    const size_t exact = check_against_deep(notation, events, COUNT_OF(events));
    ck_assert_msg(exact >= COUNT_OF(events) + (moments ? 2 : 0) ||
                      strstr(dice_message(context), "never met"),
                  "%s: %s", notation, dice_message(context));
}

START_TEST(keeps_and_counts_of_endless_throws_are_exact) {
    check_exact(EXACT_LEAVES[_i], true);
}
END_TEST

START_TEST(rows_stay_exact_after_rising_operations) {
    static const struct grammar grammar = {EXACT_LEAVES, EXACT_FORMS, COUNT_OF(EXACT_LEAVES),
                                           COUNT_OF(EXACT_FORMS)};
    for (int round = 0; round < 30; round++) {
        struct text text = {0};
        put_random(&text, &grammar, 1 + round % 2, 0);
        check_exact(dice_text_string(&text), false);
        dice_text_free(&text);
    }
}
END_TEST

START_TEST(sums_comparisons_and_remainders_are_exact) {
    static const struct grammar grammar = {PHASE_LEAVES, PHASE_FORMS, COUNT_OF(PHASE_LEAVES),
                                           COUNT_OF(PHASE_FORMS)};
    for (int round = 0; round < 40; round++) {
        struct text text = {0};
        put_random(&text, &grammar, 1 + round % 2, 0);
        check_exact(dice_text_string(&text), true);
        dice_text_free(&text);
    }
}
END_TEST

/* Constraints that pull two ways, recursions and choices, long sums, and products. */
static const char *const FURTHER_ROLLS[] = {
    "let a = d3!, b = d4! in a > b and a < 2*b",
    "let a = d3!p, b = d4!>2 in if a > b and a < 3*b then a - b else 0",
    "let a = d3!, b = d3!, c = d4! in a + b > c and a + c > b and b + c > a",
    "def f = let r = d3! in if r > 2 then r else r + f; f",
    "def f = let r = d3! in if r % 2 = 0 then r else 1 + f; f",
    "def f = let a = d3!, b = d4! in if a = b then f else a - b; f",
    "def f = let r = d4! in if r < 2 then f else r given r != 5; f",
    "def f = if d4 > 1 then 0 else max(d3!, d4!) + f; f",
    "def f(x) = if x >= 6 then x else f(x + d3!); f(0)",
    "def f(x) = if x <= 0 or x >= 4 then x else f(x + d3! - d4!); f(2)",
    "def f(x) = let r = d3!/2 in if r > 1 then r else f(1 - x) + x; f(0)",
    "def f(n) = if n = 0 then 0 else max(d3!, f(n - 1)); f(3)",
    "def f(a, b) = if b < 1 then 1 else if a < 1 then 0 else f(a - d3!, b - d4!); f(25, 30)",
    "def f(a,b) = if a < 1 then b else if b < 1 then 0 else f(a-d3!-d2, max(0, b-d4!)); f(20,25)",
    "def f(a, n) = if a > 60 or n = 3 then n else f(min(a + d20!, 500), n + 1); f(0, 0)",
    "def f(a) = if a < 1 then 0 else 1 + f(a - (if a > 9 then d3! else 2d2!)); f(30)",
    "def f(a) = if a > 9 then 0 else 1 + f(a - (-1 - abs(d3! - d4!))); f(0)",
    "let r = d3! in least(r + 1, d4!, 5)",
    "def g(n) = let r = d3! in if n = 1 then r else best(r, g(n - 1)); g(3)",
    "def g = let r = d3! in best(r, g - 1); g",
    "8d{0:9, 1, 3}!>0 + d2",
    "binomial(d3!, 1/3)",
    "(d3! - 3) * d4!",
    "(d3! - 3) * d4! > -4",
    "12 = d3! * d4! + d2",
    "product(3d3!!)"};

START_TEST(further_rolls_are_exact) {
    check_exact(FURTHER_ROLLS[_i], true);
}
END_TEST

/* Their rows need not be exact. */
static const char *const NONLINEAR_ROLLS[] = {
    "let a = d3! in a*a*a - a",
    "let a = d3!, b = d4!>2 in max(a, b) * min(a, b) + a/2",
    "let a = d3!, b = d4! in (a + b) * (a - b) given a > 1",
    "let a = d3!, b = d4! in if a > b and a < 2*b then a*b else 1",
    "let r = 2d4! in count(r, 1) * count(r, 4)",
    "let a = dF!(-1) in a^2",
    "1.01^(2d3!)",
    "let a = d3! in a / 2^a",
    "product(1d{0, 1/2, 1:9, 3}!<1)"};

START_TEST(moments_of_products_and_powers_are_exact) {
    ck_assert_uint_eq(check_against_deep(NONLINEAR_ROLLS[_i], NULL, 0), 2);
}
END_TEST

/* Only bounds are to be had, from the norm of each. */
static const char *const BOUNDED_MOMENTS[] = {"(d3!)d(d2 + 1) / d3!",
                                              "geometric(1/min(d3!, 9))",
                                              "let t = d3! in mean(max(t, d4)) + prob(d6 > t)",
                                              "(d3!)!>7",
                                              "floor(1.02^d6!)",
                                              "let x = d4! in max(x, round(9 * 0.98^(-x)))",
                                              "ceil(1.01^geometric(1/2) * 50) + d3!",
                                              "highest(runs(sequence(2, d3!)))",
                                              "let (a, b) = (d3!, d2) in a * b",
                                              "let r = 1d3! in best(x in r, x % 3)",
                                              "stationary(s = 0, min(4, max(0, s + d3! - 3)))"};

START_TEST(moments_are_bounded_by_a_norm) {
    const char *roll = BOUNDED_MOMENTS[_i];
    char *deep =
        dice_copy_string(shell("dicecalc -q '%s' --variance --digits 6 --depth 25", roll).out);
    ck_assert_uint_gt(strlen(deep), 1);
    ck_assert_str_eq(shell("dicecalc -q '%s' --variance --digits 6", roll).out, deep);
    dice_free(deep);
}
END_TEST

static const char *const TUPLES[] = {
    "(d3!, d4)",
    "let a = d3!, b = d4! in (a + b, a - b)",
    "sorted(2d3!!)",
    "sequence(2, 1/d3!)",
    "let a = d3! in (a, 1/a) given a > 1",
    "def t(n) = if d2 = 1 then (d3!, n) else (n, d2); t(1) + (1, d2)",
    "def f = let r = d4! in if r = 1 then f else (r, r % 2); f"};

START_TEST(statistics_of_tuples_agree_with_deep_ones) {
    static const char command[] =
        "dicecalc -q '%s' --stats --digits 6 %s | grep -E 'mean|varian|median|corr'";
    char *deep = dice_copy_string(shell(command, TUPLES[_i], "--depth 30").out);
    assert_contains(deep, "correlation");
    ck_assert_str_eq(shell(command, TUPLES[_i], "").out, deep);
    dice_free(deep);
}
END_TEST

/* Each command's output, with a space for each tab and line end. */
static const char *const ANSWERS[][2] = {
    {"'d10!>=2' --mean", "55"},
    {"'d6!' --sum 61.. --exact", "1/60466176"},
    {"'d6!' --sum 60", "0"},
    /* No shallow level has this event. */
    {"'(if 4d6!! > 5d6! then 12d6!! else 5#geometric(1/3)) // 6 // 6' --sum 30..",
     "3.87421370573178e-120"},
    /* Its truncations are far slower than its chain, which gives 49438553/121226245. */
    {"'let a = 3d6!!, b = 2d6!! in (nth(a,1) > nth(b,1)) + (nth(a,2) > nth(b,2))' --sum 2",
     "0.407820542490613"},
    {"'1000d6!' --sum 4200", "0.0038672747024227"},
    /* These two come from tables that are rounded. The second is (9/11)^8. */
    {"'20d6! - 20d6! + d1' --quantile 0.9999999999995", "183"},
    {"'8d{0:9, 1, 3}!>0' --sum 0 --digits 6", "0.200816"},
    {"'dF!(-1)' --mean", "0"},
    /* By p(n) = (p(n - 2) + ... + p(n - 100)) / 100. No truncation is quick here. */
    {"'d100!>=2' --sum 3000 --digits 10", "0.0001083427099"},
    /* At depth 40 it has the same digits. */
    {"'100d10!!kh30' --mean", "329.244180418018"},
    {"'d6! > d8!' --sum 1 --exact", "235323/663551"},
    {"'{d8!, d6!}kh1' --mean --exact", "21494566/3317755"},
    {"'d6! % 6' --exact", "1 1/5 2 1/5 3 1/5 4 1/5 5 1/5"},
    {"'abs(d6! - 3)' --mean --exact", "11/5"},
    {"'d6! - d6!' --sum 0 --exact", "1/7"},
    {"'d6! * d6!' --mean --exact", "441/25"},
    {"'product(2d6!!)' --mean --exact", "441/25"},
    {"'geometric(1/2)^2' --mean --exact", "6"},
    /* All of 682 kinds within 5000 draws, by inclusion and exclusion. */
    {"'each(i in 1..682, geometric(i/682))' --sum ..5000", "0.640634531089442"},
    {"'10d10!!kh5' --mean", "44.8910968719081"},
    {"'let r = 5d10!>=8 in count(r, 10)' --sum 0 --exact", "16807/32768"},
    {"'let r = 5d10!>=8 in count(r, >=8) - count(r, 1)' --mean --exact", "10/7"},
    {"'geometric(min(3, d6!)/4)' --mean --exact", "17/9"},
    {"'let x = geometric(1/4) in x - x' --exact", "0 1"},
    {"'sorted(3d4!) = sorted(2d4)' --exact", "0 1"},
    {"'let x = geometric(1/2) in x given x % 2 = 0' --mean --exact", "8/3"},
    {"'geometric(1/2)%1000' --rows 500..501 --digits 5", "500 3.0549e-151 501 1.5275e-151"},
    {"'geometric(1/2)' --sum 9000000000000000000 --places 3", "0.000"},
    /* Outcomes that are not small whole numbers. */
    {"'d6!/2' --rows 5/2..4 --exact", "5/2 1/6 7/2 1/36 4 1/36"},
    {"'1/d6!' --sum ..0.1 --exact", "1/12"},
    {"'1/geometric(1/2)' --mean", "0.693147180559945"},
    {"'2^geometric(1/2)' --sum 1024.. --exact", "1/512"},
    {"'2^geometric(1/2)' --sum 2^100.. --digits 5", "1.5777e-30"},
    {"'d{0.5, 1}!' --mean --exact", "3/2"},
    {"'d{1, 2*10^18}!' --quantile 0.99", "12000000000000000001"},
    {"'mean(d6!) + 1' --exact", "26/5 1"},
    {"'(geometric(1/2), 1)' --sum '(100, 1)' --digits 5", "7.8886e-31"},
    {"'sorted(1d2!)' --exact | head -2", "(1) 1/2 (2, 1) 1/4"},
    {"'if d2 = 1 then \"miss\" else geometric(1/2)' --sum 3..", "0.125"},
    /* Ends, and the mode of a long sum. */
    {"'100d6! - 100d6!' --stats | grep -E '^(min|max|mode)'", "min -inf max inf mode 0"},
    {"'min(d6!, 1000)' --stats | grep ^max", "max 1000"},
    {"'1000d6!' --stats | grep ^mode", "mode 4197"},
    {"'2^d6!' --stats | grep -E '^(min|max|mean|median)'", "min 2 max inf mean undefined median 8"},
    {"'1.1^d6!' --stats | grep -E '^(skew|kurt)'", "skewness 38.2284008084071 kurtosis undefined"},
    {"'(d4! - 2) * d3!' --stats | grep -E '^(min|max|median)'", "min -inf max inf median 0"},
    {"'if d20 > 1 then 12d6!!kh5 else 0' --stats --digits 3 | grep ^max", "max inf"},
    {"'let x = d6! in let y = (0 given x < 5) in x + y' --stats | grep ^max", "max 4"},
    {"'1/d6!' --format json --digits 3 | grep -o 'unlisted[^}]*'",
     "unlisted\":true,\"exact\":null,\"decimal\":\"7.6e-18\""},
    /* E[x^2] is 21/5 squared plus the variance 266/25, and E[z^x] = (z + ... + z^5) / (6 - z^6). */
    {"'let x = d6! in x*x' --mean --exact", "707/25"},
    {"'1.1^d6!' --mean --exact", "6715610/4228439"},
    /* This row is 10^-430 above a tie, by the sum over the divisors of 6554. */
    {"'d20! * d20!' | grep ^6554", "6554 3.90625122070313e-12"},
    /* The least of 440 is above 0 with the chance (3/4)^440, and above 1 with 2^-440. */
    {"'lowest(440#(d4! - 1))' --mean", "1.06403494762142e-55"},
    {"'highest(runs(sequence(10, d6!)))' --stats --digits 3 | head -n 2", "min 1 max 10"},
    /* Steps of a recursion. */
    {"'def f(x) = let r = d2! in if r > x then 1 + f(r) else 0; f(0)' --mean --digits 5", "1.3842"},
    {"'def f = if d6! > d8! then 1 else 1 + f; f' --mean --exact", "663551/235323"},
    {"'def f(h) = if h <= 0 then 0 else 1 + f(h - geometric(1/2)); f(201)' --mean --exact", "101"},
    {"'def f(t) = if t >= 9 then t else f(t + geometric(1/2)); f(0)' --mean", "10"},
    {"'def f(t) = if t >= 9 then t else if d2 = 1 then f(t) else f(t + geometric(1/2)); f(0)' "
     "--mean",
     "10"},
    {"'def f = if d2 = 1 then 0 else d6! * d6! + f; f' --sum 1 --exact", "1/144"},
    {"'def f = if d2 = 1 then d6! - d6! else f; f' --sum 0", "0.142857142857143"},
    {"'def f = if 1/geometric(1/2) > 1/geometric(1/2) then 1 else 1 + f; f' --mean", "3"},
    /* From a sum of exact fractions, to 400 explosions. */
    {"'each(i in 1..6, geometric(i/6))' --variance --exact", "3899/100"},
    {"'each(i in 1..6, geometric(i/6))' --sum 7 --exact", "25/648"},
    {"'each(i in 1..600, geometric(i/600))' --mean", "4184.98705318176"},
    {"'floor(1.1^d6!)' --mean", "1.20993591534088"},
    {"'floor(1.3^d6!)' --mean --digits 9", "9.47506675"},
    /* The mean of d20! is 210/19, and that of d100! is 5050/99. */
    {"'(d20!)d(d100!)' --mean --exact", "9485/33"},
    {"'(d20!)d(d100! + 1 - 0*d2) + 0*max(d20!*d20!, 9)' --mean", "292.950558213716"},
    {"'def f(x) = if x >= 100 then x else f(x + d6!); f(0)' --stats --digits 3 | head -n 2",
     "min 100 max inf"},
    /* What only seems to leave its domain. */
    {"'let x = d6! * d6! in if x != 5 then 1/(x - 5) else 0' --sum 0", "0.0555555555555556"},
    {"'let a = d3!, b = d3! in if a > b then (a - b - 1)d2 + a else 0' --sum 0", "0.625"},
    {"'if d6! > d8! then 1/(2*d6 - 7) else 0' --sum 2", "0"},
    {"'1/(2*(d6! - d6!) + 1)' --sum 1", "0.142857142857143"},
    {"'let x = d6! - d6! in if x = 0 then 0 else 1/x' --sum 0", "0.142857142857143"}};

START_TEST(unbounded_rolls_answer) {
    const struct outcome outcome =
        shell("dicecalc -q %s | tr '\\t\\n' '  ' | sed 's/ $//'", ANSWERS[_i][0]);
    ck_assert_msg(strcmp(outcome.out, ANSWERS[_i][1]) == 0, "%s: %.200s %.200s", ANSWERS[_i][0],
                  outcome.out, outcome.err);
}
END_TEST

#define RISKY "def g = if d3 = 1 then h else d6; def h = h; "

static const char *const REFUSALS[][2] = {
    {"'d1!'", "never ends"},
    {"'d6!' --counts", "--depth"},
    {"'(10 - geometric(1/100))d6' --mean", "negative"},
    {"'(10^9 - geometric(1/2))d6' --sum 3", "negative"},
    {"'1000//(geometric(1/2) - 1000)' --mean", "can be 0"},
    {"'1/(d6! - d8! + 10^6)' --mean", "can be 0"},
    {"'let x = geometric(1/2) in d(300 - x)' --mean", "no faces"},
    {"'if geometric(1/2) > 10^9 then d0 else 1'", "no faces"},
    {"'let x = geometric(1/2) in if x % 2 = 0 then 1/(x - 500) else 0' --mean", "can be 0"},
    {"'chance(geometric(1/2)/1000)' --mean", "probability"},
    {"'draw(d6!, deck{1..200})' --mean", "min("},
    {"'let x = d6! in if x % 2 = 0 then 1/(x - 10^6) else 0' --mean", "can be 0"},
    {"'let a = d6!, b = d6! in if a > b then (b - a + 10^9)d6 + a else 0' --mean", "negative"},
    {"'if geometric(1/2) > 10^9 then d(d2 - 1) else 1'", "no faces"},
    {"'2^geometric(1/2)' --mean", "it has no mean"},
    {"'product(2d6!)' --mean", "it has no mean"},
    {"'1.2^d6!' --variance", "it has no variance"},
    {"'floor(1.4^d6!)' --mean", "may have no mean"},
    {"'floor(1.17^d6!)' --variance", "may have no variance"},
    {"'d6!^d4!' --mean", "may have no mean"},
    /* A roll of g never ends with chance 1/3, and ends on a 6 with chance 1/9. */
    {"'" RISKY "(g)!'", "this roll may never end: the chance of that is 3/8"},
    {"'" RISKY "2#((g)!) + 1' --depth 1", "this roll may never end: the chance of that is 440/729"},
    {"'" RISKY "let r = g in 1 + (g given r > 3)'",
     "this roll may never end: the chance of that is 4/9"},
    {"'1/d6!' --mean --exact", "no exact form"},
    {"'geometric(1/2)#dF' --sum 0 --exact", "no exact form"},
    {"'1/d6!' --quantile 1e-40", "too unlikely to list"}};

START_TEST(refusals_say_why) {
    const struct outcome outcome = shell("dicecalc %s", REFUSALS[_i][0]);
    ck_assert_msg(outcome.status == 2 && strstr(outcome.err, REFUSALS[_i][1]), "%s: %d, %.200s",
                  REFUSALS[_i][0], outcome.status, outcome.err);
}
END_TEST

/* A table in decimals comes from bounds, and one with fractions beside them from the chain. */
START_TEST(tables_print_the_digits_of_exact_rows) {
    static const char *const rolls[] = {"'60d6!' --rows ..330",
                                        "'60d6!' --at-most --rows 70..300",
                                        "'9d8!!kh4'",
                                        "'3d6!/2 - d4!' --at-least",
                                        "'d4! * (d3! - 1) + d2'",
                                        "'d16!>=2' --rows 500..900",
                                        "'3d20!>=2' --rows ..2000",
                                        "'3 * 2d{1:10^90, 2..60, 61:10^-90}!>=2' --rows ..3000"};
    char *rounded = dice_copy_string(shell("dicecalc %s", rolls[_i]).out);
    ck_assert_uint_gt(strlen(rounded), 1000);
    ck_assert_str_eq(
        rounded,
        shell("dicecalc %s --decimal --exact | cut -f 2 > b; dicecalc %s | cut -f 1 | paste - b",
              rolls[_i], rolls[_i])
            .out);
    dice_free(rounded);
}
END_TEST

/* A kept sum is cut as a whole, a sum of very many dice is found only within its window, and a loop
 * takes truncated steps. */
static const char *const CUT_ROLLS[] = {
    "'12d6!!kh8' --stats | grep -v max",
    "'10d4!!dl2 - 9d6!!kh7' --rows -60..60",
    "'9d{0,1,3}!!kh7' --at-least --rows ..60",
    "'(d6!)d(d6!)' --rows ..60",
    "'let n = d2 in (d6!)d{1,2,n*10^6}' --rows ..12",
    "'let n = d6! in (n + d6!)d{0,2,6}' --at-least --rows ..60",
    "'def f(a, b) = if b <= 0 then a else if a <= 0 then 0 else f(a - d6!, b - d8!); f(6, 5)' "
    "--stats | grep -v min",
    "'def f(a, b) = if b <= 0 then a - b else g(a - d6!, b); def g(a, b) = if a <= 0 then a / 2 "
    "else f(a, b - d8!); f(9, 7)' --rows -9..9"};

START_TEST(rolls_with_a_ceiling_agree_with_deep_ones) {
    char *deep = dice_copy_string(shell("dicecalc -q --digits 9 --depth 24 %s", CUT_ROLLS[_i]).out);
    ck_assert_uint_gt(strlen(deep), 100);
    ck_assert_str_eq(shell("dicecalc -q --digits 9 %s", CUT_ROLLS[_i]).out, deep);
    dice_free(deep);
}
END_TEST

/* The recurrence takes only bare dice, so the rows of the first roll come from its chain. */
START_TEST(a_long_sum_has_the_rows_of_its_chain) {
    static const char *const dice[] = {"d6!", "d{0:3, 2, 5:2, 7}!>4", "d4!<3"};
    char *rows =
        dice_copy_string(shell("dicecalc -q '20#(%s + 0)' --exact --rows ..150", dice[_i]).out);
    ck_assert_uint_gt(strlen(rows), 1000);
    ck_assert_str_eq(shell("dicecalc -q '20%s' --exact --rows ..150", dice[_i]).out, rows);
    dice_free(rows);
}
END_TEST

/* On its own a sum is left to its generating function. In max() it needs a table. */
START_TEST(a_sum_truncated_as_a_whole_keeps_its_digits) {
    static const char *const sums[][2] = {{"200d6!", "1400"},
                                          {"60d6!p", "500"},
                                          {"300dF!", "-150"},
                                          {"300dF!(-1)", "-260"},
                                          {"90d{-2,1,3}!(-2)", "9"},
                                          {"150d10!cs>=8", "110"},
                                          {"(200#geometric(1/3))", "1000"},
                                          {"3000d2!cs2", "3300"}};
    const char *sum = sums[_i][0];
    for (int above = 0; above < 2; above++) {
        const char *before = above ? "" : "..";
        const char *after = above ? ".." : "";
        char *alone = dice_copy_string(
            shell("dicecalc '%s' --sum=%s%s%s", sum, before, sums[_i][1], after).out);
        ck_assert_uint_gt(strlen(alone), 0);
        ck_assert_str_eq(
            shell("dicecalc 'max(%s, -9999)' --sum=%s%s%s", sum, before, sums[_i][1], after).out,
            alone);
        dice_free(alone);
    }
}
END_TEST

/* 101 and 307 are prime, so they are products with the chances 2/6^18 and 2/6^53. */
START_TEST(a_sparse_table_says_what_it_leaves_out) {
    const struct outcome outcome = shell("dicecalc 'd6! * d6! - 1'");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "below 10^-20");
    assert_contains(outcome.out, "\n100\t1.96928");
    assert_dicecalc_prints("'d6! * d6! - 1' --rows 306..306 --digits 3 -q", "306\t1.15e-41\n");
    assert_dicecalc_prints("'d6! * d6!' --digits 3 -q | grep '^307'", "307\t1.15e-41\n");
}
END_TEST

struct asker {
    const dice_roll *roll;
    int64_t first;
    bool right;
};

/* Two dice make 6k + 2 with k explosions and two ones, or with one fewer and three ways to make 8.
 */
static void *ask_far_rows(void *data) {
    struct asker *asker = data;
    dice_context *own = dice_context_new();
    mpq_t chance, expected;
    mpq_inits(chance, expected, NULL);
    asker->right = true;
    for (int64_t k = asker->first; asker->right && k < 400; k += k / 4 + 1) {
        set_i64(mpq_numref(expected), k + 1 + k * 6 * 3);
        mpz_ui_pow_ui(mpq_denref(expected), 6, to_ulong(k + 2));
        mpq_canonicalize(expected);
        asker->right =
            dice_roll_probability(chance, asker->roll, 6 * k + 2, 6 * k + 2, own) == DICE_OK &&
            mpq_equal(chance, expected);
    }
    mpq_clears(chance, expected, NULL);
    dice_context_free(own);
    mpfr_free_cache();
    return NULL;
}

START_TEST(threads_may_share_an_unbounded_roll) {
    enum { THREADS = 4 };
    dice_roll *roll = parsed("2d6!");
    struct asker askers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        askers[i] = (struct asker){roll, i, false};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, ask_far_rows, &askers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        ck_assert(pthread_join(threads[i], NULL) == 0 && askers[i].right);
    dice_roll_free(roll);
}
END_TEST

START_TEST(no_possible_sum_is_passed_over) {
    dice_roll *roll = parsed("d6! * d6!");
    bool found = false;
    int64_t sum = 0;
    ck_assert_int_eq(dice_roll_next_sum(&found, &sum, roll, 307, context), DICE_OK);
    ck_assert(found && sum == 307);
    dice_roll_free(roll);
    roll = parsed("geometric(1/2) % 1000");
    ck_assert_int_eq(dice_roll_next_sum(&found, &sum, roll, 500, context), DICE_OK);
    ck_assert(found && sum == 500);
    dice_roll_free(roll);
}
END_TEST

/* A body for f(x) in which each # is a call's name. It stops with a chance of 7/8 or more. */
static void put_body(struct text *text, int depth) {
    static const char *const ends[] = {"x",         "d3",          "#(x)", "#((x + d2) % 3)",
                                       "#(d3 - 1)", "1 + #(2 - x)"};
    static const char *const forms[] = {"if d3 > x then @ else @",
                                        "let r = d3 in r - 1 + @",
                                        "@ + d{0,2}",
                                        "x + @",
                                        "@ given d4 > x",
                                        "geometric(x/8 + 3/4) + @",
                                        "@ + (x)d2 + 1",
                                        "let t = 9d3 in if count(t, 3) = 1 then @ else @"};
    text_char(text, '(');
    for (const char *c = depth > 0 ? forms[random_below(COUNT_OF(forms))]
                                   : ends[random_below(COUNT_OF(ends))];
         *c; c++) {
        if (*c == '@')
            put_body(text, (int)random_below((uint64_t)depth));
        else
            text_char(text, *c);
    }
    text_char(text, ')');
}

/* With `bounded`, a wait is cut off after 25 trials. */
static void put_definition(struct text *text, int number, const char *body, int callee,
                           bool bounded) {
    static const char wait[] = "geometric(x/8 + 3/4)";
    dice_text_printf(text, "def f%d(x) = if d8 > 1 then x - 1 else ", number);
    for (; *body; body++) {
        if (*body == '#') {
            dice_text_printf(text, "f%d", callee);
        } else if (bounded && strncmp(body, wait, strlen(wait)) == 0) {
            text_put(text, "(d{0:6+x, 1:2-x}!!1 + 1)");
            body += strlen(wait) - 1;
        } else {
            text_char(text, *body);
        }
    }
    text_put(text, "; ");
}

/* The reference is a ladder of definitions with no recursion, which is cut off after 8^-16. */
START_TEST(random_recursions_match_their_unrolling) {
    enum { RUNGS = 16, LADDER_BITS = 36 };
    struct bounds bounds;
    mpq_t claim, truth;
    dice_bounds_init(&bounds);
    mpq_inits(claim, truth, NULL);
    for (int round = 0; round < 25; round++) {
        struct text body = {0};
        struct text texts[2] = {{0}, {0}};
        put_body(&body, 3);
        put_definition(&texts[0], 0, dice_text_string(&body), 0, false);
        for (int i = 0; i < RUNGS; i++)
            put_definition(&texts[1], i, dice_text_string(&body), i + 1, true);
        dice_text_printf(&texts[1], "def f%d(x) = 0; ", RUNGS);
        dice_roll *rolls[2];
        for (int i = 0; i < 2; i++) {
            text_put(&texts[i], "f0(1)");
            rolls[i] = solved(dice_text_string(&texts[i]), NEED_FRACTIONS, 24);
            ck_assert_msg(rolls[i], "%s: %s", dice_text_string(&body), dice_message(context));
        }
        for (int64_t sum = -1; sum < 8; sum++) {
            ck_assert(exact_chance(claim, rolls[0], event_between(sum, sum)) &&
                      exact_chance(truth, rolls[1], event_between(sum, sum)));
            dice_bounds_set_q(&bounds, claim);
            ck_assert_msg(is_near(&bounds, truth, LADDER_BITS), "%s", dice_text_string(&body));
        }
        ck_assert(dice_roll_statistic(claim, rolls[0], DICE_STAT_VARIANCE, context) == DICE_OK &&
                  dice_roll_statistic(truth, rolls[1], DICE_STAT_VARIANCE, context) == DICE_OK);
        dice_bounds_set_q(&bounds, claim);
        ck_assert_msg(is_near(&bounds, truth, LADDER_BITS - 8), "%s", dice_text_string(&body));
        for (int i = 0; i < 2; i++) {
            dice_roll_free(rolls[i]);
            dice_text_free(&texts[i]);
        }
        dice_text_free(&body);
    }
    mpq_clears(claim, truth, NULL);
    dice_bounds_clear(&bounds);
}
END_TEST

Suite *unbounded_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("unbounded", &tests);
    tcase_add_test(tests, endless_explosions_agree_with_deep_ones);
    tcase_add_loop_test(tests, keeps_and_counts_of_endless_throws_are_exact, 0,
                        COUNT_OF(EXACT_LEAVES));
    tcase_add_test(tests, rows_stay_exact_after_rising_operations);
    tcase_add_test(tests, sums_comparisons_and_remainders_are_exact);
    tcase_add_loop_test(tests, further_rolls_are_exact, 0, COUNT_OF(FURTHER_ROLLS));
    tcase_add_loop_test(tests, moments_of_products_and_powers_are_exact, 0,
                        COUNT_OF(NONLINEAR_ROLLS));
    tcase_add_loop_test(tests, moments_are_bounded_by_a_norm, 0, COUNT_OF(BOUNDED_MOMENTS));
    tcase_add_loop_test(tests, statistics_of_tuples_agree_with_deep_ones, 0, COUNT_OF(TUPLES));
    tcase_add_loop_test(tests, unbounded_rolls_answer, 0, COUNT_OF(ANSWERS));
    tcase_add_loop_test(tests, refusals_say_why, 0, COUNT_OF(REFUSALS));
    tcase_add_loop_test(tests, tables_print_the_digits_of_exact_rows, 0, 8);
    tcase_add_loop_test(tests, rolls_with_a_ceiling_agree_with_deep_ones, 0, COUNT_OF(CUT_ROLLS));
    tcase_add_loop_test(tests, a_long_sum_has_the_rows_of_its_chain, 0, 3);
    tcase_add_loop_test(tests, a_sum_truncated_as_a_whole_keeps_its_digits, 0, 8);
    tcase_add_test(tests, a_sparse_table_says_what_it_leaves_out);
    tcase_add_test(tests, threads_may_share_an_unbounded_roll);
    tcase_add_test(tests, no_possible_sum_is_passed_over);
    tcase_add_test(tests, random_recursions_match_their_unrolling);
    return suite;
}
