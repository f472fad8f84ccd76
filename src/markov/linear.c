/* Generalised conjugate residuals (GCR), with a Gauss-Seidel sweep as the preconditioner. If all
 * cycles pass through k unknowns, as in most games, that is exact after k + 1 sweeps.
 *
 * A random walk mixes too slowly for sweeps. Then unknowns are aggregated, in fours, into ever
 * coarser equations, and each level corrects the one above it by two steps of the same method.
 * This is Notay's K-cycle multigrid. It does badly on a walk that drifts along a line, but that
 * leaves sparse factors. */
#include "markov/linear.h"

#include <float.h>
#include <string.h>

#include "base/components.h"
#include "base/memory.h"
#include "markov/tuning.h"

/* Of the residual's square. Doubles cannot be relied on for more. */
#define MOST_REDUCTION 0x1p-88

/* The directions that are kept before a restart, on the finest level and on the others. */
enum { DIRECTIONS = 6, COARSE_DIRECTIONS = 2 };

void dice_linear_reserve(struct linear *linear, size_t count, size_t entry_count) {
    linear->rows = dice_reserve(linear->rows, count, sizeof *linear->rows);
    linear->entries = dice_reserve(linear->entries, entry_count, sizeof *linear->entries);
}

static void free_level(struct linear *level) {
    if (level)
        dice_linear_free(level);
    dice_free(level);
}

void dice_linear_clear(struct linear *linear) {
    if (linear->count > FEW_EQUATIONS) {
        free_level(linear->coarser);
        dice_free(linear->aggregates);
        dice_factors_free(&linear->sparse);
        linear->coarser = NULL;
        linear->aggregates = NULL;
    }
    linear->count = linear->entry_count = 0;
    linear->factored = linear->fills = false;
}

void dice_linear_free(struct linear *linear) {
    dice_linear_clear(linear);
    dice_free(linear->rows);
    dice_free(linear->entries);
    dice_free(linear->vectors);
}

static const struct linear_entry *first_entry(const struct linear *linear, size_t row) {
    return linear->entries + (row > 0 ? linear->rows[row - 1].end : 0);
}

static const struct linear_entry *end_of_entries(const struct linear *linear, size_t row) {
    return linear->entries + linear->rows[row].end;
}

/* ---- Few equations. ---- */

/* The diagonal dominates, so there is no pivoting. It ends up holding the reciprocals. */
static void factor(struct linear *linear) {
    const size_t count = linear->count;
    for (size_t i = 0; i < count; i++) {
        double *row = linear->factors[i];
        memset(row, 0, sizeof linear->factors[i]);
        row[i] = linear->rows[i].diagonal;
        for (const struct linear_entry *entry = first_entry(linear, i);
             entry < end_of_entries(linear, i); entry++)
            row[entry->column] -= entry->value;
        for (size_t k = 0; k < i; k++) {
            row[k] *= linear->factors[k][k];
            for (size_t j = k + 1; j < count; j++)
                row[j] -= row[k] * linear->factors[k][j];
        }
        row[i] = 1 / row[i];
    }
    linear->factored = true;
}

static void eliminate(double *values, struct linear *linear) {
    if (!linear->factored)
        factor(linear);
    for (size_t i = 0; i < linear->count; i++)
        for (size_t k = 0; k < i; k++)
            values[i] -= linear->factors[i][k] * values[k];
    for (size_t i = linear->count; i-- > 0;) {
        for (size_t j = i + 1; j < linear->count; j++)
            values[i] -= linear->factors[i][j] * values[j];
        values[i] *= linear->factors[i][i];
    }
}

/* ---- Aggregation. ---- */

/* Pairs each unknown with its strongest free neighbour, or else adds it to its strongest
 * neighbour's aggregate. Returns how many aggregates there are. */
static size_t pair_up(uint32_t *aggregates, const struct linear *linear) {
    uint32_t count = 0;
    for (size_t i = 0; i < linear->count; i++)
        aggregates[i] = NO_VERTEX;
    for (size_t i = 0; i < linear->count; i++) {
        if (aggregates[i] != NO_VERTEX)
            continue;
        uint32_t partner = (uint32_t)i;
        double strongest = 0;
        for (const struct linear_entry *entry = first_entry(linear, i);
             entry < end_of_entries(linear, i); entry++) {
            const double strength = entry->value / (aggregates[entry->column] == NO_VERTEX ? 1 : 4);
            partner = strength > strongest ? entry->column : partner;
            strongest = fmax(strongest, strength);
        }
        if (aggregates[partner] == NO_VERTEX)
            aggregates[partner] = count++;
        aggregates[i] = aggregates[partner];
    }
    return count;
}

/* Sums the equations of each aggregate, with one unknown for all of its members. */
static struct linear *merged(const struct linear *linear, const uint32_t *aggregates,
                             size_t count) {
    uint32_t *latest = dice_alloc(count, sizeof *latest); /* member + 1 */
    uint32_t *earlier = dice_alloc(linear->count, sizeof *earlier);
    for (size_t i = 0; i < linear->count; i++) {
        earlier[i] = latest[aggregates[i]];
        latest[aggregates[i]] = (uint32_t)i + 1;
    }
    struct linear *coarse = dice_alloc(1, sizeof *coarse);
    dice_linear_reserve(coarse, count, linear->entry_count);
    size_t *entry_of = dice_alloc(count, sizeof *entry_of); /* by column: its last entry + 1 */
    for (size_t row = 0; row < count; row++) {
        const size_t first = coarse->entry_count;
        linear_begin_row(coarse, 0);
        for (uint32_t member = latest[row]; member > 0; member = earlier[member - 1]) {
            coarse->rows[row].diagonal += linear->rows[member - 1].diagonal;
            for (const struct linear_entry *entry = first_entry(linear, member - 1);
                 entry < end_of_entries(linear, member - 1); entry++) {
                const uint32_t column = aggregates[entry->column];
                if (entry_of[column] > first) {
                    coarse->entries[entry_of[column] - 1].value += entry->value;
                    continue;
                }
                linear_add(coarse, column, entry->value);
                entry_of[column] = column == row ? 0 : coarse->entry_count;
            }
        }
    }
    dice_free(entry_of);
    dice_free(earlier);
    dice_free(latest);
    return coarse;
}

static void reserve_vectors(struct linear *linear, size_t directions) {
    linear->vectors = dice_reserve(linear->vectors, (2 * directions + 2) * linear->count,
                                   sizeof *linear->vectors);
}

/* A level is visited twice as often as the one above it, so it must be well under half its size. */
static void coarsen(struct linear *linear) {
    uint32_t *aggregates = linear->aggregates = dice_alloc(linear->count, sizeof *aggregates);
    struct linear *pairs = merged(linear, aggregates, pair_up(aggregates, linear));
    uint32_t *fours = dice_alloc(pairs->count, sizeof *fours);
    const size_t count = pair_up(fours, pairs);
    for (size_t i = 0; i < linear->count; i++)
        aggregates[i] = fours[aggregates[i]];
    linear->coarser = 5 * count <= 2 * linear->count ? merged(pairs, fours, count) : NULL;
    dice_free(fours);
    free_level(pairs);
    if (linear->coarser)
        reserve_vectors(linear->coarser, COARSE_DIRECTIONS);
    if (linear->coarser && count > FEW_EQUATIONS)
        coarsen(linear->coarser);
}

/* ---- Iteration. ---- */

static inline double neighbours(const struct linear *linear, size_t row, const double *x) {
    double sum = 0;
    for (const struct linear_entry *entry = first_entry(linear, row);
         entry < end_of_entries(linear, row); entry++)
        sum += entry->value * x[entry->column];
    return sum;
}

static double dot(const double *a, const double *b, size_t count) {
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static void add_multiple(double *restrict a, double factor, const double *restrict b,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        a[i] += factor * b[i];
}

static double minimise(double *x, double *residual, struct linear *linear, size_t directions,
                       double enough);

/* A rough solution for the right-hand side b. */
static void precondition(double *x, const double *b, struct linear *linear) {
    memset(x, 0, linear->count * sizeof *x);
    for (size_t i = 0; i < linear->count; i++)
        x[i] = (b[i] + neighbours(linear, i, x)) / linear->rows[i].diagonal;
    struct linear *coarse = linear->coarser;
    if (!coarse)
        return;
    double *rest = coarse->vectors;
    double *correction = rest + coarse->count;
    memset(rest, 0, 2 * coarse->count * sizeof *rest);
    for (size_t i = 0; i < linear->count; i++)
        rest[linear->aggregates[i]] +=
            b[i] + neighbours(linear, i, x) - linear->rows[i].diagonal * x[i];
    if (coarse->count <= FEW_EQUATIONS)
        eliminate(correction = rest, coarse);
    else
        minimise(correction, rest, coarse, COARSE_DIRECTIONS, 0);
    for (size_t i = 0; i < linear->count; i++)
        x[i] += correction[linear->aggregates[i]];
    for (size_t i = linear->count; i-- > 0;)
        x[i] = (b[i] + neighbours(linear, i, x)) / linear->rows[i].diagonal;
}

/* Moves x along so many directions, or until the residual's square is `enough`, and returns that
 * square. */
static double minimise(double *x, double *residual, struct linear *linear, size_t directions,
                       double enough) {
    const size_t count = linear->count;
    double *kept = linear->vectors + 2 * count; /* each direction, and then its image */
    double squares[DIRECTIONS];
    double left = dot(residual, residual, count);
    for (size_t k = 0; k < directions && left > enough; k++) {
        double *direction = kept + 2 * k * count;
        double *image = direction + count;
        precondition(direction, residual, linear);
        for (size_t i = 0; i < count; i++)
            image[i] = linear->rows[i].diagonal * direction[i] - neighbours(linear, i, direction);
        for (size_t j = 0; j < k; j++) {
            const double *earlier = kept + 2 * j * count;
            add_multiple(direction, -dot(image, earlier + count, count) / squares[j], earlier,
                         2 * count);
        }
        squares[k] = dot(image, image, count);
        if (!(squares[k] > 0))
            break;
        const double length = dot(residual, image, count) / squares[k];
        add_multiple(x, length, direction, count);
        add_multiple(residual, -length, image, count);
        left = dot(residual, residual, count);
        linear->sweeps += linear->coarser ? MULTIGRID_SWEEPS : 1;
    }
    return left;
}

static void solve_by_factors(double *values, const struct linear *linear, struct work *work) {
    dice_factors_solve_doubles(values, &linear->sparse);
    work->spent += (double)(linear->sparse.multiple_count + linear->count) * SWEEP_SECONDS;
}

/* Adds the solution for the residual to the values, if the factors are few enough. */
static enum attempt finish_by_factors(double *values, double *residual, struct linear *linear,
                                      struct work *work) {
    const enum attempt result =
        linear->fills
            ? ATTEMPT_UNSUITED
            : dice_factors_in_doubles(
                  &linear->sparse, linear,
                  FACTOR_SWEEPS * (double)(linear->entry_count + 2 * linear->count), work);
    linear->factored = result == ATTEMPT_DONE;
    linear->fills = !linear->factored;
    if (linear->factored) {
        solve_by_factors(residual, linear, work);
        add_multiple(values, 1, residual, linear->count);
    } else {
        dice_factors_free(&linear->sparse);
    }
    return result;
}

bool dice_linear_solve(double *values, struct linear *linear, double reduction, struct work *work) {
    const size_t count = linear->count;
    if (count <= FEW_EQUATIONS) {
        eliminate(values, linear);
        return true;
    }
    if (linear->factored) {
        solve_by_factors(values, linear, work);
        return true;
    }
    reserve_vectors(linear, DIRECTIONS);
    double *residual = linear->vectors;
    double scale = DBL_MIN; /* so that no square underflows */
    for (size_t i = 0; i < count; i++)
        scale = fabs(values[i]) > scale ? fabs(values[i]) : scale;
    for (size_t i = 0; i < count; i++) {
        residual[i] = values[i] / scale;
        values[i] = 0;
    }
    double left = dot(residual, residual, count);
    const double enough = fmax(reduction * reduction, left * MOST_REDUCTION);
    for (int stalls = 0; left > enough && stalls < MOST_STALLS;) {
        const double before = left;
        linear->sweeps = 0;
        left = minimise(values, residual, linear, DIRECTIONS, enough);
        if (!dice_work_spend(work, linear->sweeps * (double)(linear->entry_count + 2 * count) *
                                       SWEEP_SECONDS))
            return false;
        if (left <= enough || left <= before * QUICK_REDUCTION)
            continue;
        const enum attempt factored =
            (linear->aggregates ? left > before * SLOW_REDUCTION : linear->entry_count <= 2 * count)
                ? finish_by_factors(values, residual, linear, work)
                : ATTEMPT_UNSUITED;
        if (factored == ATTEMPT_FAILED)
            return false;
        if (factored == ATTEMPT_DONE)
            break;
        if (linear->aggregates)
            stalls += left > before * STALLED_REDUCTION;
        else
            coarsen(linear);
    }
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
    return true;
}
