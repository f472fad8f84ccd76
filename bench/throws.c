/* Sets, straights, cards and keeps, which are found without visiting the throws. */
#include "bench.h"

static const struct {
    const char *key, *roll;
    double icepool_seconds;
} rolls[] = {
    {"largest-set", "highest(sets(100d20))", 2.1},
    {"straight", "straight(60d40)", 4.2},
    {"distinct", "count(distinct(60d365))", 26},
    {"three-readings", "let r = 60d10 in (count(r, >=8), count(r, 1), highest(sets(r)))", 14},
    {"set-and-straight", "let r = 30d20 in (highest(sets(r)), straight(r))", 3.2},
    {"without", "without(12d10, 12d10)", 1.9},
    {"mixed-pool", "pool(30d6,30d8,30d10,30d12)kh60", 1.2},
    {"both-ends", "300d6dl1dh1", 21},
    {"wide-keep", "50d100kh25", 10.6},
    {"keep", "100d20kh50", 2.1},
    {"long-keep", "200d10kh100", 3.2},
    {"three-sums", "300d6+300d8+300d10", 20},
};

/* The ace is high or low. With seven cards a straight and a flush need not be the same five. */
#define HAND(cards)                                                                                \
    "let h = draw(" cards ", cards), r = ranks(h), "                                               \
    "run = straight(pool(r, each(x in only(r, 1), 14))) >= 5, "                                    \
    "flush = highest(sets(suits(h))) >= 5 in "

static const struct {
    const char *title, *roll;
    bool must; /* or else a second is only the aim */
} hands[] = {
    {"five cards, all ten classes",
     HAND("5") "let shape = sorted(sets(r)) in "
               "if run and flush then (if count(r, 1) and count(r, 13) then \"royal flush\" "
               "else \"straight flush\") else if shape = (4, 1) then \"four of a kind\" "
               "else if shape = (3, 2) then \"full house\" else if flush then \"flush\" "
               "else if run then \"straight\" else if shape = (3, 1, 1) then \"three of a kind\" "
               "else if shape = (2, 2, 1) then \"two pairs\" "
               "else if shape = (2, 1, 1, 1) then \"pair\" else \"high card\"",
     true},
    {"seven cards, by rank pattern, straight and flush", HAND("7") "(sorted(sets(r)), run, flush)",
     false},
};

/* Everyday questions, scaled up. */
static const struct {
    const char *roll, *question;
    double seconds; /* the target */
} large[] = {
    {"2000d20kh1000", "--mean", 10},
    {"1000d100kh500", "--stats", 10},
    {"pool(1000d6,1000d8,1000d10)kh1000", "--mean", 10},
    {"1000d10!kh500", "--mean", 10},
    {"let r = 500d6! in count(r,1) > count(r)/2", "--sum=1", 10},
    {"highest(sets(500d10!))", "--mean", 10},
    {"(1000d6)d6", "--sum=3500..", 10},
    {"straight(1000d1000)", "--mean", 10},
    {"count(sets(1000d20), 2)", "--decimal", 10},
    {"count(without(500d6, 500d6))", "--mean", 10},
    {"let r = 500d6 in count(r, highest(r))", "--decimal", 10},
    {"draw(500, deck{1..10:500})", "--stats", 10},
    {"highest((10^6)d100)", "--stats", 10},
    {"each(i in 1..682, geometric(i/682))", "--stats", 10},
    {"((((d4)d6)d8)d12)d20", "--stats", 2},
};

BENCH_PART(large_throws) {
    printf("\n| Question | dicecalc | Target |\n|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        const double seconds =
            measure(COMMAND(bench->dicecalc, "--quiet", large[i].roll, large[i].question)).seconds;
        const bool met = seconds < large[i].seconds;
        printf("| `%s %s` | %.2f s | %.0f s: %s |\n", large[i].roll, large[i].question, seconds,
               large[i].seconds, verdict(bench, met, met));
    }
}

BENCH_PART(throws) {
    print_icepool_heading();
    for (size_t i = 0; i < COUNT_OF(rolls); i++) {
        char title[128];
        (void)snprintf(title, sizeof title, "`%s`", rolls[i].roll);
        compare_decimals_with_icepool(
            bench, (struct icepool_case){rolls[i].key, title, rolls[i].icepool_seconds, 300, 300},
            COMMAND(bench->dicecalc, "--quiet", "--counts", rolls[i].roll),
            COMMAND(bench->dicecalc, "--quiet", "--decimal", rolls[i].roll));
    }
    printf("\n| Poker | dicecalc | Under a second |\n|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(hands); i++) {
        const double seconds =
            measure(COMMAND(bench->dicecalc, "--quiet", "--counts", hands[i].roll)).seconds;
        printf("| %s | %.3f s | %s |\n", hands[i].title, seconds,
               verdict(bench, seconds < 1 || !hands[i].must, seconds < 1));
    }
}
