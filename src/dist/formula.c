/* The ways to roll k above the least sum are
 *
 *     sum over j <= k/s of (-1)^j C(n, j) C(k - s j + r, r),
 *
 * with r = n - 1, or r = n for "at most k". Neighbouring terms have a small rational ratio, so a
 * run of them is summed by binary splitting. A run ends once its products are as large as a term;
 * that bounds the memory, and makes the runs independent pieces of work. */
#include "dist/formula.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/pipeline.h"

struct series {
    uint64_t n, s, k, r;
    uint64_t terms, run_length, next;
    mpz_ptr sum;
};

struct run {
    uint64_t first, end;
    mpz_t sum;
};

/* For the ratios first..end-1: their product is p/q, and their partial products add up to t/q. */
struct split {
    mpz_t p, q, t;
};

/* z *= top (top - 1) ..., `count` factors, packing as many into a word as fit. */
static void multiply_falling(mpz_t z, uint64_t top, uint64_t count) {
    if (count > 64) {
        mpz_t halves[2];
        mpz_init_set_ui(halves[0], 1);
        mpz_init_set_ui(halves[1], 1);
        multiply_falling(halves[0], top, count / 2);
        multiply_falling(halves[1], top - count / 2, count - count / 2);
        mpz_mul(halves[0], halves[0], halves[1]);
        mpz_mul(z, z, halves[0]);
        mpz_clears(halves[0], halves[1], NULL);
        return;
    }
    uint64_t word = 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t product = 0;
        if (__builtin_mul_overflow(word, top - i, &product)) {
            dice_multiply_u64(z, word);
            product = top - i;
        }
        word = product;
    }
    dice_multiply_u64(z, word);
}

/* Takes in the ratio of term j + 1 to term j. With m = k - s j + r, the binomials' ratio
 * C(m - s, r) / C(m, r) cancels down to min(s, r) factors above and below. */
static void append_ratio(struct split *split, const struct series *series, uint64_t j) {
    const uint64_t m = series->k - series->s * j + series->r;
    const uint64_t factors = min_u64(series->s, series->r);
    multiply_falling(split->p, m - (series->s + series->r - factors), factors);
    dice_multiply_u64(split->p, series->n - j);
    mpz_neg(split->p, split->p);
    multiply_falling(split->q, m, factors);
    dice_multiply_u64(split->q, j + 1);
    multiply_falling(split->t, m, factors);
    dice_multiply_u64(split->t, j + 1);
    mpz_add(split->t, split->t, split->p);
}

/* Initialises `split`. The product p is left unfinished unless it is needed. */
static void split_ratios(struct split *split, const struct series *series, uint64_t first,
                         uint64_t end, bool needs_p) {
    if (end - first <= 4) {
        mpz_init_set_ui(split->p, 1);
        mpz_init_set_ui(split->q, 1);
        mpz_init(split->t);
        for (uint64_t j = first; j < end; j++)
            append_ratio(split, series, j);
        return;
    }
    const uint64_t middle = first + (end - first) / 2;
    struct split right;
    split_ratios(split, series, first, middle, true);
    split_ratios(&right, series, middle, end, needs_p);
    mpz_mul(split->t, split->t, right.q);
    mpz_addmul(split->t, split->p, right.t);
    mpz_mul(split->q, split->q, right.q);
    if (needs_p)
        mpz_mul(split->p, split->p, right.p);
    mpz_clears(right.p, right.q, right.t, NULL);
}

static void sum_run(void *batch, const void *job) {
    struct run *run = batch;
    const struct series *series = job;
    struct split split;
    split_ratios(&split, series, run->first, run->end - 1, false);
    const uint64_t left = series->k - series->s * run->first;
    dice_binomial(run->sum, left + series->r, (unsigned long)min_u64(left, series->r));
    dice_binomial(split.p, series->n, (unsigned long)run->first);
    mpz_mul(run->sum, run->sum, split.p);
    if (run->first % 2 == 1)
        mpz_neg(run->sum, run->sum);
    mpz_add(split.t, split.t, split.q);
    mpz_mul(run->sum, run->sum, split.t);
    mpz_divexact(run->sum, run->sum, split.q);
    mpz_clears(split.p, split.q, split.t, NULL);
}

static void *new_run(const void *job) {
    (void)job;
    struct run *run = dice_alloc(1, sizeof *run);
    mpz_init(run->sum);
    return run;
}

static void free_run(void *batch, const void *job) {
    (void)job;
    mpz_clear(((struct run *)batch)->sum);
    dice_free(batch);
}

static bool take_run(void *batch, void *job) {
    struct run *run = batch;
    struct series *series = job;
    run->first = series->next;
    run->end = series->next = min_u64(series->next + series->run_length, series->terms);
    return run->first < run->end;
}

static bool add_run(double *done, void *batch, void *job) {
    const struct run *run = batch;
    struct series *series = job;
    mpz_add(series->sum, series->sum, run->sum);
    *done = (double)run->end / (double)series->terms;
    return true;
}

/* Roughly the sizes of a term and of one ratio's numerator. */
static double term_bits(struct dice_group group, uint64_t k) {
    return dice_binomial_bits((double)k + (double)group.dice, (double)group.dice) + 64;
}

static double ratio_bits(struct dice_group group, uint64_t k) {
    return ((double)min_u64(group.sides, group.dice) + 1) * log2((double)k + (double)group.dice);
}

static uint64_t run_length(struct dice_group group, uint64_t k) {
    return 1 + (uint64_t)(term_bits(group, k) / fmax(1, ratio_bits(group, k)));
}

struct cost dice_formula_cost(struct dice_group group, uint64_t offset) {
    const uint64_t k = min_u64(offset, group_span(group) - offset);
    const uint64_t terms = k / group.sides + 1;
    const double runs = ceil((double)terms / (double)run_length(group, k));
    const double bits = term_bits(group, k);
    const struct cost number = dice_number_cost(bits);
    return (struct cost){runs * (1e-6 + number.seconds * (5 + log2(bits) / 2)), 4 * number.memory,
                         0};
}

bool dice_formula_count(mpz_t ways, struct dice_group group, uint64_t offset, bool cumulative,
                        dice_context *context) {
    static const struct pipeline stages = {new_run, free_run, take_run, sum_run, add_run};
    /* The row is symmetric, and the nearer end has fewer terms. */
    const uint64_t mirror = group_span(group) - offset;
    const bool mirrored = mirror < offset;
    const uint64_t k = !mirrored ? offset : mirror - (cumulative && mirror > 0);
    struct series series = {.n = group.dice,
                            .s = group.sides,
                            .k = k,
                            .r = group.dice - !cumulative,
                            .terms = cumulative && mirror == 0 ? 0 : k / group.sides + 1,
                            .run_length = run_length(group, k),
                            .sum = ways};
    const struct cost cost = dice_formula_cost(group, offset);
    mpz_set_ui(ways, 0);
    if (!dice_pipeline_run(&stages, &series, cost.seconds, cost.memory, context))
        return false;
    if (cumulative && mirrored) {
        mpz_t total;
        mpz_init(total);
        set_u64(total, group.sides);
        mpz_pow_ui(total, total, (unsigned long)group.dice);
        mpz_sub(ways, total, ways);
        mpz_clear(total);
    }
    return true;
}

struct formula_engine {
    struct engine engine;
    struct dice_group group;
    uint64_t next;
};

static void next_count(mpz_t count, struct engine *engine) {
    struct formula_engine *state = (struct formula_engine *)engine;
    dice_formula_count(count, state->group, state->next++, false, NULL);
}

static void free_engine(struct engine *engine) {
    dice_free(engine);
}

struct engine *dice_formula_engine(struct dice_group group) {
    struct formula_engine *state = dice_alloc(1, sizeof *state);
    *state = (struct formula_engine){{next_count, free_engine}, group, 0};
    return &state->engine;
}
