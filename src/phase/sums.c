/* Sums of many exploding dice, whose tails are negligible long before each die's is. A long sum has
 * a long chain, but its generating function gives a short recurrence. */
#include "phase/sums.h"

#include "eval/parts.h"
#include "eval/truncate.h"
#include "phase/phase.h"
#include "truncation/analysis.h"

/* Fewer dice are as quick by their chain, and a die with a wider range has a long recurrence. */
enum { LONG_SUM = 3, MOST_ORDER = 4096 };

/* The recurrence keeps all its rows, so it is not used for more bits than this. */
#define MOST_RECURRENCE_BITS 1e9

/* A sum with more faces in all is quicker left to its generating function than as a table. */
enum { MOST_TABULATED_FACES = 1000 };

/* ---- Long sums. ----
 *
 * Let P(z) have the weights of the faces that stop, and Q(z) be the die's total less those that go
 * on. The sum of n dice has the generating function f = (P/Q)^n, so P Q f' = n (P' Q - P Q') f. */

int64_t dice_exploding_dice_in(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind != NODE_TOTAL || node->operands[0]->kind != NODE_COPIES)
        return 0;
    const struct node *count = node->operands[0]->operands[0];
    const struct node *die = node->operands[0]->operands[1];
    const bool suits = count->kind == NODE_NUMBER && die->kind == NODE_EXPLODE &&
                       must_stop(die, evaluator) && !die->explosion.penetrates &&
                       !is_open(die->operands[0], evaluator);
    return suits ? count->number : 0;
}

bool dice_is_long_sum(const struct node *node, const struct evaluator *evaluator) {
    return dice_exploding_dice_in(node, evaluator) >= LONG_SUM;
}

/* The coefficients of P Q and of z n (P' Q - P Q'), with P counted from its least face. */
static void find_recurrence(mpz_t *left, mpz_t *right, int64_t n, const struct dist *last,
                            const struct dist *again) {
    mpz_t term, factor;
    mpz_inits(term, factor, NULL);
    for (size_t i = 0; i < last->length; i++) {
        const int64_t p = last->outcomes[i] - dist_min(last);
        for (size_t j = 0; j <= again->length; j++) {
            const int64_t q = j == 0 ? 0 : again->outcomes[j - 1];
            if (j == 0)
                mpz_add(term, last->total, again->total);
            else
                mpz_neg(term, again->weights[j - 1]);
            mpz_mul(term, term, last->weights[i]);
            mpz_add(left[p + q], left[p + q], term);
            set_i64(factor, n * (p - q));
            mpz_addmul(right[p + q], term, factor);
        }
    }
    mpz_clears(term, factor, NULL);
}

/* So many rows from the least, and one for the rest. They are whole over a total that allows for
 * the most explosions that fit. */
static struct dist *sum_by_recurrence(int64_t n, const struct dist *last, const struct dist *again,
                                      size_t order, size_t count) {
    mpz_t *left = dice_integers_new(order + 1);
    mpz_t *right = dice_integers_new(order + 1);
    mpz_t *rows = dice_integers_new(count + 1);
    mpz_t total, factor;
    mpz_inits(total, factor, NULL);
    find_recurrence(left, right, n, last, again);
    mpz_add(total, last->total, again->total);
    dice_power(factor, total, count / (uint64_t)dist_min(again));
    dice_power(rows[0], last->weights[0], (uint64_t)n);
    mpz_mul(rows[0], rows[0], factor);
    dice_power(rows[count], total, (uint64_t)n);
    mpz_mul(rows[count], rows[count], factor);
    for (size_t k = 0; k < count; k++) {
        for (size_t back = 1; back <= order && back <= k; back++) {
            mpz_set(factor, right[back]);
            mpz_submul_ui(factor, left[back], to_ulong(k - back));
            mpz_addmul(rows[k], rows[k - back], factor);
        }
        mpz_mul_ui(factor, left[0], to_ulong(k));
        if (k > 0)
            mpz_divexact(rows[k], rows[k], factor);
        mpz_sub(rows[count], rows[count], rows[k]);
    }
    mpz_clears(total, factor, NULL);
    dice_integers_free(left, order + 1);
    dice_integers_free(right, order + 1);
    return dice_dist_of_dense(rows, count + 1, n * dist_min(last), 1);
}

enum attempt dice_rows_of_long_sum(struct dist **rows, const struct node *copies, int64_t size,
                                   struct evaluator *evaluator) {
    const int64_t n = copies->operands[0]->number;
    struct pmf *parts[2];
    if (!dice_explosion_pmfs(&parts[0], &parts[1], copies->operands[1], evaluator))
        return ATTEMPT_FAILED;
    const struct dist *last = parts[0]->dist;
    const struct dist *again = parts[1]->dist;
    enum attempt result = ATTEMPT_UNSUITED;
    if (!parts[0]->boxed && !parts[1]->boxed && again->length > 0 && dist_min(again) > 0 &&
        dist_min(last) >= 0 && max_i64(dist_max(last), dist_max(again)) < MOST_ORDER &&
        n < MOST_WINDOW) {
        const size_t order = to_size(dist_max(last) - dist_min(last) + dist_max(again));
        const double count = fmax((double)(size + 1 - n * dist_min(last)), 1);
        const double faces = fmax(dist_bits(last), dist_bits(again)) + 1;
        const double bits = ((double)n + count / (double)dist_min(again)) * faces;
        const double terms =
            count * (double)(order + 3) + (double)last->length * (double)again->length;
        if (count * bits < MOST_RECURRENCE_BITS)
            result = done_if(dice_work_charge(&evaluator->work,
                                              terms * addmul_seconds(bits, 2 * faces + 32),
                                              table_bytes(count, bits)));
        if (result == ATTEMPT_DONE)
            *rows = sum_by_recurrence(n, last, again, order, to_size(count));
    }
    dice_pmf_release(parts[0], evaluator);
    dice_pmf_release(parts[1], evaluator);
    return result;
}

/* ---- Truncating a sum as a whole. ----
 *
 * The sum of n truncated dice reaches n times as far as one, but its tail is negligible much
 * sooner. It is cut within the mismatch of their coupling, so all that this claims still holds. */

/* Whether the node keeps some of a fixed number of unbounded dice. */
static bool is_kept_sum(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind != NODE_TOTAL || node->operands[0]->kind != NODE_KEEP || node->need_count > 0)
        return false;
    const struct node *copies = node->operands[0]->operands[0];
    return copies->kind == NODE_COPIES && !copies->operands[0]->random &&
           !explodes_apart(copies->operands[1]) && is_open(copies, evaluator) &&
           dice_reads_independent_dice(node, evaluator);
}

bool dice_is_short_tailed_sum(const struct node *node, const struct evaluator *evaluator) {
    if (evaluator->truncation.bits == 0 || evaluator->model->root->recursive)
        return false;
    if (!dice_is_long_sum(node, evaluator))
        return is_kept_sum(node, evaluator);
    const struct node *copies = node->operands[0];
    const struct node *die = copies->operands[1]->operands[0];
    return die->kind == NODE_DIE && die->operands[0]->kind == NODE_NUMBER &&
           (double)die->operands[0]->number * (double)copies->operands[0]->number <=
               MOST_TABULATED_FACES;
}

/* Moves the weight of the last rows to the first that is at least `least` and leaves a tail below
 * 2^-bits. False if the row for the rest comes first. */
static bool fold_tail(struct dist *rows, double least, double bits) {
    size_t last = rows->length - 1;
    while (last > 0 && (double)rows->outcomes[last - 1] >= least &&
           log2_of(rows->total) - log2_of(rows->weights[last]) >= bits) {
        mpz_add(rows->weights[last - 1], rows->weights[last - 1], rows->weights[last]);
        mpz_clear(rows->weights[last--]);
    }
    const bool folded = last + 1 < rows->length;
    rows->length = last + 1;
    return folded;
}

/* The kernel may have had no use for the size, and then the rows are `whole`. */
static enum attempt rows_of_kept_sum(struct dist **rows, bool *whole, const struct node *node,
                                     int64_t size, struct evaluator *evaluator) {
    struct pmf *pmf = NULL;
    enum attempt result = dice_kept_sum(&pmf, node, size + 1, evaluator);
    if (result == ATTEMPT_DONE && pmf->boxed)
        result = ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE) {
        *rows = dice_dist_copy(pmf->dist);
        *whole = dist_max(*rows) != size + 1;
    }
    dice_pmf_release(pmf, evaluator);
    return result;
}

enum attempt dice_truncate_sum(struct pmf **pmf, const struct node *node,
                               struct evaluator *evaluator) {
    struct coupling coupling;
    if (!dice_analyse(&coupling, NULL, node, evaluator))
        return ATTEMPT_FAILED;
    const bool keeps = !dice_is_long_sum(node, evaluator);
    if (keeps &&
        (coupling.mismatch.high < INFINITY || coupling.range.low < 0 || coupling.denominator != 1))
        return ATTEMPT_UNSUITED;
    const double bits = evaluator->truncation.bits;
    const double least = coupling.mismatch.low;
    const double error = evaluator->work.error;
    struct dist *rows = NULL;
    bool whole = false;
    enum attempt result = ATTEMPT_DONE;
    /* A first guess. One far die is the likeliest way for a kept sum to be large. */
    const struct node *count = keeps ? node->operands[0]->operands[0]->operands[0] : NULL;
    const double guess = count && count->kind == NODE_NUMBER
                             ? 1.25 * least + 4 * (double)count->number
                             : 2 * fabs(least);
    int64_t size = (int64_t)fmin(guess, MOST_WINDOW) + MOST_TABULATED_FACES / 8;
    for (; result == ATTEMPT_DONE && !(rows && (fold_tail(rows, least, bits) || whole));
         size += keeps ? size / 2 : size) {
        rows = replacing(rows, NULL);
        evaluator->work.error = error;
        result = keeps ? rows_of_kept_sum(&rows, &whole, node, size, evaluator)
                 : size < INT64_C(16) * MOST_TABULATED_FACES
                     ? dice_rows_of_long_sum(&rows, node->operands[0], size, evaluator)
                     : ATTEMPT_UNSUITED;
    }
    if (result != ATTEMPT_DONE)
        return result;
    dice_note_tail(bits, evaluator);
    evaluator->work.uneven = true;
    return made(pmf, dice_pmf_of_numbers(rows, evaluator));
}

bool dice_joins_short_tailed_sums(const struct node *node, const struct evaluator *evaluator) {
    bool joins = node->kind == NODE_CHAIN;
    for (size_t i = 0; joins && i < node->count; i++)
        joins =
            !node->operands[i]->random || dice_is_short_tailed_sum(node->operands[i], evaluator);
    return joins && is_open(node, evaluator);
}
