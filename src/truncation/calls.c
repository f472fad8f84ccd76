/* The interpreter's rule for calls. */
#include "truncation/interpreter.h"

/* A call with an abstract argument stands for no more states of a chain than this. */
enum { MOST_STRAY_STATES = 10000 };

/* A recursive body is entered once at most. */
static struct coupling of_body(const struct node *call, bool is_term, struct analysis *analysis) {
    const struct definition *definition = call->definition;
    if (analysis->entered[definition->id]) {
        analysis->reentries++;
        return dice_lost(call);
    }
    analysis->entered[definition->id] = true;
    const struct coupling body = dice_analyse_term(definition->body, is_term, analysis);
    analysis->entered[definition->id] = false;
    return body;
}

static bool ends_at_once(const struct node *call, const void *data, struct analysis *analysis) {
    (void)data;
    const size_t reentries = analysis->reentries;
    struct hazards *hazards = analysis->hazards;
    analysis->hazards = NULL;
    analysis->unproven++;
    of_body(call, true, analysis);
    analysis->unproven--;
    analysis->hazards = hazards;
    const bool ends = analysis->reentries == reentries;
    analysis->reentries = reentries;
    return ends;
}

/* A step to one of infinitely many states is still harmless if the next leads back to the chain's
 * own states, unless there is another truncation first. */
static struct coupling of_far_body(const struct node *call, struct analysis *analysis) {
    analysis->far_arguments = analysis->abstract;
    analysis->far_mismatches = analysis->mismatches;
    analysis->strays++;
    const struct coupling body = of_body(call, true, analysis);
    analysis->strays--;
    analysis->far_arguments = NULL;
    return body;
}

/* If the far steps that follow have a wider argument, it is widened to all values of its sign. */
static struct coupling of_far_step(const struct node *call, size_t slot,
                                   struct analysis *analysis) {
    const size_t reentries = analysis->reentries;
    struct coupling body = of_far_body(call, analysis);
    if (analysis->reentries == reentries)
        return body;
    const struct coupling *value = analysis->abstract[slot];
    struct hazards *hazards = analysis->hazards;
    struct coupling wide = dice_coupling_unproven(*value);
    wide.range = (struct range){fmin(wide.range.low, 1), fmax(wide.range.high, -1)};
    wide = dice_coupling_loosened(wide);
    analysis->abstract[slot] = &wide;
    analysis->hazards = NULL;
    body = of_far_body(call, analysis);
    analysis->hazards = hazards;
    analysis->abstract[slot] = value;
    return body;
}

/* Whether a call within a far step is another that is like it, after another truncation. */
static bool repeats_far_step(const struct node *call, const struct analysis *analysis) {
    const struct node *body = call->definition->body;
    bool repeats = analysis->far_arguments && analysis->mismatches > analysis->far_mismatches;
    for (size_t i = 0; repeats && i < body->need_count; i++) {
        const struct coupling *before = analysis->far_arguments[body->needs[i]];
        const struct coupling *now = analysis->abstract[body->needs[i]];
        repeats = before && now && now->range.low >= before->range.low &&
                  now->range.high <= before->range.high &&
                  now->denominator == before->denominator && before->denominator > 0 &&
                  dice_norm_implies(now->norm, before->norm);
    }
    return repeats;
}

/* A step of a chain with one abstract argument. Far values of it may end the run, and each of the
 * others is a state. */
OWN_FRAME static struct coupling of_stray_step(const struct node *call, struct analysis *analysis) {
    const struct node *body = call->definition->body;
    const size_t slot = dice_sole_abstract(body, analysis);
    if (slot == SIZE_MAX)
        return of_far_body(call, analysis);
    const struct coupling *value = analysis->abstract[slot];
    const struct range states = value->denominator == 1 && !ends_at_once(call, NULL, analysis)
                                    ? dice_narrow(slot, ends_at_once, call, NULL, analysis)
                                    : ANY_RANGE;
    if (range_is_empty(states) || !(states.high - states.low < MOST_STRAY_STATES))
        return of_far_step(call, slot, analysis);
    analysis->strays++;
    analysis->unproven++;
    for (int64_t state = (int64_t)states.low; state <= (int64_t)states.high; state++) {
        analysis->evaluator->slots[slot] = integer_value(state);
        dice_add_step(body, analysis);
    }
    analysis->strays--;
    analysis->calls_differ |= !values_agree(value);
    struct coupling all = dice_coupling_within(point_range(0), 1);
    const struct range ends[] = {{-INFINITY, states.low - 1}, {states.high + 1, INFINITY}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (!ranges_meet(ends[i], value->range))
            continue;
        const struct coupling end = dice_coupling_narrowed(*value, ends[i]);
        analysis->abstract[slot] = &end;
        struct coupling result = of_body(call, true, analysis);
        result = end.unbounded[i] > 0 ? result : dice_coupling_unproven(result);
        all = dice_coupling_either(&all, &result, false);
    }
    analysis->unproven--;
    analysis->abstract[slot] = value;
    return dice_given_operand(all, value, call);
}

/* With the arguments in their slots. `answer` is the call's pmf if it has been solved. */
static struct coupling of_entered(const struct node *call, const struct pmf *answer, bool is_term,
                                  struct analysis *analysis) {
    const struct definition *definition = call->definition;
    if (answer) {
        const struct coupling *record = dice_find_record(definition->body, analysis);
        return record ? *record : dice_coupling_of_pmf(answer, analysis->evaluator);
    }
    if (!analysis->steps || !is_term || definition->cycle == 0 ||
        definition->cycle != analysis->cycle)
        return of_body(call, is_term, analysis);
    if (is_filled(definition->body, analysis))
        dice_add_step(definition->body, analysis);
    else if (!analysis->entered[definition->id])
        return analysis->far_arguments ? of_body(call, true, analysis)
                                       : of_stray_step(call, analysis);
    else if (!repeats_far_step(call, analysis))
        return of_body(call, true, analysis);
    else
        analysis->calls_differ = true;
    return dice_coupling_within(point_range(0), 1);
}

struct coupling dice_analyse_call(const struct node *call, struct analysis *analysis) {
    struct evaluator *evaluator = analysis->evaluator;
    const struct definition *definition = call->definition;
    const bool is_term = analysis->term == call;
    const bool is_step = definition->cycle > 0 && definition->cycle == analysis->cycle &&
                         is_filled(call, analysis) && (is_term || !analysis->steps);
    if (is_step && !analysis->steps) {
        analysis->reentries += analysis->only_looks;
        return dice_unknown(call);
    }
    const size_t slot_count = evaluator->model->slot_count;
    const struct coupling **abstract = dice_alloc(slot_count, sizeof(const struct coupling *));
    struct value *slots = dice_alloc(slot_count, sizeof *slots);
    struct coupling *arguments = dice_alloc(call->count, sizeof *arguments);
    struct pmf *answer = definition->cycle && !is_step ? dice_outcomes_of(call, analysis) : NULL;
    for (size_t i = 0; i < call->count; i++) {
        const size_t slot = definition->first_slot + i;
        if (dice_known_value(&slots[slot], call->operands[i], analysis))
            continue;
        arguments[i] = dice_analyse_node(call->operands[i], analysis);
        abstract[slot] = &arguments[i];
    }
    const struct coupling **outer_abstract = analysis->abstract;
    struct value *outer_slots = evaluator->slots;
    analysis->abstract = abstract;
    evaluator->slots = slots;
    analysis->calls++;
    const struct coupling result = of_entered(call, answer, is_term, analysis);
    analysis->calls--;
    analysis->abstract = outer_abstract;
    evaluator->slots = outer_slots;
    dice_pmf_release(answer, evaluator);
    dice_free(arguments);
    dice_free(slots);
    dice_free((void *)abstract);
    return result;
}
