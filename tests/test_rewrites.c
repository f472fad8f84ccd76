/* Rewrites, arrays and the rules for moments change no result: each against plain loops. */
#include "suites.h"

#include "chances.h"
#include "eval/parts.h"
#include "lang/lang.h"
#include "model/rewrite.h"
#include "plan/methods.h"

/* Each outcome and its chance, a line each. */
static char *table_of(const struct model *model, enum visiting visiting) {
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    evaluator.visiting = visiting;
    struct pmf *pmf = dice_evaluate(model->root, &evaluator);
    struct text table = {0};
    struct item *rows = pmf ? dice_pmf_sorted(pmf, &evaluator) : NULL;
    mpq_t chance;
    mpq_init(chance);
    for (size_t i = 0; pmf && i < pmf->dist->length; i++) {
        char digits[200];
        set_fraction(chance, pmf->dist->weights[rows[i].count], pmf->dist->total);
        gmp_snprintf(digits, sizeof digits, " %Qd\n", chance);
        dice_value_print(&table, &evaluator.store, model->texts, rows[i].value, STYLE_NOTATION);
        text_put(&table, digits);
    }
    text_put(&table, pmf ? "" : "an error");
    mpq_clear(chance);
    dice_free(rows);
    dice_pmf_release(pmf, &evaluator);
    dice_evaluator_free(&evaluator);
    return dice_text_release(&table);
}

static void check_against_plain_loops(const char *text) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, text, NULL, context), "%s: %s", text,
                  dice_message(context));
    const struct model *simplified = dice_model_simplified(model);
    char *tables[] = {table_of(model, VISIT_ALL), table_of(model, VISIT_NONE),
                      table_of(simplified, VISIT_NONE)};
    ck_assert_msg(strcmp(tables[0], tables[1]) == 0, "%s: wrong as it is written", text);
    ck_assert_msg(strcmp(tables[0], tables[2]) == 0, "%s: wrong once it is rewritten", text);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        dice_free(tables[i]);
    dice_model_free(simplified);
    dice_model_free(model);
}

/* In a form, each $ is a smaller one. The first `leaves` have none. */
static void put_body(struct text *out, const char *const *forms, size_t leaves, size_t count,
                     unsigned height) {
    for (const char *at = forms[random_below(height > 0 ? count : leaves)]; *at; at++) {
        if (*at == '$')
            put_body(out, forms, leaves, count, height - 1);
        else
            text_char(out, *at);
    }
}

static void check_bodies(const char *const *heads, size_t head_count, const char *const *forms,
                         size_t leaves, size_t count) {
    for (int i = 0; i < 600; i++) {
        struct text text = {0};
        text_put(&text, heads[random_below(head_count)]);
        put_body(&text, forms, leaves, count, 1 + (unsigned)random_below(3));
        check_against_plain_loops(dice_text_string(&text));
        dice_text_free(&text);
    }
}

START_TEST(arithmetic_on_names_matches_plain_loops) {
    static const char *const heads[] = {"def f(a, b) = a*a - b; let x = d5, y = d40-20 in ",
                                        "def f(a, b) = a - b; let x = 2d4-5, y = 3d7 in ",
                                        "def f(a, b) = a*b; let x = d3/2, y = (d18-9)/3 in ",
                                        "def f(a, b) = b; let x = d3*2^61, y = d300-99 in ",
                                        "def f(a, b) = a % 7 * b; let x = 2d9-8, y = d17/2 in "};
    static const char *const forms[] = {"x",
                                        "y",
                                        "y",
                                        "3",
                                        "(x - y)",
                                        "($ + $)",
                                        "($ - $)",
                                        "($ * $)",
                                        "($ / 4)",
                                        "($ // 3)",
                                        "($ % 5)",
                                        "($ % -3)",
                                        "($ // $)",
                                        "($ % $)",
                                        "($ ^ 2)",
                                        "round($ / 2)",
                                        "ceil($)",
                                        "abs($)",
                                        "(-$)",
                                        "(not $)",
                                        "min($, $)",
                                        "max($, $)",
                                        "($ < $)",
                                        "($ >= $)",
                                        "((x - y) = $)",
                                        "(x > y)",
                                        "(($ < y) and ($ != x))",
                                        "((y > $) or (x < $))",
                                        "(if $ > y then $ else $)",
                                        "f($, $)",
                                        "(let z = $ in z*z + y)"};
    check_bodies(heads, COUNT_OF(heads), forms, 5, COUNT_OF(forms));
}
END_TEST

/* Many of these depend only on the sum or the difference of the names, or choose between them. */
START_TEST(comparisons_moved_inwards_match_plain_loops) {
    static const char *const heads[] = {"3 < ", "5/2 >= ", "2 = ", "let k = d3 in k > "};
    static const char *const forms[] = {"d6",
                                        "4",
                                        "(d5 / 2)",
                                        "(d2)d3",
                                        "max($, $)",
                                        "min($, $, $)",
                                        "max(min($, $), $)",
                                        "abs($ - 3)",
                                        "(7 - $)",
                                        "($ // 2)",
                                        "($ * $)",
                                        "(1 / ($ - 1))",
                                        "(let g = d3 in $ given g > 1)",
                                        "(if d3 = 1 then $ else $)",
                                        "(let x = $ in x*x - $)",
                                        "(let r = 3d3 in count(r, 1) * highest(r) + $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 4, COUNT_OF(forms));
    check_against_plain_loops("let a = d1200, b = d5 in a % b + b");
    check_against_plain_loops("d1200 * (d5 - 2) > 700");
}
END_TEST

START_TEST(names_that_move_together_match_plain_loops) {
    static const char *const heads[] = {
        "let x = d5, y = 2d3 in ", "let x = d4/2, z = d6, y = -z in ",
        "def f(x, y) = if x < y then x else y; let x = d4, y = d5 in f(x, y) - "};
    static const char *const forms[] = {"x",
                                        "y",
                                        "(x - y)",
                                        "(max(x, y) - min(y, x + 1))",
                                        "(2*x > y*2 + 1)",
                                        "(-x - y)",
                                        "($ - $)",
                                        "($ + $)",
                                        "(3 * $)",
                                        "($ * $)",
                                        "abs($)",
                                        "min($, $)",
                                        "($ >= $)",
                                        "(floor(abs($)) % 3)d2",
                                        "(x + d4 > $)",
                                        "(d5 <= $)",
                                        "($ != d(2*x + 1))",
                                        "($ = 7 - d3 - y + d2)",
                                        "(let w = $ in w - $)",
                                        "($ given x != y + 1)",
                                        "(if x > y then x else y)",
                                        "(if x <= y + 1 then y + 1 else x)",
                                        "(if y >= x then x else y)",
                                        "(if x = y then x else y)",
                                        "(if x < y then $ else $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 6, COUNT_OF(forms));
}
END_TEST

/* Most of these only compare their names. The last two forms tell more than that. */
START_TEST(ranked_names_match_plain_loops) {
    static const char *const heads[] = {"let x = d9, y = 2d4, z = d{2, 5:3, 7..11} in ",
                                        "let x = d12/2, y = d6, z = d8 - 1/2 in ",
                                        "let w = d2, x = d8, y = d8, z = (w)d4 in "};
    static const char *const forms[] = {"(x < y)",
                                        "(y = z)",
                                        "(max(x, y) >= z and z != x)",
                                        "(x > min(y, z))",
                                        "($ + 2*$)",
                                        "($ and $)",
                                        "((if $ then x else y) <= z)",
                                        "(let m = max(y, z) in (m > x) + $)",
                                        "(if z > y then d2 else $)",
                                        "($ given x != z)",
                                        "(x > $)",
                                        "(if $ then x else 0)"};
    check_bodies(heads, COUNT_OF(heads), forms, 4, COUNT_OF(forms));
    check_against_plain_loops(
        "let a = d7, b = d7, c = d7, e = d6 + 1 in (a < b, b = c, c >= e, e > a)");
}
END_TEST

START_TEST(quotients_of_names_match_plain_loops) {
    static const char *const heads[] = {"let x = d17, y = d18/2 in ",
                                        "let x = 2*d17 - 17, y = -d16 in ",
                                        "let x = d17, y = d16 - 5 in "};
    static const char *const forms[] = {"(x/y > 1)",
                                        "(y/(x + y/3) <= 0.4)",
                                        "x",
                                        "y",
                                        "(-2/3)",
                                        "($/$ > $)",
                                        "($/y = x/$)",
                                        "floor($/y + $/x)",
                                        "(abs($/x - 1) < 0.5)",
                                        "round(min($/y, 2) % (3/x) * 5)",
                                        "((if x > 4 then $/y else $)^2 > 2)",
                                        "(x/y and $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 5, COUNT_OF(forms));
}
END_TEST

START_TEST(names_are_eliminated_through_conditions_and_products) {
    static const char *const heads[] = {
        "let a = d3, b = d4, c = d3-2, e = d20 in ",
        "let a = d3-1, b = (a)d2, c = 6/d2, e = 2d9 in ",
        "let a = d3, b = (let z = d4 in z given z > 1), c = d(a), e = d17 in "};
    static const char *const forms[] = {"a",
                                        "b",
                                        "c",
                                        "(a < b)",
                                        "(b > c)",
                                        "(c + 9 <= e)",
                                        "(e = a * 5)",
                                        "(b * c)",
                                        "($ * $ * $)",
                                        "($ + $ - $)",
                                        "min($, $, $)",
                                        "max($, $, $)",
                                        "(($ > a) and ($ < e) and (b != $))",
                                        "(($ = b) or (c > $) or ($ > e))",
                                        "($ given $ >= c)",
                                        "($ given e > $)",
                                        "(if $ > 2 then $ else $)",
                                        "(if d2 = 1 then $ else 6 / $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 8, COUNT_OF(forms));
}
END_TEST

START_TEST(linear_names_and_trials_match_plain_loops) {
    static const char *const heads[] = {"def f(n) = if d2 = 1 then (n)d3 else 1; let a = f(2) in ",
                                        "let a = 2d3 in ", "let a = d4/2 - 1 in ",
                                        "let a = (let z = d4 in z given z > 1) in "};
    static const char *const forms[] = {"a",
                                        "a",
                                        "d3",
                                        "2",
                                        "($ + $)",
                                        "($ - $ + a)",
                                        "(-$)",
                                        "(3 * $)",
                                        "($ * 2)",
                                        "(0.5 * $ / 3)",
                                        "($ * $)",
                                        "binomial($, 1/3)",
                                        "binomial(abs(2 * $), 1/2)",
                                        "($ > $)",
                                        "(a + $ = 2 * a)"};
    check_bodies(heads, COUNT_OF(heads), forms, 4, COUNT_OF(forms));
}
END_TEST

#define TWO "def two(a, b) = (let s = d2 in s * s + a, b + d2); "

START_TEST(calls_and_tuples_written_out_match_plain_loops) {
    static const char *const heads[] = {
        "def f(a, b) = a - b; def g(a, b) = let s = d2 + a in s * s + b; " TWO "let x = d3 in ",
        "def f(a, b) = if a > b then a else d2; def g(a, b) = f(b, a) + f(a, 1); " TWO
        "let x = d3 in ",
        ("def f(a, b) = (a given a > b - 3); def g(a, b) = let s = a, t = s % b in t + (let z = d2 "
         "in z * z); " TWO "let x = d3 in ")};
    static const char *const forms[] = {
        "x",
        "d3",
        "2",
        "f($, $)",
        "g($, $)",
        "($ + $)",
        "(let (x, y) = ($, $) in x * y + $)",
        "(let t = ($, d2), (p, q) = t in (t = (1, 1)) + p - q)",
        "(let t = ($, $), (p, q, s) = t in p)",
        "(let t = (d2, $) in 3)",
        "(let t = (d3, d2, $) in t[3] - t[1] * t[3] + x)",
        "(let t = ($, d2) in t[2] + t[3])",
        "(let t = sequence(3, f(x, d2)) in t[1] - t[3] * t[1])",
        "(let t = ($, d2) in t[1] + t[d2])",
        "(let y = d2, (p, q) = two($, y), t = two(p, 2) in t[1] * q - t[2] + y)"};
    check_bodies(heads, COUNT_OF(heads), forms, 3, COUNT_OF(forms));
}
END_TEST

START_TEST(sums_over_dice_match_plain_loops) {
    static const char *const heads[] = {"let r = 4d5 in ",
                                        "let r = (d3-1)d4 in ",
                                        "let r = pool(2d4, pool((d2)d3, 1d2!)) in ",
                                        "let r = 2d3! in ",
                                        "let r = 3d{-1, 0.5, 3:2} in ",
                                        "let r = draw(3, deck{1..4:2}) in "};
    static const char *const forms[] = {"count(r, >= 3)",
                                        "count(r, 1)",
                                        "count(r)",
                                        "(r + 0)",
                                        "(only(r, odd) * 2)",
                                        "2",
                                        "d3",
                                        "nth(r, 1)",
                                        "($ + $)",
                                        "($ - $ + $)",
                                        "($ - $)",
                                        "(-$)",
                                        "(3 * $)",
                                        "($ / 2)",
                                        "($ > $)",
                                        "($ <= $)"};
    dice_set_depth(2, context);
    check_bodies(heads, COUNT_OF(heads), forms, 8, COUNT_OF(forms));
}
END_TEST

START_TEST(additive_parts_match_plain_loops) {
    static const char *const heads[] = {
        "let k = d3, r = 5d4 in ",       "let k = d3, r = 3d{-1, 0.5, 3:2} in ",
        "let k = d3, r = (k - 1)d4 in ", "let k = d3, r = pool(2d4, 0d6, 2d3) in ",
        "let k = d3, r = 2d4! in ",      "let k = d3, r = 4#(let z = d4 in z given z != 2) in "};
    static const char *const forms[] = {"(count(r, >= 3) - count(r, 1))",
                                        "(count(r, 3) > count(r, k))",
                                        "(count(r, 3) + d2 <= 2 * count(r, > 1) - 1)",
                                        "(d2 - count(r, 3) + r)",
                                        "count(r, 3)",
                                        "count(r, < k)",
                                        "(r / (count(r) + 1))",
                                        "highest(r)",
                                        "(1 - count(r, 1) + each(x in r, 6 / (x - 1)))",
                                        "($ * $)",
                                        "($ - $)",
                                        "($ = $)",
                                        "max($, $)",
                                        "(if count(r, 1) > count(r, 4) then $ else $)",
                                        "(if count(r, 1) then 0 else $)",
                                        "($ given $ > 0)",
                                        "(let s = $ in s * s + $)",
                                        "(let s = $, t = $ in s - t > count(r, s))",
                                        "(let s = $, t = $ in if s > t then s - t else 0)",
                                        "(let q = r in count(q, 4) - count(q, 2) + $)"};
    dice_set_depth(1, context);
    check_bodies(heads, COUNT_OF(heads), forms, 9, COUNT_OF(forms));
}
END_TEST

START_TEST(dice_rolled_for_each_hit_match_plain_loops) {
    static const char *const heads[] = {"let r = 3d4 in ", "let r = pool(1d4, (d2)d3) in ",
                                        "let r = 2d{0, 2.5, 3, 4} in ", "let r = 1d2!, k = d2 in ",
                                        "let r = draw(2, 1..4) in "};
    static const char *const forms[] = {"count(r, >= 3)",
                                        "count(r, 2)",
                                        "(count(r, > 2) - count(r, 3..4))",
                                        "(count(r, >= 3) - count(r, > 2))",
                                        "(count(r, <= 3) - count(r, < 3))",
                                        "(count(r, 2..3) - count(r, >= 3))",
                                        "(count(r) - count(r, odd))",
                                        "(count(r, 4) - count(r, != 4))",
                                        "($ + $)",
                                        "($ + 1)",
                                        "(2 * $)",
                                        "(d2 * $)",
                                        "(($)d3cs>=2 + count(r, 4))",
                                        "(($)d2 - count(r, 1))",
                                        "count(($)d2, count(r, 1))",
                                        "binomial($, 1/3)",
                                        "($)#(d2 + count(r, 1))",
                                        "(let h = count(r, > 1), c = count(r, 4) in (h - c)d2 + $)",
                                        "(let h = ($)d2cs2 in h * h + count(r, 1))",
                                        "($ > $)"};
    dice_set_depth(1, context);
    check_bodies(heads, COUNT_OF(heads), forms, 8, COUNT_OF(forms));
}
END_TEST

START_TEST(conditions_over_arrays_match_plain_loops) {
    static const char *const heads[] = {"let x = d18, y = d20 - 3 in ",
                                        "let x = d3, y = d40 / 2 in ",
                                        "let x = (let z = d20 in z given z > 2), y = 2d10 in "};
    static const char *const forms[] = {"x * y",
                                        "max(x, y) / 3",
                                        "60 // (x - y)",
                                        "(if x > y then \"a\" else y)",
                                        "(y - 2^63 - 2)",
                                        "($) given x != y",
                                        "($) given x + y > 30",
                                        "($) given (x * y) % 7",
                                        "($) given x > 99 * y"};
    check_bodies(heads, COUNT_OF(heads), forms, 5, COUNT_OF(forms));
}
END_TEST

START_TEST(texts_and_tuples_over_arrays_match_plain_loops) {
    static const char *const heads[] = {"let y = d40 - 20 in ", "let x = d18, y = 2d10 in ",
                                        "let x = d3, y = d20 / 2 in ", "let y = d20 * 2^58 in "};
    static const char *const forms[] = {"\"a\"",
                                        "\"b\"",
                                        "-y",
                                        "(1, 2)",
                                        "(if y > 7 then $ else $)",
                                        "(if y % 3 then $ else $)",
                                        "(if (if y > 3 then y else $) then 1 else $)",
                                        "(1 + (if y > 3 then y else $))",
                                        "(let z = $ in if y < 12 then z else $)",
                                        "(let x = d17 in if x > y then $ else $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 4, COUNT_OF(forms));
}
END_TEST

START_TEST(names_used_together_match_plain_loops) {
    static const char *const heads[] = {
        "let a = d4, b = d4, c = d4, e = d2 in ", "let e = d2, a = d3 - e, b = d5 / 2, c = 2d3 in ",
        "let a = d3, b = d(a), c = d4, e = d2 in ", "let a = d3, e = d3, b = d3, c = d3 in "};
    static const char *const forms[] = {"(a + b + c)",
                                        "(a + b + c - min(a, b, c))",
                                        "(e - c - a + max(b, c, a) - b)",
                                        "max(c, 2, b, a)",
                                        "min(a, b, c)",
                                        "min(a, b, c, e)",
                                        "(a + b - c)",
                                        "max(a, b, b)",
                                        "(a * b * c)",
                                        "($ - $)",
                                        "($ * $)",
                                        "min(a, $, c, b)",
                                        "(a + $ + b + c)",
                                        "(if $ > 3 then $ else d2)"};
    check_bodies(heads, COUNT_OF(heads), forms, 9, COUNT_OF(forms));
}
END_TEST

START_TEST(remainders_of_copies_match_plain_loops) {
    static const char *const heads[] = {"let m = 3, n = 13 in ", "let m = d4 - 2, n = 9 + d3 in ",
                                        "let m = d2 * 3/2, n = 12 in "};
    static const char *const forms[] = {"((n)d3 % m)",
                                        "(product((n)d{-1, 2, 5}) % (4 * m))",
                                        "((n)d{0.5, 1} % m)",
                                        "(product(9d{1, 3, 2^62}) % 10 * 2)",
                                        "((n)#(let z = d4 in z given z > 2) % m % 2)",
                                        "(30d{-2, 7} % -4 = 0)",
                                        "((d4 - (n)d3 * (2 + product(9d2))) % m)",
                                        "(((n)d3 * (d2 / 2)) % m)"};
    for (size_t head = 0; head < COUNT_OF(heads); head++) {
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            struct text text = {0};
            text_put(&text, heads[head]);
            text_put(&text, forms[form]);
            check_against_plain_loops(dice_text_string(&text));
            dice_text_free(&text);
        }
    }
}
END_TEST

START_TEST(parts_of_summed_tuples_match_plain_loops) {
    static const char *const heads[] = {
        "let (a, b, c) = 4#d{(1, 0, 0), (0, 1, 0.5), (2, 1, 1)} in ",
        "let (a, b, c) = 3#(let x = d3 in (x, x = 2, -1)) - pool(2#(d2, 0, 1), 0#(1, 1, 1)) in ",
        "let k = d3, (a, b, c) = (k)#(d2, k, (let z = d3 in z given z > 1)) in ",
        "let (a, b, c) = (d2)#(d2, d2, 1) in "};
    static const char *const forms[] = {"a",
                                        "((a)d2 + (c)d3)",
                                        "(a - 2 * b)",
                                        "(a + b + c)",
                                        "(a > b)",
                                        "(c - 1)",
                                        "d2",
                                        "($ + $)",
                                        "($ * $)",
                                        "($ <= $)",
                                        "(-$ * 3)",
                                        "(if $ then $ else $)",
                                        "(let s = $ in s * s - c)"};
    check_bodies(heads, COUNT_OF(heads), forms, 7, COUNT_OF(forms));
}
END_TEST

START_TEST(both_ends_match_plain_loops) {
    static const char *const heads[] = {"let r = 4d7 in ",
                                        "let r = 5d{1:3, 2, 4:3, 5:2, 9} in ",
                                        "let r = 3#(d9/2) in ",
                                        "let r = draw(4, deck{1..9}) in ",
                                        "let r = draw(5, deck{1:4, 2..6:2, 8}) in ",
                                        "let r = draw(8, deck{1..11}) in "};
    static const char *const forms[] = {
        "highest(r)", "lowest(r)", "nth(r, 1)", "count(lowest(r, 1), even)",
        "($ - $)",    "($ * $)",   "($ > 3)",   "max($, d3)"};
    check_bodies(heads, COUNT_OF(heads), forms, 4, COUNT_OF(forms));
}
END_TEST

START_TEST(places_read_in_turn_match_plain_loops) {
    static const char *const heads[] = {"let t = sequence(3, d3), u = sequence(4, d2) in ",
                                        "let n = d2, t = sequence(3, d(n + 1)/2), u = sequence(3, "
                                        "(let z = d3 in z given z > n)) in "};
    static const char *const forms[] = {"each(i in 1..3, i * t[i])",
                                        "each(i in 2..3, t[i] > u[i])",
                                        "count(each(i in 1..3, t[i] * t[i] - u[i] + d2), 2)",
                                        "each(i in 2..3, t[i] - t[i - 1])",
                                        "each(i in deck{1..2:2}, t[i])",
                                        "highest(each(i in 1..3, each(j in 1..2, t[i] * u[j])))",
                                        "each(i in 1..4, t[i])",
                                        "t[1]",
                                        "d2",
                                        "($ + $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 9, COUNT_OF(forms));
}
END_TEST

START_TEST(filtered_dice_match_plain_loops) {
    static const char *const readings[][2] = {
        {"", ""},
        {"count(", ")"},
        {"let r = ", " in r"},
        {"highest(", ", 2)"},
        {"count(distinct(", "))"},
        {"let r = ", " in count(r) * 2 - count(only(r, even))"}};
    static const char *const throws[] = {"only(4d5, >2)",
                                         "each(x in only(3d4, odd), x*x - 2)",
                                         "only(each(x in pool(2d3, 2d4), x - 2), !=1)",
                                         "only((d3)d4, 2..3)",
                                         "each(x in only(6d4, >1), x + d2)",
                                         "only(each(x in only(7d3, >3), d(x)), >1)",
                                         "only(each(x in only((d3 + 3)d4, !=2), d(x)), odd)",
                                         "pool(2d3, only(3d4, >2), {d2})",
                                         "each(x in pool(3d3kh2, 1..2), d(x))",
                                         "(let q = 3d4 in pool(only(q, >1), (count(q, 1))d4))",
                                         "each(x in pool(2d3, 3d2), x/2)",
                                         "each(x in only(3d3, >1), d(x))"};
    for (size_t i = 0; i < COUNT_OF(readings) * COUNT_OF(throws); i++) {
        struct text text = {0};
        dice_text_printf(&text, "%s%s%s", readings[i % COUNT_OF(readings)][0],
                         throws[i / COUNT_OF(readings)], readings[i % COUNT_OF(readings)][1]);
        check_against_plain_loops(dice_text_string(&text));
        dice_text_free(&text);
    }
}
END_TEST

START_TEST(rolls_for_each_value_match_plain_loops) {
    static const char *const heads[] = {"let n = d3 - 1, q = deck{1:2, 3:n} in ",
                                        "let n = d2, q = only(1..3, > 2 * n - 1) in "};
    static const char *const forms[] = {"each(i in q, d3)",
                                        "each(i in q, d(i) + n)",
                                        "count(each(i in 1..3, d(i + 1)), 2)",
                                        "highest(each(i in q, d(i) / 2), 2)",
                                        "nth(pool(each(i in 1..3, d(i)), 2d2), 2)",
                                        "product(each(i in q, d(i)))",
                                        "straight(each(i in 1..3, d3))",
                                        "count(distinct(each(i in pool(q, 2..4), d(i + 1))))",
                                        "each(i in q, (let z = d3 in z given z != i))",
                                        "each(i in 1..2, $ + i)",
                                        "($ - $)"};
    check_bodies(heads, COUNT_OF(heads), forms, 9, COUNT_OF(forms));
}
END_TEST

/* A sum around the count hides it from the rewrite. */
START_TEST(regrouped_copies_keep_their_chances) {
    static const char *const rolls[][2] = {
        {"200d2", "d2"},          {"(7^2)d6cs>=3", "d6cs>=4f1"}, {"(200d2cs2)d3cs3", "#(d2/2)"},
        {"200d2!cs2", "d{-1,1}"}, {"200d4cs4", "#(d2 - 2)"},     {"(2^3)d2!", "d2"}};
    const char *format = "dicecalc '(%s%s)%s + 0#d2!' --depth 2 --exact >table && cksum <table";
    char *plain = dice_copy_string(shell(format, rolls[_i][0], " + 0", rolls[_i][1]).out);
    ck_assert_uint_gt(strlen(plain), 10);
    ck_assert_str_eq(plain, shell(format, rolls[_i][0], "", rolls[_i][1]).out);
    dice_free(plain);
}
END_TEST

/* abs() hides that the name is a count. */
START_TEST(terms_of_a_rolled_count_are_summed_for_each_unit) {
    static const char *const counts[] = {"d4", "3d3cs>=2", "binomial(3, 1/3)", "(d2)d2",
                                         "(d2 > 1)"};
    static const char *const bodies[] = {
        "(n)d3 + 2*n - 1", "n/2 - (2*n)d2cs2 + d2", "(n)d4 > 2*n",  "binomial(n, 1/4) + (n)d2 - n",
        "(n)d3 + n*n",     "(n)d(n + 1) + n",       "(n)d3 + n*d2", "(n + 1)d2 - n"};
    const char *format = "dicecalc 'let n = %s(%s) in %s' --exact -q";
    for (size_t i = 0; i < COUNT_OF(counts) * COUNT_OF(bodies); i++) {
        const char *count = counts[i % COUNT_OF(counts)];
        const char *body = bodies[i / COUNT_OF(counts)];
        char *plain = dice_copy_string(shell(format, "abs", count, body).out);
        ck_assert_msg(*plain && strcmp(plain, shell(format, "", count, body).out) == 0, "%s of %s",
                      body, count);
        dice_free(plain);
    }
}
END_TEST

/* A condition that is rolled, though to no effect, leaves the recursion to its chain. */
START_TEST(recursions_that_only_add_match_their_chains) {
    static const char *const bodies[] = {"d6 + f(n - 1)",
                                         "f(n - 1) - 2 * f(n - 2) + n",
                                         "2#f(n // 2) - d(n)",
                                         "4d3kh2 / 2 + f(n - 3)",
                                         "(d4 > n % 3) * d2 + f(n - 1)",
                                         "f(n - 1) / 2 + d2",
                                         "g(n) + f(n - 2)",
                                         "let k = n - 1 in if k % 2 then f(k) + d{0, 5} else -f(k)",
                                         "max(d3, f(n - 1)) + d2",
                                         "0#f(n - 1) + (n)d2cs2"};
    static const char *const roots[] = {"f(7)", "f(6) > f(5) + d4", "3#f(4) - f(0) / 3"};
    const char *format = "dicecalc 'def g(m) = if m < 3 then d2 else d3 + g(m - 2); def f(n) = if "
                         "n <= 0%s then d3 else %s; %s' --exact -q";
    for (size_t i = 0; i < COUNT_OF(bodies) * COUNT_OF(roots); i++) {
        const char *body = bodies[i % COUNT_OF(bodies)];
        const char *root = roots[i / COUNT_OF(bodies)];
        char *chain = dice_copy_string(shell(format, " * d2", body, root).out);
        ck_assert_msg(*chain && strcmp(chain, shell(format, "", body, root).out) == 0, "%s in %s",
                      body, root);
        dice_free(chain);
    }
    assert_dicecalc_prints("'def f(n) = if n < 2 then d2 else f(n-1) + f(n-2); f(60)' --quantile 1",
                           "5009461563922\n");
}
END_TEST

START_TEST(totals_less_keeps_match_plain_loops) {
    static const char *const heads[] = {"let r = 4d4 in ",
                                        "let r = (d4 - 1)d3 in ",
                                        "let r = 2d5 in ",
                                        "let r = 2d3! in ",
                                        "let r = 3d{-1, 0.5, 3:2} in ",
                                        "let r = pool(2d3, {d4, 2}, (d2 - 1)d2) in ",
                                        "let r = {d3, d5} in ",
                                        "let r = 4d3kh2 in "};
    static const char *const forms[] = {"(r - highest(r))",
                                        "(lowest(r, 2) - r + d3)",
                                        "(2 + r - highest(r, 2) - lowest(r))",
                                        "(r - lowest(r) - lowest(r, 2))",
                                        "(r + highest(r) - lowest(r))",
                                        "(r - highest(r, 3) + r)",
                                        "(r - highest(r, 3))",
                                        "d3",
                                        "(d2 - $)",
                                        "(let low = lowest(r), s = $ in s + r - low)",
                                        "($ > 3)",
                                        "($ - $)"};
    dice_set_depth(2, context);
    check_bodies(heads, COUNT_OF(heads), forms, 8, COUNT_OF(forms));
}
END_TEST

/* Counts come from the table of the roll as it is written. */
static void check_moments_against_table(const char *text) {
    static const enum need needs[] = {NEED_FRACTIONS, NEED_VARIANCE, NEED_MEAN};
    dice_roll *table = solved(text, NEED_COUNTS, 1);
    mpq_t expected, found;
    mpq_inits(expected, found, NULL);
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const dice_statistic moment = needs[i] == NEED_MEAN ? DICE_STAT_MEAN : DICE_STAT_VARIANCE;
        dice_roll *roll = solved(text, needs[i], 1);
        ck_assert_int_eq(dice_roll_statistic(expected, table, moment, context), DICE_OK);
        ck_assert_int_eq(dice_roll_statistic(found, roll, moment, context), DICE_OK);
        ck_assert_msg(mpq_equal(expected, found), "%s: wrong for need %d", text, (int)needs[i]);
        dice_roll_free(roll);
    }
    mpq_clears(expected, found, NULL);
    dice_roll_free(table);
}

START_TEST(moments_of_polynomials_match_tables) {
    static const char *const heads[] = {"let x = d7, y = 2d4 - 5 in ",
                                        "let x = d6/3, y = 3d3kh2 in ", "let x = d5, y = x*d3 in "};
    static const char *const forms[] = {"x",
                                        "y",
                                        "d2",
                                        "3",
                                        "($ + $)",
                                        "($ - $)",
                                        "($ * $)",
                                        "($ / 4)",
                                        "($ ^ 2)",
                                        "(-$)",
                                        "(x*y)",
                                        "max($, y)",
                                        "(if d2 = 1 then $ else $)",
                                        "(if x > 1 then $ else $)",
                                        "(let z = $ in z*z - x)",
                                        "($ / (y*y + 1))",
                                        "((let z = d2 in z*z)#($))"};
    for (int i = 0; i < 400; i++) {
        struct text text = {0};
        text_put(&text, heads[random_below(COUNT_OF(heads))]);
        put_body(&text, forms, 4, COUNT_OF(forms), 1 + (unsigned)random_below(2));
        check_moments_against_table(dice_text_string(&text));
        dice_text_free(&text);
    }
}
END_TEST

START_TEST(moments_of_rolled_amounts_match_tables) {
    static const char *const heads[] = {"let x = d3 + 1 in ", "let x = d{2, 5} in ",
                                        "let x = 2d2, y = d(x) in y * "};
    static const char *const forms[] = {"d(x)",
                                        "(x - 2)d(x - 1)",
                                        "(2*x - d3)d2cs2",
                                        "binomial(x, 1/3)",
                                        "(5 - x)d2",
                                        "count(2d3, x)",
                                        "x",
                                        "(x)#($)",
                                        "($ - $)",
                                        "($ * $)",
                                        "(if d2 = 1 then $ else 0)"};
    for (int i = 0; i < 200; i++) {
        struct text text = {0};
        text_put(&text, heads[random_below(COUNT_OF(heads))]);
        text_put(&text, "(0 + ");
        put_body(&text, forms, 7, COUNT_OF(forms), 1);
        text_put(&text, ")");
        check_moments_against_table(dice_text_string(&text));
        dice_text_free(&text);
    }
}
END_TEST

/* The argument `a` is often an accumulator, and the calls are often in products. */
START_TEST(moments_of_recursions_match_tables) {
    static const char *const ends[] = {"a",   "a",   "a + d2", "1",     "d3 - a",
                                       "2*a", "a*a", "a > n",  "a > 3", "min(a + d3, 2 + a)"};
    static const char *const forms[] = {"f(n-1, a + 1)",
                                        "f(n-1, a + d3)",
                                        "f(n - d2, a - n/2)",
                                        "f(n-1, 2)",
                                        "f(n-1, a*d2 + 1)",
                                        "f(n-1, max(a, d2!))",
                                        "a",
                                        "(d2 + $)",
                                        "(d3 * $)",
                                        "($ + $)",
                                        "($ * f(n-2, 1))",
                                        "($ / d2)",
                                        "(let x = $ in x + (x + d2)/2)",
                                        "(let r = 3d2 in count(r, 2) - count(r, 1) + $)",
                                        "(2 - $)",
                                        "((d2)#($))",
                                        "(if d3 = 1 then $ else $)",
                                        "(if a > 2 then $ else $)",
                                        "max($, 3)",
                                        "f(n-1, max(a + d2, d3 + a))",
                                        "(if a + d2 > 1 + a then $ else $)",
                                        "(let k = a + d2 in (k - a)d2 + $)",
                                        "(let k = d2 in f(n - k, a + k) + k)"};
    for (int i = 0; i < 400; i++) {
        struct text text = {0};
        dice_text_printf(&text, "def f(n, a) = if n <= 0 then %s else ",
                         ends[random_below(COUNT_OF(ends))]);
        put_body(&text, forms, 7, COUNT_OF(forms), (unsigned)random_below(3));
        text_put(&text, "; f(2, d2)");
        check_moments_against_table(dice_text_string(&text));
        dice_text_free(&text);
    }
}
END_TEST

/* The other side has no recursion: h calls g, which calls f. */
START_TEST(dice_named_for_one_step_match_plain_calls) {
    static const char *const rolls[] = {"x = 2d4, y = 1d3", "x = 3d4, y = (n)d3",
                                        "x = 2d2, y = (x)d2", "x = 2d3, y = highest(x, 1)"};
    static const char *const steps[] = {"highest(x) > lowest(y)", "x * y % 3", "x + n",
                                        "if x > y then d3 else n", "pool(x, y)"};
    static const char *const rests[][2] = {{"k + ", "(n - 1)"},
                                           {"d2 * ", "(n - 1 - (k > 1))"},
                                           {"if k > 1 then x else 2 * ", "(n - 1)"},
                                           {"let j = k * k in j - ", "(n - 1)"}};
    for (size_t i = 0; i < COUNT_OF(rolls) * COUNT_OF(steps); i++) {
        struct text body = {0};
        dice_text_printf(&body, "(n) = if n <= 0 then d2 else let %s, k = %s in %s",
                         rolls[i % COUNT_OF(rolls)], steps[i / COUNT_OF(rolls)], rests[_i][0]);
        const char *start = dice_text_string(&body);
        const char *end = rests[_i][1];
        struct text plain = {0};
        text_put(&plain, shell("dicecalc --exact 'def f(n) = d2; def g%sf%s; def h%sg%s; h(2)'",
                               start, end, start, end)
                             .out);
        ck_assert_msg(strchr(dice_text_string(&plain), '/'), "%s: no table", start);
        ck_assert_str_eq(shell("dicecalc --exact 'def f%sf%s; f(2)'", start, end).out,
                         dice_text_string(&plain));
        dice_text_free(&plain);
        dice_text_free(&body);
    }
}
END_TEST

static size_t count_plain_calls(const struct node *node) {
    size_t count = node->kind == NODE_CALL && !node->definition->cycle;
    for (size_t i = 0; i < node->count; i++)
        count += count_plain_calls(node->operands[i]);
    return count;
}

/* Written out, the round would be worked out for each state, and not for each pair of counts. */
START_TEST(a_recursion_keeps_the_calls_that_its_states_share) {
    struct model *model = NULL;
    ck_assert(dice_model_read(&model,
                              "def lost(a, b) = highest((a)d6) > highest((b)d6);"
                              "def left(a, b) = if a = 0 or b = 0 then a - b else"
                              "  let k = lost(min(a, 3), min(b, 2)) in left(a - 1 + k, b - k);"
                              "left(9, 9)",
                              NULL, context));
    const struct model *simplified = dice_model_simplified(model);
    const struct node *call = simplified->root;
    while (call->kind == NODE_LET)
        call = call->operands[1];
    ck_assert_int_eq(call->kind, NODE_CALL);
    ck_assert_uint_eq(count_plain_calls(call->definition->body), 1);
    dice_model_free(simplified);
    dice_model_free(model);
}
END_TEST

static bool is_one_call(const char *text) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, text, NULL, context), "%s", text);
    const struct model *simplified = dice_model_simplified(model);
    const bool is = simplified->root->kind == NODE_CALL;
    dice_model_free(simplified);
    dice_model_free(model);
    return is;
}

/* A sum around the call keeps the rest outside it. The last two recursions are no loops. */
START_TEST(uses_of_a_loop_move_to_its_ends) {
    static const char *const bodies[] = {
        "if n <= 0 then n else f(n - d3)",
        "let r = d4 in if r = 1 then n - d6 else f((n + r) % 7) given r != n",
        "if n < 2 then g(n + 3) - 4 else if g(n) > 1 then f(n - 1) else f(n - 2)",
        "if n <= 0 then d3 else if d2 = 1 then f(n - 1) else 1 - f(n - 2)",
        "if n <= 0 then d3 - 2 else if f(n - 2) > 0 then f(n - 1) else n"};
    static const char *const uses[][2] = {{"", " > -1"},           {"2 = ", ""},
                                          {"abs(", ")"},           {"not ", ""},
                                          {"max(0, ", ", 1) % 2"}, {"3 * ", " // 2"}};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        struct text texts[2] = {{0}, {0}};
        for (int way = 0; way < 2; way++)
            dice_text_printf(&texts[way],
                             "def g(k) = if d2 = 1 or k = 0 then k else g(k - 1); "
                             "def f(n) = %s; %s%s%s",
                             bodies[_i], uses[i][0], way ? "(f(6) + 0)" : "f(6)", uses[i][1]);
        ck_assert_int_eq(is_one_call(dice_text_string(&texts[0])), _i < 3);
        ck_assert(!is_one_call(dice_text_string(&texts[1])));
        char *table = dice_copy_string(shell("dicecalc --exact '%s'", texts[0].data).out);
        ck_assert_msg(*table, "%s", texts[0].data);
        ck_assert_str_eq(table, shell("dicecalc --exact '%s'", texts[1].data).out);
        dice_free(table);
        dice_text_free(&texts[0]);
        dice_text_free(&texts[1]);
    }
}
END_TEST

Suite *rewrites_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("rewrites", &tests);
    tcase_add_test(tests, moments_of_polynomials_match_tables);
    tcase_add_test(tests, moments_of_rolled_amounts_match_tables);
    tcase_add_test(tests, moments_of_recursions_match_tables);
    tcase_add_test(tests, arithmetic_on_names_matches_plain_loops);
    tcase_add_test(tests, comparisons_moved_inwards_match_plain_loops);
    tcase_add_test(tests, names_that_move_together_match_plain_loops);
    tcase_add_test(tests, ranked_names_match_plain_loops);
    tcase_add_test(tests, quotients_of_names_match_plain_loops);
    tcase_add_test(tests, names_are_eliminated_through_conditions_and_products);
    tcase_add_test(tests, linear_names_and_trials_match_plain_loops);
    tcase_add_test(tests, calls_and_tuples_written_out_match_plain_loops);
    tcase_add_loop_test(tests, dice_named_for_one_step_match_plain_calls, 0, 4);
    tcase_add_test(tests, a_recursion_keeps_the_calls_that_its_states_share);
    tcase_add_loop_test(tests, uses_of_a_loop_move_to_its_ends, 0, 5);
    tcase_add_test(tests, sums_over_dice_match_plain_loops);
    tcase_add_test(tests, additive_parts_match_plain_loops);
    tcase_add_test(tests, dice_rolled_for_each_hit_match_plain_loops);
    tcase_add_test(tests, conditions_over_arrays_match_plain_loops);
    tcase_add_test(tests, texts_and_tuples_over_arrays_match_plain_loops);
    tcase_add_test(tests, names_used_together_match_plain_loops);
    tcase_add_test(tests, remainders_of_copies_match_plain_loops);
    tcase_add_test(tests, parts_of_summed_tuples_match_plain_loops);
    tcase_add_test(tests, both_ends_match_plain_loops);
    tcase_add_test(tests, places_read_in_turn_match_plain_loops);
    tcase_add_test(tests, filtered_dice_match_plain_loops);
    tcase_add_test(tests, rolls_for_each_value_match_plain_loops);
    tcase_add_loop_test(tests, regrouped_copies_keep_their_chances, 0, 6);
    tcase_add_test(tests, recursions_that_only_add_match_their_chains);
    tcase_add_test(tests, terms_of_a_rolled_count_are_summed_for_each_unit);
    tcase_add_test(tests, totals_less_keeps_match_plain_loops);
    return suite;
}
