/* Gaussian elimination down the diagonal, in Markowitz's order: next comes the unknown whose row
 * and column make the fewest products, which keeps a path or a band sparse. */
#include "markov/modular.h"

#include "markov/heap.h"
#include "markov/tuning.h"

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

static residue stored(const mpz_t value, const struct factors *factors) {
    const wide_residue rest = mpz_fdiv_ui(value, factors->prime);
    return (residue)((rest << RESIDUE_BITS) % factors->prime);
}

/* By Fermat's little theorem. */
static residue reciprocal_of(residue value, const struct factors *factors) {
    residue power = value;
    for (int bit = PRIME_BITS - 1; bit-- > 0;) {
        power = times(power, power, factors);
        if ((factors->prime - 2) >> bit & 1)
            power = times(power, value, factors);
    }
    return power;
}

/* An equation, and the equations that use its unknown. */
struct sparse_line {
    residue diagonal;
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
static void add_term(struct elimination *elimination, size_t row, size_t column, residue value) {
    const struct factors *factors = elimination->factors;
    struct sparse_line *line = &elimination->lines[row];
    size_t *position = &elimination->position[column];
    if (column == row) {
        line->diagonal = plus(line->diagonal, factors->prime - value, factors);
    } else if (*position > 0) {
        line->terms[*position - 1].factor = plus(line->terms[*position - 1].factor, value, factors);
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
    const residue factor = times(line->terms[position - 1].factor, pivot->reciprocal, factors);
    line->terms[position - 1] = line->terms[--line->term_count];
    elimination->position[line->terms[position - 1].index] = position;
    elimination->position[pivot->index] = 0;
    for (size_t i = 0; i < source->term_count; i++)
        add_term(elimination, row, source->terms[i].index,
                 times(source->terms[i].factor, factor, factors));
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

/* The terms are in the order of their rows. */
static void load(struct elimination *elimination, const struct equations *equations) {
    const struct equation_term *term = equations->terms;
    for (size_t row = 0; row < equations->count; row++) {
        elimination->lines[row].diagonal = stored(equations->diagonal[row], elimination->factors);
        for (; term < equations->terms + equations->term_count && term->row == row; term++)
            add_term(elimination, row, term->column, stored(term->weight, elimination->factors));
        mark_terms(elimination, &elimination->lines[row], false);
    }
    for (size_t row = 0; row < equations->count; row++)
        heap_push(&elimination->queue, products_of(&elimination->lines[row]), row);
}

/* It stops short at a pivot that the prime divides. */
static bool factor(struct factors *factors, const struct equations *equations, struct work *work) {
    struct elimination elimination = {
        .factors = factors,
        .lines = dice_alloc(equations->count, sizeof *elimination.lines),
        .position = dice_alloc(equations->count, sizeof *elimination.position)};
    load(&elimination, equations);
    factors->count = factors->multiple_count = 0;
    bool ok = true;
    while (ok && factors->count < equations->count) {
        const struct heap_entry next = heap_pop(&elimination.queue);
        const struct sparse_line *line = &elimination.lines[next.item];
        if (line->done || next.key != products_of(line))
            continue;
        if (line->diagonal == 0)
            break;
        /* The later pivots cost no less, until the last few. */
        const double ahead = (double)(equations->count - factors->count) * (double)next.key / 3;
        ok = dice_work_afford(work, ahead * ENTRY_SECONDS, elimination.entries * ENTRY_BYTES) &&
             dice_work_spend(work,
                             PIVOT_SECONDS + ENTRY_SECONDS * eliminate(&elimination, next.item));
    }
    for (size_t i = 0; i < equations->count; i++) {
        dice_free(elimination.lines[i].terms);
        dice_free(elimination.lines[i].users);
    }
    dice_free(elimination.lines);
    dice_free(elimination.position);
    dice_free(elimination.queue.entries);
    return ok;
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
        if (!factor(factors, equations, work))
            return false;
        if (factors->count == equations->count)
            return true;
    }
}

void dice_factors_free(struct factors *factors) {
    dice_free(factors->pivots);
    dice_free(factors->multiples);
}

void dice_factors_solve(residue *values, const struct factors *factors) {
    const struct factors own = *factors; /* so that a store to `values` cannot change it */
    size_t next = 0;
    for (const struct pivot *pivot = own.pivots; pivot < own.pivots + own.count; pivot++) {
        for (const residue value = values[pivot->index]; next < pivot->lower_end; next++) {
            residue *target = &values[own.multiples[next].index];
            *target = plus(*target, times(own.multiples[next].factor, value, &own), &own);
        }
        next = pivot->upper_end;
    }
    for (size_t i = own.count; i-- > 0;) {
        const struct pivot *pivot = &own.pivots[i];
        residue sum = values[pivot->index];
        for (size_t term = pivot->lower_end; term < pivot->upper_end; term++)
            sum = plus(sum,
                       times(own.multiples[term].factor, values[own.multiples[term].index], &own),
                       &own);
        values[pivot->index] = times(sum, pivot->reciprocal, &own);
    }
}
