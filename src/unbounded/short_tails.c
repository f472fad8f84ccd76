/* The sum of n truncated dice reaches n times as far as one, but its tails are negligible much
 * sooner. They are folded within the mismatch of the dice's coupling, so all that this claims still
 * holds. A fold moves no sum past 0, so the norm holds too. */
#include "unbounded/short_tails.h"

#include "eval/parts.h"
#include "eval/truncate.h"
#include "phase/sums.h"
#include "truncation/analysis.h"
#include "unbounded/tuning.h"

/* Fewer dice gain nothing. A sum with more faces in all is quicker left to its generating function
 * than as a table, where there is that choice. */
enum { FEWEST_DICE = 3, MOST_TABULATED_FACES = 1000 };

/* Moves the weight of the last rows to the first that is at least `least` and leaves a tail below
 * 2^-bits. False if that moves nothing. */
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

/* ---- By squaring, with a fold after each step. ---- */

struct power {
    struct pmf *die;
    uint64_t count;
    struct range mismatch;
};

/* A tidy_fn. A sum of so many dice is met at most count / dice times in a play, so all the folds
 * together are less likely than one truncation. */
static struct pmf *fold_tails(struct pmf *sum, uint64_t dice, const void *data,
                              struct evaluator *evaluator) {
    const struct power *power = data;
    const struct dist *die = power->die->dist;
    struct work *work = &evaluator->work;
    struct dist *rows = dice_dist_copy(sum->dist);
    const double others = (double)(power->count - dice);
    const double bits = evaluator->truncation.bits + log2((double)power->count) + 4;
    if (power->mismatch.high == INFINITY)
        fold_tail(rows, fmax(0, power->mismatch.low - others * (double)dist_min(die)), bits);
    if (power->mismatch.low == -INFINITY &&
        (rows = replacing(rows, dice_dist_negate(rows, work)))) {
        fold_tail(rows, fmax(0, others * (double)dist_max(die) - power->mismatch.high), bits);
        rows = replacing(rows, dice_dist_negate(rows, work));
    }
    /* Once they outgrow one die, the rows grow at least as the root of the dice. */
    const double grown = rows ? fmax(0, (double)rows->length - 2 * (double)die->length) : 0;
    if (!dice_work_afford(work, grown * grown * others / (double)dice * FOLDED_PAIR_SECONDS, 0))
        rows = replacing(rows, NULL);
    struct pmf *folded = dice_pmf_of_numbers(rows, evaluator);
    if (folded)
        folded->cut_bits = sum->cut_bits;
    return succeeding(sum, folded, evaluator);
}

static enum attempt truncate_power(struct pmf **pmf, const struct node *reading,
                                   struct range mismatch, struct evaluator *evaluator) {
    const struct node *throw = reading->operands[0];
    struct power power = {.mismatch = mismatch};
    if (!number_of_copies(&power.count, dice_copies_behind(throw), evaluator))
        return ATTEMPT_FAILED;
    if (power.count < FEWEST_DICE || (isfinite(mismatch.low) && isfinite(mismatch.high)) ||
        range_is_empty(mismatch))
        return ATTEMPT_UNSUITED;
    power.die = dice_contribution(reading, throw, evaluator);
    if (!power.die)
        return ATTEMPT_FAILED;
    const struct dist *die = power.die->dist;
    const bool suits =
        !power.die->boxed &&
        (double)power.count * fmax(-(double)dist_min(die), (double)dist_max(die)) < 0x1p52;
    const double rows = (double)power.count;
    if (suits)
        *pmf = dice_work_afford(&evaluator->work, 0, table_bytes(rows, 64))
                   ? dice_pmf_by_squaring(power.die, (struct link){OP_ADD, throw->at}, power.count,
                                          fold_tails, &power, evaluator)
                   : NULL;
    dice_pmf_release(power.die, evaluator);
    return suits ? done_if(*pmf) : ATTEMPT_UNSUITED;
}

/* ---- From the least rows up, by a keep with a ceiling or by a recurrence. ---- */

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

static enum attempt truncate_rows(struct pmf **pmf, const struct node *node,
                                  const struct coupling *coupling, struct evaluator *evaluator) {
    if (coupling->mismatch.high < INFINITY || coupling->range.low < 0 || coupling->denominator != 1)
        return ATTEMPT_UNSUITED;
    const bool keeps = node->operands[0]->kind == NODE_KEEP;
    const double least = coupling->mismatch.low;
    const double error = evaluator->work.error;
    struct dist *rows = NULL;
    bool whole = false;
    enum attempt result = ATTEMPT_DONE;
    /* A first guess. One far die is the likeliest way for such a sum to be large. */
    const struct node *count = (keeps ? node->operands[0] : node)->operands[0]->operands[0];
    const double guess =
        count->kind == NODE_NUMBER ? 1.25 * least + 4 * (double)count->number : 2 * fabs(least);
    for (int64_t size = (int64_t)fmin(guess, MOST_WINDOW) + MOST_TABULATED_FACES / 8;
         result == ATTEMPT_DONE &&
         !(rows && (fold_tail(rows, least, evaluator->truncation.bits) || whole));
         size += size / 2) {
        rows = replacing(rows, NULL);
        evaluator->work.error = error;
        result = keeps ? rows_of_kept_sum(&rows, &whole, node, size, evaluator)
                       : dice_rows_of_long_sum(&rows, node->operands[0], size, false, evaluator);
    }
    return result == ATTEMPT_DONE ? made(pmf, dice_pmf_of_numbers(rows, evaluator)) : result;
}

/* ---- The method. ---- */

/* Whether the node adds up all of a fixed number of dice. */
static bool is_power(const struct node *node) {
    const struct node *copies = node->kind == NODE_TOTAL || node->kind == NODE_COUNT
                                    ? dice_copies_behind(node->operands[0])
                                    : NULL;
    return copies && !copies->operands[0]->random && !node->conditional &&
           (copies->operands[0]->kind != NODE_NUMBER || copies->operands[0]->number >= FEWEST_DICE);
}

static bool is_kept_sum(const struct node *node) {
    if (node->kind != NODE_TOTAL || node->operands[0]->kind != NODE_KEEP || node->need_count > 0)
        return false;
    const struct node *copies = node->operands[0]->operands[0];
    return copies->kind == NODE_COPIES && !copies->operands[0]->random &&
           !explodes_apart(copies->operands[1]);
}

bool dice_is_short_tailed_sum(const struct node *node, const struct evaluator *evaluator) {
    return evaluator->truncation.bits > 0 && !evaluator->model->root->recursive &&
           is_open(node, evaluator) && (is_power(node) || is_kept_sum(node)) &&
           dice_reads_independent_dice(node, evaluator);
}

enum attempt dice_truncate_sum(struct pmf **pmf, const struct node *node,
                               struct evaluator *evaluator) {
    struct coupling coupling;
    if (!dice_analyse(&coupling, NULL, node, evaluator))
        return ATTEMPT_FAILED;
    enum attempt result = !is_power(node) || dice_is_long_sum(node, evaluator)
                              ? truncate_rows(pmf, node, &coupling, evaluator)
                              : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED && is_power(node))
        result = truncate_power(pmf, node, coupling.mismatch, evaluator);
    if (result == ATTEMPT_DONE) {
        dice_note_tail(evaluator->truncation.bits, evaluator);
        evaluator->work.uneven = true;
    }
    return result;
}

static bool has_few_faces(const struct node *copies) {
    const struct node *count = copies->operands[0];
    const struct node *explode = copies->operands[1];
    const struct node *die = explode->kind == NODE_EXPLODE ? explode->operands[0] : explode;
    return count->kind == NODE_NUMBER && die->kind == NODE_DIE &&
           die->operands[0]->kind == NODE_NUMBER &&
           (double)die->operands[0]->number * (double)count->number <= MOST_TABULATED_FACES;
}

bool dice_joins_short_tailed_sums(const struct node *node, const struct evaluator *evaluator) {
    bool joins = node->kind == NODE_CHAIN;
    for (size_t i = 0; joins && i < node->count; i++) {
        const struct node *sum = node->operands[i];
        joins = !sum->random ||
                (dice_is_short_tailed_sum(sum, evaluator) &&
                 (!is_power(sum) || has_few_faces(dice_copies_behind(sum->operands[0]))));
    }
    return joins && is_open(node, evaluator);
}
