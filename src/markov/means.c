/* Bounds on the means, one component at a time from the ends back to the start.
 *
 * One pass gives about 90 bits. For more, the means so far become exact origins, and the next pass
 * solves for what they lack: the same graph, with each state's exact residual as its reward. */
#include "markov/means.h"

#include "markov/tuning.h"

static const struct signed_pair ONE = {1, 0};

/* How far behind the best an alternative may be said to be, once that is scaled. */
#define FAR_BEHIND 0x1p140

static void free_finer(struct means *means) {
    if (means->finer)
        dice_means_free(means->finer);
    dice_free(means->finer);
    means->finer = NULL;
}

void dice_means_free(struct means *means) {
    free_finer(means);
    dice_fractions_free(means->origins, means->origin_count);
    for (size_t i = 0; i < means->exact_count; i++) {
        if (means->exact[i].mean)
            mpq_clear(means->exact[i].mean);
        dice_free(means->exact[i].mean);
    }
    means->work->held -= means->bytes;
    dice_free(means->exact);
    dice_free(means->balls);
    dice_free(means->marks);
    dice_components_free(&means->components);
    dice_components_free(&means->exact_components);
    dice_bellman_free(&means->bellman);
}

uint32_t *dice_state_marks(struct means *means) {
    means->marks = dice_reserve(means->marks, means->graph->state_count, sizeof *means->marks);
    while (means->mark_count < means->graph->state_count)
        means->marks[means->mark_count++] = 0;
    return means->marks;
}

static struct signed_pair pair_of_value(struct value value, const struct store *store) {
    if (value.kind == VALUE_INTEGER && magnitude(value.id) < UINT64_C(1) << DBL_MANT_DIG)
        return (struct signed_pair){(double)value.id, 0};
    if (value.kind == VALUE_INTEGER) {
        const int64_t low = value.id % (INT64_C(1) << 32);
        return exact_sum((double)(value.id - low), (double)low);
    }
    if (value.kind != VALUE_RATIONAL)
        return (struct signed_pair){INFINITY, 0};
    mpq_srcptr number = rational_of(store, value);
    const struct signed_pair pair = dice_pair_of_ratio(mpq_numref(number), mpq_denref(number));
    return fabs(pair.high) < LARGEST_PAIR ? pair : (struct signed_pair){INFINITY, 0};
}

static inline struct signed_pair times_value(struct signed_pair weight, struct value value,
                                             const struct store *store) {
    return is_integer(value, 1)    ? weight
           : is_integer(value, 0)  ? (struct signed_pair){0, 0}
           : is_integer(value, -1) ? pair_negated(weight)
                                   : pair_product(weight, pair_of_value(value, store));
}

/* Sets what a step's reward adds to the mean, and returns the coefficient of its target. */
static struct signed_pair weigh_step(struct signed_pair *added, struct signed_pair weight,
                                     struct graph_step step, const struct means *means) {
    const struct value reward =
        means->origins ? integer_value(0) : reward_of_step(means, step.map, step.target);
    *added = times_value(weight, reward, means->graph->store);
    return times_value(weight, step.map.factor, means->graph->store);
}

struct pair_ball dice_ball_of_step(const struct means *means, uint32_t state, size_t step) {
    const struct graph_step taken = step_of(means->graph, state, step);
    struct running_sum sum = {0};
    struct signed_pair reward;
    sum_add_product(&sum, weigh_step(&reward, ONE, taken, means), means->balls[taken.target],
                    HAS_FAST_FMA);
    sum_add(&sum, reward);
    return sum_total(&sum);
}

static mpq_srcptr origin_of(const struct means *means, uint32_t state, const void *unused) {
    (void)unused;
    return means->origins[state];
}

/* What the origins leave unexplained of a step of a choice, or of any other state as a whole. */
static struct signed_pair residual_of(const struct means *means, uint32_t state, size_t step) {
    const struct step_shape *shape = shape_of(means->graph, state);
    mpq_t value;
    mpq_init(value);
    if (is_choice(shape))
        dice_value_of_step(value, means, step_of(means->graph, state, step),
                           means->origins[targets_of(means->graph, state)[step]]);
    else
        dice_value_of_state(value, means, state, origin_of, NULL);
    mpq_sub(value, value, means->origins[state]);
    mpq_mul_2exp(value, value, to_ulong(means->shift));
    struct signed_pair residual = dice_pair_of_ratio(mpq_numref(value), mpq_denref(value));
    const int sense = sense_of(shape);
    if (is_choice(shape) && mpq_sgn(value) == -sense && fabs(residual.high) > FAR_BEHIND)
        residual = (struct signed_pair){-sense * FAR_BEHIND, 0};
    mpq_clear(value);
    means->work->spent +=
        (RESIDUAL_SECONDS + (is_choice(shape) ? 0 : shape->count) * EXACT_STEP_SECONDS) *
        (1 + (double)means->shift / LONG_MEAN_BITS);
    return residual;
}

/* Adds a step with a reward or a factor, or one to a member of the component, which is a term. */
static void add_any_step(struct running_sum *sum, struct means *means, size_t component,
                         uint32_t state, size_t step) {
    const struct step_shape *shape = shape_of(means->graph, state);
    const uint32_t target = targets_of(means->graph, state)[step];
    const struct signed_pair weight = shape->weights ? shape->weights->ratios[step] : ONE;
    struct signed_pair coefficient = weight;
    if (target == CHAIN_END || shape->maps) {
        struct signed_pair reward;
        coefficient = weigh_step(&reward, weight, step_of(means->graph, state, step), means);
        sum_add(sum, reward);
    }
    const uint32_t member = member_index(&means->components, component, target);
    const double size = fabs(coefficient.high);
    if (member != NO_VERTEX)
        bellman_add_term(
            &means->bellman,
            (struct multiple_of){coefficient, size < weight.high ? weight.high : size, member});
    else if (target >= CHAIN_START)
        sum_add_product(sum, coefficient, means->balls[target], HAS_FAST_FMA);
}

/* Adds the steps from `first` on that only pass on the mean of an earlier component. Returns the
 * first that does more. */
static inline size_t add_plain_steps(struct running_sum *total, const struct means *means,
                                     size_t component, uint32_t state, size_t first, bool fused) {
    const struct step_shape *shape = shape_of(means->graph, state);
    const uint32_t *targets = targets_of(means->graph, state);
    struct running_sum sum = *total;
    size_t i = first;
    for (; i < shape->count && targets[i] >= CHAIN_START &&
           position_of(&means->components, targets[i]) < means->components.starts[component] &&
           (!shape->maps || is_identity(shape->maps[i]));
         i++)
        sum_add_product(&sum, shape->weights->ratios[i], means->balls[targets[i]], fused);
    *total = sum;
    return i;
}

WITH_FMA static size_t add_plain_steps_fused(struct running_sum *sum, const struct means *means,
                                             size_t component, uint32_t state, size_t first) {
    return add_plain_steps(sum, means, component, state, first, true);
}

/* A state that is no choice, as one option: its terms are added, and its constant is returned. */
static struct pair_ball weigh_state(struct means *means, size_t component, uint32_t state) {
    const size_t count = shape_of(means->graph, state)->count;
    struct running_sum sum = {0};
    if (means->origins)
        sum_add(&sum, residual_of(means, state, 0));
    for (size_t i = 0; i < count; i++) {
        i = CAN_FUSE ? add_plain_steps_fused(&sum, means, component, state, i)
                     : add_plain_steps(&sum, means, component, state, i, false);
        if (i < count)
            add_any_step(&sum, means, component, state, i);
    }
    return sum_total(&sum);
}

/* The same for one step of a choice. */
static struct pair_ball weigh_alternative(struct means *means, size_t component, uint32_t state,
                                          size_t step) {
    struct running_sum sum = {0};
    if (means->origins)
        sum_add(&sum, residual_of(means, state, step));
    add_any_step(&sum, means, component, state, step);
    return sum_total(&sum);
}

static inline void set_ball(struct means *means, uint32_t state, struct pair_ball ball) {
    ball.radius = PAIRS_ARE_SOUND ? ball.radius : INFINITY;
    /* Subnormal numbers are slow. */
    if (fabs(ball.centre.high) < UNDERFLOW_ERROR)
        ball = (struct pair_ball){{0, 0}, (ball.radius + 2 * UNDERFLOW_ERROR) * (1 + 0x1p-51)};
    means->balls[state] = ball;
    means->work->spent +=
        BALL_STATE_SECONDS + shape_of(means->graph, state)->count * BALL_STEP_SECONDS;
}

/* For a state that is on no cycle. */
static struct pair_ball ball_of_state(struct means *means, size_t component, uint32_t state) {
    const struct step_shape *shape = shape_of(means->graph, state);
    if (!is_choice(shape))
        return weigh_state(means, component, state);
    const double sense = sense_of(shape);
    const uint32_t *targets = targets_of(means->graph, state);
    const bool plain = !shape->maps && !means->origins;
    struct pair_ball best = {0};
    for (size_t i = 0; i < shape->count; i++) {
        const struct pair_ball ball = plain && targets[i] >= CHAIN_START
                                          ? means->balls[targets[i]]
                                          : weigh_alternative(means, component, state, i);
        best = i == 0 ? ball : better_ball(best, ball, sense);
    }
    return best;
}

static bool solve_cycles(struct means *means, size_t component) {
    const uint32_t *members = members_of(&means->components, component);
    const size_t count = member_count(&means->components, component);
    struct bellman *bellman = &means->bellman;
    size_t steps = 1;
    for (size_t i = 0; i < count; i++)
        steps += shape_of(means->graph, members[i])->count;
    if (steps > bellman->step_room &&
        !dice_work_afford(means->work, 0,
                          (double)count * UNKNOWN_BYTES + (double)steps * BELLMAN_STEP_BYTES))
        return false;
    dice_bellman_reset(bellman, count, steps);
    for (size_t i = 0; i < count; i++) {
        const struct step_shape *shape = shape_of(means->graph, members[i]);
        if (!is_choice(shape))
            bellman_add_option(bellman, weigh_state(means, component, members[i]));
        for (size_t step = 0; is_choice(shape) && step < shape->count; step++)
            bellman_add_option(bellman, weigh_alternative(means, component, members[i], step));
        bellman_add_unknown(bellman, sense_of(shape));
    }
    if (!dice_bellman_solve(bellman, means->work))
        return false;
    for (size_t i = 0; i < count; i++)
        set_ball(means, members[i], bellman->solution[i]);
    return true;
}

bool dice_has_cycle(const struct means *means, size_t component) {
    const uint32_t state = *members_of(&means->components, component);
    const uint32_t *targets = targets_of(means->graph, state);
    bool cyclic = member_count(&means->components, component) > 1;
    for (size_t i = shape_of(means->graph, state)->count; !cyclic && i-- > 0;)
        cyclic = targets[i] == state;
    return cyclic;
}

struct search {
    const struct means *means;
    bool *stopped;
};

/* A successor_fn. It skips the steps to finished components, which are most. */
static uint32_t next_target(const void *data, uint32_t state, uint32_t *step) {
    const struct search *search = data;
    const struct means *means = search->means;
    const uint32_t *targets = targets_of(means->graph, state);
    const uint32_t count = *search->stopped ? 0 : shape_of(means->graph, state)->count;
    for (uint32_t i = *step; i < count; i++) {
        if (!is_placed(&means->components, targets[i])) {
            *step = i + 1;
            return targets[i];
        }
    }
    means->work->spent += SEARCH_STATE_SECONDS + count * SEARCH_STEP_SECONDS;
    if (state % COMPONENTS_BETWEEN_CHECKS == 0 && !*search->stopped)
        *search->stopped = !dice_work_spend(means->work, 0);
    return NO_VERTEX;
}

bool dice_find_components(struct means *means, uint32_t root) {
    bool stopped = false;
    dice_components_add(&means->components, root, means->graph->state_count, next_target,
                        &(struct search){means, &stopped});
    if (stopped) {
        dice_components_free(&means->components);
        means->solved = 0;
    }
    return !stopped;
}

bool dice_find_balls(struct means *means, uint32_t state) {
    struct components *components = &means->components;
    if (!dice_find_components(means, state))
        return false;
    means->balls = dice_reserve(means->balls, means->graph->state_count, sizeof *means->balls);
    for (; means->solved < components->count; means->solved++) {
        const uint32_t first = *members_of(components, means->solved);
        if (!dice_has_cycle(means, means->solved))
            set_ball(means, first, ball_of_state(means, means->solved, first));
        else if (!solve_cycles(means, means->solved))
            return false;
        if (means->solved % COMPONENTS_BETWEEN_CHECKS == 0 && !dice_work_spend(means->work, 0))
            return false;
    }
    return true;
}

/* Adds x 2^-shift. */
static void add_double(mpq_t sum, double x, uint64_t shift, mpq_t scratch) {
    int exponent = 0;
    set_whole(scratch, (int64_t)ldexp(frexp(x, &exponent), DBL_MANT_DIG));
    const int64_t power = exponent - DBL_MANT_DIG - (int64_t)shift;
    (power >= 0 ? mpq_mul_2exp : mpq_div_2exp)(scratch, scratch, to_ulong(magnitude(power)));
    mpq_add(sum, sum, scratch);
}

bool dice_read_bounds(struct bounds *mean, const struct means *means, struct graph_step step) {
    const struct pair_ball ball = means->balls[step.target];
    if (isinf(ball.radius))
        return false;
    mpq_t scratch;
    mpq_init(scratch);
    mpq_set(mean->low, means->origins ? means->origins[step.target] : scratch);
    if (step.target >= CHAIN_START) {
        add_double(mean->low, ball.centre.high, means->shift, scratch);
        add_double(mean->low, ball.centre.low, means->shift, scratch);
    }
    mpq_set(mean->high, mean->low);
    if (step.target >= CHAIN_START) {
        add_double(mean->low, -ball.radius, means->shift, scratch);
        add_double(mean->high, ball.radius, means->shift, scratch);
    }
    bool number = true;
    for (int i = 0; !is_identity(step.map) && i < 2; i++) {
        mpq_swap(scratch, mean->low);
        number = dice_value_of_step(mean->low, means, step, scratch);
        mpq_swap(mean->low, mean->high);
    }
    if (mpq_cmp(mean->low, mean->high) > 0)
        mpq_swap(mean->low, mean->high);
    mpq_clear(scratch);
    return number;
}

static bool is_close(const struct bounds *mean, const struct bounds *range, uint64_t bits) {
    mpq_t margin, end;
    mpq_inits(margin, end, NULL);
    mpq_sub(margin, mean->high, mean->low);
    mpq_mul_2exp(margin, margin, to_ulong(bits));
    mpq_sub(end, mean->low, margin);
    const bool above = range ? mpq_cmp(end, range->low) > 0 : mpq_sgn(end) > 0;
    mpq_add(end, mean->high, margin);
    const bool below = range ? mpq_cmp(end, range->high) < 0 : mpq_sgn(end) < 0;
    mpq_clears(margin, end, NULL);
    return range ? above && below : above || below;
}

/* Moves the centres of one pass into the origins of the next, and scales the widest ball to 1. */
static enum attempt next_pass(struct means *finer, const struct means *last, uint32_t state) {
    const struct components *components = &finer->components;
    const size_t count = components->starts[components->count];
    double widest = UNDERFLOW_ERROR;
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, last->balls[components->vertices[i]].radius);
    if (last == finer ? widest > 0x1p-16 : isinf(widest))
        return ATTEMPT_UNSUITED;
    if (!dice_work_charge(finer->work, (double)count * RESIDUAL_SECONDS,
                          2 * table_bytes((double)count, (double)last->shift + 256)))
        return ATTEMPT_FAILED;
    mpq_t scratch;
    mpq_init(scratch);
    for (size_t i = 0; i < count; i++) {
        const uint32_t member = components->vertices[i];
        add_double(finer->origins[member], last->balls[member].centre.high, last->shift, scratch);
        add_double(finer->origins[member], last->balls[member].centre.low, last->shift, scratch);
    }
    mpq_clear(scratch);
    finer->shift = last->shift + (uint64_t)max_i64(0, -ilogb(widest));
    finer->solved = 0;
    return done_if(dice_find_balls(finer, state));
}

/* Makes the second pass, unless the last one was for a state that reaches this one. */
static enum attempt find_finer(struct means *means, uint32_t state) {
    if (means->finer && is_placed(&means->finer->components, state))
        return ATTEMPT_DONE;
    free_finer(means);
    const size_t count = means->graph->state_count;
    struct means *finer = means->finer = dice_alloc(1, sizeof *finer);
    *finer = (struct means){means->graph,          means->work,
                            means->outcome,        .origins = dice_fractions_new(count),
                            .origin_count = count, .bytes = table_bytes((double)count, 256)};
    means->work->held += finer->bytes;
    return dice_find_components(finer, state) ? next_pass(finer, means, state) : ATTEMPT_FAILED;
}

enum attempt dice_bound_mean(struct bounds *mean, struct means *means, struct graph_step start,
                             const struct bounds *range, uint64_t bits) {
    const uint32_t state = start.target;
    if (!dice_find_balls(means, state))
        return ATTEMPT_FAILED;
    if (!dice_read_bounds(mean, means, start))
        return ATTEMPT_UNSUITED;
    if (is_close(mean, range, bits))
        return ATTEMPT_DONE;
    if (means->graph->rounded)
        return ATTEMPT_UNSUITED;
    /* The chance of an outcome is not 0, so enough passes will show it. A mean may well be 0. */
    const uint64_t most_shift = bits + (means->outcome ? MOST_CHANCE_SHIFT : MOST_MEAN_SHIFT);
    enum attempt result = find_finer(means, state);
    while (result == ATTEMPT_DONE) {
        struct means *finer = means->finer;
        if (!dice_read_bounds(mean, finer, start))
            result = ATTEMPT_UNSUITED;
        else if (is_close(mean, range, bits))
            return ATTEMPT_DONE;
        else
            result = finer->shift > most_shift ? ATTEMPT_UNSUITED : next_pass(finer, finer, state);
    }
    free_finer(means);
    return result;
}
