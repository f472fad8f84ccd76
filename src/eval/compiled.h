/* A fixed body, compiled to steps on 64-bit integers, for all the outcomes of one name at once.
 * Interval arithmetic on the steps proves that none can overflow or divide by 0. */
#ifndef DICE_EVAL_COMPILED_H
#define DICE_EVAL_COMPILED_H

#include "eval/evaluator.h"

enum { MOST_STEPS = 128, MOST_BINDINGS = 32 };

enum step_kind { STEP_OUTCOME, STEP_CONSTANT, STEP_OPERATE, STEP_SELECT };

/* Each step fills the register with its own index. */
struct step {
    enum step_kind kind;
    enum operation op;
    size_t a, b, c; /* a op b; or b if a, else c */
    int64_t low, high;
};

/* The value of a node: a register over a positive denominator. If that is TAGGED, the register has
 * twice a whole number, or one more than twice the box of a text or a tuple. */
struct operand {
    size_t step;
    int64_t denominator;
    size_t divisor; /* a step above 0 that divides it too; the whole body has none */
};

enum { NO_DIVISOR = 0 };

enum { TAGGED = 0 };

/* The result where a condition fails. */
#define DISCARDED INT64_MIN

struct program {
    struct step steps[MOST_STEPS];
    size_t count;
    struct binding {
        size_t slot;
        struct operand value;
    } bindings[MOST_BINDINGS];
    size_t binding_count;
    struct operand result;
    size_t kept;  /* the step that has the result where the conditions hold */
    bool guarded; /* the node may be in a branch that is never taken, so its errors do not count */
    enum attempt status;
    struct evaluator *evaluator;
};

/* Whether the body rolls nothing, though it may have conditions around it. */
static inline bool is_compilable(const struct node *body) {
    return body->kind == NODE_GIVEN ? !body->operands[1]->random && is_compilable(body->operands[0])
                                    : !body->random;
}

/* The name's outcomes are numerators over `denominator`. The other slots are read now. */
enum attempt dice_compile(struct program *program, const struct node *body, size_t slot,
                          int64_t denominator, struct evaluator *evaluator);

/* Bounds each step, for outcomes from `low` to `high`. False if one may fail. */
bool dice_bound_steps(struct program *program, int64_t low, int64_t high);

/* The results for some outcomes, within bounds that have held. `registers` has room for so many
 * numbers for each step. */
const int64_t *dice_run_steps(const struct program *program, const int64_t *outcomes, size_t length,
                              int64_t *registers);

#endif
