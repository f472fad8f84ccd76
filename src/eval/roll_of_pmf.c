/* From the root's pmf to a roll. */
#include "eval/parts.h"
#include "eval/rolls.h"
#include "roll/outcomes.h"

/* A part of a listed outcome: its item, and at least a digit, a comma and a space in its name. */
#define NAMED_PART_BYTES (sizeof(struct item) + 3.0)

static bool afford_list(const struct pmf *pmf, struct evaluator *evaluator) {
    enum { ROWS_PER_CHECK = 16 };
    double parts = 0;
    for (size_t row = 0; row < pmf->dist->length; row++) {
        parts += (double)dice_parts_within(dice_pmf_value(pmf, row, evaluator), &evaluator->store);
        if ((row % ROWS_PER_CHECK == 0 || row + 1 == pmf->dist->length) &&
            !dice_work_afford(&evaluator->work, 0, parts * NAMED_PART_BYTES))
            return false;
    }
    return true;
}

/* Takes over the rows, as dice_pmf_sorted() gives them, and their weights. */
static dice_roll *roll_with_list(struct item *rows, struct dist *weights,
                                 const struct evaluator *evaluator) {
    const size_t length = weights->length;
    struct value *values = dice_alloc(length, sizeof *values);
    struct dist *held = dice_dist_new(length);
    for (size_t i = 0; i < length; i++) {
        values[i] = rows[i].value;
        dice_dist_push(held, (int64_t)i, weights->weights[rows[i].count]);
    }
    dice_roll *roll = dice_roll_of_dist(held);
    dice_roll_list(roll, values, length, &evaluator->store, evaluator->model->texts,
                   evaluator->model->text_count);
    dice_free(values);
    dice_free(rows);
    dice_dist_free(weights);
    return roll;
}

static const char *first_condition(const struct model *model) {
    for (size_t i = 0; i < model->node_count; i++)
        if (model->nodes[i]->kind == NODE_GIVEN)
            return model->nodes[i]->at;
    return model->root->at;
}

dice_roll *dice_listed_roll_of_pmf(struct pmf *pmf, struct evaluator *evaluator) {
    if (!pmf)
        return NULL;
    if (pmf->dist->length == 0) {
        dice_pmf_release(pmf, evaluator);
        return NO_PMF(evaluator, first_condition(evaluator->model),
                      "the condition is never met, so nothing remains; loosen it");
    }
    if (pmf->boxed && !afford_list(pmf, evaluator)) {
        dice_pmf_release(pmf, evaluator);
        return NULL;
    }
    struct item *rows = pmf->boxed ? dice_pmf_sorted(pmf, evaluator) : NULL;
    const bool copies = pmf->owners > 1;
    struct dist *dist = copies ? dice_dist_copy(pmf->dist) : pmf->dist;
    if (!copies)
        pmf->dist = NULL;
    if (evaluator->work.uneven)
        dice_dist_reduce(dist);
    dice_roll *roll = rows ? roll_with_list(rows, dist, evaluator) : dice_roll_of_dist(dist);
    if (pmf->kept) {
        dice_note_conditions(roll, pmf->kept);
    } else if (evaluator->model->root->conditional) {
        dice_roll_note(roll, "The conditions always hold.");
        dice_roll_set_conditions(roll, NULL);
    }
    dice_pmf_release(pmf, evaluator);
    return roll;
}

dice_roll *dice_roll_of_pmf(struct pmf *pmf, struct evaluator *evaluator) {
    dice_roll *roll = dice_listed_roll_of_pmf(pmf, evaluator);
    if (roll)
        dice_roll_prefer_scale(roll);
    return roll;
}
