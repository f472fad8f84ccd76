/* The rows of a roll up to some size, from those of its parts. A product of unbounded rolls is of
 * no phase type, but its small outcomes need only the pairs that stay small. So it is with an
 * unbounded number of dice with unbounded sides. */
#include "eval/parts.h"
#include "model/edit.h"
#include "phase/phase.h"
#include "phase/sums.h"

struct window {
    int64_t size;
    bool untruncated;
    struct evaluator *evaluator;
};

/* ---- Products. ---- */

/* The weights of the negative rows, and of the positive ones. */
static void weigh_sides(mpz_t sides[2], const struct dist *rows) {
    for (size_t i = 0; i < rows->length; i++)
        if (rows->outcomes[i] != 0)
            mpz_add(sides[rows->outcomes[i] > 0], sides[rows->outcomes[i] > 0], rows->weights[i]);
}

/* The rows of `b` whose product with a factor is within the size; `last` is the one after. */
static size_t partners_of(size_t *last, int64_t factor, const struct dist *b, int64_t size) {
    const int64_t most = factor == 0 ? size + 1 : size / (int64_t)magnitude(factor);
    *last = dice_dist_rows_below(b, most + 1);
    return dice_dist_rows_below(b, -most);
}

/* Each row beyond the size has what the others lack of all the products with its sign. */
static struct dist *with_far_products(struct dist *near, const struct dist *a, const struct dist *b,
                                      int64_t size) {
    mpz_t *sides = dice_integers_new(6);
    weigh_sides(&sides[0], a);
    weigh_sides(&sides[2], b);
    weigh_sides(&sides[4], near);
    for (int side = 0; side < 2; side++) {
        mpz_neg(sides[4 + side], sides[4 + side]);
        mpz_addmul(sides[4 + side], sides[0], sides[3 - side]);
        mpz_addmul(sides[4 + side], sides[1], sides[2 + side]);
    }
    struct dist *all = dice_dist_new(near->length + 2);
    dice_dist_push(all, -size - 1, sides[4]);
    for (size_t i = 0; i < near->length; i++)
        dice_dist_push(all, near->outcomes[i], near->weights[i]);
    dice_dist_push(all, size + 1, sides[5]);
    dice_integers_free(sides, 6);
    return replacing(near, all);
}

static struct dist *product_up_to(const struct dist *a, const struct dist *b, int64_t size,
                                  struct work *work) {
    double pairs = 0;
    size_t last = 0;
    for (size_t i = 0; i < a->length; i++) {
        const size_t first = partners_of(&last, a->outcomes[i], b, size);
        pairs += (double)(last - first);
    }
    const double rows = fmin(pairs, 2 * (double)size + 1);
    if (!dice_work_charge(
            work, pairs * (tally_seconds(rows) + addmul_seconds(dist_bits(a), dist_bits(b))),
            table_bytes(rows, dist_bits(a) + dist_bits(b))))
        return NULL;
    /* An array is quicker than a hash table, where it is not much larger. */
    const int64_t low = dist_min(a) < 0 || dist_min(b) < 0 ? -size : 0;
    const size_t width = to_size(size - low + 1);
    mpz_t *dense = (double)width < 2 * pairs ? dice_integers_new(width) : NULL;
    struct tally tally = {0};
    for (size_t i = 0; i < a->length; i++) {
        for (size_t j = partners_of(&last, a->outcomes[i], b, size); j < last; j++) {
            const int64_t product = a->outcomes[i] * b->outcomes[j];
            mpz_addmul(dense ? dense[product - low] : dice_tally_at(&tally, product), a->weights[i],
                       b->weights[j]);
        }
    }
    return with_far_products(
        dense ? dice_dist_of_dense(dense, width, low, 1) : dice_tally_finish(&tally), a, b, size);
}

/* ---- Any node. ---- */

static bool adds_and_multiplies(const struct node *node) {
    for (size_t i = 1; node->kind == NODE_CHAIN && i < node->count; i++)
        if (node->links[i].op != OP_MULTIPLY && node->links[i].op != OP_ADD)
            return false;
    return node->kind == NODE_CHAIN && !node->conditional && !node->recursive;
}

bool dice_has_long_sum(const struct node *node, const struct evaluator *evaluator) {
    bool has = dice_is_long_sum(node, evaluator);
    for (size_t i = 0; !has && i < node->count && adds_and_multiplies(node); i++)
        has = dice_is_long_sum(node->operands[i], evaluator);
    return has;
}

bool dice_has_product(const struct node *node, const struct evaluator *evaluator) {
    if (node->kind == NODE_PRODUCT) {
        const struct node *copies = node->operands[0];
        return copies->kind == NODE_COPIES && copies->operands[0]->kind == NODE_NUMBER &&
               copies->operands[0]->number > 1 && !explodes_apart(copies->operands[1]) &&
               is_open(copies, evaluator) && !copies->conditional && !copies->recursive;
    }
    if (!adds_and_multiplies(node))
        return false;
    bool has = false;
    bool open = false;
    for (size_t i = 0; !has && i < node->count; i++) {
        const struct node *operand = node->operands[i];
        has = is_open(operand, evaluator) &&
              ((open && node->links[i].op == OP_MULTIPLY) || dice_has_product(operand, evaluator));
        open |= is_open(operand, evaluator);
    }
    return has;
}

/* Whether the node adds up an unbounded number of dice, perhaps within a let. */
static bool repeats_dice(const struct node *node, const struct evaluator *evaluator) {
    if (node->conditional || node->recursive)
        return false;
    if (node->kind == NODE_LET)
        return node->operands[0]->random && !is_read_in_place(node->operands[0]) &&
               repeats_dice(node->operands[1], evaluator);
    return node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES &&
           is_open(node->operands[0]->operands[0], evaluator);
}

bool dice_gains_by_window(const struct node *node, const struct evaluator *evaluator) {
    return dice_has_product(node, evaluator) ||
           (node->kind == NODE_LET && repeats_dice(node, evaluator));
}

bool dice_compares_window(const struct node *node, const struct evaluator *evaluator) {
    if (!is_comparing(node) || stays_open(node, evaluator) || evaluator->visiting == VISIT_ALL)
        return false;
    return is_constant_node(node->operands[node->operands[0]->random]) &&
           dice_gains_by_window(rolled_side(node), evaluator);
}

static int64_t clamped(int64_t outcome, const void *window) {
    const int64_t size = ((const struct window *)window)->size;
    return max_i64(-size - 1, min_i64(outcome, size + 1));
}

/* Takes over the rows, which may be NULL. */
static struct dist *clamp(struct dist *rows, const struct window *window) {
    return !rows || (dist_min(rows) >= -window->size - 1 && dist_max(rows) <= window->size + 1)
               ? rows
               : replacing(rows, dice_dist_map(rows, clamped, window, &window->evaluator->work));
}

static enum attempt rows_of(struct dist **rows, const struct node *node,
                            const struct window *window);

/* A sum needs terms that are never negative. */
static enum attempt combine(struct dist **rows, enum operation op, const struct dist *next,
                            const struct window *window) {
    struct work *work = &window->evaluator->work;
    if (op == OP_ADD && (dist_min(*rows) < 0 || dist_min(next) < 0))
        return ATTEMPT_UNSUITED;
    *rows = replacing(*rows, op == OP_ADD ? clamp(dice_dist_add(*rows, next, work), window)
                                          : product_up_to(*rows, next, window->size, work));
    return done_if(*rows);
}

/* For a chain, or the product of copies. */
static enum attempt rows_of_parts(struct dist **rows, const struct node *node,
                                  const struct window *window) {
    const bool copies = node->kind == NODE_PRODUCT;
    const struct node *const *operands = copies ? node->operands[0]->operands : node->operands;
    const uint64_t count = copies ? (uint64_t)operands[0]->number : node->count;
    enum attempt result = rows_of(rows, operands[copies], window);
    for (uint64_t i = 1; result == ATTEMPT_DONE && i < count; i++) {
        struct dist *next = NULL;
        result = rows_of(&next, operands[copies ? 1 : i], window);
        if (result == ATTEMPT_DONE)
            result = combine(rows, copies ? OP_MULTIPLY : node->links[i].op, next, window);
        dice_dist_free(next);
    }
    return result;
}

static enum attempt rows_of_repeats(struct dist **rows, const struct node *total,
                                    const struct window *window) {
    struct evaluator *evaluator = window->evaluator;
    const struct node *copies = total->operands[0];
    struct pmf *count = dice_evaluate_count(copies->operands[0], evaluator);
    struct pmf *die = count ? dice_contribution(total, copies, evaluator) : NULL;
    struct dist *faces = NULL;
    enum attempt result = !die ? ATTEMPT_FAILED : ATTEMPT_UNSUITED;
    if (die && !die->boxed && dist_min(die->dist) >= 0) {
        faces = clamp(dice_dist_copy(die->dist), window);
        result = faces ? result : ATTEMPT_FAILED;
    }
    /* Horner's rule has a place for every sum, so it suits no wide gaps. */
    if (faces && (double)dist_max(faces) <= SPARSE_GAP * fmax((double)faces->length, SPARSE_GAP) &&
        least_sum(&(int64_t){0}, faces, (uint64_t)dist_max(count->dist))) {
        *rows = dice_dist_horner(faces, count->dist, window->size + 1, &evaluator->work);
        result = done_if(*rows);
    }
    dice_dist_free(faces);
    evaluator->work.uneven = true;
    dice_pmf_release(die, evaluator);
    dice_pmf_release(count, evaluator);
    return result;
}

static enum attempt rows_of_branches(struct dist **rows, const struct node *let,
                                     const struct window *window) {
    struct evaluator *evaluator = window->evaluator;
    struct pmf *values = dice_evaluate_rounded(let->operands[0], evaluator);
    if (!values)
        return ATTEMPT_FAILED;
    const size_t varying = evaluator->varying;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    enum attempt result = ATTEMPT_DONE;
    evaluator->varying += varying < SIZE_MAX;
    for (size_t row = values->dist->length; result == ATTEMPT_DONE && row-- > 0;) {
        struct dist *branch = NULL;
        evaluator->slots[let->slot] = dice_pmf_value(values, row, evaluator);
        result = rows_of(&branch, let->operands[1], window);
        if (result == ATTEMPT_DONE)
            result = done_if(dice_mixture_add(&mixture, values->dist->weights[row],
                                              dice_pmf_of_numbers(branch, evaluator), evaluator));
        else
            dice_dist_free(branch);
    }
    evaluator->varying = varying;
    struct pmf *all = dice_mixture_finish(&mixture, result == ATTEMPT_DONE, evaluator);
    *rows = all ? dice_dist_copy(all->dist) : NULL;
    dice_pmf_release(all, evaluator);
    dice_pmf_release(values, evaluator);
    return result == ATTEMPT_DONE ? done_if(*rows) : result;
}

/* It needs no rows of the rolled side beyond the other. */
static enum attempt rows_of_comparison(struct dist **rows, const struct node *node,
                                       const struct window *outer) {
    struct evaluator *evaluator = outer->evaluator;
    const bool second = node->operands[1]->random;
    struct value bound;
    if (!dice_value_of(&bound, node->operands[!second], evaluator))
        return ATTEMPT_FAILED;
    if (bound.kind != VALUE_INTEGER || (double)magnitude(bound.id) >= MOST_WINDOW)
        return ATTEMPT_UNSUITED;
    const struct window window = {(int64_t)magnitude(bound.id), outer->untruncated, evaluator};
    struct dist *sides[2] = {NULL, NULL};
    sides[!second] = dice_dist_point(bound.id);
    enum attempt result = rows_of(&sides[second], node->operands[second], &window);
    if (result == ATTEMPT_DONE) {
        *rows = dice_dist_combine(sides[0], node->links[1].op, sides[1], &evaluator->work);
        result = done_if(*rows);
    }
    dice_dist_free(sides[0]);
    dice_dist_free(sides[1]);
    return result;
}

static enum attempt rows_of_whole(struct dist **rows, const struct node *node,
                                  const struct window *window) {
    struct evaluator *evaluator = window->evaluator;
    struct phase_type *roll = NULL;
    struct pmf *pmf = NULL;
    struct range mismatches[2];
    enum attempt result = window->untruncated ? dice_phase_type_of(&roll, node, evaluator)
                                              : made(&pmf, dice_evaluate_rounded(node, evaluator));
    if (window->untruncated && result == ATTEMPT_DONE)
        result = dice_phase_type_rows(&pmf, mismatches, roll,
                                      (struct range){(double)-window->size, (double)window->size},
                                      evaluator);
    if (result == ATTEMPT_DONE && (pmf->boxed || pmf->kept))
        result = ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE)
        *rows = dice_dist_copy(pmf->dist);
    dice_pmf_release(pmf, evaluator);
    dice_phase_type_free(roll, evaluator);
    return result;
}

/* The caller frees the rows in any case. */
static enum attempt rows_of(struct dist **rows, const struct node *node,
                            const struct window *window) {
    const struct evaluator *evaluator = window->evaluator;
    if (dice_compares_window(node, evaluator))
        return rows_of_comparison(rows, node, window);
    enum attempt result = ATTEMPT_UNSUITED;
    if (window->untruncated && dice_exploding_dice_in(node, evaluator) > 0)
        result =
            dice_rows_of_long_sum(rows, node->operands[0], window->size, true, window->evaluator);
    else if (!window->untruncated && repeats_dice(node, evaluator))
        result = (node->kind == NODE_LET ? rows_of_branches : rows_of_repeats)(rows, node, window);
    const bool has_parts =
        dice_has_product(node, evaluator) ||
        (window->untruncated && node->kind == NODE_CHAIN && dice_has_long_sum(node, evaluator));
    if (result == ATTEMPT_UNSUITED)
        result = (has_parts ? rows_of_parts : rows_of_whole)(rows, node, window);
    if (result != ATTEMPT_DONE)
        return result;
    *rows = clamp(*rows, window);
    return done_if(*rows);
}

enum attempt dice_rows_up_to(struct pmf **pmf, const struct node *node, double size,
                             bool untruncated, struct evaluator *evaluator) {
    if (!(size >= 0 && size < MOST_WINDOW))
        return ATTEMPT_UNSUITED;
    struct dist *rows = NULL;
    const enum attempt result =
        rows_of(&rows, node, &(struct window){(int64_t)size, untruncated, evaluator});
    if (result == ATTEMPT_DONE)
        return made(pmf, dice_pmf_of_numbers(rows, evaluator));
    dice_dist_free(rows);
    return result;
}

enum attempt dice_compare_in_window(struct pmf **pmf, const struct node *node,
                                    struct evaluator *evaluator) {
    return dice_rows_up_to(pmf, node, 1, false, evaluator);
}
