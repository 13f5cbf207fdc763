/* What lib/os promises, which its code for any system has to keep. */
#include <errno.h>

#include "files.h"
#include "os/memory.h"
#include "os/path.h"
#include "os/thread.h"

static void paths_split_and_join(void **state) {
    assert_string_equal(os_path_in("a", "b").text, "a/b");
    assert_string_equal(os_path_in("a/", "b").text, "a/b");
    assert_string_equal(os_path_in("", "b").text, "b");
    assert_string_equal(os_folder_of("a/b/c").text, "a/b");
    assert_string_equal(os_folder_of("c").text, ".");
    assert_string_equal(os_base_name("a/b/c"), "c");
    assert_string_equal(os_base_name("a/"), "");
    assert_true(os_same_file("not-yet", "./not-yet"));
    assert_false(os_same_file("not-yet", "nor-this"));
}

static void files_reach_past_4_gib_and_end_in_an_error(void **state) {
    const int64_t far = 5LL << 30;
    os_file file, again;
    char text[4] = "";
    assert_int_equal(os_open("far", OS_WRITE | OS_NEW, &file), 0);
    assert_int_equal(os_open("far", OS_WRITE | OS_NEW, &again), EEXIST);
    assert_false(os_is_open(again));
    assert_int_equal(os_write_at(file, far, "end", 3), 0);
    assert_int_equal(os_read_at(file, far, text, 3), 0);
    assert_string_equal(text, "end");
    assert_int_equal(os_read_at(file, far, text, 4), EIO);
    os_facts facts;
    assert_int_equal(os_facts_of(file, &facts), 0);
    assert_int_equal(facts.bytes, far + 3);
    assert_int_equal(os_close(&file), 0);
    assert_int_equal(os_close(&file), 0);
}

static void reading_at_an_offset_leaves_a_stream_where_it_was(void **state) {
    write_text("long", format("a%0100000db\r\n", 0));
    FILE *stream = os_open_stream("long", 0);
    char first, *rest = scratch(100003, 1);
    assert_int_equal(fgetc(stream), 'a');
    assert_int_equal(os_read_at(os_stream_file(stream), 0, &first, 1), 0);
    assert_int_equal(first, 'a');
    assert_int_equal(fread(rest, 1, 100003, stream), 100003);
    assert_memory_equal(rest + 100000, "b\r\n", 3);
    assert_int_equal(os_stream_offset(stream), 100004);
    fclose(stream);
}

static void a_rename_replaces_and_an_unnamed_file_leaves_nothing(void **state) {
    write_text("old", "old");
    write_text("new", "new");
    assert_int_equal(os_rename("new", "old"), 0);
    assert_string_equal(read_bytes("old", NULL), "new");
    os_file file;
    assert_int_equal(os_open("unnamed", OS_WRITE | OS_NEW | OS_UNNAMED, &file), 0);
    assert_int_equal(os_write_at(file, 0, "x", 1), 0);
    os_close(&file);
    assert_false(exists("unnamed"));
}

static bool add_length(void *total, const char *name) {
    *(size_t *)total += strlen(name);
    return true;
}

static void folders_are_made_and_listed_and_files_locked(void **state) {
    os_path failed;
    assert_int_equal(os_make_folders("top/inner", &failed), 0);
    write_text("top/file", "");
    assert_int_not_equal(os_make_folders("top/file/a/b", &failed), 0);
    assert_string_equal(failed.text, "top/file/a");
    size_t total = 0;
    assert_int_equal(os_list_folder("top", add_length, &total), 0);
    assert_int_equal(total, strlen("inner") + strlen("file"));
    assert_int_equal(os_list_folder("missing", add_length, &total), ENOENT);
    os_file first, second;
    assert_int_equal(os_open("top/file", OS_WRITE, &first), 0);
    assert_int_equal(os_open("top/file", OS_WRITE, &second), 0);
    assert_int_equal(os_lock_file(first, false), 0);
    assert_int_equal(os_lock_file(second, true), EBUSY);
    assert_int_equal(os_lock_file(first, true), 0);
    assert_int_equal(os_lock_file(second, true), 0);
    assert_int_equal(os_lock_file(second, false), EBUSY);
    os_close(&first);
    assert_int_equal(os_lock_file(second, false), 0);
    os_close(&second);
}

static void pages_are_aligned_and_a_mapped_file_keeps_its_contents(void **state) {
    const int64_t bytes = OS_HUGE_PAGE_BYTES + 1;
    char *memory = os_allocate_aligned_pages(bytes), last = 0;
    assert_int_equal((uintptr_t)memory % OS_HUGE_PAGE_BYTES, 0);
    assert_int_equal(memory[0] | memory[bytes - 1], 0);
    os_free_pages(memory, bytes);
    if (ON_WINDOWS)
        return; /* it has no files in memory to map */
    os_file file;
    assert_int_equal(os_open("mapped", OS_WRITE | OS_NEW, &file), 0);
    assert_int_equal(os_set_size(file, bytes), 0);
    char *map = os_map_file(file, bytes);
    assert_true(os_make_file_pages(file, map, 0, bytes));
    map[bytes - 1] = 'z';
    os_drop_pages(map, bytes);
    os_free_pages(map, bytes);
    assert_int_equal(os_read_at(file, bytes - 1, &last, 1), 0);
    assert_int_equal(last, 'z');
    os_close(&file);
}

static void shared_memory_is_found_by_its_name_and_size(void **state) {
    if (ON_WINDOWS)
        skip(); /* it has no MPI */
    os_shared_name name;
    char *made = os_shared_create(4096, &name), *found = os_shared_attach(4096, name);
    *made = 's';
    assert_int_equal(*found, 's');
    assert_null(os_shared_attach(2048, name));
    os_shared_detach(found);
    os_shared_detach(made);
}

enum { THREADS = 3, ROUNDS = 200 };

static struct {
    os_mutex lock;
    os_condition changed;
    int count;
} counter;

static void count_in_order(void *own) {
    os_lock(&counter.lock);
    for (int round = 0; round < ROUNDS; round++) {
        while (counter.count % THREADS != *(int *)own)
            os_wait(&counter.changed, &counter.lock);
        counter.count++;
        os_wake_all(&counter.changed);
    }
    os_unlock(&counter.lock);
}

static void zeroed_locks_are_ready_for_threads(void **state) {
    os_thread threads[THREADS];
    int places[THREADS] = {0, 1, 2};
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(os_thread_start(&threads[i], count_in_order, &places[i]), 0);
    for (int i = 0; i < THREADS; i++)
        os_thread_join(&threads[i]);
    assert_int_equal(counter.count, THREADS * ROUNDS);
}

RUN_SUITE(TEST(paths_split_and_join), TEST(files_reach_past_4_gib_and_end_in_an_error),
          TEST(reading_at_an_offset_leaves_a_stream_where_it_was),
          TEST(a_rename_replaces_and_an_unnamed_file_leaves_nothing),
          TEST(folders_are_made_and_listed_and_files_locked),
          TEST(pages_are_aligned_and_a_mapped_file_keeps_its_contents),
          TEST(shared_memory_is_found_by_its_name_and_size),
          TEST(zeroed_locks_are_ready_for_threads))
