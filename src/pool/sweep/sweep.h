/* The sweep over the faces, and the forecast that lets it refuse early. */
#ifndef DICE_POOL_SWEEP_SWEEP_H
#define DICE_POOL_SWEEP_SWEEP_H

#include "distribution/vector.h"
#include "pool/sweep/program.h"
#include "pool/tuning.h"

/* The weight of each cell before anything is dealt. */
struct dist *dice_sweep_start(const struct route *route, struct work *work);

/* Adds the weight of all throws to `total`. */
bool dice_sweep_total(mpz_t total, const struct dist *start, const struct route *route,
                      struct work *work);

/* Puts the rows, and their places, in order as far as that is quick. A tuple of the folds then
 * comes in order too, and its table is much quicker to list. */
void dice_sweep_sort(struct joint *joint, size_t **places, size_t count);

/* Fills `joint`, from that start. */
bool dice_sweep(struct joint *joint, const struct fold_program *program, const struct dist *start,
                struct work *work);

/* On average the ways have a quarter of the bits of the total. Each cell adds to a row. */
static inline struct number_system sweep_arithmetic(double bits, const struct route *route,
                                                    const struct work *work) {
    return dice_arithmetic_for_rows(bits, bits / 4, fmax(USUAL_PRODUCTS, route->cells / 2), work);
}

/* Some cells, and in each the values of the program's running sum. */
struct cell_window {
    uint64_t low, high;
    int64_t least, most;
};

#define NO_WINDOW ((struct cell_window){UINT64_MAX, 0, INT64_MAX, INT64_MIN})

static inline void widen(struct cell_window *window, struct cell_window other) {
    window->low = min_u64(window->low, other.low);
    window->high = max_u64(window->high, other.high);
    window->least = min_i64(window->least, other.least);
    window->most = max_i64(window->most, other.most);
}

static inline double window_size(struct cell_window window) {
    return ((double)(window.high - window.low) + 1) *
           ((double)distance(window.least, window.most) + 1);
}

/* How far a sweep has come. */
struct sweep_progress {
    size_t steps, states;
    double weights;
    struct number_system arithmetic;
};

/* Fails if the steps to come will pass a limit, going by samples of throws that take about
 * `seconds` to follow, or longer if they show very many states. */
bool dice_sweep_forecast(const struct fold_program *program, const struct dist *start,
                         struct sweep_progress progress, double seconds, struct work *work);

/* Seconds to take one state through a step, for one number dealt. */
static inline double run_seconds(const struct machine *machine, double states) {
    const size_t *starts = machine->program->starts + machine->step;
    const double look_ups = machine->bags->count > 0 ? 1 + BAG_LOOK_UPS : 1;
    return look_ups * (states < CACHED_STATES ? STATE_SECONDS : FAR_STATE_SECONDS) +
           REGISTER_SECONDS * (double)(starts[1] - starts[0] + machine->after_count);
}

/* Seconds to carry one weight to its next cell, apart from MOVE_SECONDS for each cell. */
static inline double carry_seconds(struct number_system arithmetic) {
    return dice_multiply_seconds(arithmetic, arithmetic.bits / 4);
}

#endif
