/* A sum of many exploding dice has a long chain, but its generating function gives a short
 * recurrence. Let P(z) have the weights of the faces that stop, and Q(z) be the die's total less
 * those that go on. The sum of n dice has f = (P/Q)^n, so P Q f' = n (P' Q - P Q') f. */
#include "phase/sums.h"

#include "eval/parts.h"
#include "markov/outcomes.h"

/* Fewer dice are as quick by their chain, and a die with a wider range has a long recurrence. */
enum { LONG_SUM = 3, MOST_ORDER = 4096 };

/* The recurrence keeps all its rows, so it is not used for more bits than this. */
#define MOST_RECURRENCE_BITS 1e9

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
                                   bool yields, struct evaluator *evaluator) {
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
        const double seconds = terms * addmul_seconds(bits, 2 * faces + 32);
        const double chain_steps = count * (double)n * (double)(last->length + again->length);
        if (count * bits < MOST_RECURRENCE_BITS &&
            !(yields && dice_rounded_rows_seconds(chain_steps, evaluator->work.bits) < seconds))
            result = done_if(dice_work_charge(&evaluator->work, seconds, table_bytes(count, bits)));
        if (result == ATTEMPT_DONE)
            *rows = sum_by_recurrence(n, last, again, order, to_size(count));
    }
    dice_pmf_release(parts[0], evaluator);
    dice_pmf_release(parts[1], evaluator);
    return result;
}
