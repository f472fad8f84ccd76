/* Many rolls in one request: lists, sweeps, unions, windows, files and outcomes with names. */
#include "suites.h"

#include "support.h"

#define BLADES                                                                                     \
    "'Blades: let r = (n)d6 in if count(r, 6) >= 2 then \"crit\" else if highest(r) = 6 then "     \
    "\"full\" else if highest(r) >= 4 then \"partial\" else \"miss\"'"
#define WAIT "'def wait = if d2 = 2 then 1 else 1 + wait; wait'"

static const char *const answers[][2] = {
    {"--sweep n=1..2 --for t=5,6 '(n)d6cs>=t' --mean --exact", "1\t1/3\t1/6\n2\t2/3\t1/3\n"},
    {"--sweep n=1 --for t=5,6 '(n)d6cs>=t' --mean --exact --decimal --header --digits 2",
     "n\tt=5 mean_exact\tt=5 mean\tt=6 mean_exact\tt=6 mean\n1\t1/3\t0.33\t1/6\t0.17\n"},
    {"--sweep n=1,2 '(n)d2' --exact --header",
     "n\tsum\texact\n1\t1\t1/2\n1\t2\t1/2\n2\t2\t1/4\n2\t3\t1/2\n2\t4\t1/4\n"},
    {"--sweep n=10..30:10,1 '(n)d6' --quantile 0.5", "10\t35\n20\t70\n30\t105\n1\t3\n"},
    {"--sweep s=4,6 'd(s)' --stats --exact | grep mean", "4\tmean\t5/2\n6\tmean\t7/2\n"},
    {"--sweep p=0.1..0.3:0.1,1/3 'chance(p)' --sum 1 --exact",
     "0.1\t1/10\n0.2\t1/5\n0.3\t3/10\n1/3\t1/3\n"},
    {"--for a=1,2 --for b=10,20 'a+b' --mean --header",
     "a=1 b=10 mean\ta=1 b=20 mean\ta=2 b=10 mean\ta=2 b=20 mean\n11\t21\t12\t22\n"},
    {"--for n=1..2 'x: n+0*k' 'n*n' --sweep k=-1 --mean --header -q",
     "k\tx n=1 mean\tn*n n=1 mean\tx n=2 mean\tn*n n=2 mean\n-1\t1\t1\t2\t4\n"},
    {"--for n=1..2 --for n=3..4 n --mean -q", "3\t4\n"},
    {"--sweep n=1,2 '(n)d2' --sum 2 --template '{n}: {count}/{total}'", "1: 1/2\n2: 1/4\n"},
    {"--sweep n=1,2 '(n)d2' --mean --template '{n} {roll} {exact} {decimal}'",
     "1 1d2 3/2 1.5\n2 2d2 3 3\n"},
    {"--sweep n=1 --for p=1/2 'binomial(n, p)' --sum 1 --exact --format json",
     "{\"sweep\":\"n\",\"rolls\":[{\"roll\":\"binomial(1, 1/2)\",\"parameters\":{\"n\":\"1\","
     "\"p\":\"1/2\"},\"total\":\"2\",\"event\":\"1\",\"rows\":[\n{\"exact\":\"1/2\"}\n]}]}\n"},

    {"2 --sum 7,11 --exact", "2/9\n"},
    {"2 --sum '12, ..3' --exact", "1/9\n"},
    {"2 --sum 5..9,7,8..10,2 --counts", "28\n"},
    {"2 --sum ..6,7.. --exact --normal --round down", "1\t1\n"},
    {"2 --rows 11.. --exact --at-most", "11\t35/36\n12\t1\n"},
    {"1 2 --rows ..2 --counts --at-least", "1\t6\t36\n2\t5\t36\n"},
    {"1 2 --rows 12..99 --counts --at-most", "12\t6\t36\n"},
    {"2 --rows 20..30 --header -q", "sum\tdecimal\n"},
    {"10^9 --rows 3500000000..3500000001 --digits 6",
     "3500000000\t7.38698e-06\n3500000001\t7.38698e-06\n"},

    {"--for n=1,2 " BLADES " --exact --header",
     "outcome\tn=1 exact\tn=2 exact\ncrit\t0\t1/36\nfull\t1/6\t5/18\npartial\t1/3\t4/9\n"
     "miss\t1/2\t1/4\n"},
    {"'d{\"a\",\"b\":2}' 'd{\"b\",\"c\",\"a\":2,3}' d2 --counts",
     "1\t0\t0\t1\n2\t0\t0\t1\n3\t0\t1\t0\na\t1\t2\t0\nb\t2\t1\t0\nc\t0\t1\t0\n"},
    {"'(d{2,10},0)' 'd{(3,-1),(3,)}' --counts",
     "(2, 0)\t1\t0\n(3)\t0\t1\n(3, -1)\t0\t1\n(10, 0)\t1\t0\n"},
    {"'d{\"=1+1\",(1,\"x\"),7}' --counts --format csv",
     "outcome,count\n7,1\n'=1+1,1\n\"(1, x)\",1\n"},
    {"'d{\"a\",(1,2),7}' --counts --format json | tail -4",
     "{\"outcome\":7,\"count\":\"1\"},\n{\"outcome\":\"a\",\"count\":\"1\"},\n"
     "{\"outcome\":[1, 2],\"count\":\"1\"}\n]}]}\n"},
    {"'d{\"a\",\"b\":3}' --template '{outcome}={percent}'", "a=25\nb=75\n"},

    {WAIT " --exact -q | sed -n '1p;$p'", "1\t1/2\n40\t1/1099511627776\n"},
    {WAIT " 2>&1 >/dev/null",
     "note: the rest, the sums above 40, has a chance of 9.09495e-13; --rows A..B goes further\n"},
    {"'let r = d6! in r - r' 2>&1", "0\t1\n"},
    {"'geometric(0.9)' -q | tail -1", "13\t9e-13\n"},
    {"'geometric(1/2)' --rows 100.. -q | sed -n '1s/\\t.*//p'", "100\n"},
    {"'geometric(1/2)' 'geometric(0.9)' --exact -q | tail -1 | cut -f1,3",
     "40\t9/10000000000000000000000000000000000000000\n"},
    {"'d6!' --depth inf --stats --exact | sed -n 2,3p", "max\tinf\nmean\t21/5\n"},

    {"2 --stats --exact --format csv --digits 3 | sed -n '1p;4p;6p'",
     "statistic,exact_numerator,exact_denominator,decimal\nmean,7,1,7\nsd,,,2.42\n"},
    {"'d2+9007199254740991' --format json 2>&1 | tail -n +2 | cut -d, -f1",
     "{\"sum\":9007199254740992\n{\"sum\":\"9007199254740993\"\n]}]}\n"},
    {"--for n=10^30,1/2 'n*d2' --mean --exact", "1500000000000000000000000000000\t3/4\n"},
    {"d3/3 d2 --at-least --exact", "1/3\t1\t1\n2/3\t2/3\t1\n1\t1/3\t1\n2\t0\t1/2\n"},
    {"'d{\"a\":2,\"b\"}' 'd{\"b\":3,\"a\",1/2}' d1 --exact",
     "1/2\t0\t1/5\t0\n1\t0\t0\t1\na\t2/3\t1/5\t0\nb\t1/3\t3/5\t0\n"},
    {"'geometric(1/2)' 'd{0.5,\"x\"}' --exact -q | sed -n '1,2p;$p'",
     "1/2\t0\t1/2\n1\t1/2\t0\nx\t0\t1/2\n"},
    {"'d{\"b\",\"a\"}' 'if (d6!) > 8 then \"a\" else \"b\"' --digits 3 -q | sort",
     "a\t0.5\t0.111\nb\t0.5\t0.889\n"},
    {"--sweep n=1..2 '(n)d6' --quantile 10%,1/2", "1\t0.1\t1\n1\t1/2\t3\n2\t0.1\t4\n2\t1/2\t7\n"},
    {"d2/2 d2 --plot | awk 'NF > 1 { print $1, $2 }'", "0.5 50%\n1 50%\n1 50%\n2 50%\n"},
    {"'d{1,1/2^70}' 'd{\"x\",1}' --plot --exact | awk 'NF > 2 { print $1 }' | grep -v '^d'",
     "1/1180591620717411303424\n1\n1\nx\n"},
    {"2d6 +3 --mean 2>&1",
     "note: 2d6 and +3 are two rolls, side by side; for one roll, quote it: '2d6 +3'\n7\t10.5\n"},
};

START_TEST(known_answers) {
    assert_dicecalc_prints(answers[_i][0], answers[_i][1]);
}
END_TEST

START_TEST(a_file_gives_rolls_and_definitions) {
    static const char file[] = "def twice(x) = x + x\nOne: twice(d2)\nd4\n";
    write_file("a.dice", file, strlen(file));
    assert_prints("dicecalc -f a.dice --mean --header", "One mean\td4 mean\n3\t2.5\n");
    assert_prints("dicecalc -f - --sweep n=1,2 'twice(n)' --mean <a.dice", "1\t2\n2\t4\n");
    assert_contains(shell("echo 'def a = 1' | dicecalc -f -").err, "has no roll");
}
END_TEST

/* Every cell of a grid is what its roll gives alone, whatever order they were solved in. */
START_TEST(a_grid_is_its_rolls_one_by_one) {
    static const char *const questions[] = {"--mean --exact", "--sum 2,4.. --exact",
                                            "--quantile 0.7"};
    const char *question = questions[_i];
    const struct outcome outcome = shell(
        "ns='%d 3 2 6 4'; for n in $ns; do printf %%s $n; for s in 4 %d; do "
        "printf '\\t%%s' $(dicecalc \"${n}d${s}kh2\" %s); done; echo; done >alone; "
        "dicecalc --sweep n=$(echo $ns | tr ' ' ,) --for s=4,%d '(n)d(s)kh2' %s | cmp - alone",
        (int)random_below(5) + 7, 7 + _i, question, 7 + _i, question);
    ck_assert_msg(outcome.status == 0, "%s: %s%s", question, outcome.out, outcome.err);
}
END_TEST

START_TEST(a_window_is_part_of_the_table) {
    static const char *const tables[] = {"300 --exact --at-least", "300 --at-most", "40d6kh30 9d20",
                                         "100d6+100d8 --counts --at-most"};
    const int low = 100 + (int)random_below(80);
    const int high = 600 + (int)random_below(500);
    const struct outcome outcome =
        shell("dicecalc %s | awk '$1 >= %d && $1 <= %d' >part; test -s part && "
              "dicecalc %s --rows %d..%d | cmp - part",
              tables[_i], low, high, tables[_i], low, high);
    ck_assert_msg(outcome.status == 0, "%s: %s%s", tables[_i], outcome.out, outcome.err);
}
END_TEST

/* The tables of these rolls take 60 MB together. */
START_TEST(a_question_holds_one_roll_at_a_time) {
    assert_prints("dicecalc --for n=1..400 '(n)d20kh(n-1)' --sum 3 --max-memory 20M | wc -w",
                  "400\n");
    const struct outcome outcome =
        shell("dicecalc --for n=1..400 '(n)d20kh(n-1)' --max-memory 20M");
    ck_assert_int_eq(outcome.status, 3);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

/* The rolls share the tables of a round, which differ by the arguments and by the swept number. */
START_TEST(a_grid_of_recursions_matches_its_single_rolls) {
    const char *roll = "def lost(a, n) = let x = (a)d6 in (highest(x) > n) + (lowest(x) > k); "
                       "def f(a, b) = if a <= 0 or b <= 0 then a - b else let t = "
                       "lost(min(a, 3), b % 2 + 2) in f(a - 2 + t, b - t); f(a, 5)";
    char *whole = dice_copy_string(
        shell("dicecalc --for a=3..5 --for k=1..3 '%s' --mean --exact | tr '\\t' '\\n'", roll).out);
    ck_assert_uint_gt(strlen(whole), 100);
    ck_assert_str_eq(whole,
                     shell("for a in 3 4 5; do for k in 1 2 3; do dicecalc \"def a = $a; def "
                           "k = $k; %s\" --mean --exact; done; done",
                           roll)
                         .out);
    dice_free(whole);
}
END_TEST

#define DUEL(win, loss)                                                                            \
    "def f(a, b) = if b <= 0 then " win " else if a <= 0 then " loss " else f(a - d8, b - d6); "

/* Each is large enough for its rolls to share a graph. A definition, a roll, and a question. */
static const char *const SHARED_GRAPHS[][3] = {
    {DUEL("1", "0"), "f(h, 40)", "--sum 1"},
    {DUEL("a", "b"), "3*f(h, 50 - h) - h", "--mean"},
    {DUEL("a", "b"), "f(h, h) > 0", "--mean --exact"},
    {DUEL("(1, a > 9)", "(0, 0)"), "(f(h, 40) = (1, 1)) + (f(40, h) != (0, 0))", "--sum 1"},
    {DUEL("1", "h % 2"), "f(h, 40)", "--mean"},
    {"def f(a, b) = if a*b = 0 then a > b else f(a - d2 + 1, b - 1) given d(a + 1) != 3; ",
     "f(h, 70)", "--sum 1"},
    {"def f(x) = if x = 0 or x = 900 then x else f(x + d{1, -1:2}); ", "f(h*h/2 - h*h%2/2)",
     "--sum 900 --digits 40"},
    {"def f(x) = if x >= 90 then 0 else 1 + f(x + d6!); ", "f(2*h)", "--mean"},
    {"def f(a, b) = if a >= 45 then 1 else best(1 - f(b, a + d3), 1 - f(b, a + d6*(d2 - 1))); ",
     "f(h, 0)", "--sum 1"}};

START_TEST(rolls_that_share_a_graph_match_single_ones) {
    const char *const *words = SHARED_GRAPHS[_i];
    char *whole =
        dice_copy_string(shell("dicecalc -q --sweep h=1,2,9,30,31,37,39,40 '%s%s' %s | cut -f 2",
                               words[0], words[1], words[2])
                             .out);
    ck_assert_uint_gt(strlen(whole), 40);
    ck_assert_str_eq(whole, shell("for h in 1 2 9 30 31 37 39 40; do dicecalc -q \"def h = $h; "
                                  "%s%s\" %s; done",
                                  words[0], words[1], words[2])
                                .out);
    dice_free(whole);
}
END_TEST

/* The rolls of a sweep of t, and a question. After the first few, each is an event of one roll. */
static const char *const SHARED_SIDES[][2] = {
    {"12d6! >= t", "--sum 1"},
    {"t/2 + 20 > 12d6! - 7", "--sum 0 --digits 30"},
    {"12d6!/2 = t/4", "--mean"},
    {"let r = 40d6 in r + highest(sets(r)) - 90 != t", "--variance"},
    {"def hit(n, k) = (n)d4!kh9 <= k; hit(20, t)", "--sum 1 --depth 4"},
    {"def f(x) = if x <= 0 then 0 else 1 + f(x - d6); f(180) < t", "--sum 1"},
    {"d6!/d4! > t/40", "--sum 1"}};

START_TEST(rolls_that_share_a_side_match_single_ones) {
    const char *const *words = SHARED_SIDES[_i];
    char *some = dice_copy_string(
        shell("dicecalc -q --sweep t=1..90 '%s' %s | sed -n '1p;12p;49,52p;89p' | cut -f 2",
              words[0], words[1])
            .out);
    ck_assert_uint_gt(strlen(some), 30);
    ck_assert_str_eq(
        some, shell("for t in 1 12 49 50 51 52 89; do dicecalc -q \"def t = $t; %s\" %s; done",
                    words[0], words[1])
                  .out);
    dice_free(some);
}
END_TEST

/* Only one roll reaches the state, and it is not the first to be solved. */
START_TEST(an_error_in_a_shared_graph_names_its_roll) {
    const struct outcome run =
        shell("dicecalc --sweep h=1..40 'def f(a, b) = if (a, b) = (7, 93) then "
              "1/(a - 7) else if a <= 0 or b <= 0 then a else f(a - d2 + 1, b - "
              "d8 - 7); f(h, 100 - h)' --mean");
    ck_assert_int_eq(run.status, 2);
    ck_assert_ptr_nonnull(strstr(run.err, "can be 0"));
    ck_assert_ptr_nonnull(strstr(run.err, "(at h=7)"));
}
END_TEST

Suite *grids_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("grids", &tests);
    tcase_add_loop_test(tests, known_answers, 0, COUNT_OF(answers));
    tcase_add_test(tests, a_file_gives_rolls_and_definitions);
    tcase_add_loop_test(tests, a_grid_is_its_rolls_one_by_one, 0, 3);
    tcase_add_loop_test(tests, a_window_is_part_of_the_table, 0, 4);
    tcase_add_test(tests, a_question_holds_one_roll_at_a_time);
    tcase_add_test(tests, a_grid_of_recursions_matches_its_single_rolls);
    tcase_add_loop_test(tests, rolls_that_share_a_graph_match_single_ones, 0,
                        COUNT_OF(SHARED_GRAPHS));
    tcase_add_loop_test(tests, rolls_that_share_a_side_match_single_ones, 0,
                        COUNT_OF(SHARED_SIDES));
    tcase_add_test(tests, an_error_in_a_shared_graph_names_its_roll);
    return suite;
}
