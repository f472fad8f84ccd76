/* Dice that are filtered and then rolled for, or that explode apart and are rolled for. No stage
 * can roll, so the maps are applied to one die, whose faces that are filtered out become a blank.
 */
#include "fold/builder.h"

bool dice_rolls_for_dice(const struct node *throw) {
    const struct node *dice = under_filters(throw);
    bool rolls = false;
    for (; throw != dice; throw = throw->operands[0])
        rolls |= throw->operands[1]->random;
    return rolls && dice->kind == NODE_COPIES;
}

static bool add_face(struct mixture *mixture, const mpz_t weight, struct value face,
                     const struct node *map, struct evaluator *evaluator) {
    if (!is_blank(face) && map->kind == NODE_EACH)
        return dice_mixture_add(mixture, weight, dice_body_for(face, map, evaluator), evaluator);
    struct filter filter;
    bool passes = false;
    if (!is_blank(face) && !(dice_filter_of(&filter, map->operands[1], evaluator) &&
                             dice_filter_passes(&passes, &filter, face, evaluator)))
        return false;
    return dice_mixture_add_value(
        mixture, weight, passes ? face : throw_value(&evaluator->store, NULL, 0), evaluator);
}

struct pmf *dice_mapped_die(struct pmf *die, const struct node *throw,
                            struct evaluator *evaluator) {
    if (throw->kind == NODE_COPIES || !(die = dice_mapped_die(die, throw->operands[0], evaluator)))
        return die;
    const uint64_t bits = dice_work_exactly(&evaluator->work);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    bool ok = true;
    for (size_t row = 0; ok && row < die->dist->length; row++)
        ok = add_face(&mixture, die->dist->weights[row], dice_pmf_value(die, row, evaluator), throw,
                      evaluator);
    die = succeeding(die, dice_mixture_finish(&mixture, ok, evaluator), evaluator);
    evaluator->work.bits = bits;
    return die;
}

static void scale(struct dist *dist, const mpz_t factor) {
    for (size_t row = 0; row < dist->length; row++)
        mpz_mul(dist->weights[row], dist->weights[row], factor);
    mpz_mul(dist->total, dist->total, factor);
}

bool dice_map_parts(struct pmf **last, struct pmf **again, const struct node *throw,
                    struct evaluator *evaluator) {
    mpq_t odds;
    mpq_init(odds);
    mpz_set(mpq_numref(odds), (*last)->dist->total);
    mpz_set(mpq_denref(odds), (*again)->dist->total);
    *last = dice_mapped_die(*last, throw, evaluator);
    *again = *last ? dice_mapped_die(*again, throw, evaluator) : *again;
    const bool ok = *last && *again;
    if (ok && (*last)->dist->length > 0 && (*again)->dist->length > 0) {
        mpz_mul(mpq_numref(odds), mpq_numref(odds), (*again)->dist->total);
        mpz_mul(mpq_denref(odds), mpq_denref(odds), (*last)->dist->total);
        mpq_canonicalize(odds);
        scale((*last)->dist, mpq_numref(odds));
        scale((*again)->dist, mpq_denref(odds));
    }
    mpq_clear(odds);
    return ok;
}
