#include "suites.h"

#include "chances.h"

#define WAIT "def wait(run) = if run = 2 then 0 else 1 + wait(if d6 = 6 then run+1 else 0); "
#define COUPONS "def rest(seen) = if seen = 6 then 0 else 1 + rest(seen + (d6 > seen)); "
#define WALK "def walk(x) = if x = 0 or x = 3 then x = 3 else walk(x + 2*chance(2/3) - 1); "
#define TRAP "def f(x) = if x = 0 then f(0) else if d3 = 1 then f(0) else 5; "

/* A roll, its options, and what is printed. The values are closed forms or textbook ones. */
static const char *const ANSWERS[][3] = {
    {"def point(p) = let r = 2d6 in if r = p then 1 else if r = 7 then 0 else point(p); let r = "
     "2d6 in if r = 7 or r = 11 then 1 else if r < 4 or r = 12 then 0 else point(r)",
     "--sum 1 --exact", "244/495\n"},
    /* A table of another recursion is no reason to make one of f, which has two calls in a sum. */
    {"def w = if d2 = 1 then 0 else 1 + w; def f = if d3 = 1 then (let x = w in if x > 0 then f + "
     "f else 1) else 2; f",
     "--mean --exact", "9/4\n"},
    /* The chance that a tree of 100 levels has an open path tends to the root of p = 3/4 (2p -
       p^2). */
    {"def f(n) = if n = 0 then 1 else if d4 = 1 then 0 else f(n-1) or f(n-1); f(100)", "--mean",
     "0.666666666666667\n"},
    /* A roll-off. The ties for the lead have the chance (3n - 1) / (2 n^2), for n sides. */
    {"def f = let a = d900, b = d900, c = d900 in if a > max(b, c) or b > max(a, c) or c > max(a, "
     "b) then 1 else 1 + f; f",
     "--mean --exact", "1620000/1617301\n"},
    /* Bold play is best against the house. From 3/8 of the goal it wins with p^2 (2 - p). */
    {"def f(m) = if m = 0 or m = 128 then m/128 else best(b in 1..min(m, 128 - m), f(m + "
     "b*d{1:18, -1:19})); f(48)",
     "--mean --digits 12", "0.358201883403\n"},
    /* Against a drift of 1/37 a step, the far end is as good as never reached. */
    {"def f(n) = if n = 0 or n = 8000 then 0 else 1 + f(n + d{1:18, -1:19}); f(4000)", "--mean",
     "148000\n"},
    {WALK "walk(1)", "--counts", "0\t3\n1\t4\n"},
    {WALK "walk(1) + walk(1)", "--sum 2 --exact", "16/49\n"},
    {WALK "{walk(1), walk(1)}kh1", "--sum 0 --exact", "9/49\n"},
    {WAIT "wait(0)", "--mean --exact", "42\n"},
    {WAIT "wait(0)", "--sum ..4 --exact", "2/27\n"},
    {WAIT "wait(0) <= 4", "--exact", "0\t25/27\n1\t2/27\n"},
    {WAIT "1000#wait(0)", "--mean --exact", "42000\n"},
    {COUPONS "rest(0)", "--sum 11.. --exact", "101923/139968\n"},
    {COUPONS "rest(0)", "--quantile 0.5", "13\n"},
    {"def r(k) = if k = 6 then 0 else geometric((6-k)/6) + r(k+1); r(0)", "--sum 11.. --exact",
     "101923/139968\n"},
    {"def r(k) = if k = 6 then 0 else geometric((6-k)/6) + r(k+1); r(0)", "--mean --exact",
     "147/10\n"},
    /* Counters in definitions that call each other. With A and B the means that are still to be
       added: A = 5 (1 + B) / 6, and B = 3 (1 + (2 + A + B) / 2) / 4. */
    {"def a(n) = if d6 = 6 then n else b(n+1); def b(n) = if d4 = 4 then n else c(n+1); "
     "def c(n) = if d2 = 1 then a(n+2) else b(n); a(0)",
     "--mean --exact", "17/3\n"},
    {"def a(n) = if d6 = 6 then n else b(n+1); def b(n) = if d4 = 4 then n else a(n+1); a(0)",
     "--sum 3 --exact", "25/192\n"},
    /* Keys that are negative, that cross from one block of the index to the next, and that are far
       apart. */
    {"def f(x) = if abs(x) = 600 then 0 else 1 + f(x + d{-1, 1}); f(-1)", "--mean --exact",
     "359999\n"},
    {"def f(x) = if abs(x) = 2^62 then 0 else 1 + f(x + d{-1, 1}*2^60); f(0)", "--mean --exact",
     "16\n"},
    /* States share the table of a call by its arguments. */
    {"def hit(n) = d(n); def f(n, k) = if k = 0 then 0 else let x = hit(n + k % 2) in x + f(n, k - "
     "1); f(d2, 4)",
     "--mean --exact", "6\n"},
    {"stationary(s = 0, (s + d6!) % 40)", "--sum 7 --exact", "1/40\n"},
    /* Mutual recursion, text and tuples. */
    {"def a = if d6 = 6 then \"first\" else b; def b = if d6 = 6 then \"second\" else a; a",
     "--exact", "first\t6/11\nsecond\t5/11\n"},
    {"def a = if d6 = 6 then 1 else 1 + b; def b = if d2 = 2 then 1 else 1 + a; a",
     "--mean --exact", "22/7\n"},
    {"def f(n) = if n = 0 then (0, 0) else d{(1,0), (0,1)} + f(n-1); f(2)", "--exact",
     "(0, 2)\t1/4\n(1, 1)\t1/2\n(2, 0)\t1/4\n"},
    {"def g(n) = if n = 0 then 0 else 1 + g(n-1); def f = let r = d3 in if r = 1 then \"no\" else "
     "if r = 2 then 1 + g(2) else f; f",
     "--exact", "3\t1/2\nno\t1/2\n"},
    /* Conditions discard the whole run: the wait for a 6, if every throw is even, is 3/2. */
    {"def f = let r = d6 in (if r = 6 then 1 else 1 + f) given r % 2 = 0; f", "--mean --exact",
     "3/2\n"},
    {"def f = let r = d6 in (if r = 6 then 1 else 1 + f) given r % 2 = 0; f", "--sum 3.. --exact",
     "1/9\n"},
    {"let x = geometric(1/6) in x given x > 100", "--sum 101 --exact", "1/6\n"},
    {"let x = geometric(1/6) in x given x > 100", "--mean --exact", "106\n"},
    {"max(geometric(1/2), 3)", "--mean --exact", "13/4\n"},
    {"let x = geometric(1/2) in x given x <= 2", "--exact", "1\t2/3\n2\t1/3\n"},
    {"let x = geometric(1/2) in x given x % 2 = 0", "--mean", "2.66666666666667\n"},
    {"def f = if d2 = 1 then 1 + f else let t = 2d2 in count(t, 1) + geometric(1/2); f",
     "--mean --exact", "4\n"},
    /* Throws as arguments, and calls that are not the result. */
    {"def hits(i, left) = if i = 0 then 0 else let c = draw(1, left) in (c = i) + hits(i - 1, "
     "without(left, c)); hits(6, deck{1..6}) = 0",
     "--sum 1 --exact", "53/144\n"},
    /* Dice are removed as they show a 6, so this is the longest of 40 waits: 1 - (5/6)^k each. */
    {"def f(n) = if n = 0 then 0 else let r = (n)d6 in 1 + f(n - count(r, 6)); f(40)", "--sum ..20",
     "0.347423409138092\n"},
    {"def f(n) = if n = 0 then 0 else let r = (n)d6 in d3 - 1 + f(n - count(r, 6)); f(40)",
     "--mean", "23.9670168145374\n"},
    {"def f(n) = if n < 2 then n else f(n-1) + f(n-2); f(90)", "--exact",
     "2880067194370816120\t1\n"},
    {"def f(n) = if n = 0 then d2 else max(f(n-1), f(n-1)); f(4)", "--sum 1 --exact", "1/65536\n"},
    {"def f(n) = if n = 0 then 0 else f(n-1) - d2; f(3)", "--sum -4 --exact", "3/8\n"},
    {"def f(n) = if n = 0 then 0 else 1 + f(n-1); f(100000)", "--exact", "100000\t1\n"},
    {"def f(n) = if n = 0 then 0 else 1 - f(n-1); f(50001)", "--exact", "1\t1\n"},
    {"def f(n) = if n = 0 then d6! else max(d6!, f(n-1)); f(1)", "--depth inf --sum 13.. --exact",
     "71/1296\n"},
    {"def f(hp) = if hp <= 0 then 0 else 1 + f(hp - d2!); f(2)", "--depth inf --exact",
     "1\t1/2\n2\t1/2\n"},
    /* Fractions and losses on the way, and calls that are only linear in their means. */
    {"def f(n) = if n = 0 then 0 else 1/2 + f(n - d{0, 1}); f(1)", "--sum 3/2 --exact", "1/8\n"},
    {"def f(x) = if x >= 1 then x else f(x + d2/3); f(0)", "--exact", "1\t5/8\n4/3\t3/8\n"},
    {"def f = if d6 = 6 then 0 else f - 1; f", "--sum ..-2 --exact", "25/36\n"},
    {"def f = if d6 = 6 then 1 else 1 - f; f", "--exact", "0\t5/11\n1\t6/11\n"},
    {"def f = if d2 = 1 then d3 else -f; f", "--sum -3 --exact", "1/9\n"},
    {"def f = if d6 = 6 then 0 else f + d{-1, 1}; f", "--variance", "5\n"},
    {"def f = if d3 = 1 then 2*f else 1; f", "--mean --exact", "2\n"},
    {"def f = if d3 = 1 then f + f else 1; f", "--mean --exact", "2\n"},
    {"def f(n) = if n = 0 then 0 else 2^62 + f(n-1); f(4)", "--exact", "18446744073709551616\t1\n"},
    {"def f(n) = if n = 0 then 0 else geometric(1/2) - f(n-1); f(2)", "--sum 0 --places 9",
     "0.333333333\n"},
    {"def f(n) = if n >= 1000000+d2 then 1 else f(n+1); f(0)", "--no-limit", "1\t1\n"},
    /* Explosions and waits. */
    {"d6!", "--depth inf --mean --exact", "21/5\n"},
    {"d6!p", "--depth inf --mean --exact", "4\n"},
    {"(10^9)d6!", "--depth inf --mean --exact", "4200000000\n"},
    {"10d10!cs>=8", "--depth inf --mean --exact", "10/3\n"},
    {"3d6!kl1", "--depth inf --sum 5 --exact", "1/125\n"},
    {"{d8!, d6!}kh1", "--depth inf --sum 100.. --exact",
     "9586951629481/1033947715493982426365952\n"},
    {"{d8!, d6!}kh1", "--depth inf --mean", "6.4786477603078\n"},
    {"count(sets(1d3!), 1..3)", "--depth inf --exact", "1\t55/81\n2\t26/81\n"},
    {"{d6!, d100}kl1", "--depth inf --quantile 1", "100\n"},
    {"d6! > d8!", "--depth inf --sum 1", "0.354641919008486\n"},
    {"d6! - d6!", "--depth inf --sum 0", "0.142857142857143\n"},
    {"0 - d6!", "--depth inf --sum ..-7 --exact", "1/6\n"},
    {"let r = {d8!, d6!}kh1 in if r >= 8 then \"raise\" else if r >= 4 then \"hit\" else \"miss\"",
     "--depth inf --exact", "raise\t71/288\nhit\t163/288\nmiss\t3/16\n"},
    {"min(d6!, d8!)", "--depth inf --sum 49.. --exact", "1/440301256704\n"},
    {"5 - d6! % 6", "--depth inf", "0\t0.2\n1\t0.2\n2\t0.2\n3\t0.2\n4\t0.2\n"},
    {"let r = d6! in r - r", "--depth inf", "0\t1\n"},
    {"geometric(1/2)#dF", "--sum 0", "0.309307341415954\n"}, /* 6 / sqrt(21) - 1 */
    /* A die shows a 6 before it stops with a chance of 1/5, and k of them with 4 / 5^(k+1). */
    {"3d6!>=5kh1", "--depth inf --sum 6 --exact", "61/125\n"},
    {"let r = 3d6!>=5 in count(r, 6) >= 2", "--depth inf --sum 0 --exact", "512/625\n"},
    {"count(pool(2d6!>=5, 1d8!>=7), 6)", "--depth inf --sum 0 --exact", "8/15\n"},
    /* With a geometric number of dice, all pass a test of chance p with p / (2 - p). */
    {"highest(geometric(1/2)#d6)", "--sum ..4 --exact", "1/2\n"},
    {"count(geometric(1/2)#d6, 6)", "--sum 0 --exact", "5/7\n"},
    {"(d6!)d6cs6", "--depth inf --mean --exact", "7/10\n"},
    {"geometric(1/6)", "--sum 11.. --exact", "9765625/60466176\n"},
    {"2^geometric(1/2)", "--sum ..100 --exact", "63/64\n"},
    {"geometric(1/292201338)", "--quantile 0.5", "202538534\n"},
    {"geometric(1)", "--exact", "1\t1\n"},
    {"3*geometric(1/2)", "--sum 300 --exact", "1/1267650600228229401496703205376\n"},
    {"let n = geometric(0.999) in geometric(1/n)", "--sum 1",
     "0.99949983324995\n"}, /* -999 ln 0.999 */
    {"geometric(1/2) = geometric(1/3)", "--sum 1", "0.25\n"},
    {"def f(n) = if d6 = 6 then n else f(n + 1); f(1)", "--sum 3 --exact", "25/216\n"},
    {"def f(n) = if d6 = 6 then n*n else f(n + 1); f(1)", "--sum 9 --exact", "25/216\n"},
    {"def f(a, b) = if d2 = 1 then a > b else f(a + 2, b + 1); f(0, 1)", "--sum 1", "0.25\n"},
    /* The sum over k of 1 - P(d6! < k)^3; and each die has 0.4 successes. */
    {"def s(n, m) = if n = 0 then m else s(n-1, max(m, d6!)); s(3, 0)", "--mean --exact",
     "1473/215\n"},
    {"def s(n, t) = if n = 0 then t else s(n-1, count((t+1)d6!, >=5)); s(4, 3)", "--mean",
     "0.7264\n"},
    {"def f = if d2 = 1 then 1 + f else let t = 2d2 in count(t, 1); f", "--mean", "2\n"},
    {"def f(n, t) = if d6 = 6 then n - t else f(n + 2, t); f(1, 5)", "--mean", "6\n"},
    {"def f(n) = if n = 0 then 1 else d3*f(n-1); f(60)", "--mean --exact", "1152921504606846976\n"},
    {"def f(n) = if n = 0 then 1 else d2!*f(n-1); f(30)", "--mean --exact", "205891132094649\n"},
    /* A critical branching process: each generation adds the variance of one family, 2/3. */
    {"def g(n) = if n = 0 then 1 else (g(n-1))d{0, 1, 2}; g(300)", "--variance", "200\n"},
    {"geometric(1/2)#d6", "--mean --exact", "7\n"},
    {"geometric(1/2)#d6", "--sum 2 --exact", "13/144\n"},
    {"geometric(4e-5)", "--quantile 0.5", "17329\n"},
    {"negbinomial(3, 1/6)", "--sum 20 --exact", "14495849609375/406239826673664\n"},
    {"negbinomial(0, 1/6)", "--exact", "0\t1\n"}};

START_TEST(rolls_meet_their_closed_forms) {
    const char *const *answer = ANSWERS[_i];
    const struct outcome outcome = shell("dicecalc '%s' %s", answer[0], answer[1]);
    ck_assert_msg(outcome.status == 0 && strcmp(outcome.out, answer[2]) == 0, "%s %s: %.200s%.300s",
                  answer[0], answer[1], outcome.out, outcome.err);
}
END_TEST

static const struct {
    const char *roll, *options;
    int status;
    const char *words;
} REFUSALS[] = {
    {"def f = f; f", "", 2, "the chance of that is 1;"},
    {TRAP "f(1)", "", 2, "the chance of that is 1/3"},
    {TRAP "max(f(1), f(1))", "", 2, "the chance of that is 5/9"},
    {TRAP "2#f(1)", "", 2, "the chance of that is 5/9"},
    {TRAP "{f(1), f(1), f(1)}kh1", "", 2, "the chance of that is 19/27"},
    {TRAP "(f(1) + d2)ro6", "", 2, "this roll may never end: the chance of that is 4/9"},
    {TRAP "(f(1) + d2)rr6", "", 2, "this roll may never end: the chance of that is 1/2"},
    {TRAP "f(1) * d6!", "", 2, "this roll may never end: the chance of that is"},
    {TRAP "if geometric(1/2) % 2 then f(1) else 0", "", 2, "the chance of that is 2/9"},
    {TRAP "let r = d2 in f(1) given r = 1", "", 2, "may never end"},
    {"geometric(0)", "", 2, "never ends"},
    {"d1!", "--depth inf", 2, "never ends"},
    {"def f(n) = if d6 = 6 then n else f(n + 1 + (n > 3)); f(1)", "", 3, "argument 'n' of 'f'"},
    {"def f(n) = if d6 = 6 then n else f(2*n); f(1)", "", 3, "1 + f(...)"},
    {"def f(k, n) = if d6 = 6 then n else 2*f(k, n+1); f(3, 1)", "", 3, "argument 'n' of 'f'"},
    {"def f(n) = if d6 = 6 then n else d2*f(n+1); f(1)", "--mean", 3, "argument 'n' of 'f'"},
    {"def f(n) = if n = 0 then d3 - 2 else (f(n-1))d6; f(3)", "--mean", 2, "negative"},
    {"def f = if d6 < 6 then 1 else d2*f; f", "--variance", 2, "inside a calculation"},
    {"def f(t) = if d6 = 6 then 0 else f((t, t)); f(0)", "", 3, "argument 't' of 'f'"},
    {"def f(n) = if n = 0 then 0 else (f(n-1), 1); f(100000)", "", 3, "result of 'f'"},
    {"def f(n) = if n = 0 then 0 else f(n-1); f(9223372036854775807)", "", 3, "memory"},
    {"def f(a, b) = if a <= 0 or b <= 0 then a > 0 else f(a - d8, b - d6); f(50000, 50000)", "", 3,
     "a sample suggests"},
    {"def f(x, y) = if abs(x) = 4000 or abs(y) = 4000 then 0 else let (a, b) = d{(1,0), (-1,0), "
     "(0,1), (0,-1)} in 1 + f(x+a, y+b); f(0, 0)",
     "--mean", 3, "a sample suggests"},
    {"def f(a, b) = if a <= 0 or b <= 0 then a - b else if a + b = 30 then f(a, b) else f(a - d3, "
     "b "
     "- d3); f(60, 60)",
     "", 2, "may never end"},
    {"def f(n) = if n <= 0 then 0 else d2 + f(n - d2); f(200000)", "", 3, "of work"},
    {"def f = if d6 = 6 then 1 else 2*f; f", "", 2, "inside a calculation"},
    {"def f = if d3 = 1 then f + f else 1; f", "", 2, "inside a calculation"},
    {"def f = if d2 = 1 then f + f else 1; f", "--mean", 2, "no bound"},
    {"def f = 1 + f/2; f", "--mean", 2, "never"},
    {"def f = if d6 = 6 then 0 else f + d{-1, 1}; f", "", 2, "no least outcome and no greatest"},
    {"stationary(s = 0, s + d6!)", "", 2, "needs a finite chain"},
    {"2^geometric(1/2)", "--mean", 2, "no mean"},
    {"geometric(1/2)", "--counts", 2, "total"},
    {"geometric(1/3)", "--sum 1000000000000 --exact", 3, "needs about"}};

START_TEST(refusals_give_the_reason) {
    const struct outcome outcome =
        shell("dicecalc '%s' %s", REFUSALS[_i].roll, REFUSALS[_i].options);
    ck_assert_msg(outcome.status == REFUSALS[_i].status && strstr(outcome.err, REFUSALS[_i].words),
                  "%s: %d, %.300s", REFUSALS[_i].roll, outcome.status, outcome.err);
}
END_TEST

/* From the middle of 0..2n, with odds of 10 to 9 against, the top comes first with a chance of
 * 9^n / (9^n + 10^n), and the game lasts 19 n (1 - 2 of that) steps. */
START_TEST(a_long_walk_meets_the_gamblers_ruin) {
    mpq_t chance, expected;
    mpq_inits(chance, expected, NULL);
    mpz_ui_pow_ui(mpq_numref(expected), 9, 300);
    mpz_ui_pow_ui(mpq_denref(expected), 10, 300);
    mpz_add(mpq_denref(expected), mpq_denref(expected), mpq_numref(expected));
    dice_roll *roll =
        solved("def walk(x) = if x = 0 or x = 600 then x else walk(x + d{1:18, -1:20}); "
               "walk(300)",
               NEED_COUNTS, 0);
    ck_assert(exact_chance(chance, roll, event_between(600, 600)));
    ck_assert(mpq_equal(chance, expected));
    dice_roll_free(roll);

    roll = solved(
        "def walk(x) = if x = 0 or x = 600 then 0 else 1 + walk(x + d{1:18, -1:20}); walk(300)",
        NEED_MOMENTS, 0);
    ck_assert_int_eq(dice_roll_statistic(chance, roll, DICE_STAT_MEAN, context), DICE_OK);
    mpz_mul_si(mpq_numref(expected), mpq_numref(expected), -2);
    mpz_add(mpq_numref(expected), mpq_numref(expected), mpq_denref(expected));
    mpz_mul_ui(mpq_numref(expected), mpq_numref(expected), 19 * 300UL);
    mpq_canonicalize(expected);
    ck_assert(mpq_equal(chance, expected));
    dice_roll_free(roll);
    mpq_clears(chance, expected, NULL);
}
END_TEST

/* The denominators here pass the length at which decimals are rounded on the way. */
START_TEST(rounded_chains_print_the_digits_of_exact_ones) {
    static const char *const rolls[] = {"-f \"$SOURCE/examples/risk-battle.dice\" 'left(90, 90)'",
                                        "-f \"$SOURCE/examples/risk-battle.dice\" 'wins(90, 90)'",
                                        "-f \"$SOURCE/examples/coupons.dice\" 'collect(30)'"};
    char *rounded = dice_copy_string(shell("dicecalc %s", rolls[_i]).out);
    ck_assert_uint_gt(strlen(rounded), 20);
    ck_assert_str_eq(rounded, shell("dicecalc %s --decimal --exact | cut -f 1,2", rolls[_i]).out);
    dice_free(rounded);
}
END_TEST

/* Graphs that add nothing: with no cycle, with cycles of one state and of several, with a
 * condition, with outcomes that are no numbers, and with a component too large for one pass. */
static const char *const ABSORBED[] = {
    "def f(x, n) = if n = 0 then x else f(max(0, x + d{-1, 0, 2:10^-30}), n - 1); f(0, 40)",
    "def f(a, b) = if b <= 0 then a else if a <= 0 then -b else f(a - (d20>=11)*d8, b - "
    "(d20>=9)*d6); f(20, 20)",
    "def f(a, b, t) = if a <= 0 or b <= 0 then (a - b) / 3 else let r = d6 in if r > 3 then f(a, "
    "b, "
    "(t + r) % 4) else f(a - r*(t = 0), b - t, r); f(14, 25, 0)",
    "def f(a, b) = if a <= 0 or b <= 0 then (a, b) else let r = d7 - 1 in f(a - d3 + 1, b - r) "
    "given r != 4; f(20, 30)",
    "def f(x, y) = if abs(x) = 13 or abs(y) = 12 then x else let (a, b) = d{(1,0), (-1,0), (0,1), "
    "(0,-1):2} in f(x+a, y+b); f(0, 0)"};

START_TEST(absorption_prints_the_digits_of_exact_chains) {
    char *rounded = dice_copy_string(shell("dicecalc -q '%s'", ABSORBED[_i]).out);
    ck_assert_uint_gt(strlen(rounded), 200);
    ck_assert_msg(
        strcmp(rounded,
               shell("dicecalc -q '%s' --decimal --exact | cut -f 1,2", ABSORBED[_i]).out) == 0,
        "%s", ABSORBED[_i]);
    dice_free(rounded);
}
END_TEST

/* The mean of each has to be that of its exact table, which takes no rewrite and no rounding. */
START_TEST(means_of_functions_of_a_recursion_match_their_tables) {
    static const char *const uses[] = {"max(F, 5)",
                                       "let r = F in r given r > 0",
                                       "let r = F in r*r",
                                       "d6 * F * 2d2",
                                       "4#F",
                                       "highest((d3)#F)",
                                       "let u = F, v = F in abs(u - v) + u - v"};
    const char *format =
        "dicecalc -q 'def f(a, b) = if a <= 0 or b <= 0 then a else let x = d6, y = d5 in if x > y "
        "then f(a, b - x + y) else f(a - d5 + 1, b - d5); def F = f(16, 18); %s' %s";
    char *mean = dice_copy_string(shell(format, uses[_i], "--mean").out);
    ck_assert_uint_gt(strlen(mean), 10);
    ck_assert_str_eq(
        mean, shell(format, uses[_i], "--stats --decimal --exact | grep ^mean | cut -f 2").out);
    dice_free(mean);
}
END_TEST

/* Graphs that are solved in pairs of doubles: with many small cycles, with one that needs
 * multigrid, with three outcomes and a condition, with a chance far below the least double, with a
 * drift, and with long weights. */
START_TEST(bounded_means_print_the_digits_of_exact_ones) {
    static const char *const questions[] = {
        "'def f(a, b) = if b <= 0 then 1 else if a <= 0 then 0 else f(a - (d20>=11)*d8, b - "
        "(d20>=9)*d6); f(30, 30)' --sum 1",
        "'def f(x, y) = if abs(x) = 13 or abs(y) = 12 then 0 else let (a, b) = d{(1,0), (-1,0), "
        "(0,1), (0,-1):2} in 1 + f(x+a, y+b); f(0, 0)' --mean",
        "'def f(a, b) = if a <= 0 or b <= 0 then (a <= 0) - (b <= 0) else let r = d9 in f(a - d3, "
        "b - r) given r < 9; f(25, 50)' --sum 0",
        "'def f(x) = if x = 0 or x = 1200 then x else f(x + d{1, -1:2}); f(3)' --sum 1200",
        "'def f(x) = if x <= 0 or x >= 700 then 0 else 1 + f(x + d{9, -1:10}); f(300)' --mean",
        "'def f(n) = if n = 0 then 0 else 1 + f(n - (n)d6cs6); f(90)' --mean"};
    static const char *const precisions[] = {"", "--digits 70"};
    for (size_t i = 0; i < COUNT_OF(precisions); i++) {
        char *bounded = dice_copy_string(shell("dicecalc %s %s", questions[_i], precisions[i]).out);
        ck_assert_uint_gt(strlen(bounded), 10);
        ck_assert_str_eq(
            bounded,
            shell("dicecalc %s %s --decimal --exact | cut -f 1", questions[_i], precisions[i]).out);
        dice_free(bounded);
    }
}
END_TEST

/* A small recursion is priced whole, and a large one by a sample of its states. */
START_TEST(explain_estimates_a_recursion) {
    const char *format = "dicecalc 'def f(a, b) = if a <= 0 or b <= 0 then a > 0 else f(a - d8, b "
                         "- d6); f(%d, %d)' --explain | cut -f 4";
    const char *small = shell(format, 100, 100).out;
    assert_contains(small, " ms");
    ck_assert_ptr_null(strstr(small, "at least"));
    const char *large = shell(format, 50000, 50000).out;
    assert_contains(large, "at least");
    ck_assert_ptr_null(strstr(large, " ms"));
}
END_TEST

/* Few walks meet on these lines, but those that do stay together. The graph fits with little to
 * spare. */
START_TEST(parallel_lines_are_not_taken_for_a_large_graph) {
    assert_dicecalc_prints("'def f(k, n) = if n <= 0 then k else f(k, n - d2); f(d300, 5000)' "
                           "--mean --max-memory 250M",
                           "150.5\n");
}
END_TEST

/* The graph is large enough for readings to be cached. In each of the 120 turns, the count of a
 * face among 4d6 has the mean 2/3, so the turn adds 2/3 times the face. */
START_TEST(cached_readings_keep_to_their_arguments) {
    assert_dicecalc_prints(
        "'def turn(n) = if n = 0 then 0 else score(n % 4 + 1, n, 4d6); def score(face, n, r) = "
        "face*count(without(r, {6}), face) + turn(n - 1); turn(120)' --mean --exact",
        "200\n");
}
END_TEST

/* So deep a cap changes no digit. */
START_TEST(stationary_chains_take_unbounded_steps) {
    static const char *const chains[] = {
        "stationary(s = 0, (s*s + 2d6!) % 12)", "stationary(s = 0, min(10, max(0, s + d6! - d8!)))",
        "stationary((a, b) = (0, 0), let r = d6! in ((2*a + r) % 4, r > 6))",
        "stationary(s = 1, min((d6! + s % 2)*d6!, 50))",
        "let n = d4! in stationary(s = 0, (s*n + d6!) % 3)"};
    char *endless = dice_copy_string(shell("dicecalc '%s' --digits 12", chains[_i]).out);
    ck_assert_uint_gt(strlen(endless), 20);
    ck_assert_str_eq(endless, shell("dicecalc '%s' --digits 12 --depth 40", chains[_i]).out);
    dice_free(endless);
}
END_TEST

/* A wait on its own has a formula, and as a term of a sum it is a chain. */
/* Long weights, a cycle of several states, a least outcome below 0, a unit that is a fraction, and
 * a mean that dwarfs the deviation. */
static const char *const ROUNDED_CHAINS[] = {
    "def y(n) = if n = 0 then 0 else 1 + y((n)d{0, 1:10^9}); y(16)",
    "def y(n) = if n = 0 then -99 else (d3 - 1) / 7 + y(n - (d200 <= n)); y(200)",
    ("def y(n, s) = if n = 0 then 0 else if d(n + 5) = 1 then y(n - 1, 0) else s + y(n, 1 - s); "
     "y(150, 0)"),
    "def y(n) = if n = 0 then 0 else if d{0, 1:10^30} then 10^9 + y(n - 1) else 1 + y(n); y(20)"};

START_TEST(rounded_moments_print_the_digits_of_exact_ones) {
    static const char *const questions[] = {"--variance", "--variance --digits 60"};
    const char *roll = ROUNDED_CHAINS[_i];
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        char *rounded = dice_copy_string(shell("dicecalc '%s' %s", roll, questions[i]).out);
        ck_assert_uint_gt(strlen(rounded), 5);
        ck_assert_str_eq(
            rounded,
            shell("dicecalc '%s' %s --decimal --exact | cut -f 1", roll, questions[i]).out);
        dice_free(rounded);
    }
}
END_TEST

START_TEST(the_formula_for_a_wait_matches_its_chain) {
    static const char *const questions[] = {"",
                                            "--exact --rows ..40",
                                            "--stats",
                                            "--sum 9..30 --exact",
                                            "--sum 9..30,90..",
                                            "--at-least --rows 7..90"};
    for (int successes = 1; successes <= 7; successes += 3) {
        const char *format = "dicecalc 'negbinomial(%d, 2/7)%s' %s";
        char *formula = dice_copy_string(shell(format, successes, "", questions[_i]).out);
        ck_assert_uint_gt(strlen(formula), 10);
        ck_assert_str_eq(formula, shell(format, successes, " + 0", questions[_i]).out);
        dice_free(formula);
    }
}
END_TEST

/* The closed forms of sums against the chain of the same roll, which a call hides from them. */
START_TEST(moments_of_sums_match_those_of_chains) {
    static const char *const rolls[] = {"negbinomial(3, 2/7)", "geometric(1/3)#d4!",
                                        "(d3)d4! + geometric(1/5) - d6"};
    struct text hidden = {0};
    dice_text_printf(&hidden, "def f = if d2 = 1 then f else %s; f", rolls[_i]);
    dice_roll *both[] = {solved(rolls[_i], NEED_MOMENTS, DICE_DEPTH_ENDLESS),
                         solved(dice_text_string(&hidden), NEED_MOMENTS, DICE_DEPTH_ENDLESS)};
    static const dice_statistic moments[] = {DICE_STAT_MEAN, DICE_STAT_VARIANCE,
                                             DICE_STAT_THIRD_MOMENT, DICE_STAT_FOURTH_MOMENT};
    mpq_t values[2];
    mpq_inits(values[0], values[1], NULL);
    for (size_t k = 0; k < COUNT_OF(moments); k++) {
        for (int i = 0; i < 2; i++)
            ck_assert_int_eq(dice_roll_statistic(values[i], both[i], moments[k], context), DICE_OK);
        ck_assert(mpq_equal(values[0], values[1]));
    }
    mpq_clears(values[0], values[1], NULL);
    dice_roll_free(both[0]);
    dice_roll_free(both[1]);
    dice_text_free(&hidden);
}
END_TEST

Suite *recursion_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("recursion", &tests);
    tcase_add_loop_test(tests, rolls_meet_their_closed_forms, 0, COUNT_OF(ANSWERS));
    tcase_add_loop_test(tests, refusals_give_the_reason, 0, COUNT_OF(REFUSALS));
    tcase_add_test(tests, a_long_walk_meets_the_gamblers_ruin);
    tcase_add_loop_test(tests, rounded_moments_print_the_digits_of_exact_ones, 0,
                        COUNT_OF(ROUNDED_CHAINS));
    tcase_add_loop_test(tests, rounded_chains_print_the_digits_of_exact_ones, 0, 3);
    tcase_add_loop_test(tests, bounded_means_print_the_digits_of_exact_ones, 0, 6);
    tcase_add_loop_test(tests, absorption_prints_the_digits_of_exact_chains, 0, COUNT_OF(ABSORBED));
    tcase_add_loop_test(tests, means_of_functions_of_a_recursion_match_their_tables, 0, 7);
    tcase_add_test(tests, explain_estimates_a_recursion);
    tcase_add_test(tests, parallel_lines_are_not_taken_for_a_large_graph);
    tcase_add_test(tests, cached_readings_keep_to_their_arguments);
    tcase_add_loop_test(tests, stationary_chains_take_unbounded_steps, 0, 5);
    tcase_add_loop_test(tests, the_formula_for_a_wait_matches_its_chain, 0, 6);
    tcase_add_loop_test(tests, moments_of_sums_match_those_of_chains, 0, 3);
    return suite;
}
