/* The kept sum of any pool, by deciding face by face how many dice of each kind show that face. It
 * is the sweep of pool/sweep for this one fold, which lets it know its cost beforehand and drop a
 * state as soon as that is full. A state is the dice left of each kind, how many of them are still
 * to be skipped and how many to be kept; it holds the weights of the sums so far. */
#include <stdlib.h>

#include "distribution/polynomial.h"
#include "pool/kept/cursor.h"

/* ---- The numbers that a sweep holds. ---- */

/* A kept die counts as its slot, (score - origin) / stride. */
struct layout {
    int64_t origin;
    uint64_t stride;
    int64_t low; /* the least sum of slots */
    double rows; /* from there to the greatest */
    bool skips;  /* some dice are passed over before any are kept */
    struct number_system total, state;
};

static int64_t slot_of(const struct layout *layout, int64_t score) {
    return (score - layout->origin) / (int64_t)layout->stride;
}

static double layer_seconds(struct number_system arithmetic) {
    return dice_number_bytes(arithmetic) * CLEAR_BYTE_SECONDS;
}

/* A state has placed p < reach of at most n dice, in at most C(n, p) T^p ways for each of its
 * compositions, where T is the greatest total of a die. */
static void choose_arithmetic(struct layout *layout, const struct kept_plan *plan, bool downwards,
                              const struct work *work) {
    double dice = 0;
    double reach = 0;
    double composition_bits = 0;
    double total_bits = 0;
    double die_bits = 0;
    for (size_t i = 0; i < plan->kind_count; i++)
        die_bits = fmax(die_bits, dist_bits(plan->kinds[i]));
    for (const struct composition *own = plan->compositions;
         own < plan->compositions + plan->composition_count; own++) {
        const uint64_t skipped = downwards ? own->above : own->below;
        double bits = log2_of(own->weight);
        layout->skips |= skipped > 0 && own->kept > 0;
        dice = fmax(dice, (double)(own->below + own->kept + own->above));
        reach = fmax(reach, (double)(skipped + own->kept));
        composition_bits = fmax(composition_bits, bits);
        for (size_t i = 0; i < plan->kind_count; i++)
            bits += (double)own->counts[i] * dist_bits(plan->kinds[i]);
        total_bits = fmax(total_bits, bits);
    }
    const double all = log2((double)plan->composition_count);
    const double ways_bits = dice_binomial_bits(dice, fmin(reach, dice / 2)) + reach * die_bits;
    layout->total = dice_arithmetic_for(total_bits + all, ways_bits / 2, work);
    layout->state =
        with_bits(layout->total, all + fmin(total_bits, composition_bits + ways_bits + 2));
}

static struct layout layout_of(const struct kept_plan *plan, bool downwards,
                               const struct work *work) {
    /* Different compositions may keep different numbers of dice. */
    struct layout layout = {.origin = plan->composition_count > 1 || plan->kind_count == 0
                                          ? 0
                                          : score_of(plan->pool, dist_min(plan->kinds[0]))};
    int64_t low = layout.origin;
    int64_t high = layout.origin;
    for (size_t i = 0; i < plan->kind_count; i++) {
        for (size_t row = 0; row < plan->kinds[i]->length; row++) {
            const int64_t score = score_of(plan->pool, plan->kinds[i]->outcomes[row]);
            if (layout.stride != 1)
                layout.stride = gcd_u64(magnitude(score - layout.origin), layout.stride);
            low = min_i64(low, score);
            high = max_i64(high, score);
        }
    }
    layout.stride += layout.stride == 0;
    uint64_t kept = 0;
    for (size_t i = 0; i < plan->composition_count; i++)
        kept = max_u64(kept, plan->compositions[i].kept);
    layout.low = (int64_t)kept * slot_of(&layout, low);
    layout.rows = (double)distance(layout.low, (int64_t)kept * slot_of(&layout, high)) + 1;
    choose_arithmetic(&layout, plan, downwards, work);
    return layout;
}

/* ---- The estimate, which moves over the faces without any states. ---- */

/* What the estimate knows of all the compositions together. */
struct outline {
    double *dice;   /* the most of each kind */
    double *fewest; /* and the least */
    double placed;  /* the least of the kinds that have no faces left */
    bool *started;  /* whether the kind has passed a face */
    double reach;   /* the most dice that are skipped or kept */
    double kept;    /* the most that are kept */
    double compositions;
};

static double count_states(const struct outline *outline, const struct cursor *cursor) {
    double started = 0;
    double splits = 1;
    double all_splits = outline->reach;
    for (size_t i = 0; i < cursor->count; i++) {
        if (cursor->kinds[i].left == 0)
            continue;
        all_splits *= outline->dice[i] + 1;
        if (outline->started[i]) {
            started++;
            splits *= outline->dice[i] + 1;
        }
    }
    /* A live state has placed fewer than `reach` dice. */
    splits = fmin(splits, multisets(started + 1, outline->reach - outline->placed - 1));
    return fmax(1, fmin(outline->compositions * splits, all_splits));
}

static struct outline outline_of(const struct kept_plan *plan, bool downwards) {
    const size_t kinds = plan->kind_count;
    struct outline outline = {.dice = dice_alloc(kinds, sizeof(double)),
                              .fewest = dice_alloc(kinds, sizeof(double)),
                              .started = dice_alloc(kinds, sizeof(bool)),
                              .compositions = (double)plan->composition_count};
    for (size_t h = 0; h < plan->composition_count; h++) {
        const struct composition *composition = &plan->compositions[h];
        const uint64_t skipped = downwards ? composition->above : composition->below;
        outline.kept = fmax(outline.kept, (double)composition->kept);
        outline.reach =
            fmax(outline.reach, composition->kept ? (double)(skipped + composition->kept) : 0);
        for (size_t i = 0; i < kinds; i++) {
            const double dice = (double)composition->counts[i];
            outline.dice[i] = fmax(outline.dice[i], dice);
            outline.fewest[i] = h == 0 ? dice : fmin(outline.fewest[i], dice);
        }
    }
    return outline;
}

/* Moves the dice of kinds that have joined others. */
static void join_outline(struct outline *outline, const struct cursor *cursor) {
    for (size_t i = cursor->count; i-- > 0;) {
        const size_t into = cursor->kinds[i].into;
        if (into != i && outline->dice[i] > 0) {
            outline->dice[into] += outline->dice[i];
            outline->fewest[into] += outline->fewest[i];
            outline->started[into] |= outline->started[i];
            outline->dice[i] = 0;
        }
    }
}

/* The end by thresholds, from so many states with so many sums each. `span` is that of the slots
 * so far. */
static struct cost thresholds_cost(const struct kept_plan *plan, const struct layout *layout,
                                   const struct cursor *cursor, const struct outline *outline,
                                   double states, double rows, double span) {
    const struct cursor_kind *kind = dice_only_kind(cursor);
    const size_t first = cursor->downwards ? 0 : kind->die->length - kind->left;
    struct dist die = {kind->left, kind->die->outcomes + first,
                       .weights = kind->die->weights + first};
    *die.total = *kind->rest;
    const struct number_system total = layout->total;
    const double faces = (double)kind->left;
    const double kept = outline->kept - fmin(outline->placed, outline->kept - 1);
    const double factors = states > 1 ? states * kept / 2 : kept;
    const double width = plan->pool->scores ? fmin(faces, 3) : dist_width(&die, layout->stride);
    const double length = kept * (width / 4 + (states > 1 ? span / 2 : 0)) + rows;
    const double multiply =
        plan->pool->scores ? width * dice_multiply_seconds(total, dist_bits(&die))
                           : dice_polynomial_seconds(&die, layout->stride, total) * THRESHOLD_SHARE;
    const double tails = plan->composition_count > 1 ? states : 1;
    const double dropped = fmax(outline->dice[kind - cursor->kinds] - kept, 0);
    const double each =
        VECTOR_SECONDS +
        tails * dice_tails_seconds(total, factors / states, dropped, dist_bits(&die)) +
        factors * ((rows + 1) * dice_multiply_seconds(total, total.bits / 2) + CALL_SECONDS / 4) +
        (kept - 1) * (length * (multiply + dice_add_seconds(total)) + 20 * CALL_SECONDS) +
        (kept > 1 ? faces * CALL_SECONDS : 0);
    const double numbers = 2 * factors + 4 * layout->rows + (states > 1) * TERMS_AT_ONCE * length;
    return (struct cost){faces * each + factors * 4 * pass_seconds(kept),
                         numbers * dice_number_bytes(total), 0};
}

struct cost dice_kept_sweep_cost(const struct kept_plan *plan, struct kept_route route,
                                 const struct work *work) {
    const struct layout layout = layout_of(plan, route.downwards, work);
    struct cursor cursor;
    dice_cursor_init(&cursor, plan, route.downwards);
    struct outline outline = outline_of(plan, route.downwards);
    const double bits = layout.total.bits;
    const double power = dice_number_cost(bits).seconds + CALL_SECONDS * (double)cursor.count;
    const double term = dice_multiply_seconds(layout.state, layout.state.bits / 4);
    const double closing = dice_multiply_seconds(layout.total, bits / 2);
    const double state_bytes = KEPT_STATE_BYTES + 16 * (double)cursor.count;
    const double number_bytes = dice_number_bytes(layout.state);
    struct cost cost = {outline.compositions * power, 0, 0};
    int64_t low = INT64_MAX;
    int64_t high = INT64_MIN;
    double faces = 0;
    double rows = 1;        /* of a state's sums */
    double placed_rows = 0; /* the same, when a kind last ran out of faces */
    for (int64_t face = 0; outline.placed < outline.reach && dice_cursor_face(&face, &cursor);) {
        if (dice_cursor_join(&cursor))
            join_outline(&outline, &cursor);
        if (!route.sparse && !layout.skips && dice_only_kind(&cursor)) {
            const double states = count_states(&outline, &cursor);
            const struct cost end =
                thresholds_cost(plan, &layout, &cursor, &outline, states, rows,
                                faces > 0 ? (double)distance(low, high) + 1 : 0);
            cost.seconds += end.seconds;
            cost.memory = fmax(cost.memory, end.memory + 1.5 * states * rows * number_bytes);
            break;
        }
        for (size_t i = 0; i < cursor.count; i++) {
            if (!dice_cursor_pass(&cursor, i, face))
                continue;
            const bool last = cursor.kinds[i].left == 0;
            cursor.kinds[i].left += last; /* its dice are still in the states */
            const double states = count_states(&outline, &cursor);
            cursor.kinds[i].left -= last;
            outline.started[i] = true;
            const double moves =
                last ? 1 : fmin(outline.dice[i], outline.reach - outline.placed - 1) / 2 + 1;
            if (last) {
                outline.placed += outline.fewest[i];
                placed_rows = rows;
            }
            const double keys = states * (route.sparse ? rows : 1);
            cost.seconds +=
                states *
                    (2 * power + rows * (closing + moves * term + layer_seconds(layout.state)) +
                     moves *
                         (states > outline.reach ? ways_seconds(layout.state.bits) : 3 * term)) +
                keys * (moves + 2) * (keys < CACHED_STATES ? CARRY_SECONDS : FAR_STATE_SECONDS);
            cost.memory = fmax(cost.memory, 3 * states * rows * number_bytes +
                                                keys * (2 * state_bytes + 8 * moves));
        }
        const int64_t slot = slot_of(&layout, score_of(plan->pool, face));
        low = min_i64(low, slot);
        high = max_i64(high, slot);
        const double open = fmin(outline.kept, outline.reach - outline.placed) - 1;
        rows = fmax(open * (double)distance(low, high) / 3 + 1 + placed_rows, 1);
        faces++;
        if (route.sparse)
            rows = fmin(rows, multisets(faces, outline.kept - 1));
    }
    double sums = layout.rows;
    if (route.sparse)
        sums = fmin(sums, multisets(faces + 1, outline.kept));
    cost = cost_sum(cost, dice_vector_cost(layout.total, sums));
    cost.memory += dice_number_cost(bits).memory;
    dice_free(outline.dice);
    dice_free(outline.fewest);
    dice_free(outline.started);
    dice_cursor_clear(&cursor);
    return cost;
}

/* ---- The sweep. ---- */

/* The sums that a state has reached, and the place of their weights. */
struct reach {
    int64_t low, high;
    size_t first;
};

/* A key is the dice left of each kind, and then these. */
enum { KEY_SKIP, KEY_KEEP, KEY_SUM, KEY_EXTRAS };

struct kept_layer {
    struct keys keys;
    struct reach *reaches;
    struct vector weights;
};

struct kept_sweep {
    const struct kept_plan *plan;
    struct cursor cursor;
    struct layout layout;
    bool sparse;
    struct kept_layer now, next;
    struct vector_tally finished; /* if it is dense, the weights alone, from the layout's low */
    int64_t *key, *extras;        /* of the state in hand */
    size_t *targets;              /* of every move of a step, in turn */
    size_t target_count;
    struct vector ways, factor;
    struct binomial_tail closing;
    mpz_t number;
    struct work *work;
};

static size_t length_of(struct reach reach) {
    return to_size(distance(reach.low, reach.high)) + 1;
}

static void free_layer(struct kept_layer *layer) {
    dice_keys_free(&layer->keys);
    dice_vector_free(&layer->weights);
    dice_free(layer->reaches);
}

static void take_key(struct kept_sweep *sweep, size_t state) {
    memcpy(sweep->key, key_at(&sweep->now.keys, state), sweep->now.keys.width * sizeof *sweep->key);
}

/* Lets the state with the present key reach these sums too, and records it as a target. */
static void add_target(struct kept_sweep *sweep, int64_t low, int64_t high) {
    struct kept_layer *next = &sweep->next;
    const size_t known = next->keys.count;
    sweep->extras[KEY_SUM] = sweep->sparse ? low : 0;
    const size_t state = dice_keys_add(&next->keys, sweep->key);
    if (state == known) {
        next->reaches = dice_reserve(next->reaches, known + 1, sizeof *next->reaches);
        next->reaches[state] = (struct reach){low, high, 0};
    }
    struct reach *reach = &next->reaches[state];
    reach->low = min_i64(reach->low, low);
    reach->high = max_i64(reach->high, high);
    sweep->targets = dice_reserve(sweep->targets, sweep->target_count + 1, sizeof(size_t));
    sweep->targets[sweep->target_count++] = state;
}

/* Among the next layer's weights. */
static size_t place_of(const struct kept_sweep *sweep, size_t target, int64_t sum) {
    const struct reach *reach = &sweep->next.reaches[target];
    return reach->first + to_size(distance(reach->low, sum));
}

/* The estimate is rough, so the memory in use is checked too. */
static bool afford_layers(struct kept_sweep *sweep, double next_weights) {
    const double weights = (double)sweep->now.weights.length + next_weights;
    return dice_work_afford(sweep->work, 0,
                            weights * dice_number_bytes(sweep->layout.state) +
                                keys_bytes(&sweep->now.keys) + keys_bytes(&sweep->next.keys) +
                                (double)sweep->next.keys.count * KEPT_STATE_BYTES +
                                (double)sweep->target_count * sizeof(size_t));
}

static bool lay_out(struct kept_sweep *sweep) {
    struct kept_layer *next = &sweep->next;
    double weights = 0;
    for (size_t i = 0; i < next->keys.count; i++)
        weights += (double)distance(next->reaches[i].low, next->reaches[i].high) + 1;
    if (!afford_layers(sweep, weights))
        return false;
    for (size_t i = 0, first = 0; i < next->keys.count; first += length_of(next->reaches[i++]))
        next->reaches[i].first = first;
    dice_vector_renew(&next->weights, sweep->layout.state, to_size(weights));
    return dice_work_spend(sweep->work, weights * layer_seconds(sweep->layout.state));
}

static void advance(struct kept_sweep *sweep) {
    const struct kept_layer spent = sweep->now;
    sweep->now = sweep->next;
    sweep->next = spent;
    dice_keys_free(&sweep->next.keys);
    sweep->target_count = 0;
}

/* The finished weights from this sum on; if they are sparse, of this sum alone. */
static struct slice finished_at(struct kept_sweep *sweep, int64_t sum) {
    return slice_at(&sweep->finished.weights, sweep->sparse
                                                  ? dice_vector_tally_place(&sweep->finished, sum)
                                                  : to_size(distance(sweep->layout.low, sum)));
}

/* `ways` times those for the dice in the key to show any faces still to come. */
static struct slice ways_to_finish(struct kept_sweep *sweep, const mpz_t ways) {
    mpz_t product, power;
    mpz_init_set(product, ways);
    mpz_init(power);
    for (size_t i = 0; i < sweep->cursor.count; i++) {
        if (sweep->key[i] > 0) {
            dice_power(power, sweep->cursor.kinds[i].rest, (uint64_t)sweep->key[i]);
            mpz_mul(product, product, power);
        }
    }
    dice_slice_set(slice_at(&sweep->factor, 0), product);
    mpz_clears(product, power, NULL);
    return slice_at(&sweep->factor, 0);
}

/* One face of one kind. */
struct kept_step {
    size_t kind;
    mpz_srcptr weight, rest;
    int64_t slot;
};

/* What a step can do with one state: so many of its dice show the face, from `first` up to before
 * `end`. More than that fill its quota. */
struct kept_moves {
    size_t state;
    int64_t dice, quota, first, end;
};

/* States with the same numbers have the same ways. */
static int by_numbers(const void *left, const void *right) {
    const struct kept_moves *a = left;
    const struct kept_moves *b = right;
    if (a->dice != b->dice || a->quota != b->quota)
        return a->dice != b->dice ? compare_i64(a->dice, b->dice) : compare_i64(a->quota, b->quota);
    return (a->state > b->state) - (a->state < b->state);
}

static struct kept_moves *moves_of(const struct kept_sweep *sweep, struct kept_step step) {
    const size_t count = sweep->now.keys.count;
    struct kept_moves *moves = dice_resize(NULL, count, sizeof *moves);
    for (size_t state = 0; state < count; state++) {
        const int64_t *key = key_at(&sweep->now.keys, state);
        const int64_t *extras = key + sweep->cursor.count;
        const int64_t dice = key[step.kind];
        const int64_t quota = extras[KEY_SKIP] + extras[KEY_KEEP];
        const int64_t end = min_i64(dice, quota - 1) + 1;
        moves[state] = (struct kept_moves){state, dice, quota,
                                           mpz_sgn(step.rest) ? 0 : min_i64(dice, end), end};
    }
    qsort(moves, count, sizeof *moves, by_numbers);
    return moves;
}

static bool find_targets(struct kept_sweep *sweep, struct kept_step step, struct kept_moves moves) {
    take_key(sweep, moves.state);
    const struct reach reach = sweep->now.reaches[moves.state];
    const int64_t skip = sweep->extras[KEY_SKIP];
    for (int64_t shown = moves.first; shown < moves.end; shown++) {
        const int64_t kept = max_i64(shown - skip, 0);
        sweep->key[step.kind] = moves.dice - shown;
        sweep->extras[KEY_SKIP] = skip - (shown - kept);
        sweep->extras[KEY_KEEP] = moves.quota - skip - kept;
        add_target(sweep, reach.low + kept * step.slot, reach.high + kept * step.slot);
    }
    const double each =
        (double)sweep->next.keys.count < CACHED_STATES ? CARRY_SECONDS : FAR_STATE_SECONDS;
    return dice_work_spend(sweep->work, (double)(moves.end - moves.first + 2) * each);
}

/* Sets the ways for 0 up to `length` - 1 of the dice to show a face that is not their last. They
 * follow by Pascal's rule from those for one die fewer. Returns the seconds. */
static double find_ways(struct kept_sweep *sweep, mpz_srcptr weight, uint64_t dice, bool one_more,
                        size_t length) {
    struct vector fewer = sweep->ways;
    sweep->ways = dice_vector_new(fewer.arithmetic, length);
    if (one_more) {
        dice_slice_set(slice_at(&sweep->factor, 0), weight);
        dice_slice_add(slice_at(&sweep->ways, 0), slice_at(&fewer, 0), length);
        slice_add_multiple(slice_at(&sweep->ways, 1), slice_at(&fewer, 0), length - 1,
                           slice_at(&sweep->factor, 0));
    }
    mpz_set_ui(sweep->number, 1);
    for (size_t shown = 0; !one_more && shown < length && shown <= dice; shown++) {
        dice_slice_set(slice_at(&sweep->ways, shown), sweep->number);
        mpz_mul(sweep->number, sweep->number, weight);
        dice_multiply_u64(sweep->number, dice - shown);
        dice_divide_u64(sweep->number, shown + 1);
    }
    dice_vector_free(&fewer);
    return (double)length * (one_more ? 3 * dice_add_seconds(sweep->layout.state)
                                      : ways_seconds(sweep->layout.state.bits));
}

/* Brings `closing` to the ways that fill the quota. Returns the seconds. */
static double find_closing(struct kept_sweep *sweep, struct kept_step step,
                           struct kept_moves moves) {
    struct binomial_tail *tail = &sweep->closing;
    const uint64_t spare = (uint64_t)(moves.dice - moves.quota);
    if (tail->d != spare) {
        dice_tail_clear(tail);
        dice_tail_init(tail, step.weight, step.rest, spare);
    }
    const double steps = (double)((uint64_t)moves.dice - tail->m);
    while (tail->m < (uint64_t)moves.dice)
        dice_tail_next(tail);
    return steps > 0 ? tail_seconds(steps, bits_of(tail->ways), bits_of(tail->both)) : 0;
}

/* Readies the ways for a state. The one before it had `before` dice, and `length`
 * is the most moves of any state. */
static bool ready_ways(struct kept_sweep *sweep, struct kept_step step, struct kept_moves moves,
                       int64_t before, size_t length) {
    double seconds = moves.dice >= moves.quota ? find_closing(sweep, step, moves) : 0;
    if (mpz_sgn(step.rest) > 0 && moves.dice != before) {
        seconds +=
            find_ways(sweep, step.weight, (uint64_t)moves.dice, moves.dice - 1 == before, length);
    } else if (mpz_sgn(step.rest) == 0 && moves.first < moves.end) {
        dice_power(sweep->number, step.weight, (uint64_t)moves.dice);
        dice_slice_set(slice_at(&sweep->ways, 0), sweep->number);
        seconds += dice_number_cost(bits_of(sweep->number)).seconds;
    }
    return dice_work_spend(sweep->work, seconds);
}

/* Turns the state's targets into places. */
static bool carry(struct kept_sweep *sweep, struct kept_step step, struct kept_moves moves,
                  size_t *targets) {
    take_key(sweep, moves.state);
    const struct reach reach = sweep->now.reaches[moves.state];
    const struct slice from = slice_at(&sweep->now.weights, reach.first);
    const size_t count = to_size(moves.end - moves.first);
    for (size_t i = 0; i < count; i++) {
        const int64_t kept = max_i64(moves.first + (int64_t)i - sweep->extras[KEY_SKIP], 0);
        targets[i] = place_of(sweep, targets[i], reach.low + kept * step.slot);
    }
    if (count > 0)
        dice_slice_add_multiples(slice_at(&sweep->next.weights, 0), targets,
                                 slice_at(&sweep->ways, 0), count, from, length_of(reach));
    const struct layout *layout = &sweep->layout;
    double seconds = (double)count * dice_multiply_seconds(layout->state, layout->state.bits / 4);
    if (moves.dice >= moves.quota) {
        sweep->key[step.kind] = 0;
        slice_add_multiple(finished_at(sweep, reach.low + sweep->extras[KEY_KEEP] * step.slot),
                           from, length_of(reach), ways_to_finish(sweep, sweep->closing.ways));
        seconds += dice_multiply_seconds(layout->total, layout->total.bits / 2);
    }
    return dice_work_spend(sweep->work, seconds * (double)length_of(reach));
}

static bool take_step(struct kept_sweep *sweep, struct kept_step step) {
    const size_t count = sweep->now.keys.count;
    struct kept_moves *moves = moves_of(sweep, step);
    size_t length = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        length = max_size(length, to_size(moves[i].end - moves[i].first));
        ok = find_targets(sweep, step, moves[i]) &&
             (i % STATES_PER_CHECK > 0 || afford_layers(sweep, 0));
    }
    ok = ok && lay_out(sweep);
    dice_tail_init(&sweep->closing, step.weight, step.rest, 0);
    for (size_t i = 0, done = 0; ok && i < count; i++) {
        ok = ready_ways(sweep, step, moves[i], i > 0 ? moves[i - 1].dice : INT64_MIN, length) &&
             carry(sweep, step, moves[i], sweep->targets + done);
        done += to_size(moves[i].end - moves[i].first);
    }
    dice_tail_clear(&sweep->closing);
    dice_free(moves);
    advance(sweep);
    return ok;
}

/* Moves the dice of kinds that have joined others. */
static bool join_kinds(struct kept_sweep *sweep) {
    const struct kept_layer *now = &sweep->now;
    for (size_t state = 0; state < now->keys.count; state++) {
        take_key(sweep, state);
        for (size_t i = sweep->cursor.count; i-- > 0;) {
            const int64_t dice = sweep->key[i];
            sweep->key[i] = 0;
            sweep->key[sweep->cursor.kinds[i].into] += dice;
        }
        add_target(sweep, now->reaches[state].low, now->reaches[state].high);
    }
    if (!lay_out(sweep))
        return false;
    for (size_t state = 0; state < now->keys.count; state++) {
        const struct reach reach = now->reaches[state];
        dice_slice_add(
            slice_at(&sweep->next.weights, place_of(sweep, sweep->targets[state], reach.low)),
            slice_at(&sweep->now.weights, reach.first), length_of(reach));
    }
    const double seconds = (double)now->keys.count * CARRY_SECONDS +
                           (double)now->weights.length * dice_add_seconds(sweep->layout.state);
    advance(sweep);
    return dice_work_spend(sweep->work, seconds);
}

/* No two compositions have the same key. */
static bool deal(struct kept_sweep *sweep) {
    const struct kept_plan *plan = sweep->plan;
    sweep->next.weights = dice_vector_new(sweep->layout.state, plan->composition_count);
    for (const struct composition *own = plan->compositions;
         own < plan->compositions + plan->composition_count; own++) {
        memcpy(sweep->key, own->counts, plan->kind_count * sizeof *sweep->key);
        sweep->extras[KEY_SKIP] = (int64_t)(sweep->cursor.downwards ? own->above : own->below);
        sweep->extras[KEY_KEEP] = (int64_t)own->kept;
        const size_t state = sweep->next.keys.count;
        if (own->kept == 0) {
            dice_slice_add(finished_at(sweep, 0), ways_to_finish(sweep, own->weight), 1);
            continue;
        }
        add_target(sweep, 0, 0);
        sweep->next.reaches[state].first = state;
        dice_slice_set(slice_at(&sweep->next.weights, state), own->weight);
    }
    advance(sweep);
    return dice_work_spend(sweep->work, (double)plan->composition_count * CARRY_SECONDS);
}

static bool end_by_thresholds(struct kept_sweep *sweep, const struct cursor_kind *kind) {
    struct kept_layer *now = &sweep->now;
    dice_vector_free(&sweep->next.weights);
    struct kept_state *states = dice_resize(NULL, now->keys.count, sizeof *states);
    struct kept_face *faces = dice_resize(NULL, kind->left, sizeof *faces);
    for (size_t i = 0; i < now->keys.count; i++) {
        const struct reach reach = now->reaches[i];
        take_key(sweep, i);
        states[i] = (struct kept_state){(uint64_t)sweep->key[kind - sweep->cursor.kinds],
                                        (uint64_t)sweep->extras[KEY_KEEP], reach.low,
                                        slice_at(&now->weights, reach.first), length_of(reach)};
    }
    for (size_t i = 0; i < kind->left; i++) {
        const size_t row = row_at(&sweep->cursor, kind, kind->left - i);
        const int64_t score = score_of(sweep->plan->pool, kind->die->outcomes[row]);
        faces[i] = (struct kept_face){slot_of(&sweep->layout, score), kind->die->weights[row]};
    }
    const bool ok =
        dice_keep_by_thresholds(&sweep->finished.weights, sweep->layout.low, states,
                                now->keys.count, faces, kind->left, NO_CEILING, sweep->work);
    dice_free(faces);
    dice_free(states);
    return ok;
}

static bool run(struct kept_sweep *sweep) {
    struct cursor *cursor = &sweep->cursor;
    bool ok = deal(sweep);
    for (int64_t face = 0; ok && sweep->now.keys.count > 0 && dice_cursor_face(&face, cursor);) {
        ok = !dice_cursor_join(cursor) || join_kinds(sweep);
        if (ok && !sweep->sparse && !sweep->layout.skips && dice_only_kind(cursor))
            return end_by_thresholds(sweep, dice_only_kind(cursor));
        const int64_t slot = slot_of(&sweep->layout, score_of(sweep->plan->pool, face));
        for (size_t kind = 0; ok && kind < cursor->count; kind++) {
            mpz_srcptr weight = dice_cursor_pass(cursor, kind, face);
            ok = !weight ||
                 take_step(sweep, (struct kept_step){kind, weight, cursor->kinds[kind].rest, slot});
        }
    }
    return ok;
}

struct dist *dice_kept_sweep(const struct kept_plan *plan, struct kept_route route,
                             struct work *work) {
    const struct layout layout = layout_of(plan, route.downwards, work);
    struct kept_sweep sweep = {
        .plan = plan,
        .layout = layout,
        .sparse = route.sparse,
        .now.keys.width = plan->kind_count + KEY_EXTRAS,
        .next.keys.width = plan->kind_count + KEY_EXTRAS,
        .finished.weights = dice_vector_new(layout.total, route.sparse ? 0 : to_size(layout.rows)),
        .key = dice_alloc(plan->kind_count + KEY_EXTRAS, sizeof(int64_t)),
        .ways = dice_vector_new(layout.state, 1),
        .factor = dice_vector_new(layout.total, 1),
        .work = work};
    sweep.extras = sweep.key + plan->kind_count;
    dice_cursor_init(&sweep.cursor, plan, route.downwards);
    mpz_init(sweep.number);
    const bool ok = run(&sweep);
    free_layer(&sweep.now);
    free_layer(&sweep.next);
    struct dist *sums = ok ? dice_vector_finish(&sweep.finished.weights,
                                                sweep.finished.outcomes.words, layout.low, 1, work)
                           : NULL;
    for (size_t i = 0; sums && i < sums->length; i++)
        sums->outcomes[i] = sums->outcomes[i] * (int64_t)layout.stride +
                            (int64_t)plan->compositions->kept * layout.origin;
    mpz_clear(sweep.number);
    dice_vector_tally_free(&sweep.finished);
    dice_vector_free(&sweep.ways);
    dice_vector_free(&sweep.factor);
    dice_free(sweep.targets);
    dice_free(sweep.key);
    dice_cursor_clear(&sweep.cursor);
    return sums;
}
