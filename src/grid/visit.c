#include "grid/visit.h"

#include <assert.h>

#include "base/integer.h"
#include "base/memory.h"
#include "grid/notes.h"
#include "grid/sides.h"
#include "grid/tuning.h"

#define ALL_ROLLS "this set of rolls"
#define ASK_FOR_FEWER "ask for fewer at a time"

/* The k-th roll to visit. The last comes first, since it is often the hardest, and steps of the
 * golden ratio spread any number of the others evenly. */
static size_t scattered(size_t k, size_t count) {
    assert(count > 0);
    const uint64_t stride = scattering_step(count, 0.381966);
    return count - 1 - to_size(k * stride % count);
}

static struct cost cost_max(struct cost a, struct cost b) {
    return (struct cost){fmax(a.seconds, b.seconds), fmax(a.memory, b.memory),
                         fmax(a.output, b.output)};
}

static struct cost cost_since(struct cost now, struct cost start) {
    return (struct cost){now.seconds - start.seconds, now.memory - start.memory,
                         now.output - start.output};
}

/* What the rest will cost, if the first `done` of `count` rolls stand for them. The costliest is
 * left out, in case it is unlike the others. */
static struct cost projected(struct cost so_far, struct cost costliest, size_t done, size_t count) {
    const double scale =
        done < SMALLEST_SAMPLE ? 0 : SAMPLE_DISCOUNT * (double)(count - done) / (double)done;
    const struct cost typical = cost_max(cost_since(so_far, costliest), (struct cost){0, 0, 0});
    return (struct cost){scale * typical.seconds, scale * typical.memory, scale * typical.output};
}

/* Finds a mistyped roll, or too much work in all, before any roll is computed. `together` says
 * that all the rolls will be held at once. */
static bool forecast_all(const struct grid *grid, enum need need, bool together,
                         dice_context *context) {
    const size_t count = grid_size(grid);
    struct cost total = {0, 0, 0};
    struct cost costliest = {0, 0, 0};
    for (size_t k = 0; k < min_size(count, max_size(MOST_FORECASTS, grid->formula_count)); k++) {
        struct cost least;
        if (!dice_grid_forecast(&least, grid, scattered(k, count), need, context))
            return false;
        least.memory = together ? least.memory : 0;
        total = cost_sum(total, least);
        costliest = cost_max(costliest, least);
        /* Even a few rolls may pass the limits, but a fair sample tells by how much. */
        if (k + 1 >= min_size(count, SMALLEST_SAMPLE) &&
            !dice_afford(cost_sum(total, projected(total, costliest, k + 1, count)), ALL_ROLLS,
                         ASK_FOR_FEWER, context))
            return false;
    }
    return true;
}

/* A visit to every roll, as far as it has come. */
struct traversal {
    const struct grid *grid;
    const struct grid_visitor *visitor;
    void *data;
    dice_context *context;
    size_t solved, visited, count;
    struct cost start, costliest; /* what was used before it, and the most that one roll added */
    /* The first few rolls, if their visits are costly, wait until all the rest are known to be
     * affordable. */
    struct solved_roll {
        dice_roll *roll;
        size_t index;
        struct cost price;
    } waiting[SMALLEST_SAMPLE];
    size_t waiting_count;
    struct shared_sides sides;
    char **notes;               /* of each roll, or NULL */
    dice_progress_fn *progress; /* the host's */
    void *progress_data;
};

static bool report_share(double done, void *data) {
    const struct traversal *traversal = data;
    return traversal->progress(((double)traversal->visited + done) / (double)traversal->count,
                               traversal->progress_data);
}

/* Forecasts are only lower bounds, so the rolls so far stand for those still to come. */
static bool afford_rest(const struct traversal *traversal) {
    struct cost owed = {0, 0, 0};
    for (size_t i = 0; i < traversal->waiting_count; i++)
        owed = cost_sum(owed, (struct cost){traversal->waiting[i].price.seconds, 0,
                                            traversal->waiting[i].price.output});
    const struct cost rest =
        projected(cost_since(cost_sum(traversal->context->used, owed), traversal->start),
                  traversal->costliest, traversal->solved, traversal->count);
    return traversal->count == 1 ||
           dice_afford(cost_sum(owed, rest), ALL_ROLLS, ASK_FOR_FEWER, traversal->context);
}

static bool visit(struct traversal *traversal, struct solved_roll solved) {
    dice_context *context = traversal->context;
    const double seconds = context->used.seconds + solved.price.seconds;
    const bool ok = traversal->visitor->visit(solved.roll, solved.index, traversal->data) ||
                    dice_grid_blame(traversal->grid, solved.index, context);
    if (traversal->visitor->price)
        dice_grid_release(solved.roll, context);
    context->used.seconds = fmax(context->used.seconds, seconds);
    context->used.output += solved.price.output;
    traversal->visited++;
    return ok && (traversal->count == 1 || dice_advance(context, 0));
}

static bool solve_next(struct traversal *traversal, enum need need) {
    dice_context *context = traversal->context;
    const struct cost before = context->used;
    struct solved_roll solved = {.index = scattered(traversal->solved++, traversal->count)};
    const enum attempt by_side = traversal->visitor->asks_decimal
                                     ? dice_solve_by_side(&solved.roll, &traversal->sides,
                                                          traversal->grid, solved.index, context)
                                     : ATTEMPT_UNSUITED;
    if (by_side == ATTEMPT_FAILED ||
        (by_side == ATTEMPT_UNSUITED &&
         !(traversal->visitor->solve ? traversal->visitor->solve : dice_grid_solve)(
             &solved.roll, traversal->grid, solved.index, need, context)))
        return false;
    assert(solved.roll);
    const bool may_share = !traversal->visitor->shows_totals || !dice_roll_has_total(solved.roll);
    if (solved.roll->notes)
        traversal->notes[solved.index] = dice_copy_string(solved.roll->notes);
    if (traversal->visitor->price)
        solved.price = traversal->visitor->price(solved.roll, traversal->data);
    const bool waits =
        traversal->solved <= SMALLEST_SAMPLE && solved.price.seconds > WAITING_SECONDS &&
        dice_roll_bytes(solved.roll) < WAITING_BYTES && dice_within_limits(solved.price, context);
    if (waits)
        traversal->waiting[traversal->waiting_count++] = solved;
    else if (!visit(traversal, solved))
        return false;
    const struct cost after = waits ? cost_sum(context->used, solved.price) : context->used;
    traversal->costliest = cost_max(traversal->costliest, cost_since(after, before));
    if (may_share)
        dice_note_solved_alone(&traversal->sides, after.seconds - before.seconds);
    return true;
}

static bool is_shared(const struct traversal *traversal, size_t index, const char *line) {
    for (size_t i = 0; i < traversal->count; i++)
        if (i != index && traversal->notes[i] && strstr(traversal->notes[i], line))
            return true;
    return false;
}

/* A note that only one of several rolls has says which. */
static void show_notes(const struct traversal *traversal) {
    struct notes notes = {0};
    struct text line = {0};
    struct text placed = {0};
    for (size_t i = 0; i < traversal->count && dice_notes_have_room(&notes); i++) {
        for (const char *rest = traversal->notes[i]; rest && dice_next_note(&line, &rest);) {
            placed.length = 0;
            if (dice_notes_have(&notes, dice_text_string(&line)))
                continue;
            dice_grid_place(&placed, traversal->grid, i);
            const bool is_clear = traversal->count == 1 ||
                                  strstr(line.data, dice_text_string(&placed)) ||
                                  is_shared(traversal, i, line.data);
            dice_text_printf(&placed, ": %s", line.data);
            dice_notes_add(&notes, is_clear ? line.data : dice_text_string(&placed),
                           traversal->context);
        }
    }
    dice_notes_clear(&notes);
    dice_text_free(&line);
    dice_text_free(&placed);
}

bool dice_grid_visit(const struct grid *grid, enum need need, const struct grid_visitor *visitor,
                     void *data, dice_context *context) {
    struct traversal traversal = {.grid = grid,
                                  .visitor = visitor,
                                  .data = data,
                                  .context = context,
                                  .count = grid_size(grid),
                                  .start = context->used,
                                  .notes = dice_alloc(grid_size(grid), sizeof(char *)),
                                  .progress = context->progress,
                                  .progress_data = context->progress_data};
    bool ok = traversal.count == 1 ||
              forecast_all(grid, visitor->solve ? NEED_MOMENTS : need, !visitor->price, context);
    if (traversal.progress && traversal.count > 1)
        dice_set_progress(report_share, &traversal, context);
    while (ok && traversal.solved < traversal.count) {
        ok = solve_next(&traversal, need);
        if (ok && traversal.solved < min_size(SMALLEST_SAMPLE, traversal.count))
            continue;
        ok = ok && afford_rest(&traversal);
        while (ok && traversal.waiting_count > 0)
            ok = visit(&traversal, traversal.waiting[--traversal.waiting_count]);
    }
    while (traversal.waiting_count > 0)
        dice_grid_release(traversal.waiting[--traversal.waiting_count].roll, context);
    dice_shared_sides_free(&traversal.sides);
    dice_set_progress(traversal.progress, traversal.progress_data, context);
    if (ok)
        show_notes(&traversal);
    for (size_t i = 0; i < traversal.count; i++)
        dice_free(traversal.notes[i]);
    dice_free(traversal.notes);
    return ok;
}
