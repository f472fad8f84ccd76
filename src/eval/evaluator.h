/* The distribution of a bounded node. Failures leave the error in the work's context, and its
 * place in `fault`. */
#ifndef DICE_EVAL_EVALUATOR_H
#define DICE_EVAL_EVALUATOR_H

#include "eval/pmf.h"
#include "eval/tuning.h"
#include "model/model.h"

/* The value of a fixed node, if it needs no slot and has been computed, or a fold supplies it. */
struct preset {
    bool known;
    struct value value;
};

/* Which throws are visited one by one even where a sum or a fold would be quicker. */
enum visiting {
    VISIT_NONE,

    VISIT_ALL /* the tests' reference */
};

struct memo {
    struct pmf *pmf;
    double error; /* what its rounding added to the work's */
};

/* A way to a node's pmf that is quicker than combining those of its operands, or the only one. */
struct method {
    const char *name; /* as --explain shows it */
    /* By the node's shape alone: it computes nothing. */
    bool (*applies)(const struct node *node, const struct evaluator *evaluator);
    /* The values that it meets may still be unsuited, which leaves no error. */
    enum attempt (*run)(struct pmf **pmf, const struct node *node, struct evaluator *evaluator);
};

/* What the planner gives the evaluator, which knows nothing of the folders above it. */
struct toolkit {
    const struct method *methods; /* of any two that apply, the cheaper is the earlier */
    size_t method_count;
    /* The value of a NODE_MOMENT of an unbounded roll. */
    bool (*unbounded_moment)(struct value *value, const struct node *node,
                             struct evaluator *evaluator);
    /* The mean of a reading of throws, with no table. */
    enum attempt (*mean_by_faces)(mpq_t mean, const struct node *node, struct evaluator *evaluator);
    /* The exact mean of any node with its slots filled, or for order 2 its variance. */
    bool (*moment_of_part)(mpq_t moment, const struct node *node, unsigned order,
                           struct evaluator *evaluator);
    /* The true pmf of any node. Unsuited if it has no end, or none is found at this truncation. */
    enum attempt (*exact_table)(struct pmf **pmf, const struct node *node,
                                struct evaluator *evaluator);
    /* Frees what the methods have kept in the evaluator. */
    void (*release)(struct evaluator *evaluator);
};

/* How far explosions with no cap, waits and unbounded chains are followed; see truncate.h. */
struct truncation {
    double bits;       /* each goes on until it is about this unlikely to go further; 0 if unset */
    uint64_t reach;    /* but for no more steps, or outcomes, than this */
    double tail_bits;  /* none so far goes further with a chance above 2^-tail_bits */
    bool allows_steps; /* a chain may take steps that are truncated */

    /* If above 0, a rounded table may overstate chances below 2^-bits; see underflow.h. */
    double underflow_bits;
    double saved_bytes; /* about the most that this has taken off one table; 0 if nothing */

    /* After an error: a deeper truncation would remove it; or allowing such steps would. */
    bool too_shallow, needs_steps;
};

struct evaluator {
    const struct toolkit *toolkit;
    const struct method **used; /* by node id: the method that it was last given to, or NULL */
    const struct model *model;
    struct work work; /* `held` counts all live pmf, the store and the memo */
    struct store store;
    struct value *slots;
    struct preset *presets; /* by node id */
    struct kinds *kinds;    /* by node id; NULL until they are needed */
    const char *fault;
    uint64_t depth;           /* of explosions */
    dice_method final_method; /* the context's, which is for no part of a roll, and is set aside */
    struct truncation truncation;
    struct records *records; /* see truncation/analysis.h */

    /* How many slots are being varied by the loops around the current node. A node that needs
     * fewer will be met again, so its pmf are remembered. SIZE_MAX remembers every node. */
    size_t varying;
    struct store memo_keys;
    struct memo *memos; /* by key */
    double memo_bytes, store_bytes;

    double once_seconds; /* work on nodes that need no slot, which no loop will repeat */

    mpq_ptr *explosions; /* by node id: the greatest chance that one roll explodes, or NULL */
    bool is_planning;    /* so a part that the rolls of a grid share is counted once */
    enum visiting visiting;
    struct calls *calls; /* see recursion/calls.h */
};

/* An evaluator is a scope of the budget, so the last to be made is the first to be freed. */
void dice_evaluator_init(struct evaluator *evaluator, const struct model *model,
                         const struct toolkit *toolkit, dice_context *context);
void dice_evaluator_free(struct evaluator *evaluator);

/* Between these two it keeps all that it has computed, but is no scope. */
void dice_evaluator_pause(struct evaluator *evaluator);
void dice_evaluator_resume(struct evaluator *evaluator);

/* Forgets all that it has computed. It keeps its settings, its scope of the budget, and what the
 * note on the depth needs. */
void dice_evaluator_reset(struct evaluator *evaluator);

/* Empties the memo. */
void dice_forget(struct evaluator *evaluator);

/* For any node, with the slots that it needs filled. It is exact, whatever the work's bits. */
struct pmf *dice_evaluate(const struct node *node, struct evaluator *evaluator);

/* The same, but it may round to the work's bits, and adds to the work's error. Only for a result
 * that is rolled at most once in a play. */
struct pmf *dice_evaluate_rounded(const struct node *node, struct evaluator *evaluator);

/* The same, but every outcome must be a whole number within 64 bits; `what` completes "... must be
 * a number". */
struct pmf *dice_evaluate_integers(const struct node *node, const char *what,
                                   struct evaluator *evaluator);

/* A number of dice or copies, which is never negative. */
struct pmf *dice_evaluate_count(const struct node *node, struct evaluator *evaluator);

/* The same check for the node's pmf, which it takes over and which may be NULL. */
struct pmf *dice_as_count(struct pmf *pmf, const struct node *node, struct evaluator *evaluator);

/* Prepares the branch for one value, say by filling a slot, and returns its node, or NULL. */
typedef const struct node *branch_fn(struct value value, void *data, struct evaluator *evaluator);

/* The mixture of a branch for each outcome of the selector, as in a `let`. It stops early if a
 * sample of the branches shows that the rest would pass the limit. */
struct pmf *dice_branch(const struct pmf *selector, branch_fn *enter, void *data,
                        struct evaluator *evaluator);

/* Is lent the pmf of the rows, which `enter` takes up as it would for dice_branch(). */
typedef bool rows_fn(struct pmf *rows, branch_fn *enter, void *binding, void *data);

/* The one that does just that, whose data say where the pmf goes. */
rows_fn dice_branch_on_rows;
struct branching {
    struct pmf **pmf;
    struct evaluator *evaluator;
};

/* For a loop that has gathered so many bytes. Work that no turn will repeat is left out. */
static inline struct usage loop_usage(double bytes, const struct evaluator *evaluator) {
    return (struct usage){evaluator->work.spent - evaluator->once_seconds, bytes};
}

/* Records a small piece of work, and checks the budget now and then. */
bool dice_step(struct evaluator *evaluator, double seconds);

/* ---- Fixed nodes, which roll nothing. ---- */

bool dice_value_of(struct value *value, const struct node *node, struct evaluator *evaluator);
bool dice_truth_of(bool *truth, const struct node *condition, struct evaluator *evaluator);

/* A whole number within 64 bits. */
bool dice_number_of(int64_t *number, const struct node *node, const char *what,
                    struct evaluator *evaluator);

/* A number that is at least 0, such as how many to keep. */
bool dice_amount_of(uint64_t *amount, const struct node *node, const char *what,
                    struct evaluator *evaluator);

static inline bool number_of_copies(uint64_t *count, const struct node *copies,
                                    struct evaluator *evaluator) {
    return dice_amount_of(count, copies->operands[0], "the number of dice", evaluator);
}

/* Any number. */
bool dice_fraction_of(mpq_t fraction, const struct node *node, const char *what,
                      struct evaluator *evaluator);

/* A fraction from 0 to 1. */
bool dice_probability_of(mpq_t p, const struct node *node, struct evaluator *evaluator);

/* a op b, for any values. An error, such as a mix of kinds, is placed at `at`. */
bool dice_operate(struct value *result, struct value a, enum operation op, struct value b,
                  const char *at, struct evaluator *evaluator);

/* A NODE_TEST with its operands' values. */
struct filter {
    enum test_kind kind;
    enum operation comparison;
    struct value first, last;
    const char *at;
};

bool dice_filter_of(struct filter *filter, const struct node *test, struct evaluator *evaluator);

/* Fails if the test makes no sense for this kind of value. */
bool dice_filter_passes(bool *passes, const struct filter *filter, struct value value,
                        struct evaluator *evaluator);

/* ---- Dice. ---- */

/* The extra rolls of a NODE_EXPLODE with no cap. If its die has an error, that is more than any
 * budget allows. */
uint64_t dice_truncated_depth(const struct node *explode, struct evaluator *evaluator);

/* The most extra rolls of any NODE_EXPLODE. */
static inline uint64_t depth_of(const struct node *explode, struct evaluator *evaluator) {
    return explode->explosion.once                  ? 1
           : evaluator->depth == DICE_DEPTH_ENDLESS ? dice_truncated_depth(explode, evaluator)
                                                    : evaluator->depth;
}

/* Whether the last extra roll is drawn from the faces that stop, as in a truncation. */
static inline bool must_stop(const struct node *explode, const struct evaluator *evaluator) {
    return evaluator->depth == DICE_DEPTH_ENDLESS && !explode->explosion.once;
}

/* Whether a node may have no greatest outcome, or no end. */
static inline bool is_open_at(const struct node *node, uint64_t depth) {
    return node->recursive || node->waits || (node->explodes && depth == DICE_DEPTH_ENDLESS);
}

static inline bool is_open(const struct node *node, const struct evaluator *evaluator) {
    return is_open_at(node, evaluator->depth);
}

/* Whether only the methods for such nodes apply, since the evaluator does not truncate it. */
static inline bool stays_open(const struct node *node, const struct evaluator *evaluator) {
    return node->recursive || (evaluator->truncation.bits == 0 && is_open(node, evaluator));
}

static inline bool visits_throws(const struct node *node, const struct evaluator *evaluator) {
    (void)node;
    return evaluator->visiting == VISIT_ALL;
}

/* ---- Errors. ---- */

#define NEGATIVE_COUNT                                                                             \
    "the number of dice or trials can be negative; rule that out with max(0, ...)"
#define NEVER_MET "the condition is never met, so nothing remains; loosen it"

/* Places the current error, unless something inside has done so. Always NULL. */
static inline void *fault_at(struct evaluator *evaluator, const char *at) {
    if (!evaluator->fault)
        evaluator->fault = at;
    return NULL;
}

/* Bad input at a place. FAULT is false, and NO_PMF is NULL. */
#define NO_PMF(evaluator, at, ...)                                                                 \
    (dice_set_error((evaluator)->work.context, DICE_BAD_INPUT, __VA_ARGS__),                       \
     fault_at(evaluator, at))
#define FAULT(...) ((void)NO_PMF(__VA_ARGS__), false)

#endif
