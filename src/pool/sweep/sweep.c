/* Decides step by step how many dice or cards show each face (Liu, "Icepool", AIIDE 2022). A state
 * is what the folds remember, and it holds a weight for each cell, which says what is left of the
 * generators, and each value of the running sum. The folds see neither, so they run only once for a
 * state and a number dealt. */
#include "pool/sweep/sweep.h"

#include <assert.h>

#include "distribution/tally.h"
#include "pool/sweep/layer.h"

/* ---- A sweep between two steps. ---- */

/* The low bits of an offset that may have wrapped below 0. */
static size_t wrapped_size(uint64_t offset) {
    return to_size(offset & SIZE_MAX);
}

/* Where one number dealt leads from a state. */
struct transition {
    size_t target; /* SIZE_MAX if the state cannot deal so many */
    int64_t gain;  /* of the running sum */
};

/* The cells of a state that can deal one number. */
struct movers {
    struct cell_window window;
    double seconds; /* to carry them */
};

/* A transition, as a place among the next layer's weights for the state in hand. */
struct move {
    size_t origin, cell_length; /* for cell 0, which may wrap, and for each cell more */
    uint64_t settles_from;      /* the least number that settles alike, + 1; or 0 */
};

struct sweep {
    const struct fold_program *program;
    const struct dist *start;
    struct number_system arithmetic;
    struct machine machine;
    const struct route_step *step;
    struct layer now, next, spare;  /* the last is the source of a deferred one */
    struct deal_span *spans;        /* by state: the numbers that it can deal */
    struct transition *transitions; /* for each of those in turn */
    size_t transition_count;
    struct ways_table ways, spare_ways;
    struct vector scaled; /* the weights of one cell of a deferred layer */
    mpz_srcptr *rests;    /* by generator: the weight of its faces after this step */
    /* By number dealt. `up_to` holds cells that can also deal every smaller number. */
    struct movers *movers, *up_to;
    struct move *moves;
    size_t *places;
    double spent;
    double next_forecast, forecast_bytes; /* it looks ahead on passing either */
    struct work *work;
};

static struct digit step_digit(const struct sweep *sweep) {
    return sweep->program->route.digits[sweep->step->generator];
}

static double bytes_held(const struct sweep *sweep) {
    return dice_layer_bytes(&sweep->now, sweep->arithmetic) +
           dice_layer_bytes(&sweep->next, sweep->arithmetic) + ways_bytes(&sweep->ways) +
           ways_bytes(&sweep->spare_ways) + keys_bytes(sweep->machine.bags) +
           (double)sweep->transition_count * sizeof(struct transition) / 0.75;
}

/* States can multiply for long before one step is too large, so a long sweep looks ahead, from
 * the latest layer whose size is known. */
static bool afford(struct sweep *sweep, const struct layer *layer, double seconds) {
    if (!dice_work_afford(sweep->work, seconds, bytes_held(sweep)))
        return false;
    const bool has_doubled = layer == &sweep->next && bytes_held(sweep) > sweep->forecast_bytes;
    if (sweep->spent + seconds < sweep->next_forecast && !has_doubled)
        return true;
    sweep->forecast_bytes = fmax(sweep->forecast_bytes, 2 * bytes_held(sweep));
    const double sampling = fmax(FORECAST_SECONDS, sweep->spent * FORECAST_SHARE);
    sweep->next_forecast = (sweep->spent + seconds) / FORECAST_SHARE;
    const struct sweep_progress progress = {sweep->machine.step +
                                                (layer == &sweep->next && sweep->step),
                                            layer->keys.count, layer->used, sweep->arithmetic};
    return dice_sweep_forecast(sweep->program, sweep->start, progress, sampling, sweep->work);
}

static bool spend(struct sweep *sweep, double seconds) {
    sweep->spent += seconds;
    return dice_work_spend(sweep->work, seconds);
}

/* ---- The first half of a step, which runs the folds and changes no weight. ---- */

/* By number left, whether its row is missing and some cell may need it. For dice_free(). */
static bool *missing_rows(struct sweep *sweep) {
    const struct ways_table *table = &sweep->ways;
    const struct digit digit = step_digit(sweep);
    struct layer *layer = &sweep->now;
    bool *missing = dice_alloc(table->row_count, sizeof *missing);
    for (size_t left = 0; digit.radix <= FEW_DEALT && left < digit.radix; left++) {
        const struct deal_span span = dice_deal_span(table->deal, left);
        missing[left] = table->rows[left].first == SIZE_MAX && span.first <= span.last;
    }
    for (size_t i = 0; digit.radix > FEW_DEALT && i < layer->keys.count; i++) {
        const struct layer_state *state = &layer->states[i];
        for (uint64_t cell = state->window.low; cell <= state->window.high; cell++) {
            const size_t left = to_size(digit_of(cell, digit));
            if (!missing[left] && table->rows[left].first == SIZE_MAX)
                missing[left] = sums_in(layer, i, cell).length > 0;
        }
    }
    return missing;
}

static bool find_ways(struct sweep *sweep) {
    dice_use_deal(&sweep->ways, &sweep->step->deal, sweep->arithmetic);
    bool *missing = missing_rows(sweep);
    const bool ok = dice_find_ways(&sweep->ways, missing, bytes_held(sweep), sweep->work);
    dice_free(missing);
    return ok;
}

static void add_movers(struct movers *movers, struct movers more) {
    widen(&movers->window, more.window);
    movers->seconds += more.seconds;
}

/* Fills `movers` for a state, and sets the span of numbers that it can deal. */
static void find_movers(struct sweep *sweep, size_t number, double each) {
    const struct layer_state *state = &sweep->now.states[number];
    const struct digit digit = step_digit(sweep);
    struct deal_span all = {UINT64_MAX, 0};
    for (uint64_t cell = state->window.low; cell <= state->window.high; cell++) {
        const struct cell_sums sums = sums_in(&sweep->now, number, cell);
        if (sums.length == 0)
            continue;
        const struct deal_span span = sweep->ways.rows[digit_of(cell, digit)].span;
        const struct movers own = {{cell, cell, sums.least, offset_by(sums.least, sums.length - 1)},
                                   MOVE_SECONDS + (double)sums.length * each};
        if (span.first == 0)
            add_movers(&sweep->up_to[span.last], own);
        else
            for (uint64_t dealt = span.first; dealt <= span.last; dealt++)
                add_movers(&sweep->movers[dealt], own);
        all.first = min_u64(all.first, span.first);
        all.last = max_u64(all.last, span.last);
    }
    struct movers more = {NO_WINDOW, 0};
    for (uint64_t dealt = all.last + 1; all.first == 0 && dealt-- > 0;) {
        add_movers(&more, sweep->up_to[dealt]);
        add_movers(&sweep->movers[dealt], more);
        sweep->up_to[dealt] = (struct movers){NO_WINDOW, 0};
    }
    sweep->spans[number] = all;
}

/* Numbers that are dealt in turn often lead to the same state, so the last is tried first. */
static struct transition follow(struct sweep *sweep, uint64_t dealt, size_t last) {
    struct layer *next = &sweep->next;
    const size_t known = next->keys.count;
    const int64_t gain = dice_machine_run(&sweep->machine, dealt);
    if (last < known && is_key(&next->keys, last, sweep->machine.key))
        return (struct transition){last, gain};
    const size_t target = dice_keys_add(&next->keys, sweep->machine.key);
    if (target == known) {
        next->states = dice_reserve(next->states, known + 1, sizeof *next->states);
        next->states[target] = (struct layer_state){
            NO_WINDOW, .settled = dice_machine_is_settled(&sweep->machine, sweep->machine.key)};
    }
    return (struct transition){target, gain};
}

static bool find_transitions(struct sweep *sweep, size_t number, double *seconds) {
    const struct deal_span all = sweep->spans[number];
    const size_t count = span_length(all);
    sweep->transitions = dice_reserve(sweep->transitions, sweep->transition_count + count,
                                      sizeof *sweep->transitions);
    const uint64_t unit = step_unit(&sweep->program->route, sweep->step);
    const size_t input = sweep->step->input;
    const uint64_t ceiling =
        input == ZERO_WIRE ? 0 : (uint64_t)sweep->program->circuit->wires[input].ceiling;
    dice_machine_load(&sweep->machine, key_at(&sweep->now.keys, number));
    struct transition own = {SIZE_MAX, 0};
    for (uint64_t dealt = all.first, last_run = 0; dealt <= all.last; dealt++) {
        const struct movers movers = sweep->movers[dealt];
        const struct cell_window window = movers.window;
        if (window.low > window.high) {
            sweep->transitions[sweep->transition_count++] = (struct transition){SIZE_MAX, 0};
            continue;
        }
        sweep->movers[dealt] = (struct movers){NO_WINDOW, 0};
        const struct transition before = own;
        if (own.target == SIZE_MAX || last_run < ceiling)
            own = follow(sweep, last_run = dealt, own.target);
        struct layer_state *target = &sweep->next.states[own.target];
        widen(&target->window,
              (struct cell_window){target->settled ? 0 : window.low - dealt * unit,
                                   target->settled ? 0 : window.high - dealt * unit,
                                   window.least + own.gain, window.most + own.gain});
        if (!target->settled || before.target != own.target || before.gain != own.gain)
            *seconds += movers.seconds;
        sweep->transitions[sweep->transition_count++] = own;
    }
    const double runs = (double)min_u64(count - 1, ceiling) + 1;
    return spend(sweep, runs * run_seconds(&sweep->machine, (double)sweep->next.keys.count) +
                            (double)count * 2 * MOVE_SECONDS);
}

/* Finds the next layer's states and their windows. `seconds` is what carrying will take. */
static bool plan_step(struct sweep *sweep, double *seconds) {
    const size_t count = sweep->now.keys.count;
    const double each =
        dice_multiply_seconds(sweep->arithmetic, sweep->ways.numbers.arithmetic.bits / 3);
    sweep->spans = dice_reserve(sweep->spans, count, sizeof *sweep->spans);
    sweep->transition_count = 0;
    *seconds = 0;
    for (size_t state = 0; state < count; state++) {
        find_movers(sweep, state, each);
        if (!find_transitions(sweep, state, seconds) ||
            (state % STATES_PER_CHECK == 0 && !afford(sweep, &sweep->now, 0)))
            return false;
    }
    return true;
}

/* Gives the next layer its weights, all 0, if filling them in `seconds` can be afforded. */
static bool lay_out(struct sweep *sweep, double seconds) {
    struct layer *next = &sweep->next;
    dice_layer_measure(next);
    const double clearing = next->used * dice_number_bytes(sweep->arithmetic) * LAYER_BYTE_SECONDS;
    if (!afford(sweep, next, seconds + clearing))
        return false;
    dice_layer_lay_out(next, sweep->arithmetic);
    return spend(sweep, clearing);
}

/* ---- The second half of a step, which is bare arithmetic. ---- */

/* What a step has worked out for the states that it settles. */
struct settling {
    struct vector_tally finishes; /* by cell */
    struct keys runs;             /* a cell, and the first and last number dealt */
    struct vector ways;           /* by run */
    struct vector rest;           /* the weight of the later faces of this step's dice */
    double seconds;               /* that have yet to be spent */
    bool failed;
};

/* The ways for what is left in a cell to show any of the faces after this step. `fewer` may have
 * those for one fewer of the step's own. */
static struct slice ways_to_finish(const struct sweep *sweep, struct settling *settling,
                                   uint64_t cell, struct slice fewer) {
    const struct route *route = &sweep->program->route;
    const size_t known = settling->finishes.outcomes.count;
    const struct slice slice = slice_at(
        &settling->finishes.weights, dice_vector_tally_place(&settling->finishes, (int64_t)cell));
    if (slice.start < known)
        return slice;
    const struct route_step *step = sweep->step;
    if (fewer.vector && step->into == step->generator && step->deal.dealing == DEAL_DICE) {
        if (settling->rest.length == 0) {
            settling->rest =
                dice_vector_new(with_bits(sweep->arithmetic, bits_of(step->deal.rest)), 1);
            dice_slice_set(slice_at(&settling->rest, 0), step->deal.rest);
        }
        slice_add_multiple(slice, fewer, 1, slice_at(&settling->rest, 0));
        settling->seconds +=
            dice_multiply_seconds(sweep->arithmetic, settling->rest.arithmetic.bits);
        return slice;
    }
    mpz_t ways, factor;
    mpz_init(factor);
    mpz_init_set_ui(ways, 1);
    for (size_t i = 0; i < route->generator_count; i++) {
        dice_deal_freely(factor, route->generators[i].dealing, sweep->rests[i],
                         digit_of(cell, route->digits[i]));
        mpz_mul(ways, ways, factor);
    }
    dice_slice_set(slice, ways);
    settling->seconds += 2 * dice_number_cost(bits_of(ways)).seconds;
    mpz_clears(ways, factor, NULL);
    return slice;
}

/* The ways to deal any number of a span from a cell, and then anything. */
static struct slice ways_to_settle(struct sweep *sweep, struct settling *settling, uint64_t cell,
                                   const struct ways *row, struct deal_span span) {
    const int64_t key[] = {(int64_t)cell, (int64_t)span.first, (int64_t)span.last};
    const size_t known = settling->runs.count;
    /* The ways for one number are sooner found again, and take the next free place. */
    const struct slice sum = slice_at(
        &settling->ways, span.first < span.last ? dice_keys_add(&settling->runs, key) : known);
    if (sum.start < known)
        return sum;
    dice_vector_reserve(&settling->ways, known + 1);
    dice_slice_clear(sum, 1);
    const uint64_t unit = step_unit(&sweep->program->route, sweep->step);
    const double each = STATE_SECONDS + MOVE_SECONDS + carry_seconds(sweep->arithmetic);
    struct slice finish = {0};
    for (uint64_t dealt = span.last + 1; !settling->failed && dealt-- > span.first;) {
        finish = ways_to_finish(sweep, settling, cell - dealt * unit, finish);
        slice_add_multiple(sum, finish, 1, ways_to_deal(&sweep->ways, row, dealt));
        settling->seconds += each;
        if (settling->seconds > FORECAST_SECONDS) {
            settling->failed = !spend(sweep, settling->seconds);
            settling->seconds = 0;
        }
    }
    return sum;
}

/* Returns whether any of the moves settles. */
static bool find_moves(struct sweep *sweep, size_t number, const struct transition *transitions) {
    const struct deal_span all = sweep->spans[number];
    const uint64_t unit = step_unit(&sweep->program->route, sweep->step);
    const int64_t least = sweep->now.states[number].window.least;
    bool settles = false;
    for (uint64_t dealt = all.first; dealt <= all.last; dealt++) {
        const struct transition *own = &transitions[dealt - all.first];
        if (own->target == SIZE_MAX)
            continue;
        const struct layer_state *target = &sweep->next.states[own->target];
        struct move *move = &sweep->moves[dealt];
        /* The least sum may belong to other cells, and then this wraps too. */
        const uint64_t sums = distance(target->window.least, least + own->gain);
        const uint64_t cells = target->settled ? 0 : target->window.low + dealt * unit;
        *move = (struct move){target->first + wrapped_size(sums - cells * cell_length(target)),
                              cell_length(target), 0};
        if (target->settled)
            move->settles_from =
                dealt > all.first && own[-1].target == own->target && own[-1].gain == own->gain
                    ? move[-1].settles_from
                    : dealt + 1;
        settles |= target->settled;
    }
    return settles;
}

/* `sums` are those of the cell, from `skipped` above the least of its state. */
static void carry_cell(struct sweep *sweep, struct settling *settling, uint64_t cell,
                       struct slice sums, size_t length, size_t skipped) {
    const struct ways *row = &sweep->ways.rows[digit_of(cell, step_digit(sweep))];
    const struct slice next = slice_at(&sweep->next.weights, 0);
    for (uint64_t end = row->span.last + 1; end > row->span.first;) {
        const struct move *move = &sweep->moves[end - 1];
        if (settling && move->settles_from > 0 && cell > 0) {
            const struct deal_span span = {max_u64(move->settles_from - 1, row->span.first),
                                           end - 1};
            slice_add_multiple(slice_at(next.vector, skipped + move->origin), sums, length,
                               ways_to_settle(sweep, settling, cell, row, span));
            end = span.first;
            continue;
        }
        size_t count = to_size(end - row->span.first);
        for (size_t i = 1; settling && i < count; i++)
            count = (move - i)->settles_from > 0 ? i : count;
        for (size_t i = 0; i < count; i++, move--)
            sweep->places[i] = skipped + move->origin + wrapped_size(cell) * move->cell_length;
        dice_slice_add_multiples(next, sweep->places, ways_to_deal(&sweep->ways, row, end - 1),
                                 count, sums, length);
        end -= count;
    }
}

static struct slice weights_of(struct sweep *sweep, struct cell_sums sums) {
    if (!sums.factor.vector)
        return sums.weights;
    dice_vector_reserve(&sweep->scaled, sums.length);
    const struct slice scaled = slice_at(&sweep->scaled, 0);
    dice_slice_clear(scaled, sums.length);
    sweep->scaled.roundings = 0;
    slice_add_multiple(scaled, sums.weights, sums.length, sums.factor);
    return scaled;
}

/* Adds the weights to the next layer's, which are laid out and 0. */
static bool carry_step(struct sweep *sweep, double seconds) {
    const struct transition *transitions = sweep->transitions;
    struct settling settling = {.finishes.weights = {.arithmetic = sweep->arithmetic},
                                .runs.width = 3,
                                .ways = {.arithmetic = sweep->arithmetic}};
    bool any_settles = false;
    bool ok = true;
    for (size_t number = 0; ok && number < sweep->now.keys.count; number++) {
        const struct layer_state *state = &sweep->now.states[number];
        const bool settles = find_moves(sweep, number, transitions);
        transitions += span_length(sweep->spans[number]);
        any_settles |= settles;
        settling.seconds = 0;
        for (uint64_t cell = state->window.low; cell <= state->window.high; cell++) {
            const struct cell_sums sums = sums_in(&sweep->now, number, cell);
            if (sums.length > 0)
                carry_cell(sweep, settles ? &settling : NULL, cell, weights_of(sweep, sums),
                           sums.length, to_size(distance(state->window.least, sums.least)));
        }
        ok = !settling.failed &&
             spend(sweep, seconds / (double)sweep->now.keys.count + settling.seconds);
    }
    /* The vector has counted every addition to any weight. But unless a state settles, a transition
     * takes different weights to different places, and so adds to each at most once. */
    if (!any_settles)
        sweep->next.weights.roundings =
            fmin(sweep->next.weights.roundings, sweep->now.weights.roundings +
                                                    sweep->ways.numbers.roundings + 1 +
                                                    (double)sweep->transition_count);
    dice_vector_tally_free(&settling.finishes);
    dice_vector_free(&settling.ways);
    dice_vector_free(&settling.rest);
    dice_keys_free(&settling.runs);
    return ok;
}

/* ---- The whole sweep. ---- */

static void swap_layers(struct layer *a, struct layer *b) {
    const struct layer other = *a;
    *a = *b;
    *b = other;
}

static void advance(struct sweep *sweep) {
    dice_layer_trim(&sweep->next);
    if (sweep->now.source)
        swap_layers(&sweep->now, &sweep->spare);
    swap_layers(&sweep->now, &sweep->next);
    dice_layer_empty(&sweep->next);
}

/* In place of the second half of a step. The next step then does the work. */
static bool defer_step(struct sweep *sweep, double seconds) {
    struct layer *next = &sweep->next;
    next->origins = dice_resize(next->origins, next->keys.count, sizeof *next->origins);
    const struct transition *own = sweep->transitions;
    for (size_t number = 0; number < sweep->now.keys.count; number++)
        for (uint64_t dealt = sweep->spans[number].first; dealt <= sweep->spans[number].last;
             dealt++, own++)
            if (own->target != SIZE_MAX)
                next->origins[own->target] = (struct origin){number, dealt, own->gain};
    const struct ways_table ways = sweep->ways;
    sweep->ways = sweep->spare_ways;
    sweep->spare_ways = ways;
    dice_layer_measure(next);
    next->source = &sweep->spare;
    next->ways = &sweep->spare_ways;
    next->digit = step_digit(sweep);
    next->unit = step_unit(&sweep->program->route, sweep->step);
    const struct vector unused = next->weights;
    next->weights =
        (struct vector){.roundings = sweep->now.weights.roundings + ways.numbers.roundings + 2};
    swap_layers(&sweep->now, &sweep->spare);
    swap_layers(&sweep->now, next);
    dice_layer_empty(next);
    next->weights = unused;
    next->used = 0;
    return spend(sweep, seconds);
}

static bool take_step(struct sweep *sweep, size_t number) {
    sweep->step = &sweep->program->route.steps[number];
    sweep->rests[sweep->step->generator] = sweep->step->deal.rest;
    dice_machine_enter(&sweep->machine, number);
    sweep->next.keys.width = sweep->machine.after_count;
    double seconds = 0;
    if (!spend(sweep, STEP_SECONDS) || !find_ways(sweep) || !plan_step(sweep, &seconds))
        return false;
    if (sweep->program->deferred[number])
        return defer_step(sweep, seconds);
    if (!lay_out(sweep, seconds) || !carry_step(sweep, seconds))
        return false;
    advance(sweep);
    return true;
}

static bool begin(struct sweep *sweep) {
    const struct dist *start = sweep->start;
    struct layer *layer = &sweep->next;
    dice_keys_add(&layer->keys, sweep->machine.key);
    layer->states = dice_alloc(1, sizeof *layer->states);
    layer->states->window =
        (struct cell_window){(uint64_t)dist_min(start), (uint64_t)dist_max(start), 0, 0};
    if (!lay_out(sweep, 0))
        return false;
    for (size_t i = 0; i < start->length; i++)
        dice_slice_set(slice_at(&layer->weights, to_size(dist_slot(start, i, 1))),
                       start->weights[i]);
    advance(sweep);
    return true;
}

/* Nothing is left after the last step, so each weight that is not 0 is one row. */
static bool finish(struct joint *joint, struct sweep *sweep) {
    struct layer *layer = &sweep->now;
    const size_t width = joint->width;
    size_t *places = NULL;
    size_t count = 0;
    for (size_t place = 0; place < layer->weights.length; place++) {
        if (dice_slice_trim(&(struct slice){&layer->weights, place}, 1) > 0) {
            places = dice_reserve(places, count + 1, sizeof *places);
            places[count++] = place;
        }
    }
    const struct cost cost = dice_vector_cost(sweep->arithmetic, (double)count);
    const double bytes = 2 * (double)count * (double)((width + 1) * sizeof *joint->rows);
    if (dice_work_charge(sweep->work, cost.seconds, bytes_held(sweep) + cost.memory + bytes)) {
        joint->rows = dice_resize(NULL, count, width * sizeof *joint->rows);
        for (size_t row = 0, number = 0; row < count; row++) {
            while (number + 1 < layer->keys.count && layer->states[number + 1].first <= places[row])
                number++;
            const struct layer_state *state = &layer->states[number];
            dice_machine_outputs(joint->rows + row * width, &sweep->machine,
                                 key_at(&layer->keys, number),
                                 offset_by(state->window.least, places[row] - state->first));
        }
        dice_sweep_sort(joint, &places, count);
        joint->weights = dice_vector_pick(&layer->weights, places, count, sweep->work);
    }
    dice_free(places);
    return joint->weights != NULL;
}

/* `radix` is more than any number that can be dealt or left. */
static void prepare(struct sweep *sweep, size_t radix, struct keys *bags) {
    const struct route *route = &sweep->program->route;
    sweep->movers = dice_resize(NULL, 2 * radix, sizeof *sweep->movers);
    sweep->up_to = sweep->movers + radix;
    for (size_t i = 0; i < 2 * radix; i++)
        sweep->movers[i] = (struct movers){NO_WINDOW, 0};
    sweep->moves = dice_resize(NULL, radix, sizeof *sweep->moves);
    sweep->places = dice_resize(NULL, radix, sizeof *sweep->places);
    sweep->rests = dice_alloc(route->generator_count, sizeof(mpz_srcptr));
    for (size_t i = 0; i < route->generator_count; i++)
        sweep->rests[i] = route->generators[i].faces->total;
    sweep->ways = dice_ways_table_new(radix);
    sweep->spare_ways = dice_ways_table_new(radix);
    sweep->scaled.arithmetic = sweep->arithmetic;
    dice_machine_init(&sweep->machine, sweep->program, bags);
}

static void free_sweep(struct sweep *sweep) {
    dice_layer_free(&sweep->now);
    dice_machine_free(&sweep->machine);
    dice_ways_table_free(&sweep->ways);
    dice_ways_table_free(&sweep->spare_ways);
    dice_vector_free(&sweep->scaled);
    void *arrays[] = {sweep->spans, sweep->transitions, sweep->movers,
                      sweep->moves, sweep->places,      (void *)sweep->rests};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        dice_free(arrays[i]);
}

bool dice_sweep(struct joint *joint, const struct fold_program *program, const struct dist *start,
                struct work *work) {
    const struct route *route = &program->route;
    double radix = 0;
    for (size_t i = 0; i < route->generator_count; i++)
        radix = fmax(radix, (double)route->digits[i].radix);
    const size_t each =
        2 * sizeof(struct movers) + sizeof(struct move) + 2 * sizeof(struct ways) + sizeof(size_t);
    mpz_t total;
    mpz_init(total);
    bool ok =
        dice_sweep_total(total, start, route, work) &&
        dice_work_afford(work, (double)route->step_count * (STEP_SECONDS + radix * MOVE_SECONDS),
                         radix * (double)each);
    if (ok) {
        struct sweep sweep = {program,
                              start,
                              sweep_arithmetic(log2_of(total), route, work),
                              .next_forecast = FORECAST_AFTER_SECONDS,
                              .forecast_bytes = FORECAST_AFTER_BYTES,
                              .work = work};
        prepare(&sweep, to_size(radix), &joint->bags);
        ok = begin(&sweep);
        for (size_t step = 0; ok && step < route->step_count; step++) {
            const double before = sweep.spent;
            ok = take_step(&sweep, step);
            /* The layers may dwindle from here, though they often grow. */
            dice_work_expect(work, (sweep.spent - before) * (double)(route->step_count - step) / 2);
        }
        dice_layer_free(&sweep.next);
        dice_layer_free(&sweep.spare);
        ok = ok && finish(joint, &sweep);
        assert(!ok || is_rounded(sweep.arithmetic) || mpz_cmp(joint->weights->total, total) == 0);
        free_sweep(&sweep);
    }
    mpz_clear(total);
    return ok;
}
