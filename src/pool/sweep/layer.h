/* The states of a sweep between two steps, and their weights.
 *
 * A step that only tells the next one how many it dealt makes many states, each with the weights of
 * its one origin times some ways. Its layer is deferred: it keeps the origins and no weights. */
#ifndef DICE_POOL_SWEEP_LAYER_H
#define DICE_POOL_SWEEP_LAYER_H

#include "pool/sweep/sweep.h"
#include "pool/sweep/ways.h"

struct layer_state {
    struct cell_window window;
    size_t first; /* of its weights among the layer's: cell by cell, and in a cell sum by sum */
    size_t first_cell;
    bool settled; /* the rest of the throw has been dealt, so its only cell is 0 */
};

/* The part of a cell's weights that is not 0. */
struct extent {
    size_t skipped, length;
};

struct layer {
    struct keys keys;
    struct layer_state *states;
    struct vector weights;
    double used;            /* their number, which is known before they are made */
    struct extent *extents; /* by cell; NULL if each cell has one weight */
    size_t cell_count;

    /* If it is deferred: */
    struct layer *source;
    struct origin {
        size_t state;
        uint64_t dealt;
        int64_t gain;
    } * origins;
    struct ways_table *ways;
    struct digit digit;
    uint64_t unit;
};

/* The weights of one cell, from the running sum `least` on, without the zeros at either end. */
struct cell_sums {
    struct slice weights;
    size_t length;
    int64_t least;
    struct slice factor; /* of them all, in a deferred layer */
};

static inline size_t cell_length(const struct layer_state *state) {
    return to_size(distance(state->window.least, state->window.most)) + 1;
}

static inline struct cell_sums stored_sums(struct layer *layer, size_t number, uint64_t cell) {
    const struct layer_state *state = &layer->states[number];
    const size_t place = to_size(cell - state->window.low);
    struct slice weights = slice_at(&layer->weights, state->first + place * cell_length(state));
    const struct extent extent =
        layer->extents ? layer->extents[state->first_cell + place]
                       : (struct extent){
                             0, dice_slice_trim(&(struct slice){weights.vector, weights.start}, 1)};
    weights.start += extent.skipped;
    return (struct cell_sums){weights, extent.length,
                              .least = offset_by(state->window.least, extent.skipped)};
}

/* For a cell within the state's window. */
static inline struct cell_sums sums_in(struct layer *layer, size_t number, uint64_t cell) {
    if (!layer->source)
        return stored_sums(layer, number, cell);
    const struct origin origin = layer->origins[number];
    cell += origin.dealt * layer->unit;
    struct cell_sums sums = stored_sums(layer->source, origin.state, cell);
    const struct ways *row = &layer->ways->rows[digit_of(cell, layer->digit)];
    if (sums.length == 0 || origin.dealt < row->span.first || origin.dealt > row->span.last)
        return (struct cell_sums){0};
    sums.least += origin.gain;
    sums.factor = ways_to_deal(layer->ways, row, origin.dealt);
    return sums;
}

/* Sets `used`, from the windows. */
void dice_layer_measure(struct layer *layer);

/* Gives a measured layer its weights, all 0. */
void dice_layer_lay_out(struct layer *layer, struct number_system arithmetic);

/* Once the weights are complete, finds the extents of its cells. */
void dice_layer_trim(struct layer *layer);

double dice_layer_bytes(const struct layer *layer, struct number_system arithmetic);

/* Forgets its states, and keeps its memory for a later layer. */
void dice_layer_empty(struct layer *layer);
void dice_layer_free(struct layer *layer);

#endif
