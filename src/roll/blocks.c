#include "roll/blocks.h"

#include "roll/tuning.h"

/* The rounding of a whole block's steps costs this many of the bits that a decimal has to spare. */
enum { SPARE_BITS = 8 };

bool dice_blocks_ask(struct interval *chance, const struct blocks *blocks, struct event event,
                     dice_context *context) {
    return dice_roll_bounds(chance, blocks->plan.roll, event, blocks->plan.bits, context);
}

static bool accumulate(struct blocks *blocks, dice_context *context) {
    const dice_roll *roll = blocks->plan.roll;
    const bool rising = blocks->plan.view == DICE_AT_MOST;
    const size_t last = blocks->count - 1;
    const int64_t start = offset_by(blocks->first, rising ? 0 : last * roll->spacing);
    struct interval *before = &blocks->chances[rising ? 0 : last];
    if (!dice_blocks_ask(before, blocks, event_of_row(start, blocks->plan.view), context))
        return false;
    for (size_t i = 1; i <= last; i++) {
        struct interval *chance = &blocks->chances[rising ? i : last - i];
        dice_interval_add(chance, chance, before);
        dice_interval_cap(chance);
        before = chance;
    }
    return true;
}

/* Makes sure that the block holds `sum`, which is not before it, and says where. */
static bool reach(size_t *index, struct blocks *blocks, int64_t sum, dice_context *context) {
    const uint64_t spacing = blocks->plan.roll->spacing;
    const uint64_t steps = distance(blocks->first, sum) / spacing;
    *index = steps < blocks->count ? to_size(steps) : 0;
    if (steps < blocks->count)
        return true;
    blocks->first = sum;
    blocks->count =
        to_size(min_u64(blocks->capacity - 1, distance(sum, blocks->plan.high) / spacing)) + 1;
    if (!blocks->fill(blocks, context))
        return false;
    for (size_t i = 0; i < blocks->count; i++)
        blocks->possible[i] = !mpfr_zero_p(blocks->chances[i].high);
    return blocks->plan.view == DICE_EXACTLY || accumulate(blocks, context);
}

static bool next_in_blocks(int64_t *sum, struct lazy_rows *rows, int64_t from,
                           dice_context *context) {
    struct blocks *blocks = (struct blocks *)rows;
    const dice_roll *roll = blocks->plan.roll;
    for (uint64_t i = distance(blocks->first, from) / roll->spacing; i < blocks->count; i++) {
        *sum = offset_by(blocks->first, i * roll->spacing);
        if (blocks->possible[i])
            return true;
    }
    return dice_roll_next(sum, roll, from, context);
}

static bool take_from_blocks(struct row *row, struct lazy_rows *rows, int64_t sum,
                             dice_context *context) {
    struct blocks *blocks = (struct blocks *)rows;
    const struct row_plan *plan = &blocks->plan;
    size_t index = 0;
    if (plan->view != DICE_EXACTLY &&
        sum == (plan->view == DICE_AT_MOST ? plan->roll->max : plan->roll->min))
        dice_row_set_ratio(row, 1, 1);
    else if (reach(&index, blocks, sum, context))
        dice_interval_set(dice_row_make_bounded(row, plan->bits), &blocks->chances[index]);
    else
        return false;
    return true;
}

static void free_blocks(struct lazy_rows *rows) {
    struct blocks *blocks = (struct blocks *)rows;
    dice_intervals_free(blocks->chances, blocks->capacity);
    dice_free(blocks->possible);
    dice_free(blocks);
}

static double row_bytes(const struct row_plan *plan) {
    return 8 * integer_bytes((double)plan->bits);
}

double dice_block_length(const struct row_plan *plan) {
    return fmin(plan->rows, fmin(BLOCK_ROWS, ceil(BLOCK_BYTES / row_bytes(plan))));
}

struct lazy_rows *dice_blocks_start(struct blocks *blocks, const struct row_plan *plan) {
    blocks->rows = (struct lazy_rows){next_in_blocks, take_from_blocks, free_blocks};
    blocks->plan = *plan;
    blocks->first = plan->low;
    blocks->capacity = to_size(dice_block_length(plan));
    blocks->chances = dice_intervals_new(blocks->capacity, plan->bits + SPARE_BITS);
    blocks->possible = dice_alloc(blocks->capacity, sizeof *blocks->possible);
    return &blocks->rows;
}

void dice_blocks_plan(struct row_plan *plan, double length) {
    plan->form = ROW_BOUNDED;
    plan->cost.seconds += plan->rows * 8 * pass_seconds((double)plan->bits);
    plan->cost.memory += dice_block_length(plan) * row_bytes(plan);
    if (plan->view != DICE_EXACTLY)
        plan->cost.seconds +=
            ceil(plan->rows / length) * dice_row_question_cost(plan, plan->view).seconds;
}

void dice_consider_table(struct row_plan *plan, struct cost table) {
    /* Short counts are often on a rounding boundary, where each row would be asked for again. */
    const double advantage = bounds_pay(dice_roll_bits(plan->roll), plan->bits) ? 1 : 20;
    if (plan->bits != EXACTLY &&
        (plan->roll->prefers_bounds || table.seconds > advantage * plan->cost.seconds ||
         table.memory > fmax(plan->cost.memory, 10 * BLOCK_BYTES)))
        return;
    plan->source = ROWS_TABULATED;
    plan->form = ROW_BINARY;
    plan->cost = table;
}

/* ---- Rows from the ratios of neighbours. ---- */

struct ratio_blocks {
    struct blocks blocks;
    struct ratios law;
};

static bool fill_by_ratios(struct blocks *blocks, dice_context *context) {
    const dice_roll *roll = blocks->plan.roll;
    if (!dice_blocks_ask(blocks->chances, blocks, event_between(blocks->first, blocks->first),
                         context))
        return false;
    dice_ratios_extend(blocks->chances, blocks->count, &((struct ratio_blocks *)blocks)->law,
                       steps_to(roll, blocks->first));
    return true;
}

void dice_plan_ratio_rows(struct row_plan *plan) {
    const double length = dice_block_length(plan);
    plan->cost = dice_row_question_cost(plan, DICE_EXACTLY);
    plan->cost.seconds *= ceil(plan->rows / length);
    plan->cost.seconds += plan->rows * 12 * pass_seconds((double)plan->bits);
    dice_blocks_plan(plan, length);
}

struct lazy_rows *dice_start_ratio_rows(const struct row_plan *plan, struct ratios law) {
    struct ratio_blocks *state = dice_alloc(1, sizeof *state);
    state->blocks.fill = fill_by_ratios;
    state->law = law;
    return dice_blocks_start(&state->blocks, plan);
}
