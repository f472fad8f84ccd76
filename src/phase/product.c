/* The product chain of a piece. It runs the piece's variables side by side, with a counter for each
 * constraint, and discards the runs that break one. Independent variables may take their steps in
 * any order, so the next is the one that keeps the counters bounded: in X > Y, whichever is behind.
 *
 * The outcome is a counter too. It is paid out as a reward once it can no longer go both up and
 * down without limit, so that the product can be a variable of another. */
#include "phase/variable.h"

/* A counter whose constraint holds whatever follows. */
#define SATISFIED INT64_MIN

/* What one variable adds to one counter. */
struct share {
    double scale;
    double *scores;        /* by symbol; NULL if it has none */
    struct range *futures; /* by state; NULL if it adds nothing */
};

struct counter {
    struct range range;
    int64_t modulus;
    struct share *shares; /* by variable */
    bool mixed;
};

/* A key has the piece's number, the states of its variables, and its counters, the outcome last. */
struct product {
    const struct piece *piece;
    struct counter *counters;
    size_t counter_count;
    double limit; /* a counter that passes it is drifting */

    /* If there is no outcome, each reward is 0 or stands for a list of what the step adds to these.
     */
    struct counter *tracked;
    size_t tracked_count;
    struct store *symbols;
};

static size_t key_length(const struct product *product) {
    return 1 + product->piece->variable_count + product->counter_count;
}

/* ---- Counters. ---- */

/* False unless the number is a small whole multiple of the step. */
static bool in_steps(double *steps, struct value number, const mpq_t step,
                     const struct store *store) {
    mpq_t multiple;
    mpq_init(multiple);
    dice_get_number(multiple, store, number);
    mpq_div(multiple, multiple, step);
    *steps = (double)get_i64(mpq_numref(multiple));
    mpq_clear(multiple);
    return fabs(*steps) < MOST_REWARD;
}

/* The largest that one step adds, or that a bounded future does. */
static double extent_of(const struct share *share, const struct variable *variable) {
    double extent = 0;
    for (size_t i = 0; i < variable->chain.step_count; i++)
        extent =
            fmax(extent, fabs(score_of(&variable->chain.steps[i], share->scale, share->scores)));
    for (size_t state = 0; state < variable->chain.state_count; state++) {
        const struct range future = share->futures[state];
        extent = fmax(extent, isfinite(future.low) ? fabs(future.low) : 0);
        extent = fmax(extent, isfinite(future.high) ? fabs(future.high) : 0);
    }
    return extent;
}

/* False if its numbers are too large. A variable that adds nothing has no futures. */
static bool init_share(struct share *share, bool *mixed, linear_terms terms, const mpq_t step,
                       const struct piece *piece, size_t index, const struct store *store) {
    const struct variable *variable = piece->variables[index];
    const uint64_t first = first_channel(piece, index);
    bool fits = true;
    bool adds = false;
    share->scores = variable->symbols ? dice_alloc(variable->symbols, sizeof(double)) : NULL;
    for (size_t i = 0; i < terms.length; i++) {
        const struct item term = terms.items[i];
        if (term.count < first || term.count >= first + channels_of(variable))
            continue;
        adds = true;
        fits &= in_steps(share->scores ? &share->scores[term.count - first] : &share->scale,
                         term.value, step, store);
    }
    share->futures = adds ? dice_future_ranges(mixed, variable, share->scale, share->scores) : NULL;
    return fits;
}

/* Makes `unit` the greatest number of which it and the coefficients are whole multiples. */
static void refine_unit(mpq_t unit, linear_terms terms, const struct store *store) {
    mpq_t number;
    mpq_init(number);
    for (size_t i = 0; i < terms.length; i++) {
        dice_get_number(number, store, terms.items[i].value);
        fraction_gcd(unit, unit, number);
    }
    mpq_clear(number);
}

struct value dice_unit_of(linear_terms terms, struct value also, struct store *store) {
    mpq_t unit;
    mpq_init(unit);
    dice_get_number(unit, store, also);
    refine_unit(unit, terms, store);
    if (dice_value_order(store, terms.items[0].value, integer_value(0)) < 0)
        mpq_neg(unit, unit);
    const struct value result = dice_number_value(store, unit);
    mpq_clear(unit);
    return result;
}

struct range *dice_futures_in(bool *mixed, linear_terms terms, const struct piece *piece,
                              size_t variable, const struct store *store) {
    struct share share = {0};
    mpq_t unit;
    mpq_init(unit);
    refine_unit(unit, terms, store);
    if (!init_share(&share, mixed, terms, unit, piece, variable, store))
        *mixed = true;
    mpq_clear(unit);
    dice_free(share.scores);
    return share.futures;
}

static bool init_counter(struct counter *counter, linear_terms terms, const mpq_t step,
                         struct product *product, const struct store *store) {
    const struct piece *piece = product->piece;
    counter->shares = dice_alloc(piece->variable_count, sizeof *counter->shares);
    bool fits = true;
    for (size_t i = 0; i < piece->variable_count; i++) {
        struct share *share = &counter->shares[i];
        fits &= init_share(share, &counter->mixed, terms, step, piece, i, store);
        product->limit += share->futures ? 4 * extent_of(share, piece->variables[i]) : 0;
    }
    product->limit += isfinite(counter->range.low) ? 4 * fabs(counter->range.low) : 0;
    product->limit += isfinite(counter->range.high) ? 4 * fabs(counter->range.high) : 0;
    return fits && product->limit < MOST_REWARD;
}

static bool init_product(struct product *product, const struct piece *piece, const mpq_t step,
                         const struct store *store) {
    *product = (struct product){.piece = piece,
                                .counters =
                                    dice_alloc(piece->constraint_count + 1, sizeof(struct counter)),
                                .counter_count = piece->constraint_count + 1};
    mpq_t one;
    mpq_init(one);
    mpq_set_ui(one, 1, 1);
    bool suits = true;
    for (size_t i = 0; i < piece->constraint_count; i++) {
        const struct constraint *constraint = &piece->constraints[i];
        struct counter *counter = &product->counters[i];
        *counter = (struct counter){.range = constraint->range, .modulus = constraint->modulus};
        suits &= init_counter(counter, constraint->terms, one, product, store) &&
                 (!counter->mixed || counter->modulus > 0);
    }
    mpq_clear(one);
    return init_counter(&product->counters[piece->constraint_count], piece->terms, step, product,
                        store) &&
           suits;
}

static void free_counters(struct counter *counters, size_t count, const struct piece *piece) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < piece->variable_count; j++) {
            dice_free(counters[i].shares[j].scores);
            dice_free(counters[i].shares[j].futures);
        }
        dice_free(counters[i].shares);
    }
    dice_free(counters);
}

static void clear_product(struct product *product) {
    free_counters(product->counters, product->counter_count, product->piece);
    free_counters(product->tracked, product->tracked_count, product->piece);
}

static struct range future_of(const struct counter *counter, const int64_t *states, size_t count) {
    struct range sum = point_range(0);
    for (size_t i = 0; i < count; i++) {
        if (counter->shares[i].futures) {
            sum.low += counter->shares[i].futures[states[i]].low;
            sum.high += counter->shares[i].futures[states[i]].high;
        }
    }
    return sum;
}

/* ---- States. ---- */

/* Drops what the key need not remember, and finds its state. False if a counter is drifting. */
static bool state_of(size_t *state, int64_t *reward, int64_t *key, const struct product *product,
                     struct builder *builder) {
    const size_t count = product->piece->variable_count;
    const int64_t *states = key + 1;
    int64_t *values = key + 1 + count;
    bool ended = true;
    for (size_t i = 0; i < count; i++)
        ended &= states[i] == CHAIN_END;
    *state = CHAIN_DISCARD;
    *reward = 0;
    for (size_t i = 0; i + 1 < product->counter_count; i++) {
        const struct counter *counter = &product->counters[i];
        if (values[i] == SATISFIED)
            continue;
        const struct range future = future_of(counter, states, count);
        struct range final = {(double)values[i] + future.low, (double)values[i] + future.high};
        if (counter->modulus > 0) {
            values[i] = (values[i] % counter->modulus + counter->modulus) % counter->modulus;
            final =
                future.low == 0 && future.high == 0 ? point_range((double)values[i]) : ANY_RANGE;
        }
        if (!ranges_meet(final, counter->range))
            return true;
        if (counter->range.low <= final.low && final.high <= counter->range.high)
            values[i] = SATISFIED;
        else if (counter->modulus == 0 && fabs((double)values[i]) > product->limit)
            return false;
    }
    const struct counter *outcome = &product->counters[product->counter_count - 1];
    int64_t *unpaid = &values[product->counter_count - 1];
    if (outcome->mixed || !is_two_sided(future_of(outcome, states, count))) {
        *reward = *unpaid;
        *unpaid = 0;
    }
    *state = ended ? CHAIN_END : dice_builder_state(builder, key, key_length(product));
    return fabs((double)*unpaid) <= product->limit;
}

/* The variable to move: one that pulls back the counter that is furthest out, of those that can
 * still go both ways without limit. */
static size_t next_mover(const int64_t *key, const struct product *product) {
    const size_t count = product->piece->variable_count;
    const int64_t *states = key + 1;
    size_t mover = 0;
    while (states[mover] == CHAIN_END)
        mover++;
    double furthest = -1;
    for (size_t i = 0; i < product->counter_count; i++) {
        const struct counter *counter = &product->counters[i];
        const int64_t value = key[1 + count + i];
        if (value == SATISFIED || counter->modulus > 0 || counter->mixed ||
            !is_two_sided(future_of(counter, states, count)))
            continue;
        const double lead = (double)value - (isfinite(counter->range.low) ? counter->range.low
                                                                          : counter->range.high);
        for (size_t j = count; j-- > 0;) {
            const struct range *futures = counter->shares[j].futures;
            if (futures && is_two_sided(futures[states[j]]))
                return j;
            if (futures && fabs(lead) >= furthest &&
                isinf(lead < 0 ? futures[states[j]].high : futures[states[j]].low)) {
                furthest = fabs(lead);
                mover = j;
            }
        }
    }
    return mover;
}

static int64_t symbol_of(const struct step *step, size_t mover, const struct product *product) {
    struct item *scores = dice_alloc(product->tracked_count + 1, sizeof *scores);
    bool adds = false;
    for (size_t i = 0; i < product->tracked_count; i++) {
        const struct share *share = &product->tracked[i].shares[mover];
        scores[i].value = integer_value((int64_t)score_of(step, share->scale, share->scores));
        adds |= is_true(scores[i].value);
    }
    const size_t symbol =
        adds ? 1 + dice_store_add(product->symbols, scores, product->tracked_count) : 0;
    dice_free(scores);
    return (int64_t)symbol;
}

/* `next` has room for a key. */
static bool add_steps(const int64_t *key, int64_t *next, const struct product *product,
                      struct builder *builder) {
    const size_t mover = next_mover(key, product);
    const struct variable *variable = product->piece->variables[mover];
    const size_t from = to_size(key[1 + mover]);
    int64_t *values = next + 1 + product->piece->variable_count;
    for (const struct step *step = first_step(&variable->chain, from);
         step < end_of_steps(&variable->chain, from); step++) {
        memcpy(next, key, key_length(product) * sizeof *key);
        next[1 + mover] = (int64_t)step->target;
        for (size_t i = 0; i < product->counter_count; i++) {
            const struct share *share = &product->counters[i].shares[mover];
            if (values[i] != SATISFIED)
                values[i] += (int64_t)score_of(step, share->scale, share->scores);
        }
        size_t target = CHAIN_DISCARD;
        int64_t reward = 0;
        if (variable->classes.live[step->target] &&
            !state_of(&target, &reward, next, product, builder))
            return false;
        if (product->symbols && target != CHAIN_DISCARD)
            reward = symbol_of(step, mover, product);
        dice_chain_add_step(&builder->variable->chain, target, reward, step->weight,
                            variable->chain.states[from].total);
    }
    return true;
}

/* ---- All the pieces. ---- */

/* The common step of the outcomes, and the weight of all. */
static void measure(struct variable *variable, const struct piece *pieces, size_t count,
                    const struct store *store) {
    mpq_t number;
    mpq_init(number);
    mpq_set_ui(variable->step, 0, 1);
    mpq_set_ui(variable->weight, 0, 1);
    for (size_t i = 0; i < count; i++) {
        const struct piece *piece = &pieces[i];
        mpq_add(variable->weight, variable->weight, piece->weight);
        dice_get_number(number, store, piece->constant);
        fraction_gcd(variable->step, variable->step, number);
        refine_unit(variable->step, piece->terms, store);
    }
    if (mpq_sgn(variable->step) == 0)
        mpq_set_ui(variable->step, 1, 1);
    mpq_clear(number);
}

static bool start_piece(int64_t *key, const struct product *product, struct builder *builder) {
    const struct piece *piece = product->piece;
    struct variable *variable = builder->variable;
    double constant = 0;
    bool live = true;
    for (size_t i = 1; i < key_length(product); i++)
        key[i] = i <= piece->variable_count ? CHAIN_START : 0;
    for (size_t i = 0; i < piece->variable_count; i++)
        live &= piece->variables[i]->classes.live[CHAIN_START];
    size_t target = CHAIN_DISCARD;
    int64_t reward = 0;
    if (!in_steps(&constant, piece->constant, variable->step, &builder->evaluator->store) ||
        (live && !state_of(&target, &reward, key, product, builder)))
        return false;
    mpq_t share;
    mpq_init(share);
    mpq_div(share, piece->weight, variable->weight);
    dice_chain_add_step(&variable->chain, target, (int64_t)constant, mpq_numref(share),
                        mpq_denref(share));
    mpq_clear(share);
    return true;
}

enum attempt dice_variable_of_pieces(struct variable **variable, const struct piece *pieces,
                                     size_t count, struct evaluator *evaluator) {
    struct builder builder;
    dice_builder_init(&builder, evaluator);
    measure(builder.variable, pieces, count, &evaluator->store);
    struct product *products = dice_alloc(count, sizeof *products);
    int64_t *key = NULL;
    size_t longest = 0;
    size_t ready = 0;
    bool suits = true;
    bool ok = true;
    for (; ok && suits && ready < count; ready++) {
        const struct piece *piece = &pieces[ready];
        double steps = 0;
        for (size_t i = 0; i < piece->variable_count; i++)
            steps += (double)piece->variables[i]->chain.step_count;
        suits = init_product(&products[ready], piece, builder.variable->step, &evaluator->store);
        longest = max_size(longest, key_length(&products[ready]));
        key = dice_resize(key, 2 * longest, sizeof *key);
        key[0] = (int64_t)ready;
        suits = suits && start_piece(key, &products[ready], &builder);
        steps *= (double)products[ready].counter_count;
        ok = dice_work_charge(&evaluator->work, steps * ITEM_SECONDS, (double)ready * steps * 4);
    }
    if (count == 0)
        dice_builder_add_certain(&builder, CHAIN_DISCARD, 0);
    size_t length = 1;
    while (ok && suits && dice_builder_next(key, &length, &builder) && key)
        suits = add_steps(key, key + longest, &products[key[0]], &builder);
    for (size_t i = 0; i < ready; i++)
        clear_product(&products[i]);
    dice_free(products);
    dice_free(key);
    *variable = dice_builder_finish(&builder, suits && length == 0);
    return ok && !suits ? ATTEMPT_UNSUITED : done_if(*variable);
}

/* ---- One piece, with symbols for its rewards. ---- */

/* What tracked counter `index`, in this unit, is in terms of the symbols. */
static linear_terms in_symbols(const struct store *symbols, size_t index, const mpq_t unit,
                               struct store *store, struct evaluator *evaluator) {
    struct item *items = dice_alloc(symbols->count + 1, sizeof *items);
    size_t length = 0;
    mpq_t coefficient;
    mpq_init(coefficient);
    for (size_t i = 0; i < symbols->count; i++) {
        set_whole(coefficient, dice_store_list(symbols, i).items[index].value.id);
        mpq_mul(coefficient, coefficient, unit);
        if (mpq_sgn(coefficient) != 0)
            items[length++] =
                (struct item){dice_number_value(&evaluator->store, coefficient), i + 1};
    }
    const linear_terms terms = dice_store_list(store, dice_store_add(store, items, length));
    mpq_clear(coefficient);
    dice_free(items);
    return terms;
}

enum attempt dice_variable_of_terms(struct variable **variable, linear_terms *terms, size_t count,
                                    const struct piece *piece, struct store *store,
                                    struct evaluator *evaluator) {
    struct piece bare = *piece;
    bare.constant = integer_value(0);
    bare.terms = (linear_terms){0};
    struct builder builder;
    struct product product;
    struct store symbols = {0};
    dice_builder_init(&builder, evaluator);
    mpq_set(builder.variable->weight, piece->weight);
    bool suits = init_product(&product, &bare, builder.variable->step, &evaluator->store);
    const double limit = product.limit;
    mpq_t *units = dice_fractions_new(count);
    product.tracked = dice_alloc(count, sizeof *product.tracked);
    product.tracked_count = count;
    product.symbols = &symbols;
    for (size_t i = 0; i < count; i++) {
        refine_unit(units[i], terms[i], &evaluator->store);
        suits &= init_counter(&product.tracked[i], terms[i], units[i], &product, &evaluator->store);
    }
    product.limit = limit;
    int64_t *key = dice_alloc(2 * key_length(&product), sizeof *key);
    size_t length = 1;
    suits = suits && start_piece(key, &product, &builder);
    while (suits && dice_builder_next(key, &length, &builder))
        suits = add_steps(key, key + key_length(&product), &product, &builder);
    builder.variable->symbols = max_size(symbols.count, 1);
    *variable = dice_builder_finish(&builder, suits && length == 0);
    for (size_t i = 0; *variable && i < count; i++)
        terms[i] = in_symbols(&symbols, i, units[i], store, evaluator);
    dice_fractions_free(units, count);
    dice_store_free(&symbols);
    clear_product(&product);
    dice_free(key);
    return suits ? done_if(*variable) : ATTEMPT_UNSUITED;
}

void dice_piece_clear(struct piece *piece) {
    mpq_clear(piece->weight);
    dice_free((void *)piece->variables);
    dice_free(piece->constraints);
    dice_free(piece->compounds);
    dice_free(piece->tracked);
}
