/* Reads and writes any object by its table. */
// NOLINTBEGIN(misc-no-recursion): the tables limit the depth
#include "keys.h"

#include <stdlib.h>
#include <string.h>

#include "recipe.h"

const cgh_type cgh_as_object = {0};

int cgh_value_count(const cgh_key *key) {
    static const int counts[] = {[CGH_ONE] = 1,      [CGH_PAIR] = 2,   [CGH_ONE_OR_PAIR] = 2,
                                 [CGH_INTERVAL] = 2, [CGH_TRIPLE] = 3, [CGH_BY_COLOUR] = CGH_RGB,
                                 [CGH_LIST] = 1};
    return counts[key->shape];
}

size_t cgh_value_size(const cgh_key *key) {
    return key->member.size / (size_t)cgh_value_count(key);
}

static void *slot_in(const void *object, cgh_slot slot) {
    return (char *)object + slot.offset;
}

void *cgh_value_at(const cgh_key *key, const void *object, int index) {
    return (char *)slot_in(object, key->member) + (size_t)index * cgh_value_size(key);
}

void cgh_store_integer(void *value, size_t size, int64_t number) {
    if (size == sizeof(bool))
        *(bool *)value = number;
    else if (size == sizeof(int))
        *(int *)value = (int)number;
    else if (size == sizeof(int64_t))
        *(int64_t *)value = number;
}

int64_t cgh_load_integer(const void *value, size_t size) {
    return size == sizeof(bool)  ? *(const bool *)value
           : size == sizeof(int) ? *(const int *)value
                                 : *(const int64_t *)value;
}

static int place_of(const cgh_key *key, cgh_order order) {
    return order != CGH_IN_TABLE && key->place[order] ? key->place[order] : CGH_MOST_KEYS;
}

void cgh_list_keys(const cgh_table *table, cgh_order order, const cgh_key *keys[CGH_MOST_KEYS]) {
    const cgh_key *const lists[] = {table->shared, table->keys};
    int count = 0;
    for (int list = 0; list < CGH_COUNT(lists); list++)
        for (const cgh_key *key = lists[list]; key && key->name && count < CGH_MOST_KEYS - 1;
             key++) {
            int i = count++;
            for (; i > 0 && place_of(keys[i - 1], order) > place_of(key, order); i--)
                keys[i] = keys[i - 1];
            keys[i] = key;
        }
    keys[count] = NULL;
}

void cgh_visit_keys(const cgh_table *table, void *object, cgh_visitor *visit, void *context) {
    const cgh_key *keys[CGH_MOST_KEYS];
    cgh_list_keys(table, CGH_IN_TABLE, keys);
    for (const cgh_key **key = keys; *key; key++)
        if ((*key)->type == &cgh_as_object && (*key)->shape == CGH_ONE)
            cgh_visit_keys((*key)->table, slot_in(object, (*key)->member), visit, context);
        else
            visit(*key, object, context);
}

static void set_default(const cgh_key *key, void *object, void *context) {
    (void)context;
    for (int i = 0; key->initial != 0 && i < cgh_value_count(key); i++)
        if (key->type == &cgh_as_number || key->type == &cgh_as_length)
            *(double *)cgh_value_at(key, object, i) = key->initial;
        else
            cgh_store_integer(cgh_value_at(key, object, i), cgh_value_size(key),
                              cgh_whole(key->initial));
}

void cgh_set_defaults(const cgh_table *table, void *zeroed_object) {
    cgh_visit_keys(table, zeroed_object, set_default, NULL);
}

static bool read_value(const cgh_node *node, int index) {
    const cgh_key *key = node->key;
    void *value = cgh_value_at(key, node->object, index);
    return key->type == &cgh_as_object ? cgh_read_object(node, key->table, value)
                                       : key->type->read(node, value);
}

static void read_pair(const cgh_node *node) {
    const cgh_key *key = node->key;
    const size_t count = cgh_list_length(node);
    const bool takes_one = key->shape == CGH_ONE_OR_PAIR;
    const cgh_node x = cgh_element(node, 0), y = cgh_element(node, count - 1);
    if (!cgh_expect(node, (count == 2 || (count == 1 && takes_one)) && x.value && y.value,
                    takes_one ? "one value or a pair [x, y]" : "a pair [x, y]"))
        return;
    const bool has_x = read_value(&x, CGH_X);
    if (takes_one && has_x)
        memcpy(cgh_value_at(key, node->object, CGH_Y), slot_in(node->object, key->member),
               cgh_value_size(key));
    if (takes_one ? y.value != x.value : has_x || key->shape == CGH_PAIR)
        read_value(&y, CGH_Y);
}

static void read_triple(const cgh_node *node) {
    const bool is_length = node->key->type == &cgh_as_length;
    bool is_right = cgh_expect(node, json_array_size(node->value) == 3,
                               is_length ? "three lengths, [x, y, z]" : "three numbers, [x, y, z]");
    for (int axis = 0; is_right && axis < 3; axis++) {
        const cgh_node own = cgh_element(node, (size_t)axis);
        is_right = cgh_expect(&own, own.value, is_length ? "a length" : "a number") &&
                   read_value(&own, axis);
    }
}

bool cgh_read_list(const cgh_node *node, size_t spare_items) {
    const cgh_key *key = node->key;
    const size_t length = cgh_list_length(node), count = length + spare_items,
                 most = (size_t)key->most;
    char *items = count && count <= most ? calloc(count, key->table->size) : NULL;
    if (!items)
        return count && cgh_refuse(node, "expected at most %zu, and memory for them; these are %zu",
                                   most, count);
    memcpy(slot_in(node->object, key->member), &items, sizeof items);
    cgh_store_integer(slot_in(node->object, key->count), key->count.size, (int64_t)count);
    for (size_t i = 0; i < length; i++, items += key->table->size) {
        const cgh_node item = cgh_element(node, i);
        cgh_set_defaults(key->table, items);
        if (key->or_row && json_is_array(item.value))
            key->or_row->read(&item, items);
        else if (item.value)
            cgh_read_object(&item, key->table, items);
        else
            cgh_refuse(&item, "expected a %s", key->table->item);
    }
    return true;
}

bool cgh_suits_colours(const cgh_node *node) {
    const size_t count = cgh_list_length(node);
    return count == 1 || count == (size_t)node->reader->scene->colours;
}

bool cgh_read(const cgh_node *node) {
    const cgh_key *key = node->key;
    if (!node->value)
        return key->required && cgh_expect(node, false, key->required);
    if (key->given.size)
        *(bool *)slot_in(node->object, key->given) = true;
    const int earlier_problems = node->reader->problem_count;
    if (key->shape == CGH_ONE)
        read_value(node, 0);
    else if (key->shape == CGH_TRIPLE)
        read_triple(node);
    else if (key->shape == CGH_BY_COLOUR)
        cgh_expect(node, cgh_suits_colours(node), "one value, or one for each wavelength");
    else if (key->shape == CGH_LIST)
        cgh_read_list(node, 0);
    else
        read_pair(node);
    return node->reader->problem_count == earlier_problems;
}

static cgh_node node_of(const cgh_node *parent, const cgh_key *key, void *object) {
    cgh_node node = cgh_member(parent, key->name);
    /* MATLAB and R write a single value as a list of one. */
    node = key->shape == CGH_LIST ? node : cgh_only_element(&node);
    node.key = key;
    node.object = object;
    return node;
}

/* It stops after a colour with a mistake, so that a value that stands for all is refused once. */
static void read_colours(const cgh_node *node, const cgh_key *const *keys, void *object) {
    const cgh_reader *reader = node->reader;
    const int earlier_problems = reader->problem_count;
    for (int colour = 0;
         colour < reader->scene->colours && reader->problem_count == earlier_problems; colour++)
        for (const cgh_key *const *key = keys; *key; key++) {
            if ((*key)->shape != CGH_BY_COLOUR || (*key)->read)
                continue;
            const cgh_node list = node_of(node, *key, object);
            const cgh_node own =
                cgh_element(&list, cgh_list_length(&list) > 1 ? (size_t)colour : 0);
            if (own.value && cgh_suits_colours(&list))
                read_value(&own, colour);
        }
}

static void refuse_unknown_keys(const cgh_node *node, const cgh_table *table) {
    const cgh_key *keys[CGH_MOST_KEYS];
    const char *names[CGH_MOST_KEYS] = {NULL}, *name;
    cgh_list_keys(table, CGH_IN_MESSAGES, keys);
    for (int i = 0; keys[i]; i++)
        names[i] = keys[i]->name;
    json_t *value;
    json_object_foreach(node->value, name, value) {
        if (cgh_find_name(names, name) < 0)
            cgh_refuse_name(&(cgh_node){node->reader, value, node, .name = name}, names);
    }
}

bool cgh_read_object(const cgh_node *node, const cgh_table *table, void *object) {
    if (!node->value || !cgh_expect(node, json_is_object(node->value), "an object, in braces"))
        return false;
    const int earlier_problems = node->reader->problem_count;
    refuse_unknown_keys(node, table);
    const cgh_key *keys[CGH_MOST_KEYS];
    cgh_list_keys(table, CGH_IN_TABLE, keys);
    for (const cgh_key **key = keys; *key; key++) {
        const cgh_node member = node_of(node, *key, object);
        if ((*key)->read)
            (*key)->read(&member);
        else
            cgh_read(&member);
    }
    if (table->check)
        table->check(node);
    read_colours(node, keys, object);
    return node->reader->problem_count == earlier_problems;
}

static bool is_zero(const unsigned char *bytes, size_t size) {
    while (size > 0 && !bytes[size - 1])
        size--;
    return size == 0;
}

static bool is_saved(const cgh_key *key, const void *object) {
    if (key->is_saved)
        return key->is_saved(object);
    if (key->given.size)
        return *(const bool *)slot_in(object, key->given);
    return !key->optional || !is_zero(slot_in(object, key->member), key->member.size);
}

json_t *cgh_list_json(const cgh_table *table, const void *items, int64_t count, int colours) {
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        list = cgh_appended(
            list, cgh_object_json(table, (const char *)items + (size_t)i * table->size, colours));
    return list;
}

static json_t *key_json(const cgh_key *key, const void *object, int colours) {
    const void *member = slot_in(object, key->member);
    if (key->write)
        return key->write(object);
    if (key->shape == CGH_LIST)
        return cgh_list_json(key->table, *(void *const *)member,
                             cgh_load_integer(slot_in(object, key->count), key->count.size),
                             colours);
    if (key->type == &cgh_as_object)
        return cgh_object_json(key->table, member, colours);
    if (key->shape == CGH_ONE ||
        (key->shape == CGH_BY_COLOUR && (colours == 1 || is_zero(member, key->member.size))))
        return key->type->write(key, member);
    json_t *list = json_array();
    for (int i = 0; i < cgh_value_count(key); i++)
        list = cgh_appended(list, key->type->write(key, cgh_value_at(key, object, i)));
    return list;
}

json_t *cgh_object_json(const cgh_table *table, const void *object, int colours) {
    const cgh_key *keys[CGH_MOST_KEYS];
    cgh_list_keys(table, CGH_IN_RECIPE, keys);
    json_t *members = json_object();
    for (const cgh_key **key = keys; *key; key++)
        if (is_saved(*key, object) &&
            json_object_set_new(members, (*key)->name, key_json(*key, object, colours)) != 0) {
            json_decref(members);
            return NULL;
        }
    return members;
}
// NOLINTEND(misc-no-recursion)
