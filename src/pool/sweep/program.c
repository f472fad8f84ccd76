#include "pool/sweep/program.h"

#include <assert.h>
#include <stdlib.h>

#include "pool/tuning.h"

/* What is known of a register while the program is made. */
struct outlook {
    double bits;    /* log2 of how many values it can have */
    size_t exposed; /* the last step whose input matters to it once the quotas are all 0 */
};

struct maker {
    struct fold_program *program;
    struct instruction *made; /* in the circuit's order */
    size_t count;
    struct outlook *outlooks;
    double *sum_bits; /* by step: those of the running sum, if it gains there */
};

static void emit(struct maker *maker, struct instruction instruction, double range) {
    struct lifetime *lifetimes = maker->program->lifetimes;
    struct lifetime *a = &lifetimes[instruction.a];
    struct lifetime *b = &lifetimes[instruction.b];
    const size_t step = max_size(a->made, b->made);
    a->used = max_size(a->used, step);
    b->used = max_size(b->used, step);
    lifetimes[instruction.result] =
        (struct lifetime){step, step, true, instruction.kind == WIRE_QUOTA};

    /* A quota is exposed until its first link is made. After that, 0 in it lets nothing through. */
    const size_t left = maker->outlooks[instruction.a].exposed;
    const size_t right = maker->outlooks[instruction.b].exposed;
    size_t exposed = max_size(left, right);
    if (instruction.kind == WIRE_QUOTA)
        exposed = a->quota ? left : step;
    else if (instruction.kind == WIRE_MIN && b->quota)
        exposed = right;
    maker->outlooks[instruction.result] = (struct outlook){log2(range), exposed};
    maker->made[maker->count++] = instruction;
}

static double range_of(const struct wire *wire) {
    return (double)min_i64(wire->most, wire->ceiling) - (double)wire->least + 1;
}

struct timed_term {
    size_t step, index;
    struct wire_term term;
};

static int by_step(const void *left, const void *right) {
    const struct timed_term *a = left;
    const struct timed_term *b = right;
    if (a->step != b->step)
        return a->step < b->step ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* A streak runs from the end whose faces come first. Its factors become the faces to follow. */
static void order_streak(struct timed_term *terms, size_t count) {
    double slope = 0;
    for (size_t i = 1; i < count; i++)
        slope += (terms[i].step > terms[i - 1].step) - (terms[i].step < terms[i - 1].step);
    for (size_t i = 0; slope < 0 && i < count / 2; i++) {
        const struct timed_term other = terms[i];
        terms[i] = terms[count - 1 - i];
        terms[count - 1 - i] = other;
    }
    int64_t next_face = 0;
    for (size_t i = count; i-- > 0;) {
        const int64_t face = terms[i].term.factor;
        const bool joins =
            i + 1 < count && distance(min_i64(face, next_face), max_i64(face, next_face)) == 1;
        terms[i].term.factor = joins ? terms[i + 1].term.factor + 1 : 0;
        next_face = face;
    }
}

/* How many values a wire can have after `count` of its terms, whose products span `span`. */
static double range_so_far(const struct wire *wire, size_t count, double span) {
    if (wire->kind == WIRE_FACES)
        return fmin(multisets((double)count + 1, (double)wire->most), 1e300);
    if (wire->kind == WIRE_SETS)
        return fmin(exp2(sqrt(span)) + span, 1e300);
    if (wire->kind == WIRE_STREAK)
        return pow(fmin(range_of(wire), (double)count + 1), 2) / 2;
    return fmin(range_of(wire), span + 1);
}

static void emit_terms(struct maker *maker, size_t number, struct instruction instruction) {
    struct fold_program *program = maker->program;
    const struct fold_circuit *circuit = program->circuit;
    const struct wire *wire = &circuit->wires[number];
    struct timed_term *terms = dice_alloc(wire->count, sizeof *terms);
    size_t count = 0;
    for (size_t i = 0; i < wire->count; i++) {
        const struct wire_term term = terms_of(circuit, wire)[i];
        const struct lifetime *lifetime = &program->lifetimes[term.wire];
        if (lifetime->varies || circuit->wires[term.wire].kind == WIRE_CONSTANT)
            terms[count++] = (struct timed_term){lifetime->made, i, term};
    }
    if (wire->kind == WIRE_STREAK)
        order_streak(terms, count);
    else
        qsort(terms, count, sizeof *terms, by_step);
    const bool runs = number == program->running_sum;
    double span = 0;
    instruction.result = ZERO_WIRE;
    for (size_t i = 0; i < count; i++) {
        const size_t step = terms[i].step;
        instruction.a = runs ? program->gains[step] : instruction.result;
        instruction.b = terms[i].term.wire;
        instruction.factor = terms[i].term.factor / (runs ? program->sum_unit : 1);
        instruction.result = i + 1 == count && !runs ? number : program->register_count++;
        const double most = exp2(maker->outlooks[instruction.b].bits) - 1;
        span = wire->kind == WIRE_SUM ? span + most * fabs((double)instruction.factor)
                                      : fmax(span, most);
        emit(maker, instruction, range_so_far(wire, i + 1, span));
        if (runs) {
            const struct outlook gain = maker->outlooks[instruction.result];
            program->gains[step] = instruction.result;
            maker->sum_bits[step] = gain.bits;
            maker->outlooks[number].exposed =
                max_size(maker->outlooks[number].exposed, gain.exposed);
        }
    }
    dice_free(terms);
}

static void emit_wire(struct maker *maker, size_t number) {
    const struct fold_circuit *circuit = maker->program->circuit;
    const struct wire *wire = &circuit->wires[number];
    struct instruction instruction = {wire->kind, number, .parameter = wire->parameter,
                                      .ceiling = wire->ceiling, .table = wire->table};
    if (wire->kind >= WIRE_SUM) {
        emit_terms(maker, number, instruction);
        return;
    }
    instruction.a = terms_of(circuit, wire)[0].wire;
    instruction.b = wire->count > 1 ? terms_of(circuit, wire)[1].wire : ZERO_WIRE;
    emit(maker, instruction, range_of(wire));
}

/* The sum's greatest common factor, if the sum suits being the running one; otherwise 0. */
static uint64_t unit_if_running(const struct fold_circuit *circuit, const struct wire *sum) {
    if (sum->kind != WIRE_SUM || sum->ceiling < sum->most)
        return 0;
    uint64_t unit = 0;
    uint64_t greatest = 0;
    for (size_t i = 0; i < sum->count; i++) {
        const uint64_t factor = magnitude(terms_of(circuit, sum)[i].factor);
        unit = gcd_u64(factor, unit);
        greatest = max_u64(greatest, factor);
    }
    return (double)greatest <= PACKED_GAPS * (double)sum->count * (double)unit ? unit : 0;
}

/* The widest output that suits, unless another wire reads it or it has only two terms that vary,
 * which the cell then mostly tells anyway. */
static void choose_running_sum(struct fold_program *program) {
    const struct fold_circuit *circuit = program->circuit;
    /* Dice that explode apart leave most cells of a state empty, and each would hold every sum. */
    for (size_t i = 0; i < program->route.generator_count; i++)
        if (!program->route.generators[i].counts)
            return;
    bool *read = dice_alloc(circuit->wire_count, sizeof *read);
    for (const struct wire *own = circuit->wires; own < circuit->wires + circuit->wire_count; own++)
        for (size_t i = 0; own->ceiling > 0 && i < own->count; i++)
            read[terms_of(circuit, own)[i].wire] = true;
    double widest = RUNNING_SUM_VALUES;
    for (size_t i = 0; i < circuit->output_count; i++) {
        const struct wire *sum = &circuit->wires[circuit->outputs[i]];
        const uint64_t unit = read[circuit->outputs[i]] ? 0 : unit_if_running(circuit, sum);
        size_t varying = 0;
        for (size_t j = 0; unit > 0 && j < sum->count; j++) {
            const size_t term = terms_of(circuit, sum)[j].wire;
            varying += circuit->wires[term].count > 0 || program->lifetimes[term].varies;
        }
        if (varying > 2 && range_of(sum) / (double)unit >= widest) {
            widest = range_of(sum) / (double)unit;
            program->running_sum = circuit->outputs[i];
            program->sum_unit = (int64_t)unit;
        }
    }
    dice_free(read);
}

static void sort_by_step(struct fold_program *program, const struct maker *maker) {
    const size_t steps = program->route.step_count;
    size_t *starts = program->starts = dice_alloc(steps + 2, sizeof *starts);
    program->instructions = dice_alloc(maker->count, sizeof *program->instructions);
    for (size_t i = 0; i < maker->count; i++)
        starts[program->lifetimes[maker->made[i].result].made + 2]++;
    for (size_t step = 0; step < steps; step++)
        starts[step + 2] += starts[step + 1];
    for (size_t i = 0; i < maker->count; i++)
        program->instructions[starts[program->lifetimes[maker->made[i].result].made + 1]++] =
            maker->made[i];
}

static void find_bounds(struct fold_program *program, const struct maker *maker) {
    const struct outlook *outlooks = maker->outlooks;
    const size_t steps = program->route.step_count;
    double *changes = dice_alloc(steps + 1, sizeof *changes);
    for (size_t r = 0; r < program->register_count; r++) {
        changes[program->lifetimes[r].made] += outlooks[r].bits;
        changes[program->lifetimes[r].used] -= outlooks[r].bits;
    }
    double bits = 0;
    double sum_bits = 0;
    double cells = program->route.cells;
    for (size_t step = 0; step < steps; step++) {
        bits += changes[step];
        sum_bits = fmax(sum_bits, maker->sum_bits[step]);
        /* Past the range of a double, more bits still have to count for more. */
        const double states = bits < 500 ? exp2(bits + sum_bits) : exp2(500) * bits;
        const struct route_step *own = &program->route.steps[step];
        program->state_bound += states;
        program->key_bound += states / exp2(sum_bits);
        program->cell_bound += states * cells;
        if (mpz_sgn(own->deal.rest) == 0)
            cells /= (double)program->route.digits[own->generator].radix;
    }
    dice_free(changes);
}

/* Each state after such a step has one origin, since the step forgets nothing and keeps its input
 * whole. The next step uses that up. It pays only where a cell has many weights. */
static void find_deferred(struct fold_program *program) {
    const struct route *route = &program->route;
    bool *deferred = program->deferred = dice_alloc(route->step_count, sizeof *deferred);
    for (size_t step = 0; program->running_sum && step < program->settles_from; step++) {
        const struct route_step *own = &route->steps[step];
        deferred[step] = own->input != ZERO_WIRE &&
                         program->lifetimes[own->input].used == step + 1 &&
                         (uint64_t)program->circuit->wires[own->input].ceiling >=
                             route->digits[own->generator].radix - 1;
    }
    for (const struct lifetime *own = program->lifetimes;
         own < program->lifetimes + program->register_count; own++)
        if (own->varies && own->made < own->used && own->used < route->step_count)
            deferred[own->used] = false;
}

void dice_program_of(struct fold_program *program, const struct fold_circuit *circuit,
                     struct route route) {
    const size_t room = circuit->wire_count + circuit->term_count;
    *program = (struct fold_program){.circuit = circuit,
                                     .route = route,
                                     .lifetimes = dice_alloc(room, sizeof *program->lifetimes),
                                     .register_count = circuit->wire_count,
                                     .gains = dice_alloc(route.step_count, sizeof *program->gains)};
    struct maker maker = {.program = program,
                          .made = dice_resize(NULL, room, sizeof *maker.made),
                          .outlooks = dice_alloc(room, sizeof *maker.outlooks),
                          .sum_bits = dice_alloc(route.step_count, sizeof *maker.sum_bits)};
    for (size_t step = 0; step < route.step_count; step++) {
        const size_t input = route.steps[step].input;
        if (input == ZERO_WIRE)
            continue;
        program->lifetimes[input] = (struct lifetime){step, step, true, false};
        maker.outlooks[input] = (struct outlook){log2(range_of(&circuit->wires[input])), step};
    }
    choose_running_sum(program);
    for (size_t w = 0; w < circuit->wire_count; w++)
        if (circuit->wires[w].ceiling > 0 && circuit->wires[w].count > 0)
            emit_wire(&maker, w);
    for (size_t i = 0; i < circuit->output_count; i++) {
        const size_t output = circuit->outputs[i];
        program->lifetimes[output].used = route.step_count;
        program->settles_from = max_size(program->settles_from, maker.outlooks[output].exposed);
    }
    sort_by_step(program, &maker);
    find_bounds(program, &maker);
    find_deferred(program);
    dice_free(maker.outlooks);
    dice_free(maker.sum_bits);
    dice_free(maker.made);
}

void dice_program_free(struct fold_program *program) {
    dice_route_free(&program->route);
    dice_free(program->instructions);
    dice_free(program->starts);
    dice_free(program->gains);
    dice_free(program->deferred);
    dice_free(program->lifetimes);
}

/* ---- Running one step on one state. ---- */

void dice_machine_init(struct machine *machine, const struct fold_program *program,
                       struct keys *bags) {
    const size_t count = program->register_count;
    *machine = (struct machine){.program = program,
                                .bags = bags,
                                .registers = dice_alloc(count, sizeof *machine->registers),
                                .before = dice_resize(NULL, count, sizeof *machine->before),
                                .after = dice_resize(NULL, count, sizeof *machine->after),
                                .key = dice_resize(NULL, count, sizeof *machine->key)};
    for (size_t w = 0; w < program->circuit->wire_count; w++)
        if (program->circuit->wires[w].kind == WIRE_CONSTANT)
            machine->registers[w] = program->circuit->wires[w].parameter;
}

void dice_machine_free(struct machine *machine) {
    dice_free(machine->registers);
    dice_free(machine->before);
    dice_free(machine->after);
    dice_free(machine->key);
}

static void keep_if_needed(struct machine *machine, size_t r) {
    const struct lifetime *lifetime = &machine->program->lifetimes[r];
    if (lifetime->varies && lifetime->used > machine->step)
        machine->after[machine->after_count++] = r;
}

void dice_machine_enter(struct machine *machine, size_t step) {
    const struct fold_program *program = machine->program;
    size_t *spare = machine->before;
    machine->before = machine->after;
    machine->before_count = machine->after_count;
    machine->after = spare;
    machine->after_count = 0;
    machine->step = step;
    for (size_t i = 0; i < machine->before_count; i++)
        keep_if_needed(machine, machine->before[i]);
    keep_if_needed(machine, program->route.steps[step].input);
    for (size_t i = program->starts[step]; i < program->starts[step + 1]; i++)
        keep_if_needed(machine, program->instructions[i].result);
}

void dice_machine_load(struct machine *machine, const int64_t *key) {
    for (size_t i = 0; i < machine->before_count; i++)
        machine->registers[machine->before[i]] = key[i];
}

/* A streak's register holds the present run above the best so far. A run that cannot become the
 * best is forgotten, so the last face leaves just the best. */
static int64_t extend_streak(const struct instruction *streak, int64_t state, bool shown) {
    const int64_t run = shown ? (state >> 32) + 1 : 0;
    int64_t best = state & UINT32_MAX;
    if (run > best && run >= streak->parameter)
        best = min_i64(run, streak->ceiling);
    const int64_t reach = run + streak->factor;
    const bool matters = best < streak->ceiling && reach > best && reach >= streak->parameter;
    return best + (matters ? run << 32 : 0);
}

static int64_t score_bag(const struct keys *bags, int64_t number, const int64_t *table) {
    int64_t sum = 0;
    for (struct bag bag = bag_at(bags, number); bag.size > 0; bag = bag_at(bags, bag.rest))
        sum += table[face_in_bag(bag)] * bag.count;
    return sum;
}

static int64_t execute(const struct instruction *own, int64_t a, int64_t b, struct keys *bags) {
    switch (own->kind) {
    case WIRE_LESS:
    case WIRE_QUOTA:
        return min_i64(max_i64(a - b, 0), own->ceiling);
    case WIRE_MIN:
        return min_i64(min_i64(a, b), own->ceiling);
    case WIRE_AT_LEAST:
        return a >= own->parameter ? min_i64(a, own->ceiling) : 0;
    case WIRE_LOOKUP:
        return min_i64(own->table[a], own->ceiling);
    case WIRE_SCORE:
        return score_bag(bags, a, own->table);
    case WIRE_SUM:
        return min_i64(a + b * own->factor, own->ceiling);
    case WIRE_MAX:
        return min_i64(max_i64(a, b), own->ceiling);
    case WIRE_FACES:
        return b > 0 ? dice_bag_add(bags, a, own->factor, b, own->parameter) : a;
    case WIRE_SETS:
        return b > 0 ? dice_bag_add(bags, a, b * own->factor, 1, own->parameter) : a;
    case WIRE_STREAK:
        return extend_streak(own, a, b > 0);
    case WIRE_CONSTANT:
    case WIRE_INPUT:
        break;
    }
    assert(false && "a wire without operands has no instruction");
    return 0;
}

int64_t dice_machine_run(struct machine *machine, uint64_t dealt) {
    const struct fold_program *program = machine->program;
    int64_t *registers = machine->registers;
    const size_t input = program->route.steps[machine->step].input;
    if (input != ZERO_WIRE)
        registers[input] = min_i64((int64_t)dealt, program->circuit->wires[input].ceiling);
    const struct instruction *end = program->instructions + program->starts[machine->step + 1];
    for (const struct instruction *own = program->instructions + program->starts[machine->step];
         own < end; own++)
        registers[own->result] = execute(own, registers[own->a], registers[own->b], machine->bags);
    for (size_t i = 0; i < machine->after_count; i++)
        machine->key[i] = registers[machine->after[i]];
    return registers[program->gains[machine->step]];
}

bool dice_machine_is_settled(const struct machine *machine, const int64_t *key) {
    if (machine->step < machine->program->settles_from)
        return false;
    for (size_t i = 0; i < machine->after_count; i++)
        if (key[i] != 0 && machine->program->lifetimes[machine->after[i]].quota)
            return false;
    return true;
}

void dice_machine_outputs(int64_t *outputs, struct machine *machine, const int64_t *key,
                          int64_t gains) {
    const struct fold_circuit *circuit = machine->program->circuit;
    machine->registers[machine->program->running_sum] = gains * machine->program->sum_unit;
    for (size_t i = 0; i < machine->after_count; i++)
        machine->registers[machine->after[i]] = key[i];
    for (size_t i = 0; i < circuit->output_count; i++)
        outputs[i] = machine->registers[circuit->outputs[i]];
}
