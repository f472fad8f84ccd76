/* What an explosion with no cap costs beside one that stops at depth 9. */
#include "bench.h"

#define MOST_RATIO 3.0
#define SPARE_SECONDS 0.02

/* A roll and up to two words of a question. The target is only the aim where every row or every
 * pair of a product has to go deep. */
static const struct {
    const char *roll, *question[2];
    bool must;
} jobs[] = {
    {"d6!", {NULL}, true},
    {"10d6!", {"--stats"}, true},
    {"1000d6!", {"--sum", "4200"}, true},
    {"1000d6!", {NULL}, true},
    {"(10^9)d6!", {"--stats"}, true},
    {"dF!(-1)", {NULL}, true},
    {"d6! - d8!", {NULL}, true},
    {"{d8!, d6!}kh1", {"--at-least"}, true},
    {"10d10!!kh5", {"--mean"}, true},
    {"50d6!kh25", {"--mean"}, true},
    {"20d10!>=8kh5", {NULL}, true},
    {"(d6!)d6!", {NULL}, true},
    {"let r = 5d10!>=8 in count(r, >=8) - count(r, 1)", {NULL}, true},
    {"def f(h) = if h <= 0 then 0 else 1 + f(h - d6!); f(100)", {"--mean"}, true},
    {"100d6!", {NULL}, true},
    {"10d20! > 10d20!", {NULL}, true},
    {"20d6! - 20d6!", {NULL}, true},
    {"d6! * d8! * d4!", {"--stats"}, true},
    {"1.1^d6!", {"--stats"}, true},
    {"def f = if d2 = 1 then 0 else max(d6!, d8!) + f; f", {"--mean"}, true},
    {"def f = if d2 = 1 then 0 else max(d6!, d8!) + f; f", {"--stats"}, false},
    {"def go = let r = d6! in best(r, go - 1); go", {NULL}, true},
    {"def f(a, b) = if b <= 0 then 1 else if a <= 0 then 0 else f(a - d6!, b - d8!); f(30, 30)",
     {"--sum", "1"},
     true},
    {"100d10!!kh30", {"--stats"}, true},
    {"max(10d6!, 10d8!)", {"--stats"}, true},
    {"max(1000d6!, 1000d6!)", {"--mean"}, true},
    {"500d6!p // 7", {NULL}, true},
    {"let a = 3d6!!, b = 2d6!! in (nth(a, 1) > nth(b, 1)) + (nth(a, 2) > nth(b, 2))", {NULL}, true},
    {"d10!>=2", {NULL}, true},
    {"floor(1.1^d6!)", {"--mean"}, true},
    {"100d10!!kh30", {"--mean"}, false},
    {"12d6!!kh5", {NULL}, false},
    {"d6! * d6!", {NULL}, false},
    {"d6! * d8! * d4!", {NULL}, false},
    {"(d6!, d8!)", {NULL}, false},
    {"d6! / d6!", {NULL}, false},
    {"sorted(3d6!!)", {NULL}, false},
    {"(d6!)d(d6!)", {NULL}, false},
    {"d100!>=2", {NULL}, false},
    {"def f(x) = if x >= 100 then x else f(x + d6!); f(0)", {NULL}, false}};

BENCH_PART(explosions) {
    printf("\n| Roll | Depth 9 | No cap | At most %g times, plus %g ms |\n|---|---|---|---|\n",
           MOST_RATIO, 1000 * SPARE_SECONDS);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const char *const *question = jobs[i].question;
        const double capped = measure(COMMAND(bench->dicecalc, "--quiet", "--depth", "9",
                                              jobs[i].roll, question[0], question[1]))
                                  .seconds;
        const double endless =
            measure(COMMAND(bench->dicecalc, "--quiet", jobs[i].roll, question[0], question[1]))
                .seconds;
        const bool met = endless <= MOST_RATIO * capped + SPARE_SECONDS;
        printf("| `%s` %s %s | %.3f s | %.3f s | %s |\n", jobs[i].roll,
               question[0] ? question[0] : "", question[1] ? question[1] : "", capped, endless,
               verdict(bench, met || !jobs[i].must, met));
    }
}
