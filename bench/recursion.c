/* Recursive rolls and best play, beside Icepool and beside plain programs in doubles. */
#include <math.h>
#include <time.h>

#include "bench.h"

#define DUEL(points)                                                                               \
    "def f(a, b) = if b <= 0 then 1 else if a <= 0 then 0 else f(a - (d20>=11)*d8, b - "           \
    "(d20>=9)*d6); f(" #points ", " #points ")"
#define PIG                                                                                        \
    "def roll(i, j, k) = let r = d6 in if r = 1 then 1 - roll(j, i, 0) else if i+k+r >= 100 then " \
    "1 else best(1 - roll(j, i+k+r, 0), roll(i, j, k+r)); roll(0, 0, 0)"
#define ROUNDS                                                                                     \
    "def t(hp) = if hp <= 0 then 0 else 1 + t(hp - (if d20 >= 8 then 2d6+3 else 0)); t(5000)"
#define ROULETTE "def f(n) = if n = 0 or n = 100000 then 0 else 1 + f(n + d{1:18, -1:19}); f(50000)"
#define SIXES "def f(n) = if n = 0 then 0 else 1 + f(n - (n)d6cs6); f(2000)"
#define POINTS_LEFT                                                                                \
    "def f(a, b) = if b <= 0 then a else if a <= 0 then 0 else f(a - (d20>=11)*d8, b - "           \
    "(d20>=9)*d6); f(500, 500)"
#define PLANE(edge)                                                                                \
    "def f(x, y) = if abs(x) = " #edge " or abs(y) = " #edge                                       \
    " then 0 else let (a, b) = d{(1,0), (-1,0), "                                                  \
    "(0,1), (0,-1)} in 1 + f(x+a, y+b); f(0, 0)"

#define YAHTZEE                                                                                    \
    "def score(box, r) = let most = highest(sets(r)) in if box <= 6 then box*count(r, box) else "  \
    "if box <= 8 then (most >= box - 4)*r else if box = 9 then 25*(most = 3 and count(sets(r)) = " \
    "2) else if box <= 11 then 10*(box - 7)*(straight(r) >= box - 6) else if box = 12 then "       \
    "50*(most = 5) else r; def game(open, up) = if count(open) = 0 then 35*(up >= 63) else "       \
    "thrown(open, up, 5d6, 2); def again(open, up, k, n) = thrown(open, up, pool(k, (5 - "         \
    "count(k))d6), n - 1); def thrown(open, up, r, n) = if n > 0 then best(k in subsets(r), "      \
    "again(open, up, k, n)) else best(box in open, let s = score(box, r) in s + "                  \
    "game(without(open, {box}), min(63, up + (box <= 6)*s))); game(1..13, 0)"

enum { HIT_POINTS = 2000, GOAL = 100 };

/* A hits B for a d6 with a chance of 12/20, and B hits A for a d8 with a chance of 10/20. */
static double duel(void) {
    static double wins[HIT_POINTS + 1][HIT_POINTS + 1];
    for (int a = 1; a <= HIT_POINTS; a++) {
        for (int b = 1; b <= HIT_POINTS; b++) {
            double sum = 0;
            for (int x = 0; x <= 8; x++)
                for (int y = x == 0; y <= 6; y++)
                    sum += (x ? 0.5 / 8 : 0.5) * (y ? 0.6 / 6 : 0.4) *
                           (b <= y   ? 1
                            : a <= x ? 0
                                     : wins[a - x][b - y]);
            wins[a][b] = sum / (1 - 0.5 * 0.4);
        }
    }
    return wins[HIT_POINTS][HIT_POINTS];
}

/* By the scores of the player to roll and of the other, and by the turn's total. */
static double pig_wins[GOAL][GOAL][GOAL];

/* How far the turn's values moved. */
static double improve_turn(int i, int j) {
    double moved = 0;
    for (int k = GOAL - 1 - i; k >= 0; k--) {
        double sum = 1 - pig_wins[j][i][0];
        for (int r = 2; r <= 6; r++)
            sum +=
                i + k + r >= GOAL ? 1 : fmax(1 - pig_wins[j][i + k + r][0], pig_wins[i][j][k + r]);
        moved = fmax(moved, fabs(sum / 6 - pig_wins[i][j][k]));
        pig_wins[i][j][k] = sum / 6;
    }
    return moved;
}

/* Value iteration on each pair of scores, from the highest sum down. */
static double pig(void) {
    for (int sum = 2 * GOAL - 2; sum >= 0; sum--)
        for (int i = sum < GOAL ? 0 : sum - GOAL + 1; 2 * i <= sum; i++)
            while (improve_turn(i, sum - i) + improve_turn(sum - i, i) > 1e-13)
                continue;
    return pig_wins[0][0][0];
}

/* The chance of a 1 must agree to ten digits, within `most` times the time and under 1 GiB. */
static void compare_with_plain(struct bench *bench, const char *title, const char *roll,
                               double (*plain)(void), double most) {
    const clock_t start = clock();
    const double chance = plain();
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.10g", chance);
    const bool agrees =
        succeeds(COMMAND("sh", "-c", "test \"$(\"$0\" \"$1\" --sum 1 --digits 10)\" = \"$2\"",
                         bench->dicecalc, roll, digits));
    const struct measurement ours = measure(COMMAND(bench->dicecalc, roll, "--sum", "1"));
    printf("| %s | %.2f s | %.0f MiB | %.2f s | %.1fx | %gx: %s |\n", title, ours.seconds,
           ours.mebibytes, seconds, ours.seconds / seconds, most,
           verdict(bench, agrees && ours.seconds <= most * seconds && ours.mebibytes < 1024, true));
}

static void time_alone(struct bench *bench, const char *title, const char *const *command,
                       double most_seconds) {
    const struct measurement result = measure(command);
    printf("| %s | %.3f s | %.0f MiB | %g s: %s |\n", title, result.seconds, result.mebibytes,
           most_seconds, verdict(bench, result.seconds <= most_seconds, true));
}

/* The roll must be refused as over the limit. */
static void time_refusal(struct bench *bench, const char *title, const char *roll) {
    time_alone(
        bench, title,
        COMMAND("sh", "-c", "\"$0\" \"$1\" --mean 2>/dev/null; test $? = 3", bench->dicecalc, roll),
        2);
}

static void race_plain_programs(struct bench *bench) {
    printf("\n| Job | Time | Memory | Plain C | Ratio | At most |\n|---|---|---|---|---|---|\n");
    compare_with_plain(bench, "A duel of 2000 hit points each", DUEL(2000), duel, 20);
    compare_with_plain(bench, "Pig to 100 for two", PIG, pig, 10);
}

BENCH_PART(recursion) {
    const char *const us = bench->dicecalc;
    const struct path risk = source_file(bench, "examples/risk-battle.dice");
    const struct path ruin = source_file(bench, "examples/ruin.dice");
    const struct path snakes = source_file(bench, "examples/snakes.dice");
    const struct path coupons = source_file(bench, "examples/coupons.dice");
    const struct path yahtzee = source_file(bench, "examples/yahtzee-turn.dice");
    const struct path pig_file = source_file(bench, "examples/pig.dice");
    const struct path blackjack = source_file(bench, "examples/blackjack.dice");
    const struct path box = source_file(bench, "examples/shut-the-box.dice");
    const char *const *walk =
        COMMAND(us, "-f", ruin.text, "reaches(1000, 2000)", "--sum", "1", "--exact");

    print_icepool_heading();
    compare_with_icepool(bench, (struct icepool_case){"risk", "Risk, 60 armies each", 0.35, 10, 50},
                         COMMAND(us, "-f", risk.text, "wins(60, 60)", "--sum", "1", "--exact"));
    compare_with_icepool(
        bench, (struct icepool_case){"walk", "A walk between 0 and 300", 1.0, 30, 30},
        COMMAND(us, "-f", ruin.text, "reaches(150, 300)", "--sum", "1", "--exact"));
    compare_with_icepool(
        bench, (struct icepool_case){"snakes", "The mean length of snakes and ladders", 0.11, 1, 1},
        COMMAND(us, "-f", snakes.text, "throws(0)", "--mean", "--exact"));

    run_apart(race_plain_programs, bench);

    printf("\n| Job | Time | Memory | At most |\n|---|---|---|---|\n");
    time_alone(bench, "Risk, 1000 armies each, as a decimal",
               COMMAND(us, "-f", risk.text, "wins(1000, 1000)", "--sum", "1"), 1.2);
    time_alone(bench, "The armies left in Risk, for each pair up to 100",
               COMMAND(us, "-f", risk.text, "--sweep", "a=1..100", "--for", "b=1..100",
                       "left(a, b)", "--mean"),
               2);
    time_alone(bench, "The mean length of roulette between 0 and 100000",
               COMMAND(us, ROULETTE, "--mean"), 1);
    time_alone(bench, "A walk between 0 and 2000, exactly", walk, 1);
    time_alone(bench, "The table of 365 coupons",
               COMMAND(us, "--quiet", "-f", coupons.text, "collect(365)"), 1.9);

    time_alone(bench, "The rounds to lose 5000 hit points, --stats", COMMAND(us, ROUNDS, "--stats"),
               10);
    time_alone(bench, "The mean wait for 2000 sixes", COMMAND(us, SIXES, "--mean"), 10);
    time_alone(bench, "The mean walk out of a square of 800", COMMAND(us, PLANE(400), "--mean"),
               10);
    time_alone(bench, "The table of the points left after a duel of 500",
               COMMAND(us, "--quiet", POINTS_LEFT), 2);
    time_alone(bench, "The upper section of Yahtzee",
               COMMAND(us, "-f", yahtzee.text, "upper(1..6, 0)", "--mean"), 5);
    time_alone(bench, "A Yahtzee turn, exactly",
               COMMAND(us, "-f", yahtzee.text, "--sum", "1", "--exact"), 1);
    time_alone(bench, "Pig alone", COMMAND(us, "-f", pig_file.text, "--mean"), 1);
    time_alone(bench, "Blackjack's policy", COMMAND(us, "-f", blackjack.text, "--policy"), 1);
    time_alone(bench, "Shut the Box", COMMAND(us, "-f", box.text, "--sum", "1"), 1);

    time_refusal(bench, "Refusing a duel of 50000", DUEL(50000));
    time_refusal(bench, "Refusing a walk out of a square of 8000", PLANE(4000));
    time_refusal(bench, "Refusing the whole of Yahtzee", YAHTZEE);
    time_refusal(bench, "Refusing an argument that grows for ever",
                 "def f(n) = if d6 = 1 then n else f(n + 1 + (n > 3)); f(0)");

    /* Ten times the states have numbers ten times as long. */
    print_pair_heading();
    compare_pair(bench, "a walk between 0 and 2000, and 20000", walk,
                 COMMAND(us, "-f", ruin.text, "reaches(10000, 20000)", "--sum", "1", "--exact"),
                 100);
    compare_pair(bench, "a duel of 632, and 2000", COMMAND(us, DUEL(632), "--sum", "1"),
                 COMMAND(us, DUEL(2000), "--sum", "1"), 15);
}
