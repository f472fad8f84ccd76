/* Follows some throws through a program, and judges from how often they meet in one state how many
 * states there are (Chao, "Nonparametric estimation of the number of classes in a population",
 * 1984). That errs on the low side, the more so if some states are much rarer than others. So the
 * throws are spread over multisets rather than weighed by their chance, with several tilts towards
 * one end or the other. A state holds at least the window that its throws span. The cost is
 * scaled up by the share of the present layer that they miss. The samples are the same on every
 * run, so a refusal is repeatable. */
#include "pool/sweep/sweep.h"

/* As a tilt: each throw deals large shares at a few steps, to reach the corners of the windows. */
#define LOPSIDED 0

enum { FEWEST_THROWS = 64, MOST_THROWS = 1 << 16 };

struct sampler {
    const struct fold_program *program;
    struct machine machine;
    struct keys bags;
    size_t count;
    uint64_t *cells;
    int64_t *sums;
    int64_t *keys;
    uint64_t *hashes[2]; /* of each throw's state, and of that with its cell and sum */
    uint64_t random;
    double tilt; /* with 1, every multiset is as likely as another; more puts dice off till later */
};

/* From 0 up to 1. */
static double next_random(struct sampler *sampler) {
    sampler->random = sampler->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(sampler->random >> 11) * 0x1p-53;
}

static uint64_t deal_some(struct sampler *sampler, struct deal_span span, uint64_t left,
                          double steps) {
    /* For many, the chance of dealing a share x or more is about (1 - x)^steps. */
    if (span.last - span.first > FEW_DEALT) {
        const double share =
            1 - pow(next_random(sampler), 1 / fmax(steps * sampler->tilt, 0x1p-10));
        return min_u64(span.first + (uint64_t)(share * (double)(left - span.first + 1)), span.last);
    }
    uint64_t dealt = span.first;
    while (dealt < span.last &&
           next_random(sampler) * ((double)(left - dealt) + steps * sampler->tilt) <
               (double)(left - dealt))
        dealt++;
    return dealt;
}

static uint64_t deal_lopsidedly(struct sampler *sampler, struct deal_span span, size_t throw) {
    const double eagerness = (double)(throw +1) / (double)sampler->count;
    const double share = next_random(sampler) < eagerness * eagerness ? next_random(sampler) : 0;
    return min_u64(span.first + (uint64_t)(1.2 * share * (double)(span.last - span.first)),
                   span.last);
}

/* The weights in the least windows that hold the throws. */
static double weights_spanned(const struct sampler *sampler) {
    struct keys states = {.width = 1};
    struct cell_window *windows = dice_resize(NULL, sampler->count, sizeof *windows);
    for (size_t i = 0; i < sampler->count; i++) {
        windows[states.count] = NO_WINDOW;
        widen(&windows[dice_keys_add(&states, &(int64_t){(int64_t)sampler->hashes[0][i]})],
              (struct cell_window){sampler->cells[i], sampler->cells[i], sampler->sums[i],
                                   sampler->sums[i]});
    }
    double weights = 0;
    for (size_t i = 0; i < states.count; i++)
        weights += window_size(windows[i]);
    dice_free(windows);
    dice_keys_free(&states);
    return weights;
}

static double classes_among(const uint64_t *hashes, size_t count) {
    struct keys classes = {.width = 1};
    size_t *sizes = dice_alloc(count, sizeof *sizes);
    for (size_t i = 0; i < count; i++)
        sizes[dice_keys_add(&classes, &(int64_t){(int64_t)hashes[i]})]++;
    double once = 0;
    double twice = 0;
    for (size_t i = 0; i < classes.count; i++) {
        once += sizes[i] == 1;
        twice += sizes[i] == 2;
    }
    const double seen = (double)classes.count;
    dice_free(sizes);
    dice_keys_free(&classes);
    return seen + once * (once - 1) / (2 * (twice + 1));
}

/* Takes every throw through a step, with `steps` more to come for its generator. Returns the mean
 * number of moves from a cell. */
static double follow(struct sampler *sampler, const struct route_step *step, double steps) {
    const struct route *route = &sampler->program->route;
    struct machine *machine = &sampler->machine;
    const size_t width = machine->after_count;
    int64_t *keys = dice_resize(NULL, sampler->count, width * sizeof *keys);
    double moves = 0;
    for (size_t i = 0; i < sampler->count; i++) {
        const uint64_t left = digit_of(sampler->cells[i], route->digits[step->generator]);
        const struct deal_span span = dice_deal_span(&step->deal, left);
        const uint64_t dealt = sampler->tilt == LOPSIDED ? deal_lopsidedly(sampler, span, i)
                                                         : deal_some(sampler, span, left, steps);
        moves += (double)(span.last - span.first) + 1;
        dice_machine_load(machine, sampler->keys + i * machine->before_count);
        sampler->sums[i] += dice_machine_run(machine, dealt);
        sampler->cells[i] -= dealt * step_unit(route, step);
        if (dice_machine_is_settled(machine, machine->key))
            sampler->cells[i] = 0;
        uint64_t hash = 0;
        for (size_t j = 0; j < width; j++)
            hash = hash_step(hash, keys[i * width + j] = machine->key[j]);
        sampler->hashes[0][i] = hash;
        sampler->hashes[1][i] =
            hash_step(hash_step(hash, (int64_t)sampler->cells[i]), sampler->sums[i]);
    }
    dice_free(sampler->keys);
    sampler->keys = keys;
    return moves / (double)sampler->count;
}

static size_t throws_within(double seconds, const struct fold_program *program) {
    const struct route *route = &program->route;
    double each = (double)route->step_count * SAMPLED_STEP_SECONDS +
                  (double)program->starts[route->step_count] * 4 * REGISTER_SECONDS;
    for (size_t i = 0; i < route->generator_count; i++)
        each += fmin((double)route->generators[i].most, FEW_DEALT * (double)route->step_count / 4) *
                REGISTER_SECONDS;
    return to_size(fmin(seconds / each, MOST_THROWS));
}

static void begin_sampler(struct sampler *sampler, const struct fold_program *program,
                          const struct dist *start, size_t count, double tilt) {
    *sampler = (struct sampler){
        .program = program,
        .bags = NO_BAGS,
        .count = count,
        .tilt = tilt,
        .cells = dice_alloc(count, sizeof(uint64_t)),
        .sums = dice_alloc(count, sizeof(int64_t)),
        .keys = dice_alloc(0, sizeof(int64_t)),
        .hashes = {dice_alloc(count, sizeof(uint64_t)), dice_alloc(count, sizeof(uint64_t))}};
    dice_machine_init(&sampler->machine, program, &sampler->bags);
    for (size_t i = 0; i < count; i++)
        sampler->cells[i] =
            (uint64_t)start->outcomes[to_size(next_random(sampler) * (double)start->length)];
}

static void free_sampler(struct sampler *sampler) {
    dice_machine_free(&sampler->machine);
    dice_keys_free(&sampler->bags);
    dice_free(sampler->cells);
    dice_free(sampler->sums);
    dice_free(sampler->keys);
    dice_free(sampler->hashes[0]);
    dice_free(sampler->hashes[1]);
}

/* What one sample suggests. */
struct sample {
    double seconds, bytes;               /* of the steps to come */
    double window_seconds, window_bytes; /* of those that have no fewer states */
    double states, cells, weights;       /* at present */
    double rows;                         /* of the result */
    double most_cells;                   /* in one step */
};

static struct sample take_sample(const struct fold_program *program, const struct dist *start,
                                 struct sweep_progress progress, size_t count, double tilt) {
    const struct route *route = &program->route;
    struct sampler sampler;
    begin_sampler(&sampler, program, start, count, tilt);
    double *steps_left = dice_alloc(route->generator_count, sizeof *steps_left);
    for (size_t i = 0; i < route->step_count; i++)
        steps_left[route->steps[i].generator]++;

    const double each =
        carry_seconds(progress.arithmetic) + (program->running_sum ? 0 : MOVE_SECONDS);
    const double number_bytes = dice_number_bytes(progress.arithmetic);
    double states = 1;
    double cells = (double)start->length;
    double weights = cells;
    double stored = weights;
    struct sample sample = {.states = states, .cells = cells, .weights = weights};
    for (size_t i = 0; i < route->step_count; i++) {
        const struct route_step *step = &route->steps[i];
        dice_machine_enter(&sampler.machine, i);
        const double moves = follow(&sampler, step, --steps_left[step->generator]);
        const double seconds = moves * (states * run_seconds(&sampler.machine, states) +
                                        fmax(cells, weights / 4) * each);
        const double stored_before = stored;
        states = classes_among(sampler.hashes[0], count);
        cells = fmax(states, classes_among(sampler.hashes[1], count));
        weights = fmax(cells, weights_spanned(&sampler));
        stored = program->deferred[i] ? stored : weights;
        sample.most_cells = fmax(sample.most_cells, cells);
        if (i < progress.steps) {
            sample.states = states;
            sample.cells = cells;
            sample.weights = weights;
            continue;
        }
        const double key_bytes = (double)(sampler.machine.after_count * sizeof(int64_t));
        sample.seconds += seconds;
        const double table =
            weights * number_bytes + dice_vector_cost(progress.arithmetic, cells).memory;
        const double bytes =
            fmax((stored_before + stored) * number_bytes, i + 1 < route->step_count ? 0 : table);
        sample.bytes = fmax(sample.bytes, states * (key_bytes + STATE_BYTES) + bytes);
        /* With no fewer states, the throws span no more of their windows than they do now. */
        if (states >= sample.states) {
            sample.window_bytes = fmax(sample.window_bytes, bytes);
            sample.window_seconds += seconds;
        }
    }
    sample.rows = cells;
    free_sampler(&sampler);
    dice_free(steps_left);
    return sample;
}

/* If throws meet no more often in the end than they do now, the rows are no fewer than the present
 * weights, whose true number is known. */
static double table_bytes_after(const struct sample *sample, struct sweep_progress progress) {
    const double known = sample->rows >= sample->cells ? progress.weights * FILLED_SHARE : 0;
    return dice_vector_cost(progress.arithmetic, fmax(sample->rows, known)).memory;
}

bool dice_sweep_forecast(const struct fold_program *program, const struct dist *start,
                         struct sweep_progress progress, double seconds, struct work *work) {
    static const double tilts[] = {1, 4, 0.25, 16, LOPSIDED};
    const size_t tilt_count = COUNT_OF(tilts);
    size_t count = throws_within(seconds / (double)tilt_count, program);
    /* A long program gets one least sample, for a while longer. */
    const bool is_long = count < FEWEST_THROWS;
    if (is_long)
        count = min_size(throws_within(FORECAST_MOST_SECONDS / (double)tilt_count, program),
                         FEWEST_THROWS);
    bool outgrown[COUNT_OF(tilts)] = {false};
    struct sample most = {0};
    for (size_t round = 0;
         round < (is_long ? 1 : FORECAST_ROUNDS) && count >= FEWEST_THROWS && count <= MOST_THROWS;
         round++, count *= 4) {
        for (size_t i = 0; i < tilt_count; i++) {
            if (round > 0 && !outgrown[i])
                continue;
            const struct sample sample = take_sample(program, start, progress, count, tilts[i]);
            most.seconds = fmax(most.seconds, sample.seconds);
            most.window_seconds = fmax(most.window_seconds, sample.window_seconds);
            most.bytes = fmax(most.bytes, sample.bytes);
            most.window_bytes = fmax(most.window_bytes, sample.window_bytes);
            most.rows = fmax(most.rows, sample.rows);
            most.cells = fmax(most.cells, sample.cells);
            most.states = fmax(most.states, sample.states);
            most.weights = fmax(most.weights, sample.weights);
            /* If hardly two throws met, there are more states than so few can tell. */
            outgrown[i] = sample.most_cells > (double)count * (double)count / 8;
        }
        const double missed = fmin(progress.weights / most.weights, MOST_MISSED);
        const double bytes = most.bytes * fmax(1, (double)progress.states / most.states);
        if (!dice_work_afford(
                work, fmax(most.seconds, most.window_seconds * missed / 2),
                fmax(fmax(bytes, table_bytes_after(&most, progress)), most.window_bytes * missed)))
            return false;
    }
    return true;
}
