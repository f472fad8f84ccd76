/* An abstract interpreter, which finds the coupling of a node from those of its operands. A slot is
 * either filled, or else abstract: known only by a coupling. */
#ifndef DICE_TRUNCATION_INTERPRETER_H
#define DICE_TRUNCATION_INTERPRETER_H

#include "truncation/analysis.h"

/* For a step whose many couplings should not stay on the stack all through a deep recursion. */
#define OWN_FRAME __attribute__((noinline))

/* The calls that are states of one chain, with the values that their bodies need. */
struct steps {
    struct store keys;
    struct step_marks {
        bool sure;     /* the truncated chain has this state */
        bool stray;    /* the true roll may make the call where the truncated one makes another */
    } * marks;         /* by key */
    struct store lets; /* that have been analysed, with the values that they need */
    struct coupling *let_couplings;
};

struct analysis {
    struct evaluator *evaluator;
    const struct coupling **abstract; /* by slot; NULL if it is filled */
    bool *entered;                    /* by definition */
    size_t reentries;                 /* calls that have led back to a definition that is entered */
    struct hazards *hazards;          /* or NULL */
    bool probing;    /* the truncation is not the one that the evaluator works at */
    bool only_looks; /* for calls, so no name is narrowed or taken value by value */
    bool failed;

    size_t cycle;            /* calls within it are steps of a chain; or 0 */
    struct steps *steps;     /* gathers those calls, which then count as 0; or NULL */
    const struct node *term; /* the next node that is only added to the body's result */
    struct range ends;       /* of the terms that make no call */
    /* The arguments of a far step whose body is at hand, and `mismatches` at its start; or NULL. */
    const struct coupling *const *far_arguments;
    unsigned far_mismatches;
    bool calls_differ; /* the two rolls may make different calls */

    unsigned calls; /* around the node */

    /* How many of the choices around the node are of each kind. */
    unsigned mismatches; /* lets whose two values differ */
    unsigned unreached;  /* only the true roll may make them */

    unsigned guards;   /* undecided conditions on abstract slots */
    unsigned unproven; /* it is not known that the truncated roll can make them */
    unsigned strays;   /* that too, and the two rolls may differ in them */
};

static inline bool is_filled(const struct node *node, const struct analysis *analysis) {
    for (size_t i = 0; i < node->need_count; i++)
        if (analysis->abstract[node->needs[i]])
            return false;
    return true;
}

static inline bool is_list(const struct node *node) {
    return node->kind == NODE_SORTED || (node->kind == NODE_TUPLE && node->count > 0);
}

/* ---- analysis.c ---- */

struct analysis dice_analysis_begin(struct evaluator *evaluator);

/* False if it has failed. */
bool dice_analysis_finish(struct analysis *analysis);

typedef struct coupling rule_fn(const struct node *node, struct analysis *analysis);

/* For any node; the same, even if it has a record; and for the operands of a node as one throw. */
rule_fn dice_analyse_node, dice_analyse_parts, dice_analyse_series;

/* For an operand that, if it `is_term`, is only added to the result of the body at hand. */
struct coupling dice_analyse_term(const struct node *operand, bool is_term,
                                  struct analysis *analysis);

/* Values that agree, and of which nothing else is known. */
struct coupling dice_unknown(const struct node *node);

/* The node may be rolled differently in any way, once something that it depends on differs. */
struct coupling dice_diverged(struct coupling coupling, const struct node *node);

/* Claims nothing at all. */
struct coupling dice_lost(const struct node *node);

/* The node's own coupling, which holds only while this operand agrees; or all from `first` on. */
struct coupling dice_given_operand(struct coupling coupling, const struct coupling *operand,
                                   const struct node *node);
struct coupling dice_given_operands(struct coupling coupling, const struct node *node, size_t first,
                                    struct analysis *analysis);

struct coupling dice_coupling_of_value(struct value value, const struct store *store);
struct coupling dice_coupling_of_pmf(const struct pmf *pmf, const struct evaluator *evaluator);

bool dice_can_evaluate(const struct node *node, const struct analysis *analysis);

/* Returns `ok`. An abstract condition leads into branches that may never be taken, so bad input is
 * no failure here. Where it can happen, the evaluator reports it. */
bool dice_excuse(bool ok, struct analysis *analysis);

/* A pmf of which only the outcomes are to be used, or NULL if it is not to be had. A call that has
 * to be solved first fails the analysis with no error. */
struct pmf *dice_outcomes_of(const struct node *node, struct analysis *analysis);

/* The same for the value of a fixed node. */
bool dice_known_value(struct value *value, const struct node *node, struct analysis *analysis);

/* Each of these records a hazard if the operand may be outside its domain. */
void dice_check_domain(const struct node *operand, const struct coupling *value,
                       struct range forbidden, const char *at, const char *message,
                       struct analysis *analysis);
void dice_check_at_most(const struct node *operand, const struct coupling *value, double most,
                        struct analysis *analysis);
struct coupling dice_analyse_at_least(double least, const struct node *operand, const char *message,
                                      struct analysis *analysis);

/* ---- records.c ---- */

/* NULL if there is none. It may move at the next call. */
const struct coupling *dice_find_record(const struct node *node, struct analysis *analysis);

/* Where the node's coupling is remembered, in memory from dice_alloc(); NULL if it is not to be. */
struct coupling **dice_memo_for(const struct node *node, const struct analysis *analysis);

/* Gathers a call of this body, with its arguments in the slots. */
void dice_add_step(const struct node *body, struct analysis *analysis);

/* ---- names.c and calls.c ---- */

rule_fn dice_analyse_let, dice_analyse_if, dice_analyse_given, dice_analyse_choice,
    dice_analyse_moment, dice_analyse_stationary, dice_analyse_call;

struct coupling dice_analyse_with(const struct node *body, size_t slot, struct coupling value,
                                  struct analysis *analysis);

/* The body of a let, where its two values differ. */
struct coupling dice_analyse_mismatch(const struct node *let, struct coupling value, bool is_term,
                                      struct analysis *analysis);

/* The one abstract slot that the node needs, if that holds one number on a lattice; otherwise
 * SIZE_MAX. */
size_t dice_sole_abstract(const struct node *node, const struct analysis *analysis);

/* The values of an abstract slot that lie in a range. */
struct coupling dice_coupling_narrowed(struct coupling value, struct range range);

/* The range of an abstract slot, less any values at its two ends for which `excludes` holds. */
typedef bool exclusion_fn(const struct node *node, const void *data, struct analysis *analysis);
struct range dice_narrow(size_t slot, exclusion_fn *excludes, const struct node *node,
                         const void *data, struct analysis *analysis);

/* ---- dice.c ---- */

/* The first is for a number that is at least 0, and the last for a die and its extra rolls as a
 * throw. */
rule_fn dice_analyse_amount, dice_analyse_numbered_die, dice_analyse_faces, dice_analyse_reroll,
    dice_analyse_explosion, dice_analyse_wait, dice_analyse_sample, dice_analyse_rolls;

/* 1 where a value passes the test, and 0 where it does not. */
struct coupling dice_analyse_test(const struct coupling *value, const struct node *test,
                                  struct analysis *analysis);

/* ---- throws.c ---- */

rule_fn dice_analyse_copies, dice_analyse_draw, dice_analyse_keep, dice_analyse_only,
    dice_analyse_thinning, dice_analyse_reading, dice_analyse_list, dice_analyse_tuple_reading;

#endif
