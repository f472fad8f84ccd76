/* Lists the ways that a pool can be made up, and picks the cheapest algorithm for it. */
#include "pool/pool.h"

#include <assert.h>

#include "pool/generator.h"
#include "pool/kept/kept.h"

static void add_composition(struct kept_plan *plan, const uint64_t *counts) {
    plan->compositions =
        dice_reserve(plan->compositions, plan->composition_count + 1, sizeof *plan->compositions);
    struct composition *composition = &plan->compositions[plan->composition_count++];
    *composition =
        (struct composition){.counts = dice_alloc(2 * plan->pool->member_count, sizeof *counts)};
    if (counts)
        memcpy(composition->counts, counts, plan->kind_count * sizeof *counts);
    mpz_init_set_ui(composition->weight, 1);
}

static void free_compositions(struct composition *compositions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        dice_free(compositions[i].counts);
        mpz_clear(compositions[i].weight);
    }
    dice_free(compositions);
}

static void add_fixed(struct kept_plan *plan, const struct dist *die, uint64_t count) {
    for (size_t i = 0; i < plan->composition_count; i++)
        plan->compositions[i].counts[plan->kind_count] = count;
    plan->kinds[plan->kind_count++] = die;
}

static bool add_exploding(struct kept_plan *plan, const struct pool_member *member,
                          struct work *work) {
    const struct pool *pool = plan->pool;
    struct dist *counts = dice_explosion_counts(member->count, member->die, member->again,
                                                member->depth, member->must_stop, work);
    if (!counts)
        return false;
    const double bits = dist_bits(counts) + bits_of(plan->compositions->weight);
    const double compositions = (double)plan->composition_count * (double)counts->length;
    const double key_bytes = 16 * (double)pool->member_count + COMPOSITION_BYTES;
    if (!dice_work_charge(work, 4 * table_seconds(compositions, bits + 8 * key_bytes),
                          2 * (table_bytes(compositions, bits) + compositions * key_bytes))) {
        dice_dist_free(counts);
        return false;
    }
    struct composition *before = plan->compositions;
    const size_t before_count = plan->composition_count;
    plan->compositions = NULL;
    plan->composition_count = 0;
    for (size_t i = 0; i < before_count; i++) {
        for (size_t row = 0; row < counts->length; row++) {
            add_composition(plan, before[i].counts);
            struct composition *composition = &plan->compositions[plan->composition_count - 1];
            composition->counts[plan->kind_count] =
                (uint64_t)counts->outcomes[row] % (member->count + 1);
            composition->counts[plan->kind_count + 1] =
                (uint64_t)counts->outcomes[row] / (member->count + 1);
            mpz_mul(composition->weight, before[i].weight, counts->weights[row]);
        }
    }
    plan->kinds[plan->kind_count++] = member->die;
    plan->kinds[plan->kind_count++] = member->again;
    free_compositions(before, before_count);
    dice_dist_free(counts);
    return true;
}

static bool add_member(struct kept_plan *plan, const struct pool_member *member,
                       struct work *work) {
    if (member->count == 0)
        return true;
    if (!member->again || member->again->length == 0) {
        add_fixed(plan, member->die, member->count);
        return true;
    }
    if (member->die->length > 0)
        return add_exploding(plan, member, work);
    uint64_t count = 0;
    if (__builtin_mul_overflow(member->count, member->depth, &count) ||
        __builtin_add_overflow(count, member->count, &count))
        count = UINT64_MAX;
    add_fixed(plan, member->again, count);
    return true;
}

/* Of the composition's `kept` dice, moves those that the keeps drop to `below` and `above`. */
static void apply_keeps(struct composition *composition, const struct pool *pool) {
    for (size_t i = 0; i < pool->keep_count; i++) {
        const struct keep keep = pool->keeps[i];
        const uint64_t named = min_u64(keep.count, composition->kept);
        const uint64_t dropped = keep.drops ? named : composition->kept - named;
        *(keep.drops == keep.highest ? &composition->above : &composition->below) += dropped;
        composition->kept -= dropped;
    }
}

uint64_t dice_pool_kept(const struct pool *pool, uint64_t dice) {
    struct composition composition = {.kept = dice};
    apply_keeps(&composition, pool);
    return composition.kept;
}

static bool set_ranks(struct composition *composition, const struct kept_plan *plan,
                      struct work *work) {
    for (size_t i = 0; i < plan->kind_count; i++)
        if (__builtin_add_overflow(composition->kept, composition->counts[i], &composition->kept) ||
            composition->kept > INT64_MAX)
            return FAIL(work->context, DICE_OVER_LIMIT, "this pool has too many dice; use fewer");
    apply_keeps(composition, plan->pool);
    return true;
}

static bool sums_fit(const struct kept_plan *plan) {
    uint64_t kept = 1;
    for (size_t i = 0; i < plan->composition_count; i++)
        kept = max_u64(kept, plan->compositions[i].kept);
    const uint64_t most = ((uint64_t)1 << 61) / kept;
    for (size_t i = 0; i < plan->kind_count; i++)
        for (size_t row = 0; row < plan->kinds[i]->length; row++)
            if (magnitude(score_of(plan->pool, plan->kinds[i]->outcomes[row])) > most)
                return false;
    return true;
}

/* Whether the pool is like dice that add their faces. */
static bool is_uniform(const struct kept_plan *plan) {
    return plan->kind_count == 1 && !plan->pool->scores && plan->compositions->kept > 0 &&
           plan->kinds[0]->length > 1;
}

static bool keeps_one_end_of_fair_dice(const struct kept_plan *plan) {
    const struct dist *die = plan->kinds[0];
    return !(plan->compositions->below && plan->compositions->above) &&
           mpz_cmp_d(die->total, dist_width(die, dice_dist_stride(die))) == 0 &&
           mpz_cmp_d(die->total, (double)die->length) == 0;
}

/* The lowest dice are the highest of a die turned over. */
static struct dist *keep_fair(const struct dist *die, const struct composition *composition,
                              struct work *work) {
    struct dist *sum = dice_keep_fair(die->length, composition->counts[0], composition->kept, work);
    if (sum && composition->above)
        sum = replacing(sum, dice_dist_negate(sum, work));
    const int64_t origin =
        (composition->above ? dist_max(die) : dist_min(die)) * (int64_t)composition->kept;
    const int64_t stride = (int64_t)dice_dist_stride(die);
    for (size_t row = 0; sum && row < sum->length; row++)
        sum->outcomes[row] = origin + sum->outcomes[row] * stride;
    return sum;
}

/* One that passes the limits is worse than any that does not. */
static double burden_of(struct cost cost, const struct work *work) {
    return dice_within_limits(cost, work->context) ? cost.seconds : 1e30 + cost.seconds * 1e20;
}

static struct dist *by_cheapest(const struct kept_plan *plan, struct work *work) {
    static const struct kept_route routes[] = {
        {true, false}, {false, false}, {true, true}, {false, true}};
    struct kept_route route = routes[0];
    struct cost sweep = dice_kept_sweep_cost(plan, route, work);
    for (size_t i = 1; i < COUNT_OF(routes); i++) {
        const struct cost cost = dice_kept_sweep_cost(plan, routes[i], work);
        if (burden_of(cost, work) < burden_of(sweep, work)) {
            route = routes[i];
            sweep = cost;
        }
    }
    if (is_uniform(plan)) {
        const struct dist *die = plan->kinds[0];
        const struct composition *composition = plan->compositions;
        const double fair = keeps_one_end_of_fair_dice(plan)
                                ? burden_of(dice_keep_fair_cost(die->length, composition->counts[0],
                                                                composition->kept),
                                            work)
                                : INFINITY;
        const double ends = burden_of(dice_drop_ends_cost(die, composition), work);
        const double best = fmin(fair, burden_of(sweep, work));
        if (composition->kept == 1 &&
            burden_of(dice_keep_one_cost(die, composition, plan->pool->total_bits, work), work) <
                fmin(ends, best))
            return dice_keep_one(die, composition, plan->pool->total_bits, work);
        if (ends < best)
            return dice_drop_ends(die, composition, work);
        if (fair < burden_of(sweep, work))
            return keep_fair(die, composition, work);
    }
    return dice_work_afford(work, sweep.seconds, sweep.memory) ? dice_kept_sweep(plan, route, work)
                                                               : NULL;
}

/* Whether the highest dice are kept, and most of their sums lie beyond the ceiling. That
 * kernel has a place for every sum, so it suits no wide gaps. */
static bool gains_by_ceiling(const struct kept_plan *plan) {
    const int64_t kept = (int64_t)plan->compositions->kept;
    const int64_t ceiling = plan->pool->ceiling;
    return is_uniform(plan) && plan->compositions->above == 0 && dist_min(plan->kinds[0]) >= 0 &&
           dist_width(plan->kinds[0], 1) <= SPARSE_GAP * (double)plan->kinds[0]->length &&
           kept * dist_min(plan->kinds[0]) < ceiling &&
           ceiling < kept * dist_max(plan->kinds[0]) / 2;
}

static struct dist *solve(const struct kept_plan *plan, struct work *work) {
    assert(plan->compositions);
    const struct composition *composition = plan->compositions;
    if (plan->kind_count == 1 && !plan->pool->scores && !composition->below && !composition->above)
        return dice_dist_power(plan->kinds[0], composition->kept, work);

    if (gains_by_ceiling(plan))
        return dice_keep_up_to(plan->kinds[0], composition, plan->pool->ceiling, work);

    /* Even the estimates compare the kinds at every face. That is recorded only afterwards, since
     * a forecast stops at the first work that it sees and has to learn of the rest before. */
    double faces = 0;
    for (size_t i = 0; i < plan->kind_count; i++)
        faces += (double)plan->kinds[i]->length;
    const double estimating =
        STEP_SECONDS +
        faces * (ESTIMATE_FACE_SECONDS + ESTIMATE_KIND_SECONDS * (double)plan->kind_count);
    struct dist *sum = dice_work_afford(work, estimating, 0) ? by_cheapest(plan, work) : NULL;
    return sum && dice_work_spend(work, estimating) ? sum : replacing(sum, NULL);
}

enum attempt dice_pool_sum(struct dist **sum, const struct pool *pool, struct work *work) {
    struct kept_plan plan = {.pool = pool};
    plan.kinds = dice_alloc(2 * pool->member_count, sizeof(const struct dist *));
    add_composition(&plan, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < pool->member_count; i++)
        ok = add_member(&plan, &pool->members[i], work);
    ok = ok &&
         dice_work_charge(
             work, MOVE_SECONDS * (double)plan.composition_count * (double)pool->keep_count, 0);
    for (size_t i = 0; ok && i < plan.composition_count; i++)
        ok = set_ranks(&plan.compositions[i], &plan, work);
    const bool suited = !ok || sums_fit(&plan);
    *sum = ok && suited ? solve(&plan, work) : NULL;
    free_compositions(plan.compositions, plan.composition_count);
    dice_free(plan.kinds);
    return suited ? done_if(*sum) : ATTEMPT_UNSUITED;
}
