/* Graphs that the rolls of a grid share. In a sweep of f(n), each roll needs mostly the states that
 * the others do. So an evaluator outlives its roll, and later ones start from a state of its graph.
 */
#ifndef DICE_RECURSION_SHARED_GRAPHS_H
#define DICE_RECURSION_SHARED_GRAPHS_H

#include "recursion/explorer.h"

/* Explores the graph from a start, and finds an answer that needs nothing of that evaluator. */
typedef enum attempt graph_question_fn(struct graph_step start, struct explorer *explorer,
                                       void *data);

/* Says that the roll's own graph has answered a question from this start as a shared one could. */
void dice_offer_graph(struct graph_step start, struct explorer *explorer);

/* Unsuited unless another roll has offered the start's node. So is any error, which the roll's own
 * graph then reports in its place. It may change any slot. */
enum attempt dice_ask_shared_graph(graph_question_fn *ask, void *data, struct graph_step start,
                                   struct explorer *explorer);

void dice_free_shared_graphs(dice_context *context);

#endif
