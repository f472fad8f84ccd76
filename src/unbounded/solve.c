/* The first levels of a roll, which show whether it is valid, what its outcomes are, and whether it
 * needs refining at all. */
#include <stdlib.h>

#include "eval/parts.h"
#include "eval/rolls.h"
#include "eval/truncate.h"

#include "phase/phase.h"
#include "recursion/calls.h"
#include "recursion/induction.h"

#include "unbounded/games.h"
#include "unbounded/refinement.h"

struct start {
    struct evaluator *evaluator;
    solver_fn *solver;
    enum need need;
    struct truncation truncation;
    struct level *level;
    struct moments ends; /* the true ones, if it `knows_ends` */
    bool knows_ends;
    bool hazardous;       /* only a level can show whether it is valid */
    double chain_seconds; /* that have proved too few for the phase-type chain */
};

/* Whether a recursion's own chain has the true steps, so that only its rows have been cut short. */
static bool has_exact_steps(const struct level *level, const struct evaluator *evaluator) {
    return evaluator->model->root->recursive && !evaluator->model->root->chooses &&
           !level->truncation.allows_steps && level->coupling.truncations.bits <= 0 &&
           level->coupling.unbounded[0] + level->coupling.unbounded[1] > 0;
}

/* ---- The lazy roll. ---- */

static struct refined *refined_new(const struct start *start) {
    const struct evaluator *evaluator = start->evaluator;
    struct refined *refined = dice_alloc(1, sizeof *refined);
    refined->base = (struct lazy){.methods = dice_refined_methods(ALL_OUTCOMES)};
    refined->model = dice_model_share(evaluator->model);
    refined->toolkit = evaluator->toolkit;
    refined->solver = start->solver;
    refined->depth = evaluator->depth;
    refined->highest_order = start->need >= NEED_VARIANCE ? 2 : HIGHEST_ORDER;
    refined->has_chain = start->knows_ends && evaluator->model->root->recursive;
    refined->has_own_chain = evaluator->model->root->recursive &&
                             !dice_needs_table_of_call(evaluator->model->root, evaluator);
    atomic_init(&refined->truncated, start->level);
    atomic_init(&refined->windowed, NULL);
    atomic_init(&refined->clamped, NULL);
    atomic_init(&refined->moments, NULL);
    atomic_init(&refined->chain_tried,
                start->level && has_exact_steps(start->level, evaluator) ? NEVER_SUITED : 0);
    if (start->chain_seconds > 0 && dice_worth_trying(&refined->chain_tried, INFINITY))
        dice_note_try(&refined->chain_tried, start->chain_seconds, true);
    atomic_init(&refined->moments_tried, 0);
    atomic_init(&refined->infinite_order, 0);
    mpq_inits(refined->offset, refined->step, NULL);
    mpq_set_ui(refined->step, 1, 1);
    if (start->level) {
        refined->base.bytes = dice_roll_bytes(start->level->roll);
        refined->base.bits = fmin(dice_roll_bits(start->level->roll),
                                  start->level->precision ? 2 * FIRST_PRECISION : INFINITY);
    }
    return refined;
}

void dice_refined_free(struct lazy *base) {
    struct refined *refined = (struct refined *)base;
    dice_levels_free(atomic_load(&refined->truncated));
    dice_levels_free(atomic_load(&refined->windowed));
    dice_levels_free(atomic_load(&refined->clamped));
    for (struct known_moments *known = atomic_load(&refined->moments); known;) {
        struct known_moments *older = known->older;
        dice_moments_clear(&known->raw);
        dice_free(known);
        known = older;
    }
    dice_roll_free(refined->listing);
    mpq_clears(refined->offset, refined->step, NULL);
    dice_model_free(refined->model);
    dice_free(refined);
}

static int by_size(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The log2 of a weight such that all lesser ones together have a chance below 2^-UNLISTED_BITS. */
static double least_listed(const struct dist *rows) {
    double *weights = dice_resize(NULL, rows->length, sizeof *weights);
    for (size_t i = 0; i < rows->length; i++)
        weights[i] = log2_of(rows->weights[i]);
    qsort(weights, rows->length, sizeof *weights, by_size);
    const double limit = log2_of(rows->total) - UNLISTED_BITS;
    size_t omitted = 0;
    double share = exp2(weights[0] - limit);
    while (share < 1)
        share += exp2(weights[++omitted] - limit);
    /* Equal chances stay together, however they were rounded. */
    const double least = weights[omitted] - 1e-6;
    dice_free(weights);
    return least;
}

/* Lists the outcomes of a held roll, but for those that are least likely if it `omits`. */
static dice_roll *listing_of(const dice_roll *roll, bool omits, struct evaluator *evaluator) {
    const struct dist *rows = roll->held;
    const double least = omits && rows->length > SHORT_LIST ? least_listed(rows) : -INFINITY;
    struct value *values = dice_alloc(rows->length, sizeof *values);
    struct store store = {0};
    size_t count = 0;
    for (size_t i = 0; i < rows->length; i++)
        if (log2_of(rows->weights[i]) >= least)
            values[count++] = dice_outcome_value(&store, roll, rows->outcomes[i]);
    dice_roll *listing = dice_roll_of_fair_sum((struct fair_sum){0}, 0);
    listing->max = (int64_t)count - 1;
    dice_roll_list(listing, values, count, &store, evaluator->model->texts,
                   evaluator->model->text_count);
    dice_store_free(&store);
    dice_free(values);
    return listing;
}

static dice_roll *listed_roll(struct refined *refined, const struct level *level,
                              struct evaluator *evaluator) {
    const bool complete = rolls_agree(&level->coupling);
    refined->listing = listing_of(level->roll, !complete, evaluator);
    refined->has_gaps = !complete && roll_is_numeric(refined->listing);
    refined->base.methods = dice_refined_methods(complete            ? ALL_OUTCOMES
                                                 : refined->has_gaps ? LIKELY_NUMBERS
                                                                     : LIKELY_VALUES);
    const struct outcome_list *list = refined->listing->list;
    const int64_t count = (int64_t)list->count;
    dice_roll *roll = dice_roll_of_lazy(
        &refined->base, event_between(0, refined->has_gaps ? 2 * count : count - 1), 1);
    roll->inexact_ends = !complete;
    if (!refined->has_gaps)
        dice_roll_list(roll, list->values, list->count, &list->store, list->texts,
                       list->text_count);
    return roll;
}

static dice_roll *scaled_roll(struct refined *refined, struct event sums, uint64_t spacing) {
    dice_roll *roll = dice_roll_of_lazy(&refined->base, sums, spacing);
    if (mpq_sgn(refined->offset) != 0 || mpq_cmp_ui(refined->step, 1, 1) != 0)
        dice_roll_scale(roll, refined->offset, refined->step);
    return roll;
}

/* For a level that has the true outcomes. */
static dice_roll *rounded_roll(struct refined *refined, const dice_roll *rounded) {
    if (rounded->scale) {
        mpq_set(refined->offset, rounded->scale->offset);
        mpq_set(refined->step, rounded->scale->step);
    }
    return scaled_roll(refined, event_between(rounded->min, rounded->max), rounded->spacing);
}

/* Each outcome of a level is possible. So its end is the roll's own if the range stops there, or if
 * the rolls can differ only on its inner side. */
static bool has_true_end(const struct level *level, int side) {
    const struct range end = dice_range_of_end(level->roll, side);
    const struct range range = level->coupling.range;
    const struct range mismatch = level->mismatches[0];
    const double slack =
        level->coupling.denominator > 1 ? 0.5 / (double)level->coupling.denominator : 0;
    return side ? end.low + slack >= range.high || mismatch.high <= end.low
                : end.high - slack <= range.low || mismatch.low >= end.high;
}

static bool knows_ends(const struct level *level) {
    return level->roll && roll_is_numeric(level->roll) &&
           (has_true_end(level, 0) || level->coupling.unbounded[0] > 0) &&
           (has_true_end(level, 1) || level->coupling.unbounded[1] > 0);
}

/* Whether the outcomes are multiples of a step, and grow slowly enough to be counted in 64 bits. */
static bool is_on_lattice(const struct level *level) {
    const struct coupling *coupling = &level->coupling;
    return roll_is_numeric(level->roll) && coupling->denominator > 0 &&
           coupling->norm.bits < INFINITY && coupling->norm.pole == 0 &&
           (dice_range_of_end(level->roll, 1).low - dice_range_of_end(level->roll, 0).high) *
                   (double)coupling->denominator <
               0x1p40;
}

/* False if the roll has no end on this side, or none within 64 bits. */
static bool end_of(int64_t *sum, const struct refined *refined, int side,
                   const struct start *start) {
    const struct level *level = start->level;
    const double bound = side ? level->coupling.range.high : level->coupling.range.low;
    mpq_t end;
    mpq_init(end);
    bool exists = start->knows_ends ? start->ends.has_end[side] : has_true_end(level, side);
    if (start->knows_ends)
        mpq_set(end, start->ends.ends[side]);
    else if (exists)
        dice_outcome_number(end, level->roll, side ? level->roll->max : level->roll->min);
    else if ((exists = fabs(bound) < 0x1p62))
        set_whole(end, (int64_t)(side ? ceil(bound) : floor(bound)));
    mpq_sub(end, end, refined->offset);
    mpq_div(end, end, refined->step);
    exists &= fits_i64(mpq_numref(end));
    *sum = get_i64(mpq_numref(end));
    mpq_clear(end);
    return exists;
}

static dice_roll *lattice_roll(struct refined *refined, const struct start *start) {
    const struct level *level = start->level;
    set_u64(mpq_denref(refined->step), level->coupling.denominator);
    if (fabs(dice_range_of_end(level->roll, 0).low) * (double)level->coupling.denominator > 0x1p60)
        dice_outcome_number(refined->offset, level->roll, level->roll->min);
    struct event sums;
    sums.has_low = end_of(&sums.low, refined, 0, start);
    sums.has_high = end_of(&sums.high, refined, 1, start);
    dice_roll *roll = scaled_roll(refined, sums, 1);
    roll->inexact_ends = !start->knows_ends && !knows_ends(level);
    const dice_roll *own = level->roll;
    if (own->lazy && sums.has_low && sums_are_outcomes(own) && sums_are_outcomes(roll) &&
        own->spacing == 1)
        refined->base.shape = (struct shape){own->lazy->shape.mean + (double)(own->min - roll->min),
                                             own->lazy->shape.deviation};
    return roll;
}

/* A list may have left out the level's end. */
static void note_ends(struct refined *refined, const dice_roll *roll, const struct level *level) {
    const dice_roll *listing = refined->listing;
    for (int side = 0; side < 2 && roll_is_numeric(level->roll); side++) {
        const int64_t own = side ? level->roll->max : level->roll->min;
        const int64_t listed = listing && side ? listing->max : 0;
        const bool missing = level->coupling.unbounded[side] > 0;
        refined->knows_end[side] =
            missing || (has_true_end(level, side) &&
                        (!listing || dice_outcome_order(listing, listed, level->roll, own) == 0));
        refined->ends[side] = missing   ? (side ? INT64_MAX : INT64_MIN)
                              : listing ? 2 * listed + 1
                              : side    ? roll->max
                                        : roll->min;
    }
}

static void note_conditions(dice_roll *roll, const struct start *start) {
    const struct level *level = start->level;
    mpq_srcptr kept = start->knows_ends ? start->ends.raw.of[0] : level->roll->conditions;
    const bool exact =
        start->knows_ends || (!level->coupling.conditions_differ && level->rounding == 0);
    if (exact && mpq_cmp_ui(kept, 1, 1) == 0) {
        dice_roll_note(roll, "The conditions always hold.");
        dice_roll_set_conditions(roll, NULL);
    } else if (exact) {
        dice_note_conditions(roll, kept);
    } else {
        struct text text = {0};
        dice_put_brief_chance(&text, kept, 0);
        dice_roll_note(roll, "The conditions hold with chance %s.", dice_text_string(&text));
        dice_roll_set_rough_conditions(roll, text.data + strlen("about "));
        dice_text_free(&text);
    }
}

/* Takes over the levels. */
static dice_roll *roll_of_level(struct start *start) {
    struct level *level = start->level;
    const bool agrees = rolls_agree(&level->coupling);
    dice_roll *roll = level->roll;
    if (agrees && level->rounding == 0) {
        level->roll = NULL;
        return roll;
    }
    struct refined *refined = refined_new(start);
    roll = agrees && !roll->list             ? rounded_roll(refined, roll)
           : agrees || !is_on_lattice(level) ? listed_roll(refined, level, start->evaluator)
                                             : lattice_roll(refined, start);
    if (roll->inexact_ends)
        note_ends(refined, roll, level);
    if (start->evaluator->model->root->conditional)
        note_conditions(roll, start);
    start->level = NULL;
    return roll;
}

/* ---- The first levels. ---- */

static uint64_t first_precision(const struct start *start) {
    const double bits = (double)start->evaluator->work.context->precision.count / DIGITS_PER_BIT;
    return start->need < NEED_DECIMALS ? 0
                                       : (uint64_t)fmax(FIRST_PRECISION, bits + SPARE_PRECISION);
}

static bool add_level(struct start *start, struct truncation truncation) {
    const enum need need =
        start->need < NEED_DECIMALS || !is_open(start->evaluator->model->root, start->evaluator)
            ? start->need
            : NEED_DECIMALS;
    struct level *level = dice_level_new(start->solver, need, truncation, first_precision(start),
                                         INFINITY, start->evaluator);
    if (level) {
        level->older = start->level;
        start->level = level;
        start->truncation = level->truncation;
    }
    return level != NULL;
}

/* Deepens the truncation if, within so many bits, that makes the rolls agree, or with `conditions`
 * at least those. */
static enum attempt seek_agreement(struct start *start, double most_bits, bool conditions) {
    for (struct truncation next = start->truncation; next.bits <= most_bits;
         next = deeper(next, 1.5)) {
        struct coupling coupling;
        if (!dice_probe(&coupling, NULL, next, start->evaluator))
            return ATTEMPT_FAILED;
        if (conditions ? !coupling.conditions_differ : rolls_agree(&coupling)) {
            start->truncation = next;
            return ATTEMPT_DONE;
        }
    }
    return ATTEMPT_UNSUITED;
}

/* The phase-type chain gives the whole table if that is finite, and otherwise the ends. */
static enum attempt try_chain(dice_roll **roll, struct start *start, double seconds) {
    struct evaluator *evaluator = start->evaluator;
    struct phase_type *chain = NULL;
    struct pmf *pmf = NULL;
    struct range mismatches[2];
    dice_restart(evaluator, FIRST_TRUNCATION, 0);
    const double outer = dice_limit_work(seconds, evaluator);
    enum attempt result = dice_phase_type_of(&chain, evaluator->model->root, evaluator);
    if (result == ATTEMPT_DONE)
        result = dice_phase_type_rows(&pmf, mismatches, chain, ANY_RANGE, evaluator);
    if (chain && result == ATTEMPT_UNSUITED) {
        result = dice_phase_type_moments(&start->ends, chain, 0, evaluator);
        start->knows_ends = result == ATTEMPT_DONE;
    }
    if (!chain && result == ATTEMPT_FAILED && evaluator->model->root->recursive)
        start->chain_seconds = seconds;
    dice_phase_type_free(chain, evaluator);
    result = dice_unlimit_work(result, outer, evaluator);
    if (!pmf)
        return result == ATTEMPT_FAILED ? result : ATTEMPT_UNSUITED;
    *roll = dice_roll_of_pmf(pmf, evaluator);
    return done_if(*roll);
}

/* Whether the level shows what the lazy roll has to state at once: its ends and its conditions. */
static bool is_telling(const struct level *level) {
    return rolls_agree(&level->coupling) ||
           (!level->coupling.conditions_differ && knows_ends(level));
}

/* The bits of error that a list of outcomes, or a rough chance of the conditions, needs. */
static double bits_to_describe(const struct start *start) {
    const struct level *level = start->level;
    if (!level->roll || (level->coupling.conditions_differ && !start->knows_ends))
        return NEGLIGIBLE_BITS;
    return rolls_agree(&level->coupling) || is_on_lattice(level) || start->need == NEED_MEAN
               ? -INFINITY
               : LISTED_BITS;
}

static bool deepen_to_describe(struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    for (;;) {
        const struct level *level = start->level;
        const double bits = bits_to_describe(start);
        if (level->roll && level->error_bits >= bits)
            return true;
        if (isinf(level->error_bits))
            return dice_fail_inexact(level, NULL, evaluator->work.context);
        if (!level->roll && level->error_bits > bits &&
            (level->error_bits > 10 * bits || level->seconds > SEARCH_SECONDS) &&
            !start->knows_ends)
            return FAULT(evaluator, evaluator->model->root->at,
                         "the condition is never met, or with a chance below 10^-30; loosen it");
        if (!add_level(start, dice_truncation_for(
                                  level, level->roll ? bits : fmax(bits, 2 * level->error_bits))))
            return false;
    }
}

/* Whether a deeper level has left the mismatch where it was. */
static bool is_stuck(const struct level *level) {
    const struct level *older = level->older;
    return older && level->truncation.allows_steps &&
           level->mismatches[0].low == older->mismatches[0].low &&
           level->mismatches[0].high == older->mismatches[0].high;
}

/* These two try the quickest methods first, and are unsuited if the roll is left to its levels. */
static enum attempt examine_plain(dice_roll **roll, struct start *start) {
    const struct level *first = start->level;
    if (is_telling(first) &&
        (rolls_agree(&first->coupling) || !range_is_finite(first->coupling.range) ||
         start->need >= NEED_DECIMALS))
        return ATTEMPT_UNSUITED;
    enum attempt result = try_chain(
        roll, start, start->need < NEED_DECIMALS ? SEARCH_SECONDS : QUICK_SECONDS + first->seconds);
    if (result != ATTEMPT_UNSUITED || start->knows_ends || is_telling(first))
        return result;
    result = seek_agreement(start, PATIENT_BITS, false);
    if (result == ATTEMPT_UNSUITED && first->coupling.conditions_differ)
        result = seek_agreement(start, PATIENT_BITS, true);
    if (result == ATTEMPT_DONE && first->roll &&
        dice_seconds_for(first, start->truncation) > PATIENT_SECONDS) {
        start->truncation = first->truncation;
        return ATTEMPT_UNSUITED;
    }
    return result == ATTEMPT_FAILED ||
                   (result == ATTEMPT_DONE && !add_level(start, start->truncation))
               ? ATTEMPT_FAILED
               : ATTEMPT_UNSUITED;
}

/* Only levels show what a chain will do. A recursion that the truncation has left with no cycle may
 * have a norm only as a chain with truncated steps. */
static enum attempt examine_recursive(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    const struct level *first = start->level;
    if (!rolls_agree(&first->coupling) && !has_exact_steps(first, evaluator) &&
        may_need_chain(evaluator)) {
        const enum attempt result = try_chain(
            roll, start,
            start->need < NEED_DECIMALS ? PATIENT_SECONDS : 3 * QUICK_SECONDS + first->seconds);
        if (result != ATTEMPT_UNSUITED || start->knows_ends)
            return result;
    }
    for (int tries = MOST_FIRST_LEVELS;
         tries > 0 && !is_telling(start->level) && !is_stuck(start->level) &&
         start->level->seconds < SEARCH_SECONDS / 4;
         tries--)
        if (!add_level(start, deeper(start->truncation, 2)))
            return ATTEMPT_FAILED;
    const struct level *last = start->level;
    if (rolls_agree(&last->coupling) || last->coupling.norm.bits < INFINITY || !last->roll ||
        !roll_is_numeric(last->roll) || last->truncation.allows_steps ||
        evaluator->model->root->chooses || start->need < NEED_DECIMALS)
        return ATTEMPT_UNSUITED;
    struct truncation with_steps = first->truncation;
    with_steps.allows_steps = true;
    return add_level(start, with_steps) || evaluator->work.context->status == DICE_BAD_INPUT
               ? ATTEMPT_UNSUITED
               : ATTEMPT_FAILED;
}

/* ---- Rolls that need no level. ---- */

static enum attempt as_wait(dice_roll **roll, struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    for (const struct node *outer = NULL; root && root != outer;)
        root = dice_look_through(outer = root, evaluator);
    if (!root || root->kind != NODE_NEGBINOMIAL)
        return root ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    uint64_t successes = 0;
    mpq_t p;
    struct moments moments;
    mpq_init(p);
    dice_moments_start(&moments);
    const enum attempt result = !dice_wait_of(&successes, p, root, evaluator) ? ATTEMPT_FAILED
                                : successes == 0 || mpq_cmp_ui(p, 1, 1) == 0
                                    ? ATTEMPT_UNSUITED
                                    : dice_exact_moments(&moments, HIGHEST_ORDER, evaluator);
    if (result == ATTEMPT_DONE)
        *roll = dice_roll_of_wait(successes, p, &moments.raw);
    dice_moments_finish(&moments);
    mpq_clear(p);
    return result;
}

/* Takes over the moments, which have no level. Bad input is left to the levels, which can say more
 * about it, or get past it. */
static enum attempt roll_of_moments(dice_roll **roll, struct refined *refined, enum attempt result,
                                    const struct evaluator *evaluator) {
    if (result != ATTEMPT_DONE) {
        dice_refined_free(&refined->base);
        return evaluator->work.context->status == DICE_BAD_INPUT ? ATTEMPT_UNSUITED : result;
    }
    *roll = dice_roll_of_lazy(&refined->base, (struct event){0}, 1);
    (*roll)->inexact_ends = true;
    return result;
}

/* The mean or the variance, if that takes no longer than this. */
static enum attempt as_exact_moments(dice_roll **roll, struct start *start, double seconds) {
    struct evaluator *evaluator = start->evaluator;
    const unsigned order = start->need == NEED_MEAN ? 1 : 2;
    struct moments moments;
    dice_moments_start(&moments);
    dice_restart(evaluator, start->truncation, 0);
    const double outer = dice_limit_work(seconds, evaluator);
    enum attempt result =
        dice_unlimit_work(dice_exact_moments(&moments, order, evaluator), outer, evaluator);
    struct refined *refined = refined_new(start);
    if (result == ATTEMPT_DONE)
        dice_publish_moments(refined, &moments, order, NULL);
    result = roll_of_moments(roll, refined, result, evaluator);
    if (result == ATTEMPT_DONE && evaluator->model->root->conditional)
        dice_note_conditions(*roll, moments.raw.of[0]);
    dice_moments_finish(&moments);
    return result;
}

/* A recursion that adds has a chain, whose moments cost far less than its rows. */
static enum attempt as_chain_variance(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    const struct node *root = evaluator->model->root;
    dice_restart(evaluator, start->truncation, 0);
    if (root->chooses || !has_trait(root, TRAIT_ADDS, evaluator))
        return ATTEMPT_UNSUITED;
    struct refined *refined = refined_new(start);
    const enum attempt result =
        dice_round_chain_moments(refined, 2, chain_moment_bits(evaluator->work.context), evaluator);
    return roll_of_moments(roll, refined, result, evaluator);
}

static enum attempt as_induction(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    const struct node *root = evaluator->model->root;
    if (start->need < NEED_VARIANCE ||
        !dice_needs_induction(root, start->need == NEED_MEAN ? 1 : 2, evaluator))
        return ATTEMPT_UNSUITED;
    /* The induction itself proves the counts and divisors that it meets. */
    if (dice_may_have_plain_hazards(evaluator) &&
        !dice_pass_hazards(&start->hazardous, &start->truncation, evaluator))
        return ATTEMPT_FAILED;
    return start->hazardous ? ATTEMPT_UNSUITED : as_exact_moments(roll, start, INFINITY);
}

static enum attempt as_moments(dice_roll **roll, struct start *start, double seconds) {
    if (start->need < NEED_VARIANCE || start->hazardous)
        return ATTEMPT_UNSUITED;
    const struct node *root = start->evaluator->model->root;
    if (!root->recursive || dice_needs_table_of_call(root, start->evaluator))
        return as_exact_moments(roll, start, seconds);
    return start->need == NEED_MEAN ? as_exact_moments(roll, start, INFINITY)
                                    : as_chain_variance(roll, start);
}

/* Moments that are refined in their turn, with no table of the whole roll. */
static enum attempt as_truncated_moments(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    if (start->need < NEED_VARIANCE || start->hazardous || evaluator->model->root->conditional)
        return ATTEMPT_UNSUITED;
    struct refined *refined = refined_new(start);
    const enum attempt result = dice_truncate_moments(
        refined, start->truncation, start->need == NEED_MEAN ? 1 : 2, evaluator->work.context);
    return roll_of_moments(roll, refined, result, evaluator);
}

/* A shallow level is worth making only if it is quick. Otherwise moments and the chain get longer,
 * and then, unless the chain suits, the first level is one that decimals need, so that a hopeless
 * roll is refused at once. Unsuited if the roll is left to its levels. */
static enum attempt add_first_level(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    const enum attempt agreement =
        evaluator->model->root->recursive ? ATTEMPT_DONE : seek_agreement(start, EAGER_BITS, false);
    if (agreement != ATTEMPT_UNSUITED || start->need < NEED_DECIMALS)
        return agreement != ATTEMPT_FAILED && add_level(start, start->truncation) ? ATTEMPT_UNSUITED
                                                                                  : ATTEMPT_FAILED;
    const double outer = dice_limit_work(SEARCH_SECONDS, evaluator);
    const enum attempt shallow =
        dice_unlimit_work(done_if(add_level(start, start->truncation)), outer, evaluator);
    if (shallow != ATTEMPT_UNSUITED)
        return shallow == ATTEMPT_DONE ? ATTEMPT_UNSUITED : shallow;
    enum attempt result = as_moments(roll, start, PATIENT_SECONDS);
    if (result == ATTEMPT_UNSUITED)
        result = as_truncated_moments(roll, start);
    if (result == ATTEMPT_UNSUITED && !start->hazardous)
        result = try_chain(roll, start, PATIENT_SECONDS / 2);
    const double bits = start->knows_ends ? TOKEN_BITS : fmax(EAGER_BITS, start->truncation.bits);
    const struct truncation first = deeper(start->truncation, bits / start->truncation.bits);
    return result == ATTEMPT_UNSUITED && !add_level(start, first) ? ATTEMPT_FAILED : result;
}

static enum attempt solve_unbounded(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    const struct model *model = evaluator->model;
    dice_restart(evaluator, start->truncation, 0);
    enum attempt result =
        model->root->recursive ? as_induction(roll, start) : as_wait(roll, evaluator);
    if (result == ATTEMPT_UNSUITED && model->root->recursive && start->need == NEED_MEAN &&
        !dice_needs_table_of_call(model->root, evaluator))
        result = dice_roll_of_recursive_mean(roll, evaluator);
    if (result != ATTEMPT_UNSUITED)
        return result;
    if (!dice_pass_hazards(&start->hazardous, &start->truncation, evaluator))
        return ATTEMPT_FAILED;
    if ((result = as_moments(roll, start, QUICK_SECONDS)) != ATTEMPT_UNSUITED ||
        (result = add_first_level(roll, start)) != ATTEMPT_UNSUITED)
        return result;
    result = (model->root->recursive ? examine_recursive : examine_plain)(roll, start);
    return result == ATTEMPT_UNSUITED && !deepen_to_describe(start) ? ATTEMPT_FAILED : result;
}

/* After an error in a game: no bound is known on what a truncation does to a choice, but the
 * phase-type chain needs none. If it does not suit, the error stands. */
static enum attempt play_by_chain(dice_roll **roll, struct start *start) {
    struct evaluator *evaluator = start->evaluator;
    dice_context *context = evaluator->work.context;
    char *message = dice_copy_string(dice_message(context));
    const char *fault = evaluator->fault;
    enum attempt result = try_chain(roll, start, PATIENT_SECONDS);
    start->solver = NULL;
    if (result == ATTEMPT_UNSUITED && !start->knows_ends)
        result = done_if(FAULT(evaluator, fault, "%s", message));
    else if (result == ATTEMPT_UNSUITED &&
             !(add_level(start, FIRST_TRUNCATION) && deepen_to_describe(start)))
        result = ATTEMPT_FAILED;
    dice_free(message);
    return result;
}

enum attempt dice_solve_by_refinement(dice_roll **roll, solver_fn *solver, enum need need,
                                      struct evaluator *evaluator) {
    struct start start = {
        .evaluator = evaluator, .solver = solver, .need = need, .truncation = FIRST_TRUNCATION};
    dice_moments_start(&start.ends);
    enum attempt result = is_open(evaluator->model->root, evaluator) ? solve_unbounded(roll, &start)
                          : add_level(&start, start.truncation)      ? ATTEMPT_UNSUITED
                                                                     : ATTEMPT_FAILED;
    if (result == ATTEMPT_FAILED && evaluator->work.context->status == DICE_BAD_INPUT &&
        evaluator->model->root->chooses && may_need_chain(evaluator) &&
        !evaluator->calls->met_endless && !evaluator->calls->met_two_sided)
        result = play_by_chain(roll, &start);
    if (result == ATTEMPT_UNSUITED)
        *roll = roll_of_level(&start);
    if (result == ATTEMPT_FAILED && need >= NEED_MOMENTS && need != NEED_MEAN && evaluator->calls &&
        evaluator->calls->met_two_sided)
        result = done_if(dice_roll_of_chain_moments(roll, evaluator));
    if (result == ATTEMPT_FAILED)
        dice_blame_whole_roll(evaluator);
    dice_levels_free(start.level);
    dice_moments_finish(&start.ends);
    return done_if(result != ATTEMPT_FAILED);
}

/* ---- Steps of recursive rolls. ---- */

bool dice_is_unbounded_step(const struct node *node, const struct evaluator *evaluator) {
    return evaluator->model->root->recursive && !node->recursive && !node->is_throw &&
           is_open(node, evaluator) && node->kind != NODE_EXPLODE && node->kind != NODE_NEGBINOMIAL;
}

enum attempt dice_evaluate_unbounded_step(struct pmf **pmf, const struct node *node,
                                          struct evaluator *evaluator) {
    struct coupling coupling;
    if (!dice_analyse(&coupling, NULL, node, evaluator))
        return ATTEMPT_FAILED;
    if (rolls_agree(&coupling) || (isinf(coupling.range.low) && coupling.denominator > 0) ||
        (!coupling.conditions_differ && coupling.mismatch.low > coupling.range.low &&
         isinf(coupling.range.high)))
        return ATTEMPT_UNSUITED;
    struct phase_type *chain = NULL;
    bool truncated = false;
    const double outer = dice_limit_work(PATIENT_SECONDS, evaluator);
    enum attempt result = dice_phase_type_of(&chain, node, evaluator);
    if (result == ATTEMPT_DONE)
        result = dice_phase_type_least_rows(pmf, &truncated, chain, evaluator->truncation.reach,
                                            evaluator);
    dice_phase_type_free(chain, evaluator);
    result = dice_unlimit_work(result, outer, evaluator);
    if (result == ATTEMPT_DONE)
        dice_record_chain(node, *pmf, truncated ? &coupling.norm : NULL, evaluator);
    return result;
}
