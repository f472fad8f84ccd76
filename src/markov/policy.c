/* Exact means and the best policy, by policy iteration in each component. Only the alternatives
 * that the balls cannot rule out are followed, so this is often a small part of the graph.
 *
 * The policy is always proper: it leaves the component with chance 1. */
#include "markov/lifting.h"
#include "markov/means.h"
#include "markov/tuning.h"

bool dice_value_of_step(mpq_t value, const struct means *means, struct graph_step step,
                        mpq_srcptr mean) {
    const struct graph *graph = means->graph;
    const struct affine map = step.map;
    const struct value reward = reward_of_step(means, map, step.target);
    if (!is_number(reward))
        return false;
    mpq_t added;
    mpq_init(added);
    dice_get_number(added, graph->store, reward);
    dice_get_number(value, graph->store, mean ? map.factor : integer_value(0));
    if (mean && is_integer(map.factor, 1))
        mpq_set(value, mean);
    else if (mean)
        mpq_mul(value, value, mean);
    if (mpq_sgn(added) != 0)
        mpq_add(value, value, added);
    mpq_clear(added);
    return true;
}

/* Adds weight * term to a fraction that is not kept in lowest terms. */
static void add_multiple(mpq_t sum, const mpz_t weight, const mpq_t term, mpz_t scratch) {
    if (!mpz_divisible_p(mpq_denref(sum), mpq_denref(term))) {
        mpz_gcd(scratch, mpq_denref(sum), mpq_denref(term));
        mpz_divexact(scratch, mpq_denref(term), scratch);
        mpz_mul(mpq_numref(sum), mpq_numref(sum), scratch);
        mpz_mul(mpq_denref(sum), mpq_denref(sum), scratch);
    }
    mpz_divexact(scratch, mpq_denref(sum), mpq_denref(term));
    mpz_mul(scratch, scratch, weight);
    mpz_addmul(mpq_numref(sum), scratch, mpq_numref(term));
}

bool dice_value_of_state(mpq_t value, const struct means *means, uint32_t state, mean_fn *mean_of,
                         const void *data) {
    const struct step_shape *shape = shape_of(means->graph, state);
    const uint32_t *targets = targets_of(means->graph, state);
    mpq_t term;
    mpz_t scratch;
    mpq_init(term);
    mpz_init(scratch);
    mpq_set_ui(value, 0, 1);
    bool numbers = true;
    for (size_t i = 0; numbers && i < shape->count; i++) {
        mpq_srcptr mean = mean_of(means, targets[i], data);
        const bool plain = mean && targets[i] >= CHAIN_START && is_identity(map_of(shape, i));
        numbers = plain || dice_value_of_step(term, means, step_of(means->graph, state, i), mean);
        add_multiple(value, shape->weights->each[i], plain ? mean : term, scratch);
    }
    if (shape->count > 0)
        mpz_mul(mpq_denref(value), mpq_denref(value), shape->weights->total);
    mpq_canonicalize(value);
    mpq_clear(term);
    mpz_clear(scratch);
    return numbers;
}

/* Whether best play may take the step, as far as the balls show. */
static bool is_candidate(const struct means *means, uint32_t state, size_t step) {
    const struct step_shape *shape = shape_of(means->graph, state);
    if (!is_choice(shape))
        return true;
    double radius = 0;
    const double gap =
        ball_difference(&radius, dice_ball_of_step(means, state, step), means->balls[state]);
    return !(sense_of(shape) * gap < -radius);
}

static uint32_t next_candidate(const void *data, uint32_t state, uint32_t *step) {
    const struct means *means = data;
    while (*step < shape_of(means->graph, state)->count)
        if (is_candidate(means, state, (*step)++))
            return targets_of(means->graph, state)[*step - 1];
    return NO_VERTEX;
}

/* One of the exact components, while it is being solved. */
struct iteration {
    struct means *means;
    size_t component;
    const uint32_t *members;
    size_t count;
    mpq_t value, best;

    /* For searches. A member is seen if it has the present stamp. */
    uint32_t *stamps, *stack;
    uint32_t stamp;
};

static uint32_t index_of(const struct iteration *iteration, uint32_t state) {
    return member_index(&iteration->means->exact_components, iteration->component, state);
}

static enum attempt obstruct(struct means *means, enum obstacle obstacle, uint32_t state) {
    means->obstacle = obstacle;
    means->obstructed = state;
    return ATTEMPT_UNSUITED;
}

/* The steps that a state takes under the policy. */
struct step_range {
    size_t first, end;
};

static struct step_range steps_taken(const struct means *means, uint32_t state) {
    const struct step_shape *shape = shape_of(means->graph, state);
    const size_t chosen = means->exact[state].chosen;
    return is_choice(shape) ? (struct step_range){chosen, chosen + 1}
                            : (struct step_range){0, shape->count};
}

/* Whether the policy leads from `start` out of the component without passing `avoided`, which may
 * be NO_VERTEX. A sum is left only with its last term. */
static bool leads_out(struct iteration *iteration, uint32_t start, uint32_t avoided) {
    const struct graph *graph = iteration->means->graph;
    if (index_of(iteration, start) == NO_VERTEX)
        return true;
    iteration->stamp++;
    iteration->stamps[index_of(iteration, start)] = iteration->stamp;
    iteration->stack[0] = start;
    for (size_t depth = start != avoided; depth > 0;) {
        const uint32_t state = iteration->stack[--depth];
        const struct step_range steps = steps_taken(iteration->means, state);
        iteration->means->work->spent += (double)(steps.end - steps.first) * BALL_STEP_SECONDS;
        for (size_t i = steps.first; i < steps.end; i++) {
            const uint32_t target = targets_of(graph, state)[i];
            const uint32_t index = index_of(iteration, target);
            if (index == NO_VERTEX && shape_of(graph, state)->kind != STATE_SUM)
                return true;
            if (index == NO_VERTEX || target == avoided ||
                iteration->stamps[index] == iteration->stamp)
                continue;
            iteration->stamps[index] = iteration->stamp;
            iteration->stack[depth++] = target;
        }
    }
    return false;
}

/* Takes the step if the policy stays proper. */
static bool try_step(struct iteration *iteration, uint32_t state, size_t step) {
    if (!leads_out(iteration, targets_of(iteration->means->graph, state)[step], state))
        return false;
    iteration->means->exact[state].chosen = (uint32_t)step;
    return true;
}

/* The candidate whose ball has the best centre. */
static uint32_t guess_step(const struct means *means, uint32_t state) {
    const struct step_shape *shape = shape_of(means->graph, state);
    uint32_t best = NO_VERTEX;
    for (uint32_t step = 0; next_candidate(means, state, &step) != NO_VERTEX;) {
        double radius = 0;
        if (best == NO_VERTEX ||
            sense_of(shape) * ball_difference(&radius, dice_ball_of_step(means, state, step - 1),
                                              dice_ball_of_step(means, state, best)) >
                0)
            best = step - 1;
    }
    return best;
}

/* Whether a step of the state leads out, or to a member that is known to. With `freely`, a choice
 * may switch to such a step. */
static bool has_way_out(struct iteration *iteration, uint32_t state, bool freely) {
    struct means *means = iteration->means;
    const struct step_shape *shape = shape_of(means->graph, state);
    const struct step_range steps =
        freely ? (struct step_range){0, shape->count} : steps_taken(means, state);
    for (size_t i = steps.first; i < steps.end; i++) {
        if (!is_candidate(means, state, i))
            continue;
        const uint32_t index = index_of(iteration, targets_of(means->graph, state)[i]);
        if (index == NO_VERTEX ? shape->kind != STATE_SUM
                               : iteration->stamps[index] == iteration->stamp) {
            means->exact[state].chosen = (uint32_t)i;
            return true;
        }
    }
    return false;
}

/* The guessed policy, changed where it would never end. */
static enum attempt find_proper_policy(struct iteration *iteration) {
    struct means *means = iteration->means;
    iteration->stamp++;
    size_t left = iteration->count;
    for (size_t pass = 0, idle = 0; left > 0; pass++) {
        if (idle == 2)
            return obstruct(iteration->means, OBSTACLE_ENDLESS,
                            iteration->members[iteration->count - 1]);
        const size_t before = left;
        for (size_t k = 0; k < iteration->count; k++) {
            const size_t i = pass % 2 == 0 ? k : iteration->count - 1 - k;
            if (iteration->stamps[i] != iteration->stamp &&
                has_way_out(iteration, iteration->members[i], idle > 0)) {
                iteration->stamps[i] = iteration->stamp;
                left--;
            }
        }
        idle = left == before ? idle + 1 : 0;
        if (!dice_work_spend(means->work, (double)before * EXACT_STEP_SECONDS))
            return ATTEMPT_FAILED;
    }
    return ATTEMPT_DONE;
}

/* Whether the state can count the component's outcomes more than once in all. */
static bool amplifies(struct iteration *iteration, uint32_t state) {
    const struct means *means = iteration->means;
    const struct step_shape *shape = shape_of(means->graph, state);
    size_t terms = 0;
    for (size_t i = 0; i < shape->count; i++) {
        if (!is_candidate(means, state, i) ||
            index_of(iteration, targets_of(means->graph, state)[i]) == NO_VERTEX)
            continue;
        dice_get_number(iteration->value, means->graph->store, map_of(shape, i).factor);
        if (mpz_cmpabs(mpq_numref(iteration->value), mpq_denref(iteration->value)) > 0 ||
            (shape->kind == STATE_SUM &&
             (++terms > 1 || mpz_cmp_ui(shape->weights->each[i], 1) > 0)))
            return true;
    }
    return false;
}

static mpq_srcptr mean_outside(const struct means *means, uint32_t state, const void *iteration) {
    return index_of(iteration, state) == NO_VERTEX ? means->exact[state].mean : NULL;
}

/* What the steps out of the component and the rewards give a state, under the policy. */
static bool find_constant(mpq_t value, const struct iteration *iteration, uint32_t state) {
    const struct means *means = iteration->means;
    const size_t chosen = means->exact[state].chosen;
    return is_choice(shape_of(means->graph, state))
               ? dice_value_of_step(
                     value, means, step_of(means->graph, state, chosen),
                     mean_outside(means, targets_of(means->graph, state)[chosen], iteration))
               : dice_value_of_state(value, means, state, mean_outside, iteration);
}

/* The policy's equations, with whole coefficients. */
struct policy_equations {
    struct equations equations;
    mpz_t *diagonal, *weights;
    size_t weight_count;
};

static void add_equation(struct policy_equations *system, struct iteration *iteration, size_t row) {
    const struct graph *graph = iteration->means->graph;
    const uint32_t state = iteration->members[row];
    const struct step_shape *shape = shape_of(graph, state);
    const struct step_range steps = steps_taken(iteration->means, state);
    struct equations *equations = &system->equations;
    mpq_ptr factor = iteration->value;
    mpz_ptr diagonal = system->diagonal[row];
    mpz_set_ui(diagonal, 1);
    for (size_t i = steps.first; i < steps.end; i++) {
        dice_get_number(factor, graph->store, map_of(shape, i).factor);
        mpz_lcm(diagonal, diagonal, mpq_denref(factor));
    }
    for (size_t i = steps.first; i < steps.end; i++) {
        const uint32_t column = index_of(iteration, targets_of(graph, state)[i]);
        if (column == NO_VERTEX)
            continue;
        mpz_ptr weight = system->weights[equations->term_count];
        dice_get_number(factor, graph->store, map_of(shape, i).factor);
        mpz_divexact(weight, diagonal, mpq_denref(factor));
        mpz_mul(weight, weight, mpq_numref(factor));
        if (shape->weights)
            mpz_mul(weight, weight, shape->weights->each[i]);
        equations->terms[equations->term_count++] = (struct equation_term){row, column, weight};
        equations->general |= mpz_sgn(weight) < 0;
    }
    if (shape->weights)
        mpz_mul(diagonal, diagonal, shape->weights->total);
    equations->diagonal[row] = diagonal;
}

/* Replaces each member's constant by its mean. */
static bool solve_equations(struct iteration *iteration, const struct equations *equations) {
    const struct means *means = iteration->means;
    const size_t count = iteration->count;
    mpz_t *values = dice_integers_new(count);
    mpz_t common, denominator;
    mpz_init_set_ui(common, 1);
    mpz_init(denominator);
    for (size_t i = 0; i < count; i++)
        mpz_lcm(common, common, mpq_denref(means->exact[iteration->members[i]].mean));
    for (size_t i = 0; i < count; i++) {
        mpq_srcptr constant = means->exact[iteration->members[i]].mean;
        mpz_divexact(values[i], common, mpq_denref(constant));
        mpz_mul(values[i], values[i], mpq_numref(constant));
        mpz_mul(values[i], values[i], equations->diagonal[i]);
    }
    struct factors factors;
    bool ok = dice_factors_init(&factors, equations, means->work) &&
              dice_solve_by_lifting(values, denominator, NULL, equations, &factors, means->work);
    mpz_mul(denominator, denominator, common);
    ok = ok && dice_work_charge(means->work, (double)count * fraction_seconds(bits_of(denominator)),
                                2 * table_bytes((double)count, bits_of(denominator)));
    for (size_t i = 0; ok && i < count; i++)
        set_fraction(means->exact[iteration->members[i]].mean, values[i], denominator);
    dice_factors_free(&factors);
    mpz_clears(common, denominator, NULL);
    dice_integers_free(values, count);
    return ok;
}

/* The members' means under the policy. */
static enum attempt evaluate_policy(struct iteration *iteration, bool cyclic, bool amplified) {
    const struct means *means = iteration->means;
    size_t steps = 0;
    for (size_t i = 0; i < iteration->count; i++) {
        const uint32_t state = iteration->members[i];
        const struct step_range taken = steps_taken(means, state);
        mpq_ptr mean = means->exact[state].mean;
        if (!find_constant(mean, iteration, state))
            return obstruct(iteration->means, OBSTACLE_NOT_A_NUMBER, state);
        steps += taken.end - taken.first;
        const double bits = fraction_bits(mean) / 2;
        const double each = EXACT_STEP_SECONDS + 4 * pass_seconds(bits);
        if (!dice_work_spend(means->work,
                             fraction_seconds(bits) + (double)(taken.end - taken.first) * each))
            return ATTEMPT_FAILED;
    }
    if (!cyclic)
        return ATTEMPT_DONE;
    struct policy_equations system = {
        .equations = {.count = iteration->count,
                      .diagonal = dice_alloc(iteration->count, sizeof(mpz_srcptr)),
                      .terms = dice_alloc(steps, sizeof(struct equation_term)),
                      .general = amplified},
        .diagonal = dice_integers_new(iteration->count),
        .weights = dice_integers_new(steps)};
    for (size_t i = 0; i < iteration->count; i++)
        add_equation(&system, iteration, i);
    const bool ok = solve_equations(iteration, &system.equations);
    dice_free(system.equations.diagonal);
    dice_free(system.equations.terms);
    dice_integers_free(system.diagonal, iteration->count);
    dice_integers_free(system.weights, steps);
    return done_if(ok);
}

/* What a look at the choices found. */
struct review {
    size_t switches;
    uint32_t blocked; /* a choice whose better step would never end; or NO_VERTEX */
    bool numbers;
    bool stopped; /* by the budget */
};

/* Switches a choice to its best step that keeps the policy proper. With `ties`, it switches to the
 * first such step that is as good as the chosen one. */
static void review_choice(struct review *review, struct iteration *iteration, uint32_t state,
                          bool ties) {
    struct means *means = iteration->means;
    const int sense = sense_of(shape_of(means->graph, state));
    const uint32_t chosen = means->exact[state].chosen;
    mpq_set(iteration->best, means->exact[state].mean);
    uint32_t target = NO_VERTEX;
    for (uint32_t next = 0; (target = next_candidate(means, state, &next)) != NO_VERTEX;) {
        if (ties && next > means->exact[state].chosen)
            break;
        review->numbers &=
            dice_value_of_step(iteration->value, means, step_of(means->graph, state, next - 1),
                               means->exact[target].mean);
        means->work->spent += EXACT_STEP_SECONDS + pass_seconds(4 * fraction_bits(iteration->best));
        const int order = sense * compare_i64(mpq_cmp(iteration->value, iteration->best), 0);
        if (order != !ties)
            continue;
        if (try_step(iteration, state, next - 1))
            mpq_swap(iteration->best, iteration->value);
        else if (!ties)
            review->blocked = state;
    }
    review->switches += means->exact[state].chosen != chosen;
    review->stopped = !dice_work_spend(means->work, 0);
}

static struct review review_choices(struct iteration *iteration, bool ties, size_t most_switches) {
    struct review review = {.blocked = NO_VERTEX, .numbers = true};
    for (size_t i = iteration->count;
         i-- > 0 && review.switches < most_switches && !review.stopped;)
        if (is_choice(shape_of(iteration->means->graph, iteration->members[i])))
            review_choice(&review, iteration, iteration->members[i], ties);
    return review;
}

/* Switching every choice at once is quickest, but two players can make that go round in circles.
 * Switching only the first, as in Murty's rule, cannot. */
static enum attempt iterate(struct iteration *iteration, bool cyclic, bool amplified) {
    for (size_t round = 0;; round++) {
        const enum attempt evaluated = evaluate_policy(iteration, cyclic, amplified);
        if (evaluated != ATTEMPT_DONE)
            return evaluated;
        const struct review review =
            review_choices(iteration, false, round < SPARE_ROUNDS ? SIZE_MAX : 1);
        if (review.stopped)
            return ATTEMPT_FAILED;
        if (!review.numbers)
            return obstruct(iteration->means, OBSTACLE_NOT_A_NUMBER, iteration->members[0]);
        if (review.switches == 0 && review.blocked != NO_VERTEX)
            return obstruct(iteration->means, OBSTACLE_NO_BEST, review.blocked);
        if (review.switches == 0)
            break;
    }
    for (;;) {
        const struct review review = review_choices(iteration, true, SIZE_MAX);
        if (review.stopped || review.switches == 0)
            return done_if(!review.stopped);
    }
}

static enum attempt solve_component(struct iteration *iteration) {
    struct means *means = iteration->means;
    const uint32_t first = iteration->members[0];
    bool cyclic = iteration->count > 1;
    uint32_t target = NO_VERTEX;
    for (uint32_t step = 0; !cyclic && (target = next_candidate(means, first, &step)) != NO_VERTEX;)
        cyclic = target == first;
    bool amplified = false;
    for (size_t i = 0; i < iteration->count; i++) {
        const uint32_t state = iteration->members[i];
        struct exact_state *exact = &means->exact[state];
        if (!exact->mean)
            mpq_init(exact->mean = dice_alloc(1, sizeof *exact->mean));
        exact->chosen = is_choice(shape_of(means->graph, state)) ? guess_step(means, state) : 0;
        amplified |= cyclic && amplifies(iteration, state);
    }
    const enum attempt proper = cyclic ? find_proper_policy(iteration) : ATTEMPT_DONE;
    if (proper != ATTEMPT_DONE)
        return proper;
    if (amplified && isinf(means->balls[first].radius))
        return obstruct(iteration->means, OBSTACLE_MAY_DIVERGE,
                        iteration->members[iteration->count - 1]);
    const enum attempt result = iterate(iteration, cyclic, amplified);
    double bytes = 0;
    for (size_t i = 0; i < iteration->count; i++)
        bytes += 3 * integer_bytes(fraction_bits(means->exact[iteration->members[i]].mean) / 3);
    means->bytes += bytes;
    means->work->held += bytes;
    return result;
}

static enum attempt solve_exactly(struct means *means, uint32_t state) {
    const struct graph *graph = means->graph;
    struct components *components = &means->exact_components;
    if (graph->rounded)
        return obstruct(means, OBSTACLE_ROUNDED, state);
    if (!dice_find_balls(means, state))
        return ATTEMPT_FAILED;
    dice_components_add(components, state, graph->state_count, next_candidate, means);
    means->exact = dice_reserve(means->exact, graph->state_count, sizeof *means->exact);
    while (means->exact_count < graph->state_count)
        means->exact[means->exact_count++] = (struct exact_state){0};
    size_t most = 0;
    for (size_t i = means->exactly_solved; i < components->count; i++)
        most = max_size(most, member_count(components, i));
    struct iteration iteration = {.means = means,
                                  .stamps = dice_alloc(most, sizeof(uint32_t)),
                                  .stack = dice_alloc(most, sizeof(uint32_t))};
    mpq_inits(iteration.value, iteration.best, NULL);
    enum attempt result = ATTEMPT_DONE;
    while (result == ATTEMPT_DONE && means->exactly_solved < components->count) {
        iteration.component = means->exactly_solved;
        iteration.members = members_of(components, iteration.component);
        iteration.count = member_count(components, iteration.component);
        result = solve_component(&iteration);
        means->exactly_solved += result == ATTEMPT_DONE;
    }
    mpq_clears(iteration.value, iteration.best, NULL);
    dice_free(iteration.stamps);
    dice_free(iteration.stack);
    return result;
}

enum attempt dice_exact_mean(struct bounds *mean, struct means *means, struct graph_step start) {
    const enum attempt result = solve_exactly(means, start.target);
    if (result != ATTEMPT_DONE)
        return result;
    if (!dice_value_of_step(mean->low, means, start, means->exact[start.target].mean))
        return obstruct(means, OBSTACLE_NOT_A_NUMBER, CHAIN_END);
    mpq_set(mean->high, mean->low);
    return ATTEMPT_DONE;
}

enum attempt dice_best_step(uint32_t *step, struct means *means, uint32_t state) {
    if (!dice_find_balls(means, state))
        return ATTEMPT_FAILED;
    size_t candidates = 0;
    for (uint32_t next = 0; next_candidate(means, state, &next) != NO_VERTEX; candidates++)
        *step = next - 1;
    if (candidates == 1 && isfinite(means->balls[state].radius))
        return ATTEMPT_DONE;
    const enum attempt result = solve_exactly(means, state);
    if (result == ATTEMPT_DONE)
        *step = means->exact[state].chosen;
    return result;
}
