/* Gaussian elimination down the diagonal, in Markowitz's order: next comes the unknown whose row
 * and column make the fewest products, which keeps a path or a band sparse. */
#include "markov/factors.h"

#include "markov/heap.h"
#include "markov/linear.h"
#include "markov/tuning.h"

/* ---- The two kinds of number. ---- */

/* Montgomery's product a b / 2^RESIDUE_BITS. The factors are stored times that power. */
static residue times(residue a, residue b, const struct factors *factors) {
    const wide_residue product = (wide_residue)a * b;
    const residue multiple = (residue)product * factors->inverse;
    const residue high = (residue)(product >> RESIDUE_BITS);
    const residue excess = (residue)((wide_residue)multiple * factors->prime >> RESIDUE_BITS);
    return high - excess + (high < excess ? factors->prime : 0);
}

static residue plus(residue a, residue b, const struct factors *factors) {
    return a + b - (a + b >= factors->prime ? factors->prime : 0);
}

static union scalar stored(const mpz_t value, const struct factors *factors) {
    const wide_residue rest = mpz_fdiv_ui(value, factors->prime);
    return (union scalar){(residue)((rest << RESIDUE_BITS) % factors->prime)};
}

static union scalar product_of(union scalar a, union scalar b, const struct factors *factors) {
    return factors->prime ? (union scalar){times(a.modular, b.modular, factors)}
                          : (union scalar){.real = a.real * b.real};
}

static union scalar sum_of(union scalar a, union scalar b, const struct factors *factors) {
    return factors->prime ? (union scalar){plus(a.modular, b.modular, factors)}
                          : (union scalar){.real = a.real + b.real};
}

static union scalar negative_of(union scalar a, const struct factors *factors) {
    return factors->prime ? (union scalar){factors->prime - a.modular}
                          : (union scalar){.real = -a.real};
}

/* By Fermat's little theorem. */
static union scalar reciprocal_of(union scalar number, const struct factors *factors) {
    if (!factors->prime)
        return (union scalar){.real = 1 / number.real};
    const residue value = number.modular;
    residue power = value;
    for (int bit = PRIME_BITS - 1; bit-- > 0;) {
        power = times(power, power, factors);
        if ((factors->prime - 2) >> bit & 1)
            power = times(power, value, factors);
    }
    return (union scalar){power};
}

/* ---- Elimination. ---- */

/* An equation, and the equations that use its unknown. */
struct sparse_line {
    union scalar diagonal;
    struct multiple *terms;
    size_t term_count;
    size_t *users; /* some may be done */
    size_t user_count, live_users;
    bool done;
};

struct elimination {
    struct factors *factors;
    struct sparse_line *lines;
    size_t *position; /* by unknown: its term in the line at hand, + 1; otherwise 0 */
    struct heap queue;
    double entries;
};

static int64_t products_of(const struct sparse_line *line) {
    return (int64_t)line->term_count * (int64_t)line->live_users;
}

static void mark_terms(struct elimination *elimination, const struct sparse_line *line, bool on) {
    for (size_t i = 0; i < line->term_count; i++)
        elimination->position[line->terms[i].index] = on ? i + 1 : 0;
}

/* To a line whose terms are marked. */
static void add_term(struct elimination *elimination, size_t row, size_t column,
                     union scalar value) {
    const struct factors *factors = elimination->factors;
    struct sparse_line *line = &elimination->lines[row];
    size_t *position = &elimination->position[column];
    if (column == row) {
        line->diagonal = sum_of(line->diagonal, negative_of(value, factors), factors);
    } else if (*position > 0) {
        line->terms[*position - 1].factor =
            sum_of(line->terms[*position - 1].factor, value, factors);
    } else {
        line->terms = dice_reserve(line->terms, line->term_count + 1, sizeof *line->terms);
        line->terms[line->term_count++] = (struct multiple){column, value};
        *position = line->term_count;
        struct sparse_line *used = &elimination->lines[column];
        used->users = dice_reserve(used->users, used->user_count + 1, sizeof *used->users);
        used->users[used->user_count++] = row;
        used->live_users++;
        elimination->entries++;
    }
}

static void record(struct factors *factors, struct multiple multiple) {
    factors->multiples =
        dice_reserve(factors->multiples, factors->multiple_count + 1, sizeof multiple);
    factors->multiples[factors->multiple_count++] = multiple;
}

/* Puts the pivot's equation in place of its unknown in another. */
static void substitute(struct elimination *elimination, size_t row, const struct pivot *pivot) {
    struct factors *factors = elimination->factors;
    const struct sparse_line *source = &elimination->lines[pivot->index];
    struct sparse_line *line = &elimination->lines[row];
    mark_terms(elimination, line, true);
    const size_t position = elimination->position[pivot->index];
    const union scalar factor =
        product_of(line->terms[position - 1].factor, pivot->reciprocal, factors);
    line->terms[position - 1] = line->terms[--line->term_count];
    elimination->position[line->terms[position - 1].index] = position;
    elimination->position[pivot->index] = 0;
    for (size_t i = 0; i < source->term_count; i++)
        add_term(elimination, row, source->terms[i].index,
                 product_of(source->terms[i].factor, factor, factors));
    mark_terms(elimination, line, false);
    record(factors, (struct multiple){row, factor});
    heap_push(&elimination->queue, products_of(line), row);
}

/* The number of entries that it touched. */
static double eliminate(struct elimination *elimination, size_t index) {
    struct factors *factors = elimination->factors;
    struct sparse_line *line = &elimination->lines[index];
    struct pivot *pivot = &factors->pivots[factors->count++];
    *pivot = (struct pivot){.index = index, .reciprocal = reciprocal_of(line->diagonal, factors)};
    line->done = true;
    double touched = 0;
    for (size_t i = 0; i < line->user_count; i++) {
        if (elimination->lines[line->users[i]].done)
            continue;
        substitute(elimination, line->users[i], pivot);
        touched += (double)elimination->lines[line->users[i]].term_count;
    }
    pivot->lower_end = factors->multiple_count;
    for (size_t i = 0; i < line->term_count; i++) {
        struct sparse_line *used = &elimination->lines[line->terms[i].index];
        used->live_users--;
        heap_push(&elimination->queue, products_of(used), line->terms[i].index);
        record(factors, line->terms[i]);
    }
    pivot->upper_end = factors->multiple_count;
    return touched;
}

static struct elimination start_elimination(struct factors *factors, size_t count) {
    factors->count = factors->multiple_count = 0;
    return (struct elimination){.factors = factors,
                                .lines = dice_alloc(count, sizeof(struct sparse_line)),
                                .position = dice_alloc(count, sizeof(size_t))};
}

/* Uses up the equations that have been loaded. Unsuited at a pivot that the prime divides, and if
 * the products would be too many. */
static enum attempt factor(struct elimination *elimination, size_t count, double most_products,
                           struct work *work) {
    const struct factors *factors = elimination->factors;
    for (size_t row = 0; row < count; row++)
        heap_push(&elimination->queue, products_of(&elimination->lines[row]), row);
    enum attempt result = ATTEMPT_DONE;
    while (result == ATTEMPT_DONE && factors->count < count) {
        const struct heap_entry next = heap_pop(&elimination->queue);
        const struct sparse_line *line = &elimination->lines[next.item];
        if (line->done || next.key != products_of(line))
            continue;
        /* The later pivots cost no less, until the last few. */
        const double ahead = (double)(count - factors->count) * (double)next.key / 3;
        most_products -= (double)next.key;
        if (ahead > most_products || (factors->prime && line->diagonal.modular == 0))
            result = ATTEMPT_UNSUITED;
        else
            result = done_if(
                dice_work_afford(work, ahead * ENTRY_SECONDS, elimination->entries * ENTRY_BYTES) &&
                dice_work_spend(work,
                                PIVOT_SECONDS + ENTRY_SECONDS * eliminate(elimination, next.item)));
    }
    for (size_t i = 0; i < count; i++) {
        dice_free(elimination->lines[i].terms);
        dice_free(elimination->lines[i].users);
    }
    dice_free(elimination->lines);
    dice_free(elimination->position);
    dice_free(elimination->queue.entries);
    return result;
}

enum attempt dice_factors_in_doubles(struct factors *factors, const struct linear *linear,
                                     double most_products, struct work *work) {
    *factors = (struct factors){.pivots = dice_alloc(linear->count, sizeof *factors->pivots)};
    struct elimination elimination = start_elimination(factors, linear->count);
    const struct linear_entry *entry = linear->entries;
    for (size_t row = 0; row < linear->count; row++) {
        elimination.lines[row].diagonal.real = linear->rows[row].diagonal;
        for (; entry < linear->entries + linear->rows[row].end; entry++)
            add_term(&elimination, row, entry->column, (union scalar){.real = entry->value});
        mark_terms(&elimination, &elimination.lines[row], false);
    }
    return factor(&elimination, linear->count, most_products, work);
}

/* The terms are in the order of their rows. */
static enum attempt factor_residues(struct factors *factors, const struct equations *equations,
                                    struct work *work) {
    struct elimination elimination = start_elimination(factors, equations->count);
    const struct equation_term *term = equations->terms;
    for (size_t row = 0; row < equations->count; row++) {
        elimination.lines[row].diagonal = stored(equations->diagonal[row], factors);
        for (; term < equations->terms + equations->term_count && term->row == row; term++)
            add_term(&elimination, row, term->column, stored(term->weight, factors));
        mark_terms(&elimination, &elimination.lines[row], false);
    }
    return factor(&elimination, equations->count, INFINITY, work);
}

/* GMP's test is proven right below 2^64. */
static residue prime_below(residue odd) {
    mpz_t candidate;
    mpz_init_set_ui(candidate, odd);
    do
        mpz_sub_ui(candidate, candidate, 2);
    while (!mpz_probab_prime_p(candidate, 25));
    const residue prime = (residue)mpz_get_ui(candidate);
    mpz_clear(candidate);
    return prime;
}

bool dice_factors_init(struct factors *factors, const struct equations *equations,
                       struct work *work) {
    /* The greatest primes below 2^63 and 2^31. */
    *factors = (struct factors){.prime = ((residue)1 << PRIME_BITS) - (PRIME_BITS == 63 ? 25 : 1),
                                .pivots = dice_alloc(equations->count, sizeof *factors->pivots)};
    for (;; factors->prime = prime_below(factors->prime)) {
        /* Each of Newton's steps doubles the bits that are right, of which there are 3 at first. */
        factors->inverse = factors->prime;
        for (int bits = 3; bits < RESIDUE_BITS; bits *= 2)
            factors->inverse *= 2 - factors->prime * factors->inverse;
        const enum attempt result = factor_residues(factors, equations, work);
        if (result != ATTEMPT_UNSUITED)
            return result == ATTEMPT_DONE;
    }
}

void dice_factors_free(struct factors *factors) {
    dice_free(factors->pivots);
    dice_free(factors->multiples);
    *factors = (struct factors){0};
}

/* ---- Solving. Each kind of number has its own loops, which lifting spends its time in. ---- */

void dice_factors_solve(residue *values, const struct factors *factors) {
    const struct factors own = *factors; /* so that a store to `values` cannot change it */
    size_t next = 0;
    for (const struct pivot *pivot = own.pivots; pivot < own.pivots + own.count; pivot++) {
        for (const residue value = values[pivot->index]; next < pivot->lower_end; next++) {
            residue *target = &values[own.multiples[next].index];
            *target = plus(*target, times(own.multiples[next].factor.modular, value, &own), &own);
        }
        next = pivot->upper_end;
    }
    for (size_t i = own.count; i-- > 0;) {
        const struct pivot *pivot = &own.pivots[i];
        residue sum = values[pivot->index];
        for (size_t term = pivot->lower_end; term < pivot->upper_end; term++)
            sum = plus(
                sum,
                times(own.multiples[term].factor.modular, values[own.multiples[term].index], &own),
                &own);
        values[pivot->index] = times(sum, pivot->reciprocal.modular, &own);
    }
}

void dice_factors_solve_doubles(double *values, const struct factors *factors) {
    const struct multiple *multiples = factors->multiples;
    for (size_t i = 0, next = 0; i < factors->count; next = factors->pivots[i++].upper_end)
        for (; next < factors->pivots[i].lower_end; next++)
            values[multiples[next].index] +=
                multiples[next].factor.real * values[factors->pivots[i].index];
    for (size_t i = factors->count; i-- > 0;) {
        const struct pivot *pivot = &factors->pivots[i];
        for (size_t term = pivot->lower_end; term < pivot->upper_end; term++)
            values[pivot->index] += multiples[term].factor.real * values[multiples[term].index];
        values[pivot->index] *= pivot->reciprocal.real;
    }
}
