/* Recursive rolls and choices: what the evaluator calls, and what the files that solve them share.
 *
 * A subproblem is a node with the values that it needs, such as a definition's body with its
 * arguments. Its graph has a state for each call that it can reach as a result or as a term of a
 * sum. Any other call is a subproblem of its own, which has to be solved first. */
#ifndef DICE_RECURSION_CALLS_H
#define DICE_RECURSION_CALLS_H

#include "number/bounds.h"
#include "recursion/explorer.h"
#include "recursion/tuning.h"
#include "sums/raw_moments.h"

/* Asks a subproblem for dice_chain_moments() instead of its pmf. */
struct sums_wanted {
    struct raw_moments *sums;
    unsigned order;
    uint64_t bits; /* if above 0, they may be rounded to about so many */
    bool found;
    bool whole; /* every outcome is a whole number */
    /* The mean, or the central moment of order k, is off by at most error 2^(k width_bits). */
    double error, width_bits;
};

/* What has been found of a subproblem. */
struct answer {
    struct pmf *pmf; /* NULL until it is solved */
    double error;    /* that its rounding adds to the work's */
    bool started;    /* it is on the stack */
};

struct subproblem;

/* Does what a subproblem is for. After a failure for a pending call it is run again. */
typedef bool subproblem_fn(struct subproblem *subproblem, struct evaluator *evaluator);

struct subproblem {
    size_t key;   /* among the calls' keys */
    size_t depth; /* how many calls lead to it */
    uint64_t bits;
    subproblem_fn *solve;
    void *data;

    enum purpose purpose;   /* of the graph to be tried next; PURPOSE_COUNT once none is left */
    enum mismatch mismatch; /* of the last one */
};

/* What is known of a node without rolling it. */
enum {
    TRAIT_LOOPS = 1, /* it has a call that can lead back to its own definition */
    TRAIT_ADDS = 2   /* it may be unbounded */
};

struct calls {
    /* Once so much work is spent, a loop may fail only to be retried with truncated steps. */
    double steps_after;

    unsigned char *traits; /* by node id */
    struct explorer *explorers[PURPOSE_COUNT];

    struct store keys;
    struct answer *answers; /* by key */
    double keys_bytes;
    struct subproblem *stack;
    size_t stack_count;
    size_t depth; /* how many calls lead to the state at hand */

    /* A failure that is no error: the call with this key has to be solved first. */
    bool pending;
    size_t pending_key;
    uint64_t pending_bits;
    const struct node *declined; /* the next request for this node is left to the evaluator */

    /* While `lists_requests`, the keys of the choosing subproblems that the evaluator asks for. */
    bool lists_requests;
    size_t *requests, request_count;

    bool met_two_sided;  /* some chain has no least outcome and no greatest */
    bool met_endless;    /* some chain has runs that never end */
    bool counts_endless; /* those count as discarded, and are no error */

    struct value *first_arguments;      /* by slot */
    bool *called;                       /* by definition */
    double next_growth_check, patience; /* in seconds of work */
    bool seems_endless;                 /* at the last check */
};

/* ---- calls.c ---- */

void dice_calls_init(struct evaluator *evaluator);
void dice_calls_free(struct evaluator *evaluator);

/* Starts anew to watch for calls that are endless or too many. */
void dice_calls_resume(struct evaluator *evaluator);

/* Whether the node is a subproblem of its own. */
bool dice_is_subproblem(const struct node *node, const struct evaluator *evaluator);

/* The method for such a node. It may fail with no error, to be asked again later, so a failure must
 * leave the evaluator whole. */
enum attempt dice_evaluate_subproblem(struct pmf **pmf, const struct node *node,
                                      struct evaluator *evaluator);

/* Runs a function as a subproblem, for a node that is no part of one being solved. */
bool dice_solve_subproblem(const struct node *node, subproblem_fn *solve, void *data,
                           struct evaluator *evaluator);

/* The key of the call's body with its arguments. It leaves the slots alone, since a definition may
 * be calling itself. */
bool dice_add_call_key(size_t *key, struct store *keys, const struct node *call,
                       struct evaluator *evaluator);

/* Fills the slots that the key's node needs. */
const struct node *dice_enter_key(size_t key, struct evaluator *evaluator);

/* The evaluator's explorer for the purpose, which is made if it is new. */
struct explorer *dice_explorer_for(enum purpose purpose, struct evaluator *evaluator);

/* The definition with this body, or NULL. */
const struct definition *dice_definition_of(const struct node *body, const struct model *model);

/* As in f(3, "hit"), for a body with its arguments in the slots; otherwise "this roll". For
 * dice_free(). */
char *dice_call_text(const struct node *node, const struct evaluator *evaluator);

/* ---- outcomes.c ---- */

/* A subproblem_fn that sets the answer. */
bool dice_find_outcomes(struct subproblem *subproblem, struct evaluator *evaluator);

/* For a node that is no part of a subproblem being solved. */
bool dice_sums_by_chain(struct sums_wanted *wanted, const struct node *node,
                        struct evaluator *evaluator);

/* Reports that the roll, or else the call with this text, may never end. Always false. */
bool dice_fail_endless(const char *call, const mpq_t chance, struct evaluator *evaluator);

/* ---- game.c ---- */

/* The mean of a node that the graph of means does not take apart. Unsuited if it has conditions, or
 * outcomes that are no numbers, or is best read from its table. */
enum attempt dice_mean_of_leaf(struct value *mean, const struct node *node,
                               struct evaluator *evaluator);

/* Whether the node has a choice, or the model a call that is only linear in its mean, as in 2*f. */
bool dice_needs_graph_of_means(const struct node *node, struct evaluator *evaluator);

/* Explores the graph of means from a node whose slots are filled, for the sake of its choices. */
bool dice_explore_game(struct graph_step *start, const struct node *node,
                       struct evaluator *evaluator);

/* The alternative that best play takes at a NODE_BEST, with its slots filled; NULL on failure. */
const struct node *dice_chosen(const struct node *choice, struct evaluator *evaluator);

/* Reports why the explorer's solver was unsuited. Always false. */
bool dice_fail_obstructed(struct explorer *explorer);

/* Bounds within 2^-bits of the mean's size, or with 0 bits the mean itself. For a node that is no
 * part of a subproblem being solved. Unsuited if its graph does not help. */
enum attempt dice_mean_by_graph(struct bounds *mean, const struct node *node, uint64_t bits,
                                struct evaluator *evaluator);

/* ---- sites.c ---- */

/* For each node of the model, by its id. For dice_free(). */
unsigned char *dice_traits_of(const struct evaluator *evaluator);

/* ---- growth.c ---- */

#define FEWER_STATES "give it fewer states, with fewer arguments or smaller ranges"
#define SAMPLED_STATES "that is the least that a sample suggests; " FEWER_STATES

/* Takes note of the values that a definition's body needs, at a call that is new. Fails if one is
 * tuples nested too deep. */
bool dice_note_arguments(const struct definition *definition, const struct value *values,
                         struct evaluator *evaluator);

/* Fails if an argument of this body, `depth` calls down, seems to grow for ever. */
bool dice_check_growth(const struct node *body, size_t depth, struct evaluator *evaluator);

/* Fails if an argument, or with no parameter a result, is tuples nested too deep. */
bool dice_check_nesting(struct value value, const struct definition *definition,
                        const char *parameter, struct evaluator *evaluator);

static inline bool explodes_without_end(const struct node *die, const struct evaluator *evaluator) {
    return die->kind == NODE_EXPLODE && !die->explosion.once &&
           evaluator->depth == DICE_DEPTH_ENDLESS;
}

static inline bool has_trait(const struct node *node, unsigned trait,
                             const struct evaluator *evaluator) {
    return (evaluator->calls->traits[node->id] & trait) != 0;
}

#endif
