/* From a variable to its rows, its moments and its ends. */
#include "phase/phase.h"

#include "eval/lattice.h"
#include "eval/truncate.h"
#include "markov/outcomes.h"
#include "phase/symbolic.h"

enum { FEW_STATES = 100, FEW_STEPS = 10, MANY_ROWS = 1000 };

struct phase_type {
    struct session session;
    struct solution *root;
};

/* ---- Sessions. ---- */

static enum attempt open_session(struct phase_type **roll, const struct node *node,
                                 bool allows_compounds, struct evaluator *evaluator) {
    *roll = dice_alloc(1, sizeof **roll);
    (*roll)->session =
        (struct session){.evaluator = evaluator, .allows_compounds = allows_compounds};
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    const double repeats = evaluator->work.repeats;
    evaluator->work.repeats = 1;
    const enum attempt result = dice_solution_of(&(*roll)->root, node, &(*roll)->session);
    evaluator->work.repeats = repeats;
    evaluator->work.bits = bits;
    if (result != ATTEMPT_DONE) {
        dice_phase_type_free(*roll, evaluator);
        *roll = NULL;
    }
    return result;
}

enum attempt dice_phase_type_of(struct phase_type **roll, const struct node *node,
                                struct evaluator *evaluator) {
    return open_session(roll, node, false, evaluator);
}

void dice_phase_type_free(struct phase_type *roll, struct evaluator *evaluator) {
    if (!roll)
        return;
    struct session *session = &roll->session;
    for (size_t i = 0; i < session->keys.count; i++) {
        dice_solution_clear(session->solutions[i], evaluator);
        dice_free(session->solutions[i]);
    }
    evaluator->work.held -= session->terms.bytes;
    dice_free((void *)session->solutions);
    dice_store_free(&session->keys);
    dice_store_free(&session->terms);
    dice_free(roll);
}

/* ---- Rows. ---- */

/* Takes over `rewards`, which may be NULL. `kept` is the chance of all of them. */
static struct pmf *pmf_of_rewards(struct dist *rewards, const mpq_t step, const mpq_t kept,
                                  struct evaluator *evaluator) {
    struct lattice lattice;
    dice_lattice_init(&lattice);
    mpq_set(lattice.step, step);
    struct pmf *pmf = dice_lattice_values(&lattice, rewards, evaluator);
    dice_lattice_clear(&lattice);
    evaluator->work.uneven = true;
    return mpq_cmp_ui(kept, 1, 1) == 0 ? pmf : dice_pmf_keeping(pmf, kept, evaluator);
}

/* So many of the least outcomes, the last of which stands for the rest if it is `truncated`. `mass`
 * is the chance of all of them. NULL on failure. */
static struct dist *least_rewards(mpq_t mass, bool *truncated, const struct variable *variable,
                                  uint64_t count, uint64_t bits, struct work *work) {
    struct chain_rows rows = {0};
    mpq_init(rows.ended);
    const bool ok = !variable->classes.live[CHAIN_START] ||
                    dice_chain_rows(&rows, &variable->classes, count, bits, work);
    mpq_mul(mass, rows.ended, variable->weight);
    *truncated = rows.truncated;
    mpq_clear(rows.ended);
    return !ok ? NULL : rows.dist ? rows.dist : dice_dist_new(0);
}

static struct pmf *least_rows(bool *truncated, const struct variable *variable, uint64_t count,
                              bool boxes, struct evaluator *evaluator) {
    if (!variable->classes.live[CHAIN_START])
        return dice_pmf_never(evaluator);
    mpq_t mass;
    mpq_init(mass);
    struct dist *rewards = least_rewards(mass, truncated, variable, count, 0, &evaluator->work);
    /* The chain counts boxes in their common step, as it does any outcomes. */
    for (size_t i = 0; rewards && boxes && i < rewards->length; i++)
        rewards->outcomes[i] *= get_i64(mpq_numref(variable->step));
    struct pmf *pmf = !boxes ? pmf_of_rewards(rewards, variable->step, mass, evaluator)
                             : dice_pmf_keeping(dice_pmf_of_boxes(rewards, evaluator),
                                                mpq_cmp_ui(mass, 1, 1) ? mass : NULL, evaluator);
    evaluator->work.uneven = true;
    mpq_clear(mass);
    return pmf;
}

enum attempt dice_solve_pmf(struct solution *solution, struct pmf *pmf,
                            struct evaluator *evaluator) {
    solution->pmf = pmf;
    if (!pmf || pmf->dist->length == 0)
        return done_if(pmf);
    struct lattice lattice;
    dice_lattice_init(&lattice);
    struct dist *rewards = NULL;
    if (!pmf->boxed)
        rewards = dice_dist_copy(pmf->dist);
    else if (dice_lattice_cover(&lattice, pmf, evaluator))
        rewards = dice_lattice_indices(&lattice, pmf, 1, evaluator);
    const bool fits =
        rewards && fmax(-(double)dist_min(rewards), (double)dist_max(rewards)) < MOST_REWARD;
    solution->variable = fits ? dice_variable_of_die(rewards, NULL, false, evaluator) : NULL;
    if (solution->variable && pmf->boxed)
        mpq_set(solution->variable->step, lattice.step);
    if (solution->variable && pmf->kept)
        mpq_set(solution->variable->weight, pmf->kept);
    dice_dist_free(rewards);
    dice_lattice_clear(&lattice);
    return done_if(!fits || solution->variable);
}

/* A variable with finitely many outcomes becomes a die, which has one state. */
enum attempt dice_solve_variable(struct solution *solution, struct variable *variable, bool boxes,
                                 struct evaluator *evaluator) {
    if (!range_is_finite(variable->range)) {
        solution->variable = variable;
        return ATTEMPT_DONE;
    }
    bool truncated = false;
    struct pmf *pmf = least_rows(&truncated, variable, 0, boxes, evaluator);
    dice_variable_free(variable, evaluator);
    return dice_solve_pmf(solution, pmf, evaluator);
}

/* The part of a variable whose rewards add up to within the range. Its rewards are the same. */
static enum attempt restricted(struct variable **part, const struct variable *variable,
                               struct range range, struct evaluator *evaluator) {
    const struct item term = {integer_value(1), 1};
    struct constraint constraint = {{&term, 1}, range, 0};
    struct piece piece = {.variables = &variable,
                          .variable_count = 1,
                          .constraints = &constraint,
                          .constraint_count = 1,
                          .terms = {&term, 1}};
    mpq_init(piece.weight);
    mpq_set(piece.weight, variable->weight);
    const enum attempt result = dice_variable_of_any_pieces(part, &piece, 1, evaluator);
    mpq_clear(piece.weight);
    return result;
}

/* Puts a row for the rest of the `whole` chance before `rows`, which have the chance `mass`. */
static struct dist *after_rest(struct dist *rows, const mpq_t mass, const mpq_t whole,
                               int64_t outcome) {
    struct dist *all = dice_dist_new(rows->length + 1);
    mpq_t odds;
    mpq_init(odds);
    mpq_set_ui(odds, 1, 1);
    if (rows->length > 0) {
        mpq_sub(odds, whole, mass);
        mpq_div(odds, odds, mass);
        mpz_mul(mpq_numref(odds), mpq_numref(odds), rows->total);
    }
    dice_dist_push(all, outcome, mpq_numref(odds));
    for (size_t i = 0; i < rows->length; i++) {
        mpz_mul(rows->weights[i], rows->weights[i], mpq_denref(odds));
        dice_dist_push(all, rows->outcomes[i], rows->weights[i]);
    }
    mpq_clear(odds);
    return replacing(rows, all);
}

bool dice_raw_sums(mpq_t *sums, const struct variable *variable, unsigned order,
                   struct work *work) {
    if (!dice_chain_moments(sums, order, CHAIN_END, &variable->classes, work))
        return false;
    for (unsigned k = 0; k <= order; k++) {
        mpq_mul(sums[k], sums[k], variable->weight);
        for (unsigned i = 0; i < k; i++)
            mpq_mul(sums[k], sums[k], variable->step);
    }
    return true;
}

static struct range in_rewards(struct range range, const struct variable *variable) {
    return dice_range_apply(range, OP_RATIO, dice_range_of_number(variable->step));
}

enum attempt dice_phase_type_rows(struct pmf **pmf, struct range mismatches[2],
                                  const struct phase_type *roll, struct range window,
                                  struct evaluator *evaluator) {
    const struct variable *variable = roll->root->variable;
    mismatches[0] = mismatches[1] = EMPTY_RANGE;
    if (roll->root->pmf)
        return made(pmf, shared(roll->root->pmf));
    window = in_rewards(window, variable);
    /* Passing over the rows before the window takes a counter in each state, and exact numbers. */
    const bool is_small = evaluator->work.bits > 0 ? variable->chain.step_count < FEW_STEPS
                                                   : variable->chain.state_count < FEW_STATES;
    const bool skips =
        isinf(variable->range.low) || (is_small && window.low > variable->range.low + MANY_ROWS);
    const double low =
        skips ? fmax(floor(window.low) - 1, variable->range.low) : variable->range.low;
    const double count = fmax(ceil(window.high) - low, 0) + 3;
    if (!range_is_finite(window) || fabs(low) + count > MOST_REWARD)
        return ATTEMPT_UNSUITED;
    if (!dice_work_afford(&evaluator->work, fmax(fabs(low), count) * LIST_SECONDS, 0))
        return ATTEMPT_FAILED;
    struct variable *part = NULL;
    enum attempt result =
        low > variable->range.low
            ? restricted(&part, variable, (struct range){low, INFINITY}, evaluator)
            : ATTEMPT_DONE;
    mpq_t mass, whole;
    mpq_inits(mass, whole, NULL);
    bool truncated = false;
    struct dist *rows =
        result == ATTEMPT_DONE
            ? least_rewards(mass, &truncated, part ? part : variable, (uint64_t)count,
                            part ? 0 : evaluator->work.bits, &evaluator->work)
            : NULL;
    mpq_set(whole, mass);
    const struct range step = dice_range_of_number(variable->step);
    if (rows && truncated)
        mismatches[1] =
            dice_range_apply((struct range){(double)dist_max(rows), INFINITY}, OP_MULTIPLY, step);
    if (rows && part) {
        mismatches[0] = dice_range_apply((struct range){-INFINITY, low - 1}, OP_MULTIPLY, step);
        rows = dice_raw_sums(&whole, variable, 0, &evaluator->work)
                   ? after_rest(rows, mass, whole, (int64_t)low - 1)
                   : replacing(rows, NULL);
    }
    if (result == ATTEMPT_DONE)
        result = made(pmf, pmf_of_rewards(rows, variable->step, whole, evaluator));
    mpq_clears(mass, whole, NULL);
    dice_variable_free(part, evaluator);
    return result;
}

enum attempt dice_phase_type_least_rows(struct pmf **pmf, bool *truncated,
                                        const struct phase_type *roll, uint64_t count,
                                        struct evaluator *evaluator) {
    const struct variable *variable = roll->root->variable;
    *truncated = false;
    if (roll->root->pmf)
        return made(pmf, shared(roll->root->pmf));
    return isinf(variable->range.low) || !is_whole(variable->step)
               ? ATTEMPT_UNSUITED
               : made(pmf, least_rows(truncated, variable, count, false, evaluator));
}

/* The window starts at an end of the variable if it has one, and grows until it has some row. */
struct pmf *dice_phase_type_truncated(struct coupling *coupling, const struct phase_type *roll,
                                      struct evaluator *evaluator) {
    const struct variable *variable = roll->root->variable;
    const struct range ends = variable->range;
    const double centre = isfinite(ends.low) ? ends.low : isfinite(ends.high) ? ends.high : 0;
    struct variable *part = NULL;
    struct dist *rows = NULL;
    mpq_t mass, whole;
    mpq_inits(mass, whole, NULL);
    bool ok = dice_raw_sums(&whole, variable, 0, &evaluator->work);
    for (uint64_t reach = evaluator->truncation.reach;
         ok && !(part && part->classes.live[CHAIN_START]); reach *= 2) {
        dice_variable_free(part, evaluator);
        const enum attempt result =
            restricted(&part, variable,
                       (struct range){centre - (double)reach, centre + (double)reach}, evaluator);
        ok = result == ATTEMPT_DONE ||
             (result == ATTEMPT_UNSUITED && FAULT(evaluator, NULL,
                                                  "this roll can gain and lose without limit, so "
                                                  "it has no table; ask for --mean or --variance"));
    }
    if (ok)
        rows = least_rewards(mass, &(bool){false}, part, 0, 0, &evaluator->work);
    mpq_sub(mass, whole, mass);
    if (rows)
        dice_note_tail(log2_of_fraction(whole) - log2_of_fraction(mass), evaluator);
    const struct range step = dice_range_of_number(variable->step);
    *coupling = dice_coupling_loosened(dice_coupling_within(
        dice_range_apply(ends, OP_MULTIPLY, step),
        bits_of(mpq_denref(variable->step)) <= 32 ? get_u64(mpq_denref(variable->step)) : 0));
    coupling->norm = dice_norm_product(
        (struct norm){(double)dice_chain_norm_bits(&variable->classes), .degree = 1},
        dice_norm_up_to(step.high));
    coupling->truncations = UNIT_NORM;
    struct pmf *pmf = pmf_of_rewards(rows, variable->step, whole, evaluator);
    mpq_clears(mass, whole, NULL);
    dice_variable_free(part, evaluator);
    return pmf;
}

enum attempt dice_phase_type_table(struct pmf **pmf, const struct node *node,
                                   struct evaluator *evaluator) {
    struct phase_type *roll = NULL;
    enum attempt result = dice_phase_type_of(&roll, node, evaluator);
    if (roll)
        result = roll->root->pmf ? made(pmf, shared(roll->root->pmf)) : ATTEMPT_UNSUITED;
    dice_phase_type_free(roll, evaluator);
    return result;
}

/* ---- Moments and ends. ---- */

enum attempt dice_phase_type_moments(struct moments *moments, const struct phase_type *roll,
                                     unsigned order, struct evaluator *evaluator) {
    const struct variable *variable = roll->root->variable;
    if (roll->root->pmf)
        return dice_moments_of_pmf(moments, shared(roll->root->pmf), order, evaluator);
    for (int side = 0; side < 2; side++) {
        const double end = side ? variable->range.high : variable->range.low;
        moments->has_end[side] = isfinite(end);
        set_whole(moments->ends[side], isfinite(end) ? (int64_t)end : 0);
        mpq_mul(moments->ends[side], moments->ends[side], variable->step);
    }
    moments->whole = is_whole(variable->step);
    return done_if(dice_raw_sums(moments->raw.of, variable, order, &evaluator->work));
}

enum attempt dice_moments_by_chains(struct moments *moments, unsigned *infinite,
                                    const struct node *node, unsigned order,
                                    struct evaluator *evaluator) {
    struct phase_type *roll = NULL;
    enum attempt result = open_session(&roll, node, true, evaluator);
    *infinite = 0;
    if (roll && !roll->root->pieces) {
        result = dice_phase_type_moments(moments, roll, order, evaluator);
    } else if (roll) {
        moments->whole = moments->has_end[0] = moments->has_end[1] = false;
        for (unsigned k = 0; k <= order; k++)
            mpq_set_ui(moments->raw.of[k], 0, 1);
        for (size_t i = 0; result == ATTEMPT_DONE && i < roll->root->piece_count; i++)
            result = dice_add_piece_moments(moments->raw.of, order, infinite,
                                            &roll->root->pieces[i], evaluator);
    }
    dice_phase_type_free(roll, evaluator);
    return result;
}

enum attempt dice_is_possible(bool *possible, const struct node *node,
                              struct evaluator *evaluator) {
    struct phase_type *roll = NULL;
    const enum attempt result = dice_phase_type_of(&roll, node, evaluator);
    *possible = !roll || !roll->root->pmf || roll->root->pmf->dist->length > 0;
    dice_phase_type_free(roll, evaluator);
    return result;
}
