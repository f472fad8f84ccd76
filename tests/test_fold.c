/* Folds against the evaluator's own enumeration of throws, and against published counts. */
#include <stdlib.h>

#include "eval/evaluator.h"
#include "eval/moments.h"
#include "fold/fold.h"
#include "lang/lang.h"
#include "model/rewrite.h"
#include "plan/methods.h"
#include "suites.h"
#include "support.h"

struct table {
    char *text; /* a line for each outcome and its count, or the error's status */
    double work;
};

/* Counts are compared as they are wherever the throws are equally likely. */
static struct table table_of_model(const struct model *model, enum visiting visiting,
                                   bool reduces) {
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    evaluator.visiting = visiting;
    struct pmf *odds = dice_evaluate(model->root, &evaluator);
    struct text text = {0};
    if (odds) {
        struct dist *dist = dice_dist_copy(odds->dist);
        if ((reduces || evaluator.work.uneven) && dist->length > 0)
            dice_dist_reduce(dist);
        struct item *rows = dice_pmf_sorted(odds, &evaluator);
        for (size_t i = 0; i < dist->length; i++) {
            char *count = mpz_get_str(NULL, 10, dist->weights[rows[i].count]);
            dice_value_print(&text, &evaluator.store, model->texts, rows[i].value, STYLE_TABLE);
            dice_text_printf(&text, " %s\n", count);
            free(count);
        }
        dice_free(rows);
        dice_dist_free(dist);
    } else {
        dice_text_printf(&text, "status %d", (int)context->status);
    }
    const struct table table = {dice_text_release(&text), evaluator.work.spent};
    dice_pmf_release(odds, &evaluator);
    dice_evaluator_free(&evaluator);
    return table;
}

static struct table table_of(const char *roll, enum visiting visiting) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, roll, NULL, context), "%s", dice_message(context));
    const struct table table = table_of_model(model, visiting, false);
    dice_model_free(model);
    return table;
}

/* Returns whether the folds saved most of the work. */
static bool compare_methods(const char *roll) {
    const struct table slow = table_of(roll, VISIT_ALL);
    const struct table fast = table_of(roll, VISIT_NONE);
    ck_assert_msg(strcmp(slow.text, fast.text) == 0, "%s\nby folds:\n%.600s\nby throws:\n%.600s",
                  roll, fast.text, slow.text);
    dice_free(slow.text);
    dice_free(fast.text);
    return 2 * fast.work < slow.work;
}

/* A grammar, in which a capital after $ stands for one of its rule's choices. The first choices
 * of a rule that can recur do not. */
struct rule {
    char name;
    size_t endings;
    const char *choices[24];
};

static const struct rule grammar[] = {
    {'K', 4, {"1", "2", "3", "0"}},
    {'N', 7, {"1", "2", "3", "4", "5", "7", "0"}},
    {'C', 6, {">=", ">", "=", "!=", "<", "<="}},
    {'X', 3, {"$N", "$C$N", "2..4"}},
    /* Some hundreds of throws. */
    {'D',
     20,
     {"5d6",
      "4d8",
      "7d4",
      "9d3",
      "3d12",
      "12d3",
      "4d{1,2:3,3,5,8:2,9}",
      "5d{-2..3}",
      "(d4+1)d5",
      "(d3-1)d12",
      "pool(2d4, 2d6, d8)",
      "pool(3d5, 2d{2,4,6}, {3})",
      "{d6, d8, 2d3, d6+1}",
      "2d4!",
      "3d5xo",
      "draw(5, deck{1..7:2})",
      "draw(4, deck{1..9, 4:3})",
      "draw(9, deck{1..5:3})",
      "each(x in 4d6, if x < 3 then d6 else x)",
      "4#2d4kh1 "}},
    {'E', 5, {"3d4", "2d6", "4d3", "2d{2..7}", "draw(3, deck{1..5:2})"}},
    {'M', 6, {"x % 3", "7 - x", "x // 2", "if x = 1 then 7 else x", "x * x - 9", "1"}},
    /* A throw made of `r`. */
    {'T',
     1,
     {"r", "r", "r", "only($T, $X)", "highest($T, $K)", "lowest($T, $K)", "pool($T)dl$K",
      "pool($T)dh$K", "distinct($T)", "matched($T, $K)", "each(x in $T, $M)", "sets($T)",
      "pool($T, $T)", "without($T, $T)", "pool($T, {2, 5})", "without(deck{1..6:2}, $T)",
      "(let q = $T in matched(q, 2))", "(if $K > 1 then $T else $T)"}},
    {'R',
     0,
     {"count($T)", "count($T, $X)", "count($T, $X)", "($T + 0)", "nth($T, $K + 1)", "straight($T)",
      "(highest($T) + 0)", "(lowest($T) + 0)", "(highest(sets($T)) + 0)", "count(sets($T), $X)",
      "nth(sets($T), $K + 1)", "count(distinct($T))", "(only(sets($T), $X) + 0)",
      "(pool($T)cs>=4f1 + 0)"}},
    {'V',
     1,
     {"$R", "$R", "($R $C $N)", "($N $C $R)", "min($R, $N)", "(if $R then $V else $V)", "(not $R)",
      "($R and $R)", "($R + d2)", "(let n = $R in (n $C $N) + 2 * (n $C $N))",
      "(let t = d3 in t + $V)", "(let s = sets($T) in count(s, 2) + 9 * highest(s))",
      "(let q = $T in count(q, $X) + 9 * highest(q))", "count($T, $R)"}},
    {'B', 0, {"$V", "($V, $V)", "($V, $V, $V)", "(sorted($T), $V)", "$V given $R $C $N"}},
    /* A throw with no name. */
    {'U',
     1,
     {"$D", "$D", "only($U, $X)", "highest($U, $K)", "lowest($U, $K)", "pool($U)dl$K",
      "distinct($U)", "matched($U, $K)", "sets($U)", "each(x in $U, $M)", "without($E, $E)",
      "pool($E, distinct($E))"}},
    {'A',
     0,
     {"$U", "count($U, $X)", "straight($U)", "straight($U) $C $N", "nth($U, $K + 1)", "sorted($U)",
      "highest(sets($U))", "highest(sets($U)) $C $N", "count(distinct($U)) $C $N",
      "count(sets($U), $X)", "sorted(sets($U))", "sorted(lowest(sets($U), $K))"}},
    {'H',
     0,
     {"sorted(sets(ranks(h)))", "straight(ranks(h)) $C $K", "count(distinct(suits(h)))",
      "highest(sets(suits(h))) >= 3", "count(ranks(h), $X)", "count(h, (2, 1))",
      "sorted(highest(h, $K))", "straight(each((a, b) in h, a + 9 * b))",
      "straight(pool(ranks(h), each(x in only(ranks(h), 1), 5)))"}},
    {'W',
     0,
     {"count(w, \"a\")", "count(only(w, != \"b\"))", "sorted(distinct(w))", "sorted(sets(w))",
      "sorted(matched(w, 3))", "highest(w)", "straight(w)", "count(w, > 1)"}},
};

static void expand(struct text *text, const char *pattern, int depth) {
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            text_char(text, *pattern);
            continue;
        }
        const struct rule *rule = grammar;
        for (pattern++; rule->name != *pattern;)
            rule++;
        size_t count = 0;
        while (rule->choices[count])
            count++;
        if (rule->endings > 0 && random_below(6) < (uint64_t)depth)
            count = rule->endings;
        expand(text, rule->choices[random_below(count)], depth + 1);
    }
}

static const struct {
    const char *pattern;
    int runs;
} families[] = {
    {"let r = $D in $B", 400},
    {"$A", 400},
    {"let r = $U in $B", 100},
    {"let a = $E, b = $E in let r = without(a, b) in ($V, nth(b, 1))", 60},
    {"let r = 8d6 in (count($T, $C$R), $V)", 40},
    {"let h = draw(4, deck{1..8:2}), r = draw(2, without(deck{1..8:2}, h)) in "
     "(count(h, $X), count($T, $X))",
     40},
    {"let k = d3 in let r = (k + 3)d5 in ($V, count(r, >= k))", 40},
    {"let h = draw(4, deck{(1,1),(1,2),(1,3),(2,1),(2,2),(2,3),(3,1),(3,2),(3,3),(4,1),(4,2):2}) "
     "in ($H, $H)",
     60},
    {"let w = 6d{\"b\", \"a\":2, 3, (1, 2), \"c\"} in ($W, $W)", 40},
};

START_TEST(folds_match_enumeration) {
    dice_set_depth(2, context);
    const int runs = families[_i].runs;
    int saved = 0;
    for (int run = 0; run < runs; run++) {
        struct text roll = {0};
        expand(&roll, families[_i].pattern, 0);
        saved += compare_methods(dice_text_string(&roll));
        dice_text_free(&roll);
    }
    ck_assert_msg(saved > runs / 10, "folds saved work on only %d of %d", saved, runs);
}
END_TEST

/* Each takes a path that the random programs are too small or too short to reach. */
static const char *const paths[] = {
    "highest(sets(14d6))",
    "count(distinct(0d6)) + count(sets(1d6)) + count(distinct(3d1))",
    "count(distinct(pool(3d12)dl2))",
    "highest(sets(5d20)) > 2",
    "let r = 14d5 in (highest(r), lowest(r))",
    "let r = 40d3 in (count(r, 1), highest(sets(r)), r)",
    "let r = 5d{1:4000000000000000000000, 2..6:3} in (straight(r), highest(r, 2))",
    "let r = 5d{-2^59, 0, 1, 2, 3, 2^59} in (r, straight(r))",
    "let r = 5d{-2^62, 0, 1, 2, 3, 2^62} in (r, straight(r))",
    "let r = pool(3d4, 3d6, 2d8) in (count(r, >= 4), highest(r, 3), count(distinct(r)))",
    "let r = pool(5d6, 0d8) in (straight(r), count(r, 7))",
    "let r = 5d6 in if count(r, 7) then each(x in r, 6 // (x - 1)) else straight(r)",
    "let r = 5d6 in each(x in only(r, > 1), 6 // (x - 1)) + straight(r)",
    "let r = 5d6 in binomial(count(r, 6), count(distinct(r)) / 6)",
    "let r = 5d6 in (count(r, 6))d4 + (let s = sets(r) in (count(s))d2)",
    "def pairs(t) = count(sets(t), 2); let r = 6d6 in (pairs(r), pairs(only(r, > 2)) > 0)",
    "let a = 5d6, b = 5d6 in (nth(a, 1) > nth(b, 1)) + (nth(a, 2) > nth(b, 2))",
    "let a = 3d6, b = pool(a, 3d6) in (straight(b), highest(a))",
    "let r = 6d6 in chance(min(count(r, 6), 5/2) / 3)",
    "let r = 6d6 in d{0, 1:min(7/2, straight(r))}",
    "let r = (3 * d2 - 3)d8 in straight(r)",
    "let r = 5d6 in 1",
    "let r = 9d6 in count(r, highest(r))",
    "let r = 9d6, s = sets(r), m = highest(s) in (count(s, m), count(r, > m))",
    "let r = 9d6 in count(highest(r, count(r, lowest(r))), > 3) + d2",
    ("let r = 9d6 in if count(r, 1) then count(r, nth(r, 2)) else (let q = only(r, > 2) in "
     "count(q, "
     "lowest(q)))"),
    "let r = (d2 + 8)d6 in (count(r, nth(r, 3)), count(r, < nth(r, 5)))",
    "let r = 6d{0.5, 1, 1.5, 3, 4.5} in (r, highest(r, 2), straight(only(r, > 1)))",
    "let r = 6#(d6/2) in (straight(r), r > 9, only(r, > 1))",
    "let r = 6#(d6 + 2^70) in (straight(r), r, lowest(r), count(sets(r), 2))",
    "let r = 6#(d6 * 2^70) in (straight(r), only(r, > 2^71))",
    "(10#(d4/2))kh4 + 4d{0.5, 1, 1.5}kh3",
    "pool(3#(d4/3), (d3)#(d5 + 2^66))dl1dh1",
    "nth(pool(3#(d4/3), (d3)#(d5/2)), 5)",
    "count(highest(6#(d6/2), 4), >= 3/2) + 10 * count(lowest(6d6, 2), odd)",
    "3d{1/2, 1, 3/2}!kh2",
    "product(pool(4d6, {d3 - 2}, (d3 - 1)#(d3/2), 2d{0, 1}))",
    "product(40d3)",
    "product(2d{1, 2, \"a\"})",
    "let h = draw(4, deck{1..6:2}) in count(h, 1) - count(draw(3, without(deck{1..6:2}, h)), < 3)",
    ("let h = draw(4, deck{1..6:2}), g = draw(3, without(deck{1..6:2}, h)) in "
     "(count(h, odd), count(draw(2, without(deck{1..6:2}, pool(h, g))), odd), count(g, 6))"),
    "let h = draw(4, deck{1..6:2}) in count(draw(3, without(deck{1..6:3}, h)), < 3)",
    "let h = draw(4, deck{1..6:2}) in count(draw(3, without(deck{1..7}, h)), < 3)",
    ("let h = draw(4, deck{1..6:2}) in sorted(sets(each(x in draw(4, without(deck{1..6:2}, h)), x "
     "% "
     "3)))"),
    "let r = 5d6, q = draw(2, r) in (count(without(r, q), > 4), count(q, 6))",
    "let r = 5d6 in count(draw(1, pool(only(r, > 3), {9})), even)",
    "let r = 5d6, q = draw(3, only(r, > 1)) in count(r, 6)",
    "let r = 7d8 in (highest(sets(r)), straight(r))",
    "let r = 7d8 in (sorted(sets(r)), straight(r), highest(r) - lowest(r))",
    "let r = 8d6 in (count(r, > 4), count(r, 1), min(highest(sets(r)), 3))",
    "let h = draw(5, deck{1..6:3}) in count(each(x in only(h, > 1), x % 3), 0)",
    "let r = 6d6 in if count(r, 1) then 0 else each(x in r, 60 / (x - 1))",
    "let r = 6d6 in if count(r, 2) then 0 else each(x in r, 60 / (x - 1))",
    "let r=(d3+4)d7 in (sorted(distinct(r)), sorted(sets(r)), highest(r), count(matched(r, 2)))",
    "let r = 7d7 in (straight(r) >= 4, count(sets(r), 2), count(r, 1) > 0, count(distinct(r)))",
    "let r = 7d7 in (straight(matched(r, 2)), highest(sets(r)))",
    "let r = 4d{1:2^20, 2:3^12, 3..9:5} in (straight(r), r)",
    "straight(9d7)",
    "straight(4d12) >= 3",
    "straight(12d4)",
    "let r = 5d{1:1e700, 2:1e600, 3..6:3} in (straight(r), r, highest(r, 2))",
};

START_TEST(each_path_matches_enumeration) {
    dice_set_depth(2, context);
    compare_methods(paths[_i]);
}
END_TEST

/* The roll as it is planned, against a visit to every throw of the roll as it is written. */
static void compare_chances(const char *roll) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, roll, NULL, context), "%s", dice_message(context));
    const struct model *simplified = dice_model_simplified(model);
    const struct table slow = table_of_model(model, VISIT_ALL, true);
    const struct table fast = table_of_model(simplified, VISIT_NONE, true);
    ck_assert_msg(strcmp(slow.text, fast.text) == 0, "%s\nrewritten:\n%.600s\nby throws:\n%.600s",
                  roll, fast.text, slow.text);
    dice_free(slow.text);
    dice_free(fast.text);
    dice_model_free(simplified);
    dice_model_free(model);
}

static const char *const hoisted[] = {
    "let r = $D in (count(r, >= d4), $V)",
    "let r = $D in if count(r, 2) then highest(r, d3) + 0 else count(r, d3)",
    "let r = if d3 = 1 then $E else if d2 = 1 then $D else $E in ($V, $V)",
    "let r = pool($E, if d3 = 1 then $E else {2, 3}) in ($V, $V)",
    "straight(only(if d3 = 1 then $E else $D, >= d3))",
    "let r = $E in (count(without(r, $E)), $V)",
    "let r = $E in (straight(pool($E, r)), count(r, d3))",
    "let r = draw($K, 4d4) in ($V, $V)",
    "draw(3, $E)",
};

START_TEST(hoisting_keeps_the_distribution) {
    dice_set_depth(1, context);
    for (int run = 0; run < 15; run++) {
        struct text roll = {0};
        expand(&roll, hoisted[_i], 0);
        compare_chances(dice_text_string(&roll));
        dice_text_free(&roll);
    }
}
END_TEST

/* Each has far too many throws to visit. */
START_TEST(phrasing_does_not_cost_a_fold) {
    static const char *const rolls[] = {
        "let r = 30d20 in count(r, highest(r))",
        "let r = 30d20 in (count(r, >= d20), count(r, 1))",
        "let r = if d2 = 1 then 30d20 else 20d20 in (highest(r), count(r, 1))",
        "let r = 12d10 in (count(without(r, 12d10)), count(r, 1))",
        "draw(5, 30d20)",
        ("let h = draw(13, cards) in count(ranks(h), 1) > count(ranks(draw(13, without(cards, "
         "h))), "
         "1)"),
        "(60#(d20/2))kh30",
        "let r = 30#(d20 + 2^70) in (r, count(r, odd))",
        "product(8d20)"};
    dice_set_limits(1e9, 5, 1e9, context);
    struct model *model = NULL;
    ck_assert(dice_model_read(&model, rolls[_i], NULL, context));
    const struct model *simplified = dice_model_simplified(model);
    const struct table table = table_of_model(simplified, VISIT_NONE, true);
    ck_assert_msg(!strstr(table.text, "status"), "%s: %s", rolls[_i], dice_message(context));
    dice_free(table.text);
    dice_model_free(simplified);
    dice_model_free(model);
}
END_TEST

/* Returns whether the roll has a mean by linearity. */
static bool compare_means(const char *roll) {
    struct model *model = NULL;
    ck_assert_msg(dice_model_read(&model, roll, NULL, context), "%s", dice_message(context));
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, model, dice_toolkit(), context);
    struct moments table;
    mpq_t mean;
    mpq_init(mean);
    dice_moments_start(&table);
    const bool found = dice_mean_by_faces(mean, model->root, &evaluator) == ATTEMPT_DONE;
    if (found) {
        evaluator.visiting = VISIT_ALL;
        ck_assert_int_eq(
            dice_moments_of_pmf(&table, dice_evaluate(model->root, &evaluator), 1, &evaluator),
            ATTEMPT_DONE);
        ck_assert_msg(mpq_equal(mean, table.raw.of[1]), "%s", roll);
    }
    dice_moments_finish(&table);
    mpq_clear(mean);
    dice_evaluator_free(&evaluator);
    dice_model_free(model);
    return found;
}

START_TEST(means_by_faces_match_enumeration) {
    static const char *const patterns[] = {"$U", "count($U, $X)", "nth($U, $K + 1)",
                                           "count(sets($U), $X)",
                                           "highest(each(x in $U, x / 2), $K)"};
    dice_set_depth(1, context);
    int found = 0;
    for (int run = 0; run < 400; run++) {
        struct text roll = {0};
        expand(&roll, patterns[random_below(COUNT_OF(patterns))], 0);
        found += compare_means(dice_text_string(&roll));
        dice_text_free(&roll);
    }
    ck_assert_int_gt(found, 100);
}
END_TEST

static void assert_table(const char *roll, const char *expected) {
    const struct table table = table_of(roll, VISIT_NONE);
    ck_assert_str_eq(table.text, expected);
    dice_free(table.text);
}

#define HAND(cards)                                                                                \
    "let h = draw(" cards ", cards), r = ranks(h), s = sets(r), "                                  \
    "run = straight(pool(r, each(x in only(r, 1), 14))) >= 5, "                                    \
    "flush = highest(sets(suits(h))) >= 5 in "

/* From high card up. Among seven cards, the 41584 straight flushes are counted as flushes here. */
START_TEST(poker_hands_have_their_known_counts) {
#define CLASSES                                                                                    \
    "if highest(s) = 4 then 7 else if highest(s) = 3 and nth(s, 2) > 1 then 6 "                    \
    "else if flush then 5 else if run then 4 else if highest(s) = 3 then 3 "                       \
    "else min(count(s, 2), 2)"
    assert_table(HAND("5") "if run and flush then 8 else " CLASSES,
                 "0 1302540\n1 1098240\n2 123552\n3 54912\n4 10200\n5 5108\n6 3744\n7 624\n8 40\n");
    assert_table(HAND("7") CLASSES, "0 23294460\n1 58627800\n2 31433400\n3 6461620\n4 6180020\n"
                                    "5 4089228\n6 3473184\n7 224848\n");
    /* With the ace low, the best run in a suit ends at the king, or lacks the card above it:
     * 4 (C(47, 2) + 8 C(46, 2)) hands. */
    assert_table("let h = draw(7, cards) in straight(each((r, s) in h, r + 20 * s)) >= 5",
                 "0 133747116\n1 37444\n");
}
END_TEST

/* A second reading keeps the first from its closed form, and the sum with 0 undoes the second. */
START_TEST(closed_forms_match_the_sweep) {
    static const char *const pairs[][2] = {
        {"highest(sets(40d9))", "let r = 40d9 in highest(sets(r)) + 0 * count(r, 1)"},
        {"highest(sets(12d30)) >= 3", "let r = 12d30 in (highest(sets(r)) + 0 * count(r, 1)) >= 3"},
        {"count(distinct(30d20))", "let r = 30d20 in count(distinct(r)) + 0 * count(r, 1)"},
        {"300d6kh5", "let r = 300d6 in highest(r, 5) + 0 * nth(r, 2)"},
        {"60d8dl9dh20", "let r = 60d8 in lowest(highest(r, 51), 31) + 0 * count(r, 1)"},
        {"let r = 20d14 in (straight(r), highest(sets(r)))",
         "let r = 20d14 in (straight(r), highest(sets(r)) + 0 * count(r, 1))"},
        {"straight(25d14)", "let r = 25d14 in straight(r) + 0 * count(r, 1)"},
        {"sorted(sets(12d15))", "let r = 12d15 in if count(r, 1) + 1 then sorted(sets(r)) else 0"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const struct table swept = table_of(pairs[i][1], VISIT_NONE);
        ck_assert_ptr_null(strstr(swept.text, "status"));
        assert_table(pairs[i][0], swept.text);
        dice_free(swept.text);
    }
}
END_TEST

static void assert_refused(const char *roll, dice_status status, double most_work) {
    const struct table table = table_of(roll, VISIT_NONE);
    assert_contains(table.text, "status");
    ck_assert_int_eq(context->status, status);
    ck_assert_msg(table.work < most_work, "%s worked for %g s", roll, table.work);
    dice_free(table.text);
}

/* Two of three dice agree in 3 s (s - 1) ways. */
START_TEST(faces_shown_need_no_table_of_the_die) {
    assert_table("count(distinct(3d10000000000))",
                 "1 10000000000\n2 299999999970000000000\n3 999999999700000000020000000000\n");
}
END_TEST

START_TEST(too_many_states_are_refused_early) {
    assert_refused("sorted(highest(100d100, 12))", DICE_OVER_LIMIT, 1);
    assert_refused("sorted(sets(300d300))", DICE_OVER_LIMIT, 1);
    assert_refused("highest(sets((10^9)d6))", DICE_OVER_LIMIT, 1);
    assert_refused("let r = 40d20 in (sorted(sets(r)), straight(r), r)", DICE_OVER_LIMIT, 1);
    assert_refused("let r = 5000d6 in count(r, 6) >= 2 and count(r, 1) >= 2", DICE_OVER_LIMIT, 1);
    assert_refused("without(400d10, 400d10)", DICE_OVER_LIMIT, 1);
    assert_refused("let r = 200d20 in (r, straight(r), count(sets(r), 2))", DICE_OVER_LIMIT, 1);
    assert_refused("let h = draw(50000, deck{1..4:50000}) in "
                   "count(h, 1) > count(draw(50000, without(deck{1..4:50000}, h)), 1)",
                   DICE_OVER_LIMIT, 1);
    assert_refused("straight((10^6)d1000)", DICE_OVER_LIMIT, 1);
    assert_refused("product(1000d6)", DICE_OVER_LIMIT, 1);
    assert_refused("draw(10000, deck{1..10:10000})", DICE_OVER_LIMIT, 1);
    dice_set_depth(9, context);
    assert_refused("sorted(30d6!)", DICE_OVER_LIMIT, 1);
}
END_TEST

START_TEST(a_wrong_kind_is_reported_however_many_throws_there_are) {
    assert_refused("straight(draw(5, cards))", DICE_BAD_INPUT, 0.01);
    assert_refused("let r = 90d{1..20, \"a\"} in if count(r, 1) then count(r, > 2) else 0",
                   DICE_BAD_INPUT, 0.01);
}
END_TEST

/* These throws need more memory to visit than the limit allows. */
START_TEST(an_error_is_not_lost_to_a_refusal) {
    dice_set_limits(1e6, 600, 1e9, context);
    assert_refused("let r = 20d6 in if count(r, 2) then 0 else each(x in r, 6 / (x - 1))",
                   DICE_BAD_INPUT, 0.01);
    assert_contains(dice_message(context), "too many throws to check");
    assert_refused("let r = 20d6 in straight(r) + each(x in r, 6 / (x - 1))", DICE_BAD_INPUT, 0.01);
}
END_TEST

Suite *fold_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("fold", &tests);
    tcase_add_loop_test(tests, folds_match_enumeration, 0, COUNT_OF(families));
    tcase_add_loop_test(tests, each_path_matches_enumeration, 0, COUNT_OF(paths));
    tcase_add_loop_test(tests, hoisting_keeps_the_distribution, 0, COUNT_OF(hoisted));
    tcase_add_loop_test(tests, phrasing_does_not_cost_a_fold, 0, 9);
    tcase_add_test(tests, means_by_faces_match_enumeration);
    tcase_add_test(tests, poker_hands_have_their_known_counts);
    tcase_add_test(tests, closed_forms_match_the_sweep);
    tcase_add_test(tests, faces_shown_need_no_table_of_the_die);
    tcase_add_test(tests, too_many_states_are_refused_early);
    tcase_add_test(tests, a_wrong_kind_is_reported_however_many_throws_there_are);
    tcase_add_test(tests, an_error_is_not_lost_to_a_refusal);
    return suite;
}
