#include "markov/band.h"

#include <string.h>

#include "base/components.h"
#include "base/integer.h"
#include "base/memory.h"
#include "markov/linear.h"

void dice_band_free(struct band *band) {
    dice_free(band->places);
    dice_free(band->factors);
}

/* ---- Cuthill and McKee's order: breadth first, from an unknown at the edge. ---- */

/* The unknowns that share an equation with each. */
struct neighbours {
    size_t *ends; /* after a 0 */
    uint32_t *each;
};

static struct neighbours neighbours_of(const struct linear *linear) {
    size_t *ends = dice_alloc(linear->count + 2, sizeof *ends);
    uint32_t *each = dice_resize(NULL, 2 * linear->entry_count, sizeof *each);
    for (size_t i = 0, k = 0; i < linear->count; i++) {
        for (; k < linear->rows[i].end; k++) {
            ends[i + 2]++;
            ends[linear->entries[k].column + 2]++;
        }
    }
    for (size_t i = 0; i < linear->count; i++)
        ends[i + 2] += ends[i + 1];
    for (size_t i = 0, k = 0; i < linear->count; i++) {
        for (; k < linear->rows[i].end; k++) {
            each[ends[i + 1]++] = linear->entries[k].column;
            each[ends[linear->entries[k].column + 1]++] = (uint32_t)i;
        }
    }
    return (struct neighbours){ends, each};
}

/* Returns the last to be placed. A policy may leave some apart from the others. */
static uint32_t place_from(uint32_t *places, uint32_t start, struct neighbours neighbours,
                           size_t count) {
    uint32_t *queue = dice_resize(NULL, count, sizeof *queue);
    for (size_t i = 0; i < count; i++)
        places[i] = NO_VERTEX;
    for (uint32_t next = 0, placed = 0; next < count; next++) {
        for (; next == placed; start = (start + 1) % (uint32_t)count)
            if (places[start] == NO_VERTEX)
                queue[places[start] = placed++] = start;
        for (size_t k = neighbours.ends[queue[next]]; k < neighbours.ends[queue[next] + 1]; k++)
            if (places[neighbours.each[k]] == NO_VERTEX)
                queue[places[neighbours.each[k]] = placed++] = neighbours.each[k];
    }
    const uint32_t last = queue[count - 1];
    dice_free(queue);
    return last;
}

/* Returns the width. */
static size_t order_unknowns(uint32_t *places, const struct linear *linear) {
    if (linear->count <= FEW_EQUATIONS) {
        for (uint32_t i = 0; i < linear->count; i++)
            places[i] = i;
        return linear->count - 1;
    }
    const struct neighbours neighbours = neighbours_of(linear);
    place_from(places, place_from(places, 0, neighbours, linear->count), neighbours, linear->count);
    dice_free(neighbours.ends);
    dice_free(neighbours.each);
    size_t width = 0;
    for (size_t i = 0, k = 0; i < linear->count; i++)
        for (; k < linear->rows[i].end; k++)
            width = max_size(
                width, to_size(magnitude((int64_t)places[i] - places[linear->entries[k].column])));
    return width;
}

/* ---- Elimination. ---- */

/* It is indexed by the column. */
static inline double *row_of(const struct band *band, size_t place) {
    return band->factors + 2 * band->width * place + band->width;
}

static inline size_t first_column(const struct band *band, size_t place) {
    return place - min_size(place, band->width);
}

static inline size_t end_of_columns(const struct band *band, size_t place) {
    return min_size(place + band->width + 1, band->count);
}

/* The diagonal ends up holding the reciprocals. */
bool dice_band_factor(struct band *band, const struct linear *linear, size_t widest) {
    const size_t count = linear->count;
    band->places = dice_reserve(band->places, count, sizeof *band->places);
    band->width = order_unknowns(band->places, linear);
    if (band->width > widest)
        return false;
    band->count = count;
    const size_t length = (2 * band->width + 2) * count;
    band->factors = dice_reserve(band->factors, length, sizeof *band->factors);
    memset(band->factors, 0, length * sizeof *band->factors);
    for (size_t i = 0, k = 0; i < count; i++) {
        double *row = row_of(band, band->places[i]);
        row[band->places[i]] = linear->rows[i].diagonal;
        for (; k < linear->rows[i].end; k++)
            row[band->places[linear->entries[k].column]] -= linear->entries[k].value;
    }
    for (size_t i = 0; i < count; i++) {
        double *row = row_of(band, i);
        for (size_t k = first_column(band, i); k < i; k++) {
            const double *pivot = row_of(band, k);
            const double multiple = row[k] *= pivot[k];
            for (size_t j = k + 1; multiple != 0 && j < end_of_columns(band, k); j++)
                row[j] -= multiple * pivot[j];
        }
        row[i] = 1 / row[i];
    }
    return true;
}

void dice_band_solve(double *values, const struct band *band) {
    double *x = band->factors + (2 * band->width + 1) * band->count;
    for (size_t i = 0; i < band->count; i++)
        x[band->places[i]] = values[i];
    for (size_t i = 0; i < band->count; i++)
        for (size_t k = first_column(band, i); k < i; k++)
            x[i] -= row_of(band, i)[k] * x[k];
    for (size_t i = band->count; i-- > 0;) {
        for (size_t j = i + 1; j < end_of_columns(band, i); j++)
            x[i] -= row_of(band, i)[j] * x[j];
        x[i] *= row_of(band, i)[i];
    }
    for (size_t i = 0; i < band->count; i++)
        values[i] = x[band->places[i]];
}
