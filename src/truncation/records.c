/* What recursion and the interpreter tell each other: the couplings of calls that have been solved
 * as a whole, and whether a step of a chain is exact. */
#include "eval/keys.h"
#include "eval/truncate.h"
#include "model/tail_calls.h"
#include "truncation/interpreter.h"

/* The deepest truncation that a step of a chain may ask for. */
#define MOST_STEP_BITS 8192.0

struct record {
    struct coupling coupling; /* with no count while there is none */
    struct norm steps;        /* of a chain whose truncated steps are still to be allowed for */
};

/* Whole values of the names that a let needs, for all of which its steps are exact. */
struct box {
    bool is_final; /* a larger one has failed */
    struct range sides[];
};

struct records {
    struct store keys;
    struct record *each;      /* by key */
    struct coupling **closed; /* by node id, of one that needs no slot and has no call; or NULL */
    struct box **boxes;       /* by node id; or NULL */
    bool has_varying;         /* there is one of a node that needs a slot and has no call */
};

static struct records *records_of(struct evaluator *evaluator) {
    if (!evaluator->records) {
        evaluator->records = dice_alloc(1, sizeof *evaluator->records);
        evaluator->records->closed =
            dice_alloc(evaluator->model->node_count, sizeof(struct coupling *));
        evaluator->records->boxes = dice_alloc(evaluator->model->node_count, sizeof(struct box *));
    }
    return evaluator->records;
}

static void forget_closed(struct evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->model->node_count; i++) {
        dice_free(evaluator->records->closed[i]);
        evaluator->records->closed[i] = NULL;
    }
}

/* Only a recursion meets a node so often. */
struct coupling **dice_memo_for(const struct node *node, const struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    return evaluator->model->root->recursive && node->need_count == 0 && node->random &&
                   !node->recursive && !analysis->hazards && !analysis->probing
               ? &records_of(evaluator)->closed[node->id]
               : NULL;
}

/* It may move at the next call. */
static struct record *record_for(const struct node *node, struct evaluator *evaluator) {
    struct records *records = records_of(evaluator);
    const size_t known = records->keys.count;
    const size_t index = dice_add_node_key(&records->keys, node, 0, evaluator);
    if (index == known) {
        records->each = dice_reserve(records->each, known + 1, sizeof *records->each);
        records->each[index] = (struct record){{.count = EMPTY_RANGE}, ZERO_NORM};
        evaluator->work.held += 2 * sizeof *records->each;
    }
    return &records->each[index];
}

static size_t cycle_of(const struct node *body, const struct model *model) {
    for (size_t i = 0; i < model->definition_count; i++)
        if (model->definitions[i]->body == body)
            return model->definitions[i]->cycle;
    return 0;
}

void dice_add_step(const struct node *body, struct analysis *analysis) {
    struct steps *steps = analysis->steps;
    const size_t known = steps->keys.count;
    const size_t index = dice_add_node_key(&steps->keys, body, 0, analysis->evaluator);
    steps->marks = dice_reserve(steps->marks, steps->keys.count, sizeof *steps->marks);
    if (index == known)
        steps->marks[index] = (struct step_marks){false, false};
    steps->marks[index].sure |= analysis->unproven == 0 && analysis->unreached == 0;
    steps->marks[index].stray |= analysis->strays > 0;
}

/* What any call that the node can lead to adds by itself. Nothing is claimed if the true roll may
 * come to a state that the truncated chain lacks. */
static struct coupling of_any_step(const struct node *node, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    struct steps steps = {0};
    analysis->steps = &steps;
    dice_add_step(node, analysis);
    struct value *outer_slots = evaluator->slots;
    evaluator->slots = dice_alloc(evaluator->model->slot_count, sizeof *outer_slots);
    struct coupling each = dice_lost(node);
    for (size_t i = 0; !analysis->failed && i < steps.keys.count; i++) {
        analysis->term = dice_enter_node_key(&steps.keys, i, evaluator);
        analysis->unproven = !steps.marks[i].sure;
        struct coupling own = dice_analyse_parts(analysis->term, analysis);
        own = steps.marks[i].sure ? own : dice_coupling_unproven(own);
        each = i == 0 ? own : dice_coupling_either(&each, &own, true);
    }
    for (size_t i = 0; i < steps.keys.count; i++)
        if (steps.marks[i].stray && !steps.marks[i].sure) {
            const struct norm truncations = each.truncations;
            each = dice_lost(node);
            each.truncations = truncations;
        }
    dice_free(evaluator->slots);
    evaluator->slots = outer_slots;
    dice_store_free(&steps.keys);
    dice_free(steps.marks);
    dice_store_free(&steps.lets);
    dice_free(steps.let_couplings);
    analysis->steps = NULL;
    return each;
}

static bool is_loop(size_t cycle, const struct model *model) {
    for (size_t i = 0; i < model->definition_count; i++)
        if (model->definitions[i]->cycle == cycle &&
            !dice_makes_only_tail_calls(model->definitions[i]))
            return false;
    return cycle > 0;
}

/* The outcome of a chain is the sum of what each call on its way adds by itself. Once the error is
 * small enough to be of use, the true chain ends at least half as readily as the truncated one,
 * and at most half its steps are far ones. */
static struct coupling of_steps(const struct node *node, struct norm count,
                                struct analysis *outer) {
    struct analysis analysis = dice_analysis_begin(outer->evaluator);
    analysis.cycle = cycle_of(node, outer->evaluator->model);
    analysis.hazards = outer->hazards;
    analysis.ends = EMPTY_RANGE;
    const struct coupling each = of_any_step(node, &analysis);
    outer->failed |= !dice_analysis_finish(&analysis);
    struct coupling calls = dice_coupling_within((struct range){1, INFINITY}, 1);
    calls.norm = dice_norm_product(count, dice_norm_up_to(4));
    const struct coupling all = dice_coupling_copies(&calls, &each);
    struct coupling total = analysis.cycle > 0 ? dice_coupling_total(&all) : each;
    /* From any state some short run ends, which cannot make up for one far step. */
    const bool loops = is_loop(analysis.cycle, outer->evaluator->model);
    total.unbounded[0] = each.unbounded[0] > 0 && (loops || isfinite(each.range.high));
    total.unbounded[1] = each.unbounded[1] > 0 && (loops || isfinite(each.range.low));
    if (node->conditional)
        total = dice_coupling_unproven(total);
    /* A loop gives one of its ends. They have all been seen, unless nothing is known of a step. */
    if (loops && !range_is_empty(analysis.ends) &&
        (isfinite(each.range.low) || isfinite(each.range.high)))
        total = dice_coupling_narrowed(total, analysis.ends);
    return analysis.calls_differ ? dice_diverged(total, node) : total;
}

const struct coupling *dice_find_record(const struct node *node, struct analysis *analysis) {
    if (!analysis->evaluator->records || !is_filled(node, analysis))
        return NULL;
    struct record *record = record_for(node, analysis->evaluator);
    if (record->steps.bits > -INFINITY) {
        const struct record rows = *record;
        *record = (struct record){dice_lost(node), ZERO_NORM}; /* in case it needs itself */
        struct coupling steps = of_steps(node, rows.steps, analysis);
        /* The rows may be truncated too, and then differ from the truncated steps' outcome. */
        if (!values_agree(&rows.coupling)) {
            steps.mismatch = range_hull(steps.mismatch, rows.coupling.mismatch);
            for (int side = 0; side < 2; side++)
                steps.unbounded[side] = fmax(steps.unbounded[side], rows.coupling.unbounded[side]);
            steps = dice_coupling_tightened(dice_coupling_after(steps, &rows.coupling));
        }
        record = record_for(node, analysis->evaluator);
        *record = analysis->failed
                      ? rows
                      : (struct record){rolls_agree(&steps) && values_agree(&rows.coupling)
                                            ? rows.coupling
                                            : steps,
                                        ZERO_NORM};
    }
    return range_is_empty(record->coupling.count) ? NULL : &record->coupling;
}

void dice_record_steps(const struct node *node, struct norm steps, struct evaluator *evaluator) {
    record_for(node, evaluator)->steps = steps;
}

void dice_record_chain(const struct node *node, const struct pmf *pmf, const struct norm *tail,
                       struct evaluator *evaluator) {
    const struct dist *rows = pmf->dist;
    struct coupling coupling = dice_coupling_of_pmf(pmf, evaluator);
    if (tail) {
        coupling.mismatch = (struct range){dice_range_of_integer(dist_max(rows)).low, INFINITY};
        coupling.range.high = INFINITY;
        coupling.unbounded[1] = 1;
        coupling.norm = *tail;
        coupling.truncations = UNIT_NORM;
        dice_note_tail(log2_of(rows->total) - log2_of(rows->weights[rows->length - 1]), evaluator);
    }
    record_for(node, evaluator)->coupling = coupling;
    if (!node->recursive && node->need_count == 0)
        forget_closed(evaluator);
    evaluator->records->has_varying |= !node->recursive && node->need_count > 0;
}

void dice_record_multiple(const struct node *node, struct value factor,
                          struct evaluator *evaluator) {
    struct coupling *record = &record_for(node, evaluator)->coupling;
    const struct coupling constant = dice_coupling_of_value(factor, &evaluator->store);
    *record = dice_coupling_apply(record, OP_MULTIPLY, &constant, true);
}

void dice_records_free(struct evaluator *evaluator) {
    if (!evaluator->records)
        return;
    dice_store_free(&evaluator->records->keys);
    forget_closed(evaluator);
    dice_free((void *)evaluator->records->closed);
    for (size_t i = 0; i < evaluator->model->node_count; i++)
        dice_free(evaluator->records->boxes[i]);
    dice_free((void *)evaluator->records->boxes);
    dice_free(evaluator->records->each);
    dice_free(evaluator->records);
    evaluator->records = NULL;
}

bool dice_is_truncated_by_parts(const struct node *node, const struct evaluator *evaluator) {
    return !node->recursive && !(evaluator->records && evaluator->records->has_varying);
}

static bool has_truncated(const struct evaluator *evaluator) {
    return evaluator->truncation.tail_bits < INFINITY;
}

/* For a node; or, with a cycle that is not SIZE_MAX, for the steps of a let. Finishes the analysis.
 */
static enum attempt agrees_in(const struct node *node, size_t cycle, struct analysis *analysis) {
    struct coupling coupling =
        dice_analyse_node(cycle == SIZE_MAX ? node : node->operands[0], analysis);
    if (cycle != SIZE_MAX && !coupling.conditions_differ && !values_agree(&coupling)) {
        analysis->cycle = cycle;
        coupling = dice_analyse_mismatch(node, coupling, false, analysis);
    }
    return !dice_analysis_finish(analysis) ? ATTEMPT_FAILED
           : rolls_agree(&coupling)        ? ATTEMPT_DONE
                                           : ATTEMPT_UNSUITED;
}

static enum attempt agrees(const struct node *node, size_t cycle, bool probing,
                           struct evaluator *evaluator) {
    struct analysis analysis = dice_analysis_begin(evaluator);
    analysis.probing = probing;
    return agrees_in(node, cycle, &analysis);
}

/* One proof serves all the states in a box, which grows to take in each that lies outside. */
static enum attempt agrees_in_box(const struct node *let, size_t cycle,
                                  struct evaluator *evaluator) {
    struct box **place = &records_of(evaluator)->boxes[let->id];
    const bool is_new = !*place;
    if (is_new)
        *place = dice_alloc(1, sizeof **place + let->need_count * sizeof(struct range));
    struct box *box = *place;
    bool inside = true;
    for (size_t i = 0; i < let->need_count; i++) {
        const struct value value = evaluator->slots[let->needs[i]];
        box->sides[i] = is_new ? EMPTY_RANGE : box->sides[i];
        box->is_final |= value.kind != VALUE_INTEGER;
        const struct range point = dice_range_of_value(value, &evaluator->store);
        inside &= value.kind == VALUE_INTEGER && box->sides[i].low <= point.low &&
                  point.high <= box->sides[i].high;
    }
    if (inside || box->is_final)
        return inside ? ATTEMPT_DONE : ATTEMPT_UNSUITED;
    struct analysis analysis = dice_analysis_begin(evaluator);
    struct coupling *names = dice_alloc(let->need_count, sizeof *names);
    for (size_t i = 0; i < let->need_count; i++) {
        const struct range point = dice_range_of_integer(evaluator->slots[let->needs[i]].id);
        names[i] = dice_coupling_within(range_hull(box->sides[i], point), 1);
        analysis.abstract[let->needs[i]] = &names[i];
    }
    const enum attempt result = agrees_in(let, cycle, &analysis);
    for (size_t i = 0; result == ATTEMPT_DONE && i < let->need_count; i++)
        box->sides[i] = names[i].range;
    box->is_final = result == ATTEMPT_UNSUITED;
    dice_free(names);
    return result;
}

/* A chain is much quicker than what is left without one, so it is worth starting again for. */
static enum attempt check_step(const struct node *node, size_t cycle, struct evaluator *evaluator) {
    struct truncation own = evaluator->truncation;
    if (own.allows_steps)
        return ATTEMPT_DONE;
    enum attempt result = cycle != SIZE_MAX && node->need_count > 0 &&
                                  dice_is_truncated_by_parts(node->operands[0], evaluator)
                              ? agrees_in_box(node, cycle, evaluator)
                              : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_UNSUITED)
        result = agrees(node, cycle, false, evaluator);
    if (result != ATTEMPT_UNSUITED || own.bits >= MOST_STEP_BITS ||
        !evaluator->model->root->recursive ||
        (cycle == SIZE_MAX ? node : node->operands[0])->recursive)
        return result;
    evaluator->truncation.bits = MOST_STEP_BITS;
    evaluator->truncation.reach = (uint64_t)(MOST_STEP_BITS / own.bits * (double)own.reach);
    result = agrees(node, cycle, true, evaluator);
    own.saved_bytes = evaluator->truncation.saved_bytes; /* such tables may be remembered */
    evaluator->truncation = own;
    if (result != ATTEMPT_DONE)
        return result;
    evaluator->truncation.too_shallow = true;
    return done_if(FAULT(evaluator, node->at,
                         "this step depends on the far outcomes of an unbounded roll; give that "
                         "roll a bound, as in min(..., 100)"));
}

enum attempt dice_is_exact(const struct node *node, struct evaluator *evaluator) {
    return has_truncated(evaluator) && is_open(node, evaluator)
               ? check_step(node, SIZE_MAX, evaluator)
               : ATTEMPT_DONE;
}

enum attempt dice_let_is_exact(const struct node *let, size_t cycle, struct evaluator *evaluator) {
    return has_truncated(evaluator) && is_open(let->operands[0], evaluator)
               ? check_step(let, cycle, evaluator)
               : ATTEMPT_DONE;
}

bool dice_record_parts(const struct node *node, const struct node *rolled,
                       struct evaluator *evaluator) {
    struct coupling coupling;
    if (!has_truncated(evaluator))
        return true;
    if (!dice_analyse(&coupling, NULL, rolled, evaluator))
        return false;
    if (!rolls_agree(&coupling))
        record_for(node, evaluator)->coupling = coupling;
    return true;
}
