#include "pool/sweep/route.h"

#include <stdlib.h>

struct input {
    size_t wire, generator;
    mpz_srcptr weight;
    size_t uses; /* the same for inputs that can stand in for each other; 0 if there is no use */
    size_t sums; /* the same for inputs that are added to the same sums */
    size_t read; /* its first place among the circuit's terms, + 1 */
    int64_t ranks[2]; /* to sort by */
};

static size_t number_of(struct keys *keys, size_t a, size_t b, int64_t c) {
    return dice_keys_add(keys, (const int64_t[]){(int64_t)a, (int64_t)b, c}) + 1;
}

/* Fills `uses`, `sums` and `read` for every wire. Returns a bound on the first two. */
static size_t classify(struct input *by_wire, const struct fold_circuit *circuit) {
    struct keys keys = {.width = 3};
    for (size_t w = 0; w < circuit->wire_count; w++) {
        const struct wire *wire = &circuit->wires[w];
        for (size_t i = 0; wire->ceiling > 0 && i < wire->count; i++) {
            const struct wire_term term = terms_of(circuit, wire)[i];
            struct input *input = &by_wire[term.wire];
            if (circuit->wires[term.wire].kind != WIRE_INPUT)
                continue;
            input->read = input->read ? input->read : wire->first + i + 1;
            if (wire->kind == WIRE_SUM)
                input->sums = number_of(&keys, input->sums, w, term.factor);
            input->uses = wire->kind == WIRE_SUM ? number_of(&keys, input->uses, w, term.factor)
                                                 : number_of(&keys, 0, 0, (int64_t)term.wire);
        }
    }
    for (size_t i = 0; i < circuit->output_count; i++) {
        struct input *output = &by_wire[circuit->outputs[i]];
        output->uses = output->sums = number_of(&keys, 0, 0, (int64_t)circuit->outputs[i]);
    }
    const size_t bound = keys.count + 1;
    dice_keys_free(&keys);
    return bound;
}

static int by_rank(const void *left, const void *right) {
    const struct input *a = left;
    const struct input *b = right;
    for (size_t i = 0; i < COUNT_OF(a->ranks); i++)
        if (a->ranks[i] != b->ranks[i])
            return compare_i64(a->ranks[i], b->ranks[i]);
    return (a->wire > b->wire) - (a->wire < b->wire);
}

static bool has_quota(const struct fold_circuit *circuit) {
    for (size_t w = 0; w < circuit->wire_count; w++)
        if (circuit->wires[w].kind == WIRE_QUOTA && circuit->wires[w].ceiling > 0)
            return true;
    return false;
}

/* The inputs in order, for dice_free(). */
static struct input *inputs_of(size_t *count, const struct fold_circuit *circuit,
                               const struct generator *generators, size_t generator_count,
                               enum order order) {
    struct input *inputs = dice_alloc(circuit->wire_count, sizeof *inputs);
    int64_t *alike = dice_alloc(classify(inputs, circuit), sizeof *alike);
    *count = 0;
    for (size_t w = 0; w < circuit->wire_count; w++) {
        const struct wire *wire = &circuit->wires[w];
        if (wire->kind != WIRE_INPUT)
            continue;
        const struct dist *faces = generators[wire->generator].faces;
        const int64_t place = faces->outcomes[wire->parameter];
        struct input *input = &inputs[(*count)++];
        *input = (struct input){w,
                                wire->generator,
                                faces->weights[wire->parameter],
                                inputs[w].uses,
                                inputs[w].sums,
                                inputs[w].read,
                                {order == ORDER_AS_READ ? (int64_t)inputs[w].read : 0,
                                 order == ORDER_DOWN ? -place : place}};
        alike[input->sums]++;
    }
    for (size_t i = 0; order == ORDER_COMMON_FIRST && i < *count; i++)
        inputs[i].ranks[0] = -alike[inputs[i].sums];
    /* Dice that count for nothing would spread the few that a keep takes over more cells. Among
     * several generators, though, they may be all that keeps two from joining. */
    const bool unused_last = generator_count == 1 && has_quota(circuit);
    for (size_t i = 0; unused_last && i < *count; i++)
        inputs[i].ranks[0] = inputs[i].uses == 0 ? INT64_MAX : inputs[i].ranks[0];
    dice_free(alike);
    qsort(inputs, *count, sizeof *inputs, by_rank);
    return inputs;
}

static struct route_step *add_step(struct route *route, size_t generator, size_t into,
                                   size_t input) {
    route->steps = dice_reserve(route->steps, route->step_count + 1, sizeof *route->steps);
    struct route_step *step = &route->steps[route->step_count++];
    *step = (struct route_step){.generator = generator, .into = into, .input = input};
    mpz_inits(step->deal.weight, step->deal.rest, NULL);
    return step;
}

/* One step for each class of inputs, whose `uses` are left at the start of the array. */
static void merge_faces(struct route *route, struct input *inputs, size_t count,
                        const struct generator *generators) {
    struct keys classes = {.width = 3};
    for (size_t i = 0; i < count; i++) {
        const struct input input = inputs[i];
        const enum dealing dealing = generators[input.generator].dealing;
        const size_t number = number_of(&classes, input.generator, input.uses,
                                        dealing == DEAL_SETS ? (int64_t)input.wire : 0) -
                              1;
        if (number == route->step_count) {
            add_step(route, input.generator, input.generator, input.wire)->deal.dealing = dealing;
            inputs[number].uses = input.uses;
        }
        struct deal *deal = &route->steps[number].deal;
        mpz_add(deal->weight, deal->weight, input.weight);
    }
    dice_keys_free(&classes);
}

/* A number for each step, and 0 for the end, that tells what its generator has still to deal. Sets
 * `next` to each generator's first, and leaves in each step's place the one that follows it. */
static size_t *futures_of(size_t *next, const struct route *route, const struct input *inputs) {
    size_t *after = dice_alloc(route->step_count, sizeof *after);
    struct keys futures = {.width = 3};
    for (size_t i = route->step_count; i-- > 0;) {
        const struct route_step *step = &route->steps[i];
        /* Dice that rolled again may be so many that room for them would leave most cells empty. */
        const bool joins = step->deal.dealing == DEAL_DICE &&
                           route->generators[step->generator].counts && fits_i64(step->deal.weight);
        after[i] = next[step->generator];
        next[step->generator] = number_of(&futures, after[i], inputs[i].uses,
                                          joins ? get_i64(step->deal.weight) : -(int64_t)i);
    }
    dice_keys_free(&futures);
    return after;
}

/* A generator hands over to one that has been dealt from, if there is one. */
static void join_generators(struct route *route, const struct route *apart,
                            const struct input *inputs, size_t generator_count) {
    size_t *next = dice_alloc(generator_count, sizeof *next);
    size_t *after = futures_of(next, apart, inputs);
    size_t *begun = dice_alloc(generator_count, sizeof *begun);
    size_t begun_count = 0;
    for (size_t i = 0; i < apart->step_count; i++) {
        struct route_step *step = &apart->steps[i];
        if (next[step->generator] == 0)
            continue;
        size_t first = 0;
        while (first < begun_count && next[begun[first]] != next[step->generator])
            first++;
        if (first == begun_count)
            begun[begun_count++] = step->generator;
        const size_t into = begun[first];
        for (size_t other = 0; other < generator_count; other++) {
            if (other == into || next[other] != next[into])
                continue;
            mpz_set_ui(add_step(route, other, into, ZERO_WIRE)->deal.weight, 1);
            route->digits[into].radix += route->digits[other].radix - 1;
            next[other] = 0;
        }
        if (into == step->generator) {
            struct deal *deal = &add_step(route, into, into, step->input)->deal;
            deal->dealing = step->deal.dealing;
            mpz_swap(deal->weight, step->deal.weight);
            next[into] = after[i];
        }
    }
    dice_free(begun);
    dice_free(after);
    dice_free(next);
}

/* A digit that stays the same leaves gaps between the cells that higher digits use, so the
 * generators whose digits vary for the most steps get the lowest. */
static void set_units(struct route *route) {
    size_t *steps = dice_alloc(route->generator_count, sizeof *steps);
    for (size_t i = 0; i < route->generator_count; i++) {
        const struct dist *counts = route->generators[i].counts;
        bool varies = !counts || counts->length > 1;
        for (size_t at = 0, since = 0; at < route->step_count; at++) {
            varies |= route->steps[at].generator == i;
            since += varies;
            steps[i] = route->steps[at].generator == i ? since : steps[i];
        }
    }
    for (size_t i = 0; i < route->generator_count; i++) {
        struct digit *digit = &route->digits[i];
        digit->unit = 1;
        for (size_t other = 0; other < route->generator_count; other++)
            if (steps[other] > steps[i] || (steps[other] == steps[i] && other > i))
                digit->unit *= route->digits[other].radix;
        route->cells *= (double)digit->radix;
    }
    dice_free(steps);
}

void dice_route_of(struct route *route, const struct fold_circuit *circuit,
                   const struct generator *generators, size_t generator_count, enum order order) {
    size_t input_count = 0;
    struct input *inputs = inputs_of(&input_count, circuit, generators, generator_count, order);
    struct route apart = {.generators = generators};
    merge_faces(&apart, inputs, input_count, generators);

    *route =
        (struct route){generators, generator_count,
                       .digits = dice_alloc(generator_count, sizeof *route->digits), .cells = 1};
    mpz_t *rests = dice_integers_new(generator_count);
    for (size_t i = 0; i < generator_count; i++) {
        route->digits[i].radix = generators[i].most + 1;
        mpz_set(rests[i], generators[i].faces->total);
    }
    join_generators(route, &apart, inputs, generator_count);
    set_units(route);
    for (struct route_step *step = route->steps; step < route->steps + route->step_count; step++) {
        if (step->into == step->generator) {
            mpz_sub(rests[step->generator], rests[step->generator], step->deal.weight);
            mpz_set(step->deal.rest, rests[step->generator]);
        }
    }
    dice_integers_free(rests, generator_count);
    dice_free(inputs);
    dice_route_free(&apart);
}

void dice_route_free(struct route *route) {
    for (size_t i = 0; i < route->step_count; i++)
        mpz_clears(route->steps[i].deal.weight, route->steps[i].deal.rest, NULL);
    dice_free(route->steps);
    dice_free(route->digits);
}
