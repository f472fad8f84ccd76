/* A state of the chain is one of the graph, with the sign that its outcome has in the whole and the
 * state that follows once it has ended. Only calls, the terms of sums and a large roll after
 * another become states: a step goes on through the others. */
#include "markov/unfold.h"

#include "markov/tuning.h"

static void add_outcome(struct step_summary *summary, struct value outcome) {
    for (size_t i = 0; i < min_size(summary->outcome_count, FEW_OUTCOMES); i++)
        if (same_value(summary->outcomes[i], outcome))
            return;
    if (summary->outcome_count < FEW_OUTCOMES)
        summary->outcomes[summary->outcome_count] = outcome;
    summary->outcome_count += summary->outcome_count <= FEW_OUTCOMES;
}

/* With x, steps of the form c - x make c - x too. Any other sum may make ever more outcomes. */
struct summing_up {
    struct step_summary *summary;
    struct store *store;
    struct value mirror;
    bool mirrors;
    mpq_t number;
};

static void add_step(struct summing_up *summing, struct affine map, uint32_t target) {
    struct step_summary *summary = summing->summary;
    summary->discards |= target == CHAIN_DISCARD;
    summary->numbers &= is_number(map.reward);
    if (is_number(map.reward) && !is_integer(map.reward, 0) &&
        !(map.reward.kind == VALUE_INTEGER && mpq_cmp_ui(summary->unit, 1, 1) == 0)) {
        dice_get_number(summing->number, summing->store, map.reward);
        fraction_gcd(summary->unit, summary->unit, summing->number);
    }
    if (target == CHAIN_END)
        add_outcome(summary, map.reward);
    if (target == CHAIN_END || is_identity(map))
        return;
    summary->adds = true;
    if (!is_integer(map.factor, -1) ||
        (summing->mirrors && !same_value(summing->mirror, map.reward)))
        summary->outcome_count = FEW_OUTCOMES + 1;
    summing->mirrors = true;
    summing->mirror = map.reward;
}

static void add_mirror_images(struct summing_up *summing) {
    struct step_summary *summary = summing->summary;
    mpq_t image;
    mpq_init(image);
    for (size_t i = 0; i < summary->outcome_count && summary->outcome_count <= FEW_OUTCOMES; i++) {
        dice_get_number(image, summing->store, summing->mirror);
        dice_get_number(summing->number, summing->store, summary->outcomes[i]);
        mpq_sub(image, image, summing->number);
        add_outcome(summary, dice_number_value(summing->store, image));
    }
    mpq_clear(image);
}

static bool add_state(struct summing_up *summing, const struct means *means, size_t state) {
    const struct graph *graph = means->graph;
    struct step_summary *summary = summing->summary;
    const struct step_shape *shape = shape_of(graph, state);
    const uint32_t *targets = targets_of(graph, state);
    summary->steps += shape->count;
    summary->chooses |= is_choice(shape);
    if (shape->kind == STATE_SUM) {
        summary->adds = true;
        summary->outcome_count = FEW_OUTCOMES + 1;
    }
    for (size_t i = 0; i < shape->count; i++)
        if (targets[i] < CHAIN_START || !is_identity(map_of(shape, i)))
            add_step(summing, map_of(shape, i), targets[i]);
    means->work->spent += SEARCH_STATE_SECONDS + shape->count * SEARCH_STEP_SECONDS;
    return state % COMPONENTS_BETWEEN_CHECKS != 0 || dice_work_spend(means->work, 0);
}

static bool add_reached_states(struct summing_up *summing, struct means *means, uint32_t start) {
    const struct graph *graph = means->graph;
    uint32_t *seen = dice_state_marks(means);
    uint32_t *queue = dice_reserve(NULL, 1, sizeof *queue);
    size_t count = 1;
    queue[0] = start;
    seen[start] = 1;
    bool ok = true;
    for (size_t next = 0; ok && next < count; next++) {
        const uint32_t *targets = targets_of(graph, queue[next]);
        const size_t steps = shape_of(graph, queue[next])->count;
        queue = dice_reserve(queue, count + steps, sizeof *queue);
        for (size_t i = 0; i < steps; i++) {
            if (!seen[targets[i]])
                queue[count++] = targets[i];
            seen[targets[i]] = 1;
        }
        ok = add_state(summing, means, queue[next]);
    }
    while (count > 0)
        seen[queue[--count]] = 0;
    dice_free(queue);
    return ok;
}

bool dice_summarise(struct step_summary *summary, struct means *means, struct graph_step start,
                    bool reaches_all) {
    *summary = (struct step_summary){.numbers = true};
    struct summing_up summing = {.summary = summary, .store = means->graph->store};
    mpq_inits(summary->unit, summing.number, NULL);
    add_step(&summing, start.map, start.target);
    bool ok = reaches_all || add_reached_states(&summing, means, start.target);
    for (size_t state = 0; ok && reaches_all && state < means->graph->state_count; state++)
        ok = add_state(&summing, means, state);
    if (summing.mirrors && summary->numbers)
        add_mirror_images(&summing);
    mpq_clear(summing.number);
    return ok;
}

struct unfolding {
    struct unfolded *result;
    struct means *means;
    mpq_srcptr unit;
    struct continuation {
        size_t next;
        int64_t sign;
    } * continuations; /* by state of the chain */
    /* Most states have the sign 1 and are followed by the end. They are found by their origins, and
     * the others by their keys. */
    uint32_t *plain, *keyed;
    struct store keys;
    /* The states that have no steps yet. Taking the latest keeps neighbours near in memory. */
    uint32_t *waiting;
    size_t waiting_count;
    mpq_t number;
};

/* How a step got to where it is. */
struct path {
    mpz_srcptr ways, total;
    int64_t reward, sign;
    size_t next;
    uint32_t ends; /* of the roll that it last passed */
};

static size_t state_for(struct unfolding *unfolding, uint32_t origin, int64_t sign, size_t next) {
    struct unfolded *result = unfolding->result;
    uint32_t *known = sign == 1 && next == CHAIN_END ? &unfolding->plain[origin] : NULL;
    if (!known) {
        const size_t count = unfolding->keys.count;
        const struct item key = {integer_value(sign * origin), (uint64_t)next + 1};
        const size_t index = dice_store_add(&unfolding->keys, &key, 1);
        unfolding->keyed = dice_reserve(unfolding->keyed, count + 1, sizeof *unfolding->keyed);
        unfolding->keyed[count] = 0;
        known = &unfolding->keyed[index];
    }
    if (*known != 0)
        return *known;
    const size_t state = result->origins ? dice_chain_add_state(&result->chain) : CHAIN_START;
    result->origins = dice_reserve(result->origins, state + 1, sizeof *result->origins);
    result->origins[state] = origin;
    unfolding->continuations =
        dice_reserve(unfolding->continuations, state + 1, sizeof *unfolding->continuations);
    unfolding->continuations[state] = (struct continuation){next, sign};
    unfolding->waiting =
        dice_reserve(unfolding->waiting, unfolding->waiting_count + 1, sizeof *unfolding->waiting);
    return *known = unfolding->waiting[unfolding->waiting_count++] = (uint32_t)state;
}

/* Adds a reward so many times. False if the result leaves 64 bits. */
static bool add_reward(struct path *path, struct value reward, int64_t times,
                       struct unfolding *unfolding) {
    if (reward.kind != VALUE_INTEGER || mpq_cmp_ui(unfolding->unit, 1, 1) != 0) {
        dice_get_number(unfolding->number, unfolding->means->graph->store, reward);
        mpq_div(unfolding->number, unfolding->number, unfolding->unit);
        if (!fits_i64(mpq_numref(unfolding->number)))
            return false;
        reward.id = get_i64(mpq_numref(unfolding->number));
    }
    return !__builtin_mul_overflow(reward.id, path->sign * times, &reward.id) &&
           !__builtin_add_overflow(path->reward, reward.id, &path->reward) &&
           path->reward > INT64_MIN;
}

static enum attempt end_path(struct unfolding *unfolding, size_t target, struct path path) {
    dice_chain_add_step(&unfolding->result->chain, target, path.reward, path.ways, path.total);
    return done_if(dice_work_spend(unfolding->means->work, UNFOLD_SECONDS));
}

static enum attempt leave(struct unfolding *unfolding, uint32_t state, struct path path);

/* A step that went on through one roll after another would have as many ends as their product. */
static bool is_kept(const struct step_shape *shape, struct path path) {
    return shape->is_call || (shape->kind == STATE_CHANCE && shape->count >= MANY_BRANCHES &&
                              path.ends >= MANY_BRANCHES);
}

static enum attempt take_step(struct unfolding *unfolding, struct graph_step step,
                              struct path path) {
    const struct graph *graph = unfolding->means->graph;
    if (step.target == CHAIN_DISCARD)
        return end_path(unfolding, CHAIN_DISCARD, (struct path){path.ways, path.total, 0, 1, 0, 0});
    if (!unfolding->unit && step.target == CHAIN_END)
        path.reward = dice_box(graph->store, step.map.reward);
    else if (unfolding->unit && !add_reward(&path, step.map.reward, 1, unfolding))
        return ATTEMPT_UNSUITED;
    path.sign *= step.map.factor.id;
    if (step.target == CHAIN_END)
        return end_path(unfolding, path.next, path);
    return is_kept(shape_of(graph, step.target), path)
               ? end_path(unfolding, state_for(unfolding, step.target, path.sign, path.next), path)
               : leave(unfolding, step.target, path);
}

/* The terms follow each other, the last one first in the making. */
static enum attempt leave_sum(struct unfolding *unfolding, uint32_t state, struct path path) {
    const struct graph *graph = unfolding->means->graph;
    const struct step_shape *shape = shape_of(graph, state);
    for (size_t i = shape->count; i-- > 0;) {
        const struct affine map = map_of(shape, i);
        const uint32_t target = targets_of(graph, state)[i];
        const int64_t times = get_i64(shape->weights->each[i]);
        if (!add_reward(&path, map.reward, times, unfolding))
            return ATTEMPT_UNSUITED;
        if (target == CHAIN_DISCARD)
            path.next = CHAIN_DISCARD;
        if (target >= CHAIN_START &&
            !dice_work_charge(unfolding->means->work, (double)times * UNFOLD_SECONDS,
                              (double)times * CHAIN_STATE_BYTES))
            return ATTEMPT_FAILED;
        for (int64_t k = 0; target >= CHAIN_START && k < times; k++)
            path.next = state_for(unfolding, target, path.sign * map.factor.id, path.next);
    }
    return end_path(unfolding, path.next, path);
}

static enum attempt leave(struct unfolding *unfolding, uint32_t state, struct path path) {
    const struct graph *graph = unfolding->means->graph;
    const struct step_shape *shape = shape_of(graph, state);
    if (shape->kind == STATE_SUM)
        return leave_sum(unfolding, state, path);
    if (is_choice(shape)) {
        uint32_t chosen = 0;
        const enum attempt found = dice_best_step(&chosen, unfolding->means, state);
        return found == ATTEMPT_DONE ? take_step(unfolding, step_of(graph, state, chosen), path)
                                     : found;
    }
    enum attempt result = ATTEMPT_DONE;
    if (mpz_cmp_ui(path.total, 1) == 0) {
        path.total = shape->weights->total;
        path.ends = shape->count;
        for (size_t i = 0; result == ATTEMPT_DONE && i < shape->count; i++) {
            path.ways = shape->weights->each[i];
            result = take_step(unfolding, step_of(graph, state, i), path);
        }
        return result;
    }
    mpz_t ways, total;
    mpz_inits(ways, total, NULL);
    mpz_mul(total, path.total, shape->weights->total);
    const struct path branch = {ways, total, path.reward, path.sign, path.next, shape->count};
    for (size_t i = 0; result == ATTEMPT_DONE && i < shape->count; i++) {
        mpz_mul(ways, path.ways, shape->weights->each[i]);
        result = take_step(unfolding, step_of(graph, state, i), branch);
    }
    mpz_clears(ways, total, NULL);
    return result;
}

static bool count_bytes(struct unfolding *unfolding) {
    struct unfolded *result = unfolding->result;
    struct work *work = unfolding->means->work;
    const double bytes = result->chain.bytes + unfolding->keys.bytes +
                         (double)result->chain.state_count * sizeof(struct continuation);
    work->held += bytes - result->bytes;
    result->bytes = bytes;
    return dice_work_afford(work, 0, 0);
}

enum attempt dice_unfold(struct unfolded *unfolded, struct means *means, struct graph_step start,
                         mpq_srcptr unit) {
    *unfolded = (struct unfolded){0};
    dice_chain_init(&unfolded->chain);
    struct unfolding unfolding = {
        .result = unfolded, .means = means, .unit = unit, .plain = dice_state_marks(means)};
    mpq_init(unfolding.number);
    const mp_limb_t limb = 1;
    mpz_t one;
    mpz_roinit_n(one, &limb, 1);
    state_for(&unfolding, is_identity(start.map) ? start.target : CHAIN_END, 1, CHAIN_END);
    enum attempt result = ATTEMPT_DONE;
    while (result == ATTEMPT_DONE && unfolding.waiting_count > 0) {
        const size_t state = unfolding.waiting[--unfolding.waiting_count];
        const struct continuation own = unfolding.continuations[state];
        const struct path path = {one, one, 0, own.sign, own.next, 1};
        result = unfolded->origins[state] == CHAIN_END
                     ? take_step(&unfolding, start, path)
                     : leave(&unfolding, unfolded->origins[state], path);
        if (result == ATTEMPT_DONE) {
            dice_chain_close(&unfolded->chain, state);
            result = done_if(count_bytes(&unfolding));
        }
    }
    mpq_clear(unfolding.number);
    dice_store_free(&unfolding.keys);
    dice_free(unfolding.continuations);
    for (size_t state = CHAIN_START; state < unfolded->chain.state_count; state++)
        unfolding.plain[unfolded->origins[state]] = 0;
    dice_free(unfolding.keyed);
    dice_free(unfolding.waiting);
    return result;
}

void dice_unfolded_free(struct unfolded *unfolded, struct work *work) {
    work->held -= unfolded->bytes;
    dice_chain_free(&unfolded->chain);
    dice_free(unfolded->origins);
}
