/* The moments of a refined roll: exact, or else those of a level with a bound on the rest. */
#include "eval/parts.h"
#include "eval/truncate.h"
#include "markov/unfold.h"
#include "phase/phase.h"
#include "recursion/calls.h"
#include "recursion/induction.h"
#include "unbounded/refinement.h"
#include "unbounded/unbounded.h"

/* ---- The moment engine's rules for unbounded parts. ---- */

enum attempt dice_exact_table(struct pmf **pmf, const struct node *node,
                              struct evaluator *evaluator) {
    *pmf = dice_evaluate(node, evaluator);
    const enum attempt result = *pmf ? dice_is_exact(node, evaluator) : ATTEMPT_FAILED;
    if (result != ATTEMPT_DONE)
        *pmf = succeeding(*pmf, NULL, evaluator);
    return result != ATTEMPT_UNSUITED ? result : dice_phase_type_table(pmf, node, evaluator);
}

/* A geometric wait G is 1 + (1 - p) G, so p E[G^k] = 1 + (1 - p) times the terms between. */
static enum attempt moments_of_wait(struct moments *moments, const struct node *wait,
                                    const struct moment_rules *rules, struct evaluator *evaluator) {
    struct raw_moments *one = &moments->raw;
    struct moments count;
    uint64_t successes = 0;
    mpq_t p, q;
    dice_moments_start(&count);
    mpq_inits(p, q, NULL);
    const bool ok = dice_wait_of(&successes, p, wait, evaluator) &&
                    dice_moments_of(&count, wait->operands[0], rules, evaluator) == ATTEMPT_DONE;
    mpq_set_ui(one->of[0], 1, 1);
    mpq_sub(q, one->of[0], p);
    for (unsigned k = 1; ok && mpq_sgn(p) > 0 && k <= rules->order; k++) {
        mpq_set_ui(one->of[k], 1, 1);
        for (unsigned j = 1; j < k; j++)
            dice_add_product(one->of[k], q, one->of[j], dice_small_binomial(k, j));
        mpq_div(one->of[k], one->of[k], p);
    }
    mpq_set_ui(moments->ends[0], 1, 1);
    moments->whole = moments->has_end[0] = true;
    moments->has_end[1] = false;
    dice_moments_of_copies(moments, &count, rules->order);
    mpq_clears(p, q, NULL);
    dice_moments_finish(&count);
    return done_if(ok);
}

/* For the product of a group, or of a fixed number of dice that do not explode apart. */
static enum attempt moments_of_product(struct moments *moments, const struct node *throw,
                                       const struct moment_rules *rules,
                                       struct evaluator *evaluator) {
    enum { MOST_FACTORS = 10000 };
    const bool copies = throw->kind == NODE_COPIES && !throw->operands[0]->random &&
                        !explodes_apart(throw->operands[1]);
    uint64_t count = throw->count;
    if (copies && !number_of_copies(&count, throw, evaluator))
        return ATTEMPT_FAILED;
    if ((!copies && throw->kind != NODE_GROUP) || count == 0 || count > MOST_FACTORS)
        return ATTEMPT_UNSUITED;
    struct moments factor;
    dice_moments_start(&factor);
    enum attempt result = dice_moments_of(moments, throw->operands[copies], rules, evaluator);
    for (uint64_t i = 1; result == ATTEMPT_DONE && i < count; i++) {
        result = dice_moments_of(&factor, throw->operands[copies ? 1 : i], rules, evaluator);
        dice_moments_combine(moments, OP_MULTIPLY, &factor, rules->order);
    }
    dice_moments_finish(&factor);
    return result;
}

static enum attempt unbounded_moments(struct moments *moments, const struct node *node,
                                      const struct moment_rules *rules,
                                      struct evaluator *evaluator) {
    if (node->kind == NODE_NEGBINOMIAL)
        return moments_of_wait(moments, node, rules, evaluator);
    const enum attempt product =
        node->kind == NODE_PRODUCT
            ? moments_of_product(moments, node->operands[0], rules, evaluator)
            : ATTEMPT_UNSUITED;
    if (product != ATTEMPT_UNSUITED)
        return product;
    if (!node->recursive)
        return dice_moments_by_chains(moments, &(unsigned){0}, node, rules->order, evaluator);
    const enum attempt induced = dice_needs_induction(node, rules->order, evaluator)
                                     ? dice_moments_by_induction(moments, node, rules, evaluator)
                                     : ATTEMPT_UNSUITED;
    if (induced != ATTEMPT_UNSUITED)
        return induced;
    struct sums_wanted wanted = {.sums = &moments->raw, .order = rules->order};
    if (!dice_sums_by_chain(&wanted, node, evaluator))
        return ATTEMPT_FAILED;
    moments->whole = wanted.whole;
    moments->has_end[0] = moments->has_end[1] = false;
    return wanted.found ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
}

static enum attempt exact_pmf(struct pmf **pmf, const struct node *node,
                              const struct moment_rules *rules, struct evaluator *evaluator) {
    (void)rules;
    return dice_exact_table(pmf, node, evaluator);
}

bool dice_needs_table_of_call(const struct node *node, const struct evaluator *evaluator) {
    if (!node->recursive || node->chooses)
        return false;
    if (node->kind == NODE_CALL)
        return dice_reads_own_table(node->definition, evaluator);
    if (node->kind != NODE_LET && node->kind != NODE_IF && !is_sum(node))
        return !dice_has_moment_rule(node, evaluator);
    bool needs = true;
    for (size_t i = !is_sum(node); needs && i < node->count; i++)
        needs =
            !node->operands[i]->recursive || dice_needs_table_of_call(node->operands[i], evaluator);
    return needs;
}

enum attempt dice_exact_moments(struct moments *moments, unsigned order,
                                struct evaluator *evaluator) {
    const struct moment_rules rules = {order, unbounded_moments, exact_pmf, .truncates = false};
    const enum attempt result = dice_moments_of(moments, evaluator->model->root, &rules, evaluator);
    return result == ATTEMPT_DONE && mpq_sgn(moments->raw.of[0]) == 0 ? ATTEMPT_UNSUITED : result;
}

/* ---- The same, with truncated tables for the parts that have no quick exact form. ---- */

static enum attempt quick_moments(struct moments *moments, const struct node *node,
                                  const struct moment_rules *rules, struct evaluator *evaluator) {
    const double outer = dice_limit_work(QUICK_SECONDS / 4, evaluator);
    return dice_unlimit_work(unbounded_moments(moments, node, rules, evaluator), outer, evaluator);
}

static enum attempt truncated_pmf(struct pmf **pmf, const struct node *node,
                                  const struct moment_rules *rules, struct evaluator *evaluator) {
    (void)rules;
    return made(pmf, dice_evaluate(node, evaluator));
}

/* A truncation of only some parts is covered by the coupling for all. */
static enum attempt truncated_moments(struct moments *moments, struct level *level, unsigned order,
                                      struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    const struct moment_rules rules = {order, quick_moments, truncated_pmf, .truncates = true};
    const enum attempt result = dice_moments_of(moments, root, &rules, evaluator);
    if (result != ATTEMPT_DONE || mpq_sgn(moments->raw.of[0]) == 0)
        return result == ATTEMPT_FAILED ? result : ATTEMPT_UNSUITED;
    *level = (struct level){.truncation = evaluator->truncation,
                            .seconds = evaluator->work.spent,
                            .rarity_bits =
                                root->conditional ? 1 - log2_of_fraction(moments->raw.of[0]) : 0};
    if (!dice_analyse(&level->coupling, NULL, root, evaluator))
        return ATTEMPT_FAILED;
    level->error_bits = dice_error_bits_of(level);
    return level->error_bits == INFINITY ||
                   (level->coupling.norm.bits < INFINITY && isfinite(level->error_bits))
               ? ATTEMPT_DONE
               : ATTEMPT_UNSUITED;
}

/* Whether that is likely to be quicker than a table of the whole. */
static bool has_parts(unsigned order, struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    return !root->recursive && (dice_has_moment_rule(root, evaluator) ||
                                (root->kind == NODE_LET && root->operands[1]->waits) ||
                                (order == 1 && evaluator->toolkit->mean_by_faces(
                                                   NULL, root, evaluator) == ATTEMPT_DONE));
}

/* ---- What a roll knows of its moments. ---- */

static void publish(struct refined *refined, const struct raw_moments *raw, unsigned order,
                    struct level level, double width_bits) {
    struct known_moments *known = dice_alloc(1, sizeof *known);
    *known = (struct known_moments){.order = order, .level = level, .width_bits = width_bits};
    dice_moments_init(&known->raw);
    for (unsigned k = 0; k <= order; k++)
        mpq_div(known->raw.of[k], raw->of[k], raw->of[0]);
    known->older = atomic_load(&refined->moments);
    while (!atomic_compare_exchange_weak(&refined->moments, &known->older, known))
        continue;
}

void dice_publish_moments(struct refined *refined, const struct moments *moments, unsigned order,
                          const struct level *level) {
    publish(refined, &moments->raw, order, level ? *level : (struct level){.error_bits = INFINITY},
            0);
}

enum attempt dice_round_chain_moments(struct refined *refined, unsigned order, uint64_t bits,
                                      struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    if (root->conditional)
        return ATTEMPT_UNSUITED;
    struct raw_moments raw;
    dice_moments_init(&raw);
    struct sums_wanted wanted = {&raw, order, .bits = bits};
    struct level level = {
        .truncation = evaluator->truncation, .precision = bits, .error_bits = INFINITY};
    const bool ok = dice_sums_by_chain(&wanted, root, evaluator);
    level.rounding = wanted.error;
    if (ok && wanted.found)
        publish(refined, &raw, order, level, wanted.width_bits);
    dice_moments_clear(&raw);
    return ok ? suited_if(wanted.found) : ATTEMPT_FAILED;
}

/* NULL if there are none of this order. */
static const struct known_moments *best_moments(const struct refined *refined, unsigned order) {
    const struct known_moments *best = NULL;
    for (const struct known_moments *known = atomic_load(&refined->moments); known;
         known = known->older)
        if (known->order >= order && (!best || known->level.error_bits > best->level.error_bits))
            best = known;
    return best;
}

enum way { BY_PARTS, BY_CHAIN, BY_TRUNCATED_PARTS };

/* Publishes the moments, if that takes no longer than this. `found` tells a lack of time, as a
 * failure, from the lack of a method. */
static enum attempt find_moments(enum attempt *found, struct refined *refined,
                                 struct truncation truncation, enum way way, unsigned order,
                                 double seconds, dice_context *context) {
    unsigned infinite = 0;
    struct evaluator evaluator;
    struct moments moments;
    struct level level;
    dice_begin_step(&evaluator, refined, context);
    dice_restart(&evaluator, truncation, 0);
    dice_moments_start(&moments);
    const double outer = dice_limit_work(seconds, &evaluator);
    *found = way == BY_PARTS   ? dice_exact_moments(&moments, order, &evaluator)
             : way == BY_CHAIN ? dice_moments_by_chains(&moments, &infinite, refined->model->root,
                                                        order, &evaluator)
             : has_parts(order, &evaluator) ? truncated_moments(&moments, &level, order, &evaluator)
                                            : ATTEMPT_UNSUITED;
    if (infinite > 0)
        atomic_store(&refined->infinite_order, infinite);
    const enum attempt result = dice_unlimit_work(*found, outer, &evaluator);
    if (result == ATTEMPT_DONE)
        dice_publish_moments(refined, &moments, order, way == BY_TRUNCATED_PARTS ? &level : NULL);
    dice_moments_finish(&moments);
    return dice_end_step(&evaluator, result);
}

enum attempt dice_truncate_moments(struct refined *refined, struct truncation truncation,
                                   unsigned order, dice_context *context) {
    return find_moments(&(enum attempt){0}, refined, truncation, BY_TRUNCATED_PARTS, order,
                        PATIENT_SECONDS, context);
}

static enum attempt find_chain_moments(struct refined *refined, struct truncation truncation,
                                       unsigned order, uint64_t bits, dice_context *context) {
    struct evaluator evaluator;
    dice_begin_step(&evaluator, refined, context);
    dice_restart(&evaluator, truncation, 0);
    return dice_end_step(&evaluator, dice_round_chain_moments(refined, order, bits, &evaluator));
}

static enum way exact_way(const struct refined *refined, const struct level *level) {
    return level->truncation.allows_steps || refined->has_chain ? BY_CHAIN : BY_PARTS;
}

/* The higher moments may be missing where this one is not. It is unsuited only if it `exists`. */
static enum attempt approach_one_order(struct refined *refined, const struct level *level,
                                       const struct goal *goal, unsigned order, bool exists,
                                       dice_context *context) {
    static const char *const names[] = {"", "mean", "variance", "third moment", "fourth moment"};
    unsigned infinite = atomic_load(&refined->infinite_order);
    enum attempt result = ATTEMPT_UNSUITED;
    for (enum way way = exact_way(refined, level);
         result == ATTEMPT_UNSUITED && way <= BY_CHAIN && (infinite == 0 || order < infinite);
         way++)
        result = find_moments(&(enum attempt){0}, refined, level->truncation, way, order, INFINITY,
                              context);
    infinite = atomic_load(&refined->infinite_order);
    infinite = infinite <= order ? infinite : 0;
    if (result == ATTEMPT_UNSUITED && infinite == 0 && (exists || !refined->model->root->recursive))
        result = dice_refine(refined, level, goal, context);
    if (result != ATTEMPT_UNSUITED || exists)
        return result;
    dice_set_error(context, DICE_BAD_INPUT,
                   "%s no %s; ask for --quantile 0.5, or give it a bound, as in min(..., 100)",
                   infinite > 0 ? "this roll's far outcomes are so large that it has"
                                : "no bound is known on this roll's far outcomes, so it may have",
                   names[infinite > 0 ? infinite : order]);
    return ATTEMPT_FAILED;
}

/* ---- Bounds. ----
 *
 * Let Y be the outcome less the level's mean. If each E[Y^j], for j <= k, is off by at most h W^j,
 * where W is at least the k-norm of Y and h <= 1/16, then the central moment of order k is off by
 * at most 8 h W^k. Both functions below give log2 of that. */

/* Both rolls have the coupling's norms, and differ with a chance of e = 2^-error_bits. By Hoelder's
 * inequality with an exponent q, h = 2 e^(1 - 1/q) will do for W at the order kq. The best q is
 * about error_bits, where the norm goes so far. */
static double hoelder_exponent(const struct level *level, unsigned order, double error_bits) {
    const double pole = level->coupling.norm.pole;
    return fmin(fmax(error_bits, 2), pole > 0 ? 1 / (order * pole) : INFINITY);
}

static double share_of_bits(const struct level *level, unsigned order, double error_bits) {
    return 1 - 1 / hoelder_exponent(level, order, error_bits);
}

static double truncation_error(const struct level *level, unsigned order, double error_bits) {
    const struct norm norm = level->coupling.norm;
    const double q = hoelder_exponent(level, order, error_bits);
    const double width = norm.bits + norm.degree * log2(order * q) + level->rarity_bits + 1;
    return 5 + order * width - error_bits * share_of_bits(level, order, error_bits);
}

static bool even_moment_bits(double *bits, const struct level *level, unsigned order,
                             dice_context *context) {
    struct bounds moment;
    dice_bounds_init(&moment);
    const bool ok = dice_roll_moment(&moment, level->roll, order, SEARCH_BITS, context);
    *bits = mpq_sgn(moment.high) > 0 ? log2_of_fraction(moment.high) : -INFINITY;
    dice_bounds_clear(&moment);
    return ok;
}

/* Rounding moves each chance by a share of itself, so W can be the level's own norm. That of an odd
 * order k is bounded by Cauchy and Schwarz, E|Y|^k <= sqrt(E[Y^(k-1)] E[Y^(k+1)]), and E|Y| also by
 * twice the distance from the mean to an end. Underflow may move a chance of 2^-rarity_bits across
 * the whole range, and stay within W. */
static bool rounding_error(double *bits, double *rarity_bits, const struct level *level,
                           unsigned order, dice_context *context) {
    *bits = -INFINITY;
    if (level->rounding == 0)
        return true;
    struct bounds moment;
    dice_bounds_init(&moment);
    mpq_t span;
    mpq_init(span);
    double below = 0; /* the moment of order 0 is 1 */
    double above = 0;
    bool ok = even_moment_bits(&above, level, order + order % 2, context) &&
              (order != 3 || even_moment_bits(&below, level, 2, context));
    double width = order % 2 == 0 ? above : (below + above) / 2;
    ok = ok && (order > 1 || dice_roll_moment(&moment, level->roll, 1, SEARCH_BITS, context));
    for (int side = 0; ok && order == 1 && side < 2 && isfinite(width); side++) {
        dice_outcome_number(span, level->roll, side ? level->roll->max : level->roll->min);
        mpq_sub(span, span, side ? moment.low : moment.high);
        mpq_abs(span, span);
        width = fmin(width, 1 + log2_of_fraction(span));
    }
    *bits = 4.5 + log2(level->rounding) + width;
    if (level->truncation.saved_bytes > 0 && isfinite(width)) {
        dice_outcome_number(moment.low, level->roll, level->roll->min);
        dice_outcome_number(moment.high, level->roll, level->roll->max);
        mpq_sub(moment.high, moment.high, moment.low);
        *rarity_bits = order * log2_of_fraction(moment.high) - width + 1;
    }
    mpq_clear(span);
    dice_bounds_clear(&moment);
    return ok;
}

static void widen_moment(struct bounds *moment, double bits) {
    mpq_t error;
    mpq_init(error);
    mpq_set_ui(error, 1, 1);
    (bits > 0 ? mpq_mul_2exp : mpq_div_2exp)(error, error, to_ulong(fabs(ceil(bits))));
    mpq_sub(moment->low, moment->low, error);
    mpq_add(moment->high, moment->high, error);
    mpq_clear(error);
}

static double size_of(const mpq_t number) {
    return mpq_sgn(number) ? bits_of(mpq_numref(number)) - bits_of(mpq_denref(number)) : -INFINITY;
}

/* Widens the moment into bounds, if the chain's rounding has left enough of it. */
static bool bound_chain_moment(struct bounds *moment, const struct known_moments *known,
                               unsigned order, mpfr_prec_t bits) {
    const double error = log2(known->level.rounding) + order * known->width_bits;
    if (bits == EXACTLY || error > size_of(moment->low) - (double)bits)
        return false;
    widen_moment(moment, error + 1);
    return true;
}

/* Sets the bounds if the level is good enough, and is otherwise unsuited and sets the goal. A
 * moment that seems to be about 0 is given twice the bits in places. A level with no roll is not
 * rounded, and has its moment in the bounds already. */
static enum attempt bound_moment(struct bounds *moment, struct goal *goal,
                                 const struct level *level, unsigned order, unsigned highest,
                                 mpfr_prec_t bits, dice_context *context) {
    const bool agrees = rolls_agree(&level->coupling);
    if (agrees && (level->rounding == 0 || level->roll->min == level->roll->max))
        return done_if(dice_roll_moment(moment, level->roll, order, bits, context));
    if (bits == EXACTLY)
        return ATTEMPT_UNSUITED;
    double rounding = -INFINITY;
    if (level->roll && (!dice_roll_moment(moment, level->roll, order, 2 * bits, context) ||
                        !rounding_error(&rounding, &goal->rarity_bits, level, order, context)))
        return ATTEMPT_FAILED;
    const double size = size_of(moment->low);
    const double needed = dice_bits_needed(bits, context);
    const double allowed = fmax(size, -needed) - needed;
    const double truncation =
        agrees ? -INFINITY : truncation_error(level, order, level->error_bits);
    const double share = share_of_bits(level, order, level->error_bits);
    if (fmax(rounding, truncation) <= allowed && share * level->error_bits >= 5 &&
        level->rounding < 0x1p-6 && goal->rarity_bits <= resolved_bits(level)) {
        /* A far smaller error would only make the fractions long. */
        const double least = (isinf(size) ? allowed : size - needed) - (double)bits;
        widen_moment(moment, fmax(fmax(rounding, truncation), least) + 1.01);
        return ATTEMPT_DONE;
    }
    goal->rounding_bits = isfinite(rounding) ? rounding - allowed - log2(level->rounding) : 0;
    const double best_share = share_of_bits(level, order, INFINITY);
    goal->error_bits =
        agrees ? 0 : fmax(6 / best_share, level->error_bits + (truncation - allowed) / best_share);
    const unsigned aim = level->coupling.norm.pole == 0 ? highest : order;
    const double aimed = fmax(size * aim / order, -needed) - needed;
    if (truncation > allowed)
        goal->error_bits += fmax(0, fmax(truncation_error(level, order, goal->error_bits) - allowed,
                                         truncation_error(level, aim, goal->error_bits) - aimed)) /
                            best_share;
    return ATTEMPT_UNSUITED;
}

static enum attempt try_exactly(struct refined *refined, const struct level *level, unsigned order,
                                double seconds, dice_context *context) {
    if ((refined->model->root->recursive && rolls_agree(&level->coupling)) ||
        !dice_worth_trying(&refined->moments_tried, seconds))
        return ATTEMPT_UNSUITED;
    enum attempt found = ATTEMPT_UNSUITED;
    const enum attempt result = find_moments(&found, refined, level->truncation,
                                             exact_way(refined, level), order, seconds, context);
    if (result == ATTEMPT_UNSUITED)
        dice_note_try(&refined->moments_tried, seconds, found != result);
    return result;
}

/* A recursion's own chain comes first, unless it has so few outcomes that their chances are means.
 * Exact moments, those of truncated parts and the next level are each tried briefly. Then truncated
 * parts get as long as that level seems to need, and exact moments half of that.
 * Unsuited if nothing comes nearer to the goal. */
static enum attempt approach(struct refined *refined, const struct level *level,
                             const struct level *best, const struct goal *goal, unsigned order,
                             dice_context *context) {
    const bool agrees = rolls_agree(&level->coupling);
    const bool by_own_chain = refined->has_own_chain && exact_way(refined, level) == BY_PARTS;
    const double seconds =
        isinf(goal->error_bits) || by_own_chain
            ? INFINITY
            : QUICK_SECONDS + dice_seconds_for(level, dice_truncation_for(level, goal->error_bits));
    enum attempt found = ATTEMPT_UNSUITED;
    enum attempt result = by_own_chain && (!agrees || dice_roll_rows(level->roll) > FEW_OUTCOMES) &&
                                  isfinite(goal->error_bits) &&
                                  dice_worth_trying(&refined->moments_tried, INFINITY)
                              ? find_chain_moments(refined, level->truncation, order,
                                                   chain_moment_bits(context), context)
                              : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED)
        result =
            try_exactly(refined, level, order, isinf(seconds) ? seconds : QUICK_SECONDS, context);
    if (result == ATTEMPT_UNSUITED && refined->model->root->recursive &&
        exact_way(refined, level) == BY_PARTS && isinf(goal->error_bits) && !agrees)
        result =
            find_moments(&found, refined, level->truncation, BY_CHAIN, order, seconds, context);
    const struct truncation deep =
        isfinite(goal->error_bits) ? dice_truncation_for(best, goal->error_bits) : best->truncation;
    found = ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED && isfinite(goal->error_bits) && !agrees &&
        (goal->most_seconds == 0 || seconds < goal->most_seconds))
        result = find_moments(&found, refined, deep, BY_TRUNCATED_PARTS, order,
                              fmin(seconds, SEARCH_SECONDS / 2), context);
    double slow = 0;
    if (result == ATTEMPT_UNSUITED && isfinite(seconds))
        result = dice_refine_briefly(&slow, refined, level, goal, context);
    if (result == ATTEMPT_UNSUITED && found == ATTEMPT_FAILED)
        result = find_moments(&found, refined, deep, BY_TRUNCATED_PARTS, order, fmax(slow, seconds),
                              context);
    if (result == ATTEMPT_UNSUITED && isfinite(seconds))
        result = try_exactly(refined, level, order, slow > 0 ? slow / 2 : seconds, context);
    return result == ATTEMPT_UNSUITED ? dice_refine(refined, level, goal, context) : result;
}

static bool moment_of_outcomes(struct bounds *moment, struct refined *refined, unsigned order,
                               mpfr_prec_t bits, dice_context *context) {
    /* The higher moments may be asked for next. */
    const unsigned highest =
        order > 1 && order < refined->highest_order ? refined->highest_order : order;
    for (;;) {
        const struct known_moments *known = best_moments(refined, order);
        if (known) {
            dice_central_moment(moment->low, &known->raw, order);
            mpq_set(moment->high, moment->low);
            if (known->level.rounding == 0 && known->level.error_bits == INFINITY)
                return true;
        }
        if (known && known->level.rounding > 0) {
            if (bound_chain_moment(moment, known, order, bits))
                return true;
            const uint64_t precision = known->level.precision;
            const bool gains = bits != EXACTLY && precision < 2 * (uint64_t)bits;
            if (find_chain_moments(refined, known->level.truncation, known->order,
                                   gains ? 4 * (uint64_t)bits : 0, context) != ATTEMPT_DONE)
                return false;
            continue;
        }
        const struct level *level = known && !atomic_load(&refined->truncated)
                                        ? &known->level
                                        : dice_latest_level(refined, context);
        if (!level)
            return false;
        const struct level *best =
            known && known->level.error_bits > level->error_bits ? &known->level : level;
        const bool has_norm = rolls_agree(&best->coupling) ||
                              (best->coupling.norm.bits < INFINITY && isfinite(best->error_bits) &&
                               order * best->coupling.norm.pole < MOST_POLE_SHARE);
        struct goal goal = {.outer = ANY_RANGE,
                            .inner = EMPTY_RANGE,
                            .error_bits = INFINITY,
                            .rounding_bits = INFINITY,
                            .needs_tails = true,
                            .most_seconds = dice_seconds_for_tie(bits, context)};
        enum attempt result = has_norm
                                  ? bound_moment(moment, &goal, best, order, highest, bits, context)
                                  : ATTEMPT_UNSUITED;
        if (result != ATTEMPT_UNSUITED)
            return result == ATTEMPT_DONE;
        result = has_norm && (rolls_agree(&best->coupling) || best->coupling.norm.pole == 0)
                     ? approach(refined, level, best, &goal, highest, context)
                     : approach_one_order(refined, level, &goal, order, has_norm, context);
        if (result != ATTEMPT_DONE)
            return result == ATTEMPT_UNSUITED && dice_fail_inexact(level, &goal, context);
    }
}

bool dice_refined_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                         mpfr_prec_t bits, dice_context *context) {
    struct refined *refined = refined_of(roll);
    if (!moment_of_outcomes(moment, refined, order, bits, context))
        return false;
    /* The caller applies the roll's scale. */
    mpq_ptr ends[] = {moment->low, moment->high};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (order == 1)
            mpq_sub(ends[i], ends[i], refined->offset);
        for (unsigned k = 0; k < order; k++)
            mpq_div(ends[i], ends[i], refined->step);
    }
    return true;
}

bool dice_refined_lacks_moment(const dice_roll *roll) {
    return atomic_load(&refined_of(roll)->infinite_order) > 0;
}
