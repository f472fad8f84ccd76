/* An explorer's memory: its states by their keys, and the tables that they share. */
#include "eval/parts.h"
#include "markov/tuning.h"
#include "recursion/calls.h"
#include "recursion/explorer.h"

struct explorer *dice_explorer_new(enum purpose purpose, struct evaluator *evaluator) {
    struct explorer *explorer = dice_alloc(1, sizeof *explorer);
    *explorer = (struct explorer){.evaluator = evaluator,
                                  .purpose = purpose,
                                  .sites = dice_sites_of(purpose, evaluator),
                                  .means = {.graph = &explorer->graph, .work = &evaluator->work},
                                  .entries = dice_alloc(CHAIN_START, sizeof *explorer->entries),
                                  .entry_room = CHAIN_START,
                                  .finished = dice_alloc(2, sizeof(bool)),
                                  .exploration_count = 1};
    dice_graph_init(&explorer->graph, &evaluator->store);
    explorer->finished[1] = true;
    for (size_t i = 0; i < CHAIN_START; i++)
        explorer->entries[i] = (struct state_entry){NO_VERTEX, 1};
    return explorer;
}

void dice_explorer_free(struct explorer *explorer) {
    if (!explorer)
        return;
    explorer->evaluator->work.held -= explorer->counted_bytes;
    for (size_t i = 0; i < explorer->table_count; i++)
        dice_free(explorer->tables[i]);
    for (size_t i = 0; i < explorer->suspended_count; i++)
        dice_free(explorer->suspended[i].path);
    dice_means_free(&explorer->means);
    for (size_t i = 0; i < explorer->chance_count; i++)
        dice_means_free(&explorer->chances[i]);
    dice_graph_free(&explorer->graph);
    dice_index_free(&explorer->states);
    dice_index_free(&explorer->table_numbers);
    dice_free(explorer->sites);
    dice_free(explorer->cache);
    dice_free(explorer->entries);
    dice_free(explorer->tables);
    dice_free(explorer->targets);
    dice_free(explorer->maps);
    dice_free(explorer->finished);
    dice_free(explorer->suspended);
    dice_free(explorer);
}

/* While a graph has had only one start, one set of balls is enough. */
struct means *dice_chances_of(struct value outcome, struct explorer *explorer) {
    size_t i = 0;
    while (i < explorer->chance_count && !same_value(explorer->outcomes[i], outcome))
        i++;
    if (i < explorer->chance_count)
        return &explorer->chances[i];
    if (i == (explorer->sole_start == CHAIN_END ? FEW_OUTCOMES : 1))
        dice_means_free(&explorer->chances[--i]);
    explorer->chance_count = i + 1;
    explorer->outcomes[i] = outcome;
    explorer->chances[i] = (struct means){.graph = &explorer->graph,
                                          .work = &explorer->evaluator->work,
                                          .outcome = &explorer->outcomes[i]};
    return &explorer->chances[i];
}

bool dice_count_graph(struct explorer *explorer) {
    struct work *work = &explorer->evaluator->work;
    const double state_bytes =
        sizeof *explorer->entries + (fmax(1, (double)explorer->chance_count) - 1) * BALL_BYTES;
    const double bytes = dice_graph_bytes(&explorer->graph) + dice_index_bytes(&explorer->states) +
                         (double)explorer->graph.state_count * state_bytes +
                         dice_index_bytes(&explorer->table_numbers) + explorer->table_bytes;
    if (!dice_afford((struct cost){0, bytes - explorer->counted_bytes, 0}, "this recursion",
                     FEWER_STATES, work->context))
        return false;
    work->held += bytes - explorer->counted_bytes;
    const double seconds = (bytes - explorer->counted_bytes) * NEW_BYTE_SECONDS;
    explorer->counted_bytes = bytes;
    return dice_step(explorer->evaluator, seconds);
}

uint32_t dice_new_state(struct explorer *explorer, uint32_t cell) {
    const uint32_t state = dice_graph_add_state(&explorer->graph);
    if (state == explorer->entry_room) {
        explorer->entry_room = explorer->graph.state_room;
        explorer->entries =
            dice_resize(explorer->entries, explorer->entry_room, sizeof *explorer->entries);
    }
    explorer->entries[state] = (struct state_entry){cell, 0};
    return state;
}

const struct node *dice_node_of_state(const struct explorer *explorer, uint32_t state) {
    const uint32_t cell = explorer->entries[state].cell;
    return cell == NO_VERTEX ? NULL : block_of_cell(&explorer->states, cell)->node;
}

const struct node *dice_enter_state(const struct explorer *explorer, uint32_t state) {
    const uint32_t cell = explorer->entries[state].cell;
    const struct key_block *block = block_of_cell(&explorer->states, cell);
    const struct node *node = block->node;
    struct value *slots = explorer->evaluator->slots;
    for (size_t i = 0; i < node->need_count; i++)
        slots[node->needs[i]] = explorer->states.values[block->first_value + i];
    if (node->need_count > 0)
        slots[node->needs[explorer->sites[node->id].inner]].id +=
            offset_of_cell(&explorer->states, cell);
    return node;
}

struct value dice_key_value(const struct explorer *explorer, uint32_t state, size_t need) {
    const uint32_t cell = explorer->entries[state].cell;
    const struct key_block *block = block_of_cell(&explorer->states, cell);
    struct value value = explorer->states.values[block->first_value + need];
    if (need == explorer->sites[block->node->id].inner)
        value.id += offset_of_cell(&explorer->states, cell);
    return value;
}

struct outcome_table **dice_table_slot(struct explorer *explorer, struct key key) {
    const uint32_t cell = cell_of_key(&explorer->table_numbers, key);
    uint32_t *number = &explorer->table_numbers.cells[cell];
    if (*number == 0) {
        *number = (uint32_t)++explorer->table_count;
        explorer->tables = dice_reserve(explorer->tables, *number, sizeof(struct outcome_table *));
        explorer->tables[*number - 1] = NULL;
    }
    return &explorer->tables[*number - 1];
}

static struct outcome_table *new_table(size_t count) {
    struct outcome_table *table = dice_alloc(1, sizeof *table + count * sizeof(struct value));
    table->count = count;
    return table;
}

static const struct weights *weights_with_discard(struct graph *graph, const struct pmf *pmf) {
    const struct dist *dist = pmf->dist;
    mpz_t *each = dice_integers_new(dist->length + 1);
    mpz_t total;
    mpz_init_set_ui(total, 1);
    if (dist->length > 0)
        mpz_mul(total, dist->total, mpq_denref(pmf->kept));
    mpz_set(each[dist->length], total);
    for (size_t i = 0; i < dist->length; i++) {
        mpz_mul(each[i], dist->weights[i], mpq_numref(pmf->kept));
        mpz_sub(each[dist->length], each[dist->length], each[i]);
    }
    const struct weights *weights =
        dice_graph_weights(graph, each, dist->length + (mpz_sgn(each[dist->length]) > 0), total);
    mpz_clear(total);
    dice_integers_free(each, dist->length + 1);
    return weights;
}

struct outcome_table *dice_table_of_pmf(struct explorer *explorer, struct pmf *pmf) {
    const struct dist *dist = pmf->dist;
    struct outcome_table *table = new_table(dist->length);
    table->weights =
        pmf->kept ? weights_with_discard(&explorer->graph, pmf)
                  : dice_graph_weights(&explorer->graph, dist->weights, dist->length, dist->total);
    table->small = true;
    for (size_t i = 0; i < dist->length; i++) {
        table->values[i] = dice_pmf_value(pmf, i, explorer->evaluator);
        table->small &= is_small(table->values[i]);
    }
    explorer->evaluator->work.spent +=
        OUTCOME_TABLE_SECONDS +
        (double)dist->length * (WEIGHT_SECONDS + 2 * pass_seconds(bits_of(dist->total)));
    dice_pmf_release(pmf, explorer->evaluator);
    return table;
}

/* Appends the parts of `items` from `next` on that add `left` more values to the part so far. */
static void add_parts(struct outcome_table *table, struct item *part, size_t length,
                      struct list items, uint64_t left, struct store *store) {
    if (left == 0) {
        table->values[table->count++] = throw_value(store, part, length);
        return;
    }
    uint64_t later = 0;
    for (size_t i = 0; i < items.length; i++)
        later += items.items[i].count;
    for (size_t i = 0; later >= left; i++) {
        const struct item item = items.items[i];
        const struct list rest = {items.items + i + 1, items.length - i - 1};
        later -= item.count;
        for (uint64_t taken = min_u64(item.count, left); taken > 0 && taken + later >= left;
             taken--) {
            part[length] = (struct item){item.value, taken};
            add_parts(table, part, length + 1, rest, left - taken, store);
        }
    }
}

/* The smaller first, and those of one size in dictionary order. */
static struct outcome_table *parts_of(struct list items, struct evaluator *evaluator) {
    double count = 1;
    uint64_t size = 0;
    for (size_t i = 0; i < items.length; i++) {
        count *= (double)items.items[i].count + 1;
        size += items.items[i].count;
    }
    const double length = (double)items.length;
    if (!dice_work_charge(
            &evaluator->work, count * (LIST_SECONDS + length * ITEM_SECONDS),
            count > MOST_VERTICES ? INFINITY : count * (LIST_BYTES + length * sizeof(struct item))))
        return NULL;
    struct outcome_table *table = new_table(to_size(count));
    struct item *part = dice_alloc(items.length, sizeof *part);
    table->count = 0;
    for (uint64_t taken = 0; taken <= size; taken++)
        add_parts(table, part, 0, items, taken, &evaluator->store);
    dice_free(part);
    return table;
}

const struct outcome_table *dice_alternatives_of(struct explorer *explorer,
                                                 const struct node *choice) {
    struct evaluator *evaluator = explorer->evaluator;
    struct value throw;
    if (!fixed_value(&throw, choice->operands[0], explorer))
        return NULL;
    struct outcome_table **slot = dice_table_slot(explorer, (struct key){choice, &throw, 1, 0});
    if (*slot)
        return *slot;
    const struct list items = items_of(&evaluator->store, throw);
    if (choice->choice.among == AMONG_SUBSETS) {
        *slot = parts_of(items, evaluator);
    } else if (items.length > 0) {
        *slot = new_table(items.length);
        for (size_t i = 0; i < items.length; i++)
            (*slot)->values[i] = items.items[i].value;
    } else {
        return NO_PMF(evaluator, choice->operands[0]->at,
                      "this throw can be empty, and then there is nothing to choose; test for that "
                      "first, as in if count(r) = 0 then ... else best(...)");
    }
    explorer->table_bytes += *slot ? (double)((*slot)->count + 2) * sizeof(struct value) : 0;
    return *slot;
}
