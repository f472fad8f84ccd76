/* A sum of copies as a roll: fair, held or lazy. */
#include "roll/copies.h"

#include "number/environment.h"
#include "roll/blocks.h"
#include "roll/huge.h"
#include "roll/split.h"
#include "roll/tuning.h"
#include "sums/enclose.h"
#include "sums/moments.h"
#include "sums/peak.h"
#include "sums/support.h"

/* ---- Questions. Each weighs an enclosure against exact counts. ---- */

/* Bounds are held to this many bits more than was asked, and pass with this many less. */
enum { SPARE_BITS = 8, MODE_BITS = 64, MANY_BITS = 1000 };

static struct window range_of(const dice_roll *roll, int64_t low, int64_t high) {
    return (struct window){steps_to(roll, low), steps_to(roll, high)};
}

static struct cost exact_cost(const struct lazy_copies *copies, struct window range) {
    return cost_sum(dice_copies_ways_cost(copies->sum, range), dice_number_cost(copies->base.bits));
}

static bool count_exactly(struct row *row, const dice_roll *roll, struct window range,
                          dice_context *context) {
    const struct lazy_copies *copies = copies_of(roll);
    dice_row_make_exact(row);
    if (!dice_copies_ways(row->count, copies->sum, range, context) ||
        dice_roll_total(row->total, roll, context) != DICE_OK)
        return false;
    if (copies->base.bits < copies->sum->bits + 0.5 && copies->base.bits < 0x1p40)
        return true;
    /* Put back the factors that were taken out of the dice's weights. */
    mpz_t factor;
    mpz_init(factor);
    dice_copies_total(factor, copies->sum);
    mpz_divexact(factor, row->total, factor);
    mpz_mul(row->count, row->count, factor);
    mpz_clear(factor);
    return true;
}

/* Whether the chance is exactly 1/2, a rounding boundary that no bounds could settle. */
static bool is_half(const struct copies *sum, struct window range) {
    return sum->symmetric && sum->span % 2 == 1 &&
           ((range.first == 0 && range.last == sum->span / 2) ||
            (range.first == sum->span / 2 + 1 && range.last == sum->span));
}

static void free_support(struct support *support) {
    if (support)
        dice_support_clear(support);
    dice_free(support);
}

/* It is found when first asked for. Of two threads that do so at once, one gives way. */
static const struct support *support_of(const dice_roll *roll) {
    struct lazy_copies *copies = (struct lazy_copies *)roll->lazy;
    struct support *known = atomic_load(&copies->support);
    if (known)
        return known;
    struct support *support = dice_alloc(1, sizeof *support);
    dice_support_init(support, copies->sum);
    if (atomic_compare_exchange_strong(&copies->support, &known, support))
        return support;
    free_support(support);
    return known;
}

static bool is_impossible(const dice_roll *roll, struct window range) {
    const struct support *support = support_of(roll);
    return support->known && dice_support_next(support, range.first) > range.last;
}

/* How long to look for a contour's points, when another method takes so long. */
static double patience_for(double seconds) {
    return fmin(CONTOUR_PATIENCE, seconds / 4);
}

static struct cost split_cost(const struct lazy_copies *copies, mpfr_prec_t bits) {
    return copies->split ? dice_split_cost(copies->split, bits) : (struct cost){INFINITY, 0, 0};
}

/* Raises the precision until the bounds are close, or a split or counts become the cheaper. */
static bool enclose(struct row *row, const dice_roll *roll, struct window range, mpfr_prec_t bits,
                    struct cost exact, dice_context *context) {
    const struct lazy_copies *copies = copies_of(roll);
    const struct copies *sum = copies->sum;
    const struct cost split = split_cost(copies, bits);
    const double by_split = dice_within_limits(split, context) ? split.seconds : INFINITY;
    const double by_counts =
        dice_within_limits(exact, context) && !roll->prefers_bounds ? exact.seconds : INFINITY;
    const double other = fmin(by_split, by_counts);
    for (mpfr_prec_t lost = 0; lost <= MOST_LOST_BITS; lost = 2 * lost + 64) {
        struct enclosure plan;
        dice_enclosure_of_range(&plan, sum, range, bits + lost, patience_for(other));
        const bool gives_way = other < plan.cost.seconds;
        const bool ok =
            gives_way ||
            (dice_afford(plan.cost, "this question",
                         bits > MANY_BITS ? "ask for fewer digits"
                                          : "its dice are too uneven to do without counts",
                         context) &&
             dice_enclose_range(dice_row_make_bounded(row, bits + SPARE_BITS), &plan, context));
        enclosure_clear(&plan);
        if (!ok)
            return false;
        if (gives_way)
            break;
        struct interval *chance = &row->chance;
        if (isfinite(by_split) && mpfr_zero_p(chance->low))
            break;
        if (lost == 0 && mpfr_zero_p(chance->low) && is_impossible(roll, range)) {
            dice_row_set_ratio(row, 0, 1);
            return true;
        }
        if (dice_interval_is_tight(chance, bits - SPARE_BITS) || dice_interval_underflows(chance)) {
            dice_interval_cap(chance);
            return true;
        }
    }
    return isfinite(by_split) && by_split <= by_counts
               ? dice_split_chance(row, copies->split, range, bits, context)
               : count_exactly(row, roll, range, context);
}

static bool copies_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                          mpfr_prec_t bits, dice_context *context) {
    const struct lazy_copies *copies = copies_of(roll);
    const struct window range = range_of(roll, low, high);
    if (bits != EXACTLY && is_half(copies->sum, range)) {
        dice_row_set_ratio(row, 1, 2);
        return true;
    }
    const struct cost exact = exact_cost(copies, range);
    if (bits == EXACTLY || (exact.seconds < LEAST_ENCLOSURE_SECONDS && !roll->prefers_bounds))
        return count_exactly(row, roll, range, context);
    return enclose(row, roll, range, bits, exact, context);
}

static struct cost copies_cost(const dice_roll *roll, int64_t low, int64_t high, mpfr_prec_t bits) {
    const struct lazy_copies *copies = copies_of(roll);
    const struct window range = range_of(roll, low, high);
    const struct cost exact = exact_cost(copies, range);
    if (bits == EXACTLY || exact.seconds < LEAST_ENCLOSURE_SECONDS)
        return exact;
    const struct cost split = split_cost(copies, bits);
    const struct cost other = split.seconds < exact.seconds ? split : exact;
    struct enclosure plan;
    dice_enclosure_of_range(&plan, copies->sum, range, bits, patience_for(other.seconds));
    enclosure_clear(&plan);
    return other.seconds < plan.cost.seconds ? other : plan.cost;
}

static bool copies_next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context) {
    const struct lazy_copies *copies = copies_of(roll);
    uint64_t steps = steps_to(roll, from);
    if (copies->split) {
        const bool ok = dice_split_next(&steps, copies->split, steps, context);
        *sum = sum_after(roll, steps);
        return ok;
    }
    const struct support *support = support_of(roll);
    if (support->known)
        *sum = sum_after(roll, dice_support_next(support, steps));
    return support->known || dice_search_next(sum, roll, from, context);
}

/* False unless all the dice are fair, with no gaps. */
static bool fair_mode(uint64_t *steps, const struct copies *sum) {
    struct fair_sum fair = {dice_alloc(sum->count, sizeof *fair.groups), 0};
    for (const struct lot *lot = sum->lots; lot < sum->lots + sum->count; lot++)
        if (!lot->die && lot->stride == 1)
            fair.groups[fair.count++] = (struct dice_group){lot->count, lot_faces(lot)};
    *steps = dice_fair_mode(&fair);
    dice_free(fair.groups);
    return fair.count == sum->count;
}

static bool mode_of_table(int64_t *mode, const dice_roll *roll, dice_context *context) {
    const struct copies *sum = copies_of(roll)->sum;
    struct work work;
    dice_work_open(&work, INFINITY, context);
    struct dist *table = dice_afford(dice_copies_table_cost(sum), "the mode",
                                     "too many sums are nearly as likely as the likeliest", context)
                             ? dice_copies_table(sum, &work)
                             : NULL;
    dice_work_close(&work);
    const bool ok = table != NULL;
    if (ok)
        *mode = sum_after(roll, (uint64_t)dice_dist_mode(table));
    dice_dist_free(table);
    return ok;
}

bool dice_highest_peak(int64_t *mode, const dice_roll *roll, const struct peaks *peaks,
                       dice_context *context) {
    const mpfr_prec_t bits = MODE_BITS + 4 * (mpfr_prec_t)log2(roll->lazy->shape.deviation + 1);
    *mode = sum_after(roll, peaks->sums[0]);
    for (size_t i = 1; i < peaks->count; i++) {
        const int64_t other = sum_after(roll, peaks->sums[i]);
        int order = 0;
        if (!dice_compare_chances(&order, roll, event_between(other, other),
                                  event_between(*mode, *mode), bits, context))
            return false;
        *mode = order > 0 ? other : *mode;
    }
    return true;
}

static bool copies_peaks(struct peaks *peaks, const dice_roll *roll, dice_context *context) {
    const struct copies *sum = copies_of(roll)->sum;
    if (!dice_find_peaks(peaks, sum, MODE_PATIENCE, context))
        return false;
    for (size_t i = peaks->count; sum->symmetric && peaks->count > 0 && i-- > 0;) {
        if (peaks->count == MOST_PEAKS)
            peaks->count = 0;
        else if (2 * peaks->sums[i] < sum->span)
            peaks->sums[peaks->count++] = sum->span - peaks->sums[i];
    }
    return true;
}

static bool copies_mode(int64_t *mode, const dice_roll *roll, dice_context *context) {
    const struct lazy_copies *copies = copies_of(roll);
    struct ratios binomial;
    uint64_t steps = 0;
    if (dice_copies_as_binomial(&binomial, copies->sum)) {
        *mode = sum_after(roll, dice_ratios_mode(&binomial));
        return true;
    }
    if (fair_mode(&steps, copies->sum)) {
        *mode = sum_after(roll, steps);
        return true;
    }
    if (copies->split && dice_split_has_mode(copies->split)) {
        const bool ok = dice_split_mode(&steps, copies->split, context);
        *mode = sum_after(roll, steps);
        return ok;
    }
    const struct cost table = dice_copies_table_cost(copies->sum);
    const bool can_count = dice_within_limits(table, context) && !roll->prefers_bounds;
    struct peaks peaks;
    if (!dice_find_peaks(&peaks, copies->sum,
                         fmin(MODE_PATIENCE, can_count ? table.seconds : INFINITY), context))
        return false;
    return peaks.count > 0 ? dice_highest_peak(mode, roll, &peaks, context)
                           : mode_of_table(mode, roll, context);
}

/* ---- Tables. One contour serves a block of rows some deviations long. ---- */

/* A row passes with this many bits less than were asked for; a question costs so many rows. */
enum { ROW_SPARE_BITS = 24, ROWS_PER_QUESTION = 100 };

struct contour_blocks {
    struct blocks blocks;
    const struct support *support;
    mpfr_prec_t lost; /* how far some rows have lately been below their neighbours, in bits */
};

static bool is_loose(const struct blocks *blocks, size_t index) {
    const struct interval *chance = &blocks->chances[index];
    const mpfr_prec_t bits = blocks->plan.bits;
    return !dice_interval_is_tight(chance,
                                   bits / 2 > ROW_SPARE_BITS ? bits - ROW_SPARE_BITS : bits / 2) &&
           !dice_interval_underflows(chance);
}

static bool enclose_block(size_t *loose, struct contour_blocks *state, dice_context *context) {
    struct blocks *blocks = &state->blocks;
    const dice_roll *roll = blocks->plan.roll;
    const uint64_t first = steps_to(roll, blocks->first);
    struct window sums = {first, first + blocks->count - 1};
    struct enclosure plan;
    dice_enclosure_of_rows(&plan, copies_of(roll)->sum, &sums, blocks->plan.bits + state->lost,
                           CONTOUR_PATIENCE);
    blocks->count = to_size(sums.last - first) + 1;
    const bool ok =
        dice_afford(plan.cost, "this table", dice_rows_advice(&blocks->plan), context) &&
        dice_enclose_rows(blocks->chances, &plan, context);
    enclosure_clear(&plan);
    *loose = 0;
    for (size_t i = 0; ok && i < blocks->count; i++) {
        if (mpfr_zero_p(blocks->chances[i].low) && state->support->known &&
            dice_support_next(state->support, first + i) > first + i)
            dice_interval_set_ui(&blocks->chances[i], 0);
        *loose += is_loose(blocks, i);
    }
    return ok;
}

static bool fill_by_contour(struct blocks *blocks, dice_context *context) {
    struct contour_blocks *state = (struct contour_blocks *)blocks;
    size_t loose = 0;
    state->lost -= state->lost / 8;
    for (;; state->lost = 2 * state->lost + 64) {
        if (!enclose_block(&loose, state, context))
            return false;
        if (loose <= 1 + blocks->count / ROWS_PER_QUESTION || !state->support->known ||
            2 * state->lost > MOST_LOST_BITS)
            break;
    }
    for (size_t i = 0; loose > 0 && i < blocks->count; i++) {
        const int64_t sum = offset_by(blocks->first, i * blocks->plan.roll->spacing);
        if (is_loose(blocks, i) &&
            !dice_blocks_ask(&blocks->chances[i], blocks, event_between(sum, sum), context))
            return false;
    }
    return true;
}

static struct lazy_rows *copies_start_rows(const struct row_plan *plan, dice_context *context) {
    (void)context;
    const struct copies *sum = copies_of(plan->roll)->sum;
    struct ratios binomial;
    if (dice_copies_as_binomial(&binomial, sum))
        return dice_start_ratio_rows(plan, binomial);
    struct contour_blocks *state = dice_alloc(1, sizeof *state);
    state->blocks.fill = fill_by_contour;
    state->support = support_of(plan->roll);
    return dice_blocks_start(&state->blocks, plan);
}

/* Judges by a block in the middle of the window. */
static void plan_contours(struct row_plan *plan, double patience) {
    const uint64_t most = (uint64_t)dice_block_length(plan) - 1;
    const uint64_t low = steps_to(plan->roll, plan->low);
    const uint64_t first = low + (steps_to(plan->roll, plan->high) - low - most) / 2;
    struct window sums = {first, first + most};
    struct enclosure block;
    dice_enclosure_of_rows(&block, copies_of(plan->roll)->sum, &sums, plan->bits, patience);
    enclosure_clear(&block);
    const double length = (double)(sums.last - sums.first) + 1;
    plan->cost = block.cost;
    plan->cost.seconds *= ceil(plan->rows / length);
    dice_blocks_plan(plan, length);
}

static void copies_plan_rows(struct row_plan *plan) {
    const struct copies *sum = copies_of(plan->roll)->sum;
    const struct cost table = dice_copies_table_cost(sum);
    struct ratios binomial;
    if (plan->bits != EXACTLY && dice_copies_as_binomial(&binomial, sum))
        dice_plan_ratio_rows(plan);
    else if (plan->bits != EXACTLY)
        plan_contours(plan, fmin(CONTOUR_PATIENCE, table.seconds / 4));
    dice_consider_table(plan, table);
}

/* ---- Making the roll ---- */

static bool copies_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                          mpfr_prec_t bits, dice_context *context) {
    (void)bits;
    const struct lazy_copies *copies = copies_of(roll);
    struct cost cost = {0, 0, 0};
    for (size_t i = 0; i < copies->term_count; i++)
        if (copies->terms[i].die)
            cost = cost_sum(cost, dice_dist_moment_cost(copies->terms[i].die, order));
    if (!dice_afford(cost, "this statistic", "use fewer dice", context))
        return false;
    dice_terms_moment(moment->low, copies->terms, copies->term_count, order);
    if (order == 1) {
        mpz_t least, offset;
        mpz_inits(least, offset, NULL);
        dice_terms_end(least, copies->terms, copies->term_count, false);
        set_i64(offset, roll->min);
        mpz_sub(offset, offset, least);
        mpz_addmul(mpq_numref(moment->low), offset, mpq_denref(moment->low));
        mpz_clears(least, offset, NULL);
    }
    mpq_set(moment->high, moment->low);
    return true;
}

static bool copies_total(mpz_t total, const dice_roll *roll, dice_context *context) {
    (void)context;
    dice_terms_total(total, copies_of(roll)->terms, copies_of(roll)->term_count);
    return true;
}

static struct dist *copies_table(const dice_roll *roll, struct work *work) {
    const struct lazy_copies *copies = copies_of(roll);
    struct dist *table = dice_copies_table(copies->sum, work);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->length; i++)
        table->outcomes[i] = sum_after(roll, (uint64_t)table->outcomes[i]);

    /* Put back the factors that were taken out of the dice's weights. */
    const struct cost cost = dice_number_cost(copies->base.bits);
    const double rows = copies->base.bits > copies->sum->bits + 0.5 ? (double)table->length : 0;
    if (!dice_work_charge(work, rows * cost.seconds,
                          table_bytes(rows, copies->base.bits) + cost.memory))
        return replacing(table, NULL);
    /* The table may be rounded, and then has a total of its own. */
    mpz_t factor, reduced;
    mpz_inits(factor, reduced, NULL);
    dice_terms_total(factor, copies->terms, copies->term_count);
    dice_copies_total(reduced, copies->sum);
    mpz_divexact(factor, factor, reduced);
    mpz_mul(table->total, table->total, factor);
    for (size_t i = 0; mpz_cmp_ui(factor, 1) > 0 && i < table->length; i++)
        mpz_mul(table->weights[i], table->weights[i], factor);
    mpz_clears(factor, reduced, NULL);
    return table;
}

static double copies_estimate(const dice_roll *roll, int64_t sum, dice_view view) {
    const struct lazy_copies *copies = copies_of(roll);
    const uint64_t k = steps_to(roll, sum);
    if (!dice_copies_are_smooth(copies->sum))
        return NAN;
    return view == DICE_AT_LEAST
               ? dice_saddle_estimate(copies->sum->mirror, copies->sum->span - k, true)
               : dice_saddle_estimate(copies->sum, k, view == DICE_AT_MOST);
}

static void free_copies(struct lazy *base) {
    struct lazy_copies *copies = (struct lazy_copies *)base;
    for (size_t i = 0; i < copies->term_count; i++)
        dice_dist_free((struct dist *)copies->terms[i].die);
    dice_free(copies->terms);
    dice_copies_free(copies->sum);
    dice_split_free(copies->split);
    free_support(atomic_load(&copies->support));
    dice_free(copies);
}

static const struct lazy_methods methods = {.chance = copies_chance,
                                            .moment = copies_moment,
                                            .free = free_copies,
                                            .cost = copies_cost,
                                            .total = copies_total,
                                            .next = copies_next,
                                            .mode = copies_mode,
                                            .peaks = copies_peaks,
                                            .estimate = copies_estimate,
                                            .plan_rows = copies_plan_rows,
                                            .start_rows = copies_start_rows,
                                            .table = copies_table,
                                            .shareable = true};

static dice_roll *new_roll(const struct term *terms, size_t count, int64_t min, bool reduces,
                           uint64_t split_budget) {
    struct lazy_copies *copies = dice_alloc(1, sizeof *copies);
    copies->base = (struct lazy){.methods = &methods, .bytes = (double)(count + 1) * 300};
    copies->terms = dice_alloc(count, sizeof *copies->terms);
    copies->term_count = count;
    atomic_init(&copies->support, NULL);
    for (size_t i = 0; i < count; i++) {
        struct dist *die = terms[i].die ? dice_dist_copy(terms[i].die) : NULL;
        if (die && reduces)
            dice_dist_reduce(die);
        copies->terms[i] = terms[i];
        copies->terms[i].die = die;
        copies->base.bits +=
            (double)terms[i].count * (die ? dist_bits(die) : log2((double)terms[i].sides));
        copies->base.bytes += die ? 3 * dist_bytes(die) : 0;
    }
    uint64_t spacing = 1;
    copies->sum = dice_copies_new(&spacing, terms, count);
    const struct tilted plain = dice_tilted(copies->sum, 0, 0);
    copies->base.shape = (struct shape){plain.excess, sqrt(plain.variance)};
    copies->split = dice_split_new(copies->sum, split_budget);
    copies->base.bytes *= copies->split ? 2 : 1;
    return dice_roll_of_lazy(
        &copies->base, event_between(min, offset_by(min, copies->sum->span * spacing)), spacing);
}

dice_roll *dice_lazy_copies(const struct term *terms, size_t count, int64_t min, bool reduces) {
    return new_roll(terms, count, min, reduces, MOST_NESTED_PIECES);
}

dice_roll *dice_lazy_part(const struct term *terms, size_t count, uint64_t budget) {
    return new_roll(terms, count, 0, true, budget);
}

dice_roll *dice_roll_twin(const dice_roll *roll) {
    struct term *terms = dice_terms_of_fair(&roll->fair);
    dice_roll *twin = dice_lazy_copies(terms, roll->fair.count, roll->min, false);
    twin->prefers_bounds = roll->prefers_bounds;
    dice_free(terms);
    return twin;
}

/* NULL unless every term is of fair dice, added or taken away. */
static dice_roll *as_fair_sum(const struct term *terms, size_t count, int64_t min) {
    for (size_t i = 0; i < count; i++)
        if (terms[i].die || (magnitude(terms[i].scale) != 1 && terms[i].count > 0))
            return NULL;
    struct fair_sum fair = {dice_alloc(count, sizeof *fair.groups), 0};
    for (const struct term *term = terms; term < terms + count; term++) {
        if (!term_varies(term))
            continue;
        size_t i = 0;
        while (i < fair.count && fair.groups[i].sides != term->sides)
            i++;
        fair.groups[i] = (struct dice_group){fair.groups[i].dice + term->count, term->sides};
        fair.count += i == fair.count;
    }
    return dice_roll_of_fair_sum(fair, min);
}

static bool find_least(int64_t *min, const struct term *terms, size_t count, int64_t offset) {
    mpz_t least, most, shift;
    mpz_inits(least, most, shift, NULL);
    set_i64(shift, offset);
    dice_terms_end(least, terms, count, false);
    dice_terms_end(most, terms, count, true);
    mpz_add(least, least, shift);
    mpz_add(most, most, shift);
    mpz_sub(shift, most, least);
    const bool fits = fits_i64(least) && fits_i64(most) && fits_i64(shift);
    *min = get_i64(least);
    mpz_clears(least, most, shift, NULL);
    return fits;
}

static bool is_better_held(const dice_roll *roll, enum need need, const dice_context *context) {
    const struct copies *sum = copies_of(roll)->sum;
    const struct cost table = dice_copies_table_cost(sum);
    if (sum->span == 0)
        return true;
    if (need >= NEED_MOMENTS || !dice_within_limits(table, context))
        return false;
    if (table.seconds < SMALL_TABLE_SECONDS)
        return true;
    const struct cost question =
        copies_cost(roll, roll->min, sum_after(roll, min_u64(dice_centre(sum) + 1, sum->span - 1)),
                    need == NEED_DECIMALS ? DEFAULT_BITS : EXACTLY);
    return table.seconds < TYPICAL_QUESTIONS * question.seconds;
}

dice_roll *dice_roll_of_copies(const struct term *terms, size_t count, int64_t offset,
                               enum need need, struct work *work) {
    int64_t min = 0;
    if (!find_least(&min, terms, count, offset))
        return dice_work_overflow(work);
    dice_roll *roll = as_fair_sum(terms, count, min);
    if (roll)
        return roll;
    const struct environment host = enter_mpfr();
    roll = dice_lazy_copies(terms, count, min, work->uneven);
    const bool held = is_better_held(roll, need, work->context);
    leave_mpfr(host);
    return held ? dice_roll_tabulated(roll, work) : roll;
}
