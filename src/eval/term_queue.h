/* Terms of a sum that wait to be taken apart. Equal ones that wait at the same time become one,
 * with more copies, so that fib(40) takes hundreds of turns and not millions. */
#ifndef DICE_EVAL_TERM_QUEUE_H
#define DICE_EVAL_TERM_QUEUE_H

#include "eval/evaluator.h"

struct multiple {
    uint64_t copies;
    int32_t scale;
};

/* It starts as {0}, but for its limit. */
struct term_queue {
    size_t most_turns;
    struct store keys;
    struct multiple *multiples; /* by key; no copies unless it waits */
    size_t *turns;
    size_t first, end;
};

/* For a node with its slots filled; a call waits as its body. Unsuited if there are too many. */
enum attempt dice_queue_term(struct term_queue *queue, const struct node *node,
                             struct multiple multiple, struct evaluator *evaluator);

/* The term that has waited longest, with its slots filled; or NULL. */
const struct node *dice_next_term(struct multiple *multiple, struct term_queue *queue,
                                  struct evaluator *evaluator);

void dice_term_queue_free(struct term_queue *queue);

#endif
