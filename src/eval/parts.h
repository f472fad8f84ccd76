/* The parts of the evaluator, which call each other. */
#ifndef DICE_EVAL_PARTS_H
#define DICE_EVAL_PARTS_H

#include "eval/evaluator.h"
#include "pool/pool.h"

/* ---- evaluator.c ---- */

/* Takes over the pmf of a chain's first `done` operands, which may be NULL, and joins the rest. */
struct pmf *dice_continue_chain(struct pmf *pmf, const struct node *chain, size_t done,
                                struct evaluator *evaluator);

/* Whether the memo has the node's pmf, for the present slots; and the bytes that it may hold. */
bool dice_is_remembered(const struct node *node, struct evaluator *evaluator);
double dice_memo_room(const struct evaluator *evaluator);

/* ---- arrays.c ---- */

/* As dice_bind(), for a fixed body of arithmetic on numbers that stay within 64 bits, or one more
 * let around such a body. */
enum attempt dice_bind_arrays(struct pmf **pmf, struct pmf *values, size_t slot,
                              const struct node *body, struct evaluator *evaluator);

/* ---- moments.c ---- */

/* The one outcome of a NODE_MOMENT. */
struct pmf *dice_evaluate_moment(const struct node *node, struct evaluator *evaluator);

/* ---- branch.c ---- */

struct pmf *dice_evaluate_let(const struct node *let, struct evaluator *evaluator);
struct pmf *dice_evaluate_if(const struct node *choice, struct evaluator *evaluator);
struct pmf *dice_evaluate_given(const struct node *given, struct evaluator *evaluator);

/* 1 where the condition holds, and otherwise 0. */
struct pmf *dice_evaluate_condition(const struct node *condition, struct evaluator *evaluator);

/* What a node stands for if nothing is rolled on the way: the body of a `let` or a call, with its
 * slots filled, or the branch that an `if` takes. Otherwise the node itself; NULL on failure. */
const struct node *dice_look_through(const struct node *node, struct evaluator *evaluator);

/* The same, as often as it changes the node. */
const struct node *dice_innermost(const struct node *node, struct evaluator *evaluator);

/* The body's pmf, where the slot takes each outcome of `values`. */
struct pmf *dice_bind(struct pmf *values, size_t slot, const struct node *body,
                      struct evaluator *evaluator);

/* ---- fixed.c ---- */

/* Puts a call's arguments into its definition's slots. */
bool dice_pass_arguments(const struct node *call, struct evaluator *evaluator);

/* The value of a NODE_MOMENT. */
bool dice_moment_of(struct value *value, const struct node *node, struct evaluator *evaluator);

#define ROUNDING_ADVICE "write // to divide and round down, or use floor(), ceil() or round()"

/* These fail unless the value is a number, or a whole one within 64 bits. */
bool dice_check_number(struct value value, const char *what, const char *at,
                       struct evaluator *evaluator);
bool dice_check_integer(struct value value, const char *what, const char *at,
                        struct evaluator *evaluator);

/* For NODE_NEGATE, NODE_NOT and NODE_ABS. */
bool dice_operate_on(struct value *result, const struct node *node, struct value value,
                     struct evaluator *evaluator);

/* Reports an outcome past 64 bits. Always false. */
bool dice_overflow_at(const char *at, struct evaluator *evaluator);

/* The values of a NODE_FACE, `count` of them from `first`, and the weight of each. */
bool dice_face_of(struct value *first, uint64_t *count, mpq_t weight, const struct node *face,
                  struct evaluator *evaluator);

/* ---- filter.c ---- */

/* What NODE_COUNT adds for each value. */
struct scoring {
    struct filter tests[2];
    size_t count;
};

bool dice_scoring_of(struct scoring *scoring, const struct node *count,
                     struct evaluator *evaluator);
bool dice_score(int64_t *score, const struct scoring *scoring, struct value value,
                struct evaluator *evaluator);

/* ---- nesting.c ---- */

/* Makes a tuple that may hold other tuples, unless they would be too many or too deep. */
bool dice_tuple_of(struct value *tuple, const struct item *parts, size_t length,
                   struct evaluator *evaluator);

/* The sum of no copies of the value: 0, or a tuple of zeros with its shape. */
struct value dice_zero_like(struct value value, struct store *store);

/* The value of a NODE_TOTAL whose throw is empty, by what that could have held. */
bool dice_empty_total(struct value *zero, const struct node *total, struct evaluator *evaluator);

/* The parts of a tuple at every depth; 0 for any other value. */
size_t dice_parts_within(struct value value, const struct store *store);

/* ---- reading.c: one throw at a time. ---- */

/* The value of a throw form or a reading, whose first operand gave `input`. */
bool dice_read_throw(struct value *result, const struct node *node, struct value input,
                     struct evaluator *evaluator);
bool dice_deck_of(struct value *deck, const struct node *node, struct evaluator *evaluator);
bool dice_throws_join(struct value *result, struct value a, struct value b, const char *at,
                      struct evaluator *evaluator);
struct value dice_throw_without(struct value a, struct value b, struct evaluator *evaluator);

/* What a NODE_KEEP keeps or drops. */
bool dice_keep_of(struct keep *keep, const struct node *node, struct evaluator *evaluator);

/* The rank that NODE_NTH asks for, from 1. */
bool dice_rank_of(uint64_t *rank, const struct node *nth, struct evaluator *evaluator);

/* ---- arithmetic.c: independent pmf. All of these accept NULL pmf, and then fail. ---- */

typedef bool map_fn(struct value *result, struct value value, const void *data,
                    struct evaluator *evaluator);
typedef bool pair_fn(struct value *result, struct value a, struct value b, const void *data,
                     struct evaluator *evaluator);

/* These three take over their pmf. */
struct pmf *dice_pmf_map(struct pmf *pmf, map_fn *function, const void *data,
                         struct evaluator *evaluator);
struct pmf *dice_pmf_pairs(struct pmf *a, struct pmf *b, pair_fn *function, const void *data,
                           struct evaluator *evaluator);
struct pmf *dice_pmf_combine(struct pmf *a, struct link link, struct pmf *b,
                             struct evaluator *evaluator);

/* `count` > 0 copies, joined by an associative operation. Unless it is NULL, `tidy` takes over each
 * partial result, of so many copies, and gives one that serves as well. */
typedef struct pmf *tidy_fn(struct pmf *pmf, uint64_t copies, const void *data,
                            struct evaluator *evaluator);
struct pmf *dice_pmf_by_squaring(struct pmf *die, struct link link, uint64_t count, tidy_fn *tidy,
                                 const void *data, struct evaluator *evaluator);

/* The sum of `count` copies. */
struct pmf *dice_pmf_repeat(struct pmf *die, const struct pmf *count, const char *at,
                            struct evaluator *evaluator);

/* Takes over the pmf of `copies` copies of `die`, and gives them the chance that all are kept. */
struct pmf *dice_pmf_keeping_all(struct pmf *pmf, const struct pmf *die, uint64_t copies,
                                 struct evaluator *evaluator);

/* ---- tuples.c: sums of tuples of numbers, packed into single numbers. ---- */

enum attempt dice_tuples_add(struct pmf **sum, const struct pmf *a, enum operation op,
                             const struct pmf *b, struct evaluator *evaluator);
enum attempt dice_tuples_repeat(struct pmf **sum, const struct pmf *die, uint64_t count,
                                struct evaluator *evaluator);

/* ---- die.c and named.c ---- */

/* For NODE_DIE, NODE_FACES, the rerolls and NODE_EXPLODE. */
struct pmf *dice_evaluate_die(const struct node *die, struct evaluator *evaluator);
bool dice_sides_of(int64_t *sides, const struct node *die, struct evaluator *evaluator);

/* The method for one fair die against a number. Each state of a recursion may have its own. */
bool dice_compares_die(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_count_passing_faces(struct pmf **pmf, const struct node *node,
                                      struct evaluator *evaluator);

/* The die under a reroll or an explosion: parts[1] has the faces that pass its test, and parts[0]
 * the others. Either may be empty; on failure both are NULL. */
bool dice_split_die(struct pmf *parts[2], const struct node *node, struct evaluator *evaluator);

/* The same for a NODE_EXPLODE. It records the chance of exploding, for the note on the depth. */
bool dice_explosion_pmfs(struct pmf **last, struct pmf **again, const struct node *explode,
                         struct evaluator *evaluator);

/* The sum of a die and its extra rolls, from its two parts. */
struct dist *dice_explode(const struct dist *again, const struct dist *last,
                          const struct node *explode, struct evaluator *evaluator);

/* For NODE_BINOMIAL and NODE_HYPERGEOMETRIC. */
struct pmf *dice_evaluate_named(const struct node *node, struct evaluator *evaluator);

/* One trial of a NODE_BINOMIAL, and how many there are. */
struct pmf *dice_trial_of(uint64_t *trials, const struct node *binomial,
                          struct evaluator *evaluator);

/* The three numbers of a NODE_HYPERGEOMETRIC. */
bool dice_urn_of(mpz_t all, mpz_t marked, mpz_t drawn, const struct node *node,
                 struct evaluator *evaluator);

/* ---- totals.c and enumerate.c ---- */

/* The NODE_COPIES whose dice are, one for one, those of this throw; or NULL. */
const struct node *dice_copies_behind(const struct node *throw);

/* One die of such a throw. */
struct pmf *dice_one_die(const struct node *throw, struct evaluator *evaluator);

/* The body of a throw that rolls_for_each(), for one value. */
struct pmf *dice_body_for(struct value value, const struct node *each, struct evaluator *evaluator);

/* What each starting die of such a throw adds to a NODE_TOTAL or a NODE_COUNT. */
struct pmf *dice_contribution(const struct node *reading, const struct node *throw,
                              struct evaluator *evaluator);

/* The method for a total, a count or a product of independent dice, or of some by rank. */
bool dice_reads_independent_dice(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_sum_reading(struct pmf **pmf, const struct node *reading,
                              struct evaluator *evaluator);

/* The same for one by rank. If `ceiling` is above 0, any sum beyond it may be lowered to it. */
enum attempt dice_kept_sum(struct pmf **pmf, const struct node *reading, int64_t ceiling,
                           struct evaluator *evaluator);

/* Visits each throw of `count` dice, with its weight, in dictionary order. The faces ascend or
 * descend. The die is not empty, and the caller pays for the work. */
typedef bool throw_fn(struct list throw, const mpz_t weight, void *data);
bool dice_visit_throws(const struct pmf *die, uint64_t count, bool descending, throw_fn *visit,
                       void *data, struct evaluator *evaluator);

typedef struct pmf *after_throw_fn(const struct node *node, struct list throw,
                                   struct evaluator *evaluator);

/* The mixture of what `after` makes of each throw of the node's first operand. */
struct pmf *dice_mix_over_throws(const struct node *node, after_throw_fn *after,
                                 struct evaluator *evaluator);

/* The pmf of a throw form, one row for each throw that can come up. */
struct pmf *dice_enumerate(const struct node *throw, struct evaluator *evaluator);

/* The same for so many dice, and for so many cards of a deck. An error is placed at `draw`. */
struct pmf *dice_throws_of_dice(struct pmf *die, uint64_t count, struct evaluator *evaluator);
struct pmf *dice_throws_of_cards(const struct node *draw, struct list deck, uint64_t count,
                                 struct evaluator *evaluator);

/* Whether the throw is a roll for each value of a fixed one. */
static inline bool rolls_for_each(const struct node *throw) {
    return throw->kind == NODE_EACH && !throw->operands[0]->random && throw->random &&
           !throw->recursive;
}

/* The side of a comparison that is rolled, if only one is. Otherwise the node itself. */
static inline const struct node *rolled_side(const struct node *node) {
    const bool second = node->operands[1]->random;
    return node->operands[!second]->random ? node : node->operands[second];
}

/* The NODE_COPIES of a reading that adds something for each of its dice; or NULL. */
static inline const struct node *copies_read(const struct node *node) {
    return node->kind == NODE_TOTAL || node->kind == NODE_COUNT
               ? dice_copies_behind(node->operands[0])
               : NULL;
}

#endif
