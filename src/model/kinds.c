/* Abstract interpretation: the model is evaluated over kinds in place of values. A name has the
 * union of all that is ever bound to it, and recursion is repeated until nothing grows. */
#include "model/kinds.h"

#include "base/integer.h"
#include "base/memory.h"

enum { NUMBER_BIT, TUPLE_BIT, FIRST_TEXT_BIT, BIT_COUNT = 128 };

/* Nodes visited before the pass gives up: a small fraction of a second. */
enum { MAX_VISITS = 4000000 };

static const struct kind_set every_kind = {{UINT64_MAX, UINT64_MAX}};

static struct kind_set set_of(size_t bit) {
    struct kind_set set = {{0, 0}};
    set.bits[bit / 64] = (uint64_t)1 << bit % 64;
    return set;
}

static struct kind_set set_of_text(size_t text) {
    return set_of(FIRST_TEXT_BIT + text % (BIT_COUNT - FIRST_TEXT_BIT));
}

bool dice_sets_meet(struct kind_set a, struct kind_set b) {
    return (a.bits[0] & b.bits[0]) || (a.bits[1] & b.bits[1]);
}

bool dice_can_be_number(struct kind_set set) {
    return dice_sets_meet(set, set_of(NUMBER_BIT));
}

bool dice_can_be_tuple(struct kind_set set) {
    return dice_sets_meet(set, set_of(TUPLE_BIT));
}

static bool is_just(struct kind_set set, size_t bit) {
    return set.bits[0] == set_of(bit).bits[0] && set.bits[1] == set_of(bit).bits[1];
}

void dice_mark_numeric_names(struct model *model, const struct kinds *kinds) {
    for (size_t i = 0; i < model->node_count; i++)
        model->nodes[i]->numeric =
            (model->nodes[i]->kind == NODE_VARIABLE || model->nodes[i]->kind == NODE_CALL) &&
            is_just(kinds[i].whole, NUMBER_BIT);
}

size_t dice_numeric_tuple_length(const struct kinds *kinds) {
    bool numeric = kinds->length > 0 && is_just(kinds->whole, TUPLE_BIT);
    for (int32_t i = 0; numeric && i < kinds->length && i < TRACKED_PARTS; i++)
        numeric = is_just(kinds->parts[i], NUMBER_BIT);
    return numeric ? (size_t)kinds->length : 0;
}

bool dice_can_be_text(struct kind_set set, size_t text) {
    return dice_sets_meet(set, set_of_text(text));
}

static bool is_empty(struct kind_set set) {
    return !dice_sets_meet(set, every_kind);
}

bool dice_has_values(const struct kinds *kinds) {
    return !is_empty(kinds->whole);
}

struct kind_set dice_part_kinds(const struct kinds *tuple, size_t place) {
    return tuple->parts[min_size(place, TRACKED_PARTS - 1)];
}

bool dice_kinds_meet(const struct kinds *a, const struct kinds *b) {
    struct kind_set untupled = a->whole;
    untupled.bits[0] &= ~set_of(TUPLE_BIT).bits[0];
    if (is_empty(a->whole) || is_empty(b->whole) || dice_sets_meet(untupled, b->whole))
        return true;
    /* Only the parts that are sure to be there can tell two tuples apart. */
    const int32_t sure = a->length > 0 ? a->length : b->length;
    for (int32_t i = 0; i < sure && i < TRACKED_PARTS; i++)
        if (!is_empty(a->parts[i]) && !is_empty(b->parts[i]) &&
            !dice_sets_meet(a->parts[i], b->parts[i]))
            return false;
    return dice_sets_meet(a->whole, b->whole);
}

/* Each of these returns whether it added anything. */
static bool add_set(struct kind_set *set, struct kind_set more) {
    const bool grows = (more.bits[0] & ~set->bits[0]) || (more.bits[1] & ~set->bits[1]);
    set->bits[0] |= more.bits[0];
    set->bits[1] |= more.bits[1];
    return grows;
}

static bool add_size(int32_t *size, int32_t more) {
    const int32_t before = *size;
    if (more != SIZE_UNSET && more != before)
        *size = before == SIZE_UNSET                     ? more
                : before == SIZE_ANY || more == SIZE_ANY ? SIZE_ANY
                                                         : SIZE_POSITIVE;
    return *size != before;
}

static bool add_flag(bool *flag, bool more) {
    const bool grows = more && !*flag;
    *flag |= more;
    return grows;
}

static bool add_kinds(struct kinds *kinds, const struct kinds *more) {
    bool grows = add_set(&kinds->whole, more->whole);
    for (size_t i = 0; i < TRACKED_PARTS; i++)
        grows |= add_set(&kinds->parts[i], more->parts[i]);
    grows |= add_size(&kinds->length, more->length);
    grows |= add_size(&kinds->size, more->size);
    grows |= add_flag(&kinds->unsorted, more->unsorted);
    grows |= add_flag(&kinds->summed, more->summed);
    grows |= add_flag(&kinds->dealt, more->dealt);
    grows |= add_flag(&kinds->rolled, more->rolled);
    return grows;
}

/* Nothing is known of the parts of a tuple in this set. */
static struct kinds kinds_in(struct kind_set set) {
    struct kinds kinds = {.whole = set, .unsorted = dice_can_be_tuple(set)};
    for (size_t i = 0; kinds.unsorted && i < TRACKED_PARTS; i++)
        kinds.parts[i] = every_kind;
    kinds.length = kinds.unsorted ? SIZE_ANY : SIZE_UNSET;
    return kinds;
}

static struct kinds with_size(struct kinds kinds, int32_t size) {
    kinds.size = size;
    return kinds;
}

static struct kinds unknown_kinds(const struct node *node) {
    return with_size(kinds_in(every_kind), node->is_throw ? SIZE_ANY : SIZE_UNSET);
}

static int32_t size_of(int64_t count) {
    return count <= 0 ? SIZE_ANY : count > INT32_MAX ? SIZE_POSITIVE : (int32_t)count;
}

/* The size that a count gives. That of a parameter is left open, so that a sweep is judged whole.
 */
static int32_t written_size(const struct node *count) {
    return count->kind == NODE_NUMBER && !count->parameter ? size_of(count->number) : SIZE_ANY;
}

/* Of some of a throw's values, one at least. */
static int32_t some_of(int32_t size) {
    return size > 1 ? SIZE_POSITIVE : size;
}

struct pass {
    struct kinds *nodes, *slots;
    size_t *rounds; /* by definition: the last round in which its body was visited */
    size_t round, visits;
    bool grew;
};

static const struct kinds *operand(const struct pass *pass, const struct node *node, size_t i) {
    return &pass->nodes[node->operands[i]->id];
}

static struct kinds union_from(const struct pass *pass, const struct node *node, size_t first) {
    struct kinds kinds = {0};
    for (size_t i = first; i < node->count; i++)
        add_kinds(&kinds, operand(pass, node, i));
    return kinds;
}

static struct kinds tuple_kinds(const struct pass *pass, const struct node *tuple) {
    struct kinds kinds = {
        .whole = set_of(TUPLE_BIT), .length = size_of((int64_t)tuple->count), .unsorted = true};
    for (size_t i = 0; i < tuple->count; i++)
        add_set(&kinds.parts[min_size(i, TRACKED_PARTS - 1)], operand(pass, tuple, i)->whole);
    return kinds;
}

static struct kinds sorted_kinds(const struct kinds *throw) {
    struct kinds kinds = {.whole = set_of(TUPLE_BIT), .length = throw->size};
    for (size_t i = 0; i < TRACKED_PARTS; i++)
        kinds.parts[i] = throw->whole;
    return kinds;
}

static struct kinds ordered_kinds(struct kinds values, int32_t length) {
    values.size = length;
    struct kinds kinds = sorted_kinds(&values);
    kinds.unsorted = true;
    return kinds;
}

struct kinds dice_unordered_kinds(const struct kinds *tuple) {
    struct kind_set parts = {{0, 0}};
    for (size_t i = 0; i < TRACKED_PARTS; i++)
        add_set(&parts, tuple->parts[i]);
    return with_size(kinds_in(parts), tuple->length);
}

static struct kinds indexed_kinds(const struct kinds *tuple, int32_t place) {
    return place > 0 ? kinds_in(dice_part_kinds(tuple, to_size(place - 1)))
                     : with_size(dice_unordered_kinds(tuple), SIZE_UNSET);
}

/* A sum is of the kind of its terms. A comparison or a product is a number. */
static struct kinds chain_kinds(const struct pass *pass, const struct node *chain) {
    struct kinds kinds = union_from(pass, chain, 0);
    if (!adds_or_subtracts(chain->links[1].op) || !dice_can_be_tuple(kinds.whole))
        return kinds_in(set_of(NUMBER_BIT));
    kinds.unsorted = true;
    kinds.summed = kinds.dealt = false;
    return kinds;
}

/* The sum of no values is 0, or a tuple of zeros. */
static struct kinds total_kinds(const struct kinds *throw) {
    struct kinds kinds = with_size(*throw, SIZE_UNSET);
    kinds.summed |= throw->size != 1 && throw->size != SIZE_UNSET;
    if (throw->size == SIZE_ANY && dice_numeric_tuple_length(throw) == 0)
        add_set(&kinds.whole, set_of(NUMBER_BIT));
    return kinds;
}

/* Past the last value it is 0. */
static struct kinds nth_kinds(const struct kinds *throw, int32_t rank) {
    struct kinds kinds = with_size(*throw, SIZE_UNSET);
    if (rank < 0 || rank > (throw->size == SIZE_POSITIVE ? 1 : throw->size))
        add_set(&kinds.whole, set_of(NUMBER_BIT));
    return kinds;
}

static int32_t copies_size(const struct node *copies) {
    const struct node *die = copies->operands[1];
    const int32_t size = written_size(copies->operands[0]);
    return size > 0 && die->kind == NODE_EXPLODE && die->explosion.apart ? SIZE_POSITIVE : size;
}

static int32_t kept_size(const struct node *keep, int32_t size) {
    const int32_t count = keep->keep.drops ? SIZE_ANY : written_size(keep->operands[1]);
    if (size == SIZE_UNSET || size == SIZE_ANY)
        return size;
    return count < 0                  ? count
           : size > 0 && size < count ? size
           : size > 0 || count == 1   ? count
                                      : size;
}

static int32_t pool_size(const struct pass *pass, const struct node *pool) {
    int64_t sum = 0;
    bool exact = true;
    for (size_t i = 0; i < pool->count; i++) {
        const int32_t size = operand(pass, pool, i)->size;
        if (size == SIZE_UNSET)
            return SIZE_UNSET;
        exact &= size > 0;
        sum += size > 0 ? size : size == SIZE_POSITIVE;
    }
    return exact || sum == 0 ? size_of(sum) : SIZE_POSITIVE;
}

/* From those of its operands. */
static struct kinds kinds_from(const struct pass *pass, const struct node *node) {
    const struct kinds number = kinds_in(set_of(NUMBER_BIT));
    const struct kinds *first = node->count ? operand(pass, node, 0) : &number;
    switch (node->kind) {
    case NODE_NUMBER:
    case NODE_FRACTION:
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
    case NODE_MOMENT:
    case NODE_BEST:
    case NODE_DIE:
    case NODE_BINOMIAL:
    case NODE_HYPERGEOMETRIC:
    case NODE_NEGBINOMIAL:
    case NODE_COUNT:
    case NODE_STRAIGHT:
    case NODE_PRODUCT:
    case NODE_FIRST:
    case NODE_MATCHES:
        return number;
    case NODE_TEXT:
        return kinds_in(set_of_text(to_size(node->number)));
    case NODE_TUPLE:
        return tuple_kinds(pass, node);
    case NODE_PART:
        return kinds_in(dice_part_kinds(first, node->part.index));
    case NODE_CHAIN:
        return chain_kinds(pass, node);
    case NODE_VARIABLE:
        return pass->slots[node->slot];
    case NODE_CALL:
        return pass->nodes[node->definition->body->id];
    case NODE_LET:
    case NODE_IF:
    case NODE_FACE:
        return union_from(pass, node, 1);
    case NODE_GIVEN:
    case NODE_REROLL_ONCE:
    case NODE_REROLL:
    case NODE_EXPLODE:
        return *first;
    case NODE_FACES:
    case NODE_STATIONARY:
        return union_from(pass, node, 0);
    case NODE_COPIES:
        return with_size(*operand(pass, node, 1), copies_size(node));
    case NODE_GROUP:
        return with_size(union_from(pass, node, 0), size_of((int64_t)node->count));
    case NODE_DECK:
        return with_size(union_from(pass, node, 0), SIZE_ANY);
    case NODE_POOL:
        return with_size(union_from(pass, node, 0), pool_size(pass, node));
    case NODE_WITHOUT:
    case NODE_ONLY:
    case NODE_MATCHED:
        return with_size(*first, SIZE_ANY);
    case NODE_DRAW:
        return with_size(*first, written_size(node->operands[1]));
    case NODE_KEEP:
        return with_size(*first, kept_size(node, first->size));
    case NODE_DISTINCT:
        return with_size(*first, some_of(first->size));
    case NODE_SETS:
        return with_size(number, some_of(first->size));
    case NODE_EACH:
        return with_size(*operand(pass, node, 1), first->size);
    case NODE_TOTAL:
        return total_kinds(first);
    case NODE_NTH:
        return nth_kinds(first, written_size(node->operands[1]));
    case NODE_SORTED:
        return sorted_kinds(first);
    case NODE_SEQUENCE:
        return ordered_kinds(*operand(pass, node, 1), written_size(node->operands[0]));
    case NODE_SHUFFLE:
        return ordered_kinds(*first, first->size);
    case NODE_UNORDERED:
        return dice_unordered_kinds(first);
    case NODE_RUNS:
        return with_size(number, SIZE_ANY);
    case NODE_INDEX:
        return indexed_kinds(first, written_size(node->operands[1]));
    default:
        return unknown_kinds(node);
    }
}

/* Once its first operand is known, fills the slot of a node that binds a name. */
static void bind_name(struct pass *pass, const struct node *node) {
    if (slot_filled_by(node) == SIZE_MAX)
        return;
    struct kinds bound = *operand(pass, node, 0);
    if (node->kind != NODE_LET)
        bound.size =
            node->kind == NODE_BEST && node->choice.among == AMONG_SUBSETS ? SIZE_ANY : SIZE_UNSET;
    add_kinds(&pass->slots[slot_filled_by(node)], &bound);
}

static void visit(struct pass *pass, const struct node *node);

/* The body of a recursive definition waits for its turn in the round. */
static void enter(struct pass *pass, const struct node *call) {
    const struct definition *definition = call->definition;
    bool grew = false;
    for (size_t i = 0; i < call->count; i++)
        grew |= add_kinds(&pass->slots[definition->first_slot + i], operand(pass, call, i));
    if (definition->cycle > 0) {
        pass->grew |= grew;
    } else if (grew || pass->rounds[definition->id] != pass->round) {
        pass->rounds[definition->id] = pass->round;
        visit(pass, definition->body);
    }
}

/* Apart from visit(), so that its large locals are not on the stack of the recursion. */
__attribute__((noinline)) static void record(struct pass *pass, const struct node *node) {
    struct kinds kinds = kinds_from(pass, node);
    kinds.dealt |= node->kind == NODE_DECK;
    kinds.rolled |= node->random;
    for (size_t i = 0; i < node->count && node->kind != NODE_LET && node->kind != NODE_MOMENT; i++)
        kinds.rolled |= operand(pass, node, i)->rolled;
    pass->grew |= add_kinds(&pass->nodes[node->id], &kinds) && node->recursive;
    if (node->kind == NODE_STATIONARY)
        pass->grew |= add_kinds(&pass->slots[node->slot], &kinds);
}

static void visit(struct pass *pass, const struct node *node) {
    if (++pass->visits > MAX_VISITS)
        return;
    for (size_t i = 0; i < node->count; i++) {
        visit(pass, node->operands[i]);
        if (i == 0)
            bind_name(pass, node);
    }
    if (node->kind == NODE_CALL)
        enter(pass, node);
    record(pass, node);
}

struct kinds *dice_kinds_of(const struct model *model) {
    struct pass pass = {.nodes = dice_alloc(model->node_count, sizeof *pass.nodes),
                        .slots = dice_alloc(model->slot_count, sizeof *pass.slots),
                        .rounds = dice_alloc(model->definition_count, sizeof *pass.rounds),
                        .grew = true};
    while (pass.grew && pass.visits <= MAX_VISITS) {
        pass.grew = false;
        pass.round++;
        visit(&pass, model->root);
        for (size_t i = 0; i < model->definition_count; i++)
            if (model->definitions[i]->cycle > 0)
                visit(&pass, model->definitions[i]->body);
    }
    dice_free(pass.slots);
    dice_free(pass.rounds);
    for (size_t i = 0; pass.visits > MAX_VISITS && i < model->node_count; i++)
        pass.nodes[i] = unknown_kinds(model->nodes[i]);
    return pass.nodes;
}
