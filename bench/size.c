/* Rolls of any size: a question should take about as long as starting the command. */
#include "bench.h"

enum { MUST_TIMES_START = 20, AIM_TIMES_START = 3, MOST_WORDS = 9 };
#define LONG_JOB_SECONDS 10.0

static const char *const questions[][MOST_WORDS] = {
    {"binomial(8, 0.7)", "--sum", "5", "--exact"},
    {"hypergeometric(52, 13, 5)", "--exact"},
    {"10^12", "--sum", "3500000000000"},
    {"10^12", "--sum", "3500002000000.."},
    {"10^9", "--sum", "3000000000"},
    {"10^9", "--sum", "5"},
    {"1000000d6+1000000d8", "--sum", "8000000"},
    {"20000000d2", "--sum", "30000000.."},
    {"315672d6cs>=5", "--sum", "106602.."},
    {"binomial(10^4, 4e-5)", "--sum", "17.."},
    {"(10^9)d{1..5,6:2}", "--sum", "3857200000.."},
    {"1000000001d2", "--sum", "..1500000001", "--places", "0", "--round", "half-up"},
    {"100000d6 > 100000d6", "--sum", "1"},
    {"2*1000000d6 + 100000d{0:0.99,1:0.01}", "--mean", "--exact"},
    {"10^12", "--quantile", "0.95"},
    {"10^9", "--format", "svg"},
    {"10^9", "--plot"},
};

static void time_questions(struct bench *bench) {
    const double start = measure(COMMAND(bench->dicecalc, "--version")).seconds;
    printf("\n| Question | Time | Times `--version` | At most %d, aim %d |\n|---|---|---|---|\n",
           MUST_TIMES_START, AIM_TIMES_START);
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const char *command[MOST_WORDS + 1] = {bench->dicecalc};
        printf("| `");
        for (size_t j = 0; questions[i][j]; j++) {
            command[j + 1] = questions[i][j];
            printf("%s%s", j > 0 ? " " : "", questions[i][j]);
        }
        const double seconds = measure(command).seconds;
        printf("` | %.1f ms | %.1f | %s |\n", 1e3 * seconds, seconds / start,
               verdict(bench, seconds <= MUST_TIMES_START * start,
                       seconds <= AIM_TIMES_START * start));
    }
}

BENCH_PART(size) {
    const char *const us = bench->dicecalc;
    time_questions(bench);
    print_pair_heading();
    compare_pair(bench, "one sum of 10^6 dice, of 10^15", COMMAND(us, "10^6", "--sum", "3501000"),
                 COMMAND(us, "10^15", "--sum", "3500000031622776"), 3);
    compare_pair(bench, "a tail of 10^6 dice, of 10^15", COMMAND(us, "10^6", "--sum", "3501000.."),
                 COMMAND(us, "10^15", "--sum", "3500000031622776.."), 3);
    compare_pair(bench, "the table of `200000`, of `binomial(10^6, 0.3)`", COMMAND(us, "200000"),
                 COMMAND(us, "binomial(10^6, 0.3)"), 3);
    compare_pair(bench, "the table of `10000d{1..5,6:2}`, of `100000d{1..5,6:2}`",
                 COMMAND(us, "10000d{1..5,6:2}"), COMMAND(us, "100000d{1..5,6:2}"), 12);

    const struct {
        const char *title;
        const char *const *command;
    } jobs[] = {
        {"1000 digits of one sum of 10^9 dice",
         COMMAND(us, "10^9", "--sum", "3500010000", "--digits", "1000")},
        {"the greater of two sums of 10^5 dice", COMMAND(us, "max(100000d6, 100000d6)", "--stats")},
        {"a knockout of 100 rounds",
         COMMAND(us, "def f(n) = if n = 0 then 0 else d6 + max(f(n-1), f(n-1)); f(100)",
                 "--stats")}};
    printf("\n| Job | Time | At most %.0f s |\n|---|---|---|\n", LONG_JOB_SECONDS);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const double seconds = measure(jobs[i].command).seconds;
        printf("| %s | %.2f s | %s |\n", jobs[i].title, seconds,
               verdict(bench, seconds <= LONG_JOB_SECONDS, true));
    }
}
