/* The rows of a chain, from the least outcome up.
 *
 * A run's level is the least outcome that it can still reach, less the least of all. A step raises
 * it by its slack, which is never negative, whatever the rewards. So the levels are finished one at
 * a time, and within one the chance flows through the components of the steps with no slack. */
#include "base/hash.h"
#include "markov/flow.h"
#include "markov/heap.h"
#include "markov/outcomes.h"
#include "markov/rings.h"
#include "markov/tuning.h"

/* What waits at a level. A finished level's parcels keep their memory for a later one. */
struct waiting_level {
    int64_t outcome;
    struct parcel {
        size_t state;
        struct mass mass;
    } * parcels;
    size_t count, room;
};

struct levels {
    const struct classification *classes;
    uint64_t *slacks; /* by step */
    bool *tight;      /* by step: it leads to a live state with no slack */
    struct partition partition;
    struct flow flow;
    struct work *work;
    size_t unpaid_steps;
    struct rings *rings; /* unless NULL, it has the levels, and the members below only the rows */

    struct mass *masses; /* at the present level, by position */
    uint64_t *awake;     /* a bit for each component that holds some */
    size_t first_awake, last_awake;

    /* The waiting levels, by their outcomes. */
    struct heap queue;
    struct hash_table directory; /* of `each`, in which a finished level may still stand */
    size_t listed;               /* how many it has been given */
    struct waiting_level *each;
    size_t level_count;
    size_t *spares, spare_count;
    double parcels; /* that hold memory */

    int64_t outcome; /* of the present level */
    /* By state: its latest parcel, which is added to as long as its level is the one wanted. */
    struct latest_parcel {
        int64_t outcome;
        size_t level, index; /* the level's + 1; 0 for none */
    } * latest;
    int64_t *outcomes;
    struct mass *rows;
    size_t row_count;
};

static bool has_outcome(const void *each, size_t index, const void *outcome) {
    return ((const struct waiting_level *)each)[index].outcome == *(const int64_t *)outcome;
}

static size_t *entry_for(struct levels *levels, int64_t outcome) {
    return hash_slot(&levels->directory, hash_step(0, outcome), has_outcome, levels->each,
                     &outcome);
}

/* Starts the directory afresh, with only the levels that wait. */
static void relist(struct levels *levels) {
    dice_free(levels->directory.slots);
    levels->listed = levels->queue.count;
    levels->directory = hash_with_room(8 * levels->listed + 1);
    for (size_t i = 0; i < levels->listed; i++)
        *entry_for(levels, levels->queue.entries[i].key) = levels->queue.entries[i].item + 1;
}

static size_t level_of(struct levels *levels, int64_t outcome) {
    if (2 * levels->listed >= levels->directory.room)
        relist(levels);
    size_t *entry = entry_for(levels, outcome);
    if (*entry != 0)
        return *entry - 1;
    if (levels->spare_count == 0) {
        levels->each = dice_reserve(levels->each, levels->level_count + 1, sizeof *levels->each);
        levels->each[levels->level_count] = (struct waiting_level){0};

        levels->spares =
            dice_reserve(levels->spares, levels->level_count + 1, sizeof *levels->spares);
        levels->spares[levels->spare_count++] = levels->level_count++;
    }
    const size_t index = levels->spares[--levels->spare_count];
    levels->each[index].outcome = outcome;
    levels->listed++;
    *entry = index + 1;
    heap_push(&levels->queue, outcome, index);
    return index;
}

/* The mass of a state at a later level, to be added to. */
static struct mass *parcel_for(struct levels *levels, int64_t outcome, size_t state) {
    struct latest_parcel *latest = &levels->latest[state];
    if (latest->level > 0 && latest->outcome == outcome)
        return &levels->each[latest->level - 1].parcels[latest->index].mass;
    const size_t index = level_of(levels, outcome);
    struct waiting_level *level = &levels->each[index];
    if (level->count > 0 && level->parcels[level->count - 1].state == state)
        return &level->parcels[level->count - 1].mass;
    if (level->count == level->room) {
        level->parcels = dice_reserve(level->parcels, level->room + 1, sizeof *level->parcels);
        level->parcels[level->room] = (struct parcel){0};
        mpz_init(level->parcels[level->room++].mass.value);
        levels->parcels++;
    }
    *latest = (struct latest_parcel){outcome, index + 1, level->count};
    level->parcels[level->count].state = state;
    return &level->parcels[level->count++].mass;
}

/* The mass of a state at the present level, to be added to. */
static struct mass *wake(struct levels *levels, size_t state) {
    const size_t component = levels->partition.component_of[state];
    levels->awake[component / 64] |= UINT64_C(1) << component % 64;
    levels->first_awake = min_size(levels->first_awake, component / 64);
    levels->last_awake = max_size(levels->last_awake, component / 64);
    return &levels->masses[position_of(&levels->partition.components, state)];
}

/* The mass that a step adds to. NULL on failure. */
static struct mass *mass_after(struct levels *levels, size_t target, uint64_t slack) {
    if (slack == 0)
        return wake(levels, target);
    return slack > distance(levels->outcome, INT64_MAX)
               ? dice_work_overflow(levels->work)
               : parcel_for(levels, offset_by(levels->outcome, slack), target);
}

static bool pass_on(struct levels *levels, size_t state) {
    const struct chain *chain = levels->classes->chain;
    struct flow *flow = &levels->flow;
    struct mass *own = &levels->masses[position_of(&levels->partition.components, state)];
    mpz_ptr share = current(flow, own);
    for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
         step++) {
        if (!leaves_alive(&levels->partition, levels->partition.component_of[state], step,
                          levels->classes))
            continue;
        struct mass *to = mass_after(levels, step->target, levels->slacks[step - chain->steps]);
        if (!to)
            return false;
        add_mass(flow, to, own, step->weight);
    }
    if ((double)chain->state_count * (double)mpz_size(share) > KEPT_LIMBS) {
        mpz_clear(share);
        mpz_init(share);
    } else {
        mpz_set_ui(share, 0);
    }
    return true;
}

static bool drain(struct levels *levels, size_t component) {
    const struct components *components = &levels->partition.components;
    const uint32_t *members = members_of(components, component);
    const struct state *states = levels->classes->chain->states;
    bool ok = dice_sum_visits(&levels->flow, levels->masses + components->starts[component],
                              component, false);
    levels->unpaid_steps += 2;
    for (size_t i = 0; ok && i < member_count(components, component); i++) {
        ok = pass_on(levels, members[i]);
        levels->unpaid_steps += states[members[i]].count;
    }
    if (!ok || levels->unpaid_steps < STEPS_BETWEEN_CHECKS)
        return ok;
    const double steps = (double)levels->unpaid_steps;
    levels->unpaid_steps = 0;
    return dice_work_spend(
        levels->work,
        steps * (FLOW_STEP_SECONDS + add_mass_seconds(&levels->flow, states[members[0]].total)));
}

/* A new row, of mass 0. */
static struct mass *add_row(struct levels *levels, int64_t outcome) {
    levels->rows = dice_reserve(levels->rows, levels->row_count + 1, sizeof *levels->rows);
    levels->outcomes =
        dice_reserve(levels->outcomes, levels->row_count + 1, sizeof *levels->outcomes);
    levels->outcomes[levels->row_count] = outcome;
    struct mass *row = &levels->rows[levels->row_count++];
    *row = (struct mass){0};
    mpz_init(row->value);
    return row;
}

/* Some run ends at every level that is reached, since a live state has a step with no slack. The
 * end is the first component, at the first position. */
static bool finish_level(struct levels *levels) {
    const struct heap_entry next = heap_pop(&levels->queue);
    levels->outcome = next.key;

    levels->first_awake = SIZE_MAX;
    levels->last_awake = 0;
    for (struct waiting_level *level = &levels->each[next.item]; level->count > 0;) {
        struct parcel *parcel = &level->parcels[--level->count];
        dice_move_mass(&levels->flow, wake(levels, parcel->state), &parcel->mass);
    }
    for (size_t word = levels->last_awake + 1; word-- > levels->first_awake;) {
        while (levels->awake[word] != 0) {
            const unsigned bit = 63 - (unsigned)__builtin_clzll(levels->awake[word]);
            levels->awake[word] &= ~(UINT64_C(1) << bit);
            if (word + bit != CHAIN_END && !drain(levels, word * 64 + bit))
                return false;
        }
    }
    struct mass *row = add_row(levels, levels->outcome);
    dice_move_mass(&levels->flow, row, &levels->masses[CHAIN_END]);
    dice_finish_mass(&levels->flow, row);
    levels->spares[levels->spare_count++] = next.item;
    return true;
}

/* Adds the row of the least level in the rings, or with `all` one for all that they hold. */
static bool add_row_of_rings(struct levels *levels, bool all) {
    const int64_t least = levels->classes->nearest[CHAIN_START];
    uint64_t level = 0;
    struct mass *row = add_row(levels, least);
    if (all)
        dice_rings_add_up(&level, row, levels->rings);
    else if (!dice_rings_finish_level(&level, row, levels->rings))
        return false;
    levels->outcomes[levels->row_count - 1] = offset_by(least, level);
    return level <= distance(least, INT64_MAX) || dice_work_overflow(levels->work);
}

static bool has_waiting_level(const struct levels *levels) {
    return levels->rings ? !dice_rings_are_empty(levels->rings) : levels->queue.count > 0;
}

/* At least `count` different sums, among them both ends. */
struct sums {
    double count;
    int64_t low, high;
};

static struct sums union_of(struct sums a, struct sums b) {
    if (a.count == 0)
        return b;
    const double count = a.high < b.low || b.high < a.low
                             ? a.count + b.count
                             : fmax(a.count + (b.low < a.low) + (b.high > a.high),
                                    b.count + (a.low < b.low) + (a.high > b.high));
    return (struct sums){count, min_i64(a.low, b.low), max_i64(a.high, b.high)};
}

/* In a bounded chain, each step is taken once for each sum that can be gathered before it. */
static bool afford_levels(const struct classification *classes, struct work *work) {
    const struct chain *chain = classes->chain;
    struct sums *gathered = dice_alloc(chain->state_count, sizeof *gathered);
    gathered[CHAIN_START].count = 1;
    double steps = 0;
    for (size_t i = chain->state_count; i-- > 0;) {
        const size_t state = classes->partition.components.vertices[i];
        const struct sums own = gathered[state];
        for (const struct step *step = first_step(chain, state);
             own.count > 0 && step < end_of_steps(chain, state); step++) {
            struct sums next = own;
            if (!classes->live[step->target] ||
                __builtin_add_overflow(own.low, step->reward, &next.low) ||
                __builtin_add_overflow(own.high, step->reward, &next.high))
                continue;
            gathered[step->target] = union_of(gathered[step->target], next);
            steps += own.count;
        }
    }
    dice_free(gathered);
    return dice_work_afford(work, steps * RING_STEP_SECONDS, 0);
}

/* In bits, up to a constant. */
static double smallness_of(const struct mass *mass) {
    return EXPONENT_BITS * (double)mass->exponent - bits_of(mass->value);
}

/* Refuses early what the levels so far show to be too much: the later ones cost no less. */
static bool afford_rest(const struct levels *levels, uint64_t reach, double seconds) {
    const double bits = flow_bits(&levels->flow);
    const double rows = (double)levels->row_count;
    const double scale = levels->classes->unbounded ? (double)reach / rows : 1;
    /* Rounded rows are written out to the exponent of the least. */
    const struct mass *last = &levels->rows[levels->row_count - 1];
    const double decay =
        2 * (smallness_of(last) - smallness_of(&levels->rows[levels->row_count / 2]));
    const double final_bits =
        levels->flow.rounds
            ? bits + EXPONENT_BITS * fabs((double)last->exponent) + (scale - 1) * fmax(0, decay)
            : scale * bits;
    const double bytes = table_bytes(rows * scale, final_bits);
    return dice_work_afford(levels->work, seconds * (scale - 1) + 2 * fresh_seconds(bytes),
                            bytes + rows * scale * LEVEL_BYTES +
                                table_bytes(levels->parcels + (double)levels->level_count, bits));
}

static bool run(struct levels *levels, uint64_t reach) {
    enum { ROWS_BETWEEN_CHECKS = 256 };
    size_t next_check = 8;
    if (!levels->rings)
        mpz_set_ui(parcel_for(levels, levels->classes->nearest[CHAIN_START], CHAIN_START)->value,
                   1);
    const double spent = levels->work->spent;
    while (levels->rings ? add_row_of_rings(levels, false) : finish_level(levels)) {
        if (!has_waiting_level(levels) || levels->row_count >= reach)
            return true;
        if (levels->row_count < next_check)
            continue;
        next_check += min_size(next_check, ROWS_BETWEEN_CHECKS);
        if (!afford_rest(levels, reach, levels->work->spent - spent))
            break;
    }
    return false;
}

/* The last row of a truncated chain. What is rounded must be added up; otherwise it is what the
 * other rows leave. */
static void add_rest(struct levels *levels, const mpq_t ended) {
    struct flow *flow = &levels->flow;
    const bool rounded = flow->rounds;
    if (!rounded)
        dice_extend_denominator(flow, mpq_denref(ended));
    struct mass *rest = add_row(levels, levels->queue.entries[0].key);
    for (size_t i = 0; rounded && i < levels->queue.count; i++) {
        struct waiting_level *level = &levels->each[levels->queue.entries[i].item];

        for (size_t k = 0; k < level->count; k++)
            dice_move_mass(&levels->flow, rest, &level->parcels[k].mass);
    }
    dice_finish_mass(flow, rest);
    dice_settle_masses(flow, levels->rows, levels->row_count);
    if (rounded)
        return;
    mpz_divexact(rest->value, flow->denominator, mpq_denref(ended));
    mpz_mul(rest->value, rest->value, mpq_numref(ended));
    for (const struct mass *row = levels->rows; row < rest; row++)
        mpz_sub(rest->value, rest->value, row->value);
}

static bool collect(struct chain_rows *result, struct levels *levels) {
    struct flow *flow = &levels->flow;
    const double rows = (double)levels->row_count;
    int64_t exponent = 0;
    for (size_t i = 0; i < levels->row_count; i++)
        exponent = max_i64(exponent, levels->rows[i].exponent);
    const double bits = bits_of(flow->denominator) + EXPONENT_BITS * (double)exponent;
    if (!dice_work_charge(
            levels->work,
            rows * (flow->rounds ? pass_seconds(bits) : dice_product_seconds(bits, bits) / 4),
            table_bytes(rows, bits)))
        return false;
    result->truncated = has_waiting_level(levels);
    if (result->truncated && levels->rings && !add_row_of_rings(levels, true))
        return false;
    if (result->truncated && !levels->rings)
        add_rest(levels, result->ended);
    else
        dice_settle_masses(flow, levels->rows, levels->row_count);
    result->dist = dice_dist_new(levels->row_count);
    for (size_t i = 0; i < levels->row_count; i++)
        dice_dist_push(result->dist, levels->outcomes[i], levels->rows[i].value);
    if (!result->truncated && (levels->classes->discards || levels->classes->endless))
        set_fraction(result->ended, result->dist->total, flow->denominator);
    if (flow->roundings == 0 && !levels->rings)
        dice_dist_reduce(result->dist);
    dice_work_round(levels->work,
                    levels->rings ? dice_rings_error(levels->rings) : dice_flow_error(flow));
    return true;
}

static bool find_slacks(struct levels *levels) {
    const struct classification *classes = levels->classes;
    const struct chain *chain = classes->chain;
    levels->slacks = dice_alloc(chain->step_count, sizeof *levels->slacks);
    levels->tight = dice_alloc(chain->step_count, sizeof *levels->tight);
    for (size_t state = 0; state < chain->state_count; state++) {
        for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
             step++) {
            int64_t through = 0;
            if (!classes->live[step->target])
                continue;
            if (__builtin_add_overflow(step->reward, classes->nearest[step->target], &through))
                return dice_work_overflow(levels->work) != NULL;
            levels->slacks[step - chain->steps] = slack_of(step, state, classes);
            levels->tight[step - chain->steps] = through == classes->nearest[state];
        }
    }
    return true;
}

static bool suits_rings(double steps, uint64_t bits) {
    return bits > 0 && bits <= RING_BITS && steps >= MANY_FLOW_STEPS;
}

double dice_rounded_rows_seconds(double steps, uint64_t bits) {
    return suits_rings(steps, bits) ? steps * RING_STEP_SECONDS : INFINITY;
}

static bool try_rings(struct levels *levels, uint64_t reach, uint64_t bits) {
    const struct chain *chain = levels->classes->chain;
    /* Each state is met about once for each reward that it can have gathered. */
    bool gathers = false;
    for (size_t i = 0; i < chain->step_count; i++)
        gathers |= chain->steps[i].target >= CHAIN_START && chain->steps[i].reward != 0;
    const double visits = levels->classes->unbounded ? (double)reach
                          : gathers                  ? sqrt((double)chain->state_count)
                                                     : 1;
    if (visits < FEW_VISITS || !suits_rings(visits * (double)chain->step_count, bits))
        return true;
    const enum attempt result =
        dice_rings_new(&levels->rings, levels->classes, levels->slacks, &levels->flow);
    levels->flow.rounds = result == ATTEMPT_DONE;
    return result != ATTEMPT_FAILED;
}

static void free_levels(struct levels *levels) {
    dice_rings_free(levels->rings);
    for (size_t number = 0; number < levels->level_count; number++) {
        struct waiting_level *level = &levels->each[number];
        for (size_t i = 0; i < level->room; i++)
            mpz_clear(level->parcels[i].mass.value);
        dice_free(level->parcels);
    }
    dice_free(levels->each);
    dice_free(levels->spares);
    dice_free(levels->queue.entries);
    dice_free(levels->directory.slots);
    dice_free(levels->outcomes);
    dice_masses_free(levels->rows, levels->row_count);
    dice_masses_free(levels->masses, levels->classes->chain->state_count);
    dice_free(levels->awake);
    dice_free(levels->latest);
    dice_flow_free(&levels->flow);
    dice_partition_free(&levels->partition);
    dice_free(levels->slacks);
    dice_free(levels->tight);
}

bool dice_chain_rows(struct chain_rows *rows, const struct classification *classes, uint64_t reach,
                     uint64_t bits, struct work *work) {
    const size_t count = classes->chain->state_count;
    const bool loses = classes->discards || classes->endless;
    rows->truncated = false;
    mpq_set_ui(rows->ended, classes->live[CHAIN_START], 1);
    rows->dist = classes->live[CHAIN_START] ? NULL : dice_dist_new(0);
    if (rows->dist)
        return true;
    if (loses && classes->unbounded &&
        !dice_chain_moments(&rows->ended, 0, CHAIN_END, classes, work))
        return false;

    if (!classes->unbounded && !afford_levels(classes, work))
        return false;

    const double bytes =
        (double)count * (2 * CLASSIFY_BYTES + sizeof(struct mass) + sizeof(struct latest_parcel)) +
        (double)classes->chain->step_count * LEVEL_STEP_BYTES;
    if (!dice_work_afford(work, 0, bytes))
        return false;
    work->held += bytes;
    struct levels levels = {.classes = classes,
                            .work = work,
                            .masses = dice_masses_new(count),
                            .latest = dice_alloc(count, sizeof(struct latest_parcel)),
                            .awake = dice_alloc(count / 64 + 1, sizeof(uint64_t))};
    dice_flow_init(&levels.flow, &levels.partition, loses ? 0 : bits, work);
    bool ok =
        dice_work_spend(work, CLASSIFY_SECONDS * (double)(count + classes->chain->step_count)) &&
        find_slacks(&levels);
    if (ok)
        dice_partition_init(&levels.partition, classes->chain, levels.tight);
    ok = ok && try_rings(&levels, reach, loses ? 0 : bits) &&
         run(&levels, classes->unbounded ? reach : UINT64_MAX) && collect(rows, &levels);
    free_levels(&levels);
    work->held -= bytes;
    return ok;
}
