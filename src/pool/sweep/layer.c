#include "pool/sweep/layer.h"

static size_t cell_count(const struct layer_state *state) {
    return to_size(state->window.high - state->window.low) + 1;
}

void dice_layer_measure(struct layer *layer) {
    layer->used = 0;
    for (size_t i = 0; i < layer->keys.count; i++)
        layer->used += window_size(layer->states[i].window);
}

void dice_layer_lay_out(struct layer *layer, struct number_system arithmetic) {
    size_t used = 0;
    layer->cell_count = 0;
    for (struct layer_state *own = layer->states; own < layer->states + layer->keys.count; own++) {
        own->first = used;
        own->first_cell = layer->cell_count;
        layer->cell_count += cell_count(own);
        used += cell_count(own) * cell_length(own);
    }
    dice_vector_renew(&layer->weights, arithmetic, used);
}

void dice_layer_trim(struct layer *layer) {
    if (layer->cell_count == layer->weights.length) {
        dice_free(layer->extents);
        layer->extents = NULL;
        return;
    }
    struct extent *extent = layer->extents =
        dice_resize(layer->extents, layer->cell_count, sizeof *layer->extents);
    for (const struct layer_state *own = layer->states; own < layer->states + layer->keys.count;
         own++) {
        const size_t length = cell_length(own);
        for (size_t i = 0, start = own->first; i < cell_count(own); i++, start += length) {
            struct slice sums = slice_at(&layer->weights, start);
            extent->length = dice_slice_trim(&sums, length);
            extent++->skipped = sums.start - start;
        }
    }
}

/* Arrays that double are three quarters full on average. */
double dice_layer_bytes(const struct layer *layer, struct number_system arithmetic) {
    return (layer->source ? dice_layer_bytes(layer->source, arithmetic)
                          : layer->used * dice_number_bytes(arithmetic)) +
           (layer->extents ? (double)layer->cell_count * sizeof *layer->extents : 0) +
           keys_bytes(&layer->keys) +
           (double)layer->keys.count * (sizeof(struct layer_state) + sizeof(struct deal_span)) /
               0.75;
}

void dice_layer_empty(struct layer *layer) {
    dice_keys_free(&layer->keys);
    layer->source = NULL;
}

void dice_layer_free(struct layer *layer) {
    dice_keys_free(&layer->keys);
    dice_free(layer->states);
    dice_free(layer->extents);
    dice_free(layer->origins);
    dice_vector_free(&layer->weights);
    *layer = (struct layer){0};
}
