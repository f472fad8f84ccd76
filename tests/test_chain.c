#include "suites.h"

#include "markov/factors.h"
#include "markov/means.h"
#include "markov/outcomes.h"
#include "sums/raw_moments.h"
#include "support.h"

enum { MOST_STATES = 9, ROWS = 12, STEPS = 3000, OFFSET = 3 * MOST_STATES };

static void add_step(struct chain *chain, size_t target, int64_t reward, uint64_t ways,
                     uint64_t total) {
    mpz_t numbers[2];
    mpz_inits(numbers[0], numbers[1], NULL);
    set_u64(numbers[0], ways);
    set_u64(numbers[1], total);
    dice_chain_add_step(chain, target, reward, numbers[0], numbers[1]);
    mpz_clears(numbers[0], numbers[1], NULL);
}

/* Each state leads to the next, and the last to the end, so that every run stops soon. */
static void random_chain(struct chain *chain, bool discards) {
    dice_chain_init(chain);
    const size_t count = CHAIN_START + 1 + random_below(MOST_STATES - CHAIN_START);
    while (chain->state_count < count)
        dice_chain_add_state(chain);
    /* Weights this large are too long for the lifting's arithmetic on words. */
    const uint64_t scale = random_below(4) == 0 ? UINT64_C(1) << 58 : 1;
    const uint64_t rewards = 1 + random_below(3);
    for (size_t state = CHAIN_START; state < count; state++) {
        const size_t steps = 1 + random_below(4);
        uint64_t weights[4];
        uint64_t total = 0;
        for (size_t i = 0; i < steps; i++)
            total += weights[i] = scale * (i == 0 ? 6 : 1) + random_below(3 * scale);
        for (size_t i = 0; i < steps; i++) {
            const size_t target = i == 0 ? (state + 1) % count : random_below(count);
            const bool ends = target == CHAIN_END;
            add_step(chain, target == CHAIN_DISCARD && !discards ? CHAIN_END : target,
                     ends ? (int64_t)random_below(7) - 3 : (int64_t)random_below(rewards),
                     weights[i], total);
        }
        dice_chain_close(chain, state);
    }
}

enum { WIDTH = 600 };

/* Follows every run for STEPS steps. `ended` is by outcome + OFFSET; returns what is left over. */
static double iterate(double *ended, const struct chain *chain) {
    static double now[MOST_STATES][WIDTH];
    static double next[MOST_STATES][WIDTH];
    memset(now, 0, sizeof now);
    now[CHAIN_START][OFFSET] = 1;
    double left = 0;
    double moving = 1;
    for (int turn = 0; turn < STEPS && moving > 1e-20; turn++) {
        memset(next, 0, sizeof next);
        moving = 0;
        for (size_t state = CHAIN_START; state < chain->state_count; state++) {
            for (const struct step *step = first_step(chain, state);
                 step < end_of_steps(chain, state); step++) {
                const double chance =
                    mpz_get_d(step->weight) / mpz_get_d(chain->states[state].total);
                for (int64_t sum = OFFSET; sum < WIDTH; sum++) {
                    const double mass = now[state][sum] * chance;
                    if (sum + step->reward >= WIDTH)
                        left += mass;
                    else if (step->target == CHAIN_END)
                        ended[sum + step->reward] += mass;
                    else
                        next[step->target][sum + step->reward] += mass;
                    moving += step->target >= CHAIN_START ? mass : 0;
                }
            }
        }
        memcpy(now, next, sizeof now);
    }
    return left + moving;
}

static double row_chance(const struct chain_rows *rows, size_t row) {
    mpq_t chance;
    mpq_init(chance);
    mpq_set_num(chance, rows->dist->weights[row]);
    mpq_set_den(chance, rows->dist->total);
    mpq_canonicalize(chance);
    mpq_mul(chance, chance, rows->ended);
    const double result = mpq_get_d(chance);
    mpq_clear(chance);
    return result;
}

static void assert_rows(const struct classification *classes, uint64_t bits, const double *ended,
                        double left) {
    struct work work = {.context = context, .repeats = 1};
    struct chain_rows rows;
    mpq_init(rows.ended);
    ck_assert(dice_chain_rows(&rows, classes, ROWS, bits, &work));
    const double blur = expm1(work.error);
    size_t row = 0;
    double rest = 0;
    for (int64_t sum = 0; sum < WIDTH; sum++) {
        if (rows.truncated && sum - OFFSET >= dist_max(rows.dist))
            rest += ended[sum];
        else if (row < rows.dist->length && rows.dist->outcomes[row] == sum - OFFSET)
            ck_assert_double_eq_tol(row_chance(&rows, row++), ended[sum], left + blur + 1e-13);
        else
            ck_assert(ended[sum] == 0);
    }
    ck_assert_uint_eq(row + rows.truncated, rows.dist->length);
    if (rows.truncated)
        ck_assert_double_eq_tol(row_chance(&rows, row), rest, left + blur + 1e-13);
    dice_dist_free(rows.dist);
    mpq_clear(rows.ended);
}

START_TEST(random_chains_match_plain_iteration) {
    for (int round = 0; round < 150; round++) {
        struct chain chain;
        random_chain(&chain, round % 2);
        double ended[WIDTH] = {0};
        const double left = iterate(ended, &chain);
        struct work work = {.context = context, .repeats = 1};
        struct classification classes;
        ck_assert(dice_classify(&classes, &chain, &work));
        ck_assert(!classes.endless);
        assert_rows(&classes, 0, ended, left);
        assert_rows(&classes, 24, ended, left);

        mpq_t sums[5];
        for (int k = 0; k < 5; k++)
            mpq_init(sums[k]);
        ck_assert(dice_chain_moments(sums, 4, CHAIN_END, &classes, &work));
        for (int k = 0; k < 5; k++) {
            double sum = 0;
            for (int i = 0; i < WIDTH; i++)
                sum += ended[i] * pow(i - OFFSET, k);
            ck_assert_double_eq_tol(mpq_get_d(sums[k]), sum,
                                    left * pow(2 * WIDTH, k) + 1e-11 * (1 + fabs(sum)));
            ck_assert_double_le(pow(fabs(sum), 1.0 / (k + 1)),
                                ldexp(k + 1, (int)dice_chain_norm_bits(&classes)));
            mpq_clear(sums[k]);
        }
        dice_classification_free(&classes);
        dice_chain_free(&chain);
    }
}
END_TEST

/* A line of states, each of which may stay, with a reward or none, or move on. */
static void random_line(struct chain *chain, size_t count) {
    dice_chain_init(chain);
    while (chain->state_count < count)
        dice_chain_add_state(chain);
    for (size_t state = CHAIN_START; state < count; state++) {
        const uint64_t stay = 1 + random_below(1000);
        const uint64_t move = 1 + random_below(UINT64_C(1) << random_below(40));
        const uint64_t total = 2 * stay + move + 1;
        add_step(chain, state, 0, stay, total);
        add_step(chain, state, 1 + (int64_t)random_below(3), stay, total);
        add_step(chain, (state + 1) % count, (int64_t)random_below(3), move, total);
        add_step(chain, CHAIN_END, 0, 1, total);
        dice_chain_close(chain, state);
    }
}

/* The job is long enough for rings; more bits need integers. */
START_TEST(rounded_rows_are_within_their_error) {
    enum { STATES = 260, REACH = 100, FINE_BITS = 400 };
    struct chain chain;
    random_line(&chain, STATES);
    struct work works[2] = {{.context = context, .repeats = 1}, {.context = context, .repeats = 1}};
    struct classification classes;
    ck_assert(dice_classify(&classes, &chain, &works[0]));
    struct chain_rows rows[2];
    mpq_t chances[2];
    for (size_t i = 0; i < 2; i++) {
        mpq_inits(rows[i].ended, chances[i], NULL);
        ck_assert(dice_chain_rows(&rows[i], &classes, REACH, i ? FINE_BITS : 80, &works[i]));
        ck_assert_uint_eq(rows[i].dist->length, REACH + 1);
    }
    ck_assert(works[0].error > 0 && works[0].error < 0x1p-80);
    for (size_t row = 0; row <= REACH; row++) {
        ck_assert_int_eq(rows[0].dist->outcomes[row], rows[1].dist->outcomes[row]);
        for (size_t i = 0; i < 2; i++)
            set_fraction(chances[i], rows[i].dist->weights[row], rows[i].dist->total);
        mpq_sub(chances[0], chances[0], chances[1]);
        mpq_div(chances[0], chances[0], chances[1]);
        ck_assert_double_le(fabs(mpq_get_d(chances[0])), works[0].error);
    }
    for (size_t i = 0; i < 2; i++) {
        mpq_clears(rows[i].ended, chances[i], NULL);
        dice_dist_free(rows[i].dist);
    }
    dice_classification_free(&classes);
    dice_chain_free(&chain);
}
END_TEST

/* A line with no way back, whose weights are long and far apart. */
START_TEST(rounded_moments_are_within_their_error) {
    enum { STATES = 40, ORDER = 4, BITS = 30 };
    struct chain chain;
    dice_chain_init(&chain);
    while (chain.state_count < STATES)
        dice_chain_add_state(&chain);
    mpz_t weights[4];
    mpz_inits(weights[0], weights[1], weights[2], weights[3], NULL);
    for (size_t state = CHAIN_START; state < STATES; state++) {
        const size_t targets[] = {state, (state + 1) % STATES, CHAIN_END};
        mpz_set_ui(weights[3], 0);
        for (size_t i = 0; i < 3; i++) {
            mpz_ui_pow_ui(weights[i], 3 + 2 * i, to_ulong(random_below(150)));
            mpz_add(weights[3], weights[3], weights[i]);
        }
        for (size_t i = 0; i < 3; i++)
            dice_chain_add_step(&chain, targets[i], i < 2 ? (int64_t)random_below(4) : 0,
                                weights[i], weights[3]);
        dice_chain_close(&chain, state);
    }
    struct work work = {.context = context, .repeats = 1};
    struct classification classes;
    mpq_t *exact = dice_fractions_new(ORDER + 1);
    mpq_t *rounded = dice_fractions_new(ORDER + 1);
    double error = 0;
    ck_assert(dice_classify(&classes, &chain, &work));
    ck_assert(dice_chain_moments(exact, ORDER, CHAIN_END, &classes, &work));
    ck_assert(dice_chain_rounded_moments(rounded, &error, ORDER, BITS, &classes, &work));
    ck_assert(error > 0 && error < ldexp(1, -BITS));
    for (size_t k = 0; k <= ORDER; k++) {
        mpq_sub(rounded[k], rounded[k], exact[k]);
        mpq_div(rounded[k], rounded[k], exact[k]);
        ck_assert_double_le(fabs(mpq_get_d(rounded[k])), error);
    }
    dice_fractions_free(exact, ORDER + 1);
    dice_fractions_free(rounded, ORDER + 1);
    mpz_clears(weights[0], weights[1], weights[2], weights[3], NULL);
    dice_classification_free(&classes);
    dice_chain_free(&chain);
}
END_TEST

/* Two states that pass to each other, or else leave for the end with a reward of 0 or 1. */
START_TEST(a_pivot_that_the_prime_divides_does_no_harm) {
    const uint64_t prime = (UINT64_C(1) << PRIME_BITS) - (PRIME_BITS == 63 ? 25 : 1);
    struct chain chain;
    dice_chain_init(&chain);
    const size_t other = dice_chain_add_state(&chain);
    for (size_t state = CHAIN_START; state <= other; state++) {
        add_step(&chain, CHAIN_START + other - state, 0, prime - 1, prime);
        add_step(&chain, CHAIN_END, state == other, 1, prime);
        dice_chain_close(&chain, state);
    }
    struct work work = {.context = context, .repeats = 1};
    struct classification classes;
    mpq_t sums[2], expected;
    mpq_inits(sums[0], sums[1], expected, NULL);
    ck_assert(dice_classify(&classes, &chain, &work));
    ck_assert(dice_chain_moments(sums, 1, CHAIN_END, &classes, &work));
    set_u64(mpq_numref(expected), prime - 1);
    set_u64(mpq_denref(expected), 2 * prime - 1);
    ck_assert(mpq_equal(sums[1], expected));
    mpq_clears(sums[0], sums[1], expected, NULL);
    dice_classification_free(&classes);
    dice_chain_free(&chain);
}
END_TEST

/* ---- Graphs: bounds against exact means. ---- */

static struct value random_number(struct store *store, unsigned long denominator, unsigned shift) {
    mpq_t number;
    mpq_init(number);
    mpq_set_si(number, (long)random_below(2 * denominator + 1) - (long)denominator, denominator);
    mpq_canonicalize(number);
    mpq_mul_2exp(number, number, shift);
    const struct value value = dice_number_value(store, number);
    mpq_clear(number);
    return value;
}

/* Choices lead to later states, and every other state can end, though it may be most unlikely to.
 * Rewards of very different sizes cancel. */
static void random_graph(struct graph *graph, size_t count) {
    enum { STEPS_EACH = 3 };
    const uint64_t odds = UINT64_C(1) << random_below(30);
    const bool signs = random_below(2);
    while (graph->state_count < CHAIN_START + count)
        dice_graph_add_state(graph);
    mpz_t *weights = dice_integers_new(STEPS_EACH + 1);
    for (uint32_t state = CHAIN_START; state < graph->state_count; state++) {
        const size_t later = graph->state_count - state - 1;
        const bool chooses = later > 0 && random_below(3) == 0;
        uint32_t targets[STEPS_EACH];
        struct affine maps[STEPS_EACH];
        mpz_set_ui(weights[STEPS_EACH], 0);
        for (size_t i = 0; i < STEPS_EACH; i++) {
            targets[i] = (uint32_t)(chooses  ? state + 1 + random_below(later)
                                    : i == 0 ? CHAIN_END
                                             : CHAIN_START + random_below(count));
            maps[i].reward = random_number(graph->store, 7, random_below(9) == 0 ? 70 : 0);
            maps[i].factor =
                signs && random_below(2) ? random_number(graph->store, 3, 0) : integer_value(1);
            set_u64(weights[i], 1 + random_below(i == 0 ? 3 : 3 * odds));
            mpz_add(weights[STEPS_EACH], weights[STEPS_EACH], weights[i]);
        }
        const struct step_shape shape = {
            .kind = !chooses          ? STATE_CHANCE
                    : random_below(2) ? STATE_BEST
                                      : STATE_LEAST,
            .count = STEPS_EACH,
            .weights = chooses
                           ? NULL
                           : dice_graph_weights(graph, weights, STEPS_EACH, weights[STEPS_EACH]),
            .maps = maps};
        dice_graph_close(graph, state, shape, targets);
    }
    dice_integers_free(weights, STEPS_EACH + 1);
}

static mpq_srcptr exact_mean_of(const struct means *means, uint32_t state, const void *unused) {
    (void)unused;
    return means->exact[state].mean;
}

/* Every state's mean solves its own equation, over all its steps and not only the candidates. */
static void assert_fixed_point(struct means *means, struct bounds *mean) {
    const struct graph *graph = means->graph;
    for (uint32_t state = 0; state < graph->state_count; state++)
        ck_assert_int_eq(dice_exact_mean(mean, means, (struct graph_step){IDENTITY, state}),
                         ATTEMPT_DONE);
    for (uint32_t state = CHAIN_START; state < graph->state_count; state++) {
        const struct step_shape *shape = shape_of(graph, state);
        bool met = !is_choice(shape) &&
                   dice_value_of_state(mean->low, means, state, exact_mean_of, NULL) &&
                   mpq_equal(mean->low, means->exact[state].mean);
        for (size_t i = 0; is_choice(shape) && i < shape->count; i++) {
            const struct graph_step step = step_of(graph, state, i);
            ck_assert(dice_value_of_step(mean->low, means, step, means->exact[step.target].mean));
            const int order = mpq_cmp(mean->low, means->exact[state].mean);
            ck_assert(shape->kind == STATE_BEST ? order <= 0 : order >= 0);
            met |= order == 0;
        }
        ck_assert(met);
    }
}

START_TEST(bounds_hold_the_exact_means_of_random_graphs) {
    struct bounds mean;
    dice_bounds_init(&mean);
    int bounded = 0;
    for (int round = 0; round < 200; round++) {
        struct store store = {0};
        struct graph graph;
        dice_graph_init(&graph, &store);
        random_graph(&graph, 1 + random_below(round % 8 == 0 ? 60 : 10));
        struct work work = {.context = context, .repeats = 1};
        struct means means = {.graph = &graph, .work = &work};
        assert_fixed_point(&means, &mean);
        for (uint32_t state = CHAIN_START; state < graph.state_count; state++) {
            const struct graph_step step = {IDENTITY, state};
            const bool found = state == CHAIN_START
                                   ? dice_bound_mean(&mean, &means, step, NULL, 300) == ATTEMPT_DONE
                                   : dice_read_bounds(&mean, &means, step);
            bounded += found && state == CHAIN_START;
            ck_assert(!found || (mpq_cmp(mean.low, means.exact[state].mean) <= 0 &&
                                 mpq_cmp(means.exact[state].mean, mean.high) <= 0));
        }
        dice_means_free(&means);
        dice_graph_free(&graph);
        dice_store_free(&store);
    }
    ck_assert_int_gt(bounded, 180);
    dice_bounds_clear(&mean);
}
END_TEST

/* A line of equal cycles of two states, whose equations are inverted once. Rewards differ. */
START_TEST(bounds_hold_where_a_cycle_recurs) {
    enum { CYCLES = 30 };
    struct store store = {0};
    struct graph graph;
    dice_graph_init(&graph, &store);
    mpz_t *weights = dice_integers_new(3);
    set_u64(weights[0], 1 + random_below(1000));
    set_u64(weights[1], 1 + random_below(1000));
    mpz_add(weights[2], weights[0], weights[1]);
    const struct value factor = integer_value(_i ? -1 : 1);
    for (uint32_t i = 0; i < 2 * CYCLES; i++) {
        const uint32_t state = dice_graph_add_state(&graph);
        struct affine maps[] = {{random_number(&store, 7, 0), factor},
                                {random_number(&store, 3, i % 7 ? 0 : 40), integer_value(1)}};
        const struct step_shape shape = {.kind = STATE_CHANCE,
                                         .count = 2,
                                         .weights =
                                             dice_graph_weights(&graph, weights, 2, weights[2]),
                                         .maps = maps};
        dice_graph_close(&graph, state, shape,
                         (const uint32_t[]){state ^ 1, i < 2 ? CHAIN_END : state - 2});
    }
    struct work work = {.context = context, .repeats = 1};
    struct means means = {.graph = &graph, .work = &work};
    struct bounds mean;
    dice_bounds_init(&mean);
    assert_fixed_point(&means, &mean);
    for (uint32_t state = CHAIN_START; PAIRS_ARE_SOUND && state < graph.state_count; state++) {
        ck_assert(dice_read_bounds(&mean, &means, (struct graph_step){IDENTITY, state}));
        ck_assert(mpq_cmp(mean.low, means.exact[state].mean) <= 0);
        ck_assert(mpq_cmp(means.exact[state].mean, mean.high) <= 0);
        ck_assert_double_lt(means.balls[state].radius, 0x1p-30);
    }
    dice_bounds_clear(&mean);
    dice_means_free(&means);
    dice_integers_free(weights, 3);
    dice_graph_free(&graph);
    dice_store_free(&store);
}
END_TEST

/* Without a bound here, all that leads to a hopeless position would be solved exactly. */
START_TEST(a_cycle_whose_mean_is_0_has_a_bound) {
    struct store store = {0};
    struct graph graph;
    dice_graph_init(&graph, &store);
    const uint32_t state = dice_graph_add_state(&graph);
    mpz_t *weights = dice_integers_new(3);
    for (unsigned long i = 0; i < 3; i++)
        mpz_set_ui(weights[i], i + 1);
    const struct step_shape shape = {.kind = STATE_CHANCE,
                                     .count = 2,
                                     .weights = dice_graph_weights(&graph, weights, 2, weights[2])};
    dice_graph_close(&graph, state, shape, (const uint32_t[]){CHAIN_END, state});
    struct work work = {.context = context, .repeats = 1};
    struct means means = {.graph = &graph, .work = &work};
    ck_assert(dice_find_balls(&means, state));
    ck_assert(!PAIRS_ARE_SOUND || means.balls[state].radius < 1e-150);
    dice_means_free(&means);
    dice_integers_free(weights, 3);
    dice_graph_free(&graph);
}
END_TEST

Suite *chain_suite(void) {
    TCase *tests = NULL;
    Suite *suite = new_suite("chain", &tests);
    tcase_add_test(tests, random_chains_match_plain_iteration);
    tcase_add_test(tests, a_pivot_that_the_prime_divides_does_no_harm);
    tcase_add_test(tests, bounds_hold_the_exact_means_of_random_graphs);
    tcase_add_test(tests, rounded_rows_are_within_their_error);
    tcase_add_test(tests, rounded_moments_are_within_their_error);
    tcase_add_loop_test(tests, bounds_hold_where_a_cycle_recurs, 0, 2);
    tcase_add_test(tests, a_cycle_whose_mean_is_0_has_a_bound);
    return suite;
}
