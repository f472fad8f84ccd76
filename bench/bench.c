/* bench DICECALC FLINT_PEER GP_SCRIPT [PART]...: measures dicecalc beside its peers and against its
 * targets. The parts are tables, pari, scale, notation and estimates; the default is all. It fails
 * if the peers print other bytes, or if a target that must be reached is missed. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "estimates.h"
#include "measure.h"

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MOST_MEBIBYTES 64

struct bench {
    const char *dicecalc, *flint, *gp_script;
    bool failed;
};

static const struct table {
    const char *column, *dice, *sides;
    double must, aim; /* times FLINT's speed */
} tables[] = {
    {"exact", "10000", "6", 15, 40},
    {"counts", "10000", "6", 10, 16},
    {"counts", "1000", "100", 10, 30},
    {"decimal", "30000", "6", 8, 30},
};

/* Icepool 2.2.2's times were taken separately, on the same kind of machine. */
static const struct {
    const char *roll;
    double icepool_seconds;
} rolls[] = {
    {"50d100kh25", 10.6},
    {"100d20kh50", 2.1},
    {"200d10kh100", 3.2},
    {"100d6!", 5.7},
    {"300d6+300d8+300d10", 20},
    {"(10d10)d20", 0.8},
    {"pool(10d6,10d8,10d10,10d12)kh20", 0.08},
};

static const char *verdict(struct bench *bench, bool must, bool aim) {
    bench->failed = bench->failed || !must;
    return !must ? "MISSED" : aim ? "met" : "met; aim missed";
}

static const char *agreement(struct bench *bench, struct fingerprint a, struct fingerprint b) {
    const bool same = a.bytes > 0 && a.bytes == b.bytes && a.hash == b.hash;
    bench->failed = bench->failed || !same;
    return same ? "same" : "DIFFERENT";
}

static void compare_table(struct bench *bench, const struct table *table, bool with_pari) {
    char option[32];
    (void)snprintf(option, sizeof option, "--%s", table->column);
    const char *const *ours =
        COMMAND(bench->dicecalc, option, table->dice, "--sides", table->sides);
    const char *const *flint = COMMAND(bench->flint, table->column, table->dice, table->sides);
    const char *const *pari =
        COMMAND("gp", "-q", "-f", "-s", "12G", "-D", "recover=0", bench->gp_script);
    setenv("COLUMN", table->column, 1);
    setenv("DICE", table->dice, 1);
    setenv("SIDES", table->sides, 1);

    const struct fingerprint print = fingerprint(ours);
    const struct measurement mine = measure(ours);
    const struct measurement theirs = measure(with_pari ? pari : flint);
    const double ratio = theirs.seconds / mine.seconds;
    printf("| `%s %sd%s` | %.0f MB, %s | %.3f s, %.0f MiB | %.2f s, %.0f MiB | %.0fx |", option,
           table->dice, table->sides, (double)print.bytes / 1e6,
           agreement(bench, print, fingerprint(with_pari ? pari : flint)), mine.seconds,
           mine.mebibytes, theirs.seconds, theirs.mebibytes, ratio);
    if (!with_pari)
        printf(" %.0fx, %.0fx: %s | %.0fx |", table->must, table->aim,
               verdict(bench, ratio >= table->must && mine.mebibytes <= MOST_MEBIBYTES,
                       ratio >= table->aim),
               mine.seconds / seconds_to_write(print.bytes));
    printf("\n");
}

static void bench_tables(struct bench *bench) {
    printf("\n| Table | Output | dicecalc | FLINT | Speed-up | Must, aim | Over a bare write |\n"
           "|---|---|---|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        compare_table(bench, &tables[i], false);
}

static void bench_pari(struct bench *bench) {
    printf("\n| Table | Output | dicecalc | PARI/GP | Speed-up |\n|---|---|---|---|---|\n");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        compare_table(bench, &tables[i], true);
}

static void compare_pair(struct bench *bench, const char *name, const char *const *small,
                         const char *const *large, double most) {
    const double before = measure(small).seconds;
    const double after = measure(large).seconds;
    printf("| %s | %.4f s | %.4f s | %.1f | %.0f: %s |\n", name, before, after, after / before,
           most, verdict(bench, after <= most * before, true));
}

static void bench_scale(struct bench *bench) {
    const char *const us = bench->dicecalc;
    printf("\n| From, to | First | Second | Ratio | At most |\n|---|---|---|---|---|\n");
    compare_pair(bench, "`--version`, `--exact 100`", COMMAND(us, "--version"),
                 COMMAND(us, "--exact", "100"), 2);
    compare_pair(bench, "`--version`, `--stats 10^9`", COMMAND(us, "--version"),
                 COMMAND(us, "--stats", "10^9"), 2);
    compare_pair(bench, "`--version`, `3d1000000000 --sum 1500000000`", COMMAND(us, "--version"),
                 COMMAND(us, "3d1000000000", "--sum", "1500000000"), 2);
    compare_pair(bench, "`--exact 1000`, `--exact 10000`", COMMAND(us, "--exact", "1000"),
                 COMMAND(us, "--exact", "10000"), 100);
    compare_pair(bench, "`--exact 4000`, `--exact 40000`", COMMAND(us, "--exact", "4000"),
                 COMMAND(us, "--exact", "40000"), 100);
    compare_pair(bench, "the middle `--sum` of 10^5 dice, of 10^6",
                 COMMAND(us, "100000", "--sum", "350000"),
                 COMMAND(us, "1000000", "--sum", "3500000"), 25);
    compare_pair(bench, "a tail of 10^5 dice, their `--quantile 0.95`",
                 COMMAND(us, "100000", "--sum", "351000.."),
                 COMMAND(us, "100000", "--quantile", "0.95"), 5);
}

static void bench_notation(struct bench *bench) {
    const double allowed = measure(COMMAND(bench->flint, "decimal", "10000", "6")).seconds / 2;
    printf("\n| Roll | dicecalc | Icepool | Speed-up | Must %.3f s, aim 100x |\n"
           "|---|---|---|---|---|\n",
           allowed);
    for (size_t i = 0; i < COUNT_OF(rolls); i++) {
        const double seconds = measure(COMMAND(bench->dicecalc, "--quiet", rolls[i].roll)).seconds;
        const double ratio = rolls[i].icepool_seconds / seconds;
        printf("| `%s` | %.4f s | %g s | %.0fx | %s |\n", rolls[i].roll, seconds,
               rolls[i].icepool_seconds, ratio, verdict(bench, seconds <= allowed, ratio >= 100));
    }
}

static void bench_estimates(struct bench *bench) {
    (void)bench;
    compare_estimates();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(struct bench *bench);
    } parts[] = {{"tables", bench_tables},
                 {"pari", bench_pari},
                 {"scale", bench_scale},
                 {"notation", bench_notation},
                 {"estimates", bench_estimates}};
    if (argc < 4 || setvbuf(stdout, NULL, _IOLBF, 0) != 0)
        return EXIT_FAILURE;
    struct bench bench = {argv[1], argv[2], argv[3], false};
    bool ran = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        bool wanted = argc == 4;
        for (int j = 4; j < argc; j++)
            wanted = wanted || strcmp(argv[j], parts[i].name) == 0;
        if (wanted)
            parts[i].run(&bench);
        ran = ran || wanted;
    }
    if (!ran)
        (void)fputs("bench: the parts are tables, pari, scale, notation and estimates\n", stderr);
    return bench.failed || !ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
