/* Everyday questions at a large size, and pairs of them that differ only in their phrasing. */
#include "bench.h"

#include <string.h>
#include <time.h>

enum { MOST_WORDS = 6 };

struct question {
    const char *words[MOST_WORDS];
};

static const struct question pairs[][2] = {
    {{{"let h = 1000d6cs>=3, w = (h)d6cs>=4, u = (w)d6cs<3 in (u)d3", "--mean"}},
     {{"(((1000d6cs>=3)d6cs>=4)d6cs<3)d3", "--mean"}}},
    {{{"let a = 1000d6, b = 1000d6 in if a > b then a - b else 0", "--mean"}},
     {{"max(0, 1000d6-1000d6)", "--mean"}}},
    {{{"let r = 12d10 in without(r, 12d10)", "--mean"}},
     {{"let r = 12d10, q = 12d10 in without(r, q)", "--mean"}}},
    {{{"let r = 1000d10 in count(r, >=6) - count(r, 1)", "--sum", "400.."}},
     {{"1000d10cs>=6f1", "--sum", "400.."}}},
    {{{"let r = 1000d10, h = count(r, >=6), o = count(r, 1) in max(h - o, 0)"}},
     {{"max(1000d10cs>=6f1, 0)"}}},
    {{{"let h = 1000d20cs>=10 in (h)d8 + 3*h"}}, {{"1000#((d20 >= 10) * (d8 + 3))"}}},
    {{{"let a = 1000d6, b = 1000d6, c = 1000d6 in a > b and a > c"}},
     {{"1000d6 > max(1000d6, 1000d6)"}}},
    {{{"def f(n) = if n = 0 then 0 else d6 + f(n - 1); f(2000)", "--sum", "7000.."}},
     {{"2000d6", "--sum", "7000.."}}},
    {{{"only(1000d20, >=15)"}}, {{"each(x in 1000d20, x * (x >= 15))"}}},
    {{{"let r = 300d6 in pool(only(r, >1), (count(r, 1))d6)"}}, {{"300d6ro1"}}},
    {{{"def f(x, n) = if x >= 1000 then n else f(x + d6, n + 1); f(0, 0)", "--mean"}},
     {{"def f(x) = if x >= 1000 then 0 else 1 + f(x + d6); f(0)", "--mean"}}},
    {{{"def f(a, b) = if a*b = 0 then a > b else let x = 3d6, y = 2d6, k = highest(x) > "
       "highest(y) in f(a - 1 + k, b - k); f(200, 200)",
       "--mean"}},
     {{"def f(a, b) = if a*b = 0 then a > b else let k = 3d6kh1 > 2d6kh1 in f(a - 1 + k, b - k); "
       "f(200, 200)",
       "--mean"}}},
    {{{"def f(n) = if n = 0 then 1 else d6*f(n-1); f(100)", "--variance"}},
     {{"product(100d6)", "--variance"}}},
    {{{"def f(n, m) = if n = 0 then m else f(n-1, max(m, d6!)); f(5, 0)", "--mean"}},
     {{"highest(5d6!!)", "--mean"}}},
    {{{"let t = sequence(200, d6), u = sequence(200, d6) in each(i in 1..200, t[i] > u[i])"}},
     {{"200#(d6 > d6)"}}},
    {{{"let r = 1000d6, low = lowest(r) in r - low"}}, {{"1000d6dl1"}}},
    {{{"def margin(a, b) = max(a - b, 0); margin(1000d6, 1000d6)"}}, {{"max(1000d6 - 1000d6, 0)"}}},
    {{{"let a = 1000d6 in a + 2*(a + 1000d8)", "--stats"}}, {{"3*1000d6 + 2*1000d8", "--stats"}}},
    {{{"binomial(1000d6, 1/3)", "--stats"}}, {{"(1000d6)d3cs1", "--stats"}}},
    {{{"(1000d6)d6", "--stats"}}, {{"1000#((d6)d6)", "--stats"}}},
    {{{"each(i in 1..1000, d6)"}}, {{"1000d6"}}},
    {{{"let a = d600, b = d600, c = d600 in a + b + c - min(a, b, c)"}}, {{"3d600dl1"}}},
    {{{"let (a, b) = 1000#d{(1,0), (0,1), (0,0)} in a - b"}}, {{"1000dF"}}},
    {{{"let r = 900d6, h = count(r, >=3), c = count(r, 6) in (h - c)d6cs>=4 + c"}},
     {{"binomial(900, 5/12)"}}},
    {{{"let a = 1000d6, b = 1000d6 in if a > b then a else b", "--stats"}},
     {{"max(1000d6, 1000d6)", "--stats"}}},
    {{{"let a = 1000d6, b = 1000d6 in max(a, b) - min(a, b)"}}, {{"abs(1000d6 - 1000d6)"}}},
    {{{"let a = 1000d6, b = 1000d6 in a given a + b = 7100", "--mean"}},
     {{"let a = 1000d6 in a given 1000d6 = 7100 - a", "--mean"}}},
    {{{"(d6!)d(d6!) >= 100", "--sum", "1"}}, {{"(d6!)d(d6!)", "--sum", "100.."}}},
    {{{"--sweep", "t=50..500", "100d10!kh50 >= t", "--sum", "1"}}, {{"100d10!kh50", "--at-least"}}},
    {{{"let a = 1000d6, b = 1000d6, c = 1000d6 in max(a, b, c) = a"}},
     {{"1000d6 >= max(1000d6, 1000d6)"}}},
    {{{"let a = 1000d6 in (a > 1000d6)*a", "--mean"}},
     {{"let a = 1000d6 in if a > 1000d6 then a else 0", "--mean"}}},
    {{{"max(1, 100000d6)", "--stats"}}, {{"100000d6", "--stats"}}},
    {{{"max(100000d6, 100000d6)", "--sum", "350500.."}},
     {{"max(100000d6, 100000d6) >= 350500", "--sum", "1"}}},
    {{{"d10000 * d10000", "--sum", "..1000000"}},
     {{"let a = d10000, b = d10000 in a*b <= 1000000", "--sum", "1"}}},
    {{{"draw(5, 30d20)"}}, {{"5d20"}}},
    {{{"let r = 30d20 in count(r, >= d20)"}}, {{"30d20cs>=(d20)"}}},
    {{{"draw(500, deck{1..10:500})", "--mean"}}, {{"500d10", "--mean"}}},
    {{{"let x = (10^6)d6 in x > 3500000 and x < 3501000", "--sum", "1"}},
     {{"(10^6)d6", "--sum", "3500001..3500999"}}},
    {{{"abs(binomial(10^6, 0.3) - 300000) < 100", "--mean"}},
     {{"binomial(10^6, 0.3)", "--sum", "299901..300099"}}},
    {{{"let a = 100000d6, b = 100000d6 in a > 0.501*(a + b)", "--sum", "1"}},
     {{"499*100000d6 > 501*100000d6", "--sum", "1"}}},
    {{{"def f(a, b) = if b <= 0 then a else if a <= 0 then 0 else f(a - d8, b - d6); max(f(300, "
       "200), 5)",
       "--mean"}},
     {{"def f(a, b) = if b <= 0 then max(a, 5) else if a <= 0 then 5 else f(a - d8, b - d6); "
       "f(300, 200)",
       "--mean"}}},
};

static const struct question large[] = {
    {{"2000d20kh1000", "--mean"}},
    {{"1000d100kh500", "--stats"}},
    {{"pool(1000d6,1000d8,1000d10)kh1000", "--mean"}},
    {{"1000d10!kh500", "--mean"}},
    {{"1000d6!"}},
    {{"500d10!kh250", "--mean"}},
    {{"let r = 500d6! in count(r,1) > count(r)/2", "--sum", "1"}},
    {{"highest(sets(500d10!))", "--mean"}},
    {{"(1000d6)d6", "--sum", "3500.."}},
    {{"let h = 1000d6cs>=3, w = (h)d6cs>=4, u = (w)d6cs<3 in (u)d3", "--stats"}},
    {{"let a = d1000, b = d1000, c = d1000 in a + b > c and a + c > b and b + c > a", "--sum",
      "1"}},
    {{"let x = d10000, y = d10000 in x*x + y*y <= 10000*10000", "--sum", "1"}},
    {{"straight(1000d1000)", "--mean"}},
    {{"count(sets(1000d20), 2)"}},
    {{"let a = 500d6, b = 500d6 in (nth(a,1) > nth(b,1)) + (nth(a,2) > nth(b,2)) + (nth(a,3) > "
      "nth(b,3))"}},
    {{"count(without(500d6, 500d6))", "--mean"}},
    {{"let r = 500d6 in count(r, highest(r))"}},
    {{"matched(500d10, 2)", "--mean"}},
    {{"draw(500, deck{1..10:500})", "--stats"}},
    {{"let h = draw(500, deck{1..4:500}) in count(h,1) > count(draw(500, without(deck{1..4:500}, "
      "h)),1)",
      "--sum", "1"}},
    {{"def t(hp) = if hp <= 0 then 0 else 1 + t(hp - (if d20 >= 8 then 2d6+3 else 0)); t(5000)",
      "--stats"}},
    {{"def f(a, b) = if b <= 0 then 1 else if a <= 0 then 0 else f(a - (d20>=11)*d8, b - "
      "(d20>=9)*d6); f(2000,2000)",
      "--sum", "1"}},
    {{"def f(n) = if n = 0 then 0 else 1 + f(n - (n)d6cs6); f(2000)", "--mean"}},
    {{"def f(x, y) = if abs(x) = 400 or abs(y) = 400 then 0 else let (a,b) = "
      "d{(1,0),(-1,0),(0,1),(0,-1)} in 1 + f(x+a, y+b); f(0,0)",
      "--mean"}},
    {{"--sweep", "t=1..1000", "1000d6kh500 >= t", "--sum", "1"}},
    {{"((((d4)d6)d8)d12)d20", "--stats"}}};

/* The first two words stop it after ten seconds. */
struct command_line {
    const char *words[MOST_WORDS + 4];
};

static struct command_line line_for(const struct bench *bench, struct question question) {
    struct command_line line = {{"timeout", "10", bench->dicecalc, "--quiet"}};
    memcpy(line.words + 4, question.words, sizeof question.words);
    return line;
}

static void print_question(struct question question) {
    printf("| `");
    for (size_t i = 0; question.words[i]; i++)
        printf("%s%s", i > 0 ? " " : "", question.words[i]);
    printf("` ");
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void compare_phrasings(struct bench *bench) {
    printf("\n| One way | Another | Times | Output | Within 3 times + 20 ms "
           "|\n|---|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        double seconds[2];
        struct fingerprint outputs[2];
        for (int way = 0; way < 2; way++) {
            const struct command_line line = line_for(bench, pairs[i][way]);
            seconds[way] = measure(line.words + 2).seconds;
            outputs[way] = fingerprint(line.words + 2);
            print_question(pairs[i][way]);
        }
        const bool alike =
            seconds[0] <= 3 * seconds[1] + 0.02 && seconds[1] <= 3 * seconds[0] + 0.02;
        printf("| %.4f s; %.4f s | %s | %s |\n", seconds[0], seconds[1],
               agreement(bench, outputs[0], outputs[1]), verdict(bench, alike, true));
    }
}

/* The same loop as the roll's, in doubles. */
static double plain_circle(volatile const int *radius) {
    const int sides = *radius;
    double inside = 0;
    for (int x = 1; x <= sides; x++)
        for (int y = 1; y <= sides; y++)
            inside += x * x + y * y <= sides * sides;
    return inside / sides / sides;
}

static void compare_circle(struct bench *bench) {
    static volatile const int radius = 10000;
    const double started = seconds_now();
    const double chance = plain_circle(&radius);
    const double plain = seconds_now() - started;
    const double ours =
        measure(COMMAND(bench->dicecalc, "let x = d10000, y = d10000 in x*x + y*y <= 10^8", "--sum",
                        "1"))
            .seconds;
    printf("\n| Job | dicecalc | Plain C | Ratio | At most 20 |\n|---|---|---|---|---|\n"
           "| 10^8 points in a circle: %.8f | %.4f s | %.4f s | %.2f | %s |\n",
           chance, ours, plain, ours / plain, verdict(bench, ours <= 20 * plain, true));
}

/* Each runs once. */
static void time_large_questions(struct bench *bench) {
    enum { MOST_UNANSWERED = 5 };
    size_t unanswered = 0;
    printf("\n| Question | Time |\n|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        const double started = seconds_now();
        const bool answered = succeeds(line_for(bench, large[i]).words);
        const double seconds = seconds_now() - started;
        unanswered += !answered;
        print_question(large[i]);
        printf("| %s%.2f s |\n",
               answered       ? ""
               : seconds < 10 ? "refused after "
                              : "unfinished at ",
               seconds);
    }
    printf("\n%zu had no answer within 10 s, and at most %d may: %s\n", unanswered, MOST_UNANSWERED,
           verdict(bench, unanswered <= MOST_UNANSWERED, unanswered == 0));
}

BENCH_PART(phrasings) {
    compare_phrasings(bench);
    compare_circle(bench);
    time_large_questions(bench);
}
