#include "plan/moment_roll.h"

#include "roll/lazy.h"
#include "roll/outcomes.h"

struct lazy_moments {
    struct lazy base;
    mpq_t moments[HIGHEST_ORDER + 1]; /* the mean, then the central ones */
    unsigned order;
};

static bool refuse_table(dice_context *context) {
    return FAIL(context, DICE_OVER_LIMIT, "that needs the roll's table, which is over the limit");
}

static bool no_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                      mpfr_prec_t bits, dice_context *context) {
    (void)row;
    (void)roll;
    (void)low;
    (void)high;
    (void)bits;
    return refuse_table(context);
}

static bool known_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                         mpfr_prec_t bits, dice_context *context) {
    (void)bits;
    const struct lazy_moments *lazy = (const struct lazy_moments *)roll->lazy;
    dice_bounds_set_q(moment, lazy->moments[order]);
    return order <= lazy->order || refuse_table(context);
}

static void free_moments(struct lazy *base) {
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++)
        mpq_clear(((struct lazy_moments *)base)->moments[k]);
    dice_free(base);
}

/* Its sums are 0 and 1, for the least and the greatest outcome, which may be any numbers. */
static dice_roll *roll_with_ends(struct lazy_moments *lazy, const mpq_t least,
                                 const mpq_t greatest) {
    const bool varies = !mpq_equal(least, greatest);
    mpq_t step;
    mpq_init(step);
    mpq_set_ui(step, 1, 1);
    if (varies)
        mpq_sub(step, greatest, least);
    mpq_sub(lazy->moments[1], lazy->moments[1], least);
    for (unsigned k = 1; k <= lazy->order; k++)
        for (unsigned i = 0; i < k; i++)
            mpq_div(lazy->moments[k], lazy->moments[k], step);
    dice_roll *roll = dice_roll_of_lazy(&lazy->base, event_between(0, varies), 1);
    dice_roll_scale(roll, least, step);
    mpq_clear(step);
    return roll;
}

dice_roll *dice_roll_of_moments(const struct moments *moments, unsigned order) {
    static const struct lazy_methods methods = {
        .chance = no_chance, .moment = known_moment, .free = free_moments, .shareable = true};
    struct lazy_moments *lazy = dice_alloc(1, sizeof *lazy);
    lazy->base = (struct lazy){
        .methods = &methods, .bytes = order * integer_bytes(fraction_bits(moments->raw.of[order]))};
    lazy->order = order;
    struct raw_moments rescaled;
    dice_moments_init(&rescaled);
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++) {
        mpq_init(lazy->moments[k]);
        mpq_div(rescaled.of[k], moments->raw.of[k], moments->raw.of[0]);
        if (k > 0 && k <= order)
            dice_central_moment(lazy->moments[k], &rescaled, k);
    }
    dice_moments_clear(&rescaled);
    if (order == HIGHEST_ORDER)
        return roll_with_ends(lazy, moments->ends[0], moments->ends[1]);
    dice_roll *roll = dice_roll_of_lazy(&lazy->base, (struct event){0}, 1);
    roll->inexact_ends = true;
    return roll;
}
