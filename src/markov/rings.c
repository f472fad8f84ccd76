#include "markov/rings.h"

#include "distribution/pairs.h"
#include "markov/ball.h"
#include "markov/tuning.h"

/* A number is its pair times 2^(-SCALE_BITS scale). The scale is so coarse that the terms of a sum
 * nearly always share it. */
enum { SCALE_BITS = 256 };
#define SCALE 0x1p-256

/* Of a chance, its product with a mass and the sum with another; see docs/mathematics/recursion.md.
 */
#define STEP_ERROR 0x1p-100

/* A mass that is not 0 is at least SCALE^2. */
struct cell {
    struct signed_pair mass;
    int64_t scale;
    uint64_t roundings; /* on the longest way to it */
};

struct ring {
    uint32_t first, mask; /* of its cells */
    size_t first_step;
};

struct ring_step {
    struct signed_pair chance; /* given that the run leaves its state; above SCALE */
    int64_t scale;
    uint32_t target, slack;
};

/* The words of a level's bits that may have one set. */
struct word_span {
    size_t first, end;
};

/* States go by their components, so a step with no slack leads to an earlier one, and the end is
 * the first. Slacks and levels are in units. */
struct rings {
    size_t count;
    struct ring *each; /* and one more, where the cells and the steps end */
    struct ring_step *steps;
    struct cell *cells;
    size_t filled; /* how many of those */
    uint64_t unit, level;

    /* A ring of levels, each with a bit for the states that hold something. The end needs none. */
    uint64_t *awake;
    struct word_span *spans;
    size_t words;
    uint64_t awake_mask;

    uint64_t roundings; /* the most of a mass that has been given */
    size_t unpaid_steps;
    double bytes;
    struct flow *flow;
};

/* ---- Numbers. ---- */

static inline struct signed_pair scaled_by(struct signed_pair pair, double power_of_two) {
    return (struct signed_pair){pair.high * power_of_two, pair.low * power_of_two};
}

/* For a scale no greater than the cell's. */
static inline struct signed_pair at_scale(struct cell cell, int64_t scale) {
    static const double factors[] = {1, SCALE, 0x1p-512, 0x1p-768, 0};
    return scaled_by(cell.mass, factors[min_i64(cell.scale - scale, COUNT_OF(factors) - 1)]);
}

/* For a sum that is not 0. The term may be a loose product. */
static inline void add_to(struct cell *sum, struct cell term) {
    if (sum->scale != term.scale) {
        const int64_t scale = min_i64(sum->scale, term.scale);
        sum->mass = at_scale(*sum, scale);
        term.mass = at_scale(term, scale);
        sum->scale = scale;
    }
    const struct signed_pair highs = exact_sum(sum->mass.high, term.mass.high);
    const double low = highs.low + (sum->mass.low + term.mass.low);
    sum->mass.high = highs.high + low;
    sum->mass.low = low - (sum->mass.high - highs.high);
    sum->roundings = max_u64(sum->roundings, term.roundings) + 1;
}

/* Empties a cell that holds something, and gives its mass between SCALE and 2. */
static inline struct cell take(struct cell *cell, struct rings *rings) {
    struct cell own = *cell;
    cell->mass.high = 0;
    rings->filled--;
    for (; own.mass.high < SCALE; own.scale++)
        own.mass = scaled_by(own.mass, 1 / SCALE);
    for (; own.mass.high > 2; own.scale--)
        own.mass = scaled_by(own.mass, SCALE);
    return own;
}

static void set_chance(struct ring_step *step, const mpz_t weight, const mpz_t total,
                       mpz_t scratch) {
    enum { QUOTIENT_BITS = 128 };
    const uint64_t rarity = mpz_sizeinbase(total, 2) - mpz_sizeinbase(weight, 2) + 1;
    mpz_mul_2exp(scratch, weight, to_ulong(rarity + QUOTIENT_BITS));
    mpz_tdiv_q(scratch, scratch, total);
    double parts[2];
    dice_pair_set((struct pairs){parts, 1}, scratch, false);
    step->scale = (int64_t)(rarity / SCALE_BITS);
    step->chance = scaled_by((struct signed_pair){parts[0], parts[1]},
                             ldexp(1, -QUOTIENT_BITS - (int)(rarity % SCALE_BITS)));
}

static void give(struct mass *mass, struct cell cell, struct rings *rings) {
    enum { WHOLE_BITS = 128 };
    const int exponent = (WHOLE_BITS - ilogb(cell.mass.high)) / EXPONENT_BITS + 1;
    const struct signed_pair whole = scaled_by(cell.mass, ldexp(1, exponent * EXPONENT_BITS));
    dice_pair_get(mass->value, (struct pairs){(double[]){whole.high, whole.low}, 1}, false);
    mass->exponent = exponent + cell.scale * (SCALE_BITS / EXPONENT_BITS);
    rings->roundings = max_u64(rings->roundings, cell.roundings + 1);
}

/* ---- Levels. ---- */

static inline struct cell *cell_of(const struct rings *rings, size_t state, uint64_t level) {
    const struct ring *ring = &rings->each[state];
    return &rings->cells[ring->first + (level & ring->mask)];
}

static inline void add_at(struct rings *rings, size_t state, uint64_t level, struct cell term) {
    struct cell *cell = cell_of(rings, state, level);
    if (cell->mass.high != 0) {
        add_to(cell, term);
        return;
    }
    *cell = term;
    cell->mass.high = term.mass.high + term.mass.low;
    cell->mass.low = term.mass.low - (cell->mass.high - term.mass.high);
    rings->filled++;
    if (state == CHAIN_END)
        return;
    const size_t place = to_size(level & rings->awake_mask);
    struct word_span *span = &rings->spans[place];
    rings->awake[place * rings->words + state / 64] |= UINT64_C(1) << state % 64;
    span->first = min_size(span->first, state / 64);
    span->end = max_size(span->end, state / 64 + 1);
}

static inline void drain(struct rings *rings, size_t state, bool fused) {
    const uint64_t level = rings->level;
    const struct cell own = take(cell_of(rings, state, level), rings);
    const struct ring_step *first = rings->steps + rings->each[state].first_step;
    const struct ring_step *end = rings->steps + rings->each[state + 1].first_step;
    for (const struct ring_step *step = first; step < end; step++)
        add_at(rings, step->target, level + step->slack,
               (struct cell){loose_product(own.mass, step->chance, fused), own.scale + step->scale,
                             own.roundings + 1});
    rings->unpaid_steps += 1 + to_size(end - first);
}

static inline void drain_level(struct rings *rings, bool fused) {
    const size_t place = to_size(rings->level & rings->awake_mask);
    uint64_t *awake = rings->awake + place * rings->words;
    struct word_span *span = &rings->spans[place];
    for (size_t word = span->end; word-- > span->first;) {
        while (awake[word] != 0) {
            const unsigned bit = 63 - (unsigned)__builtin_clzll(awake[word]);
            awake[word] &= ~(UINT64_C(1) << bit);
            drain(rings, word * 64 + bit, fused);
        }
    }
    *span = (struct word_span){SIZE_MAX, 0};
}

WITH_FMA static void drain_level_fused(struct rings *rings) {
    drain_level(rings, true);
}

bool dice_rings_are_empty(const struct rings *rings) {
    return rings->filled == 0;
}

/* Some run ends at every level that holds anything. */
bool dice_rings_finish_level(uint64_t *level, struct mass *ended, struct rings *rings) {
    for (;; rings->level++, rings->unpaid_steps++) {
        if (CAN_FUSE)
            drain_level_fused(rings);
        else
            drain_level(rings, false);
        if (cell_of(rings, CHAIN_END, rings->level)->mass.high != 0)
            break;
    }
    give(ended, take(cell_of(rings, CHAIN_END, rings->level), rings), rings);
    *level = rings->level * rings->unit;
    const double steps = (double)rings->unpaid_steps;
    rings->unpaid_steps = 0;
    return dice_work_spend(rings->flow->work, RING_ROW_SECONDS + steps * RING_STEP_SECONDS);
}

void dice_rings_add_up(uint64_t *level, struct mass *rest, struct rings *rings) {
    struct cell sum = {0};
    uint64_t nearest = UINT64_MAX;
    for (size_t state = 0; state < rings->count; state++) {
        for (uint64_t slack = 0; slack <= rings->each[state].mask; slack++) {
            struct cell *cell = cell_of(rings, state, rings->level + slack);
            if (cell->mass.high == 0)
                continue;
            if (nearest == UINT64_MAX)
                sum = take(cell, rings);
            else
                add_to(&sum, take(cell, rings));
            nearest = min_u64(nearest, slack);
        }
    }
    give(rest, sum, rings);
    *level = (rings->level + nearest) * rings->unit;
}

double dice_rings_error(const struct rings *rings) {
    return (double)rings->roundings * STEP_ERROR;
}

/* ---- Setting up. ---- */

/* Finds the unit and the rings. False if they would be too long, or their levels too high. */
static bool lay_out(struct rings *rings, const struct classification *classes,
                    const uint64_t *slacks) {
    const struct chain *chain = classes->chain;
    for (size_t i = 0; i < chain->step_count; i++)
        rings->unit = slacks[i] == rings->unit ? rings->unit : gcd_u64(rings->unit, slacks[i]);
    rings->unit = max_u64(rings->unit, 1);
    const double most =
        fmin(FEW_CELLS + CELLS_PER_STEP * (double)chain->step_count, (double)INT32_MAX);
    if (rings->unit > MOST_RING_UNIT)
        return false;
    for (size_t i = 0; i < chain->step_count; i++) {
        const uint64_t slack = slacks[i] / rings->unit;
        if ((double)slack > most)
            return false;
        rings->each[rings->flow->partition->component_of[chain->steps[i].target]].mask |=
            (uint32_t)((UINT64_C(1) << bit_length(slack)) - 1);
    }
    double cells = 0;
    for (size_t state = 0; state < rings->count && cells <= most; state++) {
        rings->each[state].first = (uint32_t)cells;
        cells += (double)rings->each[state].mask + 1;
        rings->awake_mask |= state == CHAIN_END ? 0 : rings->each[state].mask;
    }
    rings->each[rings->count].first = (uint32_t)fmin(cells, most);
    rings->bytes = cells * sizeof(struct cell) +
                   ((double)rings->awake_mask + 1) *
                       (double)(rings->words * sizeof(uint64_t) + sizeof(struct word_span));
    return rings->bytes <= most * sizeof(struct cell);
}

static bool find_steps(struct rings *rings, const struct classification *classes,
                       const uint64_t *slacks) {
    const struct chain *chain = classes->chain;
    struct flow *flow = rings->flow;
    size_t count = 0;
    for (size_t component = 0; component < rings->count; component++) {
        const size_t state = *members_of(&flow->partition->components, component);
        mpz_srcptr leaving = dice_weight_of_leaving(flow, state);
        if (!dice_work_spend(flow->work,
                             (double)chain->states[state].count *
                                 (RING_CHANCE_SECONDS + pass_seconds(bits_of(leaving)))))
            return false;
        for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
             step++) {
            if (!leaves_alive(flow->partition, component, step, classes))
                continue;
            struct ring_step *own = &rings->steps[count++];
            own->target = flow->partition->component_of[step->target];
            own->slack = (uint32_t)(slacks[step - chain->steps] / rings->unit);
            set_chance(own, step->weight, leaving, flow->scratch);
        }
        rings->each[component + 1].first_step = count;
    }
    return true;
}

static bool start(struct rings *rings, const struct classification *classes,
                  const uint64_t *slacks) {
    const size_t levels = to_size(rings->awake_mask + 1);
    rings->steps = dice_resize(NULL, classes->chain->step_count, sizeof *rings->steps);
    rings->cells = dice_alloc(rings->each[rings->count].first, sizeof *rings->cells);
    rings->awake = dice_alloc(levels, rings->words * sizeof *rings->awake);
    rings->spans = dice_alloc(levels, sizeof *rings->spans);
    add_at(rings, rings->flow->partition->component_of[CHAIN_START], 0,
           (struct cell){.mass.high = 1});
    return find_steps(rings, classes, slacks);
}

enum attempt dice_rings_new(struct rings **result, const struct classification *classes,
                            const uint64_t *slacks, struct flow *flow) {
    const size_t count = classes->chain->state_count;
    if (!dice_pair_loops(false) || flow->partition->components.count < count)
        return ATTEMPT_UNSUITED;
    struct rings *rings = dice_alloc(1, sizeof *rings);
    *rings = (struct rings){.count = count,
                            .each = dice_alloc(count + 1, sizeof *rings->each),
                            .words = count / 64 + 1,
                            .flow = flow};
    enum attempt attempt = ATTEMPT_UNSUITED;
    if (lay_out(rings, classes, slacks))
        attempt =
            done_if(dice_work_afford(flow->work, 0, rings->bytes) && start(rings, classes, slacks));
    flow->work->held += rings->bytes;
    if (attempt == ATTEMPT_DONE)
        *result = rings;
    else
        dice_rings_free(rings);
    return attempt;
}

void dice_rings_free(struct rings *rings) {
    if (!rings)
        return;
    rings->flow->work->held -= rings->bytes;
    void *arrays[] = {rings->each, rings->steps, rings->cells, rings->awake, rings->spans, rings};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        dice_free(arrays[i]);
}
