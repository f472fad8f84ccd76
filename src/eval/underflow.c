#include "eval/underflow.h"

#include <float.h>

#include "eval/lattice.h"
#include "eval/parts.h"
#include "eval/terms.h"
#include "number/environment.h"
#include "roll/rows.h"

/* The first table to underflow may cost a second try, so it has to save more. */
static bool underflows(double total_bits, const struct evaluator *evaluator) {
    const struct truncation *truncation = &evaluator->truncation;
    return can_round_to(evaluator->work.bits) && truncation->underflow_bits > 0 &&
           total_bits > 4 * truncation->underflow_bits &&
           (total_bits > LONG_WEIGHT_BITS || truncation->saved_bytes > 0);
}

enum { SKIPPED_BITS = 8, FEWEST_IDLE_BITS = 256 };

static uint64_t precision_of(const struct work *work) {
    return work->bits + SPARE_UNDERFLOW_BITS;
}

/* Of a total in which each of so many weights may be off by 1. */
static uint64_t total_bits_for(double rows, const struct evaluator *evaluator) {
    return precision_of(&evaluator->work) +
           (uint64_t)(evaluator->truncation.underflow_bits + log2(rows + 2) + 3);
}

static void note_error(double error, struct work *work) {
    dice_work_round(work, error + ldexp(1, -(int)precision_of(work)));
}

/* For a pmf, which may be NULL, whose total would otherwise have had so many bits. */
static struct pmf *note_saving(struct pmf *pmf, double full_bits, struct evaluator *evaluator) {
    if (!pmf)
        return NULL;
    double *saved = &evaluator->truncation.saved_bytes;
    pmf->cut_bits = fmin(fmax(full_bits - bits_of(pmf->dist->total), 1), DBL_MAX);
    *saved = fmax(*saved, table_bytes((double)pmf->dist->length, pmf->cut_bits / 2));
    return pmf;
}

/* Each of the outcomes from `low` on has a weight of 1, to start with. */
static struct dist *least_weights(size_t length, int64_t low, uint64_t stride) {
    mpz_t *weights = dice_integers_new(length);
    for (size_t i = 0; i < length; i++)
        mpz_set_ui(weights[i], 1);
    return dice_dist_of_dense(weights, length, low, stride);
}

/* Takes the number, and leaves it changed. */
static void set_weight(struct dist *rows, size_t row, mpz_t weight) {
    mpz_add(rows->total, rows->total, weight);
    mpz_swap(rows->weights[row], weight);
    mpz_sub(rows->total, rows->total, weight);
}

static bool has_no_gaps(const struct dist *rows) {
    return dist_width(rows, 1) == (double)rows->length;
}

/* ---- Any table. ---- */

/* Takes over the pmf, and divides its weights by 2^shift, rounding up. */
static struct pmf *cut_weights(struct pmf *pmf, double shift, struct evaluator *evaluator) {
    const struct dist *rows = pmf->dist;
    const double length = (double)rows->length;
    const double bits = bits_of(rows->total) - shift;
    if (!dice_work_charge(&evaluator->work, table_seconds(length, bits), table_bytes(length, bits)))
        return succeeding(pmf, NULL, evaluator);
    struct dist *cut = dice_dist_new(rows->length);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = 0; i < rows->length; i++) {
        mpz_cdiv_q_2exp(weight, rows->weights[i], to_ulong(shift));
        dice_dist_push(cut, rows->outcomes[i], weight);
    }
    mpz_clear(weight);
    note_error(0, &evaluator->work);
    struct pmf *shorter = (pmf->boxed ? dice_pmf_of_boxes : dice_pmf_of_numbers)(cut, evaluator);
    shorter->cut_bits = pmf->cut_bits;
    return succeeding(pmf, dice_pmf_keeping(shorter, pmf->kept, evaluator), evaluator);
}

struct pmf *dice_underflow(struct pmf *pmf, struct evaluator *evaluator) {
    if (!pmf || !underflows(bits_of(pmf->dist->total), evaluator))
        return pmf;
    const double bits = bits_of(pmf->dist->total);
    const double full_bits = pmf->cut_bits + bits;
    const double shift = bits - (double)total_bits_for((double)pmf->dist->length, evaluator);
    return shift > 0 ? note_saving(cut_weights(pmf, shift, evaluator), full_bits, evaluator) : pmf;
}

uint64_t dice_cut_bits_for(double full_bits, const struct evaluator *evaluator) {
    return underflows(full_bits, evaluator) ? total_bits_for((double)INT64_MAX, evaluator) : 0;
}

/* Such a kernel leaves the greatest weight so many bits. */
struct pmf *dice_note_cut(struct pmf *pmf, double full_bits, struct evaluator *evaluator) {
    const uint64_t bits = dice_cut_bits_for(full_bits, evaluator);
    if (!pmf || bits == 0 ||
        bits_of(pmf->dist->total) > (double)bits + log2((double)pmf->dist->length) + 2)
        return pmf;
    note_error(0, &evaluator->work);
    return note_saving(pmf, full_bits, evaluator);
}

struct pmf *dice_drop_idle_bits(struct pmf *pmf, struct evaluator *evaluator) {
    if (!pmf || !can_round_to(evaluator->work.bits))
        return pmf;
    double least = INFINITY;
    for (size_t i = 0; i < pmf->dist->length; i++)
        least = fmin(least, bits_of(pmf->dist->weights[i]));
    const double shift = least - (double)precision_of(&evaluator->work) - 1;
    return shift > FEWEST_IDLE_BITS && isfinite(shift) ? cut_weights(pmf, shift, evaluator) : pmf;
}

/* ---- Sums of two tables. ---- */

bool dice_can_skip_tails(const struct pmf *a, const struct pmf *b,
                         const struct evaluator *evaluator) {
    return a->cut_bits + b->cut_bits > 0 && underflows(INFINITY, evaluator) &&
           min_size(a->dist->length, b->dist->length) > SHORT_TABLE_ROWS &&
           bits_of(a->dist->total) + bits_of(b->dist->total) >
               (double)total_bits_for((double)(a->dist->length + b->dist->length), evaluator) &&
           has_no_gaps(a->dist) && has_no_gaps(b->dist);
}

/* A copy without the rows at either end that have a chance below 2^-bits. */
static struct dist *without_tails(const struct dist *rows, uint64_t bits) {
    const double least = bits_of(rows->total) - (double)bits - 1;
    size_t first = 0;
    size_t end = rows->length;
    while (bits_of(rows->weights[first]) <= least)
        first++;
    while (bits_of(rows->weights[end - 1]) <= least)
        end--;
    struct dist *likely = dice_dist_new(end - first);
    mpz_t weight;
    mpz_init(weight);
    for (size_t i = first; i < end; i++) {
        mpz_set(weight, rows->weights[i]);
        dice_dist_push(likely, rows->outcomes[i], weight);
    }
    mpz_clear(weight);
    return likely;
}

struct dist *dice_add_likely_rows(const struct dist *a, enum operation op, const struct dist *b,
                                  struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const size_t length = a->length + b->length - 1;
    if (!dice_work_charge(work, table_seconds((double)length, 64), table_bytes((double)length, 64)))
        return NULL;
    /* A weight of 1 in a table that has been cut is within this. */
    const uint64_t bits = total_bits_for((double)length, evaluator) - SKIPPED_BITS;
    struct dist *left = without_tails(a, bits);
    struct dist *right = without_tails(b, bits);
    struct dist *likely =
        replacing(left, replacing(right, dice_dist_combine(left, op, right, work)));
    if (!likely)
        return NULL;
    const int64_t low = dist_min(a) + (op == OP_ADD ? dist_min(b) : -dist_max(b));
    struct dist *rows = least_weights(length, low, 1);
    for (size_t i = 0; i < likely->length; i++)
        set_weight(rows, to_size(distance(low, likely->outcomes[i])), likely->weights[i]);
    note_error(ldexp(1, SKIPPED_BITS + 1 - (int)precision_of(work)), work);
    return replacing(likely, rows);
}

/* ---- Long sums. ---- */

/* The sums beyond it have a chance of at most 2^-bits on each side. */
static bool find_window(struct event *window, const dice_roll *roll, uint64_t bits,
                        dice_context *context) {
    mpq_t level;
    mpq_init(level);
    mpq_set_ui(level, 1, 1);
    mpq_div_2exp(level, level, to_ulong(bits));
    *window = event_between(roll->min, roll->max);
    bool ok = dice_quantile_sum(&window->low, roll, level, context);
    mpz_sub_ui(mpq_numref(level), mpq_denref(level), 1);
    ok = ok && dice_quantile_sum(&window->high, roll, level, context);
    mpq_clear(level);
    return ok;
}

/* Sets the weights of the plan's rows, out of 2^bits, and `error` to their greatest. */
static bool weigh_window(struct dist *table, double *error, const struct row_plan *plan,
                         uint64_t bits, dice_context *context) {
    dice_rows *rows = NULL;
    if (!dice_rows_start(&rows, plan, context))
        return false;
    struct row row;
    struct interval chance;
    dice_row_init(&row, plan);
    dice_interval_init(&chance, plan->bits);
    mpz_t weight;
    mpz_init(weight);
    bool ok = true;
    for (int64_t sum = 0; dice_rows_peek(&sum, rows) && (ok = dice_rows_take(&row, sum, rows));) {
        dice_row_bounds(&chance, &row);
        *error = fmax(*error, dice_interval_relative_width(&chance));
        mpfr_mul_2ui(chance.high, chance.high, to_ulong(bits), MPFR_RNDU);
        mpfr_get_z(weight, chance.high, MPFR_RNDU);
        set_weight(table, to_size(steps_to(plan->roll, sum)), weight);
    }
    mpz_clear(weight);
    dice_interval_clear(&chance);
    dice_row_clear(&row);
    dice_rows_free(rows);
    return ok;
}

/* For a roll that can have each of its sums. */
static struct dist *likely_rows(const dice_roll *roll, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    dice_context *context = work->context;
    const double length = (double)steps_to(roll, roll->max) + 1;
    const uint64_t bits = total_bits_for(length, evaluator);
    struct event window;
    struct row_plan plan;
    if (!dice_work_charge(work, table_seconds(length, 64), table_bytes(length, 64)) ||
        !find_window(&window, roll, bits, context) ||
        !dice_rows_plan_window(&plan, roll, window, DICE_EXACTLY, ROW_BOUNDED,
                               to_long(precision_of(work) + SPARE_ROW_BITS), context) ||
        !dice_work_charge(work, plan.cost.seconds, plan.cost.memory))
        return NULL;
    plan.serial = true;
    struct dist *rows = least_weights(to_size(length), roll->min, roll->spacing);
    double error = 0;
    const struct environment host = enter_mpfr();
    const bool ok = weigh_window(rows, &error, &plan, bits, context);
    leave_mpfr(host);
    note_error(error, work);
    return ok ? rows : replacing(rows, NULL);
}

/* Takes over the rows, which may be NULL. */
static struct pmf *pmf_of_sums(struct dist *rows, const dice_roll *roll,
                               struct evaluator *evaluator) {
    if (!roll->scale)
        return dice_pmf_of_numbers(rows, evaluator);
    const struct lattice lattice = {{*roll->scale->offset}, {*roll->scale->step}};
    return dice_lattice_values(&lattice, rows, evaluator);
}

static bool has_every_sum(const struct terms *terms) {
    bool has = true;
    for (const struct summand *term = terms->each; has && term < terms->each + terms->count; term++)
        has = mpz_cmpabs(mpq_numref(term->scale), mpq_numref(terms->each->scale)) == 0 &&
              mpz_cmp(mpq_denref(term->scale), mpq_denref(terms->each->scale)) == 0 &&
              (!term->die || has_no_gaps(term->die->dist));
    return has;
}

bool dice_sum_may_underflow(const struct node *node, const struct evaluator *evaluator) {
    return underflows(INFINITY, evaluator) && !node->is_throw && node->kind != NODE_CALL &&
           node->kind != NODE_LET && !is_comparing(node) && !is_open(node, evaluator) &&
           evaluator->visiting != VISIT_ALL && dice_may_be_long(node);
}

/* Whether it is worth evaluating the node's dice, each of which may have some bits. */
static enum attempt has_many_copies(const struct node *node, struct evaluator *evaluator) {
    struct terms terms;
    const enum attempt result = dice_terms_of(&terms, node, LISTED_TERMS, evaluator);
    bool has =
        result == ATTEMPT_DONE && underflows(USUAL_DIE_BITS * dice_terms_bits(&terms), evaluator);
    for (size_t i = 0; has && i < terms.count; i++)
        has = !terms.each[i].part || terms.each[i].count >= MANY_COPIES;
    dice_terms_free(&terms, evaluator);
    return result == ATTEMPT_DONE ? suited_if(has) : result;
}

enum attempt dice_evaluate_likely_sums(struct pmf **pmf, const struct node *node,
                                       struct evaluator *evaluator) {
    enum attempt result = has_many_copies(node, evaluator);
    if (result != ATTEMPT_DONE)
        return result;
    struct terms terms;
    dice_roll *roll = NULL;
    result = dice_terms_of(&terms, node, ANY_TERMS, evaluator);
    if (result == ATTEMPT_DONE)
        result = underflows(dice_terms_bits(&terms), evaluator) && has_every_sum(&terms)
                     ? dice_roll_of_terms(&roll, &terms, node, NEED_DECIMALS, evaluator)
                     : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        result = made(pmf, note_saving(pmf_of_sums(likely_rows(roll, evaluator), roll, evaluator),
                                       dice_terms_bits(&terms), evaluator));
    dice_roll_free(roll);
    dice_terms_free(&terms, evaluator);
    return result;
}
