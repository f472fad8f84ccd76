#include "pool/query.h"

#include "distribution/tally.h"
#include "pool/extremes.h"
#include "pool/sweep/sweep.h"

bool dice_joint_of_values(struct joint *joint, struct dist *values) {
    *joint = (struct joint){1, dice_alloc(values ? values->length : 0, sizeof *joint->rows), values,
                            NO_BAGS};
    for (size_t row = 0; values && row < values->length; row++) {
        joint->rows[row] = values->outcomes[row];
        values->outcomes[row] = (int64_t)row;
    }
    return values != NULL;
}

void dice_joint_free(struct joint *joint) {
    dice_free(joint->rows);
    dice_dist_free(joint->weights);
    dice_keys_free(&joint->bags);
}

double dice_query_throws(const struct fold_query *query) {
    double throws = 1;
    for (size_t i = 0; i < query->generator_count; i++) {
        const struct generator *generator = &query->generators[i];
        double most = (double)generator->most;
        if (generator->dealing == DEAL_CARDS)
            most = fmin(most, mpz_get_d(generator->faces->total) - most);
        /* Where the number of dice varies, so do the throws. */
        throws *= generator->counts ? (double)generator->counts->length : 1;
        throws *= multisets_closely((double)generator->faces->length, most);
    }
    return throws;
}

static uint64_t less_or_0(uint64_t a, uint64_t b) {
    return a - min_u64(a, b);
}

static uint64_t sum_or_most(uint64_t a, uint64_t b) {
    return a + min_u64(b, UINT64_MAX - a);
}

static struct throw_extent dealt_extent(const struct generator *generator) {
    const struct dist *counts = generator->counts;
    const bool alone = counts && (uint64_t)dist_max(counts) <= generator->most;
    return (struct throw_extent){alone ? (uint64_t)dist_min(counts) : 0, generator->most};
}

struct throw_extent dice_stage_extent(const struct stage *stage, struct throw_extent own,
                                      struct throw_extent other,
                                      const struct generator *generators) {
    uint64_t (*const keep)(uint64_t, uint64_t) = stage->keep.drops ? less_or_0 : min_u64;
    switch (stage->kind) {
    case STAGE_DEALT:
        return dealt_extent(&generators[stage->from]);
    case STAGE_FIXED:
        own.least = own.most = 0;
        for (size_t i = 0; i < stage->length; i++)
            own.least = own.most += (uint64_t)stage->numbers[i];
        break;
    case STAGE_MOVED:
        own.least = stage->filters ? 0 : own.least;
        break;
    case STAGE_JOINED:
        return (struct throw_extent){sum_or_most(own.least, other.least),
                                     sum_or_most(own.most, other.most)};
    case STAGE_WITHOUT:
    case STAGE_MATCHED:
        return (struct throw_extent){0, own.most};
    case STAGE_DISTINCT:
        return (struct throw_extent){min_u64(own.least, 1), min_u64(own.most, stage->length)};
    case STAGE_KEPT:
        return (struct throw_extent){keep(own.least, stage->keep.count),
                                     keep(own.most, stage->keep.count)};
    }
    return own;
}

/* ---- The method: a closed form, or a sweep in the best order and with the plainest generators
 * that give the same answer. ---- */

/* Whether it is fair dice whose number depends on no others. */
static bool is_plain(const struct generator *generator) {
    return generator->dealing == DEAL_DICE && generator->most > 1 && generator->counts &&
           (uint64_t)dist_max(generator->counts) <= generator->most &&
           mpz_cmp_d(generator->faces->total, (double)generator->faces->length) == 0;
}

/* Whether there is one fold, of a fixed number of fair dice as they are dealt. */
static bool reads_fair_dice(const struct fold_query *query, enum fold_kind kind) {
    return query->fold_count == 1 && query->folds->kind == kind && query->generator_count == 1 &&
           query->stages[query->folds->stage].kind == STAGE_DEALT && is_plain(query->generators) &&
           dist_is_fixed(query->generators->counts);
}

static enum attempt by_closed_form(struct joint *joint, const struct fold_query *query,
                                   struct work *work) {
    const struct fold *fold = query->folds;
    const uint64_t dice = query->generators->most;
    const size_t faces = query->generators->faces->length;
    struct dist *values = NULL;
    if (reads_fair_dice(query, FOLD_LARGEST_SET))
        values = dice_largest_set(dice, faces, (uint64_t)fold->ceiling, work);
    else if (reads_fair_dice(query, FOLD_STRAIGHT) &&
             distance(fold->numbers[0], fold->numbers[faces - 1]) == faces - 1)
        values = dice_longest_straight(dice, faces, (uint64_t)fold->ceiling, work);
    else
        return dice_read_extremes(joint, query, work);
    return done_if(dice_joint_of_values(joint, values));
}

/* Whether a fold gives the same if the faces of the dice are exchanged. */
static bool is_blind(const struct fold *fold, const struct fold_query *query) {
    const struct stage *stage = &query->stages[fold->stage];
    while (stage->kind == STAGE_DISTINCT || stage->kind == STAGE_MATCHED)
        stage = &query->stages[stage->from];
    for (size_t face = 1; fold->kind == FOLD_SUM && face < stage->length; face++)
        if (fold->numbers[face] != fold->numbers[0])
            return false;
    return stage->kind == STAGE_DEALT && fold->kind != FOLD_STRAIGHT && fold->kind != FOLD_FACES;
}

/* How many folds are so, if the query is of one sort of fair dice; otherwise 0. */
static size_t count_blind(const struct fold_query *query) {
    size_t count = 0;
    for (size_t i = 0; i < query->fold_count; i++)
        count += is_blind(&query->folds[i], query);
    return query->generator_count == 1 && is_plain(query->generators) ? count : 0;
}

struct sweep_plan {
    struct fold_circuit circuit;
    struct fold_program program;
};

static struct sweep_plan *plan_of(const struct fold_query *query,
                                  const struct generator *generators, enum order order) {
    struct sweep_plan *plan = dice_alloc(1, sizeof *plan);
    struct route route;
    dice_circuit_of(&plan->circuit, query, generators, order != ORDER_UP);
    dice_route_of(&route, &plan->circuit, generators, query->generator_count, order);
    dice_program_of(&plan->program, &plan->circuit, route);
    return plan;
}

static void free_plan(struct sweep_plan *plan) {
    dice_program_free(&plan->program);
    dice_circuit_free(&plan->circuit);
    dice_free(plan);
}

/* Whether all that matters of a generator is which faces show, and there are enough to matter. */
static bool asks_which_show(const struct sweep_plan *plan, size_t generator) {
    const struct route *route = &plan->program.route;
    size_t steps = 0;
    for (size_t i = 0; i < route->step_count; i++)
        steps += route->steps[i].generator == generator;
    for (size_t w = 0; w < plan->circuit.wire_count; w++) {
        const struct wire *wire = &plan->circuit.wires[w];
        if (wire->kind == WIRE_INPUT && wire->generator == generator && wire->ceiling > 1)
            return false;
    }
    return steps > FEW_STEPS && !plan->circuit.counts_on_sizes &&
           is_plain(&route->generators[generator]);
}

/* The faces that fair dice show are a draw from a deck with one card for each face. Each number of
 * cards has the weight 1 until weigh_decks(). */
static struct generator deck_for(struct generator dice) {
    const uint64_t most = min_u64(dice.most, dice.faces->length);
    const uint64_t least = dist_min(dice.counts) > 0;
    const size_t length = to_size(most - least) + 1;
    mpz_t *ones = dice_integers_new(length);
    for (size_t i = 0; i < length; i++)
        mpz_set_ui(ones[i], 1);
    return (struct generator){DEAL_CARDS, dice.faces, most,
                              dice_dist_of_dense(ones, length, (int64_t)least, 1)};
}

/* True if any generator now deals in another way. */
static bool simplify(struct generator *generators, const struct fold_query *query,
                     const struct sweep_plan *plan) {
    bool changed = false;
    for (size_t i = 0; i < query->generator_count; i++) {
        if (asks_which_show(plan, i)) {
            generators[i] = deck_for(generators[i]);
            changed = true;
        }
    }
    if (changed || plan->program.route.step_count <= FEW_STEPS ||
        count_blind(query) < query->fold_count)
        return changed;
    generators->dealing = DEAL_SETS;
    return true;
}

/* States that settle early have one cell each from then on. */
static double burden_of(const struct fold_program *program) {
    const bool settles = 2 * program->settles_from < program->route.step_count;
    return program->cell_bound / (settles ? sqrt(program->route.cells) : 1);
}

static struct sweep_plan *best_order(struct sweep_plan *best, const struct fold_query *query,
                                     const struct generator *generators) {
    static const enum order others[] = {ORDER_UP, ORDER_COMMON_FIRST, ORDER_AS_READ};
    for (size_t i = 0; i < COUNT_OF(others) && generators->dealing != DEAL_SETS; i++) {
        if (burden_of(&best->program) < SMALL_PROGRAM)
            break;
        struct sweep_plan *other = plan_of(query, generators, others[i]);
        const bool better = burden_of(&other->program) < burden_of(&best->program);
        free_plan(better ? best : other);
        best = better ? other : best;
    }
    return best;
}

/* With few dice and many faces, a sweep mostly carries finished throws from face to face. */
static bool suits_sweep(const struct fold_program *program, double throws) {
    const struct route *route = &program->route;
    double dice = 0;
    for (size_t i = 0; i < route->generator_count; i++)
        dice += (double)route->generators[i].most;
    const double carried = throws * (double)route->step_count / (dice + 1);
    const double seconds = fmax(fmin(program->key_bound, carried) * FAR_STATE_SECONDS,
                                fmin(program->state_bound, carried) * MOVE_SECONDS);
    return route->cells < 0x1p62 && seconds <= 3 * throws * THROW_SECONDS;
}

static bool is_deck_for(const struct generator *generator, const struct generator *dice) {
    return generator->counts != dice->counts;
}

/* Gives the decks their true counts. For very many dice that takes long, so the sweep is forecast
 * first. */
static bool weigh_decks(struct generator *generators, const struct fold_query *query,
                        const struct fold_program *program, struct work *work) {
    const struct generator *dice = query->generators;
    double seconds = 0;
    double bits = 0;
    for (size_t i = 0; i < query->generator_count; i++) {
        if (is_deck_for(&generators[i], &dice[i])) {
            seconds += dice_covering_cost(dice[i].counts, dice[i].faces->length).seconds;
            bits += (double)dice[i].most * dist_bits(dice[i].faces);
        }
    }
    bool ok = dice_work_afford(work, seconds, dice_number_cost(bits).memory);
    if (ok && seconds > FORECAST_AFTER_SECONDS) {
        const struct sweep_progress none = {0, 1, 1, sweep_arithmetic(bits, &program->route, work)};
        const double sampling = fmin(seconds * FORECAST_SHARE, FORECAST_MOST_SECONDS);
        struct dist *start = dice_sweep_start(&program->route, work);
        ok = start && dice_sweep_forecast(program, start, none, sampling, work);
        dice_dist_free(start);
    }
    for (size_t i = 0; ok && i < query->generator_count; i++) {
        if (is_deck_for(&generators[i], &dice[i])) {
            generators[i].counts =
                replacing(generators[i].counts,
                          dice_covering_counts(dice[i].counts, dice[i].faces->length, work));
            ok = generators[i].counts != NULL;
        }
    }
    return ok;
}

static void run(struct joint *joint, const struct fold_program *program, struct work *work) {
    struct dist *start = dice_sweep_start(&program->route, work);
    if (start)
        dice_sweep(joint, program, start, work);
    dice_dist_free(start);
}

/* Of all the stages and folds. */
static double faces_in(const struct fold_query *query) {
    double faces = 0;
    for (size_t i = 0; i < query->stage_count; i++)
        faces += (double)query->stages[i].length;
    for (size_t i = 0; i < query->fold_count; i++)
        faces += (double)query->stages[query->folds[i].stage].length;
    return faces;
}

/* Sets the rows and weights, and adds to the bags. */
static enum attempt by_sweep(struct joint *joint, const struct fold_query *query,
                             struct work *work) {
    const double faces = faces_in(query);
    if (!dice_work_charge(work, 4 * faces * WIRE_SECONDS, faces * WIRE_BYTES))
        return ATTEMPT_FAILED;
    struct generator *generators = dice_resize(NULL, query->generator_count, sizeof *generators);
    memcpy(generators, query->generators, query->generator_count * sizeof *generators);
    struct sweep_plan *best = plan_of(query, generators, ORDER_DOWN);
    if (simplify(generators, query, best)) {
        free_plan(best);
        best = plan_of(query, generators, ORDER_DOWN);
    }
    best = best_order(best, query, generators);
    const bool suited = suits_sweep(&best->program, dice_query_throws(query));
    if (suited && weigh_decks(generators, query, &best->program, work))
        run(joint, &best->program, work);
    free_plan(best);
    for (size_t i = 0; i < query->generator_count; i++)
        if (is_deck_for(&generators[i], &query->generators[i]))
            dice_dist_free(generators[i].counts);
    dice_free(generators);
    return suited ? done_if(joint->weights) : ATTEMPT_UNSUITED;
}

/* ---- Given how many different faces fair dice show, the sizes of their sets are independent of
 * which faces those are. So sets and straights, say, take two small sweeps. ---- */

/* The blind folds or the others, and last the number of different faces, as `distinct` counts it.
 * Its folds are for dice_free(). */
static struct fold_query half_of(const struct fold_query *query, bool blind, struct fold distinct) {
    struct fold_query half = *query;
    half.folds = dice_resize(NULL, query->fold_count + 1, sizeof *half.folds);
    half.fold_count = 0;
    for (size_t i = 0; i < query->fold_count; i++)
        if (is_blind(&query->folds[i], query) == blind)
            half.folds[half.fold_count++] = query->folds[i];
    half.folds[half.fold_count++] = distinct;
    return half;
}

/* Whether the second half, unlike the whole, sees only which faces show, and both are far smaller.
 */
static bool suits_halves(const struct fold_query *whole, const struct fold_query halves[2]) {
    const struct fold_query *queries[] = {whole, &halves[0], &halves[1]};
    bool which_show[COUNT_OF(queries)];
    double states[COUNT_OF(queries)];
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        struct sweep_plan *plan = plan_of(queries[i], whole->generators, ORDER_DOWN);
        which_show[i] = asks_which_show(plan, 0);
        states[i] = plan->program.state_bound;
        free_plan(plan);
    }
    /* A face shows or does not, where the others deal any number of dice. */
    const double share = fmin(1, 8 / (double)whole->generators->most);
    return which_show[2] && !which_show[0] && 2 * (states[1] + share * states[2]) < states[0];
}

static size_t faces_shown(const struct joint *half, size_t row) {
    return to_size(half->rows[(row + 1) * half->width - 1]);
}

/* The ways for a pair of rows with j faces are the product of their own over all the ways for j,
 * to the nearest whole number. */
static bool join_halves(struct joint *joint, const struct joint *sets, const struct joint *faces,
                        const struct fold_query *query, struct work *work) {
    const size_t most = query->generators->faces->length;
    const double pairs = (double)sets->weights->length * (double)faces->weights->length;
    const double bits = dist_bits(sets->weights);
    const double each = TALLY_SECONDS + 3 * addmul_seconds(bits, bits);
    if (!dice_work_afford(work, pairs * (MOVE_SECONDS + each / (double)most), 0))
        return false;
    mpz_t *all = dice_integers_new(most + 1);
    for (size_t row = 0; row < sets->weights->length; row++)
        mpz_add(all[faces_shown(sets, row)], all[faces_shown(sets, row)],
                sets->weights->weights[row]);
    struct keys rows = {.width = joint->width};
    struct tally weights = {0};
    int64_t *key = dice_alloc(joint->width, sizeof *key);
    mpz_t product;
    mpz_init(product);
    bool ok = true;
    for (size_t a = 0; ok && a < sets->weights->length; a++) {
        double products = 0;
        for (size_t b = 0; b < faces->weights->length; b++) {
            if (faces_shown(sets, a) != faces_shown(faces, b))
                continue;
            const int64_t *words[] = {faces->rows + b * faces->width, sets->rows + a * sets->width};
            for (size_t i = 0; i < joint->width; i++)
                key[i] = *words[is_blind(&query->folds[i], query)]++;
            mpz_mul(product, sets->weights->weights[a], faces->weights->weights[b]);
            mpz_mul_2exp(product, product, 1);
            mpz_tdiv_q(product, product, all[faces_shown(sets, a)]);
            mpz_cdiv_q_2exp(product, product, 1);
            mpz_ptr weight = dice_tally_at(&weights, (int64_t)dice_keys_add(&rows, key));
            mpz_add(weight, weight, product);
            products++;
        }
        ok = dice_work_charge(work, (double)faces->weights->length * MOVE_SECONDS + products * each,
                              keys_bytes(&rows) + table_bytes((double)rows.count, bits));
    }
    joint->rows = rows.words;
    joint->weights = ok ? dice_tally_finish(&weights) : NULL;
    dice_tally_free(&weights);
    dice_free(rows.table.slots);
    dice_free(key);
    dice_integers_free(all, most + 1);
    mpz_clear(product);
    return ok;
}

static enum attempt by_halves(struct joint *joint, const struct fold_query *query,
                              struct work *work) {
    const size_t blind = count_blind(query);
    if (blind == 0 || blind == query->fold_count || query->generators->most > MOST_SET_SIZES)
        return ATTEMPT_UNSUITED;
    const size_t dice = to_size(query->generators->most);
    struct fold distinct = {FOLD_SET_SUM, .numbers = dice_alloc(dice + 1, sizeof(int64_t)),
                            .ceiling = INT64_MAX};
    while (query->stages[distinct.stage].kind != STAGE_DEALT)
        distinct.stage++;
    for (size_t size = 1; size <= dice; size++)
        distinct.numbers[size] = 1;
    const struct fold_query halves[] = {half_of(query, true, distinct),
                                        half_of(query, false, distinct)};
    struct joint parts[2] = {0};
    const double faces = faces_in(query);
    enum attempt result =
        done_if(dice_work_charge(work, 3 * faces * WIRE_SECONDS, faces * WIRE_BYTES));
    if (result == ATTEMPT_DONE && !suits_halves(query, halves))
        result = ATTEMPT_UNSUITED;
    const double earlier = dice_start_repeated(work);
    for (size_t i = 0; result == ATTEMPT_DONE && i < 2; i++) {
        parts[i] = (struct joint){.width = halves[i].fold_count, .bags = joint->bags};
        result = by_sweep(&parts[i], &halves[i], work);
        joint->bags = parts[i].bags;
    }
    /* The sets' error comes into a weight twice, and making that whole may double it. */
    dice_end_repeated(work, earlier, 4);
    if (result == ATTEMPT_DONE)
        result = done_if(join_halves(joint, &parts[0], &parts[1], query, work));
    for (size_t i = 0; i < 2; i++) {
        dice_free(parts[i].rows);
        dice_dist_free(parts[i].weights);
        dice_free(halves[i].folds);
    }
    dice_free(distinct.numbers);
    return result;
}

enum attempt dice_query_answer(struct joint *joint, const struct fold_query *query,
                               struct work *work) {
    const double throws = dice_query_throws(query);
    if (throws <= FEW_THROWS || throws * THROW_SECONDS < faces_in(query) * WIRE_SECONDS ||
        query->generator_count > MOST_GENERATORS)
        return ATTEMPT_UNSUITED;
    *joint = (struct joint){.width = query->fold_count, .bags = NO_BAGS};
    enum attempt result = by_closed_form(joint, query, work);
    if (result == ATTEMPT_UNSUITED)
        result = by_halves(joint, query, work);
    return result == ATTEMPT_UNSUITED ? by_sweep(joint, query, work) : result;
}
