/* `let`, `if` and `given`: a branch for each outcome. */
#include "eval/parts.h"

/* A play takes one branch, so a mixture has the error of its worst. */
struct branch_errors {
    double before, worst;
};

static struct branch_errors start_branches(const struct work *work) {
    return (struct branch_errors){work->error, work->error};
}

static void end_branch(struct branch_errors *errors, bool is_last, struct work *work) {
    errors->worst = fmax(errors->worst, work->error);
    work->error = is_last ? errors->worst : errors->before;
}

static bool add_branch(struct mixture *mixture, const mpz_t weight, const struct node *body,
                       struct evaluator *evaluator) {
    struct value value;
    /* Followed here, so that a branch that rolls nothing needs no pmf of its own. */
    while (body && body->random && body->kind == NODE_IF && !body->operands[0]->random &&
           body->need_count >= evaluator->varying) {
        body = dice_look_through(body, evaluator);
        evaluator->work.repeats = 1;
    }
    if (!body)
        return false;
    if (body->random)
        return dice_mixture_add(mixture, weight, dice_evaluate_rounded(body, evaluator), evaluator);
    return dice_value_of(&value, body, evaluator) &&
           dice_mixture_add_value(mixture, weight, value, evaluator);
}

struct pmf *dice_branch(const struct pmf *selector, branch_fn *enter, void *data,
                        struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    const size_t length = selector->dist->length;
    const size_t varying = evaluator->varying;
    const double repeats = work->repeats;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    bool ok = dice_work_afford(work, (double)length * BRANCH_SECONDS, 0);
    struct branch_errors errors = start_branches(work);
    evaluator->varying += varying < SIZE_MAX;
    for (struct loop loop = dice_start_loop(length, dice_mixture_usage(&mixture, evaluator));
         ok && loop.done < length;) {
        const size_t row = dice_turn_of(&loop);
        /* The middle branch stands for them all, until there is a sample. */
        work->repeats = loop.done == 0 ? repeats_within(repeats, length) : 1;
        const struct node *body = enter(dice_pmf_value(selector, row, evaluator), data, evaluator);
        ok = add_branch(&mixture, selector->dist->weights[row], body, evaluator);
        end_branch(&errors, !ok || loop.done + 1 == length, work);
        work->repeats = repeats;
        ok = ok && dice_end_turn(&loop, dice_mixture_usage(&mixture, evaluator), work);
    }
    evaluator->varying = varying;
    work->repeats = repeats;
    return dice_pmf_keeping(dice_mixture_finish(&mixture, ok, evaluator), selector->kept,
                            evaluator);
}

bool dice_branch_on_rows(struct pmf *rows, branch_fn *enter, void *binding, void *data) {
    const struct branching *branching = data;
    *branching->pmf = dice_branch(rows, enter, binding, branching->evaluator);
    return *branching->pmf != NULL;
}

struct slot_and_body {
    size_t slot;
    const struct node *body;
};

static const struct node *fill_slot(struct value value, void *data, struct evaluator *evaluator) {
    const struct slot_and_body *binding = data;
    evaluator->slots[binding->slot] = value;
    return binding->body;
}

struct pmf *dice_bind(struct pmf *values, size_t slot, const struct node *body,
                      struct evaluator *evaluator) {
    struct pmf *pmf = NULL;
    if (dice_bind_arrays(&pmf, values, slot, body, evaluator) != ATTEMPT_UNSUITED)
        return pmf;
    return dice_branch(values, fill_slot, &(struct slot_and_body){slot, body}, evaluator);
}

const struct node *dice_look_through(const struct node *node, struct evaluator *evaluator) {
    const struct node *const *operands = node->operands;
    bool truth = false;
    if (!node->random)
        return node;
    if (node->kind == NODE_CALL && !node->definition->cycle)
        return dice_pass_arguments(node, evaluator) ? node->definition->body : NULL;
    if (node->kind == NODE_LET && !operands[0]->random)
        return dice_value_of(&evaluator->slots[node->slot], operands[0], evaluator) ? operands[1]
                                                                                    : NULL;
    if (node->kind == NODE_IF && !operands[0]->random)
        return dice_truth_of(&truth, operands[0], evaluator) ? operands[truth ? 1 : 2] : NULL;
    return node;
}

const struct node *dice_innermost(const struct node *node, struct evaluator *evaluator) {
    for (const struct node *outer = NULL; node && node != outer;)
        node = dice_look_through(outer = node, evaluator);
    return node;
}

static bool forget(struct value *result, struct value value, const void *data,
                   struct evaluator *evaluator) {
    (void)value, (void)data, (void)evaluator;
    *result = integer_value(0);
    return true;
}

struct pmf *dice_evaluate_let(const struct node *let, struct evaluator *evaluator) {
    const struct node *value = let->operands[0];
    const struct node *body = let->operands[1];
    if (!value->random)
        return dice_look_through(let, evaluator) ? dice_evaluate_rounded(body, evaluator) : NULL;
    struct pmf *pmf = dice_evaluate_rounded(value, evaluator);
    /* An unused roll still has its errors, its conditions and its number of throws. */
    if (!needs_slot(body, let->slot))
        pmf = dice_pmf_map(pmf, forget, NULL, evaluator);
    return pmf ? succeeding(pmf, dice_bind(pmf, let->slot, body, evaluator), evaluator) : NULL;
}

static bool truth_of(struct value *truth, struct value value, const void *data,
                     struct evaluator *evaluator) {
    const struct node *condition = data;
    *truth = integer_value(is_true(value));
    return dice_check_number(value, "a condition", condition->at, evaluator);
}

struct pmf *dice_evaluate_condition(const struct node *condition, struct evaluator *evaluator) {
    return dice_pmf_map(dice_evaluate_rounded(condition, evaluator), truth_of, condition,
                        evaluator);
}

/* A branch may be rare, so it is not charged for every turn of the loops around it. */
static struct pmf *evaluate_branch(const struct node *branch, struct evaluator *evaluator) {
    const double repeats = evaluator->work.repeats;
    evaluator->work.repeats = 1;
    struct pmf *pmf = dice_evaluate_rounded(branch, evaluator);
    evaluator->work.repeats = repeats;
    return pmf;
}

/* `then` where the test holds, and elsewhere `otherwise`, or nothing if that is NULL. */
static struct pmf *choose(const struct node *test, const struct node *then,
                          const struct node *otherwise, struct evaluator *evaluator) {
    struct pmf *condition = dice_evaluate_condition(test, evaluator);
    if (!condition)
        return NULL;
    const struct dist *truths = condition->dist;
    struct mixture mixture;
    dice_mixture_init(&mixture);
    struct branch_errors errors = start_branches(&evaluator->work);
    bool ok = true;
    for (size_t i = truths->length; ok && i-- > 0;) {
        const struct node *branch = truths->outcomes[i] ? then : otherwise;
        ok = dice_mixture_add(
            &mixture, truths->weights[i],
            branch ? evaluate_branch(branch, evaluator) : dice_pmf_never(evaluator), evaluator);
        end_branch(&errors, !ok || i == 0, &evaluator->work);
    }
    struct pmf *pmf = dice_mixture_finish(&mixture, ok, evaluator);
    return succeeding(condition, dice_pmf_keeping(pmf, condition->kept, evaluator), evaluator);
}

struct pmf *dice_evaluate_if(const struct node *choice, struct evaluator *evaluator) {
    const struct node *taken = dice_look_through(choice, evaluator);
    if (taken != choice)
        return taken ? evaluate_branch(taken, evaluator) : NULL;
    return choose(choice->operands[0], choice->operands[1], choice->operands[2], evaluator);
}

struct pmf *dice_evaluate_given(const struct node *given, struct evaluator *evaluator) {
    return choose(given->operands[1], given->operands[0], NULL, evaluator);
}
