/* The refinement loop's one step: from a level that leaves a question open to a better one. */
#include "eval/rolls.h"
#include "number/decimal.h"
#include "phase/phase.h"
#include "recursion/calls.h"
#include "unbounded/refinement.h"
#include "unbounded/short_tails.h"

/* ---- Evaluators. ---- */

void dice_unbounded_release(struct evaluator *evaluator) {
    dice_calls_free(evaluator);
    dice_records_free(evaluator);
}

void dice_restart(struct evaluator *evaluator, struct truncation truncation, uint64_t precision) {
    dice_evaluator_reset(evaluator);
    evaluator->truncation = deeper(truncation, 1);
    evaluator->work.bits = precision;

    if (evaluator->model->root->recursive)
        dice_calls_init(evaluator);
}

void dice_begin_step(struct evaluator *evaluator, const struct refined *refined,
                     dice_context *context) {
    dice_evaluator_init(evaluator, refined->model, refined->toolkit, context);
    evaluator->depth = refined->depth;
}

enum attempt dice_end_step(struct evaluator *evaluator, enum attempt result) {
    dice_context *context = evaluator->work.context;
    if (result == ATTEMPT_FAILED && context->status != DICE_CANCELLED)
        dice_model_point(evaluator->model,
                         evaluator->fault ? evaluator->fault : evaluator->model->root->at, context);

    dice_evaluator_free(evaluator);
    return result;
}

double dice_limit_work(double seconds, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const double outer = work->quota;
    if (isfinite(seconds) && (outer == 0 || work->spent + seconds < outer))
        work->quota = work->spent + seconds;
    return outer;
}

enum attempt dice_unlimit_work(enum attempt result, double outer, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const bool timed_out = result == ATTEMPT_FAILED && work->quota != outer && was_stopped(work);
    work->quota = outer;
    work->expected = work->foreseen = work->spent;
    if (timed_out)
        evaluator->fault = NULL;
    return timed_out ? ATTEMPT_UNSUITED : result;
}

bool dice_worth_trying(const _Atomic uint32_t *tried, double seconds) {
    const uint32_t known = atomic_load(tried);
    return known != NEVER_SUITED && seconds > RETRY_FACTOR * 1e-6 * known;
}

void dice_note_try(_Atomic uint32_t *tried, double seconds, bool timed_out) {
    atomic_store(tried, timed_out ? (uint32_t)fmin(1e6 * seconds, NEVER_SUITED - 1) : NEVER_SUITED);
}

/* ---- Levels. ---- */

static bool analyse_root(struct coupling *coupling, struct hazards *hazards,
                         struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    *coupling = dice_coupling_within(ANY_RANGE, 0);
    const bool whole = root->recursive && isinf(evaluator->truncation.tail_bits);
    return whole || !is_open(root, evaluator) || dice_analyse(coupling, hazards, root, evaluator);
}

/* No bound is known on what a truncation does to a choice. */
bool dice_retry(struct truncation *truncation, struct evaluator *evaluator) {
    const struct truncation *last = &evaluator->truncation;
    const bool allows = !last->too_shallow && last->needs_steps && !last->allows_steps &&
                        !evaluator->model->root->chooses;
    if (evaluator->work.context->status != DICE_BAD_INPUT || (!last->too_shallow && !allows))
        return false;
    const uint64_t reach = truncation->reach;
    *truncation = deeper(*truncation, last->too_shallow ? 2 : 1);
    /* The reach also sets how many rows a chain has, so it grows only if it has fallen short. */
    if (last->tail_bits >= 0.9 * last->bits)
        truncation->reach = reach;
    truncation->allows_steps = allows;
    return true;
}

bool dice_probe(struct coupling *coupling, struct hazards *hazards, struct truncation truncation,
                struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    struct pmf *pmf = NULL;
    do {
        dice_restart(evaluator, truncation, root->recursive ? FIRST_PRECISION : 0);
        pmf = root->recursive ? dice_evaluate_rounded(root, evaluator) : NULL;
    } while (root->recursive && !pmf && dice_retry(&truncation, evaluator));
    const bool ok = (pmf || !root->recursive) && analyse_root(coupling, hazards, evaluator);
    dice_pmf_release(pmf, evaluator);
    return ok;
}

/* A conditional roll is always a table. It has no roll if only the truncation can have emptied it.
 */
static bool solve_level(struct level *level, solver_fn *solver, enum need need,
                        struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    struct pmf *pmf = NULL;
    enum attempt result =
        root->conditional || (isinf(level->size) && dice_joins_short_tailed_sums(root, evaluator))
            ? made(&pmf, dice_evaluate_rounded(root, evaluator))
        : isfinite(level->size) ? dice_rows_up_to(&pmf, root, level->size, false, evaluator)
                                : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED) {
        level->size = INFINITY;
        result = solver(&level->roll, need, evaluator);
    }
    bool ok = result == ATTEMPT_DONE;
    level->rounding = evaluator->work.error * (evaluator->truncation.saved_bytes > 0 ? 4 : 1);
    level->truncation = evaluator->truncation;
    level->seconds = evaluator->work.spent - level->seconds;
    ok = ok && analyse_root(&level->coupling, NULL, evaluator);
    if (!ok || !pmf || (pmf->dist->length == 0 && level->coupling.conditions_differ)) {
        dice_pmf_release(pmf, evaluator);
        return ok;
    }
    if (pmf->kept && pmf->dist->length > 0)
        level->rarity_bits = 1 - log2_of_fraction(pmf->kept);
    level->roll = dice_roll_of_pmf(pmf, evaluator);
    return level->roll != NULL;
}

struct range dice_range_of_end(const dice_roll *roll, int side) {
    mpq_t end;
    mpq_init(end);
    dice_outcome_number(end, roll, side ? roll->max : roll->min);
    const struct range range = dice_range_of_number(end);
    mpq_clear(end);
    return range;
}

static bool reaches(const dice_roll *roll, struct range range) {
    return !roll || !roll_is_numeric(roll) || roll->inexact_ends ||
           ranges_meet(range_hull(dice_range_of_end(roll, 0), dice_range_of_end(roll, 1)), range);
}

/* The rolls differ only if some truncation is reached. If two measures differ by e, then their
 * parts within a set of mass k, rescaled, differ by 2e / k. */
double dice_error_bits_of(const struct level *level) {
    if (rolls_agree(&level->coupling) || isinf(level->truncation.tail_bits))
        return INFINITY;
    return level->truncation.tail_bits - fmax(0, level->coupling.truncations.bits) -
           level->rarity_bits - 2;
}

static void bound_error(struct level *level) {
    struct coupling *coupling = &level->coupling;
    const bool truncated = isfinite(level->truncation.tail_bits);
    coupling->conditions_differ &= truncated;
    if (!truncated || (!coupling->conditions_differ && isinf(level->size) &&
                       !reaches(level->roll, coupling->mismatch)))
        coupling->mismatch = EMPTY_RANGE;
    level->mismatches[0] = coupling->conditions_differ ? ANY_RANGE : coupling->mismatch;
    level->mismatches[1] = EMPTY_RANGE;
    level->error_bits = dice_error_bits_of(level);
}

/* For a roll that only the phase-type chain can solve. */
static bool level_of_chain(struct level *level, struct evaluator *evaluator) {
    struct phase_type *chain = NULL;
    if (dice_phase_type_of(&chain, evaluator->model->root, evaluator) != ATTEMPT_DONE)
        return false;
    level->roll =
        dice_roll_of_pmf(dice_phase_type_truncated(&level->coupling, chain, evaluator), evaluator);
    level->truncation = evaluator->truncation;
    level->seconds = evaluator->work.spent - level->seconds;
    dice_phase_type_free(chain, evaluator);
    return level->roll != NULL;
}

static uint64_t precision_for(const struct level *level, const struct goal *goal) {
    if (isinf(goal->rounding_bits) || isinf(level->rounding) || level->precision == 0)
        return 0;
    const double lack = goal->rounding_bits + log2(level->rounding);
    return lack <= 0 ? level->precision
                     : (uint64_t)fmax(2 * (double)level->precision,
                                      (double)level->precision + lack + SPARE_PRECISION);
}

static double underflow_for(const struct level *level, const struct goal *goal) {
    const double bits = level->truncation.underflow_bits;
    return goal->rarity_bits <= resolved_bits(level) ? bits
           : isinf(goal->rarity_bits)                ? 0
                                                     : UNDERFLOW_GROWTH * bits;
}

bool dice_level_is_fine(const struct level *level, const struct goal *goal) {
    return level->rounding <= exp2(-goal->rounding_bits) &&
           goal->rarity_bits <= resolved_bits(level);
}

/* A window is short, so it has no use for underflow. */
struct level *dice_level_new(solver_fn *solver, enum need need, struct truncation truncation,
                             uint64_t precision, double size, struct evaluator *evaluator) {
    /* A note gives the chance of the conditions from the first level. */
    const double least_bits = evaluator->model->root->conditional ? NOTED_BITS : SEARCH_BITS;
    const struct goal least = {.rounding_bits = least_bits, .rarity_bits = least_bits};
    struct level *level = dice_alloc(1, sizeof *level);
    truncation.underflow_bits *= isinf(size);
    for (bool again = true; again;) {
        *level =
            (struct level){.size = size, .precision = precision, .seconds = evaluator->work.spent};
        dice_restart(evaluator, truncation, precision);
        if (evaluator->calls && precision > 0)
            evaluator->calls->steps_after = evaluator->work.spent + QUICK_SECONDS / 2;
        const bool solved =
            solver ? solve_level(level, solver, need, evaluator) : level_of_chain(level, evaluator);
        if (solved && dice_level_is_fine(level, &least)) {
            bound_error(level);
            level->rises = dice_only_rises(evaluator->model->root, evaluator);
            return level;
        }
        if (solved) {
            precision = precision_for(level, &least);
            truncation.underflow_bits = underflow_for(level, &least);
        }
        dice_roll_free(level->roll);
        again = solved || dice_retry(&truncation, evaluator);
    }
    dice_free(level);
    return NULL;
}

void dice_levels_free(struct level *level) {
    while (level) {
        struct level *older = level->older;
        dice_roll_free(level->roll);
        dice_free(level);
        level = older;
    }
}

static void publish(_Atomic(struct level *) *list, struct level *level) {
    level->older = atomic_load(list);
    while (!atomic_compare_exchange_weak(list, &level->older, level))
        continue;
}

static bool decides(const struct coupling *coupling, struct range mismatch,
                    const struct goal *goal) {
    if (coupling->conditions_differ)
        return false;
    return (goal->size_limit > 0 && goal->size_limit <= coupling->mismatch_size) ||
           !ranges_meet(mismatch, goal->outer) ||
           (goal->inner.low <= mismatch.low && mismatch.high <= goal->inner.high);
}

bool dice_level_decides(const struct level *level, const struct goal *goal) {
    return decides(&level->coupling, level->mismatches[0], goal) &&
           decides(&level->coupling, level->mismatches[1], goal);
}

const struct level *dice_latest_level(struct refined *refined, dice_context *context) {
    const struct level *level = atomic_load(&refined->truncated);
    if (!level)
        dice_set_error(context, DICE_OVER_LIMIT,
                       "that needs the roll's table, which is over the limit");
    return level;
}

/* The greatest whole number, in size, that the goal has to tell from those beyond it; INFINITY if
 * it has no finite end. */
static double size_of(const struct goal *goal) {
    const struct range ends = goal->outer;
    if (goal->needs_tails || (isinf(ends.low) && isinf(ends.high)))
        return INFINITY;
    if (isinf(ends.high) && goal->inner.high == INFINITY && goal->inner.low == ends.low &&
        ends.low >= 1)
        return ceil(ends.low) - 1;
    return ceil(fmax(isinf(ends.low) ? 0 : fabs(ends.low), isinf(ends.high) ? 0 : fabs(ends.high)));
}

const struct level *dice_level_for(struct refined *refined, const struct goal *goal,
                                   dice_context *context) {
    const struct level *clamped = atomic_load(&refined->clamped);
    if (clamped && dice_level_decides(clamped, goal))
        return clamped;
    const struct level *level = dice_latest_level(refined, context);
    const double size = size_of(goal);
    for (const struct level *windowed = atomic_load(&refined->windowed); level && windowed;
         windowed = windowed->older)
        if (size <= windowed->size &&
            (windowed->error_bits > level->error_bits ||
             (windowed->error_bits == level->error_bits && windowed->rounding < level->rounding)))
            level = windowed;
    return level;
}

/* ---- Choosing the next truncation. ---- */

double dice_bits_needed(mpfr_prec_t bits, const dice_context *context) {
    if (bits <= SEARCH_BITS)
        return bits == EXACTLY ? INFINITY : (double)bits / 2 + 4;
    const double digits = (double)context->precision.count / DIGITS_PER_BIT;
    return bits > dice_decimal_bits(context->precision)
               ? (double)bits
               : fmin((double)bits, digits + GUARD_BITS_NEEDED);
}

double dice_seconds_for_tie(mpfr_prec_t bits, const dice_context *context) {
    return bits > 3L * SEARCH_BITS && bits > dice_decimal_bits(context->precision) * 3 / 2
               ? TIE_SECONDS
               : 0;
}

static bool is_short(const struct level *level) {
    return level->truncation.tail_bits < 4;
}

/* Tails are about geometric, so their bits grow with the reach. One that is still short says
 * little. */
struct truncation dice_truncation_for(const struct level *level, double error_bits) {
    const struct truncation *old = &level->truncation;
    const double wanted = old->tail_bits + error_bits - level->error_bits + SPARE_BITS;
    struct truncation next =
        deeper(*old, is_short(level) ? 4 : fmax(1.25, wanted / old->tail_bits));
    /* Where the reach fell short, more bits would only call for more of it. */
    next.bits = fmax(wanted, old->tail_bits < 0.9 * old->bits ? old->bits : 1.25 * old->bits);
    return next;
}

static double growth(struct truncation from, struct truncation to) {
    return (double)to.reach / (double)from.reach;
}

double dice_seconds_for(const struct level *level, struct truncation truncation) {
    return fmax(level->seconds, LEAST_SECONDS) *
           pow(growth(level->truncation, truncation), COST_EXPONENT);
}

/* The mismatch of a recursive roll is known only once that is solved, so its retreat is projected.
 */
static double projected_factor(const struct level *level, const struct goal *goal) {
    const struct level *older = level->older;
    const struct range now = level->mismatches[0];
    if (!older || older->truncation.reach >= level->truncation.reach)
        return 2;
    const bool rises = now.low > older->mismatches[0].low;
    const double progress =
        rises ? now.low - older->mismatches[0].low : older->mismatches[0].high - now.high;
    const double edge = rises ? isfinite(goal->outer.high) ? goal->outer.high : goal->inner.low
                        : isfinite(goal->outer.low) ? goal->outer.low
                                                    : goal->inner.high;
    if (!(progress > 0) || isinf(edge))
        return level->seconds < SEARCH_SECONDS / 4 && level->truncation.bits < PATIENT_BITS / 8
                   ? 2
                   : INFINITY;
    const double share = 1 - growth(level->truncation, older->truncation);
    return fmax(2, 1 + 1.1 * share * fabs(edge - (rises ? now.low : now.high)) / progress);
}

/* About the least factor up to `most` by which a deeper truncation decides the goal, or INFINITY.
 */
static bool deciding_factor(double *factor, const struct level *level, const struct goal *goal,
                            double most, struct evaluator *evaluator) {
    if (evaluator->model->root->recursive) {
        *factor = projected_factor(level, goal);
        *factor = isinf(most) || 4 * *factor < most ? *factor : INFINITY;
        return true;
    }
    *factor = INFINITY;
    double low = 1;
    double next = fmin(most, DEEPEST_BITS / level->truncation.bits);
    while (next > 1.1 * low) {
        struct coupling coupling;
        if (!dice_probe(&coupling, NULL, deeper(level->truncation, next), evaluator))
            return false;
        if (decides(&coupling, coupling.mismatch, goal))
            *factor = fmax(next, 1.25);
        else if (isinf(*factor))
            break;
        else
            low = next;
        if (next <= 1.25)
            break;
        next = sqrt(low * *factor);
    }
    return true;
}

/* ---- The phase-type chain. ---- */

/* The window takes in the goal's finite ends, and twice what the last one did. */
static struct range window_for(const struct goal *goal, const struct level *last) {
    struct range window = EMPTY_RANGE;
    const double ends[] = {goal->outer.low, goal->outer.high};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (isfinite(ends[i]))
            window = range_hull(window, point_range(ends[i]));
    if (range_is_empty(window))
        return ANY_RANGE;
    if (!last)
        return window;
    const struct range old = last->coupling.range;
    const double width = old.high - old.low;
    return range_hull(window,
                      (struct range){window.low <= old.low ? old.low - width : old.low,
                                     window.high >= old.high ? old.high + width : old.high});
}

/* Exact rows, by a long sum's recurrence, by the chain, or by a product's factors. */
static enum attempt rows_within(struct pmf **pmf, struct range mismatches[2], bool *never,
                                struct range window, struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    const double size = ceil(range_of_magnitudes(window).high);
    enum attempt result = dice_has_long_sum(root, evaluator) || dice_has_product(root, evaluator)
                              ? dice_rows_up_to(pmf, root, size, true, evaluator)
                              : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE) {
        mismatches[0] = (double)dist_min((*pmf)->dist) < -size
                            ? (struct range){-INFINITY, -size - 1}
                            : EMPTY_RANGE;
        mismatches[1] = (struct range){size + 1, INFINITY};
    }
    if (result != ATTEMPT_UNSUITED)
        return result;
    struct phase_type *chain = NULL;
    result = dice_phase_type_of(&chain, root, evaluator);
    *never = result == ATTEMPT_UNSUITED && isfinite(size);
    if (result == ATTEMPT_DONE)
        result = dice_phase_type_rows(pmf, mismatches, chain, window, evaluator);
    dice_phase_type_free(chain, evaluator);
    return result;
}

static bool is_clamped(const struct level *level) {
    return level->truncation.bits == 0;
}

/* Ample time for the chain to reach the goal, going by its last window; 0 if it has had none. */
static double projected_seconds(const struct refined *refined, const struct goal *goal) {
    const struct level *last = atomic_load(&refined->clamped);
    if (!last)
        return 0;
    const struct range old = last->coupling.range;
    const struct range window = window_for(goal, last);
    return range_is_finite(window)
               ? 3 * last->seconds * (window.high - window.low + 1) / (old.high - old.low + 1)
               : 0;
}

/* A level that is clamped already lacks only precision. */
static enum attempt clamp(struct refined *refined, const struct level *level,
                          const struct goal *goal, double seconds, struct evaluator *evaluator) {
    const bool remakes = is_clamped(level);
    if (!remakes && (goal->needs_tails || !may_need_chain(evaluator) ||
                     (refined->listing && !roll_is_numeric(refined->listing)) ||
                     !dice_worth_trying(&refined->chain_tried, seconds)))
        return ATTEMPT_UNSUITED;
    const struct level *last = atomic_load(&refined->clamped);
    const uint64_t precision = precision_for(level, goal);
    dice_restart(evaluator, FIRST_TRUNCATION, precision);
    evaluator->truncation.underflow_bits = 0;
    struct range mismatches[2];
    struct pmf *pmf = NULL;
    bool never = false;
    const double spent = evaluator->work.spent;
    const double outer = dice_limit_work(seconds, evaluator);
    const enum attempt rows =
        rows_within(&pmf, mismatches, &never, window_for(goal, remakes ? NULL : last), evaluator);
    const enum attempt result = dice_unlimit_work(rows, outer, evaluator);
    if (result != rows || never)
        dice_note_try(&refined->chain_tried, seconds, !never);
    dice_roll *roll = result == ATTEMPT_DONE ? dice_roll_of_pmf(pmf, evaluator) : NULL;
    if (!roll)
        return result == ATTEMPT_DONE ? ATTEMPT_FAILED : result;
    struct level *clamped = dice_alloc(1, sizeof *clamped);
    *clamped = (struct level){
        .roll = roll,
        .size = INFINITY,
        .precision = precision,
        .rounding = evaluator->work.error,
        .seconds = evaluator->work.spent - spent,
        .coupling = {.range = range_hull(dice_range_of_end(roll, 0), dice_range_of_end(roll, 1))},
        .mismatches = {mismatches[0], mismatches[1]},
        .error_bits = -INFINITY};
    publish(&refined->clamped, clamped);
    return dice_level_decides(clamped, goal) ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}

/* ---- One step. ---- */

/* Unsuited if no truncation is of use. */
static enum attempt choose_truncation(struct truncation *next, const struct level *level,
                                      const struct goal *goal, struct evaluator *evaluator) {
    const bool bounds_help = isfinite(goal->error_bits) && isfinite(level->error_bits);
    const struct truncation enough =
        bounds_help ? dice_truncation_for(level, goal->searches
                                                     ? fmin(goal->error_bits,
                                                            fmax(2 * level->error_bits, EAGER_BITS))
                                                     : goal->error_bits)
                    : *next;
    const double most =
        bounds_help && !goal->searches ? growth(level->truncation, enough) : INFINITY;
    double factor = INFINITY;
    if (!deciding_factor(&factor, level, goal, most, evaluator))
        return ATTEMPT_FAILED;
    *next = deeper(level->truncation, fmin(factor, DEEPEST_BITS));
    if (isfinite(factor) && (!goal->searches || dice_seconds_for(level, *next) < SEARCH_SECONDS))
        return ATTEMPT_DONE;
    *next = enough;
    const bool gives_up =
        goal->searches &&
        (level->error_bits >= goal->error_bits ||
         (level->seconds > SEARCH_SECONDS && level->error_bits > 0 && isinf(factor)));
    return bounds_help && !gives_up ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}

static enum attempt add_level(struct refined *refined, const struct level *level,
                              const struct goal *goal, struct truncation next, double size,
                              struct evaluator *evaluator) {
    next.underflow_bits = underflow_for(level, goal);
    size = goal->rarity_bits > resolved_bits(level) ? INFINITY : size;
    const uint64_t precision = precision_for(level, goal);
    if ((next.underflow_bits == 0 || !can_round_to(precision)) &&
        !dice_afford((struct cost){0, level->truncation.saved_bytes, 0},
                     "the least chance of this roll",
                     "ask for a statistic, the likely --rows, or a number of --places",
                     evaluator->work.context))
        return ATTEMPT_FAILED;
    struct level *better =
        dice_level_new(refined->solver, isinf(goal->rounding_bits) ? NEED_FRACTIONS : NEED_DECIMALS,
                       next, precision, size, evaluator);
    if (better)
        publish(isinf(better->size) ? &refined->truncated : &refined->windowed, better);
    return done_if(better);
}

/* Ends a probe of a level. It is unsuited if that was stopped, and `seconds` is then about what the
 * level would take. */
static enum attempt end_probe(enum attempt result, double *seconds, const struct work *before,
                              struct work *work) {
    const bool stopped = result == ATTEMPT_FAILED && was_stopped(work);
    const struct cost cost = dice_end_probe(before, work);
    *seconds = stopped ? cost.seconds : 0;
    return stopped ? ATTEMPT_UNSUITED : result;
}

/* For a chain that has run out of time. Only a probe tells how long a deep level takes, and so how
 * much longer the chain may have. Unsuited if both have run out. */
static enum attempt race_chain(struct refined *refined, const struct level *level,
                               const struct goal *goal, struct truncation next, double size,
                               double seconds, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    /* After a level that takes less, the chain would not be worth another try. */
    const double least = 2 * RETRY_FACTOR * 1e-6 * atomic_load(&refined->chain_tried);
    const struct work before = dice_start_probe(work, fmax(fmax(seconds, least), SEARCH_SECONDS));
    const enum attempt result =
        end_probe(add_level(refined, level, goal, next, size, evaluator), &seconds, &before, work);
    return seconds > 0 ? clamp(refined, level, goal, seconds / 2, evaluator) : result;
}

static enum attempt step(struct refined *refined, const struct level *level,
                         const struct goal *goal, struct evaluator *evaluator);

/* No bound settles a tie, but a truncation that decides its event does, and is worth any work. */
static enum attempt decide_tie(struct refined *refined, const struct level *level, struct goal goal,
                               struct evaluator *evaluator) {
    double factor = INFINITY;
    if (!goal.needs_tails && !deciding_factor(&factor, level, &goal, INFINITY, evaluator))
        return ATTEMPT_FAILED;
    goal.most_seconds = 0;
    goal.error_bits = goal.rounding_bits = INFINITY;
    return isinf(factor) ? ATTEMPT_UNSUITED : step(refined, level, &goal, evaluator);
}

/* Far more bits than the digits need are nearly always wanted for a tie, which no rounded level
 * settles. So the exact one is tried first, for about as long as those would take. */
static enum attempt try_exact_level(struct refined *refined, const struct level *level,
                                    struct goal goal, struct evaluator *evaluator) {
    const dice_context *context = evaluator->work.context;
    if (!rolls_agree(&level->coupling) || isinf(goal.rounding_bits) ||
        goal.rounding_bits < 2 * dice_bits_needed(dice_decimal_bits(context->precision), context) ||
        level->truncation.saved_bytes > 0 || level->precision / 2 > FIRST_PRECISION)
        return ATTEMPT_UNSUITED;
    goal.rounding_bits = INFINITY;
    const double outer = dice_limit_work(ROUNDED_LEVELS * level->seconds, evaluator);
    return dice_unlimit_work(
        add_level(refined, level, &goal, level->truncation, INFINITY, evaluator), outer, evaluator);
}

static enum attempt step(struct refined *refined, const struct level *level,
                         const struct goal *goal, struct evaluator *evaluator) {
    if (is_clamped(level))
        return clamp(refined, level, goal, INFINITY, evaluator);
    const bool exactly = isinf(goal->rounding_bits);
    /* A search will go on to larger outcomes. */
    const double size =
        !exactly && !refined->listing && dice_gains_by_window(evaluator->model->root, evaluator)
            ? ceil(size_of(goal) * (range_is_empty(goal->inner) ? 1 : SPARE_WINDOW))
            : INFINITY;
    struct truncation next = level->truncation;
    if (!dice_level_decides(level, goal) &&
        (goal->searches || level->error_bits < goal->error_bits)) {
        const enum attempt chosen = choose_truncation(&next, level, goal, evaluator);
        if (chosen == ATTEMPT_FAILED)
            return chosen;
        /* The level at hand may know little of a wider window, and the last one tells more. */
        const struct level *narrower = atomic_load(&refined->windowed);
        if (isfinite(size) && narrower && narrower->size < size_of(goal) && level != narrower &&
            next.bits > SPARE_WINDOW * narrower->truncation.bits)
            next = deeper(narrower->truncation, SPARE_WINDOW);
        /* The chain gets as long as the truncation would take; but that estimate can be far too
         * high. */
        double seconds = chosen == ATTEMPT_DONE ? dice_seconds_for(level, next)
                         : exactly              ? INFINITY
                                                : SEARCH_SECONDS;
        if (exactly && level->roll && level->roll->lazy)
            seconds = INFINITY; /* a long sum has its cost in the questions */
        const double projected = projected_seconds(refined, goal);
        if (is_short(level))
            seconds =
                fmax(seconds, fmin(projected, PATIENT_SECONDS)); /* one step is far from enough */
        const bool too_long = goal->most_seconds > 0 && seconds > goal->most_seconds;
        if (too_long && isfinite(goal->error_bits)) {
            const enum attempt decided = decide_tie(refined, level, *goal, evaluator);
            if (decided != ATTEMPT_UNSUITED)
                return decided;
        }
        seconds = too_long  ? goal->most_seconds
                  : exactly ? seconds
                            : fmin(seconds, SEARCH_SECONDS + 4 * level->seconds + projected);
        const bool will_do = chosen == ATTEMPT_DONE && isfinite(goal->error_bits) &&
                             goal->most_seconds == 0 &&
                             (goal->searches ? isfinite(size) && level->error_bits < LISTED_BITS
                                             : isfinite(size) || seconds < QUICK_SECONDS);
        const enum attempt clamped =
            will_do ? ATTEMPT_UNSUITED
                    : clamp(refined, level, goal, fmax(seconds, QUICK_SECONDS), evaluator);
        if (clamped != ATTEMPT_UNSUITED || chosen == ATTEMPT_UNSUITED || too_long)
            return clamped;
        const enum attempt raced =
            !will_do && isfinite(seconds) && dice_worth_trying(&refined->chain_tried, INFINITY)
                ? race_chain(refined, level, goal, next, size, seconds, evaluator)
                : ATTEMPT_UNSUITED;
        if (raced != ATTEMPT_UNSUITED)
            return raced;
    }
    const enum attempt exact = try_exact_level(refined, level, *goal, evaluator);
    return exact == ATTEMPT_UNSUITED ? add_level(refined, level, goal, next, size, evaluator)
                                     : exact;
}

enum attempt dice_refine(struct refined *refined, const struct level *level,
                         const struct goal *goal, dice_context *context) {
    struct evaluator evaluator;
    dice_begin_step(&evaluator, refined, context);
    return dice_end_step(&evaluator, step(refined, level, goal, &evaluator));
}

enum attempt dice_refine_briefly(double *seconds, struct refined *refined,
                                 const struct level *level, const struct goal *goal,
                                 dice_context *context) {
    struct evaluator evaluator;
    dice_begin_step(&evaluator, refined, context);
    const struct work before = dice_start_probe(&evaluator.work, SEARCH_SECONDS);
    return dice_end_step(&evaluator, end_probe(step(refined, level, goal, &evaluator), seconds,
                                               &before, &evaluator.work));
}

enum attempt dice_try_clamping(struct refined *refined, const struct level *level,
                               const struct goal *goal, double seconds, dice_context *context) {
    if (!dice_worth_trying(&refined->chain_tried, seconds))
        return ATTEMPT_UNSUITED;
    struct evaluator evaluator;
    dice_begin_step(&evaluator, refined, context);
    return dice_end_step(&evaluator, clamp(refined, level, goal, seconds, &evaluator));
}

bool dice_fail_inexact(const struct level *level, const struct goal *goal, dice_context *context) {
    if (goal && goal->most_seconds > 0)
        return FAIL(context, DICE_BAD_INPUT,
                    "two values are equal, or so near that only the far outcomes of an unbounded "
                    "roll can tell; give that roll a bound, as in min(..., 100)");
    return isfinite(level->error_bits)
               ? FAIL(context, DICE_BAD_INPUT,
                      "this depends on all the far outcomes of an unbounded roll, and has no exact "
                      "form here; ask for a decimal, which is right to every digit")
               : FAIL(context, DICE_BAD_INPUT,
                      "no bound is known on what the far outcomes of an unbounded roll do here; "
                      "give that roll a bound, as in min(..., 100)");
}
