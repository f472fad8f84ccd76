#include "eval/compiled.h"

#include "eval/parts.h"

/* ---- Compiling. Once the status is not ATTEMPT_DONE, the results mean nothing. ---- */

static struct operand whole(size_t step) {
    return (struct operand){step, 1, NO_DIVISOR};
}

static struct operand unsuited(struct program *program) {
    if (program->status == ATTEMPT_DONE)
        program->status = ATTEMPT_UNSUITED;
    return whole(0);
}

static size_t emit(struct program *program, struct step step) {
    if (program->count == MOST_STEPS)
        return unsuited(program).step;
    program->steps[program->count] = step;
    return program->count++;
}

static size_t constant(struct program *program, int64_t number) {
    return emit(program, (struct step){STEP_CONSTANT, .low = number, .high = number});
}

static size_t operate(struct program *program, size_t a, enum operation op, size_t b) {
    return emit(program, (struct step){STEP_OPERATE, op, a, b, 0, 0, 0});
}

static size_t times(struct program *program, size_t step, int64_t factor) {
    return factor == 1 ? step : operate(program, step, OP_MULTIPLY, constant(program, factor));
}

static int64_t product(struct program *program, int64_t a, int64_t b) {
    int64_t result = 0;
    return __builtin_mul_overflow(a, b, &result) ? unsuited(program).denominator : result;
}

static size_t times_divisor(struct program *program, size_t step, size_t divisor) {
    return divisor == NO_DIVISOR ? step : operate(program, step, OP_MULTIPLY, divisor);
}

static size_t both_divisors(struct program *program, struct operand a, struct operand b) {
    return a.divisor == NO_DIVISOR ? b.divisor : times_divisor(program, a.divisor, b.divisor);
}

/* Dividing by the sign makes the steps fail to be bounded wherever it may be 0. */
static struct operand reciprocal(struct program *program, struct operand a) {
    const size_t size = operate(program, a.step, OP_MAX, times(program, a.step, -1));
    const size_t sign = operate(program, operate(program, a.step, OP_MIN, constant(program, 1)),
                                OP_MAX, constant(program, -1));
    const size_t top = operate(program, constant(program, a.denominator), OP_DIVIDE, sign);
    return (struct operand){times_divisor(program, top, a.divisor), 1, size};
}

static void share_denominator(struct program *program, struct operand *a, struct operand *b) {
    if (a->divisor != b->divisor) {
        if (a->denominator == TAGGED || b->denominator == TAGGED)
            unsuited(program);
        a->step = times_divisor(program, a->step, b->divisor);
        b->step = times_divisor(program, b->step, a->divisor);
        a->divisor = b->divisor = both_divisors(program, *a, *b);
    }
    if (a->denominator == b->denominator)
        return;
    if (a->denominator == TAGGED || b->denominator == TAGGED) {
        struct operand *number = a->denominator == TAGGED ? b : a;
        *number = number->denominator == 1
                      ? (struct operand){times(program, number->step, 2), TAGGED, NO_DIVISOR}
                      : unsuited(program);
        return;
    }
    const int64_t common = (int64_t)gcd_u64((uint64_t)a->denominator, (uint64_t)b->denominator);
    a->step = times(program, a->step, b->denominator / common);
    b->step = times(program, b->step, a->denominator / common);
    a->denominator = b->denominator = product(program, a->denominator / common, b->denominator);
}

static struct operand combine(struct program *program, struct operand a, enum operation op,
                              struct operand b) {
    const struct step right = program->steps[b.step];
    if (a.denominator == TAGGED || b.denominator == TAGGED)
        return unsuited(program);
    if (op == OP_MULTIPLY)
        return (struct operand){operate(program, a.step, op, b.step),
                                product(program, a.denominator, b.denominator),
                                both_divisors(program, a, b)};
    const bool by_constant =
        right.kind == STEP_CONSTANT && right.low > 0 && b.divisor == NO_DIVISOR;
    if (op == OP_RATIO && by_constant)
        return (struct operand){times(program, a.step, b.denominator),
                                product(program, a.denominator, right.low), a.divisor};
    if (op == OP_RATIO)
        return combine(program, a, OP_MULTIPLY, reciprocal(program, b));
    if (op == OP_POWER && by_constant && b.denominator == 1 && right.low < 64) {
        struct operand power = a;
        for (int64_t i = 1; i < right.low; i++)
            power = combine(program, power, OP_MULTIPLY, a);
        return power;
    }
    if (op == OP_POWER)
        return unsuited(program);
    share_denominator(program, &a, &b);
    a.step = operate(program, a.step, op, b.step);
    return keeps_unit(op) ? a : whole(a.step);
}

static struct operand compile_value(struct program *program, const struct node *node) {
    struct value value;
    if (!dice_value_of(&value, node, program->evaluator)) {
        program->status = ATTEMPT_FAILED;
        return unsuited(program);
    }
    if (value.kind == VALUE_INTEGER)
        return whole(constant(program, value.id));
    struct store *store = &program->evaluator->store;
    if (!is_number(value))
        return (struct operand){constant(program, 2 * dice_box(store, value) + 1), TAGGED,
                                NO_DIVISOR};
    mpq_srcptr number = rational_of(store, value);
    return fraction_bits(number) < 64
               ? (struct operand){constant(program, get_i64(mpq_numref(number))),
                                  get_i64(mpq_denref(number)), NO_DIVISOR}
               : unsuited(program);
}

static const struct operand *bound_to(const struct program *program, size_t slot) {
    for (size_t i = program->binding_count; i-- > 0;)
        if (program->bindings[i].slot == slot)
            return &program->bindings[i].value;
    return NULL;
}

static bool varies(const struct program *program, const struct node *node) {
    for (size_t i = 0; i < node->need_count; i++)
        if (bound_to(program, node->needs[i]))
            return true;
    return false;
}

static struct operand compile(struct program *program, const struct node *node);

/* The body of a let or a call, with the first `count` operands of that in consecutive slots. */
static struct operand compile_with(struct program *program, const struct node *body, size_t slot,
                                   const struct node *node, size_t count) {
    struct operand values[MOST_BINDINGS];
    const size_t outer = program->binding_count;
    if (count > MOST_BINDINGS - outer)
        return unsuited(program);
    for (size_t i = 0; i < count; i++)
        values[i] = compile(program, node->operands[i]);
    for (size_t i = 0; i < count; i++)
        program->bindings[program->binding_count++] = (struct binding){slot + i, values[i]};
    const struct operand result = compile(program, body);
    program->binding_count = outer;
    return result;
}

static size_t compile_condition(struct program *program, const struct node *node) {
    const struct operand test = compile(program, node);
    return test.denominator == TAGGED ? unsuited(program).step : test.step;
}

static struct operand compile_if(struct program *program, const struct node *node) {
    const size_t condition = compile_condition(program, node->operands[0]);
    if (program->steps[condition].kind == STEP_CONSTANT)
        return compile(program, node->operands[program->steps[condition].low ? 1 : 2]);
    const bool guarded = program->guarded;
    program->guarded = true;
    struct operand then = compile(program, node->operands[1]);
    struct operand otherwise = compile(program, node->operands[2]);
    program->guarded = guarded;
    share_denominator(program, &then, &otherwise);
    return (struct operand){emit(program, (struct step){STEP_SELECT, .a = condition, .b = then.step,
                                                        .c = otherwise.step}),
                            then.denominator, then.divisor};
}

static struct operand compile_unary(struct program *program, const struct node *node) {
    const struct operand value = compile(program, node->operands[0]);
    const struct operand zero = {constant(program, 0), value.denominator, value.divisor};
    const struct operand other =
        combine(program, zero, node->kind == NODE_NOT ? OP_EQUAL : OP_SUBTRACT, value);
    return node->kind == NODE_ABS ? combine(program, value, OP_MAX, other) : other;
}

static struct operand compile(struct program *program, const struct node *node) {
    if (program->status != ATTEMPT_DONE)
        return unsuited(program);
    const bool cannot_fail = node->kind == NODE_VARIABLE || is_literal_node(node);
    if (program->evaluator->presets[node->id].known ||
        ((cannot_fail || !program->guarded) && !varies(program, node)))
        return compile_value(program, node);
    struct operand result;
    switch (node->kind) {
    case NODE_VARIABLE:
        return *bound_to(program, node->slot);
    case NODE_CHAIN:
        result = compile(program, node->operands[0]);
        for (size_t i = 1; i < node->count; i++)
            result =
                combine(program, result, node->links[i].op, compile(program, node->operands[i]));
        return result;
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
        return compile_unary(program, node);
    case NODE_IF:
        return compile_if(program, node);
    case NODE_LET:
        return compile_with(program, node->operands[1], node->slot, node, 1);
    case NODE_CALL:
        constant(program, 0); /* so that the limit on steps bounds the calls too */
        return compile_with(program, node->definition->body, node->definition->first_slot, node,
                            node->count);
    default:
        return unsuited(program);
    }
}

static struct operand compile_body(struct program *program, const struct node *body) {
    if (body->kind != NODE_GIVEN) {
        const struct operand result = compile(program, body);
        program->kept = result.step;
        return result.divisor == NO_DIVISOR ? result : unsuited(program);
    }
    const size_t condition = compile_condition(program, body->operands[1]);
    program->guarded = true;
    const struct operand value = compile_body(program, body->operands[0]);
    return (struct operand){
        emit(program, (struct step){STEP_SELECT, .a = condition, .b = value.step,
                                    .c = constant(program, DISCARDED)}),
        value.denominator, NO_DIVISOR};
}

enum attempt dice_compile(struct program *program, const struct node *body, size_t slot,
                          int64_t denominator, struct evaluator *evaluator) {
    /* The whole is too large to clear at each turn of a loop. */
    program->steps[0] = (struct step){.kind = STEP_OUTCOME};
    program->bindings[0] = (struct binding){slot, {0, denominator, NO_DIVISOR}};
    program->count = program->binding_count = 1;
    program->guarded = false;
    program->status = ATTEMPT_DONE;
    program->evaluator = evaluator;
    program->result = compile_body(program, body);
    return program->status;
}

/* ---- Intervals. ---- */

static void set_truth(struct step *step, bool can_fail, bool can_hold) {
    step->low = !can_fail;
    step->high = can_hold;
}

static bool can_be_zero(const struct step *step) {
    return step->low <= 0 && step->high >= 0;
}

static bool can_be_true(const struct step *step) {
    return step->low != 0 || step->high != 0;
}

static void bound_comparison(struct step *step, const struct step *a, const struct step *b) {
    const bool sides[] = {a->low < b->high, a->low <= b->high && b->low <= a->high,
                          a->high > b->low};
    bool results[2] = {false, false};
    for (int side = -1; side <= 1; side++)
        results[dice_compares(side, step->op, 0)] |= sides[side + 1];
    set_truth(step, results[0], results[1]);
}

/* For an operation that is monotone in each operand. False on overflow. */
static bool bound_by_corners(struct step *step, const struct step *a, enum operation op,
                             const struct step *b) {
    step->low = INT64_MAX;
    step->high = INT64_MIN;
    for (int corner = 0; corner < (b->low == b->high ? 2 : 4); corner++) {
        int64_t result = 0;
        if (!dice_apply(&result, corner & 1 ? a->high : a->low, op, corner & 2 ? b->high : b->low))
            return false;
        step->low = min_i64(step->low, result);
        step->high = max_i64(step->high, result);
    }
    return true;
}

static bool bound_remainder(struct step *step, const struct step *a, const struct step *b) {
    if (!bound_by_corners(step, a, OP_DIVIDE, b))
        return false;
    if (step->low == step->high && b->low == b->high)
        return bound_by_corners(step, a, OP_MODULO, b);
    step->low = min_i64(0, b->low + 1);
    step->high = max_i64(0, b->high - 1);
    return true;
}

/* False if the step may overflow, or divide by 0. */
static bool bound_operation(struct step *step, const struct step *a, const struct step *b) {
    if (step->op == OP_ADD)
        return !__builtin_add_overflow(a->low, b->low, &step->low) &&
               !__builtin_add_overflow(a->high, b->high, &step->high);
    if (is_comparison(step->op))
        bound_comparison(step, a, b);
    else if (step->op == OP_AND)
        set_truth(step, can_be_zero(a) || can_be_zero(b), can_be_true(a) && can_be_true(b));
    else if (step->op == OP_OR)
        set_truth(step, can_be_zero(a) && can_be_zero(b), can_be_true(a) || can_be_true(b));
    else
        return !(is_division(step->op) && can_be_zero(b)) &&
               (step->op == OP_MODULO ? bound_remainder(step, a, b)
                                      : bound_by_corners(step, a, step->op, b));
    return true;
}

bool dice_bound_steps(struct program *program, int64_t low, int64_t high) {
    struct step *steps = program->steps;
    steps[0].low = low;
    steps[0].high = high;
    for (struct step *step = steps + 1; step < steps + program->count; step++) {
        if (step->kind == STEP_OPERATE && !bound_operation(step, &steps[step->a], &steps[step->b]))
            return false;
        if (step->kind == STEP_SELECT) {
            const struct step *then = &steps[can_be_true(&steps[step->a]) ? step->b : step->c];
            const struct step *otherwise = &steps[can_be_zero(&steps[step->a]) ? step->c : step->b];
            step->low = min_i64(then->low, otherwise->low);
            step->high = max_i64(then->high, otherwise->high);
        }
    }
    return steps[program->kept].low > DISCARDED;
}

/* ---- Blocks. ---- */

#define EACH(expression)                                                                           \
    for (size_t i = 0; i < length; i++)                                                            \
        out[i] = (expression);                                                                     \
    return

static void operate_on_block(int64_t *restrict out, const int64_t *a, enum operation op,
                             const int64_t *b, size_t length) {
    switch (op) {
    case OP_ADD:
        EACH(a[i] + b[i]);
    case OP_SUBTRACT:
        EACH(a[i] - b[i]);
    case OP_MULTIPLY:
        EACH(a[i] * b[i]);
    case OP_MIN:
        EACH(min_i64(a[i], b[i]));
    case OP_MAX:
        EACH(max_i64(a[i], b[i]));
    case OP_AND:
        EACH((a[i] != 0) & (b[i] != 0));
    case OP_OR:
        EACH((a[i] | b[i]) != 0);
    case OP_EQUAL:
        EACH(a[i] == b[i]);
    case OP_UNEQUAL:
        EACH(a[i] != b[i]);
    case OP_LESS:
        EACH(a[i] < b[i]);
    case OP_AT_MOST:
        EACH(a[i] <= b[i]);
    case OP_GREATER:
        EACH(a[i] > b[i]);
    case OP_AT_LEAST:
        EACH(a[i] >= b[i]);
    default:
        for (size_t i = 0; i < length; i++)
            dice_apply(&out[i], a[i], op, b[i]);
    }
}

const int64_t *dice_run_steps(const struct program *program, const int64_t *outcomes, size_t length,
                              int64_t *registers) {
    const int64_t *values[MOST_STEPS] = {outcomes};
    for (size_t s = 1; s < program->count; s++) {
        const struct step *step = &program->steps[s];
        int64_t *out = registers + s * length;
        values[s] = out;
        if (step->kind == STEP_OPERATE)
            operate_on_block(out, values[step->a], step->op, values[step->b], length);
        for (size_t i = 0; step->kind == STEP_CONSTANT && i < length; i++)
            out[i] = step->low;
        for (size_t i = 0; step->kind == STEP_SELECT && i < length; i++)
            out[i] = values[values[step->a][i] ? step->b : step->c][i];
    }
    return values[program->result.step];
}
