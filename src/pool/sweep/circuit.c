#include "pool/sweep/circuit.h"

void dice_circuit_free(struct fold_circuit *circuit) {
    dice_free(circuit->wires);
    dice_free(circuit->terms);
    dice_free(circuit->outputs);
    dice_free(circuit->table.slots);
}

/* ---- Making wires. Each add_ function may return a simpler wire with the same value. ---- */

static uint64_t wire_hash(const struct fold_circuit *circuit, const struct wire *wire) {
    const struct wire_term *terms = terms_of(circuit, wire);
    uint64_t hash = hash_step(hash_step(wire->kind, wire->parameter), (int64_t)wire->generator);
    hash = hash_step(hash, (int64_t)(uintptr_t)wire->table);
    for (size_t i = 0; i < wire->count; i++)
        hash = hash_step(hash_step(hash, (int64_t)terms[i].wire), terms[i].factor);
    return hash;
}

static uint64_t entry_hash(const void *owner, size_t number) {
    const struct fold_circuit *circuit = owner;
    return wire_hash(circuit, &circuit->wires[number]);
}

static bool is_same_wire(const void *owner, size_t number, const void *key) {
    const struct fold_circuit *circuit = owner;
    const struct wire *old = &circuit->wires[number];
    const struct wire *wire = key;
    if (old->kind != wire->kind || old->count != wire->count || old->table != wire->table ||
        old->parameter != wire->parameter || old->generator != wire->generator)
        return false;
    for (size_t i = 0; i < wire->count; i++)
        if (terms_of(circuit, old)[i].wire != terms_of(circuit, wire)[i].wire ||
            terms_of(circuit, old)[i].factor != terms_of(circuit, wire)[i].factor)
            return false;
    return true;
}

static size_t add_wire(struct fold_circuit *circuit, struct wire wire,
                       const struct wire_term *terms) {
    if (circuit->wire_count == circuit->table.room) {
        hash_grow(&circuit->table, entry_hash, circuit);
        circuit->wires = dice_resize(circuit->wires, circuit->table.room, sizeof wire);
    }
    /* The terms go after the last wire's, and stay only if this wire is new. */
    wire.first = circuit->term_count;
    circuit->terms = dice_reserve(circuit->terms, wire.first + wire.count, sizeof *terms);
    for (size_t i = 0; i < wire.count; i++)
        circuit->terms[wire.first + i] = terms[i];
    size_t *slot =
        hash_slot(&circuit->table, wire_hash(circuit, &wire), is_same_wire, circuit, &wire);
    if (!*slot) {
        circuit->term_count += wire.count;
        circuit->wires[circuit->wire_count] = wire;
        *slot = ++circuit->wire_count;
    }
    return *slot - 1;
}

static size_t add_constant(struct fold_circuit *circuit, int64_t value) {
    const struct wire wire = {WIRE_CONSTANT, .parameter = value, .least = value, .most = value};
    return add_wire(circuit, wire, NULL);
}

/* For WIRE_LESS, WIRE_QUOTA and WIRE_MIN. */
static size_t add_pair(struct fold_circuit *circuit, enum wire_kind kind, size_t a, size_t b) {
    const struct wire left = circuit->wires[a];
    const struct wire right = circuit->wires[b];
    struct wire wire = {kind, .count = 2};
    if (kind == WIRE_MIN) {
        if (left.most <= right.least || right.most <= left.least)
            return left.most <= right.least ? a : b;
        wire.least = min_i64(left.least, right.least);
        wire.most = min_i64(left.most, right.most);
    } else {
        if (right.most == 0)
            return a;
        wire.least = max_i64(0, left.least - right.most);
        wire.most = max_i64(0, left.most - right.least);
    }
    return wire.least == wire.most ? add_constant(circuit, wire.most)
                                   : add_wire(circuit, wire, (struct wire_term[]){{a, 1}, {b, 1}});
}

static size_t add_at_least(struct fold_circuit *circuit, size_t a, int64_t least) {
    const struct wire operand = circuit->wires[a];
    if (least <= max_i64(1, operand.least) || least > operand.most)
        return least > operand.most ? ZERO_WIRE : a;
    const struct wire wire = {WIRE_AT_LEAST, .count = 1, .parameter = least, .most = operand.most};
    return add_wire(circuit, wire, &(struct wire_term){a, 1});
}

/* The terms are never negative, and add up to at most `size` before their factors. Inner sums are
 * flattened, which shows the faces that count alike. */
static size_t add_sum(struct fold_circuit *circuit, const struct wire_term *terms, size_t count,
                      int64_t size) {
    struct wire_term *flat = NULL;
    struct wire sum = {.kind = WIRE_SUM};
    int64_t lowest = 0;
    int64_t highest = 0;
    int64_t all = 0;
    for (const struct wire_term *term = terms; term < terms + count; term++) {
        const struct wire *wire = &circuit->wires[term->wire];
        if (term->factor == 0 || wire->most == 0)
            continue;
        lowest = min_i64(lowest, term->factor);
        highest = max_i64(highest, term->factor);
        all = bounded_sum(all, wire->most);
        const bool opens = wire->kind == WIRE_SUM;
        flat = dice_reserve(flat, sum.count + (opens ? wire->count : 1), sizeof *flat);
        for (size_t i = 0; opens && i < wire->count; i++) {
            const struct wire_term inner = terms_of(circuit, wire)[i];
            flat[sum.count++] = (struct wire_term){inner.wire, inner.factor * term->factor};
        }
        if (!opens)
            flat[sum.count++] = *term;
    }
    sum.least = lowest * min_i64(size, all);
    sum.most = highest * min_i64(size, all);
    const size_t wire = sum.count == 0                          ? ZERO_WIRE
                        : sum.count == 1 && flat[0].factor == 1 ? flat[0].wire
                                                                : add_wire(circuit, sum, flat);
    dice_free(flat);
    return wire;
}

/* From here up to `most`, a table's entries are all alike under the ceiling. */
static int64_t steady_from(const int64_t *table, int64_t most, int64_t ceiling) {
    int64_t from = most;
    while (from > 0 && min_i64(table[from - 1], ceiling) == min_i64(table[most], ceiling))
        from--;
    return from;
}

/* The ceiling that a wire needs of its operand number `i`. */
static int64_t ceiling_for(const struct fold_circuit *circuit, const struct wire *wire, size_t i) {
    const struct wire_term *terms = terms_of(circuit, wire);
    const int64_t other = wire->count == 2 ? circuit->wires[terms[1 - i].wire].most : 0;
    switch (wire->kind) {
    case WIRE_LESS:
    case WIRE_QUOTA:
        return i == 0 ? bounded_sum(wire->ceiling, other) : other;
    case WIRE_MIN:
        return min_i64(wire->ceiling, other);
    case WIRE_AT_LEAST:
        return max_i64(wire->ceiling, wire->parameter);
    case WIRE_LOOKUP:
        return steady_from(wire->table, wire->parameter, wire->ceiling);
    case WIRE_SUM:
    case WIRE_MAX:
        return wire->ceiling;
    case WIRE_FACES:
        return wire->parameter;
    case WIRE_STREAK:
        return 1;
    case WIRE_SETS:
    case WIRE_SCORE:
    case WIRE_CONSTANT:
    case WIRE_INPUT:
        break;
    }
    return INT64_MAX;
}

/* Sets every wire's ceiling from those of the outputs. */
static void set_ceilings(struct fold_circuit *circuit) {
    for (size_t w = circuit->wire_count; w-- > 0;) {
        struct wire *wire = &circuit->wires[w];
        /* A sum that can fall again has to be known exactly. */
        if (wire->ceiling > 0 && wire->kind == WIRE_SUM && wire->least < 0)
            wire->ceiling = INT64_MAX;
        for (size_t i = 0; wire->ceiling > 0 && i < wire->count; i++) {
            struct wire *operand = &circuit->wires[terms_of(circuit, wire)[i].wire];
            operand->ceiling = max_i64(operand->ceiling, max_i64(1, ceiling_for(circuit, wire, i)));
        }
    }
}

/* ---- From stages and folds to a circuit. A stage becomes one wire for each of its faces. ---- */

struct wiring {
    struct fold_circuit *circuit;
    const struct fold_query *query;
    const struct generator *generators;
    bool downwards;
    struct throw_extent *extents; /* by stage */
    size_t **faces;               /* by stage */
};

static size_t wire_input(struct wiring *wiring, size_t generator, size_t face) {
    const struct generator *own = &wiring->generators[generator];
    int64_t most = (int64_t)own->most;
    if (own->dealing == DEAL_CARDS)
        most = min_i64(most, get_i64(own->faces->weights[face]));
    /* Dice that are dealt set by set are all gone after that many steps. */
    if (most == 0 || (own->dealing == DEAL_SETS && face >= own->most))
        return ZERO_WIRE;
    const struct wire wire = {WIRE_INPUT, .parameter = (int64_t)face, .generator = generator,
                              .most = most};
    return add_wire(wiring->circuit, wire, NULL);
}

static void wire_moved(struct wiring *wiring, size_t *faces, const struct stage *stage) {
    const size_t length = wiring->query->stages[stage->from].length;
    size_t *ends = dice_alloc(stage->length + 1, sizeof *ends);
    struct wire_term *terms = dice_alloc(length, sizeof *terms);
    for (size_t i = 0; i < length; i++)
        if (stage->numbers[i] != NO_FACE)
            ends[stage->numbers[i] + 1]++;
    for (size_t face = 0; face < stage->length; face++)
        ends[face + 1] += ends[face];
    for (size_t i = 0; i < length; i++)
        if (stage->numbers[i] != NO_FACE)
            terms[ends[stage->numbers[i]]++] = (struct wire_term){wiring->faces[stage->from][i], 1};
    for (size_t face = 0, start = 0; face < stage->length; start = ends[face++])
        faces[face] = add_sum(wiring->circuit, terms + start, ends[face] - start,
                              (int64_t)wiring->extents[stage->from].most);
    dice_free(terms);
    dice_free(ends);
}

static bool is_exact(struct throw_extent extent) {
    return extent.least == extent.most;
}

/* To keep the last few of a known number is to drop the others first. */
static bool keeps_by_size(const struct wiring *wiring, const struct stage *stage) {
    return stage->kind == STAGE_KEPT && stage->keep.highest != wiring->downwards &&
           is_exact(wiring->extents[stage->from]);
}

static void wire_kept(struct wiring *wiring, size_t *faces, const struct stage *stage) {
    struct fold_circuit *circuit = wiring->circuit;
    const uint64_t size = wiring->extents[stage->from].most;
    struct keep keep = stage->keep;
    keep.count = min_u64(keep.count, size);
    if (keeps_by_size(wiring, stage))
        keep = (struct keep){!keep.drops, !keep.highest, size - keep.count};
    size_t wanted = add_constant(circuit, (int64_t)keep.count);
    for (size_t i = 0; i < stage->length; i++) {
        const size_t face = keep.highest ? stage->length - 1 - i : i;
        const size_t shown = wiring->faces[stage->from][face];
        faces[face] = add_pair(circuit, keep.drops ? WIRE_LESS : WIRE_MIN, shown, wanted);
        wanted = add_pair(circuit, keep.drops ? WIRE_LESS : WIRE_QUOTA, wanted, shown);
    }
}

/* For a stage that treats each face by itself. */
static size_t wire_face(struct wiring *wiring, size_t number, size_t face) {
    struct fold_circuit *circuit = wiring->circuit;
    const struct stage *stage = &wiring->query->stages[number];
    if (stage->kind == STAGE_DEALT)
        return wire_input(wiring, stage->from, face);
    if (stage->kind == STAGE_FIXED)
        return add_constant(circuit, stage->numbers[face]);
    const size_t shown = wiring->faces[stage->from][face];
    if (stage->kind == STAGE_DISTINCT)
        return add_pair(circuit, WIRE_MIN, shown, add_constant(circuit, 1));
    if (stage->kind == STAGE_MATCHED)
        return add_at_least(circuit, shown, (int64_t)stage->least_set);
    const size_t other = wiring->faces[stage->other][face];
    if (stage->kind == STAGE_WITHOUT)
        return add_pair(circuit, WIRE_LESS, shown, other);
    return add_sum(circuit, (struct wire_term[]){{shown, 1}, {other, 1}}, 2,
                   (int64_t)wiring->extents[number].most);
}

static void wire_stage(struct wiring *wiring, size_t number) {
    const struct stage *stage = &wiring->query->stages[number];
    size_t *faces = wiring->faces[number] = dice_alloc(stage->length, sizeof *faces);
    const size_t from = stage->kind == STAGE_DEALT ? 0 : stage->from;
    wiring->extents[number] = dice_stage_extent(stage, wiring->extents[from],
                                                wiring->extents[stage->other], wiring->generators);
    if (stage->kind == STAGE_MOVED)
        wire_moved(wiring, faces, stage);
    else if (stage->kind == STAGE_KEPT)
        wire_kept(wiring, faces, stage);
    else
        for (size_t face = 0; face < stage->length; face++)
            faces[face] = wire_face(wiring, number, face);
}

/* Turns the terms, one for each face, into one wire of a kind that takes any number. */
static size_t wire_all(struct wiring *wiring, struct wire wire, struct wire_term *terms,
                       size_t length) {
    for (size_t i = 0; i < length; i++)
        if (terms[i].wire != ZERO_WIRE)
            terms[wire.count++] = terms[i];
    return wire.count > 0 ? add_wire(wiring->circuit, wire, terms) : ZERO_WIRE;
}

static size_t wire_bag(struct wiring *wiring, enum wire_kind kind, size_t stage, struct keep keep) {
    const size_t length = wiring->query->stages[stage].length;
    const int64_t limit = (int64_t)min_u64(keep.count, wiring->extents[stage].most);
    const int64_t sign = keep.highest ? 1 : -1;
    struct wire_term *terms = dice_alloc(length, sizeof *terms);
    for (size_t face = 0; face < length; face++)
        terms[face] = (struct wire_term){wiring->faces[stage][face],
                                         kind == WIRE_FACES ? sign * (int64_t)face : sign};
    const size_t bag = wire_all(wiring, (struct wire){kind, .parameter = limit, .most = limit},
                                terms, limit > 0 ? length : 0);
    dice_free(terms);
    return bag;
}

/* A keep from the end that the sweep reaches last would have to remember every face, unless the
 * throw's size is known. Even then, one die of many is told more cheaply by which faces show. */
static bool keeps_in_bag(const struct wiring *wiring, const struct stage *stage) {
    if (stage->kind != STAGE_KEPT || stage->keep.drops ||
        stage->keep.highest == wiring->downwards || stage->keep.count > BAG_MOST_VALUES)
        return false;
    const struct throw_extent extent = wiring->extents[stage->from];
    return !is_exact(extent) || (stage->keep.count == 1 && extent.most > stage->length);
}

static size_t wire_faces(struct wiring *wiring, size_t number) {
    const struct stage *stage = &wiring->query->stages[number];
    return keeps_in_bag(wiring, stage)
               ? wire_bag(wiring, WIRE_FACES, stage->from, stage->keep)
               : wire_bag(wiring, WIRE_FACES, number, (struct keep){false, true, UINT64_MAX});
}

/* table[operand], or the sum of that over a bag, for a table of `length` entries. */
static size_t wire_table(struct fold_circuit *circuit, enum wire_kind kind, size_t operand,
                         const int64_t *table, size_t length) {
    const int64_t times = kind == WIRE_SCORE ? circuit->wires[operand].most : 1;
    struct wire wire = {kind, .count = 1, .parameter = (int64_t)length - 1, .table = table};
    for (size_t i = 0; i < length; i++) {
        wire.least = min_i64(wire.least, table[i] * times);
        wire.most = max_i64(wire.most, table[i] * times);
    }
    return wire.least == wire.most ? ZERO_WIRE
                                   : add_wire(circuit, wire, &(struct wire_term){operand, 1});
}

/* For the folds whose result is a number. */
static size_t wire_number(struct wiring *wiring, const struct fold *fold, struct wire_term *terms) {
    struct fold_circuit *circuit = wiring->circuit;
    const size_t length = wiring->query->stages[fold->stage].length;
    const int64_t size = (int64_t)wiring->extents[fold->stage].most;
    for (size_t face = 0; face < length; face++) {
        size_t shown = wiring->faces[fold->stage][face];
        if (fold->kind == FOLD_SET_SUM)
            shown = wire_table(circuit, WIRE_LOOKUP, shown, fold->numbers,
                               to_size(min_i64(circuit->wires[shown].most, size)) + 1);
        if (fold->kind == FOLD_LARGEST_SET)
            shown = add_at_least(circuit, shown, fold->floor);
        const bool by_face = fold->kind == FOLD_SUM || fold->kind == FOLD_STRAIGHT;
        terms[face] = (struct wire_term){shown, by_face ? fold->numbers[face] : 1};
    }
    if (fold->kind == FOLD_LARGEST_SET)
        return wire_all(wiring, (struct wire){WIRE_MAX, .most = size}, terms, length);
    if (fold->kind != FOLD_STRAIGHT) {
        const size_t sum =
            add_sum(circuit, terms, length, fold->kind == FOLD_SUM ? size : INT64_MAX);
        /* A sum with no ceiling may be the running one, which no wire can read. */
        return fold->ceiling < circuit->wires[sum].most && circuit->wires[sum].least >= 0
                   ? add_at_least(circuit, sum, fold->floor)
                   : sum;
    }
    const struct wire streak = {WIRE_STREAK, .parameter = fold->floor,
                                .most = min_i64(size, (int64_t)length)};
    return wire_all(wiring, streak, terms, length);
}

static size_t wire_fold(struct wiring *wiring, const struct fold *fold) {
    const struct stage *stage = &wiring->query->stages[fold->stage];
    if (fold->kind == FOLD_SETS)
        return wire_bag(wiring, WIRE_SETS, fold->stage, fold->keep);
    if (fold->kind == FOLD_FACES)
        return wire_faces(wiring, fold->stage);
    if (fold->kind == FOLD_SUM && keeps_in_bag(wiring, stage))
        return wire_table(wiring->circuit, WIRE_SCORE, wire_faces(wiring, fold->stage),
                          fold->numbers, stage->length);
    struct wire_term *terms = dice_alloc(stage->length, sizeof *terms);
    const size_t wire = wire_number(wiring, fold, terms);
    dice_free(terms);
    return wire;
}

void dice_circuit_of(struct fold_circuit *circuit, const struct fold_query *query,
                     const struct generator *generators, bool downwards) {
    *circuit = (struct fold_circuit){.outputs = dice_alloc(query->fold_count, sizeof(size_t)),
                                     .output_count = query->fold_count};
    add_constant(circuit, 0);
    struct wiring wiring = {.circuit = circuit,
                            .query = query,
                            .generators = generators,
                            .downwards = downwards,
                            .extents = dice_alloc(query->stage_count, sizeof *wiring.extents),
                            .faces = dice_alloc(query->stage_count, sizeof *wiring.faces)};
    for (size_t i = 0; i < query->stage_count; i++)
        wire_stage(&wiring, i);
    for (size_t i = 0; i < query->fold_count; i++) {
        circuit->outputs[i] = wire_fold(&wiring, &query->folds[i]);
        struct wire *output = &circuit->wires[circuit->outputs[i]];
        output->ceiling = max_i64(output->ceiling, query->folds[i].ceiling);
    }
    set_ceilings(circuit);
    for (size_t i = 0; i < query->stage_count; i++) {
        const struct stage *stage = &query->stages[i];
        for (size_t face = 0; keeps_by_size(&wiring, stage) && face < stage->length; face++)
            circuit->counts_on_sizes |= circuit->wires[wiring.faces[i][face]].ceiling > 0;
        dice_free(wiring.faces[i]);
    }
    dice_free(wiring.faces);
    dice_free(wiring.extents);
}
