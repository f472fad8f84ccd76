/* A component's visits come from Gaussian elimination in which each pivot is the sum of the chances
 * of leaving, so nothing is subtracted (Grassmann, Taksar and Heyman, 1985). */
#include "markov/absorption.h"

#include "distribution/tally.h"
#include "markov/tuning.h"
#include "markov/wide.h"

/* Each pivot may triple the error, so a component counts 4^members roundings for a step. */
enum { MOST_MEMBERS = 8 };

struct absorption {
    const struct graph *graph;
    const struct components *components;
    struct work *work;
    struct wide_float *masses;   /* by state: what enters it from other components */
    struct wide_float **chances; /* by shape: those of its steps; or NULL */
    struct keys boxes;
    struct wide_float *ends; /* by box */
    double roundings, bytes;
    mpz_t scratch[2];
};

static const struct wide_float *chances_of(struct absorption *own, uint32_t state) {
    struct wide_float **chances = &own->chances[own->graph->states[state].shape];
    if (*chances)
        return *chances;
    const struct weights *weights = shape_of(own->graph, state)->weights;
    *chances = dice_resize(NULL, weights->count, sizeof **chances);
    for (size_t i = 0; i < weights->count; i++)
        (*chances)[i] = wide_ratio(weights->each[i], weights->total, own->scratch[0]);
    own->bytes += (double)(weights->count + 1) * sizeof **chances;
    own->work->spent +=
        (double)weights->count * (WIDE_RATIO_SECONDS + pass_seconds(bits_of(weights->total)));
    return *chances;
}

static void add_product(struct wide_float *sum, struct wide_float a, struct wide_float b) {
    if (a.mantissa != 0 && b.mantissa != 0)
        *sum = wide_sum(*sum, wide_product(a, b));
}

/* The steps within a component. */
struct block {
    size_t count;
    struct wide_float visits[MOST_MEMBERS]; /* at first, only those from outside */
    struct wide_float moves[MOST_MEMBERS][MOST_MEMBERS];
    struct wide_float exits[MOST_MEMBERS];
};

static void fill_block(struct block *block, size_t component, struct absorption *own) {
    const uint32_t *members = members_of(own->components, component);
    for (size_t i = 0; i < block->count; i++) {
        const struct wide_float *chances = chances_of(own, members[i]);
        const uint32_t *targets = targets_of(own->graph, members[i]);
        memset(block->moves[i], 0, block->count * sizeof *chances);
        block->exits[i] = (struct wide_float){0};
        for (size_t step = shape_of(own->graph, members[i])->count; step-- > 0;) {
            const uint32_t j = member_index(own->components, component, targets[step]);
            struct wide_float *sum = j == NO_VERTEX ? &block->exits[i] : &block->moves[i][j];
            *sum = wide_sum(*sum, chances[step]);
        }
    }
}

/* False if the component has no way out. */
static bool count_visits(struct block *block, mpz_t scratch[2]) {
    struct wide_float stays[MOST_MEMBERS]; /* the visits in a row, once those before are gone */
    for (size_t k = 0; k < block->count; k++) {
        struct wide_float leaving = block->exits[k];
        for (size_t j = k + 1; j < block->count; j++)
            leaving = wide_sum(leaving, block->moves[k][j]);
        if (leaving.mantissa == 0)
            return false;
        stays[k] = block->moves[k][k].mantissa == 0 ? WIDE_ONE : wide_reciprocal(leaving, scratch);
        for (size_t i = k + 1; i < block->count; i++) {
            struct wide_float onward = {0};
            add_product(&onward, block->moves[k][i], stays[k]);
            add_product(&block->visits[i], block->visits[k], onward);
            for (size_t from = k + 1; from < block->count; from++)
                add_product(&block->moves[from][i], block->moves[from][k], onward);
            struct wide_float through = {0};
            add_product(&through, block->moves[i][k], stays[k]);
            add_product(&block->exits[i], through, block->exits[k]);
        }
    }
    for (size_t k = block->count; k-- > 0;) {
        for (size_t i = k + 1; i < block->count; i++)
            add_product(&block->visits[k], block->visits[i], block->moves[i][k]);
        block->visits[k] = wide_product(block->visits[k], stays[k]);
    }
    return true;
}

static struct wide_float *end_for(struct absorption *own, struct value outcome) {
    const size_t known = own->boxes.count;
    const size_t index =
        dice_keys_add(&own->boxes, &(int64_t){dice_box(own->graph->store, outcome)});
    own->ends = dice_reserve(own->ends, known + 1, sizeof *own->ends);
    own->ends[known] = (struct wide_float){0};
    return &own->ends[index];
}

/* A member's own mass is no longer needed, so it does no harm to add to that too. */
static void pass_on(struct absorption *own, uint32_t state, struct wide_float visits) {
    const struct step_shape *shape = shape_of(own->graph, state);
    const struct wide_float *chances = chances_of(own, state);
    const uint32_t *targets = targets_of(own->graph, state);
    for (size_t step = 0; step < shape->count; step++) {
        struct wide_float *to = targets[step] == CHAIN_END
                                    ? end_for(own, map_of(shape, step).reward)
                                    : &own->masses[targets[step]];
        *to = wide_sum(*to, wide_product(visits, chances[step]));
    }
}

static enum attempt flow_forward(struct absorption *own, const struct means *means) {
    struct block block;
    for (size_t component = own->components->count; component-- > 0;) {
        const uint32_t *members = members_of(own->components, component);
        block.count = member_count(own->components, component);
        bool reached = false;
        for (size_t i = 0; i < block.count; i++)
            reached |= members[i] >= CHAIN_START && own->masses[members[i]].mantissa != 0;
        if (!reached)
            continue;
        if (block.count > MOST_MEMBERS)
            return ATTEMPT_UNSUITED;
        for (size_t i = 0; i < block.count; i++)
            block.visits[i] = own->masses[members[i]];
        const bool cycles = dice_has_cycle(means, component);
        if (cycles) {
            fill_block(&block, component, own);
            if (!count_visits(&block, own->scratch))
                return ATTEMPT_UNSUITED;
        }
        double steps = 0;
        double growth = 1;
        for (size_t i = 0; i < block.count; i++) {
            pass_on(own, members[i], block.visits[i]);
            steps += shape_of(own->graph, members[i])->count;
            growth *= cycles ? 4 : 1;
        }
        own->roundings += 4 * growth * (steps + (double)block.count);
        own->work->spent += (1 + cycles) * steps * WIDE_STEP_SECONDS + cycles * WIDE_RATIO_SECONDS;
        if (component % COMPONENTS_BETWEEN_CHECKS == 0 &&
            !dice_work_charge(own->work, 0, own->bytes))
            return ATTEMPT_FAILED;
    }
    return ATTEMPT_DONE;
}

static void set_whole_mass(mpz_t whole, struct wide_float mass, int64_t least_exponent) {
    wide_mantissa(whole, mass);
    mpz_mul_2exp(whole, whole, to_ulong(mass.mantissa ? mass.exponent - least_exponent : 0));
}

static struct dist *collect(mpq_t kept, struct absorption *own) {
    const struct wide_float discarded = own->masses[CHAIN_DISCARD];
    int64_t least = discarded.mantissa ? discarded.exponent : 0;
    for (size_t i = 0; i < own->boxes.count; i++)
        least = min_i64(least, own->ends[i].exponent);
    const double rows = (double)own->boxes.count;
    const double bits = (double)(WIDE_BITS - least);
    if (!dice_work_charge(own->work, table_seconds(rows, 2 * bits),
                          own->bytes + table_bytes(rows, bits)))
        return NULL;
    struct tally tally = {0};
    for (size_t i = 0; i < own->boxes.count; i++)
        set_whole_mass(dice_tally_at(&tally, own->boxes.words[i]), own->ends[i], least);
    struct dist *boxes = dice_tally_finish(&tally);
    set_whole_mass(own->scratch[0], discarded, least);
    mpz_add(own->scratch[0], own->scratch[0], boxes->total);
    set_fraction(kept, boxes->total, own->scratch[0]);
    dice_work_round(own->work, ldexp(own->roundings, 2 - WIDE_PRECISION));
    return boxes;
}

enum attempt dice_absorption(struct dist **boxes, mpq_t kept, struct means *means, uint32_t start,
                             uint64_t bits) {
    const struct graph *graph = means->graph;
    const double bytes = (double)graph->state_count * sizeof(struct wide_float);
    if (bits > WIDE_PRECISION - SPARE_WIDE_BITS)
        return ATTEMPT_UNSUITED;
    if (!dice_work_afford(means->work, 0, bytes) || !dice_find_components(means, start))
        return ATTEMPT_FAILED;
    struct absorption own = {.graph = graph,
                             .components = &means->components,
                             .work = means->work,
                             .masses = dice_alloc(graph->state_count, sizeof *own.masses),
                             .chances = dice_alloc(graph->shape_count, sizeof(struct wide_float *)),
                             .boxes.width = 1,
                             .bytes = bytes};
    mpz_inits(own.scratch[0], own.scratch[1], NULL);
    own.masses[start] = WIDE_ONE;
    enum attempt result = flow_forward(&own, means);
    if (result == ATTEMPT_DONE) {
        *boxes = collect(kept, &own);
        result = done_if(*boxes);
    }
    for (size_t shape = 0; shape < graph->shape_count; shape++)
        dice_free(own.chances[shape]);
    dice_free((void *)own.chances);
    dice_free(own.masses);
    dice_free(own.ends);
    dice_keys_free(&own.boxes);
    mpz_clears(own.scratch[0], own.scratch[1], NULL);
    return result;
}
